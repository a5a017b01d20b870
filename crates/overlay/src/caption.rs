//! The running transcript. It belongs to no mode, so that a switch leaves it as it is.

use std::time::{Duration, Instant};

const SILENCE: Duration = Duration::from_secs(10);
/// More bytes than any mode shows.
const LONGEST: usize = 1200;

#[derive(Default)]
pub struct Caption {
    said: String,
    /// The words of the utterance that is under way.
    saying: String,
    clears_at: Option<Instant>,
}

impl Caption {
    pub fn hear_partial(&mut self, text: &str, now: Instant) {
        self.hear_voice(now);
        self.saying = ending(text).into();
        self.clears_at = Some(now + SILENCE);
    }

    pub fn hear_utterance(&mut self, text: &str, now: Instant) {
        self.hear_partial("", now);
        self.said = ending(&format!("{} {text}", self.said)).into();
    }

    /// A voice ends the silence before it has any words.
    pub fn hear_voice(&mut self, now: Instant) {
        self.expire(now);
        self.clears_at = self.clears_at.map(|_| now + SILENCE);
    }

    /// Returns when to call it again.
    pub fn expire(&mut self, now: Instant) -> Option<Instant> {
        if self.clears_at.is_some_and(|time| time <= now) {
            *self = Self::default();
        }
        self.clears_at
    }

    /// What is settled, and what may yet change.
    pub fn parts(&self) -> [&str; 2] {
        [&self.said, &self.saying]
    }

    pub fn text(&self) -> String {
        self.parts().join(" ").trim().into()
    }
}

pub fn ending(text: &str) -> &str {
    text[text.ceil_char_boundary(text.len().saturating_sub(LONGEST))..].trim()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn it_clears_after_ten_seconds_without_a_voice() {
        let (mut caption, start) = (Caption::default(), Instant::now());
        let after = |seconds| start + Duration::from_secs(seconds);
        caption.hear_partial("Good", start);
        caption.hear_utterance("Good morning.", start);
        caption.hear_partial("Shall we", after(1));
        caption.hear_voice(after(9));
        assert_eq!(caption.expire(after(18)), Some(after(19)));
        assert_eq!(caption.text(), "Good morning. Shall we");
        assert_eq!(
            (caption.expire(after(19)), caption.text()),
            (None, String::new())
        );
    }

    proptest! {
        #[test]
        fn it_stays_short_and_ends_with_the_last_words(utterances in
            prop::collection::vec("[a-zé日🙂]{1,200}", 1..30)) {
            let (mut caption, now) = (Caption::default(), Instant::now());
            for text in &utterances {
                caption.hear_utterance(text, now);
                prop_assert!(caption.text().ends_with(text) && caption.text().len() <= LONGEST);
            }
        }
    }
}
