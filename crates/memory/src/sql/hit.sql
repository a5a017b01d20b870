SELECT utterances.*, sessions.source, sessions.kind, origin,
    (SELECT json_group_array(DISTINCT task) FROM remarks WHERE utterance = ?1 AND effect = 'said') AS tasks,
    EXISTS (SELECT * FROM memories WHERE utterance = ?1 AND kind = 'decision') AS is_decision,
    (SELECT newer.utterance FROM memories AS older JOIN memories AS newer ON newer.id = older.superseded_by
        WHERE older.utterance = ?1 AND NOT newer.is_withdrawn) AS superseded_by
FROM utterances JOIN sessions ON sessions.id = utterances.session
WHERE utterances.id = ?1
