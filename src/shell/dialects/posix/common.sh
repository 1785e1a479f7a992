# shellcheck shell=sh disable=SC2154,SC2034,SC2016
# What bash, zsh and sh share. Given __pt_dir, __pt_nonce, __pt_fenced, __pt_pagers, __pt_shell and __pt_profile.
# Every function here must hold under `set -e`, `set -u` and `set -C`, and starts as few processes as it can.

__pt_status='' __pt_before='' __pt_flags='' __pt_text='' __pt_draft='' __pt_ai='' __pt_ended='' __pt_unpaged='' __pt_notes=0

# Takes the status, and keeps `set -x` from tracing the hooks. An `eval` that is cut short skips its own copy of this.
__pt_pause='{ __pt_status=${__pt_status:-$?} __pt_flags=$__pt_flags$-; set +x; } 2>/dev/null'
# The line that runs the AI's command in the shell's own scope. `&& :` hands a status on without tripping `set -e`.
__pt_line="$__pt_pause; __pt_begin; eval \"\$__pt_text\"; $__pt_pause; __pt_end && :"

__pt_mark() { printf '\033]133;%s;%s;%s\033\134' "$1" "$__pt_nonce" "$2" >/dev/tty; }
__pt_return() { return "$1"; }

# A console that paints frames lets a mark overtake text, so wait until the server has seen text that stands here.
__pt_fence() {
    [ -n "$__pt_fenced" ] || return 0
    : >|"$__pt_dir/fence"
    printf '~%s~' "$__pt_nonce" >/dev/tty
    __pt_tries=0
    while [ -e "$__pt_dir/fence" ] && [ $((__pt_tries += 1)) -lt 500 ]; do command -p sleep 0.01; done
    printf '\r\033[K' >/dev/tty
}

__pt_report() {
    __pt_note=$__pt_notes$1 __pt_folder=$PWD
    # Git Bash has its own names for Windows' folders.
    case $__pt_dir in ?:*) __pt_folder=$(pwd -W) ;; esac
    { printf '%s\0' "$__pt_folder" && command -p env -0; } 2>/dev/null >|"$__pt_dir/d$__pt_note" || :
    # On the next row, since the cursor may stand on the last line of output. Its column is saved, and put back.
    if [ -n "$__pt_fenced" ]; then
        printf '\033D\033[A\0337\r\n' >/dev/tty
        __pt_fence
        printf '\0338' >/dev/tty
    fi
    __pt_mark D "$1;d$__pt_note"
}

__pt_each_pager() { eval "for __pt_name in $__pt_pagers; do $1; done"; }
__pt_hide_pager() { eval "__pt_had_$__pt_name=\${$__pt_name-}; export $__pt_name=cat"; }
__pt_restore_pager() {
    eval "[ \"\${$__pt_name-}\" != cat ] || { $__pt_name=\$__pt_had_$__pt_name; [ -n \"\$$__pt_name\" ] || unset $__pt_name; }"
}

# Sets __pt_fault to the shell's own complaint about the request. An open here-document would swallow the brace.
__pt_check() {
    __pt_fault=$(__pt_parse "$__pt_dir/request" 2>&1) || return 0
    __pt_fault=''
    case $__pt_text in *'<<'*)
        printf '{ :\n%s\n\n}\n' "$__pt_text" | __pt_parse >/dev/null 2>&1 || __pt_fault='a here-document is not closed' ;;
    esac
}

__pt_has_statement() {
    case $__pt_text in
        [!#[:space:]]*) ;;
        *) printf '%s\n' "$__pt_text" | command -p grep -qv '^[[:space:]]*\(#.*\)\{0,1\}$' ;;
    esac
}

# Shows the command in place of the line that runs it.
__pt_show() {
    printf '\033[A\r\033[J'
    __pt_prompt_line
    case $__pt_text in
        *[[:cntrl:]]*) printf '%s\n' "$__pt_text" | command -p tr -d '\001-\010\013-\037' ;;
        *) printf '%s\n' "$__pt_text" ;;
    esac
}

__pt_begin() {
    __pt_ai=1
    __pt_read
    __pt_check
    : >|"$__pt_dir/request"
    __pt_show >/dev/tty || :
    __pt_remember
    __pt_each_pager __pt_hide_pager
    __pt_unpaged=1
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
    elif __pt_has_statement; then
        # The command finds $? and tracing as the one before it left them.
        case $__pt_flags in *x*) __pt_name='set -x;' ;; *) __pt_name='' ;; esac
        __pt_flags='' __pt_before=$__pt_status __pt_text="{ $__pt_name __pt_return $__pt_status && :; } 2>/dev/null; $__pt_text

$__pt_pause; __pt_before=''"
    else
        __pt_text='__pt_status=0'
    fi
    __pt_status=''
}

# Ends the AI's command ahead of any prompt hook, and puts back hooks that it removed.
__pt_end() {
    __pt_ended=$__pt_status
    __pt_install
    __pt_close "$__pt_ended"
    return "$__pt_ended"
}

__pt_close() {
    # zsh can abandon a command and leave $? as it was.
    [ "$1" != "$__pt_before" ] || [ "$1" -gt 128 ] || set -- 1
    __pt_before=''
    __pt_ai='' __pt_text='' __pt_status='' __pt_notes=$((__pt_notes + 1))
    [ -z "$__pt_unpaged" ] || __pt_each_pager __pt_restore_pager
    __pt_unpaged=''
    # What the AI typed for a program that never read it must not run at the prompt.
    if [ -s "$__pt_dir/typed" ]; then
        : >|"$__pt_dir/typed"
        __pt_discard </dev/tty || :
    fi
    __pt_report "$1"
}

__pt_before_prompt() {
    [ -n "$__pt_ended" ] || __pt_close "$1"
    __pt_ended=''
    # Text that lacks a last newline would share its row with the prompt.
    printf "%${COLUMNS:-1}s\\r\\033[K" '' >/dev/tty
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

__pt_read() { __pt_text=$(command -p cat "$__pt_dir/request"); }
__pt_parse() { "$__pt_shell" -n "$@"; }
__pt_remember() { :; }
