//! The one clock that nodes, links and sound devices share.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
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

/// Zero while the clock runs by itself.
static STEERED_NANOS: AtomicU64 = AtomicU64::new(0);

/// Monotonic time since the whole second before it was first read. After that first call it
/// neither locks nor allocates.
pub fn now() -> Duration {
    match STEERED_NANOS.load(Relaxed) {
        0 => ORIGIN.instant.elapsed() + Duration::from_nanos(ORIGIN.date.subsec_nanos().into()),
        nanos => Duration::from_nanos(nanos),
    }
}

/// Holds the clock at `time` until the next call, as a simulated radio does.
pub(crate) fn steer(time: Duration) {
    STEERED_NANOS.store(time.as_nanos() as u64, Relaxed);
}

/// A time of this clock as time since 1970, for a capture.
pub fn since_1970(time: Duration) -> Duration {
    Duration::from_secs(ORIGIN.date.as_secs()) + time
}
