@echo off
rem Called before and after each of the AI's commands, with one of the labels below.
rem The words in braces are filled in at each spawn.
goto %1

:start
set __pt_ran=
"%SystemRoot%\System32\chcp.com" 65001 >nul
exit /b 0

rem Most built-in commands leave the last code standing when they succeed, so this ends by clearing it.
:begin
type nul >%__pt_run%
if exist "%__pt_dir%\claim" exit /b 0
md "%__pt_dir%\claim" 2>nul || exit /b 0
move /y "%__pt_dir%\request" "%__pt_dir%\taken" >nul
copy /y /b "%__pt_dir%\heading"+"%__pt_dir%\taken" %__pt_run% >nul
rem The command takes the place of the line that woke the shell.
<nul set /p "={esc}[A{esc}[K%cd%>"
type "%__pt_dir%\taken"
call :fence
<nul set /p "={esc}]133;C;{nonce};a{esc}\"
exit /b 0

:end
set __pt_code=%errorlevel%
rem The status of a program that Ctrl+C ended.
if %__pt_code%==-1073741510 set __pt_code=130
if defined __pt_ran del %__pt_ran% 2>nul
rem The prompt is the only sign that cmd is ready, so one that was replaced gets its mark back.
if not defined PROMPT set "PROMPT=$P$G"
set "PROMPT=%PROMPT:{ready}=%{ready}"
setlocal
set PROMPT=
cd >"%__pt_dir%\place"
set >>"%__pt_dir%\place"
endlocal
call :fence
<nul set /p "={esc}]133;D;{nonce};%__pt_code%;place{esc}\"
exit /b %__pt_code%

:quit
exit %errorlevel%

rem A console that paints frames lets a mark overtake text, so wait until the server has seen text that stands here.
:fence
if not {fenced}==true goto :eof
setlocal
type nul >"%__pt_dir%\fence"
rem On a row of its own, so that erasing it spares an unfinished line.
echo.
<nul set /p "=~{nonce}~"
set tries=0
:unpainted
set /a tries+=1
if exist "%__pt_dir%\fence" if %tries% lss 5000 goto unpainted
<nul set /p "={esc}[G{esc}[K{esc}[A"
goto :eof
