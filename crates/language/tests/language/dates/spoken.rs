//! Whole sentences, as a recogniser would write them.

use crate::NOW;

/// The due date without its year, and the sentence.
const SENTENCES: &str = "\
03-04 remind me to ring the plumber tomorrow
03-04T08:15 the bins go out at quarter past eight tomorrow morning
03-05 I'll get the draft over to you by Friday at the latest
03-05T12:00 we need the numbers before noon on Friday
03-15 the rent has to be paid by the fifteenth
03-31 renew the domain before the end of the month
03-03T10:20 take the bread out in twenty minutes
03-03T15:15 pick the kids up at three fifteen
03-09T14:00 let's look at the logs next Tuesday around two
03-06 I should mow the lawn this weekend
03-03 I'll push the fix later today
03-03T21:30 take the tablets at nine thirty tonight
03-08 first thing Monday I have to call the bank
04-15 file the taxes no later than April fifteenth
03-17 chase the supplier in a couple of weeks
03-13 water the seedlings in ten days
03-04T16:00 can you have it reviewed by 4 tomorrow
03-11 book the van for Thursday of next week
03-16 the dentist wants to see me Tuesday week
03-06T10:30 drop the parcel off Saturday at half ten
03-05 get back to Priya the day after tomorrow
03-04T12:30 meet Jo at twelve thirty tomorrow for lunch
03-05 I need to finish the slides by end of week
05-09 send Mum flowers for Mother's Day
03-08 I'll start on the migration early next week
03-03T17:00 submit the timesheet by five o'clock today
03-04T19:30 dinner with the Okafors tomorrow at 7:30
04-01 cancel the trial on the first of next month
03-03T13:00 move the car within three hours
03-12 the report is due on the 12th so I'd better start
03-04 tomorrow after work I need to buy a new tyre
03-05T09:00 deploy it Friday morning at nine
03-07 ring Dad on Sunday evening
03-03T10:45 check the build in three quarters of an hour
06-03 come back for a check-up in three months
03-22T11:00 the inspection is on March 22nd at 11 a.m.
03-05 Friday afternoon we should tag the release
03-04T09:00 email the landlord at 9 tomorrow about the boiler
03-08 have the patch ready for Monday's stand-up by Monday
03-10 return the books a week from today";

#[test]
fn everyday_sentences_give_their_due_date() {
    for line in SENTENCES.lines() {
        let (due, text) = line.split_once(' ').unwrap();
        super::check(NOW, &[(&format!("2027-{due}"), text)]);
    }
}
