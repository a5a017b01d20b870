//! Tells the voices of a session apart as they speak, and recognises the named ones.
//!
//! Naming a stranger is much worse than not naming a friend. So a name needs more likeness than
//! joining a voice does, and more speech, and must have no close rival.

use serde::{Deserialize, Serialize};

use crate::Print;

/// Once a room has this many, an unlike voice is unknown.
pub const MOST_VOICES: usize = 12;
/// The least speech that a person's print should rest on.
pub const ENROLMENT_SECONDS: f32 = 6.0;

/// The seconds of speech that it takes to join a voice, to become one, and to be named.
const TO_JOIN: f32 = 0.7;
const TO_FOUND: f32 = 2.0;
const TO_BE_NAMED: f32 = 3.0;
/// The likeness from which a turn joins a voice. Chance matters less in longer speech, so the bar
/// rises from the first figure to the second, which holds from `SURE` seconds on.
const SAME_VOICE: [f32; 2] = [0.72, 0.84];
const SURE: f32 = 6.0;
/// A turn that misses the bar by no more than this is neither that voice nor a new one.
const DOUBT: f32 = 0.08;
/// The likeness from which a voice is a person's.
const SAME_PERSON: f32 = 0.88;
/// How far that person must be ahead of any other.
const LEAD: f32 = 0.04;

/// One of a session's voices, with the print of all that it has said.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Voice {
    pub id: i64,
    pub print: Print,
}

/// A print of a named person. They may have several, as from different microphones.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Person {
    pub id: i64,
    pub print: Print,
}

/// Whose a turn is. `person` is who that voice now sounds like, judged afresh on all its speech.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Speaker {
    /// Too short or too doubtful to tell, or one voice too many.
    Unknown,
    /// The voice's print has this turn merged in.
    Known {
        voice: Voice,
        person: Option<i64>,
    },
    New {
        print: Print,
        person: Option<i64>,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Room {
    voices: Vec<Voice>,
    people: Vec<Person>,
}

impl Room {
    pub fn new(voices: Vec<Voice>, people: Vec<Person>) -> Self {
        Self { voices, people }
    }

    pub fn voices(&self) -> &[Voice] {
        &self.voices
    }

    /// Says whose turn this is, and changes nothing: the caller stores that, then [`Self::keep`]s it.
    pub fn place(&self, turn: &Print) -> Speaker {
        let fits = self
            .voices
            .iter()
            .map(|voice| (voice, fit(&voice.print, turn)));
        match fits.max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((voice, 0.0..)) if turn.seconds() >= TO_JOIN => {
                let print = voice.print.merge(turn);
                Speaker::Known {
                    person: self.recognise(&print),
                    voice: Voice {
                        id: voice.id,
                        print,
                    },
                }
            }
            Some((_, fit)) if fit >= -DOUBT => Speaker::Unknown,
            _ if turn.seconds() >= TO_FOUND && self.voices.len() < MOST_VOICES => Speaker::New {
                person: self.recognise(turn),
                print: turn.clone(),
            },
            _ => Speaker::Unknown,
        }
    }

    /// Adds a voice, or replaces the one with its id.
    pub fn keep(&mut self, voice: Voice) {
        match self.voices.iter_mut().find(|known| known.id == voice.id) {
            Some(known) => *known = voice,
            None => self.voices.push(voice),
        }
    }

    /// Places a turn and keeps the outcome, for a caller with no ids of its own: a new voice gets
    /// the next number from 1. Returns the voice's id and the person's.
    pub fn hear(&mut self, turn: &Print) -> Option<(i64, Option<i64>)> {
        let (voice, person) = match self.place(turn) {
            Speaker::Unknown => return None,
            Speaker::Known { voice, person } => (voice, person),
            Speaker::New { print, person } => {
                let id = self.voices.iter().map(|voice| voice.id).max().unwrap_or(0) + 1;
                (Voice { id, print }, person)
            }
        };
        let id = voice.id;
        self.keep(voice);
        Some((id, person))
    }

    /// The person whose voice this is, if that is beyond reasonable doubt.
    pub fn recognise(&self, print: &Print) -> Option<i64> {
        let likenesses = self
            .people
            .iter()
            .filter(|person| person.print.seconds().min(print.seconds()) >= TO_BE_NAMED)
            .map(|person| (person.id, person.print.likeness(print)));
        let (id, best) = likenesses.clone().max_by(|a, b| a.1.total_cmp(&b.1))?;
        let mut rivals = likenesses.filter(|(other, _)| *other != id);
        (best >= SAME_PERSON && rivals.all(|(_, rival)| best - rival >= LEAD)).then_some(id)
    }
}

/// By how much a turn clears the bar for joining a voice.
fn fit(voice: &Print, turn: &Print) -> f32 {
    let [low, high] = SAME_VOICE;
    let sureness = (voice.seconds().min(turn.seconds()) / SURE).min(1.0);
    voice.likeness(turn) - (low + (high - low) * sureness)
}

/// The print of whoever speaks most in these turns.
pub fn main_voice(turns: &[Print]) -> Option<Print> {
    let mut room = Room::default();
    for turn in turns {
        room.hear(turn);
    }
    let prints = room.voices.into_iter().map(|voice| voice.print);
    prints.max_by(|a, b| a.seconds().total_cmp(&b.seconds()))
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::print::tests::{any_print, voice};

    fn knowing(prints: impl IntoIterator<Item = (i64, Print)>) -> Room {
        let people = prints.into_iter().map(|(id, print)| Person { id, print });
        Room::new(Vec::new(), people.collect())
    }

    #[test]
    fn a_short_turn_joins_a_voice_but_never_founds_one() {
        let mut room = Room::default();
        assert_eq!(room.hear(&voice(0, 1.0)), None);
        assert_eq!(room.hear(&voice(0, 4.0)), Some((1, None)));
        assert_eq!(room.hear(&voice(0, 1.0)), Some((1, None)));
        assert_eq!(room.hear(&voice(0, 0.3)), None);
        assert_eq!(room.hear(&voice(1, 1.0)), None);
        assert_eq!(room.voices()[0].print.seconds(), 5.0);
    }

    #[test]
    fn a_doubtful_turn_gets_no_voice_and_no_name() {
        let mut room = knowing([(7, voice(0, 20.0))]);
        assert_eq!(room.hear(&voice(0, 20.0)), Some((1, Some(7))));
        assert_eq!(room.hear(&voice(0, 4.0).merge(&voice(1, 8.0))), None);
        assert_eq!(room.voices().len(), 1);
    }

    #[test]
    fn a_friend_is_named_once_they_have_said_enough() {
        let mut room = knowing([(7, voice(0, 20.0)), (7, voice(0, 9.0))]);
        assert_eq!(room.hear(&voice(0, 2.5)), Some((1, None)));
        assert_eq!(room.hear(&voice(0, 2.5)), Some((1, Some(7))));
        assert_eq!(room.hear(&voice(1, 30.0)), Some((2, None)));
    }

    #[test]
    fn a_voice_that_fits_two_people_is_neither() {
        let room = knowing([(7, voice(0, 20.0)), (8, voice(0, 25.0))]);
        assert_eq!(room.recognise(&voice(0, 10.0)), None);
    }

    #[test]
    fn a_crowd_fills_the_room_and_no_more() {
        let mut room = Room::default();
        let placed = (0..40).filter_map(|number| room.hear(&voice(number, 5.0)));
        assert_eq!(placed.count(), MOST_VOICES);
        assert_eq!(room.hear(&voice(2, 5.0)), Some((3, None)));
    }

    #[test]
    fn an_interruption_stays_out_of_an_enrolment() {
        let print = main_voice(&[voice(1, 3.0), voice(0, 4.0), voice(0, 4.0)]).unwrap();
        assert!(print.seconds() == 8.0 && print.similarity(&voice(0, 1.0)) > 0.999);
    }

    proptest! {
        #[test]
        fn distinct_people_get_one_voice_each_and_only_their_own_name(
            turns in vec((0..6_usize, 2.5..9.0_f32), 1..60),
        ) {
            let mut room = knowing((0..3).map(|number| (number as i64, voice(number, 20.0))));
            let mut seen = Vec::new();
            for (number, seconds) in turns {
                if !seen.contains(&number) {
                    seen.push(number);
                }
                let (id, person) = room.hear(&voice(number, seconds)).unwrap();
                prop_assert_eq!(seen[id as usize - 1], number);
                prop_assert!(person.is_none_or(|person| person == number as i64));
            }
            prop_assert_eq!(room.voices().len(), seen.len());
        }

        #[test]
        fn voices_are_bounded_and_hold_exactly_the_placed_speech(turns in vec(any_print(), 0..80)) {
            let mut room = Room::default();
            let placed = turns.iter().filter(|turn| room.hear(turn).is_some());
            let placed: f32 = placed.map(Print::seconds).sum();
            let held: f32 = room.voices().iter().map(|voice| voice.print.seconds()).sum();
            prop_assert!(room.voices().len() <= MOST_VOICES && (placed - held).abs() < 0.01);
        }

        #[test]
        fn a_room_rebuilt_from_storage_answers_the_same(
            people in vec(any_print(), 0..4),
            turns in vec(any_print(), 0..30),
        ) {
            let mut room = knowing((0..).zip(people));
            for turn in turns {
                let stored = room.voices().iter().rev().map(|voice| Voice {
                    id: voice.id,
                    print: Print::from_bytes(&voice.print.to_bytes()).unwrap(),
                });
                let rebuilt = Room::new(stored.collect(), room.people.clone());
                prop_assert_eq!(rebuilt.place(&turn), room.place(&turn));
                room.hear(&turn);
            }
        }
    }
}
