//! The LiveBridge actor and everything that knows the Remote Script's wire format.
//!
//! The actor owns the connections and the protocol verdict. [`Live`] is what other code uses: it
//! speaks in Sets and Plans, and reaches the actor through an [`crate::Edge`].

mod audio_steps;
mod batch;
pub(crate) mod browser;
mod client;
mod clip_steps;
mod decode;
mod device_steps;
mod guards;
mod inspect;
mod link;
mod lower;
mod playback;
mod shapes;
pub(crate) mod staging;
pub mod surface;

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use setwright_set::{Refusal, Version};
use tokio::sync::Semaphore;

pub use client::{BatchEnd, Live, Overwritten, Snapshot, Stop};
pub use inspect::{Inspection, Query};
pub use lower::begun;
pub use playback::Playback;

use crate::bus::{Serve, Service};
use link::Link;

pub const PROTOCOL: u64 = 1;
/// Fewer than the script accepts.
const MAX_LINKS: usize = 8;

pub struct LiveBridge {
    /// Where running scripts announce themselves.
    folder: PathBuf,
    idle: Rc<RefCell<Vec<Link>>>,
    free_links: Rc<Semaphore>,
}

/// One request to the script. It is sent at most once.
pub struct Exchange(pub Value);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Identity {
    pub protocol: u64,
    /// A digest of the script's files as they were loaded.
    pub script: String,
    pub live: Version,
    /// Changes whenever Live opens a set.
    pub run: String,
    pub simulated: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Reply {
    pub identity: Identity,
    pub body: Value,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LinkError {
    pub refusal: Refusal,
    /// False only when the request certainly did not reach the script.
    pub may_have_arrived: bool,
    /// A Live that is gone and one that is stuck have the same verdict.
    pub has_crashed: bool,
    /// Who was there, if the trouble is with their version.
    pub identity: Option<Box<Identity>>,
}

impl Exchange {
    pub fn hello() -> Exchange {
        Exchange(serde_json::json!({"op": "hello"}))
    }
}

impl Identity {
    pub fn data_source(&self) -> &'static str {
        if self.simulated { "simulated" } else { "live" }
    }
}

impl LinkError {
    pub(crate) fn after_sending(refusal: Refusal) -> LinkError {
        LinkError { refusal, may_have_arrived: true, has_crashed: false, identity: None }
    }
}

impl From<LinkError> for Refusal {
    fn from(error: LinkError) -> Refusal {
        error.refusal
    }
}

impl LiveBridge {
    pub fn new(home: &Path) -> LiveBridge {
        LiveBridge {
            folder: home.join("live"),
            idle: Rc::default(),
            free_links: Rc::new(Semaphore::new(MAX_LINKS)),
        }
    }
}

impl Service for LiveBridge {
    const NAME: &'static str = "LiveBridge";
    const CAPACITY: usize = 64;
    const IS_SERIAL: bool = false;
}

impl Serve<Exchange> for LiveBridge {
    type Reply = Result<Reply, LinkError>;

    /// A link carries one request at a time and is dropped on any trouble, so a late or lost
    /// reply can never be taken for another's.
    fn serve(&mut self, Exchange(request): Exchange) -> LocalBoxFuture<'static, Self::Reply> {
        let (folder, idle, free_links) =
            (self.folder.clone(), Rc::clone(&self.idle), Rc::clone(&self.free_links));
        async move {
            let _turn = free_links.acquire().await;
            let spare = idle.borrow_mut().pop();
            let mut link = Link::find(&folder, spare).await?;
            let reply = link.exchange(request).await?;
            idle.borrow_mut().push(link);
            Ok(reply)
        }
        .boxed_local()
    }
}
