//! People, their voices, and where they are mentioned.

use protocol::{ME, Person, SessionId, UtteranceId, Voice, VoiceId};
use rusqlite::{Params, params};

use crate::column::{count, optional};
use crate::{Batch, Error, Reader, Result};

pub struct StoredPrint {
    pub voice: VoiceId,
    pub person: Option<String>,
    pub bytes: Vec<u8>,
}

impl Reader {
    pub fn people(&self) -> Result<Vec<Person>> {
        self.rows(include_str!("sql/people.sql"), [], |row| {
            Ok(Person {
                name: row.get("name")?,
                is_owner: row.get("is_owner")?,
                has_voice: row.get("has_voice")?,
                utterances: count(row, "utterances")?,
                mentions: count(row, "mentions")?,
                sessions: count(row, "sessions")?,
                last: optional(row, "last")?,
            })
        })
    }

    /// The known person who is meant by a whole or a first name.
    pub fn person(&self, name: &str) -> Result<String> {
        let sql = "SELECT name FROM people WHERE name >= ?1 AND name < ?1 || '!' ORDER BY name";
        match &self.values::<String>(sql, [name.trim()])?[..] {
            [] => Err(Error::NoSuchPerson(name.into())),
            [only] => Ok(only.clone()),
            [first, ..] if first.len() == name.trim().len() => Ok(first.clone()),
            several => Err(Error::SeveralPeople(name.into(), several.join(", "))),
        }
    }

    pub fn owner(&self) -> Result<Option<String>> {
        self.value("SELECT max(name) FROM people WHERE is_owner", [])
    }

    /// The names of those who have spoken.
    pub fn speakers(&self) -> Result<Vec<String>> {
        self.values(
            "SELECT name FROM people WHERE EXISTS (SELECT * FROM utterances WHERE speaker = name)",
            [],
        )
    }

    /// Names and labels alike.
    pub fn speakers_in(&self, session: SessionId) -> Result<Vec<String>> {
        self.values(
            "SELECT DISTINCT speaker FROM utterances WHERE session = ? AND speaker IS NOT NULL",
            [session.0],
        )
    }

    /// Without a session, those that have no name.
    pub fn voices(&self, session: Option<SessionId>) -> Result<Vec<Voice>> {
        self.voices_where(
            "AND (session = ?1 OR ?1 IS NULL AND person IS NULL)",
            [session.map(|id| id.0)],
        )
    }

    /// The latest that have no name, the latest first.
    pub fn nameless_voices(&self, limit: u32) -> Result<Vec<Voice>> {
        let latest =
            "AND id IN (SELECT id FROM voices WHERE person IS NULL ORDER BY id DESC LIMIT ?)";
        Ok(self
            .voices_where(latest, [limit])?
            .into_iter()
            .rev()
            .collect())
    }

    fn voices_where(&self, rest: &str, parameters: impl Params) -> Result<Vec<Voice>> {
        self.rows(
            &format!("{} {rest} ORDER BY id", include_str!("sql/voices.sql")),
            parameters,
            |row| {
                Ok(Voice {
                    id: VoiceId(row.get("id")?),
                    session: SessionId(row.get("session")?),
                    label: row.get("label")?,
                    person: row.get("person")?,
                    utterances: count(row, "utterances")?,
                    sample: row.get("sample")?,
                })
            },
        )
    }

    /// Those of a session's voices or, without one, those that the user has named.
    pub fn prints(&self, session: Option<SessionId>) -> Result<Vec<StoredPrint>> {
        let among = if session.is_some() {
            "session = ?"
        } else {
            "is_confirmed AND ? IS NULL"
        };
        let sql = format!("SELECT * FROM voices WHERE {among} AND print IS NOT NULL ORDER BY id");
        self.rows(&sql, [session.map(|id| id.0)], |row| {
            Ok(StoredPrint {
                voice: VoiceId(row.get("id")?),
                person: row.get("person")?,
                bytes: row.get("print")?,
            })
        })
    }

    /// Its person's name, or else its label.
    pub fn speaker_of(&self, voice: VoiceId) -> Result<String> {
        let sql = "SELECT coalesce(person, label) FROM voices WHERE id = ?";
        self.row(sql, [voice.0], |row| row.get(0))?
            .ok_or(Error::NoSuchVoice(voice.0))
    }
}

impl Batch<'_> {
    /// A transcript's "Speaker 2" is a voice that can be named. Any other speaker is a person.
    pub(crate) fn place_speaker(
        &self,
        session: SessionId,
        name: &str,
    ) -> Result<(Option<VoiceId>, Option<String>)> {
        if !language::is_placeholder(name) {
            return Ok((None, Some(self.meet(name)?)));
        }
        let sql = "SELECT max(id) FROM voices WHERE session = ? AND label = ?";
        let voice = match self.value(sql, params![session.0, name])? {
            Some(known) => VoiceId(known),
            None => VoiceId(self.insert(
                "INSERT INTO voices (session, label) VALUES (?, ?)",
                params![session.0, name],
            )?),
        };
        Ok((Some(voice), Some(self.speaker_of(voice)?)))
    }

    /// Returns the name as it is already spelt, if it is known.
    fn meet(&self, name: &str) -> Result<String> {
        self.run("INSERT OR IGNORE INTO people (name) VALUES (?)", [name])?;
        self.value("SELECT name FROM people WHERE name = ?", [name])
    }

    pub fn mention(&self, utterance: UtteranceId, name: &str) -> Result<()> {
        let name = self.person(name).or_else(|_| self.meet(name))?;
        self.run(
            "INSERT OR IGNORE INTO mentions VALUES (?, ?)",
            params![utterance.0, name],
        )
        .map(drop)
    }

    pub fn add_voice(&self, session: SessionId) -> Result<VoiceId> {
        let sql = "INSERT INTO voices (session, label)
            SELECT ?1, 'Speaker ' || (coalesce(max(CAST(substr(label, 9) AS INTEGER)), 0) + 1) FROM voices WHERE session = ?1";
        self.insert(sql, [session.0]).map(VoiceId)
    }

    pub fn set_print(&self, voice: VoiceId, print: &[u8]) -> Result<()> {
        self.run(
            "UPDATE voices SET print = ? WHERE id = ?",
            params![print, voice.0],
        )
        .map(drop)
    }

    /// Gives a voice the name that it now sounds like, or none, unless the user has named it.
    pub fn recognise_voice(&self, voice: VoiceId, name: Option<&str>) -> Result<()> {
        let sql = "SELECT NOT is_confirmed AND person IS NOT ? FROM voices WHERE id = ?";
        if self.value(sql, params![name, voice.0])? {
            self.rename(voice, name)
        } else {
            Ok(())
        }
    }

    /// Gives a voice the name that the user says it has.
    pub fn name_voice(&self, voice: VoiceId, name: &str, is_owner: bool) -> Result<String> {
        let name = self.meet(name)?;
        if is_owner {
            self.run("UPDATE people SET is_owner = name = ?", [&name])?;
        }
        self.rename(voice, Some(&name))?;
        self.run("UPDATE voices SET is_confirmed = 1 WHERE id = ?", [voice.0])?;
        Ok(name)
    }

    pub fn enrol(&self, name: &str, is_owner: bool, print: &[u8]) -> Result<String> {
        let sql = "INSERT INTO voices (label, print) VALUES ('', ?)";
        self.name_voice(VoiceId(self.insert(sql, [print])?), name, is_owner)
    }

    /// What it said, and the to-dos that it took on, follow the name.
    fn rename(&self, voice: VoiceId, person: Option<&str>) -> Result<()> {
        let before = self.speaker_of(voice)?;
        self.run(
            "UPDATE voices SET person = ? WHERE id = ?",
            params![person, voice.0],
        )?;
        let name = self.speaker_of(voice)?;
        let owner = if self.owner()?.as_ref() == Some(&name) {
            ME
        } else {
            &name
        };
        let theirs = "UPDATE remarks SET owner = ?3 FROM utterances, voices
            WHERE voices.id = ?1 AND utterances.session = voices.session AND utterances.id = utterance
                AND (owner = ?2 AND (voice = ?1 OR ?2 = label) OR owner = ?4 AND voice = ?1)";
        self.run(theirs, params![voice.0, before, owner, ME])?;
        let session = "INSERT INTO stale SELECT 'task', task FROM remarks JOIN utterances ON utterances.id = utterance
            WHERE session = (SELECT session FROM voices WHERE id = ?) AND owner = ?";
        self.run(session, params![voice.0, owner])?;
        self.run(
            "UPDATE utterances SET speaker = ? WHERE voice = ?",
            params![name, voice.0],
        )
        .map(drop)
    }

    /// One person's, or everyone's. What they said keeps its speaker.
    pub fn delete_prints(&self, person: Option<&str>) -> Result<()> {
        let whose = "(?1 IS NULL OR person = ?1)";
        self.run(
            &format!(
                "INSERT INTO stale SELECT 'person', person FROM voices
                WHERE person IS NOT NULL AND {whose}"
            ),
            [person],
        )?;
        self.run(
            &format!("DELETE FROM voices WHERE session IS NULL AND {whose}"),
            [person],
        )?;
        self.run(
            &format!("UPDATE voices SET print = NULL WHERE {whose}"),
            [person],
        )?;
        self.set(crate::Switch::Unscrubbed, true)
    }
}
