SELECT utterances.*, source, origin, recogniser, recognition, understanding, coalesce(is_flagged, 0) AS is_flagged,
    EXISTS (
        SELECT * FROM llm_queue WHERE session = utterances.session AND utterances.id BETWEEN first AND llm_queue.last
    ) AS is_waiting
FROM utterances
JOIN sessions ON sessions.id = utterances.session
LEFT JOIN traces ON utterance = utterances.id
