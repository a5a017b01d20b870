INSERT INTO tasks (seq, quote, title, owner, due, confidence, mode, status, utterance, project)
SELECT ?, ?, ?, ?, ?, ?, ?, ?, utterances.id, sessions.project
FROM utterances JOIN sessions ON sessions.id = utterances.session
WHERE utterances.id = ?
