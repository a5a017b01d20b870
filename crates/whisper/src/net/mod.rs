//! The network: from samples to features, through the encoder, to the decoder's scores.

mod attention;
mod block;
mod decoder;
mod encoder;
mod mel;
pub mod padding;
pub mod tokens;

pub use decoder::{Decoder, Feed, Sequence};
pub use encoder::{Encoded, Encoder, MAX_SAMPLES, Window};
