use hearken_transcript::{Format, read, write};
use proptest::prelude::*;
use protocol::Segment;

const PIECES: &str = "\n|\n\n|\r| |   |:|：|-->|WEBVTT|NOTE|00:01.5|1:02:03|9:30 PM|7|Ana|é|王|<v |<|>|\
                      {\\|}|&#|;|[|]|(|)|**|# |From | to |.|2 minutes|\u{1b}|\n0:01 --> 0:02\n";

fn jumble() -> impl Strategy<Value = String> {
    let piece = prop::sample::select(PIECES.split('|').collect::<Vec<_>>());
    prop::collection::vec(piece, 0..30).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_file_gives_sound_segments_or_an_error(file in jumble()) {
        for segment in read(file.as_bytes()).unwrap_or_default() {
            prop_assert!(0.0 <= segment.start && segment.start <= segment.end);
            prop_assert!(!segment.text.is_empty() && !segment.text.contains(char::is_control));
            prop_assert_ne!(segment.speaker.as_deref(), Some(""));
        }
    }

    #[test]
    fn no_word_of_plain_text_is_lost(file in "(([A-Z]?[a-z]{1,3})( |: |\\. |\n|\n\n)){1,20}") {
        let words = |text: &str| text.replace(|c: char| !c.is_alphabetic(), "");
        let ends_with_label = |line: &str| line.ends_with(": ");
        prop_assume!(!file.lines().any(ends_with_label));
        let written = words(&write(&read(file.as_bytes()).unwrap(), Format::Text));
        let mut letters = written.chars();
        prop_assert!(words(&file).chars().all(|letter| letters.any(|c| c == letter)));
    }

    #[test]
    fn subtitles_read_back_as_they_were_written(text in jumble(), millis in 0..99_000_000u32) {
        let start = f64::from(millis) / 1000.0;
        let text = format!("{text}.");
        let segments = [Segment { text, start, end: start, speaker: Some("Ana".into()), words: vec![] }];
        let vtt = read(write(&segments, Format::Vtt).as_bytes()).unwrap();
        prop_assert_eq!(write(&vtt, Format::Srt), write(&segments, Format::Srt));
        prop_assert_eq!(write(&segments, Format::Srt).matches("-->").count(), 1);
    }
}
