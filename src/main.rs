//! Setwright: an AI agent works in an Ableton Live set, with every write verified and revertible.

mod cli;
mod demo;
mod embedded;
mod engine;
#[cfg(test)]
#[path = "../tests/fuzzer/mod.rs"]
mod fuzzer;
mod home;
mod install;
#[cfg(test)]
mod interface;
mod kits;
mod mcp;
mod osc;
mod progress;
mod replay;
mod settings;
mod standin;
mod tools;

fn main() {
    // Not by returning: a pending read of standard input would keep the process alive.
    std::process::exit(cli::run());
}
