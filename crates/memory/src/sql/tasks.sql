SELECT tasks.*, utterances.at, start, end, speaker, session, origin
FROM tasks
JOIN utterances ON utterances.id = tasks.utterance
JOIN sessions ON sessions.id = utterances.session
