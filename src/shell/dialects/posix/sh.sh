# shellcheck shell=sh disable=SC2154,SC2034,SC2016
# Plain sh has one hook: the prompt's own expansion, in a subshell. The server follows what the person types.

# The arithmetic changes variables, which the subshell cannot.
__pt_prompt_hook='${__pt_nothing#$((__pt_count += 2))}$(__pt_on_prompt $?)${__pt_nothing#$((__pt_watcher = 0))}'
__pt_nothing=''

__pt_on_prompt() {
    __pt_report_end "$1"
    __pt_before_prompt
    __pt_mark B e
}

__pt_print_prompt_line() { printf '$ '; }

# `export -p` prints `export NAME='VALUE'` for each variable, and the alias turns those lines into calls.
__pt_print_environment() {
    __pt_exports=$(export -p)
    alias export=__pt_print_variable
    eval "$__pt_exports"
}

# sh cannot list its functions, so it is asked about each name that approvals take for a reader.
__pt_print_definitions() {
    command alias
    eval "PATH=/dev/null command type $__pt_readers" || :
}

__pt_print_variable() { printf '%s\0' "$1"; }

# Called after each of the AI's commands, which may have replaced the prompt.
__pt_install() {
    __pt_define_run
    HISTFILE=/dev/null
    case ${PS1-} in *__pt_on_prompt*) ;; *) PS1=$__pt_prompt_hook${PS1-} ;; esac
}
