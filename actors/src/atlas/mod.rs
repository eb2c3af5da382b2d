//! The AtlasIndex actor: what the producer has to load, in Live's browser and in folders on disk.
//! It also owns the [`Archive`] of their old sets.
//!
//! It looks at Live only when asked, and reads its file at the first question.

pub mod disk;
mod find;
mod look_up;
mod places;
pub mod probe;
pub(crate) mod refresh;
mod store;
mod supply;

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use serde::Serialize;
use serde::de::DeserializeOwned;
use setwright_set::{Refusal, Version};
use tokio::sync::Mutex;

pub use find::{Find, Found, Hit};
pub use look_up::{HasNative, Locate, LookUp};

use crate::Edge;
use crate::archive::Archive;
use crate::bus::{Mailbox, Serve, Service};
use crate::live_bridge::LiveBridge;
use crate::live_bridge::browser::{Browser, ROOTS};
use refresh::{Extent, Shelf, Walk};
use store::Store;

/// A client gives up after about 30 s. The next question carries on where this one stopped.
const LONGEST_WALK: Duration = Duration::from_secs(15);

pub struct AtlasIndex {
    home: PathBuf,
    bridge: Mailbox<LiveBridge>,
    atlas: Rc<Mutex<Option<Atlas>>>,
    pub(crate) archive: Arc<Archive>,
}

/// What can be asked of the atlas. The question and its answer are all that is recorded.
pub trait Question: Serialize + Send + 'static {
    const NAME: &'static str;
    type Answer: Serialize + DeserializeOwned + Send + 'static;

    fn answer(self, visit: &mut Visit) -> impl Future<Output = Result<Self::Answer, Refusal>>;
}

pub struct Consult<Q> {
    pub edge: Edge,
    pub question: Q,
}

struct Atlas {
    store: Store,
    browser: Shelf,
    disk: Shelf,
    /// The Live that was seen last.
    version: Option<Version>,
}

/// The atlas and Live, for the time of one question.
pub struct Visit<'a> {
    atlas: &'a mut Atlas,
    live: Result<Browser, Refusal>,
    edge: Edge,
    deadline: Instant,
}

impl AtlasIndex {
    pub fn new(home: &Path, bridge: Mailbox<LiveBridge>) -> AtlasIndex {
        AtlasIndex {
            home: home.to_owned(),
            bridge,
            atlas: Rc::default(),
            archive: Arc::new(Archive::new(home)),
        }
    }
}

impl Service for AtlasIndex {
    const NAME: &'static str = "AtlasIndex";
    const CAPACITY: usize = 16;
    /// A scan must not hold up a search. Questions to the atlas take turns at its lock.
    const IS_SERIAL: bool = false;
}

impl<Q: Question> Serve<Consult<Q>> for AtlasIndex {
    type Reply = Result<Q::Answer, Refusal>;

    fn serve(
        &mut self,
        Consult { edge, question }: Consult<Q>,
    ) -> LocalBoxFuture<'static, Self::Reply> {
        let (home, bridge, atlas) =
            (self.home.clone(), self.bridge.clone(), Rc::clone(&self.atlas));
        async move {
            let mut atlas = atlas.lock().await;
            let atlas = atlas.get_or_insert_with(|| Store::load(&home));
            let live = Browser::open(&bridge).await;
            if let Ok(browser) = &live {
                atlas.version = Some(browser.identity.live);
            }
            let deadline = Instant::now() + LONGEST_WALK;
            let answer = question.answer(&mut Visit { atlas, live, edge, deadline }).await;
            Store::save(atlas);
            answer
        }
        .boxed_local()
    }
}

/// Adds folders to those that searches cover.
#[derive(Serialize)]
pub struct Remember(pub Vec<String>);

impl Question for Remember {
    const NAME: &'static str = "remember";
    type Answer = ();

    async fn answer(self, visit: &mut Visit<'_>) -> Result<(), Refusal> {
        self.0.iter().try_for_each(|folder| disk::remember(&mut visit.atlas.disk, folder).map(drop))
    }
}

impl Visit<'_> {
    /// Brings the wanted folders of the browser up to date. If Live is lost on the way, `live`
    /// says why, and what was read is kept.
    async fn walk_browser(
        &mut self,
        wanted: &dyn Fn(&[String]) -> bool,
        is_thorough: bool,
    ) -> Extent {
        let Ok(browser) = &mut self.live else { return Extent::Unfinished };
        let roots = ROOTS.map(str::to_owned);
        let walk =
            Walk { roots: &roots, wanted, is_thorough, deadline: self.deadline, edge: &self.edge };
        self.atlas.browser.refresh(browser, walk).await.unwrap_or_else(|refusal| {
            self.live = Err(refusal);
            Extent::Unfinished
        })
    }

    fn require_live(&self) -> Result<(), Refusal> {
        self.live.as_ref().map(drop).map_err(Refusal::clone)
    }
}
