# shellcheck shell=sh disable=SC2154,SC2034,SC2016
# Plain sh has one hook: the prompt's own expansion. The server watches what the person types.

# shellcheck disable=SC1090
if [ -n "$__pt_profile" ] && [ -r "$__pt_user_env" ]; then . "$__pt_user_env"; fi
if [ -n "$__pt_user_env" ]; then ENV=$__pt_user_env; else unset ENV; fi
HISTFILE=/dev/null

__pt_prompt() {
    __pt_notes=p
    __pt_report "$1"
    __pt_mark B e
}

__pt_prompt_line() { printf '$ '; }

__pt_install() {
    case ${PS1-} in *__pt_prompt*) ;; *) PS1='$(__pt_prompt $?)'${PS1-} ;; esac
    # shellcheck disable=SC2139
    alias __pt_run="$__pt_line"
}

__pt_install
