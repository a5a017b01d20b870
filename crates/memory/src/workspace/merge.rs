//! Brings a file up to date without touching what the user did to it.
//!
//! A line belongs to Hearken only while it reads exactly as Hearken last wrote it. Any other line
//! stays where it is, and one that the user deleted does not come back.

use std::collections::{HashMap, HashSet};

/// What an editor may change without being asked.
fn plain(line: &str) -> &str {
    line.trim_start_matches('\u{feff}').trim_end()
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(plain).filter(|line| !line.is_empty())
}

/// `current`, changed in the way that `before` was to make `after`.
pub fn merge(before: &str, current: &str, after: &str) -> String {
    if current == before {
        return after.into();
    }
    let [old, present, new] =
        [before, current, after].map(|text| lines(text).collect::<HashSet<_>>());
    // Each new line goes below the nearest one above it that is still there.
    let mut additions: HashMap<Option<&str>, Vec<&str>> = HashMap::new();
    let (mut anchor, mut above) = (None, "-");
    for line in after.lines().map(plain) {
        if present.contains(line) {
            anchor = Some(line);
        } else if !line.is_empty() && !old.contains(line) {
            additions
                .entry(anchor)
                .or_default()
                .extend(above.is_empty().then_some("").into_iter().chain([line]));
        }
        above = line;
    }

    let ending = if current.contains("\r\n") {
        "\r\n"
    } else {
        "\n"
    };
    let mut merged = String::new();
    let mut add = |merged: &mut String, anchor| {
        for line in additions.remove(&anchor).unwrap_or_default() {
            let is_open = !merged.is_empty() && !merged.ends_with('\n');
            merged.extend([if is_open { ending } else { "" }, line, ending]);
        }
    };
    for line in current.split_inclusive('\n') {
        if !old.contains(plain(line)) || new.contains(plain(line)) {
            merged.push_str(line);
            add(&mut merged, Some(plain(line)));
        }
    }
    // Above, they could break the user's front matter.
    add(&mut merged, None);
    merged
}

/// The paragraphs and list items of `current` that the user wrote, without their marks.
pub fn own_paragraphs(generated: &str, current: &str) -> Vec<String> {
    let generated: HashSet<_> = lines(generated).collect();
    let (mut paragraphs, mut is_open) = (Vec::<String>::new(), false);
    for line in body(current).lines().map(plain) {
        let is_own = !line.is_empty() && !generated.contains(line);
        let text = unmarked(line);
        match paragraphs.last_mut() {
            Some(last) if is_own && is_open && text == line.trim_start() => {
                last.extend([" ", text])
            }
            _ if is_own => paragraphs.push(text.into()),
            _ => {}
        }
        is_open = is_own && !line.starts_with('#');
    }
    paragraphs.retain(|text| text.contains(char::is_alphanumeric));
    paragraphs
}

fn unmarked(line: &str) -> &str {
    let is_mark = |mark: &str| {
        let number = mark
            .strip_suffix(['.', ')'])
            .is_some_and(|number| number.parse::<u8>().is_ok());
        number || mark.chars().all(|letter| "#>-*+".contains(letter))
    };
    match line.trim_start().split_once(' ') {
        Some((mark, rest)) if is_mark(mark) => rest.trim_start(),
        _ => line.trim_start(),
    }
}

/// The front matter, and what follows it.
fn split(text: &str) -> Option<(&str, &str)> {
    let rest = text.trim_start_matches('\u{feff}').strip_prefix("---")?;
    let (front, body) = rest.split_once("\n---")?;
    // Two rules with prose between them are no front matter.
    let first = lines(front).next()?.split_once(':')?.0;
    (!first.contains(' ')).then_some((front, body))
}

pub fn body(text: &str) -> &str {
    split(text).map_or(text, |(_, body)| body)
}

/// A value from the front matter.
pub fn field<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let mut fields = split(text)?
        .0
        .lines()
        .filter_map(|line| line.split_once(':'));
    let (_, value) = fields.find(|(key, _)| key.trim() == name)?;
    Some(value.trim().trim_matches(['"', '\'']))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::subsequence;

    use super::*;

    #[test]
    fn an_edit_and_an_update_both_hold() {
        let before = "# Day\n\n- one\n- two\n- three\n";
        let current = "\u{feff}# Day\r\n\r\n- one, as I see it\r\n- three\r\nMine";
        let after = "# Day\n\n- two\n- three\n- four\n\n## More\n\n- five\n";
        let merged = "\u{feff}# Day\r\n\r\n- one, as I see it\r\n- three\r\n- four\r\n\r\n## More\r\n\r\n- five\r\nMine";
        assert_eq!(merge(before, current, after), merged);
    }

    #[test]
    fn only_the_users_text_makes_paragraphs() {
        let current = "---\ntype: user\n---\n# Boiler\nIt was serviced\nin May.\n- ours\n- A list\n  item\n2. Two\n";
        let expected = ["Boiler", "It was serviced in May.", "A list item", "Two"];
        assert_eq!(own_paragraphs("- ours", current), expected);
        assert_eq!(field(current, "type"), Some("user"));
    }

    const OURS: [&str; 6] = ["# a", "- b", "- c", "## d", "- e", "- f"];

    proptest! {
        #[test]
        fn the_user_always_wins(
            before in subsequence(&OURS[..], 0..=6),
            after in subsequence(&OURS[..], 0..=6),
            deleted in subsequence(&OURS[..], 0..3),
            written in prop::collection::vec(("mine [a-z]{1,3}", 0..7_usize), 0..3),
        ) {
            let mut current: Vec<_> = before.iter().copied().filter(|line| !deleted.contains(line)).collect();
            for (line, at) in &written {
                current.insert(current.len().min(*at), line);
            }
            let merged = merge(&before.join("\n"), &current.join("\n"), &after.join("\n"));
            let own = |line: &&str| line.starts_with("mine");
            prop_assert!(merged.lines().filter(own).eq(current.iter().copied().filter(own)));
            for line in OURS {
                let wanted = after.contains(&line) && !(before.contains(&line) && deleted.contains(&line));
                prop_assert_eq!(merged.lines().filter(|other| *other == line).count(), usize::from(wanted));
            }
        }
    }
}
