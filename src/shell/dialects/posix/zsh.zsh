# zsh: precmd marks the end, preexec the person's start, and a ZLE widget takes the AI's command.

if [[ -n $__pt_user_env ]]; then ZDOTDIR=$__pt_user_env; else unset ZDOTDIR; fi
PS1='%F{green}%~%f%# '
if [[ -n $__pt_profile ]]; then
    for __pt_name in .zshenv .zshrc; do
        [[ ! -r ${ZDOTDIR:-$HOME}/$__pt_name ]] || source ${ZDOTDIR:-$HOME}/$__pt_name
    done
fi
unset HISTFILE
# zsh would print its sign for a missing newline ahead of the end mark.
unsetopt prompt_sp
# The second keeps the line that runs the AI's command out of the history.
setopt interactive_comments hist_ignore_space

__pt_read() { __pt_text=$(<$__pt_dir/request); }
__pt_parse() { "$__pt_shell" -fn "$@"; }
__pt_remember() { print -rs -- "$__pt_text"; }
__pt_prompt_line() { local shown=${(%%)PS1}; print -rn -- "${shown##*$'\n'}"; }

__pt_prompt() {
    __pt_before_prompt $?
    __pt_install
    [[ -o zle ]] || __pt_mark B e
}

__pt_person() { [[ -n $__pt_ai || ! -o zle ]] || __pt_person_started $__pt_notes "${1:-$3}"; }
__pt_ready() { [[ $CONTEXT != start ]] || __pt_mark B k; }

# Each press of the server's key takes one side file: text for the command line, or else the AI's command.
__pt_key() {
    emulate -L zsh
    if [[ -s $__pt_dir/draft ]]; then
        local draft=$(<$__pt_dir/draft) unit=$'\037'
        : >|$__pt_dir/draft
        if [[ -n $BUFFER || $draft != *$unit* ]]; then
            BUFFER=${draft/$unit/}$BUFFER CURSOR=${#BUFFER}
        else
            LBUFFER=${draft%%$unit*} RBUFFER=${draft#*$unit}
        fi
    elif [[ -s $__pt_dir/request && $CONTEXT == cont ]]; then
        # The person is part-way through a statement: fold it into one line to set aside, and come back.
        zle -U $'\e[24;8~'
        zle .push-line-or-edit
    elif [[ -s $__pt_dir/request && $CONTEXT == start ]]; then
        __pt_draft=${BUFFER:+$LBUFFER$'\037'$RBUFFER} __pt_ai=1
        BUFFER=' __pt_run'
        zle .accept-line
    fi
}

__pt_install() {
    alias __pt_run="$__pt_line"
    emulate -L zsh -o no_err_exit -o no_err_return
    precmd_functions=(__pt_prompt ${precmd_functions:#__pt_prompt})
    preexec_functions=(${preexec_functions:#__pt_person} __pt_person)
    zle -N __pt_key
    add-zle-hook-widget line-init __pt_ready
    local map
    for map in main emacs viins vicmd; do bindkey -M $map '\e[24;8~' __pt_key; done
}

zmodload zsh/zle
autoload -Uz add-zle-hook-widget
__pt_install
