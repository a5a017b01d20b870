//! The daemon: it owns the senses and the store, and connects the stages. It holds no algorithms.

mod accounts;
mod alarms;
mod analyst;
mod assistant;
mod audience;
mod browse;
mod catalogue;
mod chores;
mod client;
mod clock;
mod daemon;
mod dictation;
mod doctor;
mod encoders;
mod face;
mod files;
mod forgetting;
mod live;
mod logs;
mod microphone;
mod mouth;
mod people;
mod projects;
mod recall;
mod requests;
mod server;
mod sessions;
mod switches;
mod tasks;
mod typed;
mod understanding;

pub use face::PILL_COMMAND;
pub use server::{describe, run};
pub use speech::{WORKER_COMMAND, serve as serve_as_worker};
