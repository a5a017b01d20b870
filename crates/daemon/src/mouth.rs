//! Speaks replies, a sentence at a time, and remembers what it said so that it is not taken for the user.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;
use parking_lot::Mutex;
use protocol::{Activity, Synthesiser, Voicing};
use speech::Voice;

use crate::daemon::{Announcer, Daemon};

/// The loudspeaker, the room and the microphone all add some delay.
const ECHO: Duration = Duration::from_millis(500);
const REMEMBERED: usize = 32;
const KEPT_WARM: Duration = Duration::from_secs(10 * 60);
/// A longer piece is cut at a comma or a space, so that Piper's first sound does not wait for all of it.
const FIRST_PIECE: usize = 32;
const LATER_PIECES: usize = 200;

#[derive(Default)]
pub struct Mouth {
    /// Whatever began in an earlier turn falls silent.
    turn: AtomicU64,
    voice: Mutex<Option<(Voice, Instant)>>,
    said: Mutex<Vec<(Range<Timestamp>, String)>>,
}

impl Mouth {
    /// Returns the turn that begins with that.
    pub fn hush(&self) -> u64 {
        self.turn.fetch_add(1, Ordering::SeqCst) + 1
    }

    pub fn is_turn(&self, turn: u64) -> bool {
        self.turn.load(Ordering::SeqCst) == turn
    }

    /// What could be heard from the loudspeaker at some time in this span.
    pub fn said_during(&self, span: Range<Timestamp>) -> Option<String> {
        let said = self.said.lock();
        let heard = said
            .iter()
            .filter(|(time, _)| time.start < span.end && span.start < time.end);
        heard
            .map(|(_, text)| text.clone())
            .reduce(|all, next| format!("{all} {next}"))
    }

    pub fn unload_if_unused(&self) {
        self.voice
            .try_lock()
            .map(|mut voice| voice.take_if(|(_, used)| used.elapsed() > KEPT_WARM));
    }
}

/// Returns once all of it has been heard, or its turn is over.
pub fn speak(
    daemon: &Arc<Daemon>,
    turn: u64,
    voicing: &Voicing,
    sentences: impl Iterator<Item = String> + Send,
    report: Announcer,
) -> Result<()> {
    if voicing.synthesiser == Synthesiser::Off {
        return Ok(());
    }
    let (mouth, host) = (&daemon.mouth, daemon.host(move |event| report(event)));
    let goes_on = || mouth.is_turn(turn) && !daemon.stopping.is_set();
    let (sender, sounds) = mpsc::sync_channel(1);
    thread::scope(|scope| {
        scope.spawn(move || {
            let mut kept = mouth.voice.lock();
            let known = kept
                .take()
                .map(|(voice, _)| voice)
                .filter(|voice| voice.voicing == *voicing);
            let (voice, _) = kept.insert((
                known.unwrap_or_else(|| Voice::new(voicing.clone())),
                Instant::now(),
            ));
            // A failure comes up again with the first sentence.
            let _ = voice.prepare(&host);
            let is_slow = voicing.synthesiser == protocol::Synthesiser::Piper;
            let mut longest = if is_slow { FIRST_PIECE } else { LATER_PIECES };
            let pieces = sentences.flat_map(|sentence| {
                pieces(&sentence, std::mem::replace(&mut longest, LATER_PIECES))
            });
            pieces
                .take_while(|_| goes_on())
                .all(|piece| sender.send((voice.say(&piece, &host), piece)).is_ok())
        });
        let mut busy = None;
        for (sound, text) in sounds {
            let sound = sound?;
            busy.get_or_insert_with(|| daemon.face.busy(Activity::Speaking, None));
            let (start, mut said) = (Timestamp::now(), mouth.said.lock());
            let excess = said.len().saturating_sub(REMEMBERED);
            said.drain(..excess);
            said.push((start..Timestamp::MAX, text));
            drop(said);
            let played = audio::speaker::play(&sound, &goes_on);
            mouth
                .said
                .lock()
                .iter_mut()
                .filter(|(time, _)| time.start == start)
                .for_each(|(time, _)| time.end = Timestamp::now() + ECHO);
            played?;
        }
        Ok(())
    })
}

/// The first has up to `longest` bytes. What only marks text up is left out.
fn pieces(sentence: &str, mut longest: usize) -> Vec<String> {
    let (plain, mut pieces) = (sentence.replace(['*', '#', '`', '_'], ""), Vec::new());
    let mut rest = plain.trim();
    while rest.len() > longest + 10 {
        let head = &rest[..rest.floor_char_boundary(longest)];
        let cut = head
            .rfind(", ")
            .filter(|comma| *comma > 12)
            .map(|comma| comma + 1)
            .or(head.rfind(' '))
            .unwrap_or(head.len());
        pieces.push(format!("{},", rest[..cut].trim_end_matches(',')));
        (rest, longest) = (rest[cut..].trim_start(), LATER_PIECES);
    }
    pieces.extend(rest.contains(char::is_alphanumeric).then(|| rest.into()));
    pieces
}
