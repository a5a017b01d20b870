//! The user's verdicts on to-dos, and their edits.

use anyhow::{Result, ensure};
use protocol::{Event, ME, Recorded, Task, TaskEdit, TaskId, TaskStatus};

use crate::client::Client;
use crate::daemon::Daemon;

const MOST_AT_ONCE: usize = 50_000;
const LONGEST_TITLE: usize = 10_000;
const LONGEST_OWNER: usize = 120;

pub fn mark(daemon: &Daemon, client: &Client, ids: &[TaskId], status: TaskStatus) -> Result<()> {
    ensure!(
        ids.len() <= MOST_AT_ONCE,
        "up to {MOST_AT_ONCE} to-dos can be marked at once"
    );
    let marked: Vec<_> =
        daemon.write(|batch| ids.iter().map(|id| batch.mark_task(*id, status)).collect())?;
    report(daemon, client, marked)
}

pub fn edit(daemon: &Daemon, client: &Client, id: TaskId, mut edit: TaskEdit) -> Result<()> {
    edit.title = one_line(&edit.title);
    ensure!(
        (1..=LONGEST_TITLE).contains(&edit.title.len()),
        "a to-do needs a title, of up to {LONGEST_TITLE} bytes"
    );
    let user = daemon.store().owner()?;
    edit.owner = edit
        .owner
        .as_deref()
        .map(one_line)
        .filter(|owner| !owner.is_empty())
        .map(|owner| {
            let is = |name: &str| owner.eq_ignore_ascii_case(name);
            match is(ME) || user.as_deref().is_some_and(is) {
                true => ME.into(),
                false if is("we") => "we".into(),
                false => owner,
            }
        });
    ensure!(
        edit.owner.iter().all(|owner| owner.len() <= LONGEST_OWNER),
        "an owner's name can have up to {LONGEST_OWNER} bytes"
    );
    report(
        daemon,
        client,
        vec![daemon.write(|batch| batch.edit_task(id, &edit))?],
    )
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The pill is told too, so that it takes their toasts down. Only the latest can have one.
fn report(daemon: &Daemon, client: &Client, mut tasks: Vec<Recorded<Task>>) -> Result<()> {
    tasks.sort_by_key(|task| task.item.id.0);
    let events: Vec<_> = tasks.into_iter().map(Event::Task).collect();
    events
        .iter()
        .rev()
        .take(16)
        .for_each(|event| daemon.face.tell(event));
    client.send_all(events)
}
