SELECT memories.*, utterances.at, time, start, end, speaker, origin,
    sessions.kind AS session_kind, sessions.source AS session_source,
    -- One whose file the user has deleted supersedes nothing for as long as that lasts.
    (SELECT iif(is_withdrawn, superseded_by, id) FROM memories AS newer WHERE newer.id = memories.superseded_by) AS successor
FROM memories
JOIN utterances ON utterances.id = memories.utterance
JOIN sessions ON sessions.id = utterances.session
