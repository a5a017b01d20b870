INSERT INTO utterances (seq, session, at, time, start, end, speaker, voice, language, text, words, project)
VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, (SELECT project FROM sessions WHERE id = ?2))
