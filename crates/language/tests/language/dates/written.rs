//! Dates as they are typed, with stray spaces, missing spaces and odd separators.

use super::check;
use crate::NOW;

#[test]
fn stray_spaces_do_not_part_a_date() {
    check(
        NOW,
        &[
            (
                "2027-04-22",
                "on 4 / 22|on 22. 4. 2027|22. April|Apr - 22|on the 22 nd of April",
            ),
            ("2027-03-03T16:45", "at 4 : 45|at 4: 45|4 : 45 PM"),
            (
                "none",
                "Step 1: 30 eggs|mix 3 / 4 of it|the score was 2 - 1|We sold 20. March was better.",
            ),
        ],
    );
}

#[test]
fn a_date_comes_apart_from_what_it_is_glued_to() {
    check(
        NOW,
        &[
            (
                "2027-04-22",
                "Deadline:22/4|date=2027-04-22|Thursday(22 April)|Apr 22'27|Thanks.April 22 is fine",
            ),
            (
                "2027-03-04T08:00",
                "tomorrow@8am|8am,tomorrow|Thursday/8am|2027/03/04-08:00|20270304T080000",
            ),
            (
                "none",
                "ssh root@10.0.0.1|localhost:1430|report_2027-04-22.pdf",
            ),
        ],
    );
}

#[test]
fn lengths_may_be_terse() {
    check(
        NOW,
        &[
            (
                "2027-03-03T12:30",
                "in 2h30m|in 2h30|in 2 h 30 min|in 2½ hours|in 150m|in two hours thirty",
            ),
            ("2027-03-03T22:00", "in half a day"),
            ("none", "in 5m increments|music in 90s|in a sec"),
        ],
    );
}

#[test]
fn clock_times_may_be_oddly_written() {
    check(
        NOW,
        &[
            (
                "2027-03-03T19:00",
                "at 19h|at 19.00|sevenish tonight|7pm-ish|this evening, 7|it starts about 7pm",
            ),
            (
                "2027-03-04T09:30",
                "at 9-30 am|930 in the morning|half-past-nine tomorrow|9:30a.m. tomorrow",
            ),
            (
                "2027-03-03T16:45",
                "quarter of five pm|at 15 to 5|the time is four forty-five",
            ),
        ],
    );
}

#[test]
fn the_parts_of_a_date_come_in_any_order() {
    check(
        NOW,
        &[
            (
                "2027-06-09",
                "in June on the 9th|on the 9th in June|on Wednesday of the second week of June",
            ),
            ("2028-03-03", "next year on March 3rd|this day next year"),
            ("2027-03-12", "Friday next|one Friday after March 5"),
            ("2027-03-05T23:59:59", "by the end of March 5th"),
        ],
    );
}

#[test]
fn the_day_that_something_moves_to_is_no_topic() {
    check(
        NOW,
        &[
            (
                "2027-03-05",
                "move the review from Monday to Friday|Friday's fine|would the 5th be ok?",
            ),
            (
                "none",
                "I look forward to Friday|move it to Friday prayers|this may be late",
            ),
        ],
    );
}
