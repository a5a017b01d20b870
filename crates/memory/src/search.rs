//! Full-text search.
//!
//! Each word of a query is quoted before the index sees it, so nothing that a user types is ever
//! taken for query syntax.

use protocol::{Hit, SessionId, UtteranceId};
use rusqlite::params;

use crate::column::get;
use crate::{Error, Reader, Result};

pub const MAX_TERMS: usize = 200;
const COMMON_WORDS: &str = include_str!("common-words.txt");

impl Reader {
    /// Best first: utterances with all of the words, or failing that with any uncommon one.
    /// Words between double quotes must stand together.
    pub fn search(&self, query: &str, limit: u32) -> Result<Vec<Hit>> {
        let terms = terms(query);
        if query.split_whitespace().count() > MAX_TERMS {
            return Err(Error::LongQuery);
        }
        let hits = self.matching(&terms, " AND ", "", limit)?;
        if !hits.is_empty() {
            return Ok(hits);
        }
        let is_common = |term: &str| {
            COMMON_WORDS
                .split_whitespace()
                .any(|word| term.eq_ignore_ascii_case(word))
        };
        let telling: Vec<_> = terms.into_iter().filter(|term| !is_common(term)).collect();
        let hits = self.matching(&telling, " OR ", "", limit)?;
        if !hits.is_empty() {
            return Ok(hits);
        }
        // Perhaps only the beginning of a word was typed.
        self.matching(&telling, " AND ", " *", limit)
    }

    fn matching(
        &self,
        terms: &[&str],
        operator: &str,
        suffix: &str,
        limit: u32,
    ) -> Result<Vec<Hit>> {
        if terms.is_empty() {
            return Ok(Vec::new());
        }
        let quoted: Vec<_> = terms
            .iter()
            .map(|term| format!("\"{}\"{suffix}", spaced(term)))
            .collect();
        self.rows(
            include_str!("sql/search.sql"),
            params![quoted.join(operator), limit],
            |row| {
                Ok(Hit {
                    text: row.get("text")?,
                    speaker: row.get("speaker")?,
                    at: get(row, "at")?,
                    source: row.get("source")?,
                    start: row.get("start")?,
                    end: row.get("end")?,
                    session: SessionId(row.get("session")?),
                    utterance: UtteranceId(row.get("id")?),
                    tasks: get(row, "tasks")?,
                })
            },
        )
    }
}

/// Words and quoted phrases. None holds a quote.
fn terms(query: &str) -> Vec<&str> {
    let parts = query.split(['"', '“', '”']).enumerate();
    let terms = parts.flat_map(|(index, part)| {
        part.split(move |letter: char| index % 2 == 0 && letter.is_whitespace())
    });
    let trimmed = terms.map(|term| term.trim_matches(|letter: char| letter.is_ascii_punctuation()));
    trimmed
        .filter(|term| term.contains(char::is_alphanumeric))
        .collect()
}

/// Sets apart each letter of the scripts that have no spaces, so that any run of them can be found.
pub fn spaced(text: &str) -> String {
    let mut spaced = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '\u{0E00}'..='\u{0EFF}' | '\u{3040}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7AF}' => {
                spaced.extend([' ', letter, ' '])
            }
            '\0' => spaced.push(' '),
            _ => spaced.push(letter),
        }
    }
    spaced
}
