//! Takes in what the user wrote or changed in one file.

use std::collections::HashSet;

use protocol::{MemoryKind, Moment, Origin, SessionId, Setting};
use rusqlite::params;

use super::merge::{field, own_paragraphs};
use super::pages::{Page, unescaped};
use crate::column::Text;
use crate::{Batch, Entry, NewMemory, NewSession, Result, SessionKind};

/// A longer paragraph is indexed in pieces.
const PARAGRAPH_BYTES: usize = 1500;

impl Batch<'_> {
    /// `current` is absent if the file is gone. `at` is when it was saved. `pending` is what is to
    /// be written next, which a crash may have left in the file already.
    pub(super) fn take_in(
        &self,
        path: &str,
        generated: &str,
        pending: &str,
        current: Option<&str>,
        at: Moment,
    ) -> Result<()> {
        let text = current.unwrap_or_default();
        let own = own_paragraphs(&format!("{generated}\n{pending}"), text);
        let is_prose = |paragraph: &&String| !text.contains(&format!("# {paragraph}"));
        let kind = field(text, "type").and_then(|name| {
            MemoryKind::ALL
                .into_iter()
                .find(|kind| kind.name().eq_ignore_ascii_case(name))
        });
        let page = Page::at(path);
        let project = match page {
            Page::Project(key) => Some(key),
            _ => field(text, "project"),
        };
        let project = project
            .and_then(|key| self.project(key).ok())
            .map(|project| project.key);
        let session = self.index_note(path, &own, project, page.time().unwrap_or(at))?;

        match (page, session) {
            (Page::Memory, _) if !generated.is_empty() || !pending.is_empty() => {
                // The first paragraph is the fact.
                let first = own_paragraphs("", text)
                    .into_iter()
                    .find(|paragraph| is_prose(&paragraph));
                let edited = first
                    .filter(|first| own.contains(first))
                    .map(|first| unescaped(&first));
                let sql = "UPDATE memories SET edited_text = ?1, edited_kind = ?2, is_withdrawn = ?3 WHERE file = ?4";
                self.run(
                    sql,
                    params![edited, kind.map(Text), current.is_none(), path],
                )?;
            }
            (Page::Memory, Some(session)) => {
                let fact = field(text, "description")
                    .filter(|line| !line.is_empty())
                    .map(String::from);
                let fact = fact.or_else(|| own.iter().find(is_prose).or(own.first()).cloned());
                self.adopt(
                    path,
                    session,
                    kind.unwrap_or(MemoryKind::Reference),
                    &fact.unwrap_or_default(),
                )?;
            }
            _ => {}
        }
        Ok(())
    }

    /// Follows a fact's file to its new name. `is_gone` tells whether a path has no file.
    pub(super) fn follow_move(
        &self,
        path: &str,
        text: &str,
        is_gone: impl Fn(&str) -> bool,
    ) -> Result<()> {
        let sql = "SELECT max(file) FROM memories JOIN utterances ON utterances.id = utterance WHERE memories.id = ? AND at = ?";
        let old: Option<String> = self.value(sql, (field(text, "id"), field(text, "at")))?;
        if let Some(old) = old.filter(|old| is_gone(old) && matches!(Page::at(path), Page::Memory))
        {
            self.run(
                "UPDATE OR REPLACE pages SET path = ? WHERE path = ?",
                [path, &old],
            )?;
            self.run("UPDATE memories SET file = ? WHERE file = ?", [path, &old])?;
        }
        Ok(())
    }

    /// Paragraphs that have not changed keep their place in the index.
    fn index_note(
        &self,
        path: &str,
        paragraphs: &[String],
        project: Option<String>,
        at: Moment,
    ) -> Result<Option<SessionId>> {
        let known: Option<i64> = self.value(
            "SELECT max(id) FROM sessions WHERE source = ? AND kind = 'note'",
            [path],
        )?;
        if paragraphs.is_empty() {
            self.run("DELETE FROM sessions WHERE id = ?", [known])?;
            return Ok(None);
        }
        let setting = Setting {
            project,
            ..Setting::default()
        };
        let session = match known.map(SessionId) {
            Some(id) => self.configure_session(id, &setting).map(|()| id)?,
            // Any program may have written the file, so it is not taken for the owner's word.
            None => self.begin_session(&NewSession {
                kind: SessionKind::Note,
                source: path.into(),
                origin: Origin::Content,
                at,
                setting,
            })?,
        };
        let pieces: Vec<_> = paragraphs.iter().flat_map(|text| pieces(text)).collect();
        let mut new: HashSet<_> = pieces.iter().copied().collect();
        for utterance in self.utterances(session, 0..=i64::MAX, u32::MAX)? {
            if !new.remove(utterance.segment.text.as_str()) {
                self.run("DELETE FROM utterances WHERE id = ?", [utterance.id.0])?;
            }
        }
        let added = pieces.into_iter().filter(|piece| new.remove(piece));
        self.record(
            session,
            &added
                .map(|piece| Entry::written(piece, at))
                .collect::<Vec<_>>(),
        )?;
        Ok(Some(session))
    }

    /// Lists a fact file that the user made.
    fn adopt(&self, path: &str, session: SessionId, kind: MemoryKind, text: &str) -> Result<()> {
        self.run("DELETE FROM memories WHERE file = ?", [path])?;
        let text = unescaped(pieces(text).next().unwrap_or_default());
        for first in self.utterances(session, 0..=i64::MAX, 1)? {
            let id = self.remember(&NewMemory {
                utterance: first.id,
                reading: None,
                kind,
                text: text.clone(),
                quote: text.clone(),
                confidence: 1.0,
                gist: None,
                repeats: None,
            })?;
            self.run(
                "UPDATE memories SET file = ? WHERE id = ?",
                params![path, id.0],
            )?;
        }
        Ok(())
    }
}

impl Page<'_> {
    /// What is written into a daily note is about that day.
    fn time(&self) -> Option<Moment> {
        let Self::Day(day) = self else { return None };
        Some(
            (&day
                .at(12, 0, 0, 0)
                .to_zoned_datetime(jiff::tz::TimeZone::system())
                .ok()?)
                .into(),
        )
    }
}

fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let head = &text[..text.floor_char_boundary(PARAGRAPH_BYTES)];
        let space = head.rfind(' ').filter(|_| head.len() < text.len());
        let piece;
        (piece, text) = text.split_at(space.map_or(head.len(), |space| space + 1));
        (!piece.is_empty()).then_some(piece.trim_end())
    })
}
