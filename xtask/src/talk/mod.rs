//! Dictation, the wake phrase, shortcuts and the voice.

mod quality;
mod speed;

use crate::Part;
use crate::understanding::Measure;

pub const QUALITY: &[(Part, Measure)] = &[
    (Part::Cleaning, quality::cleaning),
    (Part::Shortcuts, quality::shortcuts),
    (Part::Wake, quality::wake),
];
pub const SPEED: &[(Part, Measure)] = &[
    (Part::Dictation, speed::dictation),
    (Part::Shortcuts, speed::shortcuts),
    (Part::Replies, speed::replies),
];
