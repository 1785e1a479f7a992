-- Only additions, so no row that is moved in is rewritten. Such a row has no command_id.
ALTER TABLE commands ADD COLUMN command_id TEXT;
ALTER TABLE commands ADD COLUMN source TEXT;
ALTER TABLE commands ADD COLUMN session TEXT;
ALTER TABLE commands ADD COLUMN cwd TEXT;
ALTER TABLE commands ADD COLUMN duration_ms INTEGER;

-- Until a command ends, and for a conversation: the folder whose lock shows whether its server still lives.
ALTER TABLE commands ADD COLUMN run_dir TEXT;
ALTER TABLE conversations ADD COLUMN run_dir TEXT;

CREATE UNIQUE INDEX commands_by_id ON commands (command_id) WHERE command_id IS NOT NULL;
-- With the text in it, a search reads this index alone, and none of the output that moved-in rows hold.
CREATE INDEX commands_by_time ON commands (executed_at, id, command_text);
CREATE INDEX commands_by_conversation ON commands (conversation_id, sequence_num) WHERE conversation_id IS NOT NULL;

-- One row if the database was moved in.
CREATE TABLE moved_in (
    last_command INTEGER PRIMARY KEY,
    -- The retention_days that came along in config.yaml, until the owner changes it.
    inherited_days INTEGER
);

PRAGMA user_version = 2;
