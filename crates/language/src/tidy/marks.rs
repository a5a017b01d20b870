//! Writes out the words that stay, with the punctuation and capitals that they then need.

use super::Fate;
use crate::model::talk::bare;
use crate::text::{among, capitalised};

const NAMES: [(&str, &str); 11] = [
    ("new paragraph", "\n\n"),
    ("new line", "\n"),
    ("newline", "\n"),
    ("full stop", "."),
    ("period", "."),
    ("comma", ","),
    ("question mark", "?"),
    ("exclamation mark", "!"),
    ("exclamation point", "!"),
    ("semicolon", ";"),
    ("colon", ":"),
];
const ENDS: [char; 3] = ['.', '?', '!'];
const PAUSES: [char; 3] = [',', ';', ':'];
/// The comma after these belongs to them, and not to a filler that follows.
const OPENERS: &str = "yes|no|yeah|well|okay|ok|so|hi|hello|thanks|sorry|however|actually";

pub fn write(words: &[&str], fates: &[Fate]) -> String {
    let (mut text, mut at, mut needs_capital) = (String::new(), 0, false);
    while at < words.len() {
        let opens = text.is_empty() || text.ends_with(ENDS) || text.ends_with('\n');
        if let Some((length, mark)) = named(&words[at..], &fates[at..]) {
            if !mark.starts_with('\n') {
                text.truncate(text.trim_end_matches(ENDS).trim_end_matches(PAUSES).len());
            }
            text += mark;
            (at, needs_capital) = (at + length, !mark.ends_with(PAUSES));
        } else if fates[at] == Fate::Dropped {
            let end = (at..words.len())
                .find(|at| fates[*at] != Fate::Dropped)
                .unwrap_or(words.len());
            needs_capital |= opens && words[at].starts_with(char::is_uppercase);
            if !opens {
                close_gap(&mut text, words[end - 1], words.get(end).copied());
            }
            at = end;
        } else {
            text += if text.is_empty() || text.ends_with('\n') {
                ""
            } else {
                " "
            };
            // Not a name such as "iPhone", nor an address.
            let is_plain = !words[at].contains(char::is_uppercase)
                && !words[at].trim_end_matches(ENDS).contains(['.', '@', '/']);
            text += &if std::mem::take(&mut needs_capital) && is_plain {
                capitalised(words[at])
            } else {
                words[at].into()
            };
            at += 1;
        }
    }
    text
}

/// How many words name a mark here, and which.
fn named(words: &[&str], fates: &[Fate]) -> Option<(usize, &'static str)> {
    NAMES
        .into_iter()
        .filter(|_| fates[0] != Fate::Dropped)
        .find_map(|(name, mark)| {
            let length = name.split(' ').count();
            let is_said = words
                .get(..length)?
                .iter()
                .map(|word| bare(word))
                .eq(name.split(' '));
            (is_said && fates[..length].contains(&Fate::Mark)).then_some((length, mark))
        })
}

/// `last` is the last word that was dropped, in mid-sentence.
fn close_gap(text: &mut String, last: &str, next: Option<&str>) {
    let ends = last.ends_with(ENDS)
        && !last.ends_with("..")
        && next.is_none_or(|next| next.starts_with(char::is_uppercase));
    let is_opener = text
        .rsplit(' ')
        .next()
        .is_some_and(|word| among(&bare(word), OPENERS));
    if ends || next.is_none() || last.ends_with(',') && !is_opener {
        text.truncate(text.trim_end_matches(',').len());
    }
    if ends {
        *text += &last[last.len() - 1..];
    }
}
