-- Those of whom nothing is left.
DELETE FROM people
WHERE name IN (SELECT key FROM stale WHERE kind = 'person')
    AND NOT EXISTS (SELECT * FROM utterances WHERE speaker = people.name)
    AND NOT EXISTS (SELECT * FROM mentions WHERE name = people.name)
    AND NOT EXISTS (SELECT * FROM voices WHERE person = people.name AND is_confirmed)
