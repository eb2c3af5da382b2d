//! The archive: an index of the producer's folders, which AtlasIndex owns and worker threads use.

mod carry;
mod habits;
mod missing;
mod questions;
mod scan;
mod store;
mod walk;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use serde::Serialize;
use serde::de::DeserializeOwned;
use setwright_set::{Code, Refusal};

pub use carry::{FetchChain, Fetched};
pub use habits::AskHabits;
pub use missing::{FindMissing, Lost, Missing};
pub use questions::{AskChains, AskForms, AskPalette, AskUses, Basis, Donor, FindDonors, Told};
pub use scan::{Scan, Scanned, Unreadable};

use crate::Edge;
use crate::analyzer::Bench;
use crate::atlas::AtlasIndex;
use crate::bus::Serve;
use store::Store;

/// A client that hears nothing for a minute takes the engine for dead.
const HEARTBEAT: Duration = Duration::from_secs(10);

pub struct Archive {
    home: PathBuf,
    /// Opened at the first question, and again after a failure.
    store: Mutex<Option<Arc<Store>>>,
    scanning: Mutex<()>,
}

/// What can be asked of the archive. The enquiry and its answer are all that is recorded.
pub trait Enquiry: Serialize + Send + 'static {
    const NAME: &'static str;
    type Answer: Serialize + DeserializeOwned + Send + 'static;

    fn answer(self, archive: &Archive, bench: &Bench) -> Result<Self::Answer, Refusal>;
}

pub struct Enquire<E> {
    pub edge: Edge,
    pub enquiry: E,
}

impl Archive {
    pub fn new(home: &Path) -> Archive {
        Archive { home: home.to_owned(), store: Mutex::default(), scanning: Mutex::default() }
    }

    fn store(&self) -> Result<Arc<Store>, Refusal> {
        let mut open = self.store.lock().unwrap_or_else(PoisonError::into_inner);
        let store = open.take().filter(|store| store.is_usable());
        let store = store.map_or_else(|| Store::open(&self.home).map(Arc::new), Ok)?;
        Ok(Arc::clone(open.insert(store)))
    }
}

impl<E: Enquiry> Serve<Enquire<E>> for AtlasIndex {
    type Reply = Result<E::Answer, Refusal>;

    fn serve(
        &mut self,
        Enquire { edge, enquiry }: Enquire<E>,
    ) -> LocalBoxFuture<'static, Self::Reply> {
        let archive = Arc::clone(&self.archive);
        let bench = Bench::for_call(&archive.home, edge.clone());
        let mut work = tokio::task::spawn_blocking(move || enquiry.answer(&archive, &bench));
        async move {
            loop {
                match tokio::time::timeout(HEARTBEAT, &mut work).await {
                    Ok(answer) => {
                        let crashed = Refusal::new(Code::Internal, "the archive crashed").then(
                            "This is a fault in Setwright; engine.log in its home has the cause.",
                        );
                        return answer.unwrap_or(Err(crashed));
                    }
                    Err(_) => edge.progress("still reading the archive"),
                }
            }
        }
        .boxed_local()
    }
}
