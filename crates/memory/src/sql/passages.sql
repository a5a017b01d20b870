SELECT id, session, time, speaker, project, text, vector,
    EXISTS (SELECT * FROM memories WHERE utterance = utterances.id AND kind = 'decision') AS is_decision
FROM utterances LEFT JOIN meanings ON utterance = id
WHERE id BETWEEN ? AND ?
ORDER BY id
