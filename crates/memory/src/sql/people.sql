SELECT name, is_owner,
    EXISTS (SELECT * FROM voices WHERE person = people.name AND is_confirmed AND print IS NOT NULL) AS has_voice,
    (SELECT count(*) FROM utterances WHERE speaker = people.name) AS utterances,
    (SELECT count(*) FROM mentions WHERE name = people.name) AS mentions,
    (SELECT count(*) FROM (
        SELECT session FROM utterances WHERE speaker = people.name
        UNION SELECT session FROM mentions JOIN utterances ON id = utterance WHERE name = people.name
    )) AS sessions,
    (SELECT at FROM utterances WHERE id IN (
        SELECT max(id) FROM utterances WHERE speaker = people.name
        UNION SELECT max(utterance) FROM mentions WHERE name = people.name
    ) ORDER BY time DESC) AS last
FROM people
ORDER BY is_owner DESC, name
