WHERE id IN (
    SELECT id FROM sessions
    WHERE kind IN ('manual', 'live', 'file')
        AND (?1 IS NULL OR project = ?1 OR EXISTS (SELECT * FROM utterances WHERE project = ?1 AND session = sessions.id))
        AND (?2 IS NULL OR id IN (SELECT session FROM tallies WHERE name = ?2)
            OR EXISTS (SELECT * FROM json_each(people) WHERE value = ?2 COLLATE NOCASE))
    ORDER BY day DESC, at DESC, id DESC
    LIMIT ?3 OFFSET ?4
)
ORDER BY day DESC, at DESC, id DESC
