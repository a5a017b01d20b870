CREATE TEMP TABLE visited AS SELECT DISTINCT session FROM utterances WHERE id IN temp.doomed;
-- A quote can begin in the utterance before its own, where the speaker hesitated.
DELETE FROM remarks WHERE id IN (
    SELECT remarks.id FROM utterances AS gone, utterances AS next, remarks
    WHERE gone.id IN temp.doomed AND remarks.utterance = next.id AND NOT instr(next.text, quote)
        AND next.id = (SELECT min(id) FROM utterances WHERE session = gone.session AND id > gone.id)
);
DELETE FROM utterances WHERE id IN temp.doomed;
INSERT INTO stale SELECT 'person', person FROM voices WHERE session IN temp.visited AND person IS NOT NULL;
DELETE FROM voices WHERE session IN temp.visited
    AND NOT EXISTS (SELECT * FROM utterances WHERE voice = voices.id);
DELETE FROM sessions WHERE id IN temp.visited AND NOT is_open
    AND NOT EXISTS (SELECT * FROM utterances WHERE session = sessions.id);
DROP TABLE temp.visited;
DROP TABLE temp.doomed;
