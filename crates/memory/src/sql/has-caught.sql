SELECT EXISTS (
    SELECT * FROM remarks
    CROSS JOIN utterances ON utterances.id = utterance
    CROSS JOIN sessions ON sessions.id = session
    WHERE kind IN ('manual', 'live')
)
