SELECT utterance, quote, utterances.at, start, end, speaker, origin
FROM remarks
JOIN utterances ON utterances.id = utterance
JOIN sessions ON sessions.id = utterances.session
WHERE remarks.id = ?
