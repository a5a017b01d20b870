//! Sessions: where a run of utterances came from, and what it is about.

use protocol::{
    LlmOptions, Moment, Origin, Session, SessionId, SessionState, Setting, UtteranceId,
};
use rusqlite::{Params, Row, params};
use serde::{Deserialize, Serialize};

use crate::column::{Text, count, get, optional};
use crate::{Batch, Error, Reader, Result};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SessionKind {
    /// Started and ended by the user. All live speech goes into it meanwhile.
    Manual,
    /// Begun by live speech, and ended by silence.
    Live,
    File,
    Typed,
    /// What the user wrote in one file of the workspace.
    Note,
}

impl SessionKind {
    pub fn is_spoken(self) -> bool {
        matches!(self, Self::Manual | Self::Live | Self::File)
    }
}

pub struct NewSession {
    pub kind: SessionKind,
    pub source: String,
    pub origin: Origin,
    pub at: Moment,
    pub setting: Setting,
}

/// What the pipeline needs to know of a session.
pub struct Standing {
    pub id: SessionId,
    pub kind: SessionKind,
    pub is_open: bool,
    pub setting: Setting,
    /// Without keys.
    pub llm: Option<LlmOptions>,
    pub understood: UtteranceId,
    /// Its last utterance, which may have been forgotten since.
    pub last: UtteranceId,
    /// When its last utterance ended, in Unix seconds.
    pub last_heard: Option<i64>,
}

impl Reader {
    pub fn sessions(&self) -> Result<Vec<Session>> {
        self.sessions_where("ORDER BY id", [])
    }

    pub fn session(&self, id: SessionId) -> Result<Session> {
        (self.sessions_where("AND id = ?", [id.0])?.pop()).ok_or(Error::NoSuchSession(id.0))
    }

    /// Among those that were spoken.
    pub(crate) fn sessions_where(
        &self,
        rest: &str,
        parameters: impl Params,
    ) -> Result<Vec<Session>> {
        self.any_sessions(
            &format!("WHERE kind IN ('manual', 'live', 'file') {rest}"),
            parameters,
        )
    }

    pub(crate) fn any_sessions(&self, rest: &str, parameters: impl Params) -> Result<Vec<Session>> {
        let sql = format!("{} {rest}", include_str!("sql/sessions.sql"));
        self.rows(&sql, parameters, |row| {
            let is_live = get::<SessionKind>(row, "kind")? != SessionKind::File;
            Ok(Session {
                id: SessionId(row.get("id")?),
                source: row.get("source")?,
                origin: get(row, "origin")?,
                at: get(row, "at")?,
                state: match (row.get("is_open")?, is_live && row.get("is_paused")?) {
                    (false, _) => SessionState::Ended,
                    (true, true) => SessionState::Paused,
                    (true, false) => SessionState::Open,
                },
                setting: setting(row)?,
                utterances: count(row, "utterances")?,
                speakers: get(row, "speakers")?,
                summary: row.get("summary")?,
            })
        })
    }

    pub fn standing(&self, id: SessionId) -> Result<Option<Standing>> {
        Ok(self.standings("id = ?", [id.0])?.pop())
    }

    /// Those that live speech goes into, a manual one first.
    pub fn live_sessions(&self) -> Result<Vec<Standing>> {
        self.standings(
            "is_open AND kind IN ('manual', 'live') ORDER BY kind DESC",
            [],
        )
    }

    /// Those with utterances that have not been understood yet.
    pub fn unread_sessions(&self) -> Result<Vec<Standing>> {
        self.standings("understood < last", [])
    }

    fn standings(&self, condition: &str, parameters: impl Params) -> Result<Vec<Standing>> {
        let last = "SELECT time + CAST(end - start AS INTEGER) FROM utterances WHERE session = sessions.id ORDER BY id DESC";
        let sql = format!("SELECT *, ({last}) AS last_heard FROM sessions WHERE {condition}");
        self.rows(&sql, parameters, |row| {
            Ok(Standing {
                id: SessionId(row.get("id")?),
                kind: get(row, "kind")?,
                is_open: row.get("is_open")?,
                setting: setting(row)?,
                llm: optional(row, "llm")?,
                understood: UtteranceId(row.get("understood")?),
                last: UtteranceId(row.get("last")?),
                last_heard: row.get("last_heard")?,
            })
        })
    }
}

impl Batch<'_> {
    pub fn begin_session(&self, session: &NewSession) -> Result<SessionId> {
        let NewSession {
            kind,
            source,
            origin,
            at,
            setting,
        } = session;
        let sql = "INSERT INTO sessions (kind, source, origin, at, is_open, people, objectives)
                VALUES (?, ?, ?, ?, ?, '[]', '[]')";
        let id = SessionId(self.insert(
            sql,
            params![Text(kind), source, Text(origin), Text(at), kind.is_spoken()],
        )?);
        self.configure_session(id, setting)?;
        Ok(id)
    }

    /// Changes what `setting` gives. Speech that had the session's project moves with it.
    pub fn configure_session(&self, id: SessionId, setting: &Setting) -> Result<()> {
        let project = setting
            .project
            .as_deref()
            .map(|key| self.ensure_project(key))
            .transpose()?;
        if project.is_some() {
            let sql = "UPDATE utterances SET project = ?2 WHERE session = ?1
                AND project IS (SELECT project FROM sessions WHERE id = ?1)";
            self.run(sql, params![id.0, project])?;
        }
        let sql = "UPDATE sessions SET project = coalesce(?, project), people = coalesce(nullif(?, '[]'), people),
            objectives = coalesce(nullif(?, '[]'), objectives) WHERE id = ?";
        match self.run(
            sql,
            params![
                project,
                Text(&setting.people),
                Text(&setting.objectives),
                id.0
            ],
        )? {
            0 => Err(Error::NoSuchSession(id.0)),
            _ => Ok(()),
        }
    }

    pub fn close_session(&self, id: SessionId) -> Result<()> {
        self.run("UPDATE sessions SET is_open = 0 WHERE id = ?", [id.0])
            .map(drop)
    }

    /// Sets which LLMs may read it. Keys are never written down.
    pub fn allow_llm(&self, id: SessionId, llm: &LlmOptions) -> Result<()> {
        let llm = (!llm.is_off()).then(|| Text(llm.without_keys()));
        self.run(
            "UPDATE sessions SET llm = ?1 WHERE id = ?2 AND llm IS NOT ?1",
            params![llm, id.0],
        )
        .map(drop)
    }

    /// Follows a change of settings, unless that would send its words anywhere new. Then no LLM
    /// reads it at all.
    pub fn narrow_llm(&self, session: &Standing, llm: &LlmOptions) -> Result<()> {
        match &session.llm {
            Some(before) if !llm.is_off() && llm.stays_within(before) => {
                self.allow_llm(session.id, llm)
            }
            _ => self
                .allow_llm(session.id, &LlmOptions::default())
                .and_then(|()| self.unqueue_session(session.id)),
        }
    }

    pub fn mark_understood(&self, id: SessionId, through: UtteranceId) -> Result<()> {
        let sql = "UPDATE sessions SET understood = ? WHERE id = ?";
        self.run(sql, params![through.0, id.0]).map(drop)
    }
}

fn setting(row: &Row) -> rusqlite::Result<Setting> {
    Ok(Setting {
        project: row.get("project")?,
        people: get(row, "people")?,
        objectives: get(row, "objectives")?,
    })
}
