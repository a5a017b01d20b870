use hearken_language::{Bearing, Belief, Errand, Filing, Occasion};
use minilm::Vector;
use protocol::{MemoryId, Project, SessionId, TaskId};

use crate::MODEL;

fn gist(text: &str) -> Vector {
    MODEL.encoder.embed(&[text]).swap_remove(0)
}

#[test]
fn the_int8_encoder_agrees_with_the_published_one() {
    // The float model, run with ONNX Runtime, gives 0.666.
    let similarity =
        gist("The weather is lovely today.").similarity(&gist("It's so sunny outside!"));
    assert!((similarity - 0.666).abs() < 0.02, "{similarity}");
}

#[test]
fn later_words_find_their_errand_and_no_other() {
    let titles = ["Call the dentist", "Send the invoice to Ana", "Fix bug 41"];
    let errands = titles.map(|title| Errand {
        id: TaskId(title.len() as i64),
        title: title.into(),
        owner: None,
        due: None,
        project: None,
        is_kept: false,
        is_dismissed: false,
        session: SessionId(1),
        said: 0..=0,
        gist: Some(gist(title)),
    });
    let occasion = Occasion {
        session: SessionId(1),
        time: 10,
        project: None,
        latest: Some(errands[2].id),
    };
    for (subject, expected) in [
        ("Rang the dentist", Some(0)),
        ("The dentist", Some(0)),
        ("Sent it", Some(1)),
        ("", Some(2)),
        ("Paid it", None),
        ("Call the plumber", None),
        ("Send the invoice to Tom", None),
        ("Fix bug 42", None),
    ] {
        let meant = MODEL.errand_meant(subject, &gist(subject), &errands.each_ref(), &occasion);
        assert_eq!(
            meant.map(|errand| &*errand.title),
            expected.map(|at: usize| titles[at]),
            "{subject}"
        );
    }
}

#[test]
fn a_statement_repeats_replaces_or_leaves_alone() {
    let beliefs = ["The launch is on March 3rd", "I live in Leeds"].map(|text| Belief {
        id: MemoryId(1),
        text: text.into(),
        speaker: Some("Ana".into()),
        time: 0,
        origin: protocol::Origin::Overheard,
        gist: Some(gist(text)),
    });
    let bearing = |text, speaker| {
        MODEL
            .belief_affected(text, &gist(text), Some(speaker), &beliefs)
            .map(|(_, bearing)| bearing)
    };
    assert_eq!(
        bearing("the launch is on March 3rd.", "Ben"),
        Some(Bearing::Repeats)
    );
    assert_eq!(
        bearing("The launch moves to April 10th", "Ben"),
        Some(Bearing::Conflicts)
    );
    assert_eq!(bearing("The launch party is at the museum", "Ben"), None);
    assert_eq!(
        bearing("I live in York now", "Ana"),
        Some(Bearing::Conflicts)
    );
    assert_eq!(bearing("I live in York now", "Ben"), None);
}

#[test]
fn a_project_holds_from_when_it_is_named_or_described_until_talk_moves_on() {
    let project = |key: &str, about: &str| Project {
        key: key.into(),
        about: Some(about.into()),
        ..Project::default()
    };
    let mut filing = Filing::default();
    let projects = vec![
        project(
            "web-shop",
            "An online store with a basket and card payments",
        ),
        project(
            "k2",
            "Renovating the kitchen: cabinets, tiles and a new sink",
        ),
    ];
    filing.set_projects(projects, &MODEL.encoder);
    for (time, text, expected) in [
        (0, "Lovely weather.", None),
        (10, "Now, the webshop.", Some("web-shop")),
        (20, "It has to be ready in May.", Some("web-shop")),
        (
            30,
            "The kitchen tiles arrive with the cabinets.",
            Some("k2"),
        ),
        (400, "Lovely weather.", None),
    ] {
        assert_eq!(
            filing.file(text, &gist(text), time, false),
            expected,
            "{text}"
        );
    }
}
