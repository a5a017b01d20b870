//! The moving line at the bottom of a terminal: a progress bar, or the meter and the live words.

use std::io::Write;
use std::time::Duration;

use client::wording::minutes;
use console::{Term, measure_text_width, style};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressState, ProgressStyle};
use protocol::{Event, Microphone, Progress, Work};

use super::lines::printable;

const METER: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
/// The levels, in dB, at which the meter starts to move and is full.
const QUIET: f32 = -60.0;
const LOUD: f32 = -12.0;

#[derive(Default)]
pub struct Footer {
    bar: Option<ProgressBar>,
    work: Option<(Work, String)>,
    live: Option<Live>,
}

#[derive(Default)]
struct Live {
    lit: usize,
    voice: bool,
    words: String,
    microphone: Microphone,
}

impl Footer {
    pub fn go_live(&mut self) {
        let bar = ProgressBar::with_draw_target(None, ProgressDrawTarget::stderr_with_hz(60));
        self.bar = Some(
            bar.with_style(template("{msg}"))
                .with_finish(ProgressFinish::AndClear),
        );
        (self.work, self.live) = (None, Some(Live::default()));
    }

    pub fn is_visible(&self) -> bool {
        self.bar.as_ref().is_some_and(|bar| !bar.is_hidden())
    }

    /// Lets `write` put whole lines above the footer.
    pub fn above<T>(&self, write: impl FnOnce() -> T) -> T {
        match &self.bar {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }

    pub fn follow(&mut self, event: &Event) {
        match (event, &mut self.live, &self.bar) {
            (Event::Progress(progress), None, _) => self.advance(progress),
            (
                Event::Utterance(_)
                | Event::Task(_)
                | Event::Decision(_)
                | Event::Fact(_)
                | Event::Warning { .. },
                None,
                _,
            ) => {}
            (_, Some(live), Some(bar)) if !bar.is_hidden() => {
                live.follow(event);
                bar.set_message(live.line(usize::from(Term::stderr().size().1)));
            }
            (_, None, _) => *self = Self::default(),
            _ => {}
        }
    }

    fn advance(&mut self, progress: &Progress) {
        let work = Some((progress.work, printable(&progress.name)));
        if self.work != work {
            self.bar = None;
            (self.bar, self.work) = (Some(bar_for(progress)), work);
        }
        if let Some(bar) = &self.bar {
            bar.set_position(progress.done);
        }
    }
}

impl Live {
    fn follow(&mut self, event: &Event) {
        match event {
            Event::Level { db, voice } => {
                self.lit = ((db - QUIET) / (LOUD - QUIET) * METER.len() as f32).ceil() as usize;
                self.voice = *voice;
            }
            Event::Partial { text } => self.words = printable(text),
            Event::Utterance(_) => self.words.clear(),
            Event::Microphone(state) => self.microphone = state.clone(),
            _ => {}
        }
    }

    fn line(&self, columns: usize) -> String {
        let (lit, unlit) = METER.split_at(self.lit.min(METER.len()));
        let lit = style(String::from_iter(lit)).for_stderr();
        let meter = format!(
            "{}{}",
            if self.voice { lit.green() } else { lit.cyan() },
            style("▁".repeat(unlit.len())).for_stderr().dim(),
        );
        let hint = match self.microphone {
            Microphone::Paused => "Paused.",
            Microphone::Lost { .. } => "Waiting for a microphone.",
            Microphone::Silent { .. } => "Only silence. Is the microphone muted?",
            _ if self.voice => "",
            _ => "Listening. Ctrl-C ends it.",
        };
        let room = columns.saturating_sub(METER.len() + 3);
        if self.words.is_empty() {
            format!("{meter}  {}", style(tail(hint, room)).for_stderr().dim())
        } else {
            format!(
                "{meter}  {}",
                style(tail(&self.words, room)).for_stderr().italic()
            )
        }
    }
}

/// The end of `text`, in at most `room` columns.
fn tail(text: &str, room: usize) -> String {
    if measure_text_width(text) <= room {
        return text.into();
    }
    let mut ends = text.char_indices().map(|(index, _)| &text[index..]);
    format!(
        "…{}",
        ends.find(|end| measure_text_width(end) < room)
            .unwrap_or_default()
    )
}

fn template(text: &str) -> ProgressStyle {
    let parsed =
        ProgressStyle::with_template(text).unwrap_or_else(|_| ProgressStyle::default_bar());
    let write = |out: &mut dyn std::fmt::Write, seconds: u64| {
        out.write_str(&minutes(seconds as f64)).unwrap_or_default()
    };
    parsed
        .progress_chars("━╸─")
        .with_key(
            "heard",
            move |state: &ProgressState, out: &mut dyn std::fmt::Write| write(out, state.pos()),
        )
        .with_key(
            "length",
            move |state: &ProgressState, out: &mut dyn std::fmt::Write| {
                write(out, state.len().unwrap_or(0))
            },
        )
}

fn bar_for(progress: &Progress) -> ProgressBar {
    let (verb, layout) = match (progress.work, progress.total) {
        (Work::Download, _) => (
            "Fetching",
            "{msg} {wide_bar:.cyan/dim} {decimal_bytes} of {decimal_total_bytes}, {eta} left",
        ),
        (Work::Think, _) => ("Asking", "{msg} {spinner:.cyan}"),
        (Work::Convert, _) => ("Preparing", "{msg} {spinner:.cyan}"),
        (Work::Transcribe, Some(_)) => {
            ("Hearing", "{msg} {wide_bar:.cyan/dim} {heard} of {length}")
        }
        (Work::Transcribe, None) => ("Hearing", "{msg} {spinner:.cyan} {heard}"),
    };
    let message = format!("{verb} {}", printable(&progress.name));
    let bar = ProgressBar::with_draw_target(progress.total, ProgressDrawTarget::stderr());
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(120));
    } else if progress.work == Work::Download {
        // A log should say why nothing happens for minutes.
        let _ = writeln!(
            std::io::stderr(),
            "{message} ({} MB)",
            progress.total.unwrap_or(0) / 1_000_000
        );
    }
    bar.with_style(template(layout))
        .with_message(message)
        .with_finish(ProgressFinish::AndClear)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_live_line_keeps_its_newest_words() {
        assert_eq!(tail("call the dentist", 8), "…dentist");
        assert_eq!(tail("明日電話する", 7), "…話する");
    }
}
