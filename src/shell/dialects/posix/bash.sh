# shellcheck shell=bash disable=SC2154,SC2034,SC2016
# bash: PROMPT_COMMAND marks the end, PS0 the person's start, and a readline binding takes the AI's command.

# shellcheck disable=SC1090
if [ -n "$__pt_profile" ] && [ -r ~/.bashrc ]; then . ~/.bashrc; else PS1='\[\e[32m\]\w\[\e[0m\]\$ '; fi
unset HISTFILE HISTCONTROL HISTIGNORE

# PS0 came with 4.4. An older bash, such as macOS ships, is driven like plain sh.
__pt_version=$((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1]))

__pt_read() { __pt_text=$(<"$__pt_dir/request"); }
__pt_parse() { "$__pt_shell" -O extglob -n "$@"; }
__pt_remember() { history -s -- "$__pt_text"; }

__pt_prompt_line() {
    local shown='$ '
    if ((__pt_version >= 404)); then shown=${PS1@P}; fi
    shown=${shown##*$'\n'}
    printf %s "${shown//[$'\001\002']/}"
}

__pt_prompt() {
    local status=$? editor=e
    __pt_before_prompt "$status"
    __pt_install
    if ((__pt_version >= 404)) && [[ -o emacs || -o vi ]]; then editor=k; fi
    # Readline prints the prompt once it has the terminal, so the server's key is never echoed.
    local ready="\\[\\e]133;B;$__pt_nonce;"
    PS1=${PS1-}
    PS1=${PS1//"$ready"?'\a\]'/}$ready$editor'\a\]'
    # The prompt goes to standard error, which a command can point elsewhere.
    [ -t 9 ] || __pt_mark B $editor
    __pt_continued=0
    return 0
}

__pt_person() {
    [[ -z $__pt_ai && (-o emacs || -o vi) ]] || return 0
    local line
    line=$(HISTTIMEFORMAT='' history 1)
    [[ -o history ]] || line='(a command kept out of the history)'
    __pt_person_started "$BASHPID" "${line#*[0-9][ *] }"
}

# Each press of the server's key takes one side file: text for the command line, or else the AI's command.
__pt_key() {
    local next=redraw-current-line draft before
    if [ -s "$__pt_dir/draft" ]; then
        IFS= read -r -d '' draft <"$__pt_dir/draft" || :
        : >|"$__pt_dir/draft"
        before=${draft%%$'\037'*}
        [ -z "$READLINE_LINE" ] || before=${draft/$'\037'/}$READLINE_LINE
        READLINE_LINE=${draft/$'\037'/}$READLINE_LINE READLINE_POINT=${#before}
    elif ((__pt_continued)); then
        # Readline cannot set aside the earlier lines of a statement, so the person keeps the turn.
        __pt_person_started $$ '(an unfinished statement)'
    elif [ -s "$__pt_dir/request" ]; then
        __pt_draft=${READLINE_LINE:+${READLINE_LINE:0:READLINE_POINT}$'\037'${READLINE_LINE:READLINE_POINT}}
        READLINE_LINE=__pt_run READLINE_POINT=8 __pt_ai=1 next=accept-line
    fi
    bind "\"\\e[24;6~\": $next"
}

__pt_install() {
    local hook='{ __pt_prompt; } 9>&2 2>/dev/null'
    # shellcheck disable=SC2139
    alias __pt_run="$__pt_line"
    shopt -s expand_aliases promptvars
    if [[ ${PROMPT_COMMAND[*]-} != *__pt_prompt* ]]; then
        if ((__pt_version >= 501)); then
            # Assigning a string replaces element 0 only.
            PROMPT_COMMAND[1000]=$hook
        else
            # shellcheck disable=SC2128,SC2178
            PROMPT_COMMAND="$hook${PROMPT_COMMAND:+; $PROMPT_COMMAND}"
        fi
    fi
    [[ ${PS0-} == *__pt_person* ]] || PS0=${PS0-}'$({ __pt_person; } 2>/dev/null)'
    [[ ${PS2-} == *__pt_continued* ]] || PS2=${PS2-}'${__pt_nonce:__pt_continued=1:0}'
}

if ((__pt_version >= 404)); then
    for __pt_name in emacs vi-insert vi-command; do
        bind -m $__pt_name -x '"\e[24;7~": __pt_key'
        bind -m $__pt_name '"\e[24;8~": "\e[24;7~\e[24;6~"'
    done
fi
__pt_install
