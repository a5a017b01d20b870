//! Finds due dates and to-dos in English text, without an LLM.
//!
//! A wrong reminder costs more trust than a missed one, so what is ambiguous is left alone. The
//! time of speaking is always an argument: this crate does no I/O and never reads a clock.

mod cursor;
mod dates;
mod numbers;
mod text;
mod todos;

pub use dates::find_due;
pub use todos::{Todo, find_todos, typed_todo};
