//! One turn of a conversation, typed or spoken: a shortcut, a question for memory, or one for the LLM.

mod attention;
mod shortcuts;

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use jiff::ZonedDateTime;
use language::{Meaning, Shortcut, Unfinished};
use llm::Message;
use parking_lot::Mutex;
use policy::{Effect, Verdict};
use protocol::{
    Activity, DesktopVariables, Event, Filter, LlmOptions, Notice, Origin, PillMode, Plan, Role,
    Routing, SpeechOptions, Synthesiser, TaskId,
};
use settings::Settings;

pub use attention::Attention;

use crate::clock::now;
use crate::daemon::{Daemon, Report};
use crate::server::describe;
use crate::{mouth, recall};

const REMEMBERED: usize = 10;
const LONGEST_BYTES: usize = 10_000;
/// For the answer to a question, or for the owner's yes.
const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Clone)]
pub struct Turn {
    pub text: String,
    pub origin: Origin,
    pub at: ZonedDateTime,
    pub llm: LlmOptions,
    pub desktop: DesktopVariables,
    pub is_aloud: bool,
}

impl Turn {
    /// Spoken while the user held a key.
    pub fn held(text: String, options: &SpeechOptions) -> Self {
        Self {
            text,
            origin: Origin::Owner,
            at: now(),
            llm: (*options.llm).clone(),
            desktop: Vec::new(),
            is_aloud: true,
        }
    }
}

#[derive(Default)]
pub struct Assistant {
    /// What was asked and answered, and whether that is for the owner's ears only.
    exchanges: Mutex<VecDeque<(String, String, bool)>>,
    /// With whether it was asked aloud, since a typed request is no answer to that, nor the other way round.
    asked: Mutex<Option<(Asked, bool, Instant)>>,
    awaiting_yes: Mutex<Option<(u64, Turn, Meaning, Instant)>>,
}

/// A question of Hearken's own.
enum Asked {
    Detail(Unfinished),
    When(TaskId),
}

impl Assistant {
    pub fn forget(&self) {
        self.exchanges.lock().clear();
        (*self.asked.lock(), *self.awaiting_yes.lock()) = (None, None);
    }

    fn awaits_an_answer(&self) -> bool {
        self.asked
            .lock()
            .as_ref()
            .is_some_and(|(.., since)| since.elapsed() < PATIENCE)
    }

    fn ask(&self, asked: Asked, turn: &Turn) {
        *self.asked.lock() = Some((asked, turn.is_aloud, Instant::now()));
    }
}

pub fn plans(
    daemon: &Daemon,
    texts: &[&str],
    at: &ZonedDateTime,
    report: Report,
) -> Result<Vec<Plan>> {
    let meanings = meanings(daemon, texts, at, report)?;
    Ok(texts
        .iter()
        .zip(&meanings)
        .map(|(text, meaning)| plan(text, meaning, at))
        .collect())
}

fn meanings(
    daemon: &Daemon,
    texts: &[&str],
    at: &ZonedDateTime,
    report: Report,
) -> Result<Vec<Meaning>> {
    ensure!(
        texts.iter().all(|text| text.len() <= LONGEST_BYTES),
        "a request can have up to {LONGEST_BYTES} bytes"
    );
    Ok(daemon.encoders.model(report)?.meanings(texts, at))
}

fn plan(text: &str, meaning: &Meaning, at: &ZonedDateTime) -> Plan {
    let (action, due, question) = match meaning {
        Meaning::Shortcut(shortcut) => (Some(shortcut.action()), shortcut.due(at), None),
        Meaning::Unfinished(unfinished) => (
            Some(unfinished.action),
            None,
            Some(unfinished.question.into()),
        ),
        Meaning::Recall | Meaning::Other => (None, None, None),
    };
    let route = if action.is_some() {
        Routing::Shortcut
    } else {
        Routing::Model
    };
    Plan {
        text: text.into(),
        route,
        action: action.map(Into::into),
        due,
        question,
    }
}

/// Returns once the reply has been given and, if it is aloud, heard.
pub fn take_turn(daemon: &Arc<Daemon>, turn: &Turn, report: Report) -> Result<()> {
    ensure!(turn.text.contains(char::is_alphanumeric), "say what to do");
    let (assistant, mut meaning) = (
        &daemon.assistant,
        meanings(daemon, &[&turn.text], &turn.at, report)?.swap_remove(0),
    );
    let asked = assistant
        .asked
        .lock()
        .take_if(|(_, is_aloud, _)| *is_aloud == turn.is_aloud)
        .filter(|(.., since)| since.elapsed() < PATIENCE);
    // A request of another kind is no answer.
    let is_new = matches!(&meaning, Meaning::Shortcut(shortcut) if !matches!(shortcut, Shortcut::AddTask(_)))
        || language::is_stop(&turn.text, "")
        || language::is_question(&turn.text);
    match asked.filter(|_| !is_new) {
        Some((Asked::Detail(unfinished), ..)) => {
            meaning = unfinished
                .finish(&turn.text, &turn.at)
                .map_or(meaning, Meaning::Shortcut)
        }
        Some((Asked::When(task), ..))
            if let Some(due) = language::only_a_date(&turn.text, &turn.at) =>
        {
            return reply(daemon, turn, false, report, |_| {
                shortcuts::set_due(daemon, task, due)
            });
        }
        _ => {}
    }
    let is_searching = turn.is_aloud && daemon.face.glance().mode == PillMode::Search;
    if is_searching && meaning == Meaning::Other {
        meaning = Meaning::Recall;
    }
    report(Event::Plan(plan(&turn.text, &meaning, &turn.at)));
    let effect = match &meaning {
        Meaning::Shortcut(shortcut) => shortcuts::effect(shortcut),
        // Choosing that mode is the owner's leave to answer whoever asks.
        Meaning::Recall if !is_searching => Effect::Private,
        _ => Effect::Harmless,
    };
    match policy::decide(turn.origin, effect) {
        Verdict::Allow => carry_out(daemon, turn, &meaning, report),
        Verdict::Ask => ask_the_owner(daemon, turn, meaning, report),
        Verdict::Deny => bail!("that was not said to Hearken"),
    }
}

fn ask_the_owner(
    daemon: &Arc<Daemon>,
    turn: &Turn,
    meaning: Meaning,
    report: Report,
) -> Result<()> {
    let text = match &meaning {
        Meaning::Shortcut(Shortcut::Forget(length)) => {
            shortcuts::preview_forgetting(daemon, *length, &turn.at)?
        }
        _ => format!("A voice that is not known to be yours said: {}", turn.text),
    };
    let id = now().timestamp().as_microsecond().unsigned_abs();
    *daemon.assistant.awaiting_yes.lock() = Some((id, turn.clone(), meaning, Instant::now()));
    let notice = Event::Notice(Notice::Confirm { id, text });
    report(notice.clone());
    if !turn.is_aloud {
        return Ok(());
    }
    daemon.face.tell(&notice);
    reply(daemon, turn, false, report, |_| {
        Ok("That needs a yes on the screen.".into())
    })
}

/// It works once, for just what was shown.
pub fn confirm(daemon: &Arc<Daemon>, id: u64, report: Report) -> Result<()> {
    let waiting = daemon
        .assistant
        .awaiting_yes
        .lock()
        .take_if(|(known, .., since)| *known == id && since.elapsed() < PATIENCE);
    let (_, turn, meaning, _) = waiting.context("that request has run out; make it again")?;
    carry_out(
        daemon,
        &Turn {
            origin: Origin::Owner,
            ..turn
        },
        &meaning,
        report,
    )
}

fn carry_out(daemon: &Arc<Daemon>, turn: &Turn, meaning: &Meaning, report: Report) -> Result<()> {
    // What an LLM says to the owner may draw on any of that.
    let is_private = turn.origin == Origin::Owner || *meaning == Meaning::Recall;
    reply(daemon, turn, is_private, report, |say| match meaning {
        Meaning::Shortcut(shortcut) => shortcuts::perform(daemon, turn, shortcut, report),
        Meaning::Unfinished(unfinished) => {
            daemon
                .assistant
                .ask(Asked::Detail(unfinished.clone()), turn);
            Ok(unfinished.question.into())
        }
        Meaning::Recall => remember(daemon, turn, report),
        Meaning::Other => chat(daemon, turn, say),
    })
}

/// `answer` may pass on the start of its text as that comes, and returns all of it.
fn reply(
    daemon: &Arc<Daemon>,
    turn: &Turn,
    is_private: bool,
    report: Report,
    answer: impl FnOnce(Say) -> Result<String>,
) -> Result<()> {
    let (floor, (sender, sentences)) =
        (turn.is_aloud.then(|| daemon.mouth.hush()), mpsc::channel());
    thread::scope(|scope| {
        let speaker = floor.map(|floor| scope.spawn(move || speak(daemon, turn, floor, sentences)));
        let (mut text, mut spoken) = (String::new(), 0);
        let outcome = answer(&mut |piece| {
            text += piece;
            while let Some(length) = language::first_sentence(&text[spoken..]) {
                let _ = sender.send(text[spoken..][..length].to_owned());
                spoken += length;
            }
            if floor.is_none_or(|floor| daemon.mouth.is_turn(floor)) {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        });
        let whole = match outcome {
            Ok(whole) => whole,
            Err(error) if error.downcast_ref() == Some(&llm::Error::Cancelled) => return Ok(()),
            Err(error) if turn.is_aloud => {
                format!("{} Sorry, {}.", &text[..spoken], describe(&error))
            }
            Err(error) => return Err(error),
        };
        let rest = whole.strip_prefix(&text[..spoken]).unwrap_or_default();
        let _ =
            language::sentence_spans(rest).try_for_each(|span| sender.send(rest[span].to_owned()));
        drop(sender);

        let (event, mut exchanges) = (
            Event::Reply {
                text: whole.trim().into(),
            },
            daemon.assistant.exchanges.lock(),
        );
        exchanges.push_back((turn.text.clone(), whole, is_private));
        let excess = exchanges.len().saturating_sub(REMEMBERED);
        exchanges.drain(..excess);
        drop(exchanges);
        floor.inspect(|_| daemon.face.tell(&event));
        report(event);
        if let Some(Ok(Err(error))) = speaker.map(|speaker| speaker.join()) {
            report(Event::Warning {
                message: format!("the reply cannot be spoken: {}", describe(&error)),
            });
        }
        Ok(())
    })
}

type Say<'a> = &'a mut dyn FnMut(&str) -> ControlFlow<()>;

fn speak(
    daemon: &Arc<Daemon>,
    turn: &Turn,
    floor: u64,
    sentences: mpsc::Receiver<String>,
) -> Result<()> {
    let mut voicing = Settings::load(&daemon.home)?.voicing();
    if turn.llm.is_off()
        && !matches!(
            voicing.synthesiser,
            Synthesiser::Off | Synthesiser::System | Synthesiser::Piper
        )
    {
        (voicing.synthesiser, voicing.name) = (Synthesiser::System, None);
    }
    mouth::speak(
        daemon,
        floor,
        &voicing,
        sentences.into_iter(),
        Arc::new(|_| true),
    )
}

fn remember(daemon: &Daemon, turn: &Turn, report: Report) -> Result<String> {
    let _busy = daemon.face.busy(Activity::Thinking, None);
    let answer = recall::ask(
        daemon,
        &turn.text,
        &Filter::default(),
        &turn.at,
        &turn.llm,
        report,
    )?;
    let quote = |hit: &protocol::Hit| {
        let day = client::wording::day(hit.at.wall().date(), turn.at.date());
        let who = hit
            .speaker
            .as_deref()
            .filter(|name| !language::is_placeholder(name));
        format!(
            "{}, {}: {}",
            language::capitalised(&day),
            who.map_or("I heard".into(), |name| format!("{name} said")),
            hit.text
        )
    };
    Ok(
        match answer.citations.first().filter(|_| answer.model.is_none()) {
            Some(best) => quote(best),
            None => answer.answer,
        },
    )
}

fn chat(daemon: &Daemon, turn: &Turn, say: Say) -> Result<String> {
    let stop = || daemon.stopping.is_set();
    let model = daemon
        .llm
        .model(&turn.llm, Role::Fast)
        .context("that is no shortcut, and needs a language model")?
        .until(&stop);
    let _busy = daemon
        .face
        .busy(Activity::Thinking, Some(model.description().model.clone()));
    let system = format!(
        "{}It is {}.",
        include_str!("chat.md"),
        turn.at.strftime("%A, %-d %B %Y, %H:%M")
    );
    let mut request = llm::Request {
        max_tokens: 500,
        timeout: PATIENCE,
        ..llm::Request::new("a reply", system, &turn.text)
    };
    let exchanges = daemon.assistant.exchanges.lock().clone().into_iter();
    let open = exchanges.filter(|(.., is_private)| !is_private || turn.origin == Origin::Owner);
    request.messages.splice(
        ..0,
        open.flat_map(|(asked, answered, _)| [Message::user(asked), Message::assistant(answered)]),
    );
    Ok(model.stream(&request, say)?.text)
}
