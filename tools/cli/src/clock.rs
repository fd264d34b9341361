//! The one clock that nodes, links and sound devices share.

use std::sync::LazyLock;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

struct Origin {
    instant: Instant,
    /// Since 1970, at that instant.
    date: Duration,
}

static ORIGIN: LazyLock<Origin> = LazyLock::new(|| Origin {
    instant: Instant::now(),
    date: SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default(),
});

/// Monotonic time since the whole second before it was first read. After that first call it
/// neither locks nor allocates.
pub fn now() -> Duration {
    ORIGIN.instant.elapsed() + Duration::from_nanos(ORIGIN.date.subsec_nanos().into())
}

/// A time of this clock as time since 1970, for a capture.
pub fn since_1970(time: Duration) -> Duration {
    Duration::from_secs(ORIGIN.date.as_secs()) + time
}
