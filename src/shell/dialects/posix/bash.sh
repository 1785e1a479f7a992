# shellcheck shell=bash disable=SC2154,SC2034,SC2016
# bash: PROMPT_COMMAND marks the end, PS0 the person's start, and a readline binding takes the AI's command.

# PS0 came with 4.4. An older bash, such as macOS ships, is driven like plain sh.
__pt_version=$((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1]))
__pt_save_stages='__pt_stages=("${PIPESTATUS[@]}")'
__pt_continued=0    # 1 while PS2 asks for the rest of a statement.
__pt_catching=''    # The `set` option that undoes __pt_catch_errexit.

__pt_add_to_history() { history -s -- "$1"; }
__pt_report_failed_stage() { __pt_warn_of_failed_stage "${__pt_stages[@]}"; }
__pt_parse_in_fresh_shell() { "$__pt_shell" -O extglob -n; }

# The command may turn extglob on before it uses such a pattern. This runs in a subshell.
__pt_allow_all_syntax() { shopt -s extglob; }

__pt_print_definitions() { builtin alias -p; builtin declare -F; }

# __pt_forget_lines WORD takes the server's own lines off the end of the history.
__pt_forget_lines() {
    local last
    while last=$(HISTTIMEFORMAT='' history 1) && [[ $last == *"$1"* ]]; do
        last=${last#"${last%%[0-9]*}"}
        history -d "${last%%[!0-9]*}" || return 0
    done
}

__pt_print_environment() {
    local IFS=$'\n' name
    for name in $(compgen -e); do printf '%s=%s\0' "$name" "${!name-}"; done
    for name in $(declare -Fx); do
        name=${name##* }
        local definition
        definition=$(declare -f "$name")
        printf 'BASH_FUNC_%s%%%%=() %s\0' "$name" "${definition#*$'\n'}"
    done
}

__pt_print_prompt_line() {
    local shown='$ '
    if ((__pt_version >= 404)); then
        shown=${PS1-}
        shown=${shown#"$__pt_prompt_hook"}
        shown=${shown@P}
    fi
    shown=${shown##*$'\n'}
    printf %s "${shown//[$'\001\002']/}"
}

__pt_drain_input() {
    ((__pt_version >= 400)) || { __pt_drain_with_stty; return; }
    local dropped
    while IFS= read -r -s -d '' -n 4096 -t 0.001 dropped; do :; done
}

# Under `set -e`, a failure would end the shell. The ERR trap runs first, and ends only the command.
# A trap of the user's own stays. Inside a function it cannot be seen, so the check goes in front of the command.
__pt_catch_errexit() { __pt_text='{ [[ -n $(trap -p ERR) ]] || __pt_set_error_trap; } 2>/dev/null; '$__pt_text; }

__pt_set_error_trap() {
    if [[ -o errtrace ]]; then __pt_catching=-E; else __pt_catching=+E; fi
    set -E
    trap '{ __pt_on_error $? "$_"; } 2>/dev/null' ERR
}

# The last argument keeps $_ as it was.
__pt_on_error() {
    [[ -o errexit && $BASH_SUBSHELL == 0 && -n $__pt_catching ]] || return 0
    set +e
    __pt_status=$1 __pt_unfinished=''
    # A builtin with too many arguments is the one error that makes bash drop all it runs, even from within a trap.
    shift 1 1
    # Should some bash go on, end it as `set -e` would have.
    exit "$__pt_status"
}

__pt_release_errexit() {
    [[ -n $__pt_catching ]] || return 0
    [[ $(trap -p ERR) != *__pt_on_error* ]] || trap - ERR
    set "$__pt_catching"
    __pt_catching=''
}

__pt_has_editor() { ((__pt_version >= 404)) && [[ -o emacs || -o vi ]]; }

# Before bash 5.1 this is the first prompt hook, since only that one sees the command's $?.
__pt_first_hook() {
    local status=$?
    __pt_report_end "${__pt_status:-$status}"
    __pt_protect_history
    return "$status"
}

__pt_last_hook() {
    __pt_install
    __pt_before_prompt
    __pt_continued=0
    # The prompt goes to standard error, which a command can point elsewhere. Here that is descriptor 9.
    [ -t 9 ] || __pt_mark B "$__pt_editor"
}

# Sourcing the profile again can name a history file. `history -a` counts the lines so far as saved.
__pt_protect_history() {
    __pt_assign HISTFILE /dev/null && history -a
    __pt_assign HISTCONTROL '' && __pt_assign HISTIGNORE ''
}

__pt_assign() { printf -v "$1" %s "$2" 2>/dev/null; }

# Where PROMPT_COMMAND is read-only, the prompt's own expansion runs the hooks, in a subshell.
__pt_prompt_hook='${__pt_nonce:__pt_count+=2,__pt_continued=0:0}$({ __pt_hooks_in_prompt; } 2>/dev/null)${__pt_nonce:__pt_watcher=0:0}'

__pt_hooks_in_prompt() {
    __pt_report_end "${__pt_status:-$?}"
    __pt_before_prompt
}

__pt_install_prompt_command() {
    local first='{ __pt_first_hook; } 2>/dev/null' last='{ __pt_last_hook; } 9>&2 2>/dev/null' index
    if ((__pt_version >= 501)); then
        # Each element sees the command's $?. A high index survives the assignment of a string, which replaces element 0.
        for index in "${!PROMPT_COMMAND[@]}"; do
            [[ ${PROMPT_COMMAND[index]} != "$first; $last" ]] || unset 'PROMPT_COMMAND[index]'
        done
        for index in 999 "${!PROMPT_COMMAND[@]}"; do :; done
        PROMPT_COMMAND[index < 999 ? 1000 : index + 1]="$first; $last"
    else
        # shellcheck disable=SC2128
        local own=${PROMPT_COMMAND-}
        own=${own//"$first"$'\n'/}
        # shellcheck disable=SC2178
        PROMPT_COMMAND=$first$'\n'${own//$'\n'"$last"/}$'\n'$last
    fi
}

# Readline prints the prompt once it has the terminal, so a mark there means that the server's key will not be echoed.
__pt_install_ready_mark() {
    local editor=e start="\\[\\e]133;B;$__pt_nonce;" end='\a\]'
    [[ -z $__pt_fenced ]] || end='\a\e[?25h\]'
    if __pt_has_editor; then editor=k; fi
    PS1=${PS1-}
    PS1=${PS1//"$start"?"$end"/}$start$editor$end
    __pt_editor=$editor
}

# Called after every command, which may have removed any of the hooks.
__pt_install() {
    __pt_define_run
    shopt -s expand_aliases promptvars
    __pt_protect_history
    if ! __pt_is_read_only PROMPT_COMMAND; then
        __pt_install_prompt_command
    elif [[ ${PROMPT_COMMAND[*]-} != *__pt_last_hook* && ${PS1-} != *__pt_hooks_in_prompt* ]]; then
        PS1=$__pt_prompt_hook${PS1-}
    fi
    __pt_install_ready_mark
    [[ ${PS0-} == *__pt_person_started* ]] || PS0=${PS0-}'$({ __pt_person_started; } 2>/dev/null)'
    [[ ${PS2-} == *__pt_continued* ]] || PS2=${PS2-}'${__pt_nonce:__pt_continued=1:0}'
}

__pt_is_read_only() { ! declare -- "$1" 2>/dev/null; }

__pt_person_started() {
    [[ -z $__pt_claimed && (-o emacs || -o vi) ]] || return 0
    local line
    line=$(HISTTIMEFORMAT='' history 1)
    [[ -o history ]] || line='(a command kept out of the history)'
    __pt_report_person_started "line${BASHPID}x" "${line#*[0-9][ *] }"
}

# Puts the draft file's text on the command line. \036 in front replaces the line; \037 stands where the cursor was.
__pt_insert_draft() {
    local draft before=${READLINE_LINE:0:READLINE_POINT} after=${READLINE_LINE:READLINE_POINT}
    IFS= read -r -d '' draft <"$__pt_dir/draft" || :
    true >|"$__pt_dir/draft"
    case $draft in
        $'\036'*) before=${draft#?} after='' ;;
        *$'\037'*)
            if [[ -n $READLINE_LINE ]]; then
                before=${draft/$'\037'/}$READLINE_LINE after=''
            else
                before=${draft%%$'\037'*} after=${draft#*$'\037'}
            fi
            ;;
        *) before=$before$draft ;;
    esac
    READLINE_LINE=$before$after READLINE_POINT=${#before}
}

# The server's key runs this, and then a second key, which this binds: a function cannot accept the line itself.
__pt_on_key() {
    local next=redraw-current-line
    if __pt_draft_waits; then
        __pt_insert_draft
    elif ((__pt_continued)); then
        # Readline cannot set aside the earlier lines of a statement, so the person keeps the turn.
        __pt_report_person_started line '(an unfinished statement)'
    elif __pt_claim; then
        __pt_draft=${READLINE_LINE:+${READLINE_LINE:0:READLINE_POINT}$'\037'${READLINE_LINE:READLINE_POINT}}
        READLINE_LINE=__pt_run READLINE_POINT=8 next=accept-line
    fi
    bind "\"\\e[24;6~\": $next"
}

__pt_bind_key() {
    ((__pt_version >= 404)) || return 0
    local keymap
    for keymap in emacs vi-insert vi-command; do
        bind -m $keymap -x '"\e[24;7~": __pt_on_key'
        bind -m $keymap '"\e[24;8~": "\e[24;7~\e[24;6~"'
    done 2>/dev/null
}

__pt_bind_key
