PRAGMA journal_mode = WAL;
-- A commit survives a power cut, and not only a crash.
PRAGMA synchronous = FULL;
PRAGMA foreign_keys = ON;
-- A large import does not leave a large log behind.
PRAGMA journal_size_limit = 8388608;
-- What is deleted is overwritten.
PRAGMA secure_delete = ON;
