use crate::heard;

#[test]
fn zoom_cues_name_their_speakers() {
    let file = "WEBVTT\n\n1\n00:00:01.000 --> 00:00:02.500\nOkafor, Ben (Acme): Ready?\n\n\
                2\n00:00:03.000 --> 00:00:04.000\nzoë's iPad: Note: not yet.\n";
    assert_eq!(
        heard(file),
        [
            "1-2.5|Okafor, Ben (Acme)|Ready?",
            "3-4|zoë's iPad|Note: not yet."
        ]
    );
}

#[test]
fn teams_cues_have_voices_identifiers_and_entities() {
    let file = "WEBVTT\n\n7c1e-44aa/9-0\n0:0:3.5 --> 0:0:5.250\n<v Ren&#233;e Roy>Ask R&amp;D\n\
                for it.</v>\n\n7c1e-44aa/9-1\n00:06.000 --> 00:07.000 align:start\n\
                <v.loud Ben>Paris: <i>yes</i>, if 1 < 2.</v> <v 王芳>好。</v>\n";
    assert_eq!(
        heard(file),
        [
            "3.5-5.25|Renée Roy|Ask R&D for it.",
            "6-7|Ben|Paris: yes, if 1 < 2.",
            "6-7|王芳|好。"
        ]
    );
}

#[test]
fn a_name_may_have_the_first_line_of_a_cue_to_itself() {
    let teams = "0:0:0.0 --> 0:0:1.0\nAna Silva\nHello.\n0:0:2.0 --> 0:0:3.0\nBen\nHi.\n";
    let meet = "1\n00:00:00,000 --> 00:00:01,000\n(Ana Silva)\nHello.\n\n\
                2\n00:00:02,000 --> 00:00:03,000\n(Ben)\nHi.\n";
    for file in [teams, meet] {
        assert_eq!(heard(file), ["0-1|Ana Silva|Hello.", "2-3|Ben|Hi."]);
    }
}

#[test]
fn a_sound_in_brackets_is_no_speaker() {
    assert_eq!(
        heard("00:01.0 --> 00:02.0\n(Door Slams)"),
        ["1-2||(Door Slams)"]
    );
}

#[test]
fn notes_styles_and_headers_are_not_speech() {
    let file = "WEBVTT - talk\nKind: captions\n\nSTYLE\n::cue { color: red }\n\nNOTE checked\n\
                twice\n\nintro\n00:01.000 --> 00:02.000\nNOTE the date.\n";
    assert_eq!(heard(file), ["1-2||NOTE the date."]);
}

#[test]
fn blank_lines_may_be_missing_or_doubled() {
    let file = "1\n00:00:01,000 --> 00:00:02,000\nHow many?\n\n\
                2\n00:00:03,000 --> 00:00:04,000\n42\n\n\
                3\n00:00:09,000 --> 00:00:10,000\n{\\an8}Good.\n";
    for file in [
        file,
        &file.replace("\n\n", "\n"),
        &file.replace('\n', "\n\n"),
    ] {
        assert_eq!(heard(file), ["1-2||How many?", "3-4||42", "9-10||Good."]);
    }
}

#[test]
fn the_cues_of_one_sentence_are_joined() {
    let file = "00:01.0 --> 00:02.0\nAna: I need to call Dr.\n\n00:02.0 --> 00:03.0\nAna: Roy\n\n\
                00:03.5 --> 00:04.0\nby Friday.\n\n00:04.0 --> 00:05.0\nAna: And then\n\n\
                00:05.0 --> 00:06.0\nBen: Wait\n\n00:20.0 --> 00:21.0\nBen: no.\n";
    assert_eq!(
        heard(file),
        [
            "1-4|Ana|I need to call Dr. Roy by Friday.",
            "4-5|Ana|And then",
            "5-6|Ben|Wait",
            "20-21|Ben|no."
        ]
    );
}

#[test]
fn captions_without_punctuation_are_not_joined_for_ever() {
    let segments = heard(&"00:01.0 --> 00:02.0\nand on it goes\n\n".repeat(200));
    assert!(segments.iter().all(|segment| segment.len() < 520));
}

#[test]
fn text_may_follow_the_times_on_their_line() {
    assert_eq!(
        heard("[00:00:01.000 --> 00:00:02.000]  Hello."),
        ["1-2||Hello."]
    );
}
