//! Who is meant by "I", "you" and a name.

use protocol::ME;

use crate::terms::{is_placeholder, words};
use crate::text::Word;

#[derive(Clone, Debug, PartialEq)]
pub enum Owner {
    Speaker,
    Listener,
    Group,
    Named(String),
    /// Someone who is spoken of, and not named.
    Absent,
}

impl Owner {
    /// Of a to-do that names nobody and is not the speaker's. "He'll book it" asks nothing of the listener.
    pub fn unnamed(words: &[Word]) -> Self {
        let opening = words
            .iter()
            .position(|word| word.is("will|he'll|she'll|they'll"));
        let is_addressed = words
            .iter()
            .any(|word| word.is("you|you'll|please|remind|remember|forget|sure"));
        match opening {
            Some(..=3) if !is_addressed => Self::Absent,
            _ => Self::Listener,
        }
    }
}

/// Who takes part in a session.
#[derive(Default)]
pub struct Cast {
    /// The user's name, once they have enrolled.
    pub user: Option<String>,
    /// Names and labels.
    pub speakers: Vec<String>,
}

impl Cast {
    /// What a to-do gives as its owner.
    pub fn resolve(&self, owner: &Owner, speaker: Option<&str>) -> Option<String> {
        let mut others = self
            .speakers
            .iter()
            .map(String::as_str)
            .filter(|other| Some(*other) != speaker);
        let is_alone = self.speakers.len() < 2;
        match owner {
            Owner::Named(name) => {
                let mut known = self
                    .speakers
                    .iter()
                    .chain(&self.user)
                    .filter(|known| words(known).starts_with(&words(name)));
                let first = known
                    .next()
                    .filter(|first| known.all(|other| other == *first));
                Some(self.call(Some(first.unwrap_or(name))))
            }
            Owner::Absent => None,
            Owner::Group if !is_alone => Some("we".into()),
            Owner::Listener if !is_alone => others
                .next()
                .filter(|_| others.next().is_none())
                .map(|only| self.call(Some(only))),
            Owner::Listener => Some(self.call(speaker)).filter(|name| name == ME),
            // Among several voices, one that could not be placed may be anyone's.
            Owner::Speaker if speaker.is_none() && self.speakers.len() > 1 => None,
            Owner::Speaker | Owner::Group => Some(self.call(speaker)),
        }
    }

    /// Until the user has enrolled, a voice that is heard alone is taken for theirs.
    fn call(&self, speaker: Option<&str>) -> String {
        let is_lone_voice =
            |label| self.user.is_none() && self.speakers.len() < 2 && is_placeholder(label);
        let other =
            speaker.filter(|name| self.user.as_deref() != Some(name) && !is_lone_voice(name));
        other.unwrap_or(ME).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn owners(user: Option<&str>, speakers: &[&str]) -> [String; 4] {
        let cast = Cast {
            user: user.map(Into::into),
            speakers: speakers.iter().map(|name| (*name).into()).collect(),
        };
        [
            Owner::Speaker,
            Owner::Listener,
            Owner::Group,
            Owner::Named("Ana".into()),
        ]
        .map(|owner| {
            cast.resolve(&owner, speakers.first().copied())
                .unwrap_or_default()
        })
    }

    #[test]
    fn a_lone_voice_is_the_users_until_they_have_enrolled() {
        assert_eq!(owners(None, &["Speaker 1"]), ["me", "me", "me", "Ana"]);
        assert_eq!(
            owners(Some("Ana"), &["Speaker 1"]),
            ["Speaker 1", "", "Speaker 1", "me"]
        );
    }

    #[test]
    fn what_someone_else_will_do_is_not_the_listeners() {
        let owner = |text| Owner::unnamed(&crate::text::sentences(text).next().unwrap().words);
        assert_eq!(
            ["He'll book it.", "Finance will approve it."].map(owner),
            [Owner::Absent, Owner::Absent]
        );
        assert_eq!(
            ["Will you book it?", "Buy milk."].map(owner),
            [Owner::Listener, Owner::Listener]
        );
    }

    #[test]
    fn you_is_the_other_one_only_among_two() {
        assert_eq!(
            owners(None, &["Ben", "Ana Silva"]),
            ["Ben", "Ana Silva", "we", "Ana Silva"]
        );
        assert_eq!(owners(None, &["Ben", "Cy", "Di"]), ["Ben", "", "we", "Ana"]);
    }
}
