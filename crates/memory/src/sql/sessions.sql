SELECT *,
    (SELECT count(*) FROM utterances WHERE session = sessions.id) AS utterances,
    (SELECT group_concat(summary, ' ' ORDER BY first) FROM readings WHERE session = sessions.id) AS summary,
    EXISTS (SELECT * FROM switches WHERE name = 'paused') AS is_paused
FROM sessions
WHERE kind IN ('manual', 'live', 'file')
