//! What the daemon and its clients say to each other, and the domain types they share.
//!
//! A connection is JSON, one object a line: each side sends [`Hello`], the client sends one
//! [`Request`], and the daemon answers with [`Event`]s until [`Event::Done`] or [`Event::Failed`].
//! This crate does no I/O.

mod event;
mod llm;
mod request;
mod speech;
mod status;
mod task;
mod time;

pub use event::{Departure, Event, Hit, Progress, Recorded, Work};
pub use llm::{Effort, LlmOptions, Provider, Role, Route, Secret};
pub use request::{Hello, Input, Request, Service, SpeechOptions, VERSION, Window};
pub use speech::{
    Gap, GapCause, Origin, SAMPLE_RATE, Segment, Session, SessionId, Source, Transcript, Utterance,
    UtteranceId, Word,
};
pub use status::{Check, Health, Microphone, ModelState, Senses, Status};
pub use task::{Due, Mode, Task, TaskId, TaskStatus};
pub use time::Moment;
