@echo off
rem The hooks for cmd, which has none of its own: the line that wakes it calls this file before and after the AI's command.
rem The argument is one of the labels below. mod.rs fills in the words in braces at each spawn.
goto %1

rem Once, as the shell starts. cmd reads batch files in the console's code page, and the AI's are UTF-8.
:start
set __pt_ran=
"%SystemRoot%\System32\chcp.com" 65001 >nul
exit /b 0

rem Before a command: claims the request, makes it a batch file, and marks its start.
rem Most built-in commands leave the last code standing when they succeed, so this ends by clearing it.
:begin
rem If there is no request, or the server has withdrawn it, that batch file stays empty.
type nul >%__pt_run%
if exist "%__pt_dir%\claim" exit /b 0
rem The code is tested, because Wine's cmd runs what follows a double bar even after a success.
call :clear_code
md "%__pt_dir%\claim" 2>nul
if errorlevel 1 exit /b 0
move /y "%__pt_dir%\request" "%__pt_dir%\taken" >nul
copy /y /b "%__pt_dir%\heading"+"%__pt_dir%\taken" %__pt_run% >nul
call :show_command
call :wait_for_fence
<nul set /p "={esc}]133;C;{nonce};a{mark_end}"
exit /b 0

rem After a command: reports the directory and the environment, and marks its end with its code.
:end
set __pt_code=%errorlevel%
rem STATUS_CONTROL_C_EXIT, the status of a program that Ctrl+C ended.
if %__pt_code%==-1073741510 set __pt_code=130
if defined __pt_ran del %__pt_ran% 2>nul
call :mark_prompt
call :write_working_state
call :wait_for_fence
<nul set /p "={esc}]133;D;{nonce};%__pt_code%;state{mark_end}"
exit /b %__pt_code%

:clear_code
exit /b 0

rem After a one-shot's command.
:quit
exit %errorlevel%

rem Shows the command in place of the line that woke the shell.
:show_command
<nul set /p "={esc}[A{esc}[K%cd%>"
type "%__pt_dir%\taken"
goto :eof

rem The prompt is the only sign that cmd is ready, so one that was replaced gets its mark back.
:mark_prompt
if not defined PROMPT set "PROMPT=$P$G"
set "PROMPT=%PROMPT:{ready_mark}=%{ready_mark}"
goto :eof

rem PROMPT is left out, since it holds the nonce.
:write_working_state
setlocal
set PROMPT=
cd >"%__pt_dir%\state"
set >>"%__pt_dir%\state"
goto :eof

rem The old Windows console lets a mark overtake text. So print a fence, wait until the server has seen it, and erase it.
rem The fence has a row of its own, so that erasing it spares an unfinished line.
:wait_for_fence
if not {fenced}==true goto :eof
setlocal
type nul >"%__pt_dir%\fence"
echo.
<nul set /p "=~{nonce}~"
set tries=0
:check_fence
set /a tries+=1
if exist "%__pt_dir%\fence" if %tries% lss {max_fence_checks} goto check_fence
<nul set /p "={esc}[G{esc}[K{esc}[A"
goto :eof
