//! What a sentence's place in a meeting says about it.
//!
//! Work is handed out late, by whoever leads, and in a run, often in words that would mean little
//! alone. Only what came before counts, so a to-do never waits for what follows.

use std::collections::{HashMap, VecDeque};

use minilm::{Vector, WIDTH};

use crate::terms::words;

/// For a sentence's own words and pairs of words, and as many for those before it.
const BUCKETS: usize = 1 << 15;
const PLAIN: usize = WIDTH + 6;
/// How many weights the features index.
pub const FEATURES: usize = PLAIN + 2 * BUCKETS;
/// Earlier sentences fade over this many words, and this many are remembered.
const FADING: f32 = 40.0;
const REMEMBERED: usize = 12;
/// The words that open a meeting, which its leader mostly says.
const OPENING: f32 = 300.0;
/// In seconds. After a longer silence it is another conversation.
const BREAK: f64 = 300.0;

#[derive(Default)]
pub struct Context {
    /// When the first and the last sentence began.
    span: Option<[f64; 2]>,
    /// Each speaker's words: in all, and in the opening.
    talk: HashMap<String, [f32; 2]>,
    /// The last sentences' buckets and lengths, the latest first.
    recent: VecDeque<(Vec<usize>, f32)>,
}

impl Context {
    /// Moves on to this sentence, and returns the index and value of each of its features.
    pub fn advance(
        &mut self,
        text: &str,
        vector: &Vector,
        speaker: Option<&str>,
        start: f64,
    ) -> Vec<(usize, f32)> {
        if self
            .span
            .is_some_and(|[_, last]| (start - last).abs() > BREAK)
        {
            *self = Self::default();
        }
        let began = self.span.map_or(start, |[first, _]| first);
        self.span = Some([began, start]);
        let (length, buckets) = (text.split_whitespace().count() as f32, buckets(text));
        let [lead, early_lead] = speaker.map_or([0.0; 2], |speaker| self.lead(speaker, length));
        let elapsed = ((start - began).clamp(0.0, 2400.0) / 300.0).ln_1p() as f32;
        let place = [
            lead,
            early_lead,
            elapsed,
            length.min(40.0).ln_1p(),
            f32::from(text.ends_with('?')),
            1.0,
        ];
        // Small features are scaled up, so that one penalty on the weights suits them all.
        let mut features: Vec<_> = vector
            .0
            .iter()
            .copied()
            .chain(place.map(|value| 10.0 * value))
            .enumerate()
            .collect();
        let mut add = |buckets: &[usize], offset: usize, weight: f32| {
            let each = 2.0 * weight / (buckets.len() as f32).sqrt();
            features.extend(buckets.iter().map(|bucket| (offset + bucket, each)));
        };
        add(&buckets, PLAIN, 1.0);
        let mut left = 1.0;
        for (buckets, length) in &self.recent {
            let kept = (-length / FADING).exp();
            add(buckets, PLAIN + BUCKETS, left * (1.0 - kept));
            left *= kept;
        }
        self.recent.push_front((buckets, length));
        self.recent.truncate(REMEMBERED);
        features
    }

    /// From 0 for a lone speaker or a few words, to 1 for a meeting that is well under way.
    pub fn crowding(&self) -> f32 {
        let said: f32 = self.talk.values().map(|[all, _]| all).sum();
        if self.talk.len() < 2 {
            0.0
        } else {
            (said / OPENING).min(1.0)
        }
    }

    /// How much more than their share this speaker has said, in all and in the opening.
    fn lead(&mut self, speaker: &str, length: f32) -> [f32; 2] {
        let totals = [0, 1].map(|part| self.talk.values().map(|talk| talk[part]).sum::<f32>());
        let count = (self.talk.len() + usize::from(!self.talk.contains_key(speaker))) as f32;
        let own = self.talk.entry(speaker.into()).or_default();
        let lead = [0, 1].map(|part| (own[part] - totals[part] / count) / (totals[part] + 50.0));
        own[0] += length;
        own[1] += if totals[0] < OPENING { length } else { 0.0 };
        lead
    }
}

fn buckets(text: &str) -> Vec<usize> {
    // FNV-1a, since the weights depend on it never changing.
    let hash = |run: &[String]| {
        let bytes = run.iter().flat_map(|word| word.bytes().chain([b' ']));
        bytes.fold(0x811c_9dc5_u32, |hash, byte| {
            (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
        })
    };
    let words = words(text);
    let mut buckets: Vec<_> = words
        .windows(1)
        .chain(words.windows(2))
        .map(|run| (hash(run) >> 8) as usize % BUCKETS)
        .collect();
    buckets.sort_unstable();
    buckets.dedup();
    buckets
}
