mod periods;
mod round_trips;
mod spoken;
mod written;

use hearken_language::find_due;
use jiff::ZonedDateTime;
use jiff::tz::TimeZone;

use crate::{NOW, berlin};

/// Each row is how the due date starts, or `none`, and then the texts that give it.
fn check(now: &str, rows: &[(&str, &str)]) {
    check_at(&berlin(now), rows);
}

fn check_at(now: &ZonedDateTime, rows: &[(&str, &str)]) {
    let mut wrong = Vec::new();
    for (expected, texts) in rows {
        for text in texts.split('|') {
            let due = find_due(text, now);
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
                "today|tonight|this afternoon|by close of business|after lunch|this Wednesday",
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
            ("2027-03-05", "Friday|by Fri|this Friday|how about Friday?"),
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
fn what_is_repeating_impossible_or_ambiguous_is_not_guessed() {
    check(
        NOW,
        &[
            (
                "none",
                "by 01/02|01/02/2028 at 3pm|February 30th|every Monday at 9|at 25:00",
            ),
            (
                "none",
                "version 2.5|buy 3 may be enough|May said|the second option|room 1430",
            ),
            (
                "none",
                "add 1/2 cup|rated 4/5|test it on 22.04|buy Christmas presents|happy new year",
            ),
            (
                "none",
                "now, where was I|it is broken now|remind me the day before|this may take long",
            ),
            (
                "none",
                "return the shoes I bought yesterday|sort by the first and second columns",
            ),
        ],
    );
}

#[test]
fn the_zone_tells_the_order_of_day_and_month() {
    for (zone, due) in [
        ("America/Chicago", "2027-04-05"),
        ("UTC", "2027-04-05"),
        ("Europe/Dublin", "2027-05-04"),
        ("America/Toronto", "none"),
    ] {
        let now = berlin(NOW)
            .timestamp()
            .to_zoned_datetime(TimeZone::get(zone).unwrap());
        check_at(
            &now,
            &[
                (due, "by 04/05|4/5/27|04.05.2027"),
                ("2027-04-25", "by 25/4|by 4/25"),
            ],
        );
    }
}

#[test]
fn a_past_date_is_overdue_and_yields_to_one_ahead() {
    check(
        NOW,
        &[
            (
                "2027-03-01",
                "two days ago|the day before yesterday|this past Monday",
            ),
            ("2027-02-26", "last Friday|Friday last week"),
            (
                "2027-03-02T20:00",
                "last night at 8|yesterday 8pm|14 hours ago",
            ),
            (
                "2012-01-03",
                "3 Jan 2012|Jan 3,2012|Jan 3rd of '12|03jan2012|2012-Jan-3|on 2012 01 03|January third two thousand and twelve",
            ),
            (
                "1998-09-23",
                "23 September of 98|Sep-23-98|September 23rd nineteen ninety-eight",
            ),
            ("2027-03-05", "it broke yesterday so fix it on Friday"),
        ],
    );
}

#[test]
fn a_weekday_picks_the_month_unless_it_is_a_slip() {
    check(
        NOW,
        &[
            ("2027-08-13", "Friday the 13th of August|Fri 13 Aug"),
            (
                "2027-04-20",
                "Tuesday the 20th|Tuesday 20|next month on the 20th",
            ),
            ("2027-03-09", "Monday the 9th"),
        ],
    );
    check("2027-03-03T01:00", &[("2027-03-03", "on Wednesday")]);
}

#[test]
fn holidays_are_dates_and_days_count_from_them() {
    check(
        NOW,
        &[
            (
                "2027-03-26",
                "on Good Friday|the Friday before Easter|two days before Easter",
            ),
            ("2027-11-26", "Black Friday|the day after Thanksgiving"),
            ("2026-12-25", "last Christmas|Christmas 2026"),
            ("2028-04-16", "Easter 2028|Easter next year"),
            ("2027-12-24T18:00", "on Christmas Eve at 6"),
            ("2027-04-22", "by Passover"),
        ],
    );
}

#[test]
fn rarer_clock_forms_are_read() {
    check(
        NOW,
        &[
            (
                "2027-03-03T14:30",
                "at 1430|at 1430 hours|at 230|at half two|2:30 p. m.|it's two thirty",
            ),
            (
                "2027-03-03T19:00",
                "7ish|7 in the evening|7 tonight|an hour before 8pm|at nineteen hundred",
            ),
            ("2027-03-03T19:56:30", "7:56:30 pm"),
            ("2027-03-03T10:00", "do it now|send it asap"),
            (
                "2027-03-03T23:59:59",
                "by end of day|by EOD|lock the shed at the end of the day",
            ),
            (
                "2027-03-05T23:59:59",
                "by end of day Friday|by the end of Friday",
            ),
            ("2027-03-05T07:30", "Friday 7.30|Friday at 0730"),
            ("2027-03-04T06:00", "wake me at 6|early morning at 6"),
            ("2027-03-04T10:00", "this time tomorrow"),
        ],
    );
}

#[test]
fn a_spoken_zone_is_kept() {
    check(
        NOW,
        &[
            (
                "2027-03-04T15:00:00-05:00",
                "3pm EST tomorrow|tomorrow at 3 Eastern",
            ),
            (
                "2027-07-01T09:00:00-07:00",
                "July 1 at 9 a.m. Pacific time|July 1, 9am PST",
            ),
            ("2027-03-03T17:00:00+05:30", "at 17:00 UTC+5:30"),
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
