//! The lengths of time, days and time zones in a request.

use std::time::Duration;

use protocol::Due;

use super::Request;
use crate::cursor::Cursor;
use crate::numbers::cardinal;
use crate::shortcuts::zones;
use crate::todos::typed_todo;

const LONGEST: Duration = Duration::from_secs(7 * 86_400);

impl Request<'_> {
    /// "An hour and a half", "2 minutes 30 seconds", "a ten-minute timer".
    pub(super) fn length(&self) -> Option<Duration> {
        let spaced = self.text.replace('-', " ");
        let words = Request::new(&spaced, self.at).words;
        let part = |cursor: &mut Cursor| {
            let shares = [
                ("half an|half a|half", 0.5),
                ("a quarter of an|quarter of an", 0.25),
                ("a couple of|a couple", 2.0),
                ("a few|few", 3.0),
            ];
            let count = (cursor
                .choose(&shares)
                .or_else(|| cursor.attempt(cardinal).map(f64::from)))
            .or_else(|| cursor.word(|word| word.parse().ok()))
            .or_else(|| cursor.eat("an|a").then_some(1.0));
            let count = count.or((cursor.follows("last|past|next")).then_some(1.0))?
                + if cursor.eat("and a half") { 0.5 } else { 0.0 };
            let units = [
                ("seconds|second|secs|sec", 1.0),
                ("minutes|minute|mins|min", 60.0),
                ("hours|hour|hrs|hr", 3600.0),
                ("days|day", 86_400.0),
            ];
            let unit = cursor.choose(&units)?;
            Some(unit * (count + if cursor.eat("and a half") { 0.5 } else { 0.0 }))
        };
        let seconds = (0..words.len()).find_map(|at| {
            let mut cursor = Cursor::new(&words, at);
            let mut seconds = cursor.attempt(part)?;
            while let Some(more) = cursor.attempt(|cursor| (cursor.eat("and"), part(cursor)).1) {
                seconds += more;
            }
            Some((seconds, cursor.at))
        });
        // As in "two minutes thirty" and "5 minutes, no, 10".
        let (seconds, end) = seconds?;
        if (end..words.len()).take(4).any(|at| {
            cardinal(&mut Cursor::new(&words, at)).is_some()
                && (at == end || self.has("no|sorry|actually|mean"))
        }) {
            return None;
        }
        Duration::try_from_secs_f64(seconds)
            .ok()
            .filter(|length| !length.is_zero() && *length <= LONGEST)
    }

    /// From now to a time that is named.
    pub(super) fn until(&self) -> Option<Duration> {
        let end = match typed_todo(&self.text.replace("until", "by"), self.at).due? {
            Due::Time(moment) => moment.instant(),
            Due::Day(day) => day
                .at(9, 0, 0, 0)
                .to_zoned_datetime(self.at.time_zone().clone())
                .ok()?
                .timestamp(),
        };
        end.duration_since(self.at.timestamp()).try_into().ok()
    }

    /// Nothing, if a place is named whose time is not known.
    pub(super) fn place(&self) -> Option<Option<(String, String)>> {
        let zone = (0..self.words.len()).find_map(|at| zones::named(&self.words[at..]));
        let names_a_place = self
            .all("in")
            .any(|word| !Cursor::new(&self.words, word.end).sees("my|here|this|our"));
        (zone.is_some() || !names_a_place).then_some(zone)
    }

    pub(super) fn day(&self) -> Option<jiff::civil::Date> {
        Some(
            match typed_todo(
                &self.text.replace("'s", "").replace("tomorrows", "tomorrow"),
                self.at,
            )
            .due?
            {
                Due::Day(day) => day,
                Due::Time(moment) => moment.wall().date(),
            },
        )
    }

    /// Nothing, if some day is meant and it cannot be told which.
    pub(super) fn date(&self) -> Option<jiff::civil::Date> {
        let (today, sign) = (self.at.date(), if self.has("ago|was") { -1 } else { 1 });
        let count = (0..self.words.len()).find_map(|at| {
            let mut cursor = Cursor::new(&self.words, at);
            let count = i64::from(cardinal(&mut cursor)?);
            cursor.eat("more");
            Some(sign * count * cursor.choose(&[("days|day", 1), ("weeks|week", 7)])?)
        });
        let days = count
            .or(self.has("yesterday|yesterday's").then_some(-1))
            .or(self.has("after today|next day").then_some(1));
        match days {
            Some(days) => today
                .checked_add(jiff::Span::new().try_days(days).ok()?)
                .ok(),
            None => self
                .day()
                .or((!self.has("next|last|will|was")).then_some(today)),
        }
    }
}
