@echo off
rem Stands before each command, and names a new batch file for the next one.
rem cmd rereads a batch file as it runs, so one that still runs, as under a nested cmd, must not be overwritten.
set __pt_ran=%__pt_run%
set /a __pt_count+=1
set __pt_run="%__pt_dir%\request%__pt_count%.cmd"
