//! Learns on the device from what the user keeps and dismisses.
//!
//! A verdict sways sentences that are like the one it was given on, and no others. Nothing is
//! trained, so forgetting a to-do also forgets what it taught.

use minilm::Vector;

/// From the first of these similarities a verdict begins to count, and at the second it fully does.
const LIKENESS: [f32; 2] = [0.4, 0.8];
/// What one verdict can do to a score, and all of them together.
const WORTH: f32 = 3.0;
const MOST: f32 = 8.0;
/// Whoever asks in these words gets a to-do, whatever they dismissed before.
const ORDERS: [&str; 4] = [
    "remind me",
    "note to self",
    "to my list",
    "don't let me forget",
];

pub struct Verdict {
    pub wording: Vector,
    pub is_wanted: bool,
}

/// What to add to a sentence's score as a to-do.
pub fn sway(verdicts: &[Verdict], text: &str, wording: &Vector) -> f32 {
    let [low, high] = LIKENESS;
    let pull = |verdict: &Verdict| {
        let likeness = ((verdict.wording.similarity(wording) - low) / (high - low)).clamp(0.0, 1.0);
        likeness * likeness * if verdict.is_wanted { WORTH } else { -WORTH }
    };

    // Keeping "call the bank" must not make a to-do of "I called the bank".
    verdicts
        .iter()
        .map(pull)
        .sum::<f32>()
        .clamp(if is_order(text) { 0.0 } else { -MOST }, WORTH / 2.0)
}

pub fn is_order(text: &str) -> bool {
    ORDERS
        .iter()
        .any(|order| text.to_lowercase().contains(order))
}
