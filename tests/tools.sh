# shellcheck shell=bash
# Installs the programs that tests need and this machine lacks. Sourced by tests/run and .ci/run.
# What can go into the cache folder goes there, last on PATH. No profile or setting is changed.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/pwsh-terminal
export PATH=$PATH:/usr/sbin:$cache/bin

have() { command -v "$1" >/dev/null; }

fail() {
    echo "error: $*" >&2
    exit 1
}

as_root() {
    if [[ $EUID == 0 ]]; then "$@"; else sudo "$@"; fi
}

# A script, since pwsh's launcher looks for its files beside the name it was called by.
put_on_path() {
    mkdir -p "$cache/bin"
    printf '#!/bin/sh\nexec %q "$@"\n' "$2" >"$cache/bin/$1"
    chmod +x "$cache/bin/$1"
}

# from_conda_forge PACKAGE PROGRAM...
from_conda_forge() {
    local client program prefix=$cache/conda/$1
    client=$(command -v micromamba mamba conda | head -n 1) || true
    [[ $client ]] || return 1
    rm -rf "$prefix"
    "$client" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$1" || return 1
    for program in "${@:2}"; do put_on_path "$program" "$prefix/bin/$program"; done
}

# from_system APT DNF PACMAN BREW: the package's name for each, or - where there is none.
from_system() {
    if have apt-get && [[ $1 != - ]]; then
        [[ ${apt_is_current-} ]] || as_root apt-get update -qq || return 1
        apt_is_current=1
        as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$1" >/dev/null
    elif have dnf && [[ $2 != - ]]; then
        as_root dnf install --assumeyes --quiet "$2"
    elif have pacman && [[ $3 != - ]]; then
        as_root pacman --sync --needed --noconfirm "$3"
    elif have brew && [[ $4 != - ]]; then
        brew install "$4"
    else
        return 1
    fi
}

# need PROGRAM COMMAND...: runs the command if the program is missing.
need() {
    have "$1" && return
    echo "Installing $1"
    { "${@:2}" && have "$1"; } || fail "$1 could not be installed; install it by hand, and run this again"
}

install_pwsh() {
    from_conda_forge powershell pwsh && return
    if have dotnet && dotnet tool install --tool-path "$cache/dotnet" PowerShell; then
        put_on_path pwsh "$cache/dotnet/pwsh"
    elif have snap; then
        as_root snap install powershell --classic && put_on_path pwsh /snap/bin/pwsh
    else
        from_system - powershell - powershell || from_system powershell - - -
    fi
}

install_node() {
    from_conda_forge nodejs node npm || from_system npm npm npm node
}

# pi needs Node 22.19. An older one stays as it is, behind this one on PATH.
need_node_22() {
    have node && node -e 'const [a, b] = process.versions.node.split("."); process.exit(+(a * 100 + +b < 2219))' && return
    [[ -x $cache/conda/nodejs=22/bin/node ]] || from_conda_forge nodejs=22 ||
        fail "Node 22.19 or later could not be installed; install it by hand, and run this again"
    export PATH=$cache/conda/nodejs=22/bin:$PATH
}

# Debian would start it as a service, open to the network. Tests run their own, on loopback.
install_sshd() {
    local units=(ssh.service ssh.socket) status=0
    if have apt-get && [[ -d /run/systemd/system ]]; then
        as_root systemctl mask --runtime "${units[@]}" || return 1
        from_system openssh-server - - - || status=1
        as_root systemctl unmask --runtime "${units[@]}"
        as_root systemctl disable "${units[@]}"
        return $status
    fi
    from_system openssh-server openssh-server openssh openssh
}

find_browser() {
    command -v chromium chromium-browser google-chrome google-chrome-stable \
        "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome" | head -n 1 || true
}

need_browser() {
    [[ ${PWSH_TERMINAL_BROWSER-} || $(find_browser) ]] || from_system chromium chromium chromium google-chrome ||
        fail "Chromium could not be installed; install it, or name one in PWSH_TERMINAL_BROWSER"
    export PWSH_TERMINAL_BROWSER=${PWSH_TERMINAL_BROWSER:-$(find_browser)}
}

find_firefox() {
    command -v firefox-esr firefox /Applications/Firefox.app/Contents/MacOS/firefox | head -n 1 || true
}

need_firefox() {
    [[ ${PWSH_TERMINAL_FIREFOX-} || $(find_firefox) ]] || from_system firefox-esr firefox firefox firefox ||
        fail "Firefox could not be installed; install it, or name one in PWSH_TERMINAL_FIREFOX"
    export PWSH_TERMINAL_FIREFOX=${PWSH_TERMINAL_FIREFOX:-$(find_firefox)}
}

# need_font PATTERN PACKAGE...: macOS has all of them.
need_font() {
    [[ $OSTYPE == darwin* || $(fc-list "$1") ]] || from_system "${@:2}" - || fail "no font for $1 could be installed"
}

need_test_tools() {
    have cargo || fail "cargo is missing; install Rust with rustup"
    need cc from_system build-essential gcc gcc -
    need pwsh install_pwsh
    need npm install_node
    [[ $OSTYPE == darwin* ]] || need busybox from_system busybox busybox busybox -
    [[ $OSTYPE == darwin* ]] || need dash from_system dash dash dash -
    need git from_system git git git git
    need less from_system less less less less
    need openssl from_system openssl openssl openssl openssl
    need python3 from_system python3 python3 python python
    need sqlite3 from_system sqlite3 sqlite sqlite sqlite
    need ssh from_system openssh-client openssh-clients openssh openssh
    need sshd install_sshd
    need tmux from_system tmux tmux tmux tmux
    need top from_system procps procps-ng procps-ng -
    need vim from_system vim vim-enhanced vim vim
    need zsh from_system zsh zsh zsh zsh
    need_browser
    need_firefox
    [[ $OSTYPE == darwin* ]] || need fc-list from_system fontconfig fontconfig fontconfig -
    need_font "DejaVu Sans Mono" fonts-dejavu-core dejavu-sans-mono-fonts ttf-dejavu
    need_font :lang=ja fonts-noto-cjk google-noto-sans-cjk-fonts noto-fonts-cjk
    need_font :color=true fonts-noto-color-emoji google-noto-color-emoji-fonts noto-fonts-emoji
}
