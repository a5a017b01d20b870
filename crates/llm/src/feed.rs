//! Reads a server or a program on another thread, so that the caller can leave a silent one.
//!
//! A thread that is left behind ends with its next read, and closes the connection.

use std::io::{ErrorKind, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use crate::Error;
use crate::fault::Fault;

const GLANCE: Duration = Duration::from_millis(50);

/// Says whether the caller has lost interest.
pub type Stop<'a> = &'a (dyn Fn() -> bool + Sync);

pub struct Feed<'a> {
    pieces: Receiver<Result<Vec<u8>, Fault>>,
    began: Instant,
    timeout: Duration,
    stop: Stop<'a>,
}

impl<'a> Feed<'a> {
    pub fn start<R: Read>(
        timeout: Duration,
        stop: Stop<'a>,
        open: impl FnOnce() -> Result<R, Fault> + Send + 'static,
    ) -> Self {
        // When it is full, reading waits.
        let (sender, pieces) = mpsc::sync_channel(16);
        std::thread::spawn(move || {
            let mut buffer = [0; 8192];
            let outcome = open().and_then(|mut source| {
                loop {
                    match source.read(&mut buffer) {
                        Ok(count)
                            if count > 0 && sender.send(Ok(buffer[..count].into())).is_ok() => {}
                        Ok(_) => return Ok(()),
                        Err(error) if error.kind() == ErrorKind::Interrupted => {}
                        Err(_) => return Err(Fault::cut()),
                    }
                }
            });
            outcome.or_else(|fault| sender.send(Err(fault)))
        });
        Self {
            pieces,
            began: Instant::now(),
            timeout,
            stop,
        }
    }

    /// Returns nothing at the end.
    pub fn next_piece(&self) -> Result<Option<Vec<u8>>, Fault> {
        loop {
            if (self.stop)() {
                return Err(Error::Cancelled.into());
            }
            if self.began.elapsed() > self.timeout {
                return Err(Fault::TimedOut);
            }
            match self.pieces.recv_timeout(GLANCE) {
                Ok(piece) => return piece.map(Some),
                Err(RecvTimeoutError::Disconnected) => return Ok(None),
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }
}

pub fn sleep(time: Duration, stop: Stop) -> Result<(), Error> {
    let until = Instant::now() + time;
    while !stop() {
        let Some(left) = until.checked_duration_since(Instant::now()) else {
            return Ok(());
        };
        std::thread::sleep(left.min(GLANCE));
    }
    Err(Error::Cancelled)
}
