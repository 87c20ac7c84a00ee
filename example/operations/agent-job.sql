-- An hourly SQL Server Agent job, on Windows. The CmdExec proxy hindsight must exist, and its account needs Java on its
-- PATH. Any exit status but 0 fails the step.
USE msdb;

EXEC dbo.sp_add_job @job_name = N'Hindsight load';

EXEC dbo.sp_add_jobstep
    @job_name = N'Hindsight load',
    @step_name = N'load',
    @subsystem = N'CmdExec',
    @command = N'cmd.exe /c C:\hindsight\bin\hindsight.cmd -c C:\ProgramData\hindsight\hindsight.yaml load',
    @proxy_name = N'hindsight',
    @retry_attempts = 2,
    @retry_interval = 5; -- minutes

EXEC dbo.sp_add_jobschedule
    @job_name = N'Hindsight load',
    @name = N'Hourly',
    @freq_type = 4, -- daily
    @freq_interval = 1,
    @freq_subday_type = 8, -- hours
    @freq_subday_interval = 1;

EXEC dbo.sp_add_jobserver @job_name = N'Hindsight load';
