//! The shape of a model and the tokens that steer it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Token;

/// Encoder positions in Whisper's 30 s window.
pub const POSITIONS: usize = 1500;
/// Audio samples behind one encoder position: 20 ms.
pub const POSITION_SAMPLES: usize = 320;
/// Tokens that the decoder can hold, prompt included.
pub const CONTEXT: usize = 448;
/// Values in one attention head, in every size of Whisper.
pub const HEAD: usize = 64;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Spec {
    pub width: usize,
    pub mel_bands: usize,
    pub encoder_layers: usize,
    pub decoder_layers: usize,
    /// The `(layer, head)` pairs whose cross-attention follows the words through time.
    pub alignment_heads: Vec<(usize, usize)>,
    pub tokens: Special,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Special {
    /// Ends a transcript. Every lower token is text.
    pub end: Token,
    pub start: Token,
    /// Opens the text that is taken to precede the clip.
    pub previous: Token,
    pub transcribe: Token,
    pub no_speech: Token,
    /// The highest token in use, since timestamps are never asked for.
    pub no_timestamps: Token,
    /// Empty for an English-only model.
    pub languages: BTreeMap<String, Token>,
    /// Brackets, music notes and the like, with which subtitles describe sounds.
    pub suppressed: Vec<Token>,
    /// Those of them that open such a description.
    pub sound_marks: Vec<Token>,
    /// What a transcript may not begin with.
    pub suppressed_first: Vec<Token>,
}
