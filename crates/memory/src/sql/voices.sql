SELECT id, session, label, person,
    (SELECT count(*) FROM utterances WHERE voice = voices.id) AS utterances,
    coalesce((SELECT text FROM utterances WHERE voice = voices.id ORDER BY length(text) DESC), '') AS sample
FROM voices
WHERE session IS NOT NULL
