//! Finds where the speaker changes in a clip, and takes each turn's print.
//!
//! People take over at the end of a sentence or in a pause. So prints are taken of phrases that end
//! there, and not of fixed windows, which would straddle two voices.

use std::ops::Range;
use std::path::Path;

use audio::{Clip, samples_in};
use voices::{Effort, Encoder, Phrase};

use crate::heard::ends_clause;
use crate::{Heard, Turn};

/// Whisper often runs two people's words into one sentence, so long ones are cut into phrases.
const LONGEST_PHRASE: usize = samples_in(2_600);
const SHORTEST_PHRASE: usize = samples_in(900);
/// How much sound beside a joint is searched for a pause.
const PAUSE: usize = samples_in(200);
/// A comma is as good a sign of a pause as so many dB less sound.
const COMMA: f32 = 10.0;

pub struct Speakers(Option<Encoder>);

impl Speakers {
    /// With no model, or one that has gone since it was checked, it finds no turns.
    pub fn open(model: Option<&Path>) -> Self {
        Self(model.and_then(|path| Encoder::open(path).ok()))
    }

    /// Adds the turns to what was heard in each clip.
    pub fn attribute(&self, clips: &[Clip], mut heard: Vec<Heard>, effort: Effort) -> Vec<Heard> {
        let Some(encoder) = &self.0 else {
            return heard;
        };
        let (mut cuts, mut sounds) = (Vec::new(), Vec::new());
        for (clip, heard) in clips.iter().zip(&heard) {
            let phrases = phrases(clip, heard);
            sounds.extend(
                phrases
                    .iter()
                    .map(|(words, _)| sound(clip, span(heard, words))),
            );
            cuts.push(phrases);
        }
        let mut prints = encoder.prints(&sounds, effort).into_iter();
        for (heard, cuts) in heard.iter_mut().zip(cuts) {
            let phrase = |((words, opens_sentence), print)| Phrase {
                words,
                opens_sentence,
                print,
            };
            let turn = |Phrase { words, print, .. }| Turn { words, print };
            let phrases = cuts.into_iter().zip(&mut prints).map(phrase).collect();
            heard.turns = voices::join_into_turns(phrases)
                .into_iter()
                .map(turn)
                .collect();
        }
        heard
    }
}

/// The words of each phrase, and whether it opens a sentence.
fn phrases(clip: &Clip, heard: &Heard) -> Vec<(Range<usize>, bool)> {
    let mut phrases = Vec::new();
    for sentence in heard.sentence_ranges() {
        let mut waiting = vec![sentence.clone()];
        while let Some(words) = waiting.pop() {
            match best_cut(clip, heard, &words) {
                Some(cut) => waiting.extend([cut..words.end, words.start..cut]),
                None => phrases.push((words.clone(), words.start == sentence.start)),
            }
        }
    }
    phrases
}

/// The word after the clearest pause, if these words are too long for one phrase.
fn best_cut(clip: &Clip, heard: &Heard, words: &Range<usize>) -> Option<usize> {
    let length = |words| span(heard, &words).len();
    if length(words.clone()) <= LONGEST_PHRASE {
        return None;
    }
    // A word's times may take in the pause before it or the one after.
    let loudness = |cut: usize| {
        let (before, after) = (&heard.words[cut - 1], &heard.words[cut]);
        let (end, start) = (before.samples.end, after.samples.start);
        let lasts = [end, (end + start + PAUSE) / 2, start + PAUSE];
        let levels =
            lasts.map(|last| audio::decibels(sound(clip, last.saturating_sub(PAUSE)..last)));
        let bonus = if ends_clause(&before.text) {
            COMMA
        } else {
            0.0
        };
        levels.into_iter().fold(f32::INFINITY, f32::min) - bonus
    };
    (words.start + 1..words.end)
        .filter(|cut| length(words.start..*cut).min(length(*cut..words.end)) >= SHORTEST_PHRASE)
        .map(|cut| (cut, loudness(cut)))
        .min_by(|a, b| a.1.total_cmp(&b.1))
        .map(|(cut, _)| cut)
}

fn span(heard: &Heard, words: &Range<usize>) -> Range<usize> {
    heard.words[words.start].samples.start..heard.words[words.end - 1].samples.end
}

fn sound(clip: &Clip, samples: Range<usize>) -> &[f32] {
    let place = |sample: usize| sample.saturating_sub(clip.start).min(clip.samples.len());
    clip.samples
        .get(place(samples.start)..place(samples.end))
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::heard::tests::words;

    #[test]
    fn long_sentences_are_cut_at_pauses_and_commas() {
        let heard = Heard {
            words: words(
                "Yes. Well, if it rains today, we can all stay in and read a good book.",
                1.0,
            ),
            ..Heard::default()
        };
        let mut clip = Clip {
            samples: vec![0.1; samples_in(4_800)],
            ..Clip::default()
        };
        clip.samples[samples_in(3_200)..samples_in(3_400)].fill(0.0);
        assert_eq!(
            phrases(&clip, &heard),
            [(0..1, true), (1..6, true), (6..11, false), (11..16, false)]
        );
        assert_eq!(phrases(&clip, &Heard::default()), []);
    }
}
