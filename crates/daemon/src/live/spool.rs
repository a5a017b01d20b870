//! Speech that waits for the recogniser.
//!
//! It is held in memory only, and bounded. A microphone cannot be made to wait, so what does not
//! fit is lost and shows as a gap.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::{Duration, Instant};

use audio::{Clip, Cutting, FRAME, Segmenter, samples_in};
use jiff::ZonedDateTime;
use parking_lot::{Condvar, Mutex};
use protocol::{GapCause, Moment};

use super::pace::{Pace, Step};
use crate::clock::{later, local, now};

const CAPACITY: usize = samples_in(600_000);
/// A sender that can wait is kept this close, so that stopping is quick.
const WAITING_CAPACITY: usize = samples_in(30_000);
/// The most gaps that wait to be stored, beyond which they are joined.
const MAX_ITEMS: usize = 10_000;
/// The most clips that are decoded together.
const BATCH: usize = 4;
/// Sound that comes this much at a time is probably a file, whose rest follows within moments.
const BURST_FRAMES: usize = 8;
const BURST_WAIT: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, PartialEq)]
pub enum WhenFull {
    Wait,
    Drop,
}

/// What the scribe is to do next. A time is that of the stream's first sample.
pub enum Work {
    Partial(Clip),
    Early(Clip),
    Finish(Vec<(Clip, ZonedDateTime)>),
    Gap(Range<usize>, GapCause, ZonedDateTime),
    /// What sounded like a voice came to nothing.
    Quiet,
}

enum Item {
    Clip(Clip),
    Gap(Range<usize>, GapCause),
}

struct State {
    segmenter: Segmenter,
    items: VecDeque<(Item, ZonedDateTime)>,
    /// Samples in those items.
    backlog: usize,
    settled: Instant,
    closed: bool,
}

pub struct Spool {
    state: Mutex<State>,
    changed: Condvar,
    when_full: WhenFull,
    /// The time to take the stream as starting at, in place of the real one.
    at: Option<Moment>,
    began: ZonedDateTime,
}

impl Spool {
    pub fn new(cutting: Cutting, when_full: WhenFull, at: Option<Moment>) -> Self {
        let state = State {
            segmenter: Segmenter::new(cutting),
            items: VecDeque::new(),
            backlog: 0,
            settled: Instant::now(),
            closed: false,
        };
        Self {
            state: Mutex::new(state),
            changed: Condvar::new(),
            when_full,
            at,
            began: at.map_or_else(now, local),
        }
    }

    pub fn backlog(&self) -> usize {
        self.state.lock().backlog
    }

    /// Whether a microphone's speech is piling up. Any other sender just waits.
    pub fn is_behind_by(&self, samples: usize) -> bool {
        self.when_full == WhenFull::Drop && self.backlog() > samples
    }

    pub fn is_closed(&self) -> bool {
        self.state.lock().closed
    }

    pub fn is_speaking(&self) -> bool {
        self.state.lock().segmenter.open().is_some()
    }

    /// Returns whether someone is speaking.
    pub fn push(&self, frames: &[([f32; FRAME], f32)]) -> bool {
        let mut state = self.state.lock();
        if self.when_full == WhenFull::Wait {
            self.changed.wait_while(&mut state, |state| {
                state.backlog > WAITING_CAPACITY && !state.closed
            });
        }
        let was_open = state.segmenter.open().is_some();
        self.cut(&mut state, frames);
        if frames.len() >= BURST_FRAMES {
            state.settled = Instant::now() + BURST_WAIT;
        }
        let is_open = state.segmenter.open().is_some();
        // In a quiet room the scribe is never woken.
        if was_open || is_open || !state.items.is_empty() {
            self.changed.notify_all();
        }
        is_open
    }

    /// Ends the clip under way, and passes over `skipped` samples.
    pub fn interrupt(&self, skipped: usize) {
        let mut state = self.state.lock();
        let clip = state.segmenter.interrupt(0);
        self.add_clip(&mut state, clip);
        state.segmenter.interrupt(skipped);
        self.changed.notify_all();
    }

    /// The last `samples` may have held speech that was missed.
    pub fn note_gap(&self, samples: usize, cause: GapCause) {
        let mut state = self.state.lock();
        let end = state.segmenter.position();
        self.add_gap(&mut state, end.saturating_sub(samples)..end, cause);
        self.changed.notify_all();
    }

    /// Takes the last frames. The scribe then finishes what is waiting, and stops.
    pub fn close(&self, frames: &[([f32; FRAME], f32)]) {
        let mut state = self.state.lock();
        self.cut(&mut state, frames);
        let clip = state.segmenter.interrupt(0);
        self.add_clip(&mut state, clip);
        state.closed = true;
        self.changed.notify_all();
    }

    /// Waits for something to do. `showing` says that the user sees speech being worked on.
    pub fn take(&self, pace: &mut Pace, showing: bool) -> Option<Work> {
        let mut state = self.state.lock();
        loop {
            if let Some(work) = state.take_waiting() {
                self.changed.notify_all();
                return Some(work);
            }
            let now = Instant::now();
            let step = match state.segmenter.open() {
                None if showing => return Some(Work::Quiet),
                _ if state.closed => return None,
                None => Step::Wait(None),
                Some(_) if now < state.settled => Step::Wait(Some(state.settled)),
                Some(open) => pace.next(open, now),
            };
            match step {
                Step::Partial => return state.segmenter.clip().map(Work::Partial),
                Step::Early => return state.segmenter.clip().map(Work::Early),
                Step::Wait(Some(until)) => drop(self.changed.wait_until(&mut state, until)),
                Step::Wait(None) => self.changed.wait(&mut state),
            }
        }
    }

    fn cut(&self, state: &mut State, frames: &[([f32; FRAME], f32)]) {
        for (frame, voice) in frames {
            let clip = state.segmenter.push(frame, *voice);
            self.add_clip(state, clip);
        }
    }

    fn add_clip(&self, state: &mut State, clip: Option<Clip>) {
        match clip {
            Some(clip) if state.backlog + clip.samples.len() > CAPACITY => {
                self.add_gap(state, clip.start..clip.end(), GapCause::Overflow);
            }
            Some(clip) => {
                state.backlog += clip.samples.len();
                let zero = self.zero(state);
                state.items.push_back((Item::Clip(clip), zero));
            }
            None => {}
        }
    }

    fn add_gap(&self, state: &mut State, samples: Range<usize>, cause: GapCause) {
        let (zero, crowded) = (self.zero(state), state.items.len() >= MAX_ITEMS);
        match state.items.back_mut() {
            Some((Item::Gap(earlier, _), _)) if crowded || cause == GapCause::Overflow => {
                earlier.end = samples.end
            }
            _ => state.items.push_back((Item::Gap(samples, cause), zero)),
        }
    }

    /// Counted back from now, because over weeks a sound card's clock drifts from the real one.
    /// Sound that is piped in faster than it was spoken counts on from when the stream began.
    fn zero(&self, state: &State) -> ZonedDateTime {
        let counted_back = later(&now(), -audio::seconds(state.segmenter.position()));
        match (self.at, self.when_full) {
            (Some(_), _) => self.began.clone(),
            (None, WhenFull::Wait) => counted_back.max(self.began.clone()),
            (None, WhenFull::Drop) => counted_back,
        }
    }
}

impl State {
    fn take_waiting(&mut self) -> Option<Work> {
        let mut clips = Vec::new();
        let is_clip = |(item, _): &mut (Item, _)| matches!(item, Item::Clip(_));
        while clips.len() < BATCH
            && let Some((Item::Clip(clip), zero)) = self.items.pop_front_if(is_clip)
        {
            self.backlog -= clip.samples.len();
            clips.push((clip, zero));
        }
        match self.items.pop_front_if(|_| clips.is_empty()) {
            Some((Item::Gap(samples, cause), zero)) => Some(Work::Gap(samples, cause, zero)),
            _ => (!clips.is_empty()).then_some(Work::Finish(clips)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn with_no_consumer_it_stays_bounded_and_what_is_lost_is_a_gap() {
        let spool = Spool::new(Cutting::Live { pause_ms: 600 }, WhenFull::Drop, None);
        let sentence = [
            vec![([0.1; FRAME], 0.9); 300],
            vec![([0.0; FRAME], 0.0); 20],
        ]
        .concat();
        for _ in 0..80 {
            spool.push(&sentence);
            assert!(spool.backlog() <= CAPACITY);
        }
        spool.close(&[]);

        let (mut kept_until, mut gaps) = (0, Vec::new());
        while let Some(work) = spool.take(&mut Pace::default(), false) {
            match work {
                Work::Finish(clips) => kept_until = clips.last().unwrap().0.end(),
                Work::Gap(samples, cause, _) => gaps.push((samples, cause)),
                _ => panic!("nothing is being spoken"),
            }
        }
        let [(lost, GapCause::Overflow)] = &gaps[..] else {
            panic!("{gaps:?}")
        };
        assert_eq!(lost.start, kept_until);
        assert!(lost.end > (80 * 320 - 20) * FRAME);
    }
}
