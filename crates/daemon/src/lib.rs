//! The daemon: it owns the senses and the store, and connects the stages. It holds no algorithms.

mod client;
mod daemon;
mod doctor;
mod files;
mod live;
mod logs;
mod microphone;
mod pipeline;
mod requests;
mod server;

pub use server::{describe, run};
pub use speech::{WORKER_COMMAND, serve as serve_as_worker};
