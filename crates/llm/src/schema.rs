//! JSON schemas, and the reading of replies that should fit one.

use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::Error;

/// Kept as it was written: a model fills in the fields in that order, and the order steers it.
#[derive(Clone, Debug)]
pub struct Schema {
    text: Box<RawValue>,
    strict: bool,
}

impl Schema {
    /// Hosted services enforce only a schema in which every object requires all of its properties
    /// and has `"additionalProperties": false`. Any other is asked for in words.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let invalid = |cause| Error::Rejected(format!("the schema is not a JSON object: {cause}"));
        let fields = serde_json::from_str(text).map_err(invalid)?;
        // A line break in JSON is never inside a string, so this only drops the indentation.
        let compact = text.lines().map(str::trim).collect();
        Ok(Self {
            text: RawValue::from_string(compact).map_err(invalid)?,
            strict: is_strict(&Value::Object(fields)),
        })
    }

    pub(crate) fn text(&self) -> &str {
        self.text.get()
    }

    pub(crate) fn is_strict(&self) -> bool {
        self.strict
    }
}

impl Serialize for Schema {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.text.serialize(serializer)
    }
}

fn is_strict(schema: &Value) -> bool {
    let members = |name| {
        schema
            .get(name)
            .and_then(Value::as_object)
            .into_iter()
            .flatten()
    };
    let listed = |name| {
        schema
            .get(name)
            .and_then(Value::as_array)
            .into_iter()
            .flatten()
    };
    let is_object = schema["type"] == "object" || schema["properties"].is_object();
    let closed = schema["additionalProperties"] == false
        && members("properties").all(|(name, _)| listed("required").any(|other| other == name));
    let named = members("properties").chain(members("$defs"));
    let inner = named.map(|(_, inner)| inner).chain(listed("anyOf"));
    (closed || !is_object) && inner.chain(schema.get("items")).all(is_strict)
}

/// A code fence around the whole is forgiven, and nothing else is. The parser's own message is
/// dropped, since it quotes the reply.
pub fn read<T: DeserializeOwned>(reply: &str) -> Result<T, Error> {
    let reply = reply.trim();
    let fenced = reply
        .strip_prefix("```")
        .and_then(|rest| rest.strip_suffix("```"));
    let json = fenced.map_or(reply, |inside| inside.trim_start_matches("json"));
    serde_json::from_str(json).map_err(|_| Error::Malformed)
}
