//! Fine-tunes the upper layers.

use std::time::Instant;

use fastrand::Rng;
use kernel::Dense;
use language::model::{Label, SHARED_LAYERS, Tag, probability};
use minilm::{Checkpoint, Encoder, LAYERS, Rows, WIDTH, in_batches};

use crate::lessons::{Answer, Lesson, Sources};
use crate::net::{Net, Optimiser};

const OUTPUTS: usize = Label::COUNT + Tag::COUNT;
const EPOCHS: usize = 4;
const BATCH: usize = 48;
const RATE: f32 = 3.5e-4;
/// The share of the steps over which the rate rises. It then falls to nothing.
const WARM_UP: f32 = 0.05;
/// No label is taken as certain, which keeps scores within reach of what a user teaches later.
const DOUBT: f32 = 0.005;
const DROPOUT: f32 = 0.1;

pub fn tune(sources: &Sources, encoder: &Encoder, checkpoint: &Checkpoint) -> anyhow::Result<Net> {
    let mut random = Rng::with_seed(1);
    let layers = (SHARED_LAYERS..LAYERS).map(|index| checkpoint.layer(index));
    let mut net = Net {
        layers: layers.collect::<Result<_, _>>()?,
        head: Dense {
            weights: (0..OUTPUTS * WIDTH)
                .map(|_| (random.f32() - 0.5) * 0.2)
                .collect(),
            bias: vec![-2.0; OUTPUTS],
        },
    };
    let (mut optimiser, began) = (Optimiser::new(&net), Instant::now());
    for epoch in 0..EPOCHS {
        let (lessons, mut loss) = (sources.epoch(encoder, &mut random), 0.0);
        for (step, batch) in lessons.chunks(BATCH).enumerate() {
            let rows = lower_layers(encoder, batch, &mut random);
            net.differentiate(rows, &mut optimiser.gradient, |outputs| {
                loss += grade(batch, outputs)
            });
            let done =
                (epoch as f32 + ((step + 1) * BATCH) as f32 / lessons.len() as f32) / EPOCHS as f32;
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

/// From the int8 layers, so that training sees what the product will.
fn lower_layers(encoder: &Encoder, batch: &[Lesson], random: &mut Rng) -> Rows {
    let tokens: Vec<_> = batch.iter().map(|lesson| lesson.tokens.clone()).collect();
    let mut values = in_batches(&tokens, |texts| encoder.rows(texts, SHARED_LAYERS).values);
    for value in &mut values {
        *value *= if random.f32() < DROPOUT {
            0.0
        } else {
            1.0 / (1.0 - DROPOUT)
        };
    }
    let lengths = tokens.iter().map(|tokens| tokens.ids.len()).collect();
    Rows { values, lengths }
}

/// Returns the loss, and replaces each output by its derivative. A label's score is the mean of
/// its tokens'.
fn grade(batch: &[Lesson], mut outputs: &mut [f32]) -> f32 {
    let mut loss = 0.0;
    let mut slope = |score: f32, Answer { is_true, weight }| {
        let (guess, truth) = (
            probability(score),
            if is_true { 1.0 - DOUBT } else { DOUBT },
        );
        loss -= weight * (if is_true { guess } else { 1.0 - guess }).max(1e-6).ln();
        weight * (guess - truth) / BATCH as f32
    };
    for lesson in batch {
        let rows;
        let count = lesson.tokens.ids.len();
        (rows, outputs) = outputs.split_at_mut(count * OUTPUTS);
        let labels: [f32; Label::COUNT] = std::array::from_fn(|label| {
            let mean = rows[label..].iter().step_by(OUTPUTS).sum::<f32>() / count as f32;
            slope(mean, lesson.labels[label]) / count as f32
        });
        for (token, row) in rows.chunks_mut(OUTPUTS).enumerate() {
            row[..Label::COUNT].copy_from_slice(&labels);
            let answers = lesson.tags.get(token).copied().unwrap_or_default();
            for (output, answer) in row[Label::COUNT..].iter_mut().zip(answers) {
                *output = slope(*output, answer);
            }
        }
    }
    loss
}
