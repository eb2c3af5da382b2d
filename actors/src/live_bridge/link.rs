//! Finding the script, judging whether it can be used, and exchanging frames with it.

use std::io;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use setwright_journal::unix_time;
use setwright_set::{Code, Refusal, Version};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::timeout;

use super::shapes::SHAPES;
use super::{Identity, LinkError, PROTOCOL, Reply};

/// The script sends a heartbeat four times a second while it works.
const SILENCE: Duration = Duration::from_secs(2);
const LONGEST_EXCHANGE: Duration = Duration::from_secs(20);
const MAX_REQUEST_BYTES: usize = 16 << 20;
const MAX_REPLY_BYTES: usize = 256 << 20;

pub struct Link {
    stream: TcpStream,
    token: String,
    identity: Identity,
}

#[derive(Serialize)]
struct Frame<'a> {
    #[serde(flatten)]
    request: &'a Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    shapes: Option<&'a Value>,
}

/// The file that a running script leaves.
#[derive(Deserialize)]
struct Announcement {
    protocol: u64,
    port: u16,
    token: String,
    #[serde(skip)]
    path: PathBuf,
}

impl Link {
    /// Looks at the announcements every time, so that a second Live is noticed at once.
    pub async fn find(folder: &Path, spare: Option<Link>) -> Result<Link, LinkError> {
        let announcements = announcements(folder);
        if let (Some(link), [only]) = (spare, &announcements[..])
            && link.token == only.token
            && link
                .stream
                .try_read(&mut [0])
                .is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock)
        {
            return link.judged();
        }
        let attempts = join_all(announcements.iter().map(Link::connect)).await;
        let (mut present, gone): (Vec<_>, Vec<_>) =
            announcements.iter().zip(attempts).partition(|(_, attempt)| attempt.is_some());
        let ports: Vec<String> = present
            .iter()
            .map(|(announcement, attempt)| match attempt {
                Some(Ok(_)) => format!("port {}", announcement.port),
                _ => format!(
                    "port {}, which does not answer as it should; if no Live is there, delete {}",
                    announcement.port,
                    announcement.path.display()
                ),
            })
            .collect();
        let refusal = match (present.pop(), present.len()) {
            (Some((_, Some(attempt))), 0) => {
                // What a crashed Live left behind.
                gone.iter().for_each(|(announcement, _)| drop(std::fs::remove_file(&announcement.path)));
                return attempt.and_then(Link::judged);
            }
            (Some(_), others) => Refusal::new(Code::AmbiguousBridge, format!("{} Lives (or stand-ins) are running Setwright's script, so a write could reach the wrong one ({})", others + 1, ports.join("; ")))
                .then("Close all but one, or select Setwright as a Control Surface in one slot only."),
            (None, _) if gone.is_empty() => Refusal::new(Code::NoState, "Live is not running, or Setwright is not selected as a Control Surface in it")
                .then("Start Live; `setwright doctor` tells what is missing. A saved set can be read with `set_file`."),
            (None, _) => {
                let refusal = Refusal::new(Code::StaleState, "Live was running Setwright's script, but has gone without closing it")
                    .then("Start Live again; `setwright doctor` tells more.");
                return Err(LinkError { has_crashed: true, ..unsent(refusal) });
            }
        };
        Err(unsent(refusal))
    }

    pub async fn exchange(&mut self, mut request: Value) -> Result<Reply, LinkError> {
        if request["op"] == "batch" {
            request["deadline"] = json!((unix_time() + SILENCE).as_secs_f64());
        }
        let reads = request["op"] == "read" || request["op"] == "batch" || request["reads"] == true;
        let frame = Frame {
            request: &request,
            shapes: (reads && request.get("shapes").is_none()).then(|| &*SHAPES),
        };
        let body = serde_json::to_vec(&frame).unwrap_or_default();
        if body.len() > MAX_REQUEST_BYTES {
            let message = format!(
                "the change is larger than the {} MiB that Live takes at once",
                MAX_REQUEST_BYTES >> 20
            );
            return Err(unsent(
                Refusal::new(Code::TooLarge, message).then("Split it into several."),
            ));
        }
        let mut reply = converse(&mut self.stream, &body)
            .await
            .map_err(|error| LinkError::after_sending(unanswered(&error)))?;
        if let Some(error) = reply["error"].as_str() {
            return Err(LinkError::after_sending(
                Refusal::new(Code::LiveError, format!("the script in Live failed: {error}"))
                    .then("Run `setwright doctor`."),
            ));
        }
        if let (Some("hello" | "reload"), Ok(identity)) =
            (request["op"].as_str(), Identity::deserialize(&reply["ok"]))
        {
            self.identity = identity;
        }
        Ok(Reply { identity: self.identity.clone(), body: reply["ok"].take() })
    }

    /// Nothing if nobody listens there any more.
    async fn connect(announcement: &Announcement) -> Option<Result<Link, LinkError>> {
        let mut stream =
            timeout(SILENCE, TcpStream::connect((Ipv4Addr::LOCALHOST, announcement.port)))
                .await
                .ok()?
                .ok()?;
        stream.set_nodelay(true).ok()?;
        if let Some(refusal) = wrong_protocol(announcement.protocol) {
            return Some(Err(unsent(refusal)));
        }
        let hello = json!({"op": "hello", "token": announcement.token}).to_string();
        match converse(&mut stream, hello.as_bytes()).await {
            Ok(reply) => Identity::deserialize(&reply["ok"])
                .ok()
                .map(|identity| Ok(Link { stream, token: announcement.token.clone(), identity })),
            Err(error) if error.kind() == io::ErrorKind::TimedOut => {
                Some(Err(unsent(unanswered(&error).at(&format!("port {}", announcement.port)))))
            }
            Err(_) => None,
        }
    }

    fn judged(self) -> Result<Link, LinkError> {
        let oldest = Version::OLDEST_SUPPORTED;
        let old_live = (self.identity.live < oldest).then(|| {
            Refusal::new(
                Code::UpgradeRequired,
                format!(
                    "this is Live {}, and Setwright needs Live {oldest} or later",
                    self.identity.live
                ),
            )
            .then("Update Live.")
        });
        match wrong_protocol(self.identity.protocol).or(old_live) {
            Some(refusal) => {
                Err(LinkError { identity: Some(Box::new(self.identity)), ..unsent(refusal) })
            }
            None => Ok(self),
        }
    }
}

fn announcements(folder: &Path) -> Vec<Announcement> {
    let paths = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let read = |path: PathBuf| {
        Some(Announcement {
            path: path.clone(),
            ..serde_json::from_slice(&std::fs::read(path).ok()?).ok()?
        })
    };
    paths
        .filter(|path| path.extension().is_some_and(|extension| extension == "json"))
        .filter_map(read)
        .collect()
}

fn wrong_protocol(protocol: u64) -> Option<Refusal> {
    let message = format!(
        "the script in Live speaks protocol {protocol}, and this Setwright speaks {PROTOCOL}"
    );
    match protocol.cmp(&PROTOCOL) {
        std::cmp::Ordering::Equal => None,
        std::cmp::Ordering::Less => Some(
            Refusal::new(Code::UpgradeRequired, message)
                .then("Run `setwright install`, then restart Live."),
        ),
        std::cmp::Ordering::Greater => Some(
            Refusal::new(Code::ProtocolMismatch, message)
                .then("Update Setwright and run `setwright stop`."),
        ),
    }
}

fn unsent(refusal: Refusal) -> LinkError {
    LinkError { refusal, may_have_arrived: false, has_crashed: false, identity: None }
}

fn unanswered(error: &io::Error) -> Refusal {
    let message = match error.kind() {
        io::ErrorKind::TimedOut => "Live is not answering".to_owned(),
        _ => "the connection to Live broke".to_owned(),
    };
    Refusal::new(Code::StaleState, message)
        .then("Live may be loading a set or showing a dialog: look at it, then try again.")
}

/// Sends one frame and returns the first that is not a heartbeat.
async fn converse(stream: &mut TcpStream, body: &[u8]) -> io::Result<Value> {
    let conversation = async {
        stream.write_all(&[&(body.len() as u32).to_be_bytes(), body].concat()).await?;
        loop {
            let length = timeout(SILENCE, stream.read_u32()).await?? as usize;
            if length > MAX_REPLY_BYTES {
                return Err(io::ErrorKind::InvalidData.into());
            }
            let mut frame = Vec::new();
            while frame.len() < length {
                let mut rest = (&mut *stream).take((length - frame.len()) as u64);
                frame.reserve(1 << 16);
                if timeout(SILENCE, rest.read_buf(&mut frame)).await?? == 0 {
                    return Err(io::ErrorKind::UnexpectedEof.into());
                }
            }
            let message: serde_json::Map<String, Value> = serde_json::from_slice(&frame)?;
            if !message.contains_key("working") {
                return Ok(Value::Object(message));
            }
        }
    };
    timeout(LONGEST_EXCHANGE, conversation).await?
}
