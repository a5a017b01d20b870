//! Desktop notifications, as the freedesktop.org specification has them.

use std::collections::HashMap;
use std::sync::mpsc::{self, SyncSender};
use std::thread;

use zbus::blocking::{Connection, Proxy};
use zbus::zvariant::Value;

use crate::Notification;

const SERVICE: &str = "org.freedesktop.Notifications";
/// Notifications that wait for a slow server, and that are remembered for their buttons.
const MOST: usize = 64;

enum Order {
    Show {
        topic: String,
        heading: String,
        text: String,
        buttons: Vec<String>,
        on_press: OnPress,
    },
    Withdraw(String),
    WithdrawAll,
    Pressed(u32, String),
}

type OnPress = Box<dyn FnOnce(usize) + Send>;

/// It never waits for the server, and does nothing where there is none.
pub struct Notifier(SyncSender<Order>);

impl Default for Notifier {
    fn default() -> Self {
        let (orders, incoming) = mpsc::sync_channel(MOST);
        let presses = orders.clone();
        thread::spawn(move || -> zbus::Result<()> {
            let server = Proxy::new(
                &Connection::session()?,
                SERVICE,
                "/org/freedesktop/Notifications",
                SERVICE,
            )?;
            let signals = server.receive_signal("ActionInvoked")?;
            thread::spawn(move || {
                let mut pressed = signals.filter_map(|signal| signal.body().deserialize().ok());
                pressed.try_for_each(|(id, action)| presses.send(Order::Pressed(id, action)))
            });
            let mut board = Board {
                server,
                shown: Vec::new(),
            };
            // A server may yet start.
            incoming
                .into_iter()
                .for_each(|order| drop(board.follow(order)));
            Ok(())
        });
        Self(orders)
    }
}

impl Notifier {
    pub fn show(&self, notification: Notification) {
        let Notification {
            topic,
            heading,
            text,
            buttons,
            on_press,
        } = notification;
        let buttons = buttons.into_iter().map(Into::into).collect();
        let _ = self.0.try_send(Order::Show {
            topic: topic.into(),
            heading: heading.into(),
            text: text.into(),
            buttons,
            on_press,
        });
    }

    pub fn withdraw(&self, topic: &str) {
        let _ = self.0.try_send(Order::Withdraw(topic.into()));
    }

    pub fn withdraw_all(&self) {
        let _ = self.0.try_send(Order::WithdrawAll);
    }
}

struct Board {
    server: Proxy<'static>,
    /// The topic and the server's number of each, oldest first.
    shown: Vec<(String, u32, OnPress)>,
}

impl Board {
    fn follow(&mut self, order: Order) -> zbus::Result<()> {
        match order {
            Order::Show {
                topic,
                heading,
                text,
                buttons,
                on_press,
            } => {
                // Servers read markup in the body, some without saying so, and never in the summary.
                let (heading, text) = if text.contains(['<', '&']) {
                    (text, heading)
                } else {
                    (heading, text)
                };
                let replaced = self.take(|known, _| known == topic).map_or(0, |(id, _)| id);
                let actions: Vec<_> = buttons
                    .into_iter()
                    .enumerate()
                    .flat_map(|(place, label)| [place.to_string(), label])
                    .collect();
                // So that the desktop keeps no copy of the words, which `forget` could not reach.
                let hints = HashMap::from([("transient", Value::from(true))]);
                let arguments = (
                    "Hearken",
                    replaced,
                    "audio-input-microphone",
                    heading,
                    text,
                    actions,
                    hints,
                    -1,
                );
                let id = self.server.call("Notify", &arguments)?;
                self.shown.drain(..self.shown.len().saturating_sub(MOST));
                self.shown.push((topic, id, on_press));
            }
            Order::Withdraw(topic) => {
                if let Some((id, _)) = self.take(|known, _| known == topic) {
                    self.server.call_noreply("CloseNotification", &id)?;
                }
            }
            Order::WithdrawAll => {
                for (_, id, _) in self.shown.drain(..) {
                    self.server.call_noreply("CloseNotification", &id)?;
                }
            }
            Order::Pressed(id, action) => {
                if let Some(((_, on_press), place)) =
                    self.take(|_, known| known == id).zip(action.parse().ok())
                {
                    on_press(place);
                }
            }
        }
        Ok(())
    }

    fn take(&mut self, is_it: impl Fn(&str, u32) -> bool) -> Option<(u32, OnPress)> {
        let place = self
            .shown
            .iter()
            .position(|(topic, id, _)| is_it(topic, *id))?;
        let (_, id, on_press) = self.shown.remove(place);
        Some((id, on_press))
    }
}
