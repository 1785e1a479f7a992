# zsh: precmd marks the end, preexec the person's start, and a ZLE widget takes the AI's command.

__pt_save_stages='__pt_stages=("${pipestatus[@]}")'
__pt_catching=''

__pt_add_to_history() { print -rs -- "$1"; }
__pt_report_failed_stage() { __pt_warn_of_failed_stage "${__pt_stages[@]}"; }
__pt_parse_in_fresh_shell() { "$__pt_shell" -fn; }
__pt_export() { eval 'export "$1"'; }
__pt_print_prompt_line() { local shown=${(%%)PS1}; print -rn -- "${shown##*$'\n'}"; }

__pt_print_definitions() {
    emulate -L zsh
    builtin alias -L
    builtin print -rl -- 'function '${^${(k)functions}}
}

__pt_print_environment() {
    emulate -L zsh
    local name
    for name in ${(k)parameters[(R)*export*]}; do printf '%s=%s\0' $name "${(P)name}"; done
}

__pt_drain_input() {
    local dropped
    while read -s -t 0 -k 1 dropped; do :; done
}

# Under `set -e`, a failure would end the shell. The ZERR trap runs first, and ends only the command.
__pt_catch_errexit() {
    (( ! ${+functions[TRAPZERR]} )) || return 0
    __pt_catching=1
    # A trap function that fails abandons the command, as Ctrl+C does.
    functions[TRAPZERR]='{
        local code=$?
        [[ -o err_exit && $ZSH_SUBSHELL == 0 ]] || return 0
        set +e
        __pt_status=$code __pt_unfinished=""
        return 1
    } 2>/dev/null'
}

__pt_release_errexit() {
    [[ -z $__pt_catching || ${functions[TRAPZERR]-} != *__pt_status* ]] || unfunction TRAPZERR
    __pt_catching=''
}

__pt_first_hook() {
    __pt_report_end "${__pt_status:-$?}"
    __pt_install
}

__pt_last_hook() {
    __pt_install
    __pt_before_prompt
    [[ -o zle ]] || __pt_mark B e
}

__pt_person_started() { [[ -n $__pt_claimed || ! -o zle ]] || __pt_report_person_started line "${1:-$3}"; }

# Puts the ready mark in front of the user's zle-line-init, which in a transient prompt does not return until Enter.
__pt_install_ready_mark() {
    local own=${widgets[zle-line-init]-}
    [[ $own != user:__pt_line_init_* ]] || return 0
    local name=__pt_line_init_${own//[^[:alnum:]]/_}
    [[ -z $own ]] || zle -A zle-line-init ${name}_own
    functions[$name]="__pt_on_line_init ${name}_own"
    zle -N zle-line-init $name
}

# __pt_on_line_init OWN_WIDGET. A plugin may wrap this widget in turn, so do not call one that is already running.
__pt_on_line_init() {
    [[ $CONTEXT != start ]] || __pt_mark B k
    [[ -n ${widgets[$1]-} && ${__pt_running_widgets-} != *" $1 "* ]] || return 0
    local __pt_running_widgets="${__pt_running_widgets-} $1 "
    zle $1
}

# Puts the draft file's text on the command line. \036 in front replaces the line; \037 stands where the cursor was.
__pt_insert_draft() {
    local draft cursor=$'\037'
    IFS= read -r -d '' draft <$__pt_dir/draft
    true >|$__pt_dir/draft
    if [[ $draft == $'\036'* ]]; then
        LBUFFER=${draft#?} RBUFFER=''
    elif [[ $draft != *$cursor* ]]; then
        LBUFFER+=$draft
    elif [[ -n $BUFFER ]]; then
        BUFFER=${draft/$cursor/}$BUFFER CURSOR=${#BUFFER}
    else
        LBUFFER=${draft%%$cursor*} RBUFFER=${draft#*$cursor}
    fi
}

__pt_on_key() {
    emulate -L zsh
    if __pt_draft_waits; then
        __pt_insert_draft
    elif [[ $CONTEXT == cont ]] && __pt_request_is_open; then
        # The person is part-way through a statement: fold it into one line to set aside, and press the key again.
        zle -U $'\e[24;8~'
        zle .push-line-or-edit
    elif [[ $CONTEXT == start ]] && __pt_claim; then
        __pt_draft=${BUFFER:+$LBUFFER$'\037'$RBUFFER}
        BUFFER=' __pt_run'
        zle .accept-line
    fi
}

# Called after every command, which may have removed any of the hooks.
__pt_install() {
    __pt_define_run
    # Sourcing the profile again can name a history file. Without `rcs`, zsh writes none as it exits either.
    unset HISTFILE
    # With prompt_sp, zsh would print its sign for a missing line end ahead of the end mark.
    unsetopt rcs prompt_sp
    # The second keeps the line that runs the AI's command out of the history.
    setopt interactive_comments hist_ignore_space
    __pt_install_hooks
}

__pt_install_hooks() {
    emulate -L zsh -o no_err_exit -o no_err_return
    precmd_functions=(__pt_first_hook ${precmd_functions:#__pt_(first|last)_hook} __pt_last_hook)
    preexec_functions=(${preexec_functions:#__pt_person_started} __pt_person_started)
    __pt_install_ready_mark
    zle -N __pt_on_key
    local keymap
    for keymap in main emacs viins vicmd; do bindkey -M $keymap '\e[24;8~' __pt_on_key; done
}

zmodload zsh/zle zsh/zleparameter zsh/parameter
