//! From sound to prints.
//!
//! The network learnt from windows of 1.6 s with the silence taken out, and reads plain powers, so
//! a change of level would be a change of voice. Every window is trimmed and levelled to match.

use std::cmp::Reverse;
use std::path::Path;

use kernel::{Filterbank, Weights};
use rayon::prelude::*;

use crate::network::{BANDS, Frame, Network, WIDTH};
use crate::{Error, Print};

const FRAMES_PER_SECOND: f32 = 100.0;
/// These are counted in frames. Less speech than the shortest says nothing about the speaker.
const SHORTEST: usize = 50;
const WINDOW: usize = 160;
/// How much silence is kept on each side of a sound.
const MARGIN: usize = 4;
/// A frame with less than this share of a loud one's power is silence: 25 dB.
const SILENCE: f32 = 0.003;
/// A window's mean power, over all bands. It is that of speech at about -28 dBFS.
const LEVEL: f32 = 0.5;
/// The most windows that take their steps together.
const BATCH: usize = 6;
/// The windows that a quick look may take in all, if there are no more sounds than that.
const QUICK_WINDOWS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effort {
    /// All the speech is used.
    Full,
    /// Someone is waiting, so a window or two stand for each sound.
    Quick,
}

/// Frames, and which sound they come from.
type Window = (usize, Vec<Frame>);

pub struct Encoder {
    filterbank: Filterbank,
    network: Network,
}

impl Encoder {
    /// Maps a file that [`crate::convert`] made.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let weights = Weights::new(kernel::map(path).map_err(Error::at(path))?)?;
        Ok(Self {
            network: Network::load(&weights)?,
            filterbank: Filterbank::new(BANDS),
        })
    }

    /// A print for each 16 kHz sound that is long enough. Work is spread over the rayon pool.
    pub fn prints(&self, sounds: &[&[f32]], effort: Effort) -> Vec<Option<Print>> {
        let most = match effort {
            Effort::Full => usize::MAX,
            Effort::Quick => (QUICK_WINDOWS / sounds.len().max(1)).max(1),
        };
        let mut windows: Vec<Window> = sounds
            .par_iter()
            .enumerate()
            .flat_map_iter(|(index, sound)| {
                let windows = cut(&without_silence(&self.frames(sound)), most);
                windows.into_iter().map(move |frames| (index, frames))
            })
            .collect();
        windows.sort_by_key(|(_, frames)| Reverse(frames.len()));
        let batch = windows.len().div_ceil(rayon::current_num_threads());
        let rows: Vec<f32> = windows
            .par_chunks(batch.clamp(1, BATCH))
            .flat_map_iter(|batch| {
                let frames: Vec<_> = batch.iter().map(|(_, frames)| &frames[..]).collect();
                self.network.embed(&frames)
            })
            .collect();

        let mut prints = vec![None; sounds.len()];
        for ((index, frames), row) in windows.iter().zip(rows.as_chunks::<WIDTH>().0) {
            let print = Print::new(row, frames.len() as f32 / FRAMES_PER_SECOND);
            prints[*index] = Print::merge_all(prints[*index].iter().chain(&print));
        }
        prints
    }

    fn frames(&self, sound: &[f32]) -> Vec<Frame> {
        let mut frames = vec![[0.0; BANDS]; sound.len() / Filterbank::HOP];
        self.filterbank
            .compute(sound, 0, frames.as_flattened_mut(), |power| power);
        frames
    }
}

fn power(frame: &Frame) -> f32 {
    frame.iter().sum()
}

fn without_silence(frames: &[Frame]) -> Vec<Frame> {
    let powers: Vec<_> = frames.iter().map(power).collect();
    let mut sorted = powers.clone();
    sorted.sort_by(f32::total_cmp);
    let floor = sorted.get(sorted.len() * 9 / 10).unwrap_or(&0.0) * SILENCE;
    let is_near_sound = |index: &usize| {
        let near = index.saturating_sub(MARGIN)..powers.len().min(index + MARGIN + 1);
        powers[near].iter().any(|power| *power > floor)
    };
    (0..frames.len())
        .filter(is_near_sound)
        .map(|index| frames[index])
        .collect()
}

/// Levelled windows that cover the speech, or that are spread over it if `most` cannot.
fn cut(speech: &[Frame], most: usize) -> Vec<Vec<Frame>> {
    if speech.len() < SHORTEST {
        return Vec::new();
    }
    let count = ((speech.len() + WINDOW / 2) / WINDOW).max(1);
    let longest = if count > most { WINDOW } else { usize::MAX };
    let window = |part: &[Frame]| {
        let part = &part[part.len().saturating_sub(longest) / 2..][..part.len().min(longest)];
        let gain = LEVEL * part.len() as f32 / part.iter().map(power).sum::<f32>();
        part.iter()
            .map(|frame| frame.map(|band| band * gain))
            .collect()
    };
    speech
        .chunks(speech.len().div_ceil(count.min(most)))
        .map(window)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sound(runs: &[(usize, f32)]) -> Vec<Frame> {
        let run = |(count, power): &(usize, f32)| vec![[*power; BANDS]; *count];
        runs.iter().flat_map(run).collect()
    }

    #[test]
    fn long_silences_are_shortened() {
        let frames = sound(&[(30, 1.0), (100, 1e-4), (30, 1.0), (6, 0.0), (30, 1.0)]);
        assert_eq!(without_silence(&frames).len(), 96 + 2 * MARGIN);
        assert!(without_silence(&sound(&[(100, 0.0)])).is_empty());
        assert!(without_silence(&[]).is_empty());
    }

    #[test]
    fn windows_cover_the_speech_unless_they_are_rationed() {
        let lengths = |frames, most| -> Vec<_> {
            cut(&sound(&[(frames, 9.0)]), most)
                .iter()
                .map(Vec::len)
                .collect()
        };
        assert!(lengths(SHORTEST - 1, 9).is_empty());
        assert_eq!(lengths(200, 9), [200]);
        assert_eq!(lengths(500, 9), [167, 167, 166]);
        assert_eq!(lengths(2_000, 2), [WINDOW, WINDOW]);
    }
}
