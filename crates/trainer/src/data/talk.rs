//! Disfluent speech with its clean form, and requests to an assistant.

use std::path::Path;

use anyhow::Result;
use language::model::talk::Intent;
use serde::Deserialize;

use super::{Part, ami, json_lines};

#[derive(Deserialize)]
pub struct Pair {
    #[serde(default)]
    meeting: String,
    pub text: String,
    pub clean: String,
}

/// The teams that are kept for testing are those of [`ami::meetings`].
pub fn meeting_pairs(shared: &Path, part: Part) -> Result<Vec<Pair>> {
    let tested = ami::meetings(shared, &[Part::Test])?;
    let part_of = |index: usize, pair: &Pair| match index % 10 {
        _ if tested
            .iter()
            .any(|meeting| meeting.name[..6] == pair.meeting[..6]) =>
        {
            Part::Test
        }
        3 => Part::Tuning,
        _ => Part::Train,
    };
    let rows = json_lines(shared, "ami-disfluency/pairs.jsonl")?
        .into_iter()
        .enumerate();
    Ok(rows
        .filter(|(index, pair)| part_of(*index, pair) == part)
        .map(|(_, pair)| pair)
        .collect())
}

pub fn question_pairs(shared: &Path, part: Part) -> Result<Vec<Pair>> {
    rows(shared, "disfl-qa/pairs.jsonl", part)
}

fn rows<T: serde::de::DeserializeOwned>(shared: &Path, name: &str, part: Part) -> Result<Vec<T>> {
    let rows = json_lines(shared, name)?.into_iter().enumerate();
    Ok(rows
        .filter(|(index, _)| Part::of_row(*index) == part)
        .map(|(_, row)| row)
        .collect())
}

#[derive(Deserialize)]
pub struct Command {
    pub text: String,
    pub intent: String,
}

/// How a set's own intent stands to Hearken's.
#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    Is(Intent),
    Unrelated,
    /// Some of it is a shortcut and some is not, so it teaches and tests nothing.
    Mixed,
}

pub fn clinc(shared: &Path, part: Part) -> Result<Vec<Command>> {
    rows(shared, "clinc150/commands.jsonl", part)
}

pub fn slurp(shared: &Path) -> Result<Vec<Command>> {
    json_lines(shared, "slurp/commands.jsonl")
}

impl Command {
    pub fn meaning(&self) -> Meaning {
        let has = |parts: &str| parts.split('|').any(|part| self.text.contains(part));
        Meaning::Is(match self.intent.as_str() {
            "reminder_update" => Intent::Reminder,
            "timer" => Intent::Timer,
            "change_volume" | "audio_volume_up" | "audio_volume_down" => Intent::Volume,
            "audio_volume_mute" if has("mute") => Intent::Volume,
            "next_song" => Intent::Next,
            "time" => Intent::Time,
            "date" => Intent::Date,
            "todo_list" | "reminder" => Intent::List,
            // Emptying the whole list is no shortcut.
            "todo_list_update"
                if has("everything|all |clear|empty|blank|nuke|wipe|erase my|delete my|entire") =>
            {
                return Meaning::Mixed;
            }
            "todo_list_update"
                if has(" off| from |remove|delete|no longer|anymore|erase|nix|don't need") =>
            {
                Intent::Complete
            }
            "todo_list_update" => Intent::Add,
            "play_music"
                if has("next|resume|continue")
                    || self.text.ends_with("play music")
                    || has("some music|my music|the music") =>
            {
                return Meaning::Mixed;
            }
            "audio_volume_mute" | "datetime_query" | "calendar_set" | "calendar_query"
            | "lists_query" | "lists_remove" | "lists_createoradd" | "music_settings"
            | "music_dislikeness" | "play_podcasts" | "play_audiobook" => return Meaning::Mixed,
            _ => return Meaning::Unrelated,
        })
    }
}
