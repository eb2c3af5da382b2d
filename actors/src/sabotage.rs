//! Panics on demand, for the fault campaign: with `SETWRIGHT_PANIC_EVERY=N`, every Nth step of
//! the actors' work ends in one.

use std::num::NonZeroU64;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

use futures_util::future::{LocalBoxFuture, poll_fn};

static EVERY: LazyLock<Option<NonZeroU64>> =
    LazyLock::new(|| std::env::var("SETWRIGHT_PANIC_EVERY").ok()?.parse().ok());
static STEPS: AtomicU64 = AtomicU64::new(1);

/// A step is the work from one wait to the next, so a panic can come in the middle of a request,
/// or after it was carried out and before it is answered.
pub fn exposed<T>(mut work: LocalBoxFuture<'static, T>) -> impl Future<Output = T> {
    poll_fn(move |context| {
        let step = work.as_mut().poll(context);
        if EVERY.is_some_and(|every| STEPS.fetch_add(1, Ordering::Relaxed) % every == 0) {
            // This leaves no message, so that a panic of any other cause stands out in the log.
            std::panic::resume_unwind(Box::new(()));
        }
        step
    })
}
