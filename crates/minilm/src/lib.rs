//! MiniLM on the CPU: what a sentence means, and how well a passage answers a question.
//!
//! [`Published::install`] turns a checkpoint into one file, which [`Encoder::open`] maps. Sentences are packed
//! end to end, so no time goes into padding. Work is spread over the caller's rayon pool.

mod convert;
mod encoder;
mod layer;
mod published;
mod tokens;
mod vector;

use std::io;

pub use convert::Checkpoint;
pub use encoder::{Encoder, Reranker, in_batches};
pub use layer::{FloatLayer, Layer, Rows, attend};
pub use published::{ENCODER, Published, RERANKER};
pub use tokens::Tokens;
pub use vector::Vector;

/// Values for each token.
pub const WIDTH: usize = 384;
/// Values for each attention head.
pub const HEAD: usize = 32;
pub const LAYERS: usize = 6;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    File(#[from] io::Error),
    #[error(transparent)]
    Fetch(#[from] models::Error),
    #[error("not a checkpoint of MiniLM-L6: {0}")]
    Checkpoint(String),
    #[error(transparent)]
    Damaged(#[from] kernel::Damaged),
}
