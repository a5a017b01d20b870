//! When the words were said, and whether they look ahead or back.
//!
//! "On Monday" is the coming one in a to-do and the last one in a search. The grammar is the same,
//! so every rule leaves that choice to the [`Scene`].

use jiff::ZonedDateTime;
use jiff::civil::Date;

use super::stretch::Stretch;
use crate::cursor::Cursor;

/// February 29th can be this many years away.
const LONGEST_WAIT_YEARS: i16 = 8;
const HALF_A_YEAR_DAYS: i32 = 183;

#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub now: &'a ZonedDateTime,
    pub today: Date,
    pub looks_back: bool,
}

/// Which of the many Fridays or Easters is meant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shift {
    Unsaid,
    This,
    Coming,
    Next,
    Last,
    /// "This past Friday": the latest, even if it was in this week.
    Past,
}

impl Shift {
    pub fn read(cursor: &mut Cursor) -> Self {
        let shifts = [
            (
                "this coming|the coming|coming|this upcoming|the upcoming|upcoming",
                Self::Coming,
            ),
            ("this past|the past|past|this last", Self::Past),
            (
                "this next|the next|next|the following|following",
                Self::Next,
            ),
            ("this|the current|current", Self::This),
            ("the last|last|the previous|previous", Self::Last),
        ];
        cursor.choose(&shifts).unwrap_or(Self::Unsaid)
    }

    /// How many weeks, months or years from the present one.
    pub fn steps(self) -> i8 {
        match self {
            Self::Unsaid | Self::This => 0,
            Self::Coming | Self::Next => 1,
            Self::Last | Self::Past => -1,
        }
    }
}

impl<'a> Scene<'a> {
    pub fn ahead(now: &'a ZonedDateTime) -> Self {
        Self {
            now,
            today: now.date(),
            looks_back: false,
        }
    }

    pub fn back(now: &'a ZonedDateTime) -> Self {
        Self {
            looks_back: true,
            ..Self::ahead(now)
        }
    }

    /// The one that is meant of something that comes round every year.
    pub fn yearly(
        self,
        year: Option<i16>,
        shift: Shift,
        in_year: impl Fn(i16) -> Option<Stretch>,
    ) -> Option<Stretch> {
        if let Some(year) = year {
            return in_year(year);
        }
        let (today, year) = (self.today, self.today.year());
        let mut all = (year - LONGEST_WAIT_YEARS..=year + LONGEST_WAIT_YEARS).filter_map(&in_year);
        let is_recent = |one: &Stretch| days_between(one.last, today) < HALF_A_YEAR_DAYS;
        match shift {
            Shift::Next | Shift::Coming => all.find(|one| one.first > today),
            Shift::Last | Shift::Past => all.rfind(|one| one.last < today),
            _ if self.looks_back => all.rfind(|one| one.first <= today),
            Shift::This => all.find(|one| one.last.year() >= year && is_recent(one)),
            Shift::Unsaid => all.find(|one| one.last >= today),
        }
    }

    /// [`Scene::yearly`], for a single day.
    pub fn yearly_day(
        self,
        year: Option<i16>,
        shift: Shift,
        in_year: impl Fn(i16) -> Option<Date>,
    ) -> Option<Date> {
        let found = self.yearly(year, shift, |year| in_year(year).map(Stretch::day))?;
        Some(found.first)
    }
}

pub fn days_between(from: Date, to: Date) -> i32 {
    from.until(to).map_or(0, |span| span.get_days())
}
