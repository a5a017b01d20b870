SELECT *, (SELECT count(*) FROM utterances WHERE session = sessions.id) AS utterances
FROM sessions
ORDER BY id
