-- The tasks that new words may be about, the last heard first.
SELECT tasks.id, tasks.title, tasks.owner, tasks.due, tasks.project, verdict, session,
    coalesce(gist, (SELECT vector FROM meanings WHERE utterance = utterances.id)) AS gist,
    (SELECT min(time) FROM remarks JOIN utterances ON utterances.id = utterance WHERE task = tasks.id) AS first,
    time
FROM tasks
JOIN remarks ON remarks.id = tasks.said
JOIN utterances ON utterances.id = remarks.utterance
WHERE status = 'open' OR status = 'dismissed' AND heard > ?1 - 86400
ORDER BY heard DESC, tasks.id DESC
LIMIT 500
