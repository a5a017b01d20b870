//! Search by words and meaning together.
//!
//! Two cheap passes pick a few hundred candidates: the text index, and a scan of binary codes.
//! Their vectors narrow those down, and only the rest are read, with their neighbours, and ranked.

mod candidates;
mod gate;
mod sketches;
mod words;

use language::{Passage, Query};
use minilm::Vector;
use protocol::{Filter, Hit, SessionId, UtteranceId};

use candidates::Hunt;
use gate::Gate;
pub use sketches::{BLOCK, Sketches};

use crate::column::get;
use crate::{Reader, Result, SessionKind};

/// The candidates that are read with their neighbours.
const FINALISTS: usize = 40;
const NEIGHBOURS: i64 = 3;

impl Reader {
    /// Best first. `meaning` is the vector of [`Query::subject`].
    pub fn search(
        &self,
        sketches: &Sketches,
        query: &Query,
        meaning: Option<&Vector>,
        filter: &Filter,
        limit: usize,
    ) -> Result<Vec<Hit>> {
        let _snapshot = self.connection.unchecked_transaction()?;
        let gate = Gate::new(self, filter)?;
        let (terms, ids) =
            Hunt::new(&sketches.load(self)?.slots, &gate, query, meaning, limit).run(self)?;
        let passages = self.passages(ids.into_iter().take(FINALISTS.max(limit)), meaning)?;
        let ranked = query
            .rank(&terms, &passages)
            .into_iter()
            .filter(|passage| gate.passes(passage));
        self.hits(ranked.take(limit).map(|passage| passage.id))
    }

    /// These utterances, and the neighbours of the first few, in order.
    fn passages(
        &self,
        ids: impl Iterator<Item = i64>,
        meaning: Option<&Vector>,
    ) -> Result<Vec<Passage>> {
        let reach = |place| if place < FINALISTS { NEIGHBOURS } else { 0 };
        let mut spans: Vec<_> = ids
            .enumerate()
            .map(|(place, id)| (id - reach(place), id + reach(place)))
            .collect();
        spans.sort_unstable();
        let (mut passages, mut next) = (Vec::new(), 0);
        for (first, last) in spans {
            passages.extend(self.rows(
                include_str!("../sql/passages.sql"),
                [first.max(next), last],
                |row| {
                    let stored = row.get_ref(6)?.as_blob_or_null()?;
                    Ok(Passage {
                        id: UtteranceId(row.get(0)?),
                        session: SessionId(row.get(1)?),
                        time: row.get(2)?,
                        speaker: row.get(3)?,
                        project: row.get(4)?,
                        text: row.get(5)?,
                        similarity: meaning.zip(stored).map_or(0.0, |(ours, theirs)| {
                            ours.similarity(&Vector::from_bytes(theirs))
                        }),
                        is_decision: row.get(7)?,
                    })
                },
            )?);
            next = next.max(last + 1);
        }
        Ok(passages)
    }

    /// Those of the utterances that still exist.
    pub fn hits(&self, ids: impl IntoIterator<Item = UtteranceId>) -> Result<Vec<Hit>> {
        let hit = |id: UtteranceId| {
            self.row(include_str!("../sql/hit.sql"), [id.0], |row| {
                Ok(Hit {
                    text: row.get("text")?,
                    speaker: row.get("speaker")?,
                    at: get(row, "at")?,
                    source: row.get("source")?,
                    is_note: get::<SessionKind>(row, "kind")? == SessionKind::Note,
                    origin: get(row, "origin")?,
                    project: row.get("project")?,
                    start: row.get("start")?,
                    end: row.get("end")?,
                    session: SessionId(row.get("session")?),
                    utterance: id,
                    tasks: get(row, "tasks")?,
                    is_decision: row.get("is_decision")?,
                    superseded_by: row.get::<_, Option<_>>("superseded_by")?.map(UtteranceId),
                })
            })
        };
        ids.into_iter()
            .filter_map(|id| hit(id).transpose())
            .collect()
    }
}
