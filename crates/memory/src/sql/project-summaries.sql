SELECT details,
    (SELECT count(*) FROM tasks WHERE shelf IN ('todo', 'waiting', 'review') AND project = key) AS open_tasks,
    (SELECT count(*) FROM memories WHERE project = key AND repeats IS NULL AND NOT is_withdrawn) AS memories,
    (SELECT count(*) FROM sessions WHERE kind IN ('manual', 'live', 'file')
        AND (project = key OR EXISTS (SELECT * FROM utterances WHERE project = key AND session = sessions.id))) AS sessions
FROM projects
ORDER BY key
