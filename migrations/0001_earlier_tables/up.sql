-- The tables of powershell-terminal-mcp. A database that is moved in has them already, and keeps them as they are.
-- Times are seconds since 1970.
CREATE TABLE IF NOT EXISTS conversations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    label TEXT,
    status TEXT,
    started_at REAL,
    ended_at REAL
);

-- Without that product's AUTOINCREMENT, whose counter is one more page to write before each command.
CREATE TABLE IF NOT EXISTS commands (
    id INTEGER PRIMARY KEY,
    conversation_id INTEGER REFERENCES conversations (id),
    sequence_num INTEGER,
    command_text TEXT,
    exit_code INTEGER,
    success INTEGER,
    status TEXT,
    has_errors INTEGER,
    error_context TEXT,
    line_count INTEGER,
    output_text TEXT,
    output_persisted TEXT,
    executed_at REAL
);

CREATE TABLE IF NOT EXISTS scripts (
    name TEXT PRIMARY KEY,
    content TEXT,
    created_at REAL,
    updated_at REAL,
    times_used INTEGER,
    last_used_at REAL
);
