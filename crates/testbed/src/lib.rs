//! Runs the real program in a scratch home, with real sound, for tests and benchmarks.

mod product;
mod sound;
mod sound_server;

pub use product::{Product, Running, text_of};
pub use sound::{decode, noise, speak, tool, write_wav};
pub use sound_server::SoundServer;
