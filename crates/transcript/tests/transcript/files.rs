use std::path::Path;

use hearken_transcript::{Error, Format, MAX_BYTES, is_transcript, read, write};
use protocol::Segment;

#[test]
fn extensions_match_in_any_case() {
    assert!(is_transcript(Path::new("a/Call.VTT")));
    assert!(!is_transcript(Path::new("txt")));
    assert!(!is_transcript(Path::new("call.m4a")));
}

#[test]
fn line_endings_and_byte_order_marks_change_nothing() {
    let file = "\u{feff}WEBVTT\n\n00:01.000 --> 00:02.000\nZoë: Hello.\n";
    let utf16 = file.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let plain = read(&file.as_bytes()[3..]).unwrap();
    for bytes in [
        file.replace('\n', "\r\n").into(),
        file.replace('\n', "\r").into(),
        utf16,
    ] {
        let bytes: Vec<u8> = bytes;
        assert_eq!(read(&bytes).unwrap(), plain);
    }
}

#[test]
fn hard_spaces_split_accents_and_colour_codes_change_nothing() {
    let file = "00:01.0 --> 00:02.0\n\u{1b}[1;32m<v\u{a0}Zoe\u{308}>Hello.\u{1b}[0m";
    assert_eq!(crate::heard(file), ["1-2|Zoë|Hello."]);
}

#[test]
fn a_file_without_speech_is_an_error() {
    for file in ["", " \n\n", "WEBVTT\n"] {
        assert_eq!(read(file.as_bytes()), Err(Error::Empty));
    }
}

#[test]
fn errors_name_the_line() {
    let message = |bytes: &[u8]| read(bytes).unwrap_err().to_string();
    assert!(message(b"Hello.\nZo\xeb: Hi.").starts_with("line 2 is not valid UTF-8"));
    assert!(message(b"PK\x03\x04\0\0\xff").starts_with("line 1 is not plain text"));
    assert!(message(b"WEBVTT\n\n00:01.0 --> 00:0x\nHi.").starts_with("line 3 has a cue time"));
}

#[test]
fn an_oversized_file_is_refused() {
    assert_eq!(read(&vec![0; MAX_BYTES as usize + 1]), Err(Error::TooLarge));
}

#[test]
fn written_text_stays_inside_its_cue() {
    let segments = [Segment {
        text: "a <b> &\n\nc --> d".into(),
        start: 59.9996,
        end: 3661.5,
        speaker: Some("Ana".into()),
        words: Vec::new(),
    }];
    assert_eq!(write(&segments, Format::Text), "Ana: a <b> & c --> d\n");
    assert_eq!(
        write(&segments, Format::Srt),
        "1\n00:01:00,000 --> 01:01:01,500\nAna: a <b> & c → d\n\n"
    );
    assert_eq!(
        write(&segments, Format::Vtt),
        "WEBVTT\n\n00:01:00.000 --> 01:01:01.500\n<v Ana>a &lt;b&gt; &amp; c --&gt; d</v>\n\n"
    );
}
