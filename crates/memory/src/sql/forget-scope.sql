-- `:term` is the first stem of the phrase or the name. A pause can cut a phrase in two.
WITH likely AS MATERIALIZED (
    SELECT id, text, (
        SELECT min(id) FROM utterances AS later WHERE later.session = utterances.session AND later.id > utterances.id
    ) AS next
    FROM utterances WHERE id IN (SELECT rowid FROM utterance_index WHERE utterance_index MATCH :term)
), cut AS MATERIALIZED (
    SELECT likely.id, next FROM likely JOIN utterances ON utterances.id = next
    WHERE :has_phrase AND holds(likely.text || ' ' || utterances.text)
        AND NOT holds(likely.text) AND NOT holds(utterances.text)
), holding AS MATERIALIZED (
    SELECT id FROM likely WHERE holds(text) UNION SELECT id FROM cut UNION SELECT next FROM cut
)
INSERT INTO temp.doomed SELECT id FROM utterances
WHERE time >= :from AND time < :until AND (:session IS NULL OR session = :session)
    AND (NOT :has_phrase OR id IN holding)
    AND (:person IS NULL OR speaker = :person OR id IN (SELECT utterance FROM mentions WHERE name = :person)
        OR NOT :has_phrase AND id IN holding)
    -- The user's notes are not speech, so a time span leaves them alone.
    AND (:has_phrase OR :person IS NOT NULL OR (SELECT kind FROM sessions WHERE id = session) != 'note')
