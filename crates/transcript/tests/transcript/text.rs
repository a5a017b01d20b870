use crate::heard;

#[test]
fn names_and_times_are_read_in_every_layout() {
    for file in [
        "[00:00:00] Ana Silva: Hello.\n[00:01:02] Ben: Hi.",
        "00:00 Ana Silva: Hello.\n01:02 - Ben: Hi.",
        "10:02:33 Ana Silva: Hello.\n10:03:35 Ben: Hi.",
        "[11:59:30 PM] Ana Silva: Hello.\n[12:00:32 AM] Ben: Hi.",
        "[Ana Silva] 23:59:30\nHello.\n\n[Ben] 00:00:32\nHi.",
        "10:02:33 From Ana Silva to Everyone:\n\tHello.\n10:03:35\t From  Ben : Hi.",
        "00:00:00\tAna Silva:\tHello.\n00:01:02\tBen:\tHi.",
        "Ana Silva   0:00\nHello.\nBen   1:02\nHi.",
        "Ana Silva   0:00 Hello.\nBen   1:02 Hi.",
        "**Ana Silva** 0:00\\\nHello.\n\n**Ben** 1:02\\\nHi.",
        "Ana Silva\n0:00\nHello.\nBen\n1:02\nHi.",
        "Ana Silva (00:00): Hello.\nBen [01:02]: Hi.",
        "### 00:00:00 {#00:00:00}\n**Ana Silva:** Hello.\n### 00:01:02\n**Ben**: Hi.",
        "AS\nAna Silva\n0 minutes 0 seconds0:00\nAna Silva 0 minutes 0 seconds\nHello.\n\
         Ben\n1 minute 2 seconds1:02\nBen 1 minute 2 seconds\nHi.",
    ] {
        assert_eq!(
            heard(file),
            ["0-0|Ana Silva|Hello.", "62-62|Ben|Hi."],
            "{file}"
        );
    }
}

#[test]
fn meets_title_attendees_and_notices_are_not_speech() {
    let file = "Planning (2027-03-01 10:02 GMT+1) - Transcript\nAttendees\nAna Silva, Ben\n\
                Transcript\nThis editable transcript was computer generated and might be wrong.\n\
                Ana Silva: Hello.\n00:05:00\n\nBen: Hi.\nMeeting ended after 00:05:10 👋\n";
    assert_eq!(heard(file), ["0-0|Ana Silva|Hello.", "300-300|Ben|Hi."]);
}

#[test]
fn teams_title_and_notices_are_not_speech() {
    let file = "Planning-Meeting Recording\n1 March 2027, 10:02am\n5m 2s\n\n\
                Roy, Renée (Acme) started transcription\n\nRoy, Renée (Acme)   0:03\nHello.\n\
                Lisbon: that is the place.\n\nben   0:09\nFine.\nben stopped transcription\n";
    assert_eq!(
        heard(file),
        [
            "3-3|Roy, Renée (Acme)|Hello.",
            "3-3|Roy, Renée (Acme)|Lisbon: that is the place.",
            "9-9|ben|Fine."
        ]
    );
}

#[test]
fn a_colon_in_ordinary_text_makes_no_speaker() {
    for line in [
        "Note: bring the keys.",
        "TODO: book the hall.",
        "Action Item 2: book the hall.",
        "We meet at 10:30",
        "Monday 10:30",
        "10:30 suits me.",
        "https://example.com/a",
        "See https://example.com/a",
        "The plan is this: we wait.",
        "Kitchen plans: none.",
        "one more thing: the keys.",
    ] {
        assert_eq!(heard(line), [format!("0-0||{line}")]);
        let dialogue = heard(&format!("Ana: Hello.\nBen: Hi.\nAna: So.\n{line}"));
        assert_eq!(dialogue[3], format!("0-0|Ana|{line}"));
    }
}

#[test]
fn one_label_in_a_page_of_notes_is_no_speaker() {
    let notes = heard("buy milk\ncall the bank\nGarden: rake it\nwater the fern");
    assert_eq!(
        notes,
        [
            "0-0||buy milk",
            "0-0||call the bank",
            "0-0||Garden: rake it",
            "0-0||water the fern"
        ]
    );
}

#[test]
fn names_need_not_be_english_or_capitalised() {
    for name in [
        "Łukasz Żak",
        "王芳",
        "Ida van der Berg",
        "Dr. Roy",
        "SPEAKER_01",
        "ana",
        "Will",
    ] {
        assert_eq!(
            heard(&format!("{name}: Hello.")),
            [format!("0-0|{name}|Hello.")]
        );
    }
}

#[test]
fn wrapped_lines_are_put_back_together() {
    let file =
        "Ana: I need to send the signed contract over to\n  Ben by\nthe weekend.\nThat is all.";
    assert_eq!(
        heard(file),
        [
            "0-0|Ana|I need to send the signed contract over to Ben by the weekend.",
            "0-0|Ana|That is all."
        ]
    );
}

#[test]
fn a_monstrous_line_is_cut_at_sentence_ends() {
    let segments = heard(&format!("Ana: {}", "It costs 3.50 a day. ".repeat(500)));
    assert_eq!(segments.len(), 6);
    assert!(
        segments
            .iter()
            .all(|s| s.starts_with("0-0|Ana|It") && s.ends_with("day."))
    );
}
