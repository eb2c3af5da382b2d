//! The local socket between the engine and its clients, and the messages on it.

use std::io;
use std::path::Path;

use interprocess::local_socket::tokio::prelude::*;
use interprocess::local_socket::tokio::{Listener, Stream};
use interprocess::local_socket::{ListenerOptions, Name};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

use crate::tools::Answer;

const MAX_FRAME_BYTES: usize = 256 << 20;

/// `Ready` and `Stop` must keep their form in every release: they are how two versions part.
#[derive(Serialize, Deserialize)]
#[expect(clippy::large_enum_variant, reason = "each is sent as soon as it is made")]
pub enum FromEngine {
    Ready { build: String },
    Progress(String),
    Done(Answer),
}

#[derive(Serialize, Deserialize)]
pub enum FromClient {
    Call {
        tool: String,
        arguments: Value,
        /// After this long the call is answered with a handle.
        patience: Option<std::time::Duration>,
        /// It comes over MCP, and not from the producer's shell.
        is_an_agents: bool,
    },
    Stop,
    /// Serves OSC while this connection lasts. The first `Progress` is the address.
    Surfaces(crate::osc::Choices),
}

pub fn build() -> String {
    format!("{}+{:08x}", env!("CARGO_PKG_VERSION"), crate::embedded::checksum())
}

/// Only the holder of the engine's lock may call this: it replaces a socket that was left behind.
pub fn listen(home: &Path) -> io::Result<Listener> {
    ListenerOptions::new().name(name(home)?).try_overwrite(true).create_tokio()
}

pub async fn connect(home: &Path) -> io::Result<Stream> {
    Stream::connect(name(home)?).await
}

pub async fn send(
    writer: &mut (impl AsyncWrite + Unpin),
    message: &impl Serialize,
) -> io::Result<()> {
    let body = rmp_serde::to_vec_named(message).map_err(io::Error::other)?;
    writer.write_all(&[&(body.len() as u32).to_be_bytes(), &body[..]].concat()).await
}

pub async fn receive<T: DeserializeOwned>(reader: &mut (impl AsyncRead + Unpin)) -> io::Result<T> {
    let length = reader.read_u32().await? as usize;
    if length > MAX_FRAME_BYTES {
        return Err(io::ErrorKind::InvalidData.into());
    }
    let mut body = vec![0; length];
    reader.read_exact(&mut body).await?;
    rmp_serde::from_slice(&body).map_err(io::Error::other)
}

/// The same for every way of spelling the home's path.
fn short_name(home: &Path) -> io::Result<String> {
    Ok(format!(
        "setwright-{:08x}",
        crc32fast::hash(home.canonicalize()?.as_os_str().as_encoded_bytes())
    ))
}

#[cfg(windows)]
fn name(home: &Path) -> io::Result<Name<'static>> {
    short_name(home)?.to_ns_name::<interprocess::local_socket::GenericNamespaced>()
}

/// In a folder that only this user can enter.
#[cfg(unix)]
fn name(home: &Path) -> io::Result<Name<'static>> {
    use std::os::unix::fs::MetadataExt;
    /// macOS allows a socket's path 104 bytes.
    const LONGEST_HOME: usize = 80;

    let real = home.canonicalize()?;
    let folder = if real.as_os_str().len() <= LONGEST_HOME {
        real.join("run")
    } else {
        Path::new("/tmp").join(short_name(home)?)
    };
    crate::home::create_private(&folder)?;
    let metadata = folder.symlink_metadata()?;
    if !folder.starts_with(&real)
        && (metadata.uid() != real.metadata()?.uid() || metadata.mode() & 0o077 != 0)
    {
        return Err(io::Error::other(format!(
            "{} is open to other users: remove it",
            folder.display()
        )));
    }
    folder.join("engine.sock").to_fs_name::<interprocess::local_socket::GenericFilePath>()
}
