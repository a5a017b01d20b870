//! The clients that watch the microphone, or the state.
//!
//! Nobody's slowness may hold up the pipeline: a client that falls behind misses levels and
//! partial words first, and in the end loses its place.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender};

use parking_lot::Mutex;
use protocol::Event;

const FLEETING_BACKLOG: usize = 16;
const BACKLOG: usize = 1024;

/// The way to one client, and how many events wait in it.
type Outbox = (SyncSender<Event>, Arc<AtomicUsize>);

#[derive(Default)]
pub struct Audience {
    seats: Mutex<HashMap<usize, Outbox>>,
    next: AtomicUsize,
}

/// Yields events until it is dismissed, or has fallen too far behind.
pub struct Seat {
    pub number: usize,
    events: Receiver<Event>,
    backlog: Arc<AtomicUsize>,
}

impl Iterator for Seat {
    type Item = Event;

    fn next(&mut self) -> Option<Event> {
        let event = self.events.recv().ok()?;
        self.backlog.fetch_sub(1, Ordering::Relaxed);
        Some(event)
    }
}

impl Audience {
    pub fn admit(&self) -> Seat {
        let (sender, events) = mpsc::sync_channel(BACKLOG);
        let (number, backlog) = (self.next.fetch_add(1, Ordering::Relaxed), Arc::default());
        self.seats
            .lock()
            .insert(number, (sender, Arc::clone(&backlog)));
        Seat {
            number,
            events,
            backlog,
        }
    }

    /// Returns whether it still had its place.
    pub fn dismiss(&self, number: usize) -> bool {
        self.seats.lock().remove(&number).is_some()
    }

    pub fn size(&self) -> usize {
        self.seats.lock().len()
    }

    pub fn tell(&self, event: &Event) {
        self.seats.lock().retain(|_, (sender, backlog)| {
            if event.is_fleeting() && backlog.load(Ordering::Relaxed) >= FLEETING_BACKLOG {
                return true;
            }
            backlog.fetch_add(1, Ordering::Relaxed);
            sender.try_send(event.clone()).is_ok()
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_client_loses_partials_first_and_then_its_place() {
        let audience = Audience::default();
        let seat = audience.admit();
        for _ in 0..2 * BACKLOG {
            audience.tell(&Event::Partial { text: "so".into() });
            audience.tell(&Event::Done);
        }
        assert!(!audience.dismiss(seat.number));
        let (fleeting, lasting): (Vec<_>, Vec<_>) = seat.partition(Event::is_fleeting);
        assert!(fleeting.len() <= FLEETING_BACKLOG);
        assert_eq!(fleeting.len() + lasting.len(), BACKLOG);
    }
}
