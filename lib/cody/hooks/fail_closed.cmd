@echo off
rem fail_closed.cmd PYTHON runs beside the guard, and blocks a guarded project if PYTHON is gone.
if exist "%~1" exit /b 0
set "here=%CD%"
if exist "%CLAUDE_PROJECT_DIR%\.cody\guarded" goto block
:upwards
if exist "%here%\.cody\guarded" goto block
for %%F in ("%here%\..") do set "above=%%~fF"
if /i "%above%"=="%here%" exit /b 0
set "here=%above%"
goto upwards
:block
echo cody's guard cannot start, because "%~1" is gone. Run install.py again in your own terminal. 1>&2
exit 2
