//! The command line, and the one place that turns a result into output and an exit status.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, CommandFactory, Parser, Subcommand};
use serde_json::{Value, json};
use setwright_journal::Journal;
use setwright_set::{Code, Refusal};

use crate::engine::{self, Client};
use crate::settings::Settings;
use crate::tools::{Answer, Status, compare, critique, inspect_file, measure};
use crate::{demo, home, install, mcp, osc, progress, replay, standin};

const WRONG_USAGE: i32 = 2;
const MAX_STDIN_BYTES: u64 = 16 << 20;

/// Lets an AI agent work in an Ableton Live set, with every write verified and revertible.
///
/// Exit status: 0 done or previewed, 1 refused or failed, 2 wrong usage, 3 indeterminate.
/// All state lives under SETWRIGHT_HOME.
#[derive(Parser)]
#[command(version)]
struct Cli {
    /// Print the typed result as one JSON value
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Watch an agent audit, finish and revert a song, on the stand-in Live
    Demo,
    /// Put the Remote Script and the tap into Live's User Library and an entry into each MCP client, or update them
    Install {
        /// Leave the MCP clients' configs alone
        #[arg(long)]
        no_clients: bool,
        /// Only tell what would change
        #[arg(long)]
        check: bool,
        #[command(flatten)]
        library: LibraryChoice,
    },
    /// Take out all that `install` put in; the journal and the memory stay
    Uninstall {
        /// Only tell what would go
        #[arg(long)]
        check: bool,
        #[command(flatten)]
        library: LibraryChoice,
    },
    /// Tell why Live is not connected, and what to do
    Doctor(LibraryChoice),
    /// Try every kind of write on a Live with an empty set, and write a report for a bug
    Selftest {
        #[arg(long, value_name = "FILE", default_value = "setwright-selftest.json")]
        report: PathBuf,
    },
    /// Open a set in Live and confirm it from Live's log; with no set, tell whether Live is running
    Open {
        file: Option<PathBuf>,
        /// Ask Live to quit; it asks about unsaved work itself
        #[arg(long, conflicts_with = "file")]
        quit: bool,
        /// How long to wait for Live
        #[arg(long, value_name = "SECONDS", default_value_t = 120)]
        wait: u16,
    },
    /// Print a shell's completions
    Completions { shell: clap_complete::Shell },
    /// Serve MCP on standard input and output
    Mcp {
        /// First install or update the Remote Script and the tap, as a bundle must
        #[arg(long)]
        install: bool,
        /// Start a stand-in Live too, on this set or a new one
        #[arg(long, value_name = "SET.als")]
        standin: Option<Option<PathBuf>>,
        /// List only the 14 tools that read and edit, for a model with a small context
        #[arg(long)]
        small: bool,
    },
    /// Serve hardware surfaces and AbletonOSC's clients, until interrupted
    Osc(osc::Choices),
    /// Call any tool
    Call {
        tool: String,
        /// Its arguments; `-` reads them from standard input
        #[arg(value_name = "JSON")]
        arguments: Option<String>,
    },
    /// Show what is in a saved set, clip, preset or MIDI file
    Inspect {
        file: PathBuf,
        /// Draw the Arrangement into this file
        #[arg(long, value_name = "OUT")]
        png: Option<PathBuf>,
    },
    /// Tell what changed from one saved set to another
    Diff {
        #[arg(value_name = "A")]
        before: PathBuf,
        /// Default: the set that is open in Live
        #[arg(value_name = "B")]
        after: Option<PathBuf>,
    },
    /// Index folders of projects, presets, samples and MIDI; default: those scanned before
    Scan {
        #[arg(value_name = "DIR")]
        folders: Vec<String>,
    },
    /// Find what is unfinished or inaudible in a saved set
    Audit {
        file: PathBuf,
        /// How many bars the song is meant to have
        #[arg(long)]
        expected_bars: Option<f64>,
    },
    /// Measure an audio file: loudness, spectrum, stereo, tempo, key and sections
    Measure {
        file: String,
        /// Compare with this file, or with the profile of this name, at matched loudness
        #[arg(long, value_name = "FILE")]
        reference: Option<String>,
        /// Draw the spectrum and the loudness into this file
        #[arg(long, value_name = "OUT")]
        png: Option<PathBuf>,
    },
    /// List the changes in the journal, newest first
    History,
    /// Take back a change, keeping the producer's later edits
    Revert {
        /// As `c12`
        id: String,
    },
    /// The recorded events
    #[command(subcommand)]
    Log(LogCommand),
    /// Run an exported log through this version, without Live, and show the first divergence
    Replay { file: PathBuf },
    /// The journal's file
    #[command(subcommand)]
    Journal(JournalCommand),
    /// Switch performance mode, in which no agent can stop the music, change its tempo, delete or load
    Perform {
        #[arg(value_parser = ["on", "off"])]
        state: String,
    },
    /// End the engine
    Stop,
    /// Run the stand-in Live, with its console on standard input
    Standin {
        #[arg(value_name = "SET.als")]
        set: Option<PathBuf>,
        /// 11.3, 12.1, 12.4 or a full version
        #[arg(long, value_name = "VERSION")]
        live: Option<String>,
        /// Another Remote Script to load
        #[arg(long, value_name = "DIR")]
        script: Option<PathBuf>,
    },
    /// Run the engine; clients start it by themselves
    #[command(hide = true)]
    Engine,
}

#[derive(Args)]
struct LibraryChoice {
    /// Live's User Library; default: the one that the newest Live's Library.cfg names
    #[arg(long, value_name = "DIR")]
    user_library: Option<PathBuf>,
}

impl LibraryChoice {
    fn chosen(self, home: &Path) -> Result<Option<PathBuf>, Refusal> {
        self.user_library.map_or_else(|| Ok(Settings::read(home)?.user_library), |it| Ok(Some(it)))
    }
}

#[derive(Subcommand)]
enum LogCommand {
    /// Write them to a file that `replay` can run
    Export { file: PathBuf },
}

#[derive(Subcommand)]
enum JournalCommand {
    /// Start a new journal, keeping the old file; earlier changes can then not be reverted
    Reset,
}

/// How a command ends: with something to print, or having spoken for itself.
#[expect(clippy::large_enum_variant, reason = "there is one for each process")]
enum Ending {
    Answer(Answer),
    Exit(i32),
}

pub fn grammar() -> clap::Command {
    Cli::command()
}

pub fn run() -> i32 {
    let Cli { json, command } = Cli::parse();
    let ending = execute(command).unwrap_or_else(|error| {
        Ending::Answer(Refusal::new(Code::Internal, error.to_string()).into())
    });
    let answer = match ending {
        Ending::Answer(answer) => answer,
        Ending::Exit(status) => return status,
    };
    // A closed pipe is a normal end.
    let _ = writeln!(io::stdout(), "{}", if json { answer.json.to_string() } else { answer.text });
    match answer.status {
        Status::Done => 0,
        Status::NotDone => 1,
        Status::Indeterminate => 3,
    }
}

fn execute(command: Command) -> io::Result<Ending> {
    let call = |tool: &str, arguments: Value| {
        block_on(Client::new(&home::locate()?).call(tool, arguments, progress::bar()))
    };
    let refused = |result: Result<Answer, Refusal>| result.unwrap_or_else(Answer::from);
    Ok(Ending::Answer(match command {
        Command::Demo => demo::run()?,
        Command::Install { no_clients, check, library } => {
            let home = home::locate()?;
            refused(
                library
                    .chosen(&home)
                    .and_then(|it| install::install(&home, it.as_deref(), check, !no_clients)),
            )
        }
        Command::Uninstall { check, library } => {
            let home = home::locate()?;
            refused(
                library
                    .chosen(&home)
                    .and_then(|it| install::uninstall(&home, it.as_deref(), check)),
            )
        }
        Command::Doctor(library) => {
            let home = home::locate()?;
            install::doctor(&home, library.chosen(&home).unwrap_or_default().as_deref())
        }
        Command::Selftest { report } => refused(install::selftest(&home::locate()?, &report)),
        Command::Open { file, quit, wait } => {
            refused(match (file, Duration::from_secs(wait.into())) {
                (Some(file), patience) => install::open::open(&file, patience),
                (None, patience) if quit => install::open::quit(patience),
                (None, _) => install::open::report_running(),
            })
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut grammar(), "setwright", &mut script);
            let _ = io::stdout().write_all(&script);
            return Ok(Ending::Exit(0));
        }
        Command::Mcp { install, standin, small } => {
            if install {
                let home = home::locate()?;
                let library = LibraryChoice { user_library: None }.chosen(&home);
                eprintln!(
                    "{}",
                    refused(library.and_then(|it| install::install(
                        &home,
                        it.as_deref(),
                        false,
                        false
                    )))
                    .text
                );
            }
            // Apart from a real Live's home, where two Lives at once would be refused.
            let home = if standin.is_some() && home::chosen().is_none() {
                home::locate()?.join("trial")
            } else {
                home::locate()?
            };
            block_on(mcp::serve(&home, standin, small))?;
            return Ok(Ending::Exit(0));
        }
        Command::Osc(mut choices) => {
            choices.mapping =
                choices.mapping.iter().map(std::path::absolute).collect::<io::Result<_>>()?;
            let on_open = |address: &str| eprintln!("serving OSC on UDP {address}; Ctrl-C ends it");
            block_on(Client::new(&home::locate()?).serve_surfaces(choices, on_open))??
        }
        Command::Call { tool, arguments } => match parse_arguments(arguments) {
            Ok(arguments) => call(&tool, arguments)?,
            Err(error) => {
                eprintln!(
                    "error: the arguments are not JSON: {error}\nGive them like '{{\"target\": \"Bass\"}}', or `-` to read standard input."
                );
                return Ok(Ending::Exit(WRONG_USAGE));
            }
        },
        Command::Inspect { file, png } => refused(inspect_file(&file, png.as_deref())),
        Command::Diff { before, after: Some(after) } => {
            refused(compare::diff_files(&before, &after))
        }
        Command::Diff { before, after: None } => {
            call("read_set", json!({"compare": before.to_string_lossy()}))?
        }
        Command::Scan { folders } => {
            call("manage_engine", json!({"action": "scan", "folder": folders.join("\n")}))?
        }
        Command::Audit { file, expected_bars } => {
            refused(critique::audit_file(&file, expected_bars))
        }
        Command::Measure { file, reference, png } => refused(measure::measure_file(
            &home::locate()?,
            &file,
            reference.as_deref(),
            png.as_deref(),
        )),
        Command::Perform { state } => {
            call("manage_engine", json!({"action": "perform", "name": state}))?
        }
        Command::History => call("list_changes", json!({}))?,
        Command::Revert { id } => call("revert_change", json!({"change": id, "apply": true}))?,
        Command::Log(LogCommand::Export { file }) => replay::export(&home::locate()?, &file)?,
        Command::Replay { file } => refused(replay::replay(&file)),
        Command::Journal(JournalCommand::Reset) => reset_journal(&home::locate()?)?,
        Command::Stop => {
            let stopped = block_on(Client::new(&home::locate()?).stop())??;
            Answer::done(
                vec![
                    if stopped { "the engine has stopped" } else { "no engine was running" }
                        .to_owned(),
                ],
                json!({"stopped": stopped}),
            )
        }
        Command::Standin { set, live, script } => {
            let mut command = standin::command(&home::locate()?)?;
            command.args(live.iter().flat_map(|version| ["--live", version]));
            command
                .args(script.iter().flat_map(|folder| [Path::new("--script"), folder]))
                .args(set.map(std::path::absolute).transpose()?);
            return become_process(command).map(Ending::Exit);
        }
        Command::Engine => return engine::run(&home::locate()?).map(|()| Ending::Exit(0)),
    }))
}

pub fn block_on<T>(work: impl Future<Output = T>) -> io::Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(work);
    runtime.shutdown_background();
    Ok(result)
}

fn parse_arguments(text: Option<String>) -> io::Result<Value> {
    let mut text = text.unwrap_or_else(|| "{}".to_owned());
    if text == "-" {
        text.clear();
        let mut input = io::stdin().take(MAX_STDIN_BYTES + 1);
        let read = input.read_to_string(&mut text);
        if input.limit() == 0 {
            let limit = MAX_STDIN_BYTES >> 20;
            return Err(io::Error::other(format!("they are cut off at the limit of {limit} MiB")));
        }
        read?;
    }
    Ok(serde_json::from_str(text.trim_start_matches('\u{feff}'))?)
}

fn reset_journal(home: &Path) -> io::Result<Answer> {
    block_on(Client::new(home).stop())??;
    let kept = Journal::set_aside(home)?;
    let old = kept
        .as_ref()
        .map_or(String::new(), |kept| format!("; the old one is kept as {}", kept.display()));
    Ok(Answer::done(
        vec![format!("a new journal starts with the next call{old}")],
        json!({"kept": kept}),
    ))
}

/// So that a signal sent to this process reaches the other.
#[cfg(unix)]
fn become_process(mut command: std::process::Command) -> io::Result<i32> {
    Err(std::os::unix::process::CommandExt::exec(&mut command))
}

#[cfg(not(unix))]
fn become_process(mut command: std::process::Command) -> io::Result<i32> {
    Ok(command.status()?.code().unwrap_or(1))
}
