use hearken_language::{Todo, find_todos, typed_todo};

use crate::{NOW, berlin};

/// `title|owner|due`, with the due date cut to the day and minute.
fn summary(todo: &Todo) -> String {
    let due = todo.due.map(|due| due.to_string()).unwrap_or_default();
    let due: String = due.chars().take(16).skip(5).collect();
    format!(
        "{}|{}|{due}",
        todo.title,
        todo.owner.as_deref().unwrap_or("")
    )
}

/// Each line is `text => summaries`, or a text that holds no to-do.
fn check(table: &str) {
    let mut wrong = Vec::new();
    for row in table.lines().map(str::trim) {
        let (text, expected) = row.split_once(" => ").unwrap_or((row, ""));
        let found: Vec<_> = find_todos(text, None, &berlin(NOW))
            .iter()
            .map(summary)
            .collect();
        if found.join(" + ") != expected {
            wrong.push(format!("{row}, but found {found:?}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn explicit_cues_take_any_errand() {
    check(
        "Remind me to call the dentist tomorrow at 3 p.m. => Call the dentist|me|03-04T15:00
        remind me at three to descale the kettle => Descale the kettle|me|03-03T15:00
        Can you remind me on Friday that I need to see Dr. Roy? => See Dr. Roy|me|03-05
        Don’t forget to water the fern. => Water the fern||
        Please remember to lock the shed. => Lock the shed||
        I must remember to thank Ana. => Thank Ana|me|
        Note to self: oil the gate. => Oil the gate|me|
        To-do: new tyres => New tyres||
        Action item for Sam: draft the memo by Friday. => Draft the memo|Sam|03-05
        Action item: Sam to draft the memo. => Draft the memo|Sam|
        Add oat milk to my shopping list. => Oat milk|me|
        Put the tax return on my list for Friday. => The tax return|me|03-05",
    );
}

#[test]
fn weak_cues_need_an_errand_or_a_date() {
    check(
        "I've got to renew my passport. => Renew my passport|me|
        Tomorrow I'll do the slides. => Do the slides|me|03-04
        We should email the landlord. => Email the landlord|me|
        I'm going to send the invoice tonight. => Send the invoice|me|03-03
        Make sure the door is locked tonight. => Make sure the door is locked||03-03
        Let's review the budget on Monday. => Review the budget|me|03-08
        Pay the rent by the first of April. => Pay the rent||04-01
        Gotta call the bank. => Call the bank|me|
        I can send the report by Friday. => Send the report|me|03-05
        I can send the report.
        We have to find out.
        I'll do the slides.
        We should make it blue.
        Let's review the budget.
        Review is on Friday.",
    );
}

#[test]
fn a_named_person_owns_what_is_asked_of_them() {
    check(
        "Sam, please book the room. => Book the room|Sam|
        Okay Sam can you send me the deck by Friday? => Send me the deck|Sam|03-05
        Could you please send the deck, Zoë? => Send the deck|Zoë|
        Ana Silva will update the roadmap next week. => Update the roadmap|Ana Silva|03-08
        Could you send the deck? => Send the deck||
        Sam and Ana will draft the plan. => Draft the plan|Sam and Ana|
        People will buy the cheaper one.",
    );
}

#[test]
fn the_past_the_negated_and_the_imagined_are_no_todos() {
    check(
        "I already sent it.
        I had to call the bank.
        We won't migrate the database.
        I will not pay that fine.
        I don't think we need to call them.
        If we had time, we should rewrite the parser.
        We should rewrite the parser if we had time.
        Do I need to book a table?
        do we have to send it tomorrow
        Did you remember to call Ana?
        Don't remind me to call him.
        She said, I'll send the report tomorrow.
        I need to pay the bill, but I already did.",
    );
}

#[test]
fn figures_of_speech_are_no_todos() {
    check(
        "I have to say, today was good.
        I'll be honest with you.
        Can you hear me?
        I'll see you tomorrow.
        Let's call it a day for today.
        I have to go.
        I'll share my screen.
        Remind me what your name is.
        That has a lot to do with it.",
    );
}

#[test]
fn each_errand_keeps_its_own_date() {
    check(
        "i need to call mum tonight and i need to buy stamps => Call mum|me|03-03 + Buy stamps|me|
        I'll call Ana today and pay the rent on Friday. => Call Ana|me|03-03 + Pay the rent|me|03-05
        I need to call Ana on Monday, no, Tuesday. => Call Ana|me|03-09
        I need to buy salt and pepper. => Buy salt and pepper|me|
        I'll email Ana because she leaves on Friday. => Email Ana|me|
        The party is on Friday and I have to order a cake. => Order a cake|me|
        I need to tell Sam we have to leave. => Tell Sam we have to leave|me|",
    );
}

#[test]
fn titles_lose_their_fillers() {
    check(
        "So, um, I really need to, uh, fix the, um, gate, you know, today, okay? => Fix the gate|me|03-03
        I'll send Friday's report (the long one) as well. => Send Friday's report (the long one)|me|",
    );
}

#[test]
fn the_speaker_owns_a_promise_and_the_quote_is_its_sentence() {
    let text = "Fine. I’ll call Ben at 3 p.m. tomorrow!  Anything else?";
    let todos = find_todos(text, Some("Ana"), &berlin(NOW));
    assert_eq!(summary(&todos[0]), "Call Ben|Ana|03-04T15:00");
    assert_eq!(todos[0].quote, "I’ll call Ben at 3 p.m. tomorrow!");
}

#[test]
fn a_typed_todo_loses_only_its_date() {
    for (text, expected) in [
        (
            "iPad: don't update it, please!",
            "iPad: don't update it, please!|me|",
        ),
        (
            "call Sam tomorrow at 3 p.m. about C++",
            "call Sam about C++|me|03-04T15:00",
        ),
        ("Friday: ring Ana at 5", "ring Ana|me|03-05T17:00"),
        ("Pay rent (by Friday).", "Pay rent.|me|03-05"),
        ("tomorrow", "tomorrow|me|03-04"),
    ] {
        assert_eq!(summary(&typed_todo(text, &berlin(NOW))), expected);
    }
}
