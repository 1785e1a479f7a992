# shellcheck shell=sh disable=SC2154,SC2034
# What bash, zsh and sh share. Given __pt_dir, __pt_nonce, __pt_fenced, __pt_pagers, __pt_shell and __pt_profile.
# Every function here must hold under `set -e`, `set -u` and `set -C`.

__pt_status=0 __pt_text='' __pt_draft='' __pt_ai='' __pt_ended='' __pt_unpaged='' __pt_notes=0

# The line that runs the AI's command in the shell's own scope. `&& :` hands a status on without tripping `set -e`.
# shellcheck disable=SC2016
__pt_line='__pt_begin && :; eval "$__pt_text"; __pt_end && :'

__pt_mark() { printf '\033]133;%s;%s;%s\033\134' "$1" "$__pt_nonce" "$2"; }

# A console that paints frames lets a mark overtake text, so wait until the server has seen text that stands here.
__pt_fence() {
    [ -n "$__pt_fenced" ] || return 0
    : >|"$__pt_dir/fence"
    printf '~%s~' "$__pt_nonce"
    __pt_tries=0
    while [ -e "$__pt_dir/fence" ] && [ $((__pt_tries += 1)) -lt 500 ]; do command -p sleep 0.01; done
    printf '\b\b\b\b\b\b\b\b\b\b\b\b\b\b\033[K'
}

__pt_report() {
    __pt_note=$__pt_notes$1
    { printf '%s\0' "$(pwd -W 2>/dev/null || printf %s "$PWD")" && command -p env -0; } >|"$__pt_dir/d$__pt_note" 2>/dev/null || :
    __pt_fence
    __pt_mark D "$1;d$__pt_note"
}

# Text that lacks a last newline would share its row with the prompt.
__pt_fresh_row() { printf "%${COLUMNS:-1}s\\r\\033[K" ''; }

__pt_hide_pagers() {
    for __pt_name in $(printf %s "$__pt_pagers"); do
        eval "__pt_had_$__pt_name=\${$__pt_name-}; export $__pt_name=cat"
    done
    __pt_unpaged=1
}

__pt_restore_pagers() {
    [ -n "$__pt_unpaged" ] || return 0
    for __pt_name in $(printf %s "$__pt_pagers"); do
        eval "[ \"\${$__pt_name-}\" != cat ] || { $__pt_name=\$__pt_had_$__pt_name; [ -n \"\$$__pt_name\" ] || unset $__pt_name; }"
    done
    __pt_unpaged=''
}

# Prints the shell's own complaint about the request, if it has one. An open here-document would swallow the brace.
__pt_complain() {
    __pt_parse "$__pt_dir/request" 2>&1 || return 0
    case $__pt_text in *'<<'*)
        printf '{ :\n%s\n\n}\n' "$__pt_text" | __pt_parse >/dev/null 2>&1 || echo 'a here-document is not closed' ;;
    esac
}

__pt_begin() {
    __pt_status=$?
    __pt_ai=1
    __pt_text=$(command -p cat "$__pt_dir/request")
    __pt_fault=$(__pt_complain)
    : >|"$__pt_dir/request"
    # Show the command in place of the line that runs it.
    printf '\033[A\r\033[J%s%s\n' "$(__pt_prompt_line)" "$(printf %s "$__pt_text" | command -p tr -d '\001-\010\013-\037')"
    __pt_remember
    __pt_hide_pagers
    __pt_fence
    if [ -n "$__pt_draft" ]; then
        printf %s "$__pt_draft" >|"$__pt_dir/half"
        __pt_draft=''
        __pt_mark C 'a;half'
    else
        __pt_mark C a
    fi
    if [ -n "$__pt_fault" ]; then
        printf '%s\n' "$__pt_fault" | command -p sed "s|$__pt_dir/request|${__pt_shell##*/}|" >&2
        __pt_text='__pt_status=2'
    elif printf '%s\n' "$__pt_text" | command -p grep -qv '^[[:space:]]*\(#.*\)\{0,1\}$'; then
        __pt_text="$__pt_text

__pt_status=\$?"
    else
        __pt_text='__pt_status=0'
    fi
    return "$__pt_status"
}

# Ends the AI's command ahead of any prompt hook, and puts back hooks that it removed.
__pt_end() {
    __pt_install
    __pt_close "$__pt_status"
    __pt_ended=1
    return "$__pt_status"
}

__pt_close() {
    __pt_ai='' __pt_text='' __pt_notes=$((__pt_notes + 1))
    __pt_restore_pagers
    # What the AI typed for a program that never read it must not run at the prompt.
    if [ -s "$__pt_dir/typed" ]; then
        : >|"$__pt_dir/typed"
        __pt_discard
    fi
    __pt_report "$1"
}

__pt_before_prompt() {
    [ -n "$__pt_ended" ] || __pt_close "$1"
    __pt_ended=''
    __pt_fresh_row
}

__pt_person_started() {
    printf %s "$2" >|"$__pt_dir/p$1" || :
    __pt_fence
    __pt_mark C "p;p$1"
}

__pt_discard() {
    __pt_modes=$(command -p stty -g)
    command -p stty -icanon min 0 time 0
    command -p cat >/dev/null
    command -p stty "$__pt_modes"
}

# What run_script calls. The first argument is the script's name, for the person and the history to read.
run_saved_script() {
    shift
    "$__pt_shell" "$__pt_dir/script" "$@"
}

__pt_parse() { "$__pt_shell" -n "$@"; }
__pt_remember() { :; }
