//! The database: what was said, what came of it, and search. It decides nothing.
//!
//! One [`Store`] writes. Any number of [`Reader`]s read beside it, so a slow query never holds up
//! the pipeline.

mod column;
mod imports;
mod reader;
mod search;
mod store;

pub use imports::{Import, ImportState};
pub use reader::Reader;
pub use store::{Entry, NewSession, NewTask, Store, Switch};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the database failed: {0}; `hearken doctor` checks it")]
    Database(#[from] rusqlite::Error),
    #[error("the database was written by a newer Hearken; upgrade this one")]
    TooNew,
    #[error("the database could not be upgraded, and is unchanged: {0}")]
    Migration(rusqlite_migration::Error),
    #[error("there is no task {0}; `hearken tasks list` shows their numbers")]
    NoSuchTask(i64),
    #[error("a query can have up to {} words", search::MAX_TERMS)]
    LongQuery,
}

pub type Result<T> = std::result::Result<T, Error>;
