-- Takes back what came of the utterance in `temp.corrected`, except a to-do that the user has acted on.
DELETE FROM remarks WHERE utterance IN temp.corrected
    AND task NOT IN (SELECT id FROM tasks WHERE verdict != 'expired');
UPDATE remarks SET quote = (SELECT text FROM utterances WHERE id = utterance) WHERE utterance IN temp.corrected;
DELETE FROM memories WHERE utterance IN temp.corrected AND edited_text IS NULL;
DELETE FROM answers WHERE id IN (SELECT answer FROM grounds WHERE utterance IN temp.corrected);
DELETE FROM readings WHERE EXISTS (
    SELECT * FROM utterances
    WHERE id IN temp.corrected AND session = readings.session AND id BETWEEN readings.first AND readings.last
);
UPDATE tallies SET mentioned = mentioned - 1
WHERE name IN (SELECT name FROM mentions WHERE utterance IN temp.corrected)
    AND session IN (SELECT session FROM utterances WHERE id IN temp.corrected);
INSERT INTO stale SELECT 'person', name FROM mentions WHERE utterance IN temp.corrected;
DELETE FROM mentions WHERE utterance IN temp.corrected;
DROP TABLE temp.corrected;
