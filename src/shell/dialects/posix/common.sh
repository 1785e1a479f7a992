# shellcheck shell=sh disable=SC2154,SC2034,SC2016
# The hooks that bash, zsh and sh share. docs/shell-protocol.md specifies what they print.
#
# The server puts these together: settings (__pt_nonce, __pt_fenced, __pt_pagers), this file, a transport's file, and
# the shell's own file. A later definition replaces an earlier one.
#
# Every function must work under `set -u` and `set -C`. A command's start and end need builtins only, because a huge
# variable or a broken PATH stops every program. The few programs that are called may fail.

__pt_claimed=''      # Set from claiming a request until its start mark.
__pt_draft=''        # The person's half-typed line, taken off the command line for the AI's command.
__pt_text=''         # What `eval` runs.
__pt_status=''       # The exit code of the AI's command, once it is known.
__pt_previous=0      # $? before the AI's command.
__pt_unfinished=''   # The same, until the command has run to its last line.
__pt_flags=''        # $- before the hooks turned tracing off.
__pt_pagers_hidden=''
__pt_count=0         # Counts commands and prompts, so that each note has a name of its own.
__pt_save_stages=''  # An assignment that saves the exit codes of a pipeline's stages, in shells that have them.

# Builds the alias __pt_run, which runs the AI's command. In a function, the command's `declare` would be local.
__pt_define_run() {
    __pt_save_status="{ __pt_status=\${__pt_status:-\$?} $__pt_save_stages"' __pt_flags=$__pt_flags$-; set +ex; } 2>/dev/null'
    # The status is saved here too, for an `eval` that is cut short. `&& :` returns it without tripping an ERR trap.
    __pt_run_line='{ __pt_previous=$? __pt_flags=$__pt_flags$-; set +x; } 2>/dev/null; __pt_begin; eval "$__pt_text"; '
    __pt_run_line="$__pt_run_line$__pt_save_status; __pt_end && :"
    # shellcheck disable=SC2139
    alias __pt_run="$__pt_run_line"
}

__pt_return() { return "$1"; }

# __pt_mark KIND [FIELDS]. It ends in BEL, since Git Bash does not pass on a mark that ends in ST.
__pt_mark() {
    # The console of Windows 10 holds a mark back until it paints again. Showing the cursor makes it paint.
    printf '\033]133;%s;%s%s\007%b' "$1" "$__pt_nonce" "${2:+;$2}" "${__pt_fenced:+\033[?25h}" >/dev/tty
}

# A console that paints frames lets a mark overtake text. So print a fence, and wait until the server has seen it.
__pt_fence() {
    [ -n "$__pt_fenced" ] || return 0
    __pt_print_fence_and_wait
    printf '\r\033[K' >/dev/tty
}

# For when the cursor may stand on the last line of output. Its position is saved and put back.
__pt_fence_on_next_row() {
    [ -n "$__pt_fenced" ] || return 0
    printf '\033D\033[A\0337\r\n' >/dev/tty
    __pt_fence
    printf '\0338' >/dev/tty
}

# Turns the pagers off for the AI's command, and saves the person's own.
__pt_hide_pagers() {
    eval "set -- $__pt_pagers"
    for __pt_name; do eval "__pt_own_$__pt_name=\${$__pt_name-}; export $__pt_name=cat"; done
    __pt_pagers_hidden=1
}

__pt_restore_pagers() {
    [ -n "$__pt_pagers_hidden" ] || return 0
    eval "set -- $__pt_pagers"
    for __pt_name; do eval "__pt_restore_pager $__pt_name \"\${$__pt_name-}\" \"\$__pt_own_$__pt_name\""; done
    __pt_pagers_hidden=''
}

# __pt_restore_pager NAME PRESENT_VALUE SAVED_VALUE. A pager that the command itself chose stays.
__pt_restore_pager() {
    [ "$2" = cat ] || return 0
    if [ -n "$3" ]; then export "$1=$3"; else unset "$1"; fi
}

# __pt_parse TEXT fails if the text is not whole statements, and runs none of it: `eval` parses all of a line before it
# runs the `return`. There are two brackets around the text, so that one stray `}` or `fi` cannot close them.
__pt_parse() {
    eval "return 0; if :; then { :
$1

}; fi"
}

# Prints why the text does not parse. A fresh shell words it better, since it does not see the brackets around it.
__pt_explain_syntax_error() {
    __pt_reason=$(printf '%s\n' "$1" | __pt_parse_in_fresh_shell 2>&1) || :
    case $__pt_reason in '' | *'too long'* | *'not found'*) __pt_reason='syntax error: the text is unfinished or malformed' ;; esac
    printf '%s\n' "$__pt_reason" >&2
}

__pt_parse_in_fresh_shell() { "$__pt_shell" -n; }

# Shows the command in place of the line that runs it.
__pt_show() {
    printf '\033[A\r\033[J'
    __pt_print_prompt_line
    printf '%s\n' "$1"
}

# What only bash or zsh can do.
__pt_allow_all_syntax() { :; }
__pt_add_to_history() { :; }
__pt_forget_lines() { :; }
__pt_catch_errexit() { :; }
__pt_release_errexit() { :; }
__pt_report_failed_stage() { :; }

# Takes the request, marks its start, and leaves the text to run in __pt_text.
__pt_begin() {
    __pt_text='' __pt_status=$__pt_previous
    [ -n "$__pt_claimed" ] || __pt_claim || return 0
    __pt_claimed=1 __pt_count=$((__pt_count + 1))
    __pt_command='' __pt_shown='' __pt_is_blank=''
    __pt_read_request || { __pt_claimed=''; return 0; }
    __pt_show "${__pt_shown:-$__pt_command}" >/dev/tty
    __pt_add_to_history "$__pt_command"
    __pt_hide_pagers
    __pt_report_start
    if [ -n "$__pt_is_blank" ]; then
        __pt_status=0
    elif (__pt_allow_all_syntax && __pt_parse "$__pt_command") >/dev/null 2>&1; then
        __pt_prepare "$__pt_command"
    else
        __pt_explain_syntax_error "$__pt_command"
        __pt_status=2
    fi
}

__pt_report_start() {
    __pt_fence
    __pt_note=''
    [ -z "$__pt_draft" ] || __pt_write_note draft "$__pt_draft"
    __pt_mark C "a${__pt_note:+;$__pt_note}"
    __pt_claimed='' __pt_draft=''
}

# Wraps the command, so that it finds $? and tracing as the command before it left them, and its own status is saved.
__pt_prepare() {
    case $__pt_flags in *x*) __pt_trace='set -x;' ;; *) __pt_trace='' ;; esac
    __pt_text="{ $__pt_trace __pt_return $__pt_previous && :; } 2>/dev/null; $1

$__pt_save_status; __pt_report_failed_stage; __pt_unfinished=''"
    __pt_flags='' __pt_status='' __pt_unfinished=$__pt_previous
    __pt_catch_errexit
    __pt_watch_reads
}

# Marks the end of the AI's command before any prompt hook runs, and puts back hooks that the command removed.
__pt_end() {
    set -- "$__pt_status"
    __pt_install
    __pt_report_end "$1"
    return "$1"
}

# __pt_report_end EXIT_CODE. It runs again at the prompt; the server ignores an end mark when nothing runs.
__pt_report_end() {
    # A request that was claimed must get a start mark, even if Ctrl+C came first.
    if [ -n "$__pt_claimed" ]; then
        __pt_report_start
        set -- 130
    fi
    # zsh can abandon a command and leave $? as it was.
    [ "$1" != "$__pt_unfinished" ] || [ "$1" -gt 128 ] || set -- 1
    __pt_text='' __pt_command='' __pt_shown='' __pt_status='' __pt_unfinished='' __pt_count=$((__pt_count + 1))
    # `set -e` holds for one command. Left on, it would end the shell at the next failure.
    set +e
    __pt_release_errexit
    __pt_restore_pagers
    __pt_discard_unwanted_input
    __pt_find_directory
    __pt_write_note directory "$__pt_directory"
    __pt_fence_on_next_row
    __pt_mark D "$1;$__pt_note"
}

# __pt_warn_of_failed_stage EXIT_CODE... takes the codes of the last pipeline. 141 is a broken pipe, as after `| head`.
__pt_warn_of_failed_stage() {
    __pt_stage=0
    for __pt_code; do
        __pt_stage=$((__pt_stage + 1))
        case $__pt_code in 0 | 141) continue ;; esac
        [ "$__pt_stage" -lt $# ] || return 0
        __pt_warn "Stage $__pt_stage of $# in the last pipeline failed with exit code $__pt_code."
        return 0
    done
}

__pt_warn() {
    __pt_write_note warning "$1"
    __pt_mark W "$__pt_note"
}

# __pt_report_person_started NOTE_NAME COMMAND
__pt_report_person_started() {
    __pt_write_note "$1" "$2"
    __pt_fence
    __pt_mark C "p;$__pt_note"
}

# Runs after the user's own prompt hooks, which may have printed something or changed the environment.
__pt_before_prompt() {
    __pt_report_environment
    # If the last output lacks a line end, these spaces wrap, and the prompt gets a row of its own.
    printf "%${COLUMNS:-1}s\\r\\033[K" '' >/dev/tty
    __pt_mark A
}

# Reads and drops what was typed for a program that never read it, which would otherwise run at the prompt.
__pt_drain_input() { __pt_drain_with_stty; }

__pt_drain_with_stty() {
    __pt_modes=$(command -p stty -g 2>/dev/null) || return 0
    command -p stty -icanon min 0 time 0
    command -p cat >/dev/null
    command -p stty "$__pt_modes"
}
