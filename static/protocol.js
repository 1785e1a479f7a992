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
 * @property {'draft' | 'queued' | 'nowhere'} [keys] Where keys are going, if not to the obvious place.
 * @property {string} [draft] The text that is held for the command line.
 * @property {{shell: string, host: string, user: string, cwd: string}} [inside] The shell that a command has opened.
 * @property {boolean} [paused] The AI is paused everywhere.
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
 * @property {string | null} [host] Where it ran, if inside another shell.
 * @property {string} [status] Known only from the history.
 */

/**
 * @typedef {object} Session
 * @property {string} session
 * @property {string} shell
 * @property {boolean} alive
 * @property {State} state
 * @property {boolean} hidden_input
 * @property {'view' | 'control'} [shared] What its share link allows.
 * @property {number} [guests] The guests' tabs that are connected.
 */

/**
 * @typedef {object} Approval
 * @property {string} id
 * @property {string} tool
 * @property {string} kind
 * @property {string} text
 * @property {string} client
 * @property {string} reason
 * @property {string | null} session
 * @property {string | null} [host]
 * @property {string | null} cwd
 * @property {string | null} shell
 * @property {{text: string, reason: string}[]} parts What needs approval.
 * @property {string[]} prefixes What "Always allow" would remember.
 * @property {string | null} diff
 */

/** @typedef {{mode: string} & Record<'allow' | 'ask' | 'deny' | 'remembered', string[]>} ApprovalSettings */

/**
 * The server's text frames, by their `type`.
 * @typedef {object} Frames
 * @property {Size} size
 * @property {Status} status
 * @property {{commands: Command[]}} commands
 * @property {{sessions: Session[]}} sessions
 * @property {Approval} approval
 * @property {{id: string}} approval_closed
 * @property {unknown} pong
 * @property {{message: string}} error
 */

/**
 * The page's text frames.
 * @typedef {({type: 'resize'} & Size)
 *   | {type: 'control', holder: Status['holder'], all?: boolean}
 *   | {type: 'offer', text: string, replace: boolean}
 *   | {type: 'approve', id: string, allow: boolean, remember?: boolean, note?: string}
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
 * @property {string} [executed_at]
 * @property {string} [cwd]
 * @property {string} [host]
 * @property {number | null} [duration_ms]
 */

/**
 * @typedef {object} TimelineRow
 * @property {string} id
 * @property {string} at
 * @property {Source} source
 * @property {string} summary
 * @property {'running' | 'ok' | 'failed' | 'refused' | 'timed_out' | 'interrupted' | 'awaiting_approval'} state
 * @property {string} [client]
 * @property {string} [tool] Absent for a person's command.
 * @property {string} [session]
 * @property {string} [host]
 * @property {string} [command_id]
 * @property {number | null} [exit_code]
 * @property {number | null} [duration_ms]
 */

/**
 * @typedef {Record<string, unknown>} Fields
 * @typedef {{command_text?: string, cwd?: string, arguments?: Fields, result?: Fields | null, script?: string, diff?: string}} CallDetails
 * @typedef {{name: string, updated_at?: string, times_used: number, content?: string}} Script
 * @typedef {{text: string, next?: number, incomplete?: boolean}} OutputText
 */

/**
 * The results of the tools that the page calls.
 * @typedef {object} Results
 * @property {{session: string}} open_session
 * @property {unknown} close_session
 * @property {{url?: string}} share_terminal
 * @property {{commands: HistoryRow[], next?: string}} get_history_page
 * @property {HistoryRow} get_command
 * @property {{command: string}} prepare_command
 * @property {{rows: TimelineRow[], next?: string}} get_timeline
 * @property {TimelineRow & CallDetails} get_timeline_row
 * @property {unknown} erase_row
 * @property {{revision: number}} wait_for_change
 * @property {{scripts: Script[], next_offset?: number}} list_scripts
 * @property {{total_lines: number}} get_command_output
 * @property {OutputText} get_output_text
 * @property {{results: Fields[], tools: string[], omitted?: number, kept: boolean}} get_ai_view
 * @property {ApprovalSettings} get_approvals
 * @property {ApprovalSettings} set_approval_mode
 * @property {ApprovalSettings} forget_approval_rule
 */

export {};
