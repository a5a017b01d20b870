//! From a key or a command to text in the focused field. The daemon does the listening.
//!
//! Text that cannot be placed is never put anywhere else. It is offered in a toast, and stays among
//! the last dictations.

mod hold;

use std::io::Write;
use std::os::unix::net::UnixStream;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use client::Connection;
use desktop::{Focus, Hands, Key, Keys};
use lucide_icons::Icon;
use parking_lot::Mutex;
use protocol::{Chord, Event, Release, Request, Stroke};
use settings::DictationOptions;

use crate::errands::Errands;
use crate::feed::Input;
use crate::toasts::Toast;
use hold::{Hold, Step};

pub enum Order {
    Key(Key),
    Stroke(Stroke),
    Options(DictationOptions),
    /// The daemon has ended the dictation that this belongs to.
    Over(Arc<OnceLock<Target>>),
}

/// Where the text is to go, as things stood when the key was let go.
#[derive(Default)]
pub struct Target {
    focus: Option<Focus>,
    is_terminal: bool,
    has_selection: bool,
}

#[derive(Clone)]
struct Writer {
    errands: Errands,
    hands: Arc<Mutex<Hands>>,
}

struct Controller {
    writer: Writer,
    options: DictationOptions,
    hold: Hold,
    under_way: Option<(Chord, UnixStream, Arc<OnceLock<Target>>)>,
    orders: Sender<Order>,
}

pub fn start(options: DictationOptions, errands: Errands) -> Sender<Order> {
    let (orders, incoming) = mpsc::channel();
    let (for_keys, for_controller) = (orders.clone(), orders.clone());
    thread::spawn(move || {
        let names: Vec<_> = options.keys.iter().map(|(_, keys)| keys.as_str()).collect();
        let keys = Keys::watch(&names, move |key| _ = for_keys.send(Order::Key(key)));
        let writer = Writer {
            errands,
            hands: Arc::default(),
        };
        keys.iter()
            .for_each(|keys| writer.report_shortcomings(keys, &names));
        let mut controller = Controller {
            writer,
            options,
            hold: Hold::default(),
            under_way: None,
            orders: for_controller,
        };
        for order in incoming {
            let was_listening = controller.hold.is_listening();
            if let Err(error) = controller.follow(order) {
                controller.hold = Hold::Idle;
                controller.writer.complain(&format!("{error:#}"));
            }
            let is_listening = controller.hold.is_listening();
            keys.iter()
                .filter(|_| is_listening != was_listening)
                .for_each(|keys| keys.take_escape(is_listening));
        }
    });
    orders
}

impl Controller {
    fn follow(&mut self, order: Order) -> Result<()> {
        let (hold, toggles, now) = (&mut self.hold, self.options.toggles, Instant::now());
        let step = match order {
            Order::Key(Key::Down(place)) => hold.down(self.options.keys[place].0, toggles, now),
            Order::Key(Key::Up(_)) => hold.up(toggles, now),
            Order::Key(Key::Escape | Key::Other) | Order::Stroke(Stroke::Cancel) => {
                hold.end(Step::Cancel)
            }
            Order::Stroke(Stroke::Stop | Stroke::Toggle { .. }) if hold.is_listening() => {
                hold.end(Step::Finish)
            }
            Order::Stroke(Stroke::Start { chord } | Stroke::Toggle { chord })
                if !hold.is_listening() =>
            {
                *hold = Hold::Free;
                Some(Step::Start(chord))
            }
            Order::Stroke(Stroke::Paste { text }) => {
                let (writer, target) = (self.writer.clone(), self.target().0);
                thread::spawn(move || writer.place(&text, &target));
                None
            }
            Order::Stroke(Stroke::Copy { text }) => {
                return Ok(self.writer.hands.lock().copy(&text)?);
            }
            Order::Stroke(_) => None,
            Order::Options(options) => {
                // Other keys come with a new pill.
                self.options = DictationOptions {
                    keys: std::mem::take(&mut self.options.keys),
                    ..options
                };
                None
            }
            Order::Over(target) => self
                .under_way
                .take_if(|(.., known)| Arc::ptr_eq(known, &target))
                .and_then(|_| hold.end(Step::Cancel)),
        };
        match step {
            Some(Step::Start(chord)) => self.begin(chord),
            Some(step) => self.release(step == Step::Cancel),
            None => Ok(()),
        }
    }

    fn begin(&mut self, chord: Chord) -> Result<()> {
        let mut connection = Connection::find(&self.writer.errands.client.home)?
            .context("Hearken is not running")?;
        let target = Arc::new(OnceLock::new());
        self.under_way = Some((
            chord,
            connection.send(&Request::Dictate { chord })?,
            Arc::clone(&target),
        ));
        let (writer, orders) = (self.writer.clone(), self.orders.clone());
        thread::spawn(move || {
            let outcome = writer.receive(connection, chord, &target);
            outcome.unwrap_or_else(|error| writer.complain(&format!("{error:#}")));
            orders.send(Order::Over(target)).is_ok()
        });
        Ok(())
    }

    fn release(&mut self, cancel: bool) -> Result<()> {
        let Some((chord, mut socket, known)) = self.under_way.take() else {
            return Ok(());
        };
        let mut release = Release {
            cancel,
            ..Release::default()
        };
        if !cancel {
            let (target, level) = self.target();
            let wants_selection = chord == Chord::Structure && !target.is_terminal;
            (release.level, release.selection) = (
                level,
                wants_selection
                    .then(|| self.writer.hands.lock().selection())
                    .flatten(),
            );
            known.get_or_init(|| Target {
                has_selection: release.selection.is_some(),
                ..target
            });
        }
        // If the daemon has ended it already, its answer says why.
        let _ = socket.write_all((serde_json::to_string(&release)? + "\n").as_bytes());
        if !cancel {
            let hands = Arc::clone(&self.writer.hands);
            thread::spawn(move || hands.lock().get_ready());
        }
        Ok(())
    }

    fn target(&self) -> (Target, Option<protocol::Level>) {
        let focus = self.writer.hands.lock().focus();
        let (level, is_terminal) = focus
            .as_ref()
            .map(|focus| self.options.for_app(&focus.app))
            .unwrap_or_default();
        (
            Target {
                focus,
                is_terminal,
                has_selection: false,
            },
            level,
        )
    }
}

impl Writer {
    fn receive(
        &self,
        mut connection: Connection,
        chord: Chord,
        target: &OnceLock<Target>,
    ) -> Result<()> {
        while let Some(event) = connection.next_event()? {
            match (event, target.get()) {
                (Event::Warning { message }, _) => self.complain(&message),
                (Event::Dictation(dictation), Some(target))
                    if chord != Chord::Structure || target.has_selection =>
                {
                    self.place(&dictation.text, target)
                }
                (Event::Dictation(dictation), Some(_)) => {
                    self.hands.lock().copy(&dictation.text)?;
                    self.offer("On the clipboard", &dictation.text);
                }
                (Event::Dictation(dictation), None) => {
                    self.offer("The dictation ended by itself", &dictation.text)
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn place(&self, text: &str, target: &Target) {
        let insert = || {
            let mut hands = self.hands.lock();
            ensure!(
                hands.focus() == target.focus,
                "another window has the focus now"
            );
            let fitted = if target.is_terminal {
                &language::for_a_terminal(text)
            } else {
                text
            };
            Ok(hands.insert(fitted, target.is_terminal)?)
        };
        if let Err(error) = insert() {
            self.offer(&format!("Not pasted: {error}"), text);
        }
    }

    fn offer(&self, heading: &str, text: &str) {
        let buttons = vec![
            (
                "Paste",
                Request::Stroke(Stroke::Paste { text: text.into() }).into(),
            ),
            (
                "Copy",
                Request::Stroke(Stroke::Copy { text: text.into() }).into(),
            ),
        ];
        let toast = Toast {
            topic: "dictation".into(),
            icon: Icon::Clipboard,
            text: text.into(),
            buttons,
            ..Toast::trouble(heading, "")
        };
        self.errands.post.send(Input::Toast(toast));
    }

    fn complain(&self, message: &str) {
        self.errands
            .post
            .send(Input::Toast(Toast::trouble("Dictation", message)));
    }

    fn report_shortcomings(&self, keys: &Keys, names: &[&str]) {
        let remedy = if cfg!(target_os = "macos") {
            "Allow Hearken under Accessibility"
        } else {
            "Choose other keys in the settings"
        };
        for (places, what) in [
            (&keys.missing, "cannot use"),
            (&keys.shared, "cannot intercept, so it only listens for"),
        ] {
            let names: Vec<_> = places.iter().map(|place| names[*place]).collect();
            if !names.is_empty() {
                let toast = Toast::trouble(
                    "Dictation",
                    &format!("Hearken {what} {}. {remedy}.", names.join(", ")),
                );
                self.errands.post.send(Input::Toast(Toast {
                    topic: what.into(),
                    ..toast
                }));
            }
        }
    }
}
