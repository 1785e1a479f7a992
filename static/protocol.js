/** The shapes of what the page and the server tell each other. Types only: the browser never loads this file. */

/**
 * @typedef {'ai' | 'person'} Source
 * @typedef {'EXITED' | 'AWAITING_INPUT' | 'IDLE' | 'RUNNING'} State
 * @typedef {{cols: number, rows: number}} Size
 * @typedef {{bytes: Uint8Array, size: Size}} Snapshot A full reset and a redraw.
 * @typedef {{role: 'owner' | 'control' | 'view', scrollback: number, min_cols: number}} Access
 */

/**
 * @typedef {object} Status
 * @property {string} session
 * @property {string} shell
 * @property {string} cwd
 * @property {boolean} alive
 * @property {State} state
 * @property {'shared' | 'person'} holder
 * @property {boolean} hidden_input
 * @property {null | {command_id: string, source: Source, command: string, elapsed_ms: number}} running
 */

/**
 * @typedef {object} Command
 * @property {string} command_id
 * @property {Source} source
 * @property {string} command Cut short if it is long, and empty for a guest.
 * @property {boolean} running
 * @property {number | null} exit_code
 * @property {number | null} duration_ms
 */

/** @typedef {{session: string, shell: string, alive: boolean, state: State, hidden_input: boolean}} Session */

/**
 * The server's text frames, by their `type`.
 * @typedef {object} Frames
 * @property {Size} size
 * @property {Status} status
 * @property {{commands: Command[]}} commands
 * @property {{sessions: Session[]}} sessions
 * @property {{message: string}} error
 */

/**
 * The page's text frames.
 * @typedef {({type: 'resize'} & Size)
 *   | {type: 'control', holder: Status['holder']}
 *   | {type: 'offer', text: string}
 *   | {type: 'interrupt' | 'pause' | 'resume'}} Request
 */

/**
 * @typedef {object} HistoryRow
 * @property {string} command_id
 * @property {string} command_text
 * @property {Source} source
 * @property {string} session
 * @property {string} status
 * @property {number | null} [exit_code]
 * @property {string} executed_at
 * @property {number | null} [duration_ms]
 */

/** @typedef {{name: string, updated_at: string, times_used: number, content?: string}} Script */

/**
 * The results of the tools that the page calls.
 * @typedef {object} Results
 * @property {{session: string}} open_session
 * @property {unknown} close_session
 * @property {{url?: string}} share_terminal
 * @property {{commands?: HistoryRow[]}} get_command_history
 * @property {{scripts?: Script[]}} list_scripts
 * @property {{output: string, total_lines: number, next_offset?: number}} get_command_output
 * @property {{results: Record<string, unknown>[]}} get_ai_view
 */

export {};
