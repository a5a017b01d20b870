-- Puts what the user has changed in a task in place of what was heard.
UPDATE tasks SET
    title = coalesce(edit ->> 'title', title),
    owner = iif(edit -> 'owner' IS NULL, owner, edit ->> 'owner'),
    due = iif(edit -> 'due' IS NULL, due, edit ->> 'due'),
    project = iif(edit -> 'project' IS NULL, project, (SELECT key FROM projects WHERE key = edit ->> 'project'))
WHERE id = ? AND edit IS NOT NULL
