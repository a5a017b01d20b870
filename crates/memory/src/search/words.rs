//! Finds candidates by their words.
//!
//! The index is only ever given stems, which are letters and digits, so nothing that a user types
//! is taken for its syntax. It is read newest first and only so far, so a common word costs the
//! same in any size of database.

use language::Term;

use crate::{Reader, Result};

/// Matches that are taken for each term.
const TAKEN: usize = 2_000;
/// Matches that are looked through for those that a filter lets pass.
const LOOKED_AT: usize = 100_000;

pub struct Matches {
    pub terms: Vec<Term>,
    /// Ids, each with the share of the terms' rarity that it holds.
    pub scores: Vec<(i64, f32)>,
}

struct Postings {
    ids: Vec<i64>,
    /// How many there are in all, or probably are.
    total: f32,
    is_cut: bool,
}

/// What a search may return.
pub struct Sieve<'a> {
    /// The first and the last id that pass.
    pub bounds: [i64; 2],
    pub passes: &'a dyn Fn(i64) -> bool,
    /// Utterances in the whole database.
    pub size: f32,
    pub limit: usize,
}

impl Reader {
    pub(super) fn matches(&self, stems: &[String], sieve: &Sieve) -> Result<Matches> {
        let (mut terms, mut scores, mut is_cut) = (Vec::new(), Vec::new(), false);
        for stem in stems {
            let mut term = Term {
                stem: stem.clone(),
                is_prefix: false,
                rarity: 0.0,
            };
            let mut postings = self.postings(&expression(&term), sieve)?;
            if postings.total == 0.0 && stem.len() >= 3 {
                // Perhaps only the beginning of a word was typed.
                term.is_prefix = true;
                postings = self.postings(&expression(&term), sieve)?;
            }
            term.rarity = ((sieve.size.max(postings.total) + 1.0) / (postings.total + 0.5)).ln();
            scores.extend(postings.ids.iter().map(|id| (*id, term.rarity)));
            is_cut |= postings.is_cut;
            terms.extend((postings.total > 0.0).then_some(term));
        }
        terms.sort_by(|a, b| b.rarity.total_cmp(&a.rarity));
        scores.sort_by_key(|(id, _)| -id);
        let sum = |same: &[(i64, f32)]| (same[0].0, same.iter().map(|(_, rarity)| rarity).sum());
        let mut scores: Vec<_> = scores.chunk_by(|a, b| a.0 == b.0).map(sum).collect();
        // Older utterances that hold the rarest terms together are found all the same.
        for together in (2..=terms.len().min(3))
            .filter(|_| is_cut)
            .map(|count| &terms[..count])
        {
            let all: Vec<_> = together.iter().map(expression).collect();
            let rarity: f32 = together.iter().map(|term| term.rarity).sum();
            scores.extend(
                self.postings(&all.join(" AND "), sieve)?
                    .ids
                    .iter()
                    .map(|id| (*id, rarity)),
            );
        }
        let full: f32 = terms.iter().map(|term| term.rarity).sum();
        scores.iter_mut().for_each(|(_, rarity)| *rarity /= full);
        Ok(Matches { terms, scores })
    }

    /// Those that hold every phrase.
    pub(super) fn phrase_matches(
        &self,
        phrases: &[Vec<String>],
        sieve: &Sieve,
    ) -> Result<Vec<i64>> {
        let quoted: Vec<_> = phrases
            .iter()
            .map(|stems| format!("\"{}\"", stems.join(" ")))
            .collect();
        Ok(self.postings(&quoted.join(" AND "), sieve)?.ids)
    }

    fn postings(&self, expression: &str, sieve: &Sieve) -> Result<Postings> {
        let sql = "SELECT rowid FROM utterance_index WHERE utterance_index MATCH ? AND rowid BETWEEN ? AND ? ORDER BY rowid DESC";
        let [first, last] = sieve.bounds;
        let mut statement = self.connection.prepare_cached(sql)?;
        let mut rows = statement.query((expression, first, last))?;
        let (mut ids, mut seen, mut reached) = (Vec::new(), 0, first);
        while let Some(row) = rows.next()? {
            let id = row.get(0)?;
            ids.extend(Some(id).filter(|id| (sieve.passes)(*id)));
            seen += 1;
            if ids.len() >= TAKEN.max(sieve.limit) || seen >= LOOKED_AT.max(sieve.limit) {
                reached = id;
                break;
            }
        }
        let total = seen as f32 * (sieve.size / (last - reached + 1) as f32).max(1.0);
        Ok(Postings {
            ids,
            total,
            is_cut: reached > first,
        })
    }
}

fn expression(term: &Term) -> String {
    format!(
        "\"{}\"{}",
        term.stem,
        if term.is_prefix { " *" } else { "" }
    )
}
