//! The time that records are stamped with.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// Zero on a computer whose clock is set before 1970.
pub fn unix_time() -> Duration {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default()
}
