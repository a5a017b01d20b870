-- Times are RFC 3339 with an offset. `start` and `end` are seconds into the session.
-- Whatever is derived refers to its source, and is deleted with it.

CREATE TABLE sessions (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    source  TEXT NOT NULL,
    origin  TEXT NOT NULL,
    at      TEXT NOT NULL,
    project TEXT
) STRICT;

CREATE TABLE imports (
    session     INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    -- SHA-256 of the file, so that a copy or a renamed file is known too.
    fingerprint TEXT NOT NULL UNIQUE,
    -- Samples of a recording, or segments of a transcript, that have been dealt with.
    position    INTEGER NOT NULL DEFAULT 0,
    state       TEXT NOT NULL,
    -- What it was started with, as JSON, to carry on in the same way.
    options     TEXT NOT NULL
) STRICT;

-- Numbers every utterance, task and gap in the order in which it was stored.
CREATE TABLE sequence (last INTEGER NOT NULL) STRICT;
INSERT INTO sequence VALUES (0);

CREATE TABLE utterances (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    seq      INTEGER NOT NULL UNIQUE,
    session  INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    at       TEXT NOT NULL,
    start    REAL NOT NULL,
    end      REAL NOT NULL,
    speaker  TEXT,
    language TEXT,
    text     TEXT NOT NULL,
    words    TEXT NOT NULL
) STRICT;
CREATE INDEX utterances_by_session ON utterances (session, seq);

CREATE TABLE tasks (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    seq        INTEGER NOT NULL UNIQUE,
    utterance  INTEGER NOT NULL REFERENCES utterances ON DELETE CASCADE,
    quote      TEXT NOT NULL,
    title      TEXT NOT NULL,
    owner      TEXT,
    due        TEXT,
    confidence REAL NOT NULL,
    mode       TEXT NOT NULL,
    status     TEXT NOT NULL,
    project    TEXT
) STRICT;
CREATE INDEX tasks_by_utterance ON tasks (utterance);

CREATE TABLE gaps (
    seq     INTEGER PRIMARY KEY,
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    at      TEXT NOT NULL,
    start   REAL NOT NULL,
    end     REAL NOT NULL,
    cause   TEXT NOT NULL
) STRICT;

-- Its rows have the ids of `utterances`, and it holds no copy of the text.
CREATE VIRTUAL TABLE utterance_index USING fts5 (
    text, speaker,
    content = '', contentless_delete = 1,
    tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
);
CREATE TRIGGER unindex AFTER DELETE ON utterances BEGIN
    DELETE FROM utterance_index WHERE rowid = old.id;
END;

-- Requests that left the machine.
CREATE TABLE departures (
    id      INTEGER PRIMARY KEY,
    at      TEXT NOT NULL,
    url     TEXT NOT NULL,
    what    TEXT NOT NULL,
    outcome TEXT
) STRICT;

-- The switches that are on.
CREATE TABLE switches (name TEXT PRIMARY KEY) STRICT;
