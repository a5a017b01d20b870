SELECT name, max(spoke), utterance FROM (
    SELECT name, 1 AS spoke, (SELECT max(id) FROM utterances WHERE project = ?1 AND speaker = name) AS utterance
    FROM people
    UNION ALL
    SELECT name, 0, (
        SELECT utterance FROM mentions CROSS JOIN utterances ON id = utterance
        WHERE name = people.name AND project = ?1 ORDER BY utterance DESC
    )
    FROM people
)
WHERE utterance IS NOT NULL
GROUP BY name
