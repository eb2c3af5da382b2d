//! Starts an entry's command as its client would, and asks it for its tools.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use serde_json::{Value, json};
use setwright_set::{Code, Refusal};

use super::config::Entry;
use crate::home;

const PATIENCE: Duration = Duration::from_secs(20);

pub fn count_tools(entry: &Entry) -> Result<usize, Refusal> {
    launched(entry).map_err(|error| {
        Refusal::new(Code::Internal, format!("its entry was written, but {} gave no tools: {error}", entry.command))
            .then("Move Setwright to a folder that programs may run from, and run `setwright install` from there.")
    })
}

fn launched(Entry { command, args, home }: &Entry) -> io::Result<usize> {
    let mut command = Command::new(command);
    command.args(args).env_remove(home::VARIABLE).envs(home.iter().map(|it| (home::VARIABLE, it)));
    let mut server =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let (pipes, (sender, answer)) =
        (server.stdin.take().zip(server.stdout.take()), mpsc::channel());
    std::thread::spawn(move || {
        sender.send(pipes.and_then(|(input, output)| converse(input, BufReader::new(output))))
    });
    let count = answer.recv_timeout(PATIENCE).ok().flatten();
    server.kill()?;
    server.wait()?;
    count.ok_or_else(|| io::Error::other("it did not answer"))
}

fn converse(mut input: impl Write, output: impl BufRead) -> Option<usize> {
    let mut replies = output
        .lines()
        .map_while(Result::ok)
        .filter_map(|line| serde_json::from_str::<Value>(&line).ok());
    let client = json!({"name": "setwright install", "version": env!("CARGO_PKG_VERSION")});
    let greeting =
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    writeln!(
        input,
        "{}",
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": greeting})
    )
    .ok()?;
    replies.find(|reply| reply["id"] == 1)?;
    writeln!(input, "{}", json!({"jsonrpc": "2.0", "method": "notifications/initialized"})).ok()?;
    writeln!(input, "{}", json!({"jsonrpc": "2.0", "id": 2, "method": "tools/list"})).ok()?;
    Some(replies.find(|reply| reply["id"] == 2)?["result"]["tools"].as_array()?.len())
}
