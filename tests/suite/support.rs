use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Output, Stdio};

pub const PAPAN: &str = env!("CARGO_BIN_EXE_papan");

pub fn papan(arguments: &str) -> Command {
    let mut command = Command::new(PAPAN);
    command.args(arguments.split_whitespace());
    for variable in ["RUST_LOG", "PAPAN_THREADS", "PAPAN_SIMD"] {
        command.env_remove(variable);
    }
    command
}

/// Runs a command to its end on the given input.
pub fn run(command: &mut Command, input: &str) -> Output {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.to_owned());
    std::thread::spawn(move || stdin.write_all(input.as_bytes()));
    child.wait_with_output().unwrap()
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// A file of the outside data, whose folder `PAPAN_DATA` names.
pub fn data(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("PAPAN_DATA").expect("PAPAN_DATA is not set")).join(name)
}

/// A running GTP engine. This client shares no code with papan, so that it can check it.
pub struct Engine {
    pub child: Child,
    replies: BufReader<ChildStdout>,
}

impl Engine {
    pub fn start(command: &mut Command) -> Engine {
        let started = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut child = started.unwrap_or_else(|error| panic!("{command:?}: {error}"));
        Engine { replies: BufReader::new(child.stdout.take().unwrap()), child }
    }

    pub fn try_ask(&mut self, command: &str) -> Result<String, String> {
        self.child.stdin.as_ref().unwrap().write_all(format!("{command}\n").as_bytes()).unwrap();
        let mut reply = String::new();
        while !reply.ends_with("\n\n") {
            assert!(self.replies.read_line(&mut reply).unwrap() > 0, "no reply to {command}");
        }
        let text = reply[1..].trim().to_owned();
        if reply.starts_with('=') { Ok(text) } else { Err(text) }
    }

    pub fn ask(&mut self, command: &str) -> String {
        self.try_ask(command).unwrap_or_else(|message| panic!("{command}: {message}"))
    }

    /// The words of a reply, in upper case and sorted.
    pub fn ask_set(&mut self, command: &str) -> Vec<String> {
        sorted(&self.ask(command))
    }
}

pub fn sorted(words: &str) -> Vec<String> {
    let mut words: Vec<String> = words.split_whitespace().map(str::to_uppercase).collect();
    words.sort();
    words
}

impl Drop for Engine {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
