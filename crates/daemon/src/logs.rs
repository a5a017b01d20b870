//! The log, which rotates and never holds what anyone said.

use std::path::Path;

use flexi_logger::{Cleanup, Criterion, FileSpec, Logger, LoggerHandle, Naming};

/// What the user is told of a panic.
pub const INTERNAL_ERROR: &str = "an internal error; the log says where";
const FILE_BYTES: u64 = 1 << 20;
const OLD_FILES: usize = 4;

pub fn start(folder: &Path) -> anyhow::Result<LoggerHandle> {
    // Libraries are left out, since they may quote what they were reading.
    let handle = Logger::try_with_str("off, hearken=info")?
        .log_to_file(FileSpec::default().directory(folder).basename("hearken"))
        .rotate(
            Criterion::Size(FILE_BYTES),
            Naming::Numbers,
            Cleanup::KeepLogFiles(OLD_FILES),
        )
        .cleanup_in_background_thread(false)
        .append()
        .format(flexi_logger::opt_format)
        .panic_if_error_channel_is_broken(false)
        .start()?;
    // So may a panic's message.
    std::panic::set_hook(Box::new(|panic| {
        log::error!("panic at {:?}", panic.location())
    }));
    Ok(handle)
}
