//! Microphones: which one to use, its samples, and whether it still works.

mod choice;
#[cfg(target_os = "macos")]
mod core_audio;
#[cfg(target_os = "linux")]
pub(crate) mod pulse;
mod watch;

use std::time::Duration;

#[cfg(target_os = "macos")]
pub use core_audio::{Capture, devices};
#[cfg(target_os = "linux")]
pub use pulse::{Capture, devices};
pub use watch::{Verdict, Watch};

/// An open microphone that delivers nothing for this long has stopped.
const STALL: Duration = Duration::from_secs(3);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("no sound server is running; start PipeWire (with pipewire-pulse) or PulseAudio")]
    NoServer,
    #[error("no microphone was found; connect one")]
    NoDevice,
    #[error("the microphone stopped delivering sound")]
    Stalled,
    #[error("the sound system failed: {0}")]
    System(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Device {
    pub id: String,
    pub name: String,
    pub kind: Kind,
    /// The system's own choice.
    pub is_default: bool,
}

/// In the order of preference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    BuiltIn,
    Other,
    Bluetooth,
    /// What the computer plays, offered as if it were a microphone.
    Loopback,
}

/// The microphones, best first, given parts of the names that the user prefers.
pub fn ranked(preferred: &[String]) -> Result<Vec<Device>, Error> {
    Ok(choice::rank(devices()?, preferred))
}

pub fn best(preferred: &[String]) -> Result<Device, Error> {
    ranked(preferred)?.into_iter().next().ok_or(Error::NoDevice)
}
