@echo off
rem Stands before each command. The next gets another file, since cmd rereads one that still runs, as under a nested cmd.
set __pt_ran=%__pt_run%
set /a __pt_count+=1
set __pt_run="%__pt_dir%\request%__pt_count%.cmd"
