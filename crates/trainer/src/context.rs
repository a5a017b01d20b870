//! Fits the weights for a sentence's place in a meeting, by logistic regression on AMI.

use anyhow::Result;
use fastrand::Rng;
use language::model::{Context, FEATURES, probability};
use minilm::Encoder;
use rayon::prelude::*;

use crate::data::ami::Meeting;

/// The share of the other sentences that is kept, and how much more an action item counts.
const KEPT: f32 = 0.3;
const EMPHASIS: f32 = 3.3;
const PENALTY: f32 = 3.3;
const STEPS: i32 = 500;
const RATE: f32 = 0.03;

type Example = (Vec<(usize, f32)>, bool);

pub fn fit(meetings: &[Meeting], encoder: &Encoder) -> Result<Vec<f32>> {
    let examples = examples(meetings, encoder)?;
    let [mut weights, mut means, mut squares] = [(); 3].map(|()| vec![0.0; FEATURES]);
    for step in 1..=STEPS {
        let error = |(features, is_action): &Example| {
            let guess = probability(
                features
                    .iter()
                    .map(|(index, value)| weights[*index] * value)
                    .sum(),
            );
            if *is_action {
                EMPHASIS * (guess - 1.0)
            } else {
                guess
            }
        };
        let errors: Vec<_> = examples.par_iter().map(error).collect();
        let mut slopes: Vec<f32> = weights.iter().map(|weight| PENALTY * weight).collect();
        for ((features, _), error) in examples.iter().zip(errors) {
            features
                .iter()
                .for_each(|(index, value)| slopes[*index] += error * value);
        }
        let rate = RATE * (1.0 - step as f32 / STEPS as f32);
        for index in 0..FEATURES {
            means[index] += 0.1 * (slopes[index] - means[index]);
            squares[index] += 0.05 * (slopes[index].powi(2) - squares[index]);
            weights[index] -= rate * means[index] / (squares[index].sqrt() + 1e-3);
        }
    }
    Ok(weights)
}

fn examples(meetings: &[Meeting], encoder: &Encoder) -> Result<Vec<Example>> {
    let (mut random, mut examples) = (Rng::with_seed(1), Vec::new());
    for meeting in meetings {
        let segments = meeting.segments()?;
        let sentences: Vec<_> = (segments.iter())
            .flat_map(|segment| {
                language::sentence_spans(&segment.text)
                    .map(move |span| (segment, &segment.text[span]))
            })
            .collect();
        let mut context = Context::default();
        for (segment, text) in sentences {
            let is_action = meeting
                .acts_in(segment, text)
                .any(|act| !act.action.is_empty());
            let is_kept = is_action || random.f32() < KEPT;
            // A sentence that is left out still goes by, but nothing needs its vector.
            let vector = if is_kept {
                encoder.embed(&[text]).swap_remove(0)
            } else {
                minilm::Vector::mean(&[])
            };
            let features =
                context.advance(text, &vector, segment.speaker.as_deref(), segment.start);
            examples.extend(is_kept.then_some((features, is_action)));
        }
    }
    Ok(examples)
}
