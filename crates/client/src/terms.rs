//! Reads a dictionary from a CSV file: a word on each line, or what is said and then what is written.

use anyhow::{Result, ensure};
use protocol::Term;

const SPOKEN: [&str; 8] = [
    "spoken",
    "said",
    "say",
    "heard",
    "from",
    "trigger",
    "misspelling",
    "shortcut",
];
const WRITTEN: [&str; 9] = [
    "written",
    "write",
    "to",
    "replacement",
    "correction",
    "expansion",
    "word",
    "term",
    "name",
];

pub fn read_terms(bytes: &[u8]) -> Result<Vec<Term>> {
    let (text, _, is_garbled) = encoding_rs::UTF_8.decode(bytes);
    ensure!(
        !is_garbled && !text.contains('\0'),
        "it is not UTF-8 text; save it as \"CSV UTF-8\""
    );
    let read = |separator| {
        let mut reader = csv::ReaderBuilder::new();
        let reader = reader
            .has_headers(false)
            .flexible(true)
            .trim(csv::Trim::All)
            .delimiter(separator)
            .from_reader(text.as_bytes());
        reader.into_records().collect::<Result<Vec<_>, _>>()
    };
    // Spreadsheets differ in their separator. It is the one that splits the most lines.
    let candidates = [b'\t', b';', b',']
        .map(read)
        .into_iter()
        .collect::<Result<Vec<_>, _>>()?;
    let mut rows = candidates
        .into_iter()
        .max_by_key(|rows| rows.iter().filter(|row| row.len() > 1).count())
        .unwrap_or_default();
    rows.retain(|row| {
        row.iter()
            .any(|cell| !cell.is_empty() && !cell.starts_with("```"))
    });

    let column = |row: &csv::StringRecord, names: &[&str]| {
        row.iter()
            .position(|cell| names.contains(&cell.to_lowercase().as_str()))
    };
    let heading = rows.iter().take(5).enumerate().find_map(|(place, row)| {
        let (spoken, written) = (column(row, &SPOKEN), column(row, &WRITTEN)?);
        // In "word, replacement" the word is what is said.
        let second =
            column(row, &WRITTEN[..6]).filter(|second| *second != written && spoken.is_none());
        (place == 0 || spoken.or(second).is_some()).then_some((
            place + 1,
            second.map_or((spoken, written), |second| (Some(written), second)),
        ))
    });
    let (first, (spoken, written)) = heading.unwrap_or((0, (Some(0), 1)));
    let term = |row: &csv::StringRecord| {
        let line = row.position().map_or(0, csv::Position::line);
        let is_plain = heading.is_some() || row.iter().skip(2).all(str::is_empty);
        ensure!(
            is_plain,
            "line {line} has more than two columns; name them \"spoken\" and \"written\" in the first line"
        );
        let cell = |place: Option<usize>| {
            row.get(place?)
                .filter(|cell| !cell.is_empty())
                .map(|cell| cell.replace("\r\n", "\n"))
        };
        Ok(match (cell(spoken), cell(Some(written))) {
            (spoken, Some(written)) => Some(Term { written, spoken }),
            (word, None) => word.map(|written| Term {
                written,
                spoken: None,
            }),
        })
    };
    rows[first..]
        .iter()
        .filter_map(|row| term(row).transpose())
        .collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn pairs(text: &str) -> Vec<String> {
        read_terms(text.as_bytes())
            .unwrap()
            .into_iter()
            .map(|term| format!("{}>{}", term.spoken.unwrap_or_default(), term.written))
            .collect()
    }

    #[test]
    fn it_is_the_same_however_it_was_saved() {
        for text in [
            "Zoë\ncube control,kubectl\n",
            "\u{feff}Spoken;Written\r\n;Zoë\r\n;\r\ncube control;kubectl\r\n",
            "My words\n\nwritten\tspoken\tnote\nZoë\t\t\nkubectl\tcube control\twork",
            "word,replacement\nZoë,\n\"cube control\", kubectl",
        ] {
            assert_eq!(pairs(text), [">Zoë", "cube control>kubectl"], "{text}");
        }
        assert!(
            read_terms(b"a,b,c")
                .unwrap_err()
                .to_string()
                .contains("line 1")
        );
    }

    proptest! {
        #[test]
        fn no_entry_is_empty(text in "[a,;\t\"\n ]{0,30}") {
            prop_assert!(read_terms(text.as_bytes()).unwrap_or_default().iter().all(|term| !term.written.is_empty()));
        }
    }
}
