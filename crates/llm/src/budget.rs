//! The daily limit on paid tokens. The count is kept outside, so that a restart does not clear it.

use std::io;
use std::time::Duration;

use jiff::ZonedDateTime;
use jiff::civil::Date;

use crate::Error;

/// The tokens spent on each of the user's days.
pub trait Meter: Send + Sync {
    fn spent(&self, day: Date) -> io::Result<u64>;
    /// Adds to the day's count. A failure to do so is the meter's to report.
    fn spend(&self, day: Date, tokens: u64);
}

/// Whether a prompt of this many tokens may be sent. What cannot be counted is not spent.
pub fn check(meter: &dyn Meter, limit: u64, tokens: u64, now: &ZonedDateTime) -> Result<(), Error> {
    if tokens > limit {
        return Err(Error::Setup(format!(
            "one request takes {tokens} tokens, more than daily_tokens allows in a day; raise it"
        )));
    }
    let spent = meter.spent(now.date()).map_err(|cause| Error::Busy {
        cause: format!("today's tokens cannot be counted ({cause})"),
        wait: Duration::from_secs(60),
    })?;
    if spent.saturating_add(tokens) <= limit {
        return Ok(());
    }
    let midnight = now.tomorrow().and_then(|then| then.start_of_day());
    let wait = midnight.map(|then| then.duration_since(now).unsigned_abs());
    Err(Error::Budget {
        wait: wait.unwrap_or(Duration::from_secs(3600)),
    })
}
