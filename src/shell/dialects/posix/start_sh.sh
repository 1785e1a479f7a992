# shellcheck shell=sh disable=SC2154,SC1090
# Starts a session's sh, which found this file through ENV.
if [ -n "$__pt_own_setting" ]; then ENV=$__pt_own_setting; else unset ENV; fi
if [ -n "$__pt_load_profile" ] && [ -r "$__pt_own_setting" ]; then . "$__pt_own_setting"; fi
