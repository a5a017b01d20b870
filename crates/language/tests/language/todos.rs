use hearken_language::{Change, Finding, Found, Owner, Verdict, typed_todo};
use protocol::Due;

use crate::{MODEL, NOW, berlin, hear};

fn day(due: Option<Due>) -> String {
    due.map(|due| due.to_string())
        .unwrap_or_default()
        .chars()
        .take(16)
        .skip(5)
        .collect()
}

fn summary(found: &Found) -> String {
    match &found.finding {
        Finding::Todo {
            title,
            owner: Owner::Named(name),
            due,
        } => format!("{title}|{name}|{}", day(*due)),
        Finding::Todo { title, owner, due } => format!("{title}|{owner:?}|{}", day(*due)),
        Finding::Change {
            change: Change::Moved(due),
            subject,
        } => format!("Moved to {}:{subject}", day(Some(*due))),
        Finding::Change { change, subject } => format!("{change:?}:{subject}"),
        Finding::Memory { kind, text } => format!("{}: {text}", kind.name()),
    }
}

/// Each line is utterances parted by ` / `, and then ` => ` and what is found, unless nothing is.
fn check(table: &str) {
    let mut wrong = Vec::new();
    for row in table.lines().map(str::trim) {
        let (texts, expected) = row.split_once(" => ").unwrap_or((row, ""));
        let found = hear(&texts.split(" / ").collect::<Vec<_>>(), &berlin(NOW), &[]);
        let found: Vec<_> = found.iter().map(summary).collect();
        if found.join(" + ") != expected {
            wrong.push(format!("{row}, but found {found:?}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_to_do_has_a_title_an_owner_and_a_date() {
    check(
        "Remind me to call the dentist tomorrow at 3 p.m. => Call the dentist|Speaker|03-04T15:00
        remind me at three to descale the kettle => Descale the kettle|Speaker|03-03T15:00
        Tomorrow I'll do the slides. => Do the slides|Speaker|03-04
        We need to renew the domain by the first of April. => Renew the domain|Group|04-01
        Could you send the deck by Friday? => Send the deck|Listener|03-05
        Could you please send the deck, Zoë? => Send the deck|Zoë|
        Ana Silva will update the roadmap next week. => Update the roadmap|Ana Silva|03-08",
    );
}

#[test]
fn the_plainest_wordings_are_caught() {
    check(
        "I need to buy milk. => Buy milk|Speaker|
        I need to buy rice. => Buy rice|Speaker|
        I have to call my brother. => Call my brother|Speaker|
        We decided to use Elixir for the scheduler. => decision: Use Elixir for the scheduler",
    );
}

#[test]
fn titles_are_clean_imperatives() {
    check(
        "So, um, I really need to, uh, fix the, um, gate today, okay? => Fix the gate|Speaker|03-03
        The bins need taking out tonight. => Take out the bins|Group|03-03
        Top of my list is getting the boiler serviced. => Get the boiler serviced|Speaker|",
    );
}

#[test]
fn each_errand_keeps_its_own_date() {
    check(
        "I'll call Ana today and pay the rent on Friday. => Call Ana|Speaker|03-03 + Pay the rent|Speaker|03-05
        On Friday I have to wash the car and book a haircut. => Wash the car|Speaker|03-05 + Book a haircut|Speaker|03-05
        I need to call Ana on Monday, no, Tuesday. => Call Ana|Speaker|03-09
        I need to buy salt and pepper. => Buy salt and pepper|Speaker|
        I'll email Ana because she leaves on Friday. => Email Ana|Speaker|
        I forgot yesterday, so I need to post the parcel. => Post the parcel|Speaker|",
    );
}

#[test]
fn look_alikes_are_no_to_dos() {
    check(
        "I used to call the bank every week.
        If we had time, we could rewrite the parser.
        Do I need to book a table?
        Did you remember to call Ana?
        She said she'd send the report tomorrow.
        I have to say, today was good.
        Let's call it a day.
        I'll share my screen.
        Remind me what your name is.
        Quick budget update.",
    );
}

#[test]
fn later_words_decisions_and_facts_are_told_apart() {
    check(
        "I've already sent the invoice. => Done:Sent the invoice
        No need to book the van after all. => Cancelled:Book the van
        Actually, make that Thursday. => Moved to 03-04:
        Okay, so we're going with Postgres. => decision: We're going with Postgres
        By the way, Ana is allergic to nuts. => user: Ana is allergic to nuts",
    );
}

#[test]
fn a_hesitation_loses_neither_the_errand_nor_its_date() {
    check(
        "Remind me too. / Call my sister. => Call my sister|Speaker|
        I need to call my sister. / On Friday. => Call my sister|Speaker| + Moved to 03-05:",
    );
}

#[test]
fn dismissing_silences_what_is_alike_but_never_an_order() {
    let dismissed = [
        "I need to water the plants.",
        "I should water the plants later.",
        "Remind me to water the plants.",
    ];
    let verdict = |wording| Verdict {
        wording,
        is_wanted: false,
    };
    let verdicts: Vec<_> = MODEL
        .encoder
        .embed(&dismissed)
        .into_iter()
        .map(verdict)
        .collect();
    let is_caught = |text| !hear(&[text], &berlin(NOW), &verdicts).is_empty();
    let texts = [
        "I have to water the plants.",
        "I have to pay the rent.",
        "Remind me to water the plants.",
    ];
    assert_eq!(texts.map(is_caught), [false, true, true]);
}

#[test]
fn a_typed_todo_loses_only_its_date() {
    for (text, expected) in [
        (
            "iPad: don't update it, please!",
            "iPad: don't update it, please!|",
        ),
        (
            "call Sam tomorrow at 3 p.m. about C++",
            "call Sam about C++|03-04T15:00",
        ),
        ("Friday: ring Ana at 5", "ring Ana|03-05T17:00"),
        ("Pay rent (by Friday).", "Pay rent.|03-05"),
        ("tomorrow", "tomorrow|03-04"),
    ] {
        let todo = typed_todo(text, &berlin(NOW));
        assert_eq!(format!("{}|{}", todo.title, day(todo.due)), expected);
    }
}
