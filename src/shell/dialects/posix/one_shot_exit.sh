# shellcheck shell=sh disable=SC2154
# A one-shot has no terminal for marks, so its warning goes into a file that the server reads at the end.

__pt_warn() { printf %s "$1" >|"${__pt_file%/*}/warning"; }
