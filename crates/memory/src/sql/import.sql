SELECT imports.*, source, at,
    (SELECT count(*) FROM utterances WHERE session = imports.session) AS utterances,
    (SELECT count(DISTINCT task) FROM remarks JOIN utterances ON utterances.id = utterance
        WHERE session = imports.session AND effect = 'said') AS tasks
FROM imports JOIN sessions ON sessions.id = imports.session
