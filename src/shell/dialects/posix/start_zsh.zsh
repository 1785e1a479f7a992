# Starts a session's zsh, which found this file through ZDOTDIR. The first hook installs the rest, should the profile
# be interrupted.
if [[ -n $__pt_own_setting ]]; then ZDOTDIR=$__pt_own_setting; else unset ZDOTDIR; fi
PS1='%F{green}%~%f%# '
precmd_functions+=(__pt_first_hook __pt_last_hook)
if [[ -n $__pt_load_profile ]]; then
    for __pt_profile in .zshenv .zshrc; do
        [[ ! -r ${ZDOTDIR:-$HOME}/$__pt_profile ]] || source ${ZDOTDIR:-$HOME}/$__pt_profile
    done
fi
