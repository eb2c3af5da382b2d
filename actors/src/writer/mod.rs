//! The Writer actor. It does one job at a time, which is what orders the writes of all clients.

mod collect;
mod conclude;
mod file;
mod meters;
mod parts;
mod playback;
mod prepare;
mod proposals;
mod transaction;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;

pub use collect::{Collect, SURFACE};
pub use conclude::SettleUp;
pub use file::Destination;
pub use playback::{Action, Control};
pub use prepare::{Source, Treating};
pub use proposals::{Fix, Propose};
pub use transaction::Write;
pub(crate) use transaction::repeated;

use crate::Edge;
use crate::bus::{Serve, Service};

/// It keeps nothing between jobs: all that must survive a crash is in the journal.
pub struct Writer;

pub trait Job: Send + 'static {
    type Done: Send + 'static;
    /// It lasts as long as music does, so other jobs do not queue behind it.
    const IS_LENGTHY: bool = false;

    fn run(self, edge: &Edge) -> impl Future<Output = Self::Done>;
}

pub struct Work<J> {
    pub edge: Edge,
    pub job: J,
}

impl Service for Writer {
    const NAME: &'static str = "Writer";
    const CAPACITY: usize = 32;
    const IS_SERIAL: bool = true;
}

impl<J: Job> Serve<Work<J>> for Writer {
    type Reply = J::Done;

    fn serve(&mut self, Work { edge, job }: Work<J>) -> LocalBoxFuture<'static, J::Done> {
        async move { job.run(&edge).await }.boxed_local()
    }
}

pub fn change_id(number: u64) -> String {
    format!("c{number}")
}

pub fn change_ids(numbers: &[u64]) -> String {
    numbers.iter().copied().map(change_id).collect::<Vec<_>>().join(", ")
}

pub fn plan_id(number: u64) -> String {
    format!("p{number}")
}
