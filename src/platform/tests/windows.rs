//! What a console shows of its readers, and what a job lets go.

use super::*;

/// Declares the calls that console programs read with, as `[Win32.Api]`.
const API: &str = r#"Add-Type -Namespace Win32 -Name Api -MemberDefinition '
    [DllImport("kernel32")] public static extern IntPtr GetStdHandle(int which);
    [DllImport("kernel32")] public static extern bool SetConsoleMode(IntPtr console, int mode);
    [DllImport("kernel32", CharSet = CharSet.Unicode)] public static extern bool CreateProcessW(string program,
        System.Text.StringBuilder line, IntPtr a, IntPtr b, bool inherit, int flags, IntPtr c, IntPtr d, int[] startup, int[] started);'"#;

impl Session {
    #[track_caller]
    fn comes_to(&mut self, reading: Reading, echo: Echo) {
        eventually(&format!("{reading:?} and {echo:?}"), || {
            while let Ok(event) = self.events.try_recv() {
                assert_eq!(self.take(event), None, "exited after {:?}", self.text());
            }
            let probe = self.pty.probe(false);
            (probe.reading, probe.echo) == (reading, echo)
        });
    }
}

#[test]
fn reads_and_passwords_are_seen_with_no_label_and_their_input_arrives_whole() {
    let script = format!(
        r#"{API}
        function mode($mode) {{ $null = [Win32.Api]::SetConsoleMode([Win32.Api]::GetStdHandle(-10), $mode) }}
        mode 7; 'step1'; $line = [Console]::ReadLine()
        mode 3; 'step2'; $secret = [Console]::ReadLine()
        mode 0; 'step3'; $key = [Console]::ReadKey($true).KeyChar
        mode 7; "<$line|$secret|$key>"; Start-Sleep 600"#
    );
    for backend in backends() {
        let mut session = Session::open_on(backend, pwsh(&script));
        for (step, echo, input) in
            [("step1", Echo::Unknown, "one\r"), ("step2", Echo::Hidden, "two\r"), ("step3", Echo::Keys, "3")]
        {
            session.expect(step);
            session.comes_to(Reading::Yes, echo);
            session.send(input);
        }
        assert_eq!(session.expect("<(.*)>"), "one|two|3");
        session.comes_to(Reading::Unlikely, Echo::Unknown);
        assert_eq!(session.pty.probe(true).reading, Reading::Unknown);
    }
}

#[test]
fn a_program_may_ask_to_leave_the_job() {
    let script = format!(
        r#"{API}
        $startup, $started, $breakaway = [int[]]::new(26), [int[]]::new(6), 0x01000000; $startup[0] = 104
        [Win32.Api]::CreateProcessW($env:ComSpec, 'cmd /d /c exit', 0, 0, $false, $breakaway, 0, 0, $startup, $started)"#
    );
    let finished = run(pwsh(&script));
    assert_eq!(finished.stdout.trim(), "True", "{}", finished.stderr);
}
