//! The lines of a file that have something on them.
//!
//! Editors add and drop blank lines freely, so a blank line is a hint and never a requirement.

pub struct Line<'a> {
    /// Counted from one, as an editor shows it.
    pub number: usize,
    pub text: &'a str,
    /// True for the first line too.
    pub after_blank: bool,
}

pub fn lines(text: &str) -> Vec<Line<'_>> {
    let mut lines: Vec<Line> = Vec::new();
    for (number, text) in (1..).zip(text.lines()) {
        let text = text.trim_matches(|c| is_blank(c) || c == '\u{feff}');
        if !text.is_empty() {
            let after_blank = lines.last().is_none_or(|last| last.number + 1 < number);
            lines.push(Line {
                number,
                text,
                after_blank,
            });
        }
    }
    lines
}

/// The text on one line, with single spaces and nothing that a terminal would act on.
pub fn flatten(text: &str) -> String {
    let words: Vec<_> = text.split(is_blank).filter(|w| !w.is_empty()).collect();
    words.join(" ")
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() || c.is_control()
}
