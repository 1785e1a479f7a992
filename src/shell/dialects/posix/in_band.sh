# shellcheck shell=sh disable=SC2154,SC2034
# The transport through the terminal itself, for a shell that may be on another machine. It writes no file.
# Given __pt_shell, the shell's name, and __pt_probe_word, which is in the lines that the server typed to load this.

__pt_watcher=0       # The process id of __pt_watch_loop.
__pt_input_unwanted=''
__pt_max_unqueued_echo=200 # Characters of a command whose echo, escaped, is sure to fit a terminal's 4 KB of output.

# The server's key is always followed by a request, which cannot be withdrawn.
__pt_claim() { __pt_claimed=1; }
__pt_request_is_open() { return 1; }
__pt_draft_waits() { return 1; }
__pt_report_environment() { :; }
__pt_find_directory() { __pt_directory=${PWD-}; }

# Each typed line is `#` and text for printf's %b. The last is `#.`, the count of those before it, `.` and the nonce.
__pt_decode_request() {
    __pt_lines=0
    while IFS= read -r __pt_line; do
        case $__pt_line in
            "#.$__pt_lines.$__pt_nonce") printf '\n# whole' ;;
            '#.'*".$__pt_nonce") printf '\n# damaged' ;;
            '#.'*) ;;
            '#'*)
                printf %b "${__pt_line#?}"
                __pt_lines=$((__pt_lines + 1))
                continue
                ;;
        esac
        return 0
    done
}

# Fails if the request was meant for another shell: one inside this, whose connection has dropped.
__pt_read_request() {
    __pt_request=$(__pt_decode_request </dev/tty)
    __pt_input_unwanted=1
    case $__pt_request in
        *'# whole') eval "$__pt_request" ;;
        *'# damaged') __pt_command='echo "a part of the command was lost on its way, so it was not run" >&2; (exit 126)' ;;
        *) return 1 ;;
    esac
    __pt_request=''
}

# The server hides the typed lines, and shows the command itself. A console that paints frames has the hidden lines on
# its own screen, so there both sides start from a clear one.
__pt_show() {
    [ -n "$__pt_fenced" ] || return 0
    # A terminal whose output is full holds back its echo, which could then follow the clear. A fence waits for room,
    # and the mark sets it apart from the next fence.
    if [ ${#__pt_command} -gt "$__pt_max_unqueued_echo" ]; then
        __pt_fence
        printf '\033[H\033[2J'
        __pt_mark P n
    fi
    printf '\033[H\033[2J%s\n' "$__pt_heading"
}

# Sends standard input as pieces of a note.
__pt_send_encoded() {
    base64 | fold -w 76 | while IFS= read -r __pt_piece || [ -n "$__pt_piece" ]; do __pt_mark N "b;$__pt_piece"; done
}

# __pt_write_note NAME TEXT. Short, plain text needs no program.
__pt_write_note() {
    __pt_note=-
    case $2 in
        *[!\ -~]*) ;;
        *) [ ${#2} -gt 200 ] || { __pt_mark N "t;$2"; return 0; } ;;
    esac
    { printf %s "$2" | __pt_send_encoded; } 2>/dev/null || :
}

# The server types the line `#!` once it has seen the fence.
__pt_print_fence_and_wait() {
    __pt_modes=$(command -p stty -g </dev/tty 2>/dev/null) && command -p stty -echo </dev/tty
    printf '~%s~' "$__pt_nonce" >/dev/tty
    while IFS= read -r __pt_line; do case $__pt_line in *'#!') break ;; esac; done </dev/tty
    [ -z "$__pt_modes" ] || command -p stty "$__pt_modes" </dev/tty
}

# Runs at each end. The server cannot say in time whether it typed anything, so always drain after the AI's command.
__pt_discard_unwanted_input() {
    [ "$__pt_watcher" = 0 ] || kill "$__pt_watcher" 2>/dev/null || :
    [ -z "$__pt_input_unwanted" ] || __pt_drain_input </dev/tty || :
    __pt_watcher=0 __pt_input_unwanted=''
}

# The server cannot see whether a program here reads the terminal, so a loop beside the command tells it.
__pt_watch_reads() {
    __pt_mark P n
    # With `exec`, no copy of the substitution's pipe stays open for the shell to wait on.
    __pt_watcher=$(
        { exec >/dev/null 2>&1 && __pt_watch_loop; } &
        echo $!
    ) || __pt_watcher=0
}

# Reports only changes, since a mark could land in the middle of the program's own escape sequence.
__pt_watch_loop() {
    [ -z "${ZSH_VERSION-}" ] || emulate sh
    trap '' INT QUIT TSTP
    trap 'exit 0' TERM
    set +euf
    unset IFS
    __pt_reported=n __pt_looks=0
    while kill -0 $$; do
        if [ $((__pt_looks += 1)) -lt 50 ]; then __pt_interval=0.1; else __pt_interval=0.5; fi
        command -p sleep $__pt_interval || command -p sleep 1 || { __pt_mark P u; return; }
        __pt_look
        [ "$__pt_reading" = "$__pt_reported" ] || __pt_mark P "${__pt_reading%% *}" || return
        __pt_reported=$__pt_reading
    done
}

# Sets __pt_reading to the field of a P mark. After a space comes what tells one read from the next.
__pt_look() {
    __pt_reading=n
    if [ -r /proc/$$/wchan ] && [ -r /proc/$$/task/$$/children ]; then __pt_look_at $$; else __pt_reading=u; fi
    case $(command -p stty -a </dev/tty) in
        *-icanon*) [ "${__pt_reading%% *}" = v ] || __pt_reading=u ;;
        *[[:space:]]-echo[[:space:]]*) case $__pt_reading in v*) __pt_reading=h${__pt_reading#v} ;; u) __pt_reading=s ;; esac ;;
    esac
}

# __pt_look_at PID looks at that process and its descendants. Linux names the function in which each thread sleeps.
__pt_look_at() {
    # Another user's process, such as sudo, shows nothing.
    [ -r "/proc/$1/fd" ] || [ ! -e "/proc/$1" ] || [ "$__pt_reading" != n ] || __pt_reading=u
    for __pt_thread in "/proc/$1/task/"*; do
        __pt_sleeps_in='' __pt_children=''
        read -r __pt_sleeps_in <"$__pt_thread/wchan"
        case $__pt_sleeps_in in
            wait_woken | n_tty_read) __pt_note_reader "$1" ;;
            # The shell itself polls only for `read -t`.
            *select* | *poll*) [ "$1" != $$ ] || __pt_note_reader "$1" ;;
        esac
        read -r __pt_children <"$__pt_thread/children"
        for __pt_child in $__pt_children; do __pt_look_at "$__pt_child"; done
    done
}

__pt_note_reader() {
    # A read from the network sleeps in the same function.
    for __pt_file in "/proc/$1/fd/"*; do
        [ ! -S "$__pt_file" ] || { __pt_reading=u; return; }
    done
    while read -r __pt_name __pt_value; do
        [ "$__pt_name" != voluntary_ctxt_switches: ] || __pt_reading="v $1 $__pt_value"
    done <"$__pt_thread/status"
}

# __pt_read_file PATH MAX_BYTES
__pt_read_file() (
    __pt_check_path "$1"
    [ -e "$__pt_path" ] || __pt_fail 'there is no such file'
    [ -r "$__pt_path" ] || __pt_fail 'permission denied'
    __pt_size=$(($(wc -c <"$__pt_path")))
    [ "$__pt_size" -le "$2" ] || __pt_fail "it has $__pt_size bytes, over the limit of $2 inside another shell; use a command"
    __pt_send_encoded <"$__pt_path"
    __pt_mark F "$__pt_size"
)

# __pt_write_file PATH append|replace BASE64
__pt_write_file() (
    __pt_check_path "$1"
    __pt_folder=${__pt_path%/*}/
    command mkdir -p "$__pt_folder" || exit
    # A trial copy shows that the disk has room before the file is touched. Writing in place keeps its links and mode.
    if [ -w "$__pt_folder" ]; then
        __pt_trial=$__pt_folder.pwsh-terminal-$__pt_nonce
        (umask 077 && printf %s "$3" | __pt_decode_base64 >|"$__pt_trial") && __pt_fits=1 || __pt_fits=''
        command rm -f "$__pt_trial"
        [ -n "$__pt_fits" ] || exit 1
    fi
    if [ "$2" = append ]; then exec 3>>"$__pt_path"; else exec 3>|"$__pt_path"; fi || exit
    printf %s "$3" | __pt_decode_base64 >&3
)

# Older versions of macOS know only -D.
__pt_decode_base64() { if base64 -d </dev/null 2>/dev/null; then base64 -d; else base64 -D; fi; }

# Sets __pt_path, or exits.
__pt_check_path() {
    [ -z "${ZSH_VERSION-}" ] || emulate sh
    # shellcheck disable=SC2088
    case $1 in '~/'*) __pt_path=$HOME/${1#??} ;; /*) __pt_path=$1 ;; *) __pt_path=./$1 ;; esac
    [ -f "$__pt_path" ] || { [ ! -e "$__pt_path" ] && [ "${1%/}" = "$1" ]; } || __pt_fail 'it is a folder or a device, not a file'
    command -v base64 >/dev/null || __pt_fail 'the program base64 is missing there'
}

__pt_fail() {
    printf '%s\n' "$1" >&2
    exit 1
}

# A shell that saves each line as it is entered has already saved the two that loaded these hooks.
__pt_clean_history_file() {
    [ -f "${HISTFILE-}" ] && command -p grep -q "$__pt_probe_word" "$HISTFILE" || return 0
    __pt_kept=$(LC_ALL=C command -p grep -av "$__pt_probe_word" "$HISTFILE"; echo ".$?")
    case $__pt_kept in *.[01]) printf %s "${__pt_kept%.?}" >|"$HISTFILE" ;; esac
    __pt_kept=''
}

__pt_start() {
    __pt_clean_history_file 2>/dev/null
    __pt_forget_lines "$__pt_probe_word"
    __pt_install
    [ -z "$__pt_fenced" ] || printf '\033[H\033[2J' >/dev/tty
    __pt_fence
    __pt_mark H "$__pt_shell;$(command -p id -un 2>/dev/null || echo "${USER-}");$(command -p uname -n 2>/dev/null)"
}
