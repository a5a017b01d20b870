//! Stores protocol types in columns, spelt as they are on the wire.

use minilm::Vector;
use protocol::{Recorded, Source, UtteranceId};
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ToSqlOutput, ValueRef};
use rusqlite::{Row, ToSql};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde::de::value::{Error, StrDeserializer};

/// A value that serialises as a string is stored as that string, and any other as JSON.
pub struct Text<T>(pub T);

impl<T: Serialize> ToSql for Text<T> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        match serde_json::to_value(&self.0) {
            Ok(serde_json::Value::String(text)) => Ok(text.into()),
            Ok(other) => Ok(other.to_string().into()),
            Err(error) => Err(rusqlite::Error::ToSqlConversionFailure(error.into())),
        }
    }
}

impl<T: DeserializeOwned> FromSql for Text<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        let text = value.as_str()?;
        if text.starts_with(['[', '{']) {
            serde_json::from_str(text)
                .map(Self)
                .map_err(FromSqlError::other)
        } else {
            T::deserialize(StrDeserializer::<Error>::new(text))
                .map(Self)
                .map_err(FromSqlError::other)
        }
    }
}

pub fn get<T: DeserializeOwned>(row: &Row, column: &str) -> rusqlite::Result<T> {
    Ok(row.get::<_, Text<T>>(column)?.0)
}

pub fn count(row: &Row, column: &str) -> rusqlite::Result<u64> {
    row.get(column).map(i64::unsigned_abs)
}

pub fn vector(row: &Row, column: &str) -> rusqlite::Result<Option<Vector>> {
    Ok(row
        .get_ref(column)?
        .as_blob_or_null()?
        .map(Vector::from_bytes))
}

pub fn recorded<T>(row: &Row, item: T) -> rusqlite::Result<Recorded<T>> {
    let seq = row.get("seq")?;
    Ok(Recorded { seq, item })
}

pub fn source(row: &Row) -> rusqlite::Result<Source> {
    Ok(Source {
        quote: row.get("quote")?,
        start: row.get("start")?,
        end: row.get("end")?,
        speaker: row.get("speaker")?,
        at: get(row, "at")?,
        origin: get(row, "origin")?,
        utterance: UtteranceId(row.get("utterance")?),
    })
}

pub fn optional<T: DeserializeOwned>(row: &Row, column: &str) -> rusqlite::Result<Option<T>> {
    Ok(row.get::<_, Option<Text<T>>>(column)?.map(|text| text.0))
}
