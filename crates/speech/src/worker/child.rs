//! The worker's side: answers jobs on its standard input, a socket, until that closes.

use std::io;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::Duration;

use audio::Clip;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::time::{ClockId, Timespec, clock_gettime};
use voices::Effort;

use super::{Answer, Job, Network, Refusal, Role, heap, receive, send};
use crate::recogniser::Recogniser;
use crate::speakers::Speakers;
use crate::synthesis::piper::Piper;
use crate::{Heard, Urgency};

/// How politely a file's worker yields the processor: live speech gets about thirty times its share.
const NICENESS: i32 = 15;

const IDLE: Timespec = Timespec {
    tv_sec: 2,
    tv_nsec: 0,
};

pub fn serve() -> io::Result<()> {
    let mut socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let (model, voices, options, urgency) = match receive(&mut socket)? {
        Role::Convert {
            network,
            checkpoint,
            target,
        } => {
            let outcome = match network {
                Network::Whisper => whisper::convert(&checkpoint, &target).map_err(refusal),
                Network::Voices => voices::convert(&checkpoint, &target)
                    .map_err(|error| Refusal::Other(error.to_string())),
            };
            return send(&mut socket, &outcome);
        }
        Role::Speak { model } => return speak(socket, &model),
        Role::Recognise {
            model,
            voices,
            options,
            urgency,
        } => (model, voices, options, urgency),
    };
    if urgency == Urgency::Background {
        // Threads inherit this, so it comes before the pool.
        rustix::process::nice(NICENESS)?;
    }
    heap::retain();
    // This thread joins the pool, or every product would start by waking another.
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(options.threads)
        .use_current_thread();
    pool.build_global().map_err(io::Error::other)?;

    let mut recogniser = match Recogniser::open(&model, &options) {
        Ok(recogniser) => recogniser,
        Err(error) => return send(&mut socket, &Err::<(), _>(refusal(error))),
    };
    let speakers = Speakers::open(voices.as_deref());
    let effort = match urgency {
        Urgency::Live => Effort::Quick,
        Urgency::Background => Effort::Full,
    };
    if urgency == Urgency::Live {
        // Brings the weights in from disk before the first word needs them.
        let samples = vec![0.0; audio::FRAME];
        recogniser.partial(&Clip {
            start: usize::MAX / 2,
            samples,
            ..Clip::default()
        });
    }
    send(&mut socket, &Ok::<(), Refusal>(()))?;

    while let Ok(job) = next_job(&mut socket) {
        let before = processor_time();
        let heard = match job {
            Job::Partial(clip) => vec![recogniser.partial(&clip)],
            Job::Early(clip) => {
                let heard = recogniser.early(&clip).into_iter().collect();
                speakers.attribute(&[clip], heard, Effort::Full)
            }
            Job::Finish(clips) => speakers.attribute(&clips, recogniser.finish(&clips), effort),
            Job::Wake(clip) => {
                let wake = options
                    .wake
                    .iter()
                    .filter(|wake| recogniser.wakes(&clip, wake));
                wake.map(|_| Heard::default()).collect()
            }
            Job::Attribute(clips, heard) => speakers.attribute(&clips, heard, Effort::Full),
        };
        let cost = processor_time() - before;
        send(&mut socket, &Answer { heard, cost })?;
    }
    Ok(())
}

fn speak(mut socket: UnixStream, model: &Path) -> io::Result<()> {
    let piper = match Piper::open(model) {
        Ok(piper) => piper,
        Err(error) => {
            return send(
                &mut socket,
                &Err::<(), _>(Refusal::Other(format!("{}: {error}", model.display()))),
            );
        }
    };
    send(&mut socket, &Ok::<(), Refusal>(()))?;
    while let Ok(text) = receive::<String>(&mut socket) {
        send(
            &mut socket,
            &piper
                .say(&text)
                .map_err(|error| format!("Piper failed ({error}); it needs espeak-ng")),
        )?;
    }
    Ok(())
}

/// After a while without one, the memory of the last jobs goes back to the system.
fn next_job(socket: &mut UnixStream) -> io::Result<Job> {
    let mut waiting = [PollFd::new(socket, PollFlags::IN)];
    if poll(&mut waiting, Some(&IDLE)) == Ok(0) {
        heap::release();
    }
    receive(socket)
}

fn refusal(error: whisper::Error) -> Refusal {
    match error {
        whisper::Error::Damaged(_) => Refusal::Damaged,
        other => Refusal::Other(other.to_string()),
    }
}

fn processor_time() -> Duration {
    clock_gettime(ClockId::ProcessCPUTime)
        .try_into()
        .unwrap_or_default()
}
