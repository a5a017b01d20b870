INSERT INTO utterances (seq, session, at, start, end, speaker, language, text, words)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
