//! The verbs that errands begin with, and their forms.

use std::collections::HashMap;
use std::sync::LazyLock;

/// From each listed form to its base. A line of the file is `base` or `base:past:participle`.
static FORMS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let forms = |entry: &'static str| {
        entry
            .split(':')
            .map(move |form| (form, entry.split(':').next().unwrap_or(form)))
    };
    include_str!("words/verbs.txt")
        .split_whitespace()
        .flat_map(forms)
        .collect()
});

/// "Send" for "sent". Any word that is no irregular form stays as it is.
pub fn regular(word: &str) -> &str {
    FORMS.get(word).unwrap_or(&word)
}

/// The base of a listed verb, from any form but the third person's.
pub fn base(word: &str) -> Option<&'static str> {
    let listed = |form: &str| FORMS.get(form).copied();
    listed(word).or_else(|| {
        let root = word
            .strip_suffix("ing")
            .or_else(|| word.strip_suffix("ed"))?;
        let shorter = &root[..root.floor_char_boundary(root.len().saturating_sub(1))];
        let is_doubled = shorter.ends_with(&root[shorter.len()..]);
        (listed(&format!("{root}e")).or_else(|| listed(root)))
            .or_else(|| listed(shorter).filter(|_| is_doubled))
            .or_else(|| listed(&format!("{}y", root.strip_suffix('i')?)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_leads_to_the_base() {
        let bases = ["getting", "making", "emptied", "rang", "filling", "booked"].map(base);
        assert_eq!(
            bases.map(Option::unwrap),
            ["get", "make", "empty", "ring", "fill", "book"]
        );
        assert_eq!(
            ["hearing", "ring", "ed", "é"].map(base),
            [None, Some("ring"), None, None]
        );
    }
}
