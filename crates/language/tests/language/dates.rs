use hearken_language::find_due;

use crate::{NOW, berlin};

/// Each row is how the due date starts, or `none`, and then the texts that give it.
fn check(now: &str, rows: &[(&str, &str)]) {
    let mut wrong = Vec::new();
    for (expected, texts) in rows {
        for text in texts.split('|') {
            let due = find_due(text, &berlin(now));
            let found = due.map_or("none".into(), |(due, _)| due.to_string());
            if !found.starts_with(expected) || found.contains('T') != expected.contains('T') {
                wrong.push(format!("{text}: {found}, not {expected}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn days_are_counted_from_today() {
    check(
        NOW,
        &[
            (
                "2027-03-03",
                "today|tonight|this afternoon|by end of day|by EOD|this Wednesday",
            ),
            (
                "2027-03-04",
                "tomorrow morning|in the morning|call her tomorrow|first thing tomorrow",
            ),
            (
                "2027-03-05",
                "the day after tomorrow|in a couple of days|by the end of the week",
            ),
            ("2027-03-06", "this weekend|over the weekend|on Sat"),
            (
                "2027-03-08",
                "next week|early next week|in three working days",
            ),
            (
                "2027-03-17",
                "in two weeks|a fortnight from now|in 2 weeks' time|two weeks from today",
            ),
            (
                "2027-03-31",
                "by the end of the month|this month|end of March|end of the quarter",
            ),
            ("2027-04-01", "next month|in April|the start of next month"),
        ],
    );
}

#[test]
fn a_weekday_is_the_coming_one_and_next_means_next_week() {
    check(
        NOW,
        &[
            (
                "2027-03-05",
                "Friday|by Fri|this Friday|by end of day Friday|how about Friday?",
            ),
            (
                "2027-03-09",
                "on Tuesday|next Tuesday|Tuesday next week|next week on Tuesday",
            ),
            ("2027-03-10", "on Wednesday|a week from today"),
            (
                "2027-03-12",
                "next Friday|a week from Friday|a week on Friday|the end of next week",
            ),
        ],
    );
}

#[test]
fn calendar_dates_are_read_in_any_order_and_lie_ahead() {
    check(
        NOW,
        &[
            (
                "2027-03-05",
                "March fifth|march 5|5 March|the fifth of March|Mar. 5th, 2027|2027-03-05",
            ),
            (
                "2027-03-21",
                "the twenty-first|by the 21st|Sunday the twenty first|21/3/27|by 3/21",
            ),
            (
                "2027-04-02",
                "on the second|the 2nd of next month|the first Friday in April",
            ),
            ("2027-05-02", "May 2nd|on may second|2 May|2-May-2027"),
            ("2028-02-29", "February 29th|29.02.2028"),
            ("2029-01-06", "January sixth twenty twenty-nine"),
        ],
    );
}

#[test]
fn clock_times_are_read_however_they_are_written() {
    check(
        NOW,
        &[
            (
                "2027-03-03T15:00",
                "at 3|3pm|at 3 p.m.|by three|three o'clock|15:00|from 3 to 4pm|3-4pm",
            ),
            (
                "2027-03-03T15:30",
                "at 3.30|3:30|at three thirty|half past three|3.30 PM|330pm",
            ),
            (
                "2027-03-03T16:45",
                "quarter to five|at four forty-five|2027-03-03T16:45",
            ),
            ("2027-03-03T12:00", "noon|at twelve|12 pm|in two hours"),
            ("2027-03-03T12:50", "at ten to one"),
            (
                "2027-03-03T10:30",
                "in half an hour|30 minutes from now|at 10:30",
            ),
            (
                "2027-03-03T11:30",
                "in an hour and a half|in 1.5 hours|in 1 hour and 30 minutes",
            ),
            (
                "2027-03-03T21:00",
                "at nine|tonight at 9|at 9 in the evening",
            ),
            ("2027-03-04T00:00", "by midnight|tonight at twelve"),
            ("2027-03-04T02:00", "tonight at 2|at 2am"),
            ("2027-03-04T09:00", "9 a.m.|at 09:00|tomorrow at nine"),
        ],
    );
}

#[test]
fn a_day_and_a_time_combine_in_either_order_and_apart() {
    check(
        NOW,
        &[
            (
                "2027-03-05T15:00",
                "Friday at 3|at 3 p.m. Friday|on Friday, call Sam at three",
            ),
            (
                "2027-03-05T19:00",
                "Friday evening at 7|dinner on Friday at 7|at 7pm see Ana on March 5",
            ),
            ("2027-03-05", "It is on Friday. Call at 3."),
        ],
    );
}

#[test]
fn a_correction_replaces_only_what_it_names() {
    check(
        NOW,
        &[(
            "2027-03-05T16:00",
            "Friday at 3, no, 4|Monday at 4, sorry, Friday",
        )],
    );
}

#[test]
fn the_deadline_wins_over_other_dates() {
    check(
        NOW,
        &[
            ("2027-03-04", "book a table for Friday at 7 by tomorrow"),
            (
                "2027-03-04",
                "ask about the Friday meeting tomorrow|send Friday's report tomorrow",
            ),
            ("2027-03-03T17:00", "at 5 p.m. book a table for Friday"),
        ],
    );
}

#[test]
fn ordinary_words_and_numbers_are_no_dates() {
    check(
        NOW,
        &[
            (
                "none",
                "you may first ask|these 5 may fail|we march 5 miles|in a second|on the second floor",
            ),
            (
                "none",
                "he sat down|in the sun|on sun cream|Friday's report|tomorrow’s agenda",
            ),
            (
                "none",
                "look at 3 options|at one point|it costs 3.30|raise it by 5|two to four people",
            ),
            (
                "none",
                "open 24/7|version 1.2.10|notes-2027-03-05.md|a 1:1|at the end of the day",
            ),
            ("none", "good morning|the first thing|at $5|at 1,000"),
        ],
    );
}

#[test]
fn what_is_past_impossible_or_ambiguous_is_not_guessed() {
    check(
        NOW,
        &[
            (
                "none",
                "by 01/02|01/02/2028 at 3pm|February 30th|yesterday at 3|last Friday",
            ),
            ("none", "every Monday at 9|at 25:00|two days ago"),
        ],
    );
}

#[test]
fn a_change_of_the_clocks_moves_neither_days_nor_hours() {
    check(
        "2027-03-27T23:00",
        &[
            ("2027-03-28T09:00:00+02:00", "tomorrow at 9"),
            ("2027-03-28T04:00:00+02:00", "in four hours"),
            ("2027-03-28T03:30:00+02:00", "at 2:30 am"),
        ],
    );
}

#[test]
fn the_range_covers_the_date_and_its_preposition() {
    let text = "Écris à Zoë by Friday at 3pm, please";
    let (_, range) = find_due(text, &berlin(NOW)).unwrap();
    assert_eq!(&text[range], "by Friday at 3pm");
}
