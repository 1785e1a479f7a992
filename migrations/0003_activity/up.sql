-- The machine that a command ran on, if it ran inside another shell.
ALTER TABLE commands ADD COLUMN host TEXT;

-- The activity record: one row for each tool call of the AI's. The long columns are last, so that listings skip them.
CREATE TABLE calls (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at REAL NOT NULL,
    -- With `at`, it finds the row again when the call ends.
    serial INTEGER NOT NULL,
    client TEXT NOT NULL,
    tool TEXT NOT NULL,
    session TEXT,
    state TEXT NOT NULL,
    command_id TEXT,
    duration_ms INTEGER,
    -- Until the call ends: the folder whose lock shows whether its server still lives.
    run_dir TEXT,
    summary TEXT NOT NULL,
    -- JSON, as is `result`.
    arguments TEXT NOT NULL,
    script TEXT,
    diff TEXT,
    result TEXT
);
CREATE INDEX calls_by_time ON calls (at);
CREATE INDEX calls_by_command ON calls (command_id) WHERE command_id IS NOT NULL;

-- The search indexes, which src/store/search_index.rs fills while the server is idle.
CREATE VIRTUAL TABLE commands_search USING fts5 (terms, content = '', contentless_delete = 1, detail = none, tokenize = ascii);
CREATE VIRTUAL TABLE calls_search USING fts5 (terms, content = '', contentless_delete = 1, detail = none, tokenize = ascii);

-- Rows up to this id are in their table's index. A search reads later ones directly.
CREATE TABLE search_progress (name TEXT PRIMARY KEY, indexed_to INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO search_progress VALUES ('commands', 0), ('calls', 0);

-- A command can take the id of a removed one or grow, and a call gets its result late. Each must be indexed again.
CREATE TRIGGER index_reused_id AFTER INSERT ON commands BEGIN
    UPDATE search_progress SET indexed_to = new.id - 1 WHERE name = 'commands' AND indexed_to >= new.id;
END;
CREATE TRIGGER index_longer_command AFTER UPDATE OF command_text ON commands BEGIN
    UPDATE search_progress SET indexed_to = new.id - 1 WHERE name = 'commands' AND indexed_to >= new.id;
END;
CREATE TRIGGER index_late_result AFTER UPDATE ON calls BEGIN
    UPDATE search_progress SET indexed_to = new.id - 1 WHERE name = 'calls' AND indexed_to >= new.id;
END;

PRAGMA user_version = 3;
