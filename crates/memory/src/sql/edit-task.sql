-- Puts what the user has said of a task in place of what was heard.
UPDATE tasks SET
    title = edit ->> 'title',
    owner = edit ->> 'owner',
    due = edit ->> 'due',
    project = (SELECT key FROM projects WHERE key = edit ->> 'project')
WHERE id = ? AND edit IS NOT NULL
