-- Works a task out from what was said about it, in the order in which that was said.
WITH history AS MATERIALIZED (
    SELECT remarks.id, effect, title, owner, due, confidence, project, substr(at, 1, 10) AS day,
        row_number() OVER (ORDER BY time, remarks.id) AS place
    FROM remarks JOIN utterances ON utterances.id = utterance
    WHERE task = ?1
)
UPDATE tasks SET
    seq = ?2,
    status = coalesce(verdict, (
        SELECT CASE WHEN effect IN ('done', 'cancelled') THEN effect ELSE 'open' END
        FROM history WHERE effect != 'reworded' ORDER BY place DESC
    )),
    title = coalesce(
        (SELECT title FROM history WHERE effect = 'reworded' ORDER BY id DESC),
        (SELECT title FROM history WHERE effect = 'said' ORDER BY place)
    ),
    owner = (SELECT owner FROM history WHERE owner IS NOT NULL ORDER BY owner = 'we', place DESC),
    due = (SELECT due FROM history WHERE due IS NOT NULL ORDER BY place DESC),
    confidence = (SELECT max(confidence) FROM history WHERE effect = 'said'),
    project = (SELECT project FROM history WHERE effect = 'said' AND project IS NOT NULL ORDER BY place),
    day = (SELECT day FROM history WHERE effect = 'said' ORDER BY place),
    said = (SELECT id FROM history WHERE effect = 'said' ORDER BY id DESC),
    changed = (SELECT id FROM history WHERE effect NOT IN ('said', 'reworded') ORDER BY place DESC)
WHERE id = ?1
