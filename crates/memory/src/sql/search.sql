-- Ranks the most recent matches, so that a common word costs the same in any size of database.
WITH recent AS MATERIALIZED (
    SELECT rowid AS id, rank FROM utterance_index WHERE utterance_index MATCH ?1
    ORDER BY rowid DESC LIMIT max(?2, 10000)
), best AS (
    SELECT id, rank FROM recent ORDER BY rank, id DESC LIMIT ?2
)
SELECT utterances.*, sessions.source,
    (SELECT json_group_array(id) FROM tasks WHERE utterance = best.id) AS tasks
FROM best
JOIN utterances ON utterances.id = best.id
JOIN sessions ON sessions.id = utterances.session
ORDER BY best.rank, best.id DESC
