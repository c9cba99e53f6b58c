//! A command that has been run to its end.

use std::{
    io::Write,
    process::{Command, Stdio},
};

use serde_json::Value;

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    /// Runs it in the repository, with `words` split as a shell would.
    pub fn of(command: &mut Command, words: &str, input: &[u8]) -> Run {
        command.args(shlex::split(words).unwrap()).current_dir(super::repository());
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // A command that fails early reads none of it.
        let _ = child.stdin.take().unwrap().write_all(input);
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// It must have ended with this code, and have said each of `phrases` on one of its outputs.
    #[track_caller]
    pub fn expect(self, code: i32, phrases: &[&str]) -> Run {
        let unsaid: Vec<_> = phrases
            .iter()
            .filter(|phrase| !self.stdout.contains(**phrase) && !self.stderr.contains(**phrase))
            .collect();
        assert!(
            self.code == code && unsaid.is_empty(),
            "exit code {}, without {unsaid:?}:\n{}\n{}",
            self.code,
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.expect(0, &[]).stdout).unwrap()
    }
}
