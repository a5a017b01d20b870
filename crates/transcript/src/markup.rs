//! Removes the markup of subtitles, Markdown and terminals.
//!
//! People say "x < y" and "R&D", so only tags and entities that are known are markup.

use crate::speakers::LONGEST_LABEL;

const STYLES: &str = "b br c em font i lang rt ruby s span strong u v";
const LONGEST_ENTITY: usize = 10;

/// A run of a cue's text, and the `<v Name>` tag that opened it.
#[derive(Default)]
pub struct Run {
    pub voice: Option<String>,
    pub text: String,
}

/// Splits one line of a cue at its voice tags, and drops all styling.
pub fn runs(line: &str) -> Vec<Run> {
    let mut runs = Vec::new();
    let mut run = Run::default();
    let mut rest = line;
    while let Some(at) = rest.find(['<', '{']) {
        run.text += &unescape(&rest[..at]);
        rest = &rest[at..];
        let Some(inside) = tag(rest) else {
            run.text += &rest[..1];
            rest = &rest[1..];
            continue;
        };
        rest = &rest[inside.len() + 2..];
        if let Some(name) = voice(inside) {
            runs.push(std::mem::take(&mut run));
            run.voice = Some(unescape(name));
        } else if inside.starts_with("br") {
            run.text.push(' ');
        }
    }
    run.text += &unescape(rest);
    runs.push(run);
    runs.retain(|run| run.voice.is_some() || !run.text.trim().is_empty());
    runs
}

/// The inside of the `<i>`, `<00:01.500>` or `{\an8}` that opens `text`.
fn tag(text: &str) -> Option<&str> {
    let text = &text[..text.floor_char_boundary(2 * LONGEST_LABEL)];
    if text.starts_with("{\\") {
        return Some(text[1..].split_once('}')?.0);
    }
    let (inside, _) = text.strip_prefix('<')?.split_once('>')?;
    let name = inside.trim_matches('/').split([' ', '.']).next()?;
    let is_style = STYLES.split(' ').any(|s| s.eq_ignore_ascii_case(name));
    (is_style || crate::stamp::seconds(inside).is_some()).then_some(inside)
}

fn voice(tag: &str) -> Option<&str> {
    let (kind, name) = tag.split_once(' ').unwrap_or((tag, ""));
    (kind == "v" || kind.starts_with("v.")).then_some(name.trim())
}

fn unescape(text: &str) -> String {
    let mut pieces = text.split('&');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let known = piece
            .split_once(';')
            .filter(|(name, _)| name.len() <= LONGEST_ENTITY)
            .and_then(|(name, rest)| Some((entity(name)?, rest)));
        let (character, rest) = known.unwrap_or(('&', piece));
        plain.push(character);
        plain.push_str(rest);
    }
    plain
}

fn entity(name: &str) -> Option<char> {
    match name {
        "amp" => Some('&'),
        "lt" => Some('<'),
        "gt" => Some('>'),
        "quot" => Some('"'),
        "apos" => Some('\''),
        "nbsp" => Some(' '),
        "lrm" => Some('\u{200e}'),
        "rlm" => Some('\u{200f}'),
        _ => {
            let number = name.strip_prefix('#')?;
            let code = match number.strip_prefix(['x', 'X']) {
                Some(hex) => u32::from_str_radix(hex, 16),
                None => number.parse(),
            };
            char::from_u32(code.ok()?)
        }
    }
}

/// Drops the colour codes of a transcript that was saved from a terminal.
pub fn uncolour(text: &str) -> String {
    let mut pieces = text.split("\u{1b}[");
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let after_numbers = piece.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';');
        plain.push_str(after_numbers.strip_prefix('m').unwrap_or(piece));
    }
    plain
}

/// A line of text with its Markdown taken off.
pub struct Unmarked {
    pub text: String,
    pub is_heading: bool,
    pub is_bullet: bool,
}

pub fn unmark(line: &str) -> Unmarked {
    let after_hashes = line.trim_start_matches('#');
    let is_heading = line.starts_with('#') && after_hashes.starts_with(' ');
    let bullet = ["- ", "* ", "• ", "> ", ">> "]
        .iter()
        .find_map(|bullet| line.strip_prefix(bullet));
    let text = if is_heading {
        // Google Docs adds an anchor to each heading.
        after_hashes.split(" {#").next().unwrap_or_default()
    } else {
        bullet.unwrap_or(line)
    };

    let mut text = text.trim().trim_end_matches('\\').to_owned();
    if text.starts_with("**") || text.contains(":**") || text.contains("**:") {
        text = text.replace("**", "");
    }
    for mark in ['-', '.', '!', '[', ']', '_', '\''] {
        if text.contains('\\') {
            text = text.replace(&format!("\\{mark}"), &mark.to_string());
        }
    }
    Unmarked {
        text: text.trim().to_owned(),
        is_heading,
        is_bullet: bullet.is_some(),
    }
}
