//! Language models behind one blocking interface, whichever provider a role is routed to.
//!
//! [`Llm`] turns a role into a [`Model`], which answers a [`Request`]. Only a whole reply is a
//! result. Whatever leaves the machine is recorded first, and no [`Error`] holds a prompt or a key.

mod breaker;
mod budget;
mod error;
mod fault;
mod feed;
mod http;
mod model;
mod ollama;
mod program;
mod request;
mod routing;
mod schema;
mod window;
mod wire;

pub use budget::Meter;
pub use error::{Error, Outlook};
pub use model::Model;
pub use ollama::{Installed, RECOMMENDED, RECOMMENDED_BYTES};
pub use request::{Image, Message, Reply, Request, Tool, ToolCall, ToolResult, Usage};
pub use routing::{Description, Llm};
pub use schema::Schema;
