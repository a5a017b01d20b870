//! Fine-tunes the upper layers.

use std::time::Instant;

use fastrand::Rng;
use kernel::Dense;
use language::model::{SHARED_LAYERS, probability};
use minilm::{Checkpoint, LAYERS, Rows, WIDTH};

use crate::net::{Net, Optimiser};

const BATCH: usize = 48;
const RATE: f32 = 3.5e-4;
/// The share of the steps over which the rate rises. It then falls to nothing.
const WARM_UP: f32 = 0.05;
/// No label is taken as certain, which keeps scores within reach of what a user teaches later.
const DOUBT: f32 = 0.005;
const DROPOUT: f32 = 0.1;

/// The right answer, and how much it counts.
#[derive(Clone, Copy, Default)]
pub struct Answer {
    pub is_true: bool,
    pub weight: f32,
}

/// A text, with what is known of it as a whole and of each of its tokens.
#[derive(Clone)]
pub struct Lesson<Text, const LABELS: usize, const TAGS: usize> {
    pub tokens: Text,
    pub labels: [Answer; LABELS],
    /// Empty if the source has no marks.
    pub tags: Vec<[Answer; TAGS]>,
}

/// `lower_layers` should be the int8 ones, so that training sees what the product will.
pub fn tune<Text: Clone, const LABELS: usize, const TAGS: usize>(
    checkpoint: &Checkpoint,
    epochs: usize,
    lessons: impl Fn(&mut Rng) -> Vec<Lesson<Text, LABELS, TAGS>>,
    lower_layers: impl Fn(&[Text]) -> Rows,
) -> anyhow::Result<Net> {
    let mut random = Rng::with_seed(1);
    let layers = (SHARED_LAYERS..LAYERS).map(|index| checkpoint.layer(index));
    let mut net = Net {
        layers: layers.collect::<Result<_, _>>()?,
        head: Dense {
            weights: (0..(LABELS + TAGS) * WIDTH)
                .map(|_| (random.f32() - 0.5) * 0.2)
                .collect(),
            bias: vec![-2.0; LABELS + TAGS],
        },
    };
    let (mut optimiser, began) = (Optimiser::new(&net), Instant::now());
    for epoch in 0..epochs {
        let (lessons, mut loss) = (lessons(&mut random), 0.0);
        for (step, batch) in lessons.chunks(BATCH).enumerate() {
            let texts: Vec<_> = batch.iter().map(|lesson| lesson.tokens.clone()).collect();
            let mut rows = lower_layers(&texts);
            drop_out(&mut rows, &mut random);
            let lengths = rows.lengths.clone();
            net.differentiate(rows, &mut optimiser.gradient, |outputs| {
                loss += grade(batch, &lengths, outputs)
            });
            let done =
                (epoch as f32 + ((step + 1) * BATCH) as f32 / lessons.len() as f32) / epochs as f32;
            optimiser.step(&mut net, RATE * (done / WARM_UP).min(1.0 - done).max(0.0));
        }
        let (count, seconds) = (lessons.len(), began.elapsed().as_secs());
        println!(
            "epoch {}: {count} examples, loss {:.3}, {seconds} s",
            epoch + 1,
            loss / count as f32
        );
    }
    Ok(net)
}

fn drop_out(rows: &mut Rows, random: &mut Rng) {
    for value in &mut rows.values {
        *value *= if random.f32() < DROPOUT {
            0.0
        } else {
            1.0 / (1.0 - DROPOUT)
        };
    }
}

/// Returns the loss, and replaces each output by its derivative. A label's score is the mean of
/// its tokens'.
fn grade<Text, const LABELS: usize, const TAGS: usize>(
    batch: &[Lesson<Text, LABELS, TAGS>],
    lengths: &[usize],
    mut outputs: &mut [f32],
) -> f32 {
    let mut loss = 0.0;
    let mut slope = |score: f32, Answer { is_true, weight }| {
        let (guess, truth) = (
            probability(score),
            if is_true { 1.0 - DOUBT } else { DOUBT },
        );
        loss -= weight * (if is_true { guess } else { 1.0 - guess }).max(1e-6).ln();
        weight * (guess - truth) / BATCH as f32
    };
    for (lesson, &count) in batch.iter().zip(lengths) {
        let rows;
        (rows, outputs) = outputs.split_at_mut(count * (LABELS + TAGS));
        let labels: [f32; LABELS] = std::array::from_fn(|label| {
            let mean = rows[label..].iter().step_by(LABELS + TAGS).sum::<f32>() / count as f32;
            slope(mean, lesson.labels[label]) / count as f32
        });
        for (token, row) in rows.chunks_mut(LABELS + TAGS).enumerate() {
            row[..LABELS].copy_from_slice(&labels);
            let answers = lesson
                .tags
                .get(token)
                .copied()
                .unwrap_or([Answer::default(); TAGS]);
            for (output, answer) in row[LABELS..].iter_mut().zip(answers) {
                *output = slope(*output, answer);
            }
        }
    }
    loss
}
