//! `listen`.
//!
//! Ending only ever closes this side's writing half. The daemon then transcribes and stores what
//! it has, and this shows the result before it exits.

use std::io::{self, IsTerminal, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use client::Connection;
use protocol::{Event, Input, Moment, Request};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use super::Shell;
use crate::Usage;
use crate::arguments::Speech;

/// How long after Ctrl-C a sentence that is being spoken may go on.
const SENTENCE: Duration = Duration::from_secs(5);

impl Shell<'_> {
    /// With `stream`, which says whether a key counts as held, standard input is the source.
    pub(super) fn listen(
        &mut self,
        stream: Option<bool>,
        wake: Option<String>,
        at: Option<Moment>,
        speech: &Speech,
    ) -> Result<()> {
        if stream.is_some() && io::stdin().is_terminal() {
            return Err(Usage(
                "`listen -` reads 16 kHz mono s16le from a pipe; leave out `-` for the microphone"
                    .into(),
            )
            .into());
        }
        let input = stream.map_or(Input::Microphone, |held| Input::Stream { held });
        let request = Request::Listen {
            input,
            at,
            options: self.waking_options(speech, wake)?,
        };
        if stream.is_none() {
            self.show_pill()?;
        }
        let mut connection = Connection::open(&self.home)?;
        let socket = Arc::new(connection.send(&request)?);
        if stream.is_some() {
            let socket = Arc::clone(&socket);
            thread::spawn(move || forward_input(&socket));
        }

        let speaking = Arc::new(AtomicBool::new(false));
        while let Some(event) = connection.next_event()? {
            match event {
                // Until now Ctrl-C just ends the program, which also calls off a download.
                Event::Ready { .. } => {
                    let signals = Signals::new([SIGINT, SIGTERM])?;
                    let (socket, speaking) = (Arc::clone(&socket), Arc::clone(&speaking));
                    thread::spawn(move || end_on_signal(signals, &socket, &speaking));
                    self.view.go_live();
                }
                Event::Level { voice, .. } => {
                    speaking.store(voice && stream.is_none(), Ordering::Relaxed)
                }
                _ => {}
            }
            self.view.show(&event)?;
        }
        Ok(())
    }
}

fn forward_input(mut socket: &UnixStream) {
    let mut buffer = vec![0; 1 << 16];
    // If the daemon stops reading, its last event says why.
    while let Ok(count @ 1..) = io::stdin().read(&mut buffer)
        && socket.write_all(&buffer[..count]).is_ok()
    {}
    let _ = socket.shutdown(Shutdown::Write);
}

/// The first signal lets the sentence end, the second cuts it short, and the third stops waiting.
fn end_on_signal(mut signals: Signals, socket: &UnixStream, speaking: &AtomicBool) {
    let patient = signals.forever().next() == Some(SIGINT);
    let deadline = Instant::now() + SENTENCE;
    while patient
        && speaking.load(Ordering::Relaxed)
        && Instant::now() < deadline
        && signals.pending().count() == 0
    {
        thread::sleep(Duration::from_millis(20));
    }
    // The daemon may have closed it already.
    let _ = socket.shutdown(Shutdown::Write);
    signals.forever().next();
    std::process::exit(130);
}
