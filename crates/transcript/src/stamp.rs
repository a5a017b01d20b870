//! Times as transcripts write them: `0:03`, `00:01:02,500`, `0:0:3.5`, `2:05 PM`.
//!
//! Speech is full of times too, so a stamp says whether its form alone sets it apart from one.

const HOUR: f64 = 3600.0;
const DAY: f64 = 24.0 * HOUR;

#[derive(Clone, Copy)]
pub struct Stamp {
    pub seconds: f64,
    /// Known to be a time of day rather than a time into the recording.
    pub wall_clock: bool,
    /// In brackets or with three fields, which nobody says aloud.
    pub unmistakable: bool,
}

/// Reads `[hours:]minutes:seconds[.fraction]`, and nothing more.
pub fn seconds(text: &str) -> Option<f64> {
    let (whole, fraction) = text.split_once(['.', ',']).unwrap_or((text, "0"));
    let mut fields = whole.rsplitn(3, ':');
    let seconds = digits(fields.next()?).filter(|&seconds| seconds <= 60)?;
    let minutes = digits(fields.next()?)?;
    let hours = fields.next().map_or(Some(0), digits)?;
    let scale = 10u64.checked_pow(u32::try_from(fraction.len()).ok()?)?;
    let whole = (hours * 60 + minutes) * 60 + seconds;
    Some((whole as f64 * scale as f64 + digits(fraction)? as f64) / scale as f64)
}

fn digits(text: &str) -> Option<u64> {
    let plain = text.len() <= 9 && text.bytes().all(|byte| byte.is_ascii_digit());
    text.parse().ok().filter(|_| plain)
}

/// The stamp that opens `text`, bare or in brackets, and what follows it.
pub fn leading(text: &str) -> Option<(Stamp, &str)> {
    let inside = text.strip_prefix(['[', '(']);
    let body = inside.unwrap_or(text);
    let after_figures = body.trim_start_matches(|c: char| c.is_ascii_digit() || ":.,".contains(c));
    let figures = body[..body.len() - after_figures.len()].trim_end_matches(':');
    let (_, last_field) = figures.rsplit_once(':')?;
    let three_fields = figures.matches(':').count() == 2;
    if !three_fields && last_field.len() < 2 {
        return None;
    }

    let mut stamp = Stamp {
        seconds: seconds(figures)?,
        wall_clock: false,
        unmistakable: three_fields || inside.is_some(),
    };
    let mut rest = &body[figures.len()..];
    if let Some((half_day, after)) = meridiem(rest) {
        let since_midnight = stamp.seconds * if three_fields { 1.0 } else { 60.0 };
        stamp.seconds = since_midnight % (DAY / 2.0) + half_day;
        stamp.wall_clock = true;
        rest = after;
    }
    if inside.is_some() {
        rest = rest.strip_prefix([']', ')'])?;
    } else if rest.starts_with(|c: char| !c.is_whitespace() && c != ':') {
        return None;
    }
    Some((stamp, rest))
}

fn meridiem(text: &str) -> Option<(f64, &str)> {
    let (letters, rest) = text.trim_start().split_at_checked(2)?;
    match letters {
        _ if rest.starts_with(char::is_alphanumeric) => None,
        "AM" | "am" => Some((0.0, rest)),
        "PM" | "pm" => Some((DAY / 2.0, rest)),
        _ => None,
    }
}

/// Reads `1 minute 3 seconds`, which Teams puts on its page for screen readers.
pub fn spelled(text: &str) -> Option<(Stamp, &str)> {
    let mut total = None;
    let mut rest = text;
    for (unit, seconds) in [("hour", HOUR), ("minute", 60.0), ("second", 1.0)] {
        if let Some((count, after)) = rest.trim_start().split_once(' ')
            && let Some(count) = digits(count)
            && let Some(after) = after.strip_prefix(unit)
        {
            *total.get_or_insert(0.0) += count as f64 * seconds;
            rest = after.strip_prefix('s').unwrap_or(after);
        }
    }
    let stamp = Stamp {
        seconds: total?,
        wall_clock: false,
        unmistakable: false,
    };
    Some((stamp, rest))
}

/// Turns a file's stamps into seconds into the recording.
#[derive(Default)]
pub struct Timeline {
    origin: Option<f64>,
    pub now: f64,
}

impl Timeline {
    /// Nobody is silent for a recording's first hour, so a later first stamp is a time of day.
    pub fn advance(&mut self, stamp: Stamp) {
        let wall_clock = stamp.wall_clock || stamp.seconds >= HOUR;
        let first = if wall_clock { stamp.seconds } else { 0.0 };
        let offset = stamp.seconds - *self.origin.get_or_insert(first);
        let past_midnight = offset < -DAY / 2.0;
        self.now = (offset + if past_midnight { DAY } else { 0.0 }).max(0.0);
    }
}
