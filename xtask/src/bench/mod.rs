//! Speed, through the real program. Each clip goes to every engine in turn, since runs drift.

mod clips;
mod live;
mod long;
mod microphone;
pub mod usage;

pub use clips::clips;
pub use long::{contention, long};
pub use microphone::microphone;

/// How many points worse than its peer's an error rate may be.
pub const ERROR_MARGIN: f64 = 0.5;
