SELECT memories.*, utterances.at, time, start, end, speaker, origin, sessions.kind AS session_kind
FROM memories
JOIN utterances ON utterances.id = memories.utterance
JOIN sessions ON sessions.id = utterances.session
