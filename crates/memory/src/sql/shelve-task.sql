-- ?2 is the confidence from which a to-do of the user's own needs no review.
UPDATE tasks SET shelf = CASE
    WHEN status != 'open' THEN 'closed'
    WHEN owner NOT IN ('me', 'we') THEN 'waiting'
    WHEN verdict = 'open' THEN 'todo'
    WHEN owner = 'me' AND confidence >= ?2 AND NOT is_missed AND EXISTS (
        SELECT * FROM remarks
        JOIN utterances ON utterances.id = utterance
        JOIN sessions ON sessions.id = session
        WHERE task = ?1 AND effect = 'said' AND origin != 'content'
    ) THEN 'todo'
    ELSE 'review'
END
WHERE id = ?1
