CREATE TEMP TABLE visited AS SELECT DISTINCT session FROM utterances WHERE id IN temp.doomed;
-- A quote can begin in the utterance before its own, where the speaker hesitated.
CREATE TEMP TABLE following AS SELECT next.id, next.text FROM utterances AS gone, utterances AS next
WHERE gone.id IN temp.doomed
    AND next.id = (SELECT min(id) FROM utterances WHERE session = gone.session AND id > gone.id)
    AND next.id NOT IN temp.doomed;
DELETE FROM remarks WHERE id IN (
    SELECT remarks.id FROM temp.following JOIN remarks ON utterance = following.id WHERE NOT instr(following.text, quote)
);
DELETE FROM memories WHERE id IN (
    SELECT memories.id FROM temp.following JOIN memories ON utterance = following.id
    WHERE NOT instr(following.text, quote)
);
DROP TABLE temp.following;
DELETE FROM utterances WHERE id IN temp.doomed;
INSERT INTO stale SELECT 'person', person FROM voices WHERE session IN temp.visited AND person IS NOT NULL;
DELETE FROM voices WHERE session IN temp.visited
    AND NOT EXISTS (SELECT * FROM utterances WHERE voice = voices.id);
DELETE FROM sessions WHERE id IN temp.visited AND NOT is_open
    AND NOT EXISTS (SELECT * FROM utterances WHERE session = sessions.id);
DROP TABLE temp.visited;
DROP TABLE temp.doomed;
