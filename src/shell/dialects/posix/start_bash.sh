# shellcheck shell=bash disable=SC2154,SC1090
# Starts a session's bash. The hooks go in before the profile too, in case it is interrupted or locks PROMPT_COMMAND.
__pt_is_read_only PROMPT_COMMAND || __pt_install_prompt_command
if [ -n "$__pt_load_profile" ] && [ -r ~/.bashrc ]; then . ~/.bashrc; else PS1='\[\e[32m\]\w\[\e[0m\]\$ '; fi
