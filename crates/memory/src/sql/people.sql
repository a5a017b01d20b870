SELECT people.name, is_owner,
    EXISTS (SELECT * FROM voices WHERE person = people.name AND is_confirmed AND print IS NOT NULL) AS has_voice,
    coalesce(sum(spoke), 0) AS utterances,
    coalesce(sum(mentioned), 0) AS mentions,
    count(session) AS sessions,
    (SELECT at FROM utterances WHERE id IN (
        SELECT max(id) FROM utterances WHERE speaker = people.name
            AND session = (SELECT max(session) FROM utterances WHERE speaker = people.name)
        UNION SELECT max(utterance) FROM mentions WHERE name = people.name
    ) ORDER BY time DESC) AS last
FROM people LEFT JOIN tallies USING (name)
GROUP BY people.name
ORDER BY is_owner DESC, people.name
