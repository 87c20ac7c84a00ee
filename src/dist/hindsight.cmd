@echo off
rem Starts Hindsight. JAVA_HOME, HINDSIGHT_OPTS and HINDSIGHT_JARS work as in the Unix launcher.
setlocal DisableDelayedExpansion

set "JAVA=java.exe"
if defined JAVA_HOME set "JAVA=%JAVA_HOME:"=%\bin\java.exe"
if defined JAVA_HOME if not exist "%JAVA%" goto no_java
if not defined JAVA_HOME where /q java.exe || goto no_java

set "JARS=%~dp0..\hindsight.jar"
if defined HINDSIGHT_JARS set "JARS=%JARS%;%HINDSIGHT_JARS:"=%\*"
set "SPARK="
if exist "%~dp0..\spark.options" set SPARK="@%~dp0..\spark.options"

"%JAVA%" -Xmx512m -Xlog:disable -Xlog:all=warning:stderr --enable-native-access=ALL-UNNAMED --add-opens=java.base/java.nio=ALL-UNNAMED -Dsun.misc.unsafe.memory.access=allow ^
  -Djdk.console=java.base -Dfile.encoding=UTF-8 -Dstdout.encoding=UTF-8 -Dstderr.encoding=UTF-8 ^
  -Dsun.stdout.encoding=UTF-8 -Dsun.stderr.encoding=UTF-8 ^
  %SPARK% %HINDSIGHT_OPTS% -cp "%JARS%" dev.hindsight.cli.Main %*
exit /b %ERRORLEVEL%

:no_java
echo hindsight: there is no "%JAVA%". Install Java 17 or later, and put it on PATH or name it in JAVA_HOME. 1>&2
exit /b 2
