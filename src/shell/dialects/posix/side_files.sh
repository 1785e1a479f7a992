# shellcheck shell=sh disable=SC2154,SC2034
# The transport through side files, in the private folder __pt_dir. __pt_shell is the shell's own program.

# Git Bash has its own names for Windows' folders, which Windows' programs do not know.
case $__pt_dir in ?:*) __pt_is_git_bash=1 ;; *) __pt_is_git_bash='' ;; esac

__pt_request_is_open() { [ ! -e "$__pt_dir/claim" ]; }

# Under `set -C`, only one of the shell and the server can create the file. That decides if the request runs.
__pt_claim() {
    case $- in *C*) set -- -C ;; *) set -- +C ;; esac
    set -C
    if { true >"$__pt_dir/claim"; } 2>/dev/null; then __pt_claimed=1; fi
    set "$1"
    [ -n "$__pt_claimed" ]
}

# Sets __pt_command; also __pt_shown if that has control characters, and __pt_is_blank if it has no statement.
# shellcheck disable=SC1091
__pt_read_request() { . "$__pt_dir/request"; }

__pt_draft_waits() { [ -s "$__pt_dir/draft" ]; }

# __pt_write_note NAME TEXT leaves the note's full name in __pt_note.
__pt_write_note() {
    __pt_note=$1$__pt_count
    { printf %s "$2" >|"$__pt_dir/$__pt_note"; } 2>/dev/null || :
}

__pt_find_directory() {
    __pt_directory=${PWD-}
    [ -z "$__pt_is_git_bash" ] || __pt_directory=$(pwd -W)
}

__pt_report_environment() {
    __pt_find_directory
    {
        {
            printf '%s\0' "$__pt_directory"
            __pt_print_environment
            printf '__pt_definitions=' && __pt_print_definitions
            printf '\0'
            # The later value of a name counts.
            [ -z "$__pt_is_git_bash" ] || printf 'PATH=%s\0' "$(/usr/bin/cygpath -wp "$PATH")"
        } >|"$__pt_dir/environment$__pt_count"
    } 2>/dev/null && __pt_mark M "environment$__pt_count"
}

# __pt_keep NAME VALUE sets a variable again that the profile may have changed. It may have made it read-only.
__pt_keep() {
    if [ -n "$__pt_is_git_bash" ] && [ "$1" = PATH ]; then set -- PATH "$(/usr/bin/cygpath -up "$2")"; fi
    __pt_export "$1=$2" 2>/dev/null || :
}

__pt_export() { command export "${1?}"; }

# The server removes the file once it has seen the fence. After about five seconds, go on without it.
__pt_print_fence_and_wait() {
    true >|"$__pt_dir/fence"
    printf '~%s~' "$__pt_nonce" >/dev/tty
    __pt_tries=0
    while [ -e "$__pt_dir/fence" ] && [ $((__pt_tries += 1)) -lt 500 ]; do command -p sleep 0.01 2>/dev/null; done
}

__pt_discard_unwanted_input() {
    [ -s "$__pt_dir/typed" ] || return 0
    true >|"$__pt_dir/typed"
    __pt_drain_input </dev/tty || :
}

# The server can see for itself whether a program on this machine reads the terminal.
__pt_watch_reads() { :; }

# run_saved_script NAME [ARGUMENT...] is what run_script calls. Beside each script is a file that holds its name.
run_saved_script() (
    if [ -n "${ZSH_VERSION-}" ]; then setopt glob null_glob; else set +f; fi
    for __pt_file in "$__pt_dir"/script-*.name; do
        [ -r "$__pt_file" ] || continue
        IFS= read -r __pt_name <"$__pt_file" || :
        [ "$__pt_name" = "${1-}" ] || continue
        shift
        # shellcheck disable=SC2093
        exec "$__pt_shell" "${__pt_file%.name}.sh" "$@"
    done
    printf "the script %s is not loaded in this shell; choose it in the page's Scripts panel\n" "${1-}" >&2
    exit 127
)
