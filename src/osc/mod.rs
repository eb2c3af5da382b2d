//! Hardware surfaces and scripts over OSC. A permitted sender counts as the producer.

mod ableton;
mod actions;
mod desk;
#[cfg(test)]
pub mod directory;
mod errands;
mod front;
#[cfg(test)]
mod fuzz;
mod listeners;
mod mapping;
mod order;
mod packet;
mod paths;
mod questions;
mod queue;
mod structure;
mod table;

use std::net::UdpSocket;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::{Deserialize, Serialize};
use setwright_set::{Code, Refusal};

pub use errands::Errands;
pub use front::{Open, OscFront};

use crate::settings::{Osc, ReplyPort, Settings};
use mapping::Mapping;

/// Room for a burst while the thread is not running. The system may give less.
const RECEIVE_BUFFER_BYTES: usize = 4 << 20;

/// What `setwright osc` can choose in place of the settings.
#[derive(Clone, Default, Serialize, Deserialize, clap::Args)]
pub struct Choices {
    /// Default: 11000, or the one in the settings
    #[arg(long)]
    port: Option<u16>,
    /// A port, or `source`; default: 11001, or the one in the settings
    #[arg(long, value_name = "PORT")]
    reply_port: Option<ReplyPort>,
    /// A mapping file, besides those in the settings; may be repeated
    #[arg(long, value_name = "FILE")]
    pub mapping: Vec<PathBuf>,
}

/// An open port, and how it is to be served.
#[derive(Clone)]
pub struct Station {
    socket: Arc<UdpSocket>,
    settings: Osc,
    mappings: Vec<Mapping>,
    home: PathBuf,
}

impl Station {
    pub fn open(home: &Path, choices: &Choices) -> Result<Station, Refusal> {
        let mut settings = Settings::read(home)?.osc;
        settings.reply_port = choices.reply_port.unwrap_or(settings.reply_port);
        let (host, port) = (settings.listen, choices.port.unwrap_or(settings.port));
        let file = Settings::file(home);
        let bound = UdpSocket::bind((host, port)).and_then(|socket| {
            let _ = socket2::SockRef::from(&socket).set_recv_buffer_size(RECEIVE_BUFFER_BYTES);
            socket.set_nonblocking(true)?;
            Ok((socket.local_addr()?.port(), socket))
        });
        let (port, socket) = bound.map_err(|error| {
            Refusal::new(Code::Busy, format!("UDP port {port} of {host} cannot be opened: {error}")).then(format!(
                "If AbletonOSC is a Control Surface in Live, take it out. Or choose another with --port, or with `port` in {}.",
                file.display()
            ))
        })?;
        settings.port = port;
        let read = |path: &PathBuf| {
            let mapping = Mapping::read(path, port)?;
            let is_heard = |host| {
                !settings.listen.is_loopback()
                    && settings.sender.iter().any(|it| it.address.host == host)
            };
            match mapping
                .device
                .map(|it| it.ip())
                .filter(|host| !host.is_loopback() && !is_heard(*host))
            {
                None => Ok(mapping),
                Some(host) => Err(Refusal::invalid(format!(
                    "{}: its device, {host}, would not be heard",
                    path.display()
                ))
                .then(format!("Set `listen` and list it as a sender, in {}.", file.display()))),
            }
        };
        let mappings =
            settings.mappings.iter().chain(&choices.mapping).map(read).collect::<Result<_, _>>()?;
        Ok(Station { socket: Arc::new(socket), settings, mappings, home: home.to_owned() })
    }

    pub fn address(&self) -> std::net::SocketAddr {
        (self.settings.listen, self.settings.port).into()
    }
}

/// Counts since the engine started.
#[derive(Default, Serialize)]
pub struct Tally {
    pub received: Count,
    pub merged: Count,
    pub errors: Count,
    pub malformed: Count,
    pub unlisted: Count,
    pub shed: Count,
    /// How often the script's ledger was seen to have grown, and up to which time it is journaled.
    #[serde(skip)]
    edits_seen: Count,
    #[serde(skip)]
    edits_recorded: Count,
    #[serde(skip)]
    calls: Count,
}

#[derive(Default, Serialize)]
pub struct Count(AtomicU64);

impl Count {
    fn add(&self) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }

    fn reach(&self, count: u64) {
        self.0.fetch_max(count, Ordering::Relaxed);
    }

    pub fn get(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}
