//! The child process that runs a model, seen from its parent.
//!
//! A native crash then costs one retry instead of the daemon, and an exit returns all the memory.
//! Every job carries all that it needs, so a new worker can take over at any point.

mod child;
mod heap;

use std::io::{self, BufReader, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use audio::{Clip, Sound};
use protocol::SpeechOptions;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use child::serve;

use crate::{Error, Heard, Urgency};

/// The argument on which the program must call [`serve`].
pub const WORKER_COMMAND: &str = "recogniser";

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Network {
    Whisper,
    Voices,
}

/// The first message.
#[derive(Serialize, Deserialize)]
enum Role {
    Convert {
        network: Network,
        checkpoint: PathBuf,
        target: PathBuf,
    },
    Recognise {
        model: PathBuf,
        voices: Option<PathBuf>,
        options: Box<SpeechOptions>,
        urgency: Urgency,
    },
    /// Each job is then a text, and each answer its sound.
    Speak { model: PathBuf },
}

#[derive(Serialize, Deserialize)]
enum Refusal {
    Damaged,
    Other(String),
}

#[derive(Serialize, Deserialize)]
pub enum Job {
    Partial(Clip),
    Early(Clip),
    Finish(Vec<Clip>),
    /// The answer has something heard in it if this opening of a clip is the wake phrase.
    Wake(Clip),
    /// Finds the turns in what a service heard in these clips.
    Attribute(Vec<Clip>, Vec<Heard>),
}

#[derive(Serialize, Deserialize)]
pub struct Answer {
    pub heard: Vec<Heard>,
    /// Processor time, over all threads.
    pub cost: Duration,
}

pub struct Worker {
    process: Child,
    socket: BufReader<UnixStream>,
}

impl Worker {
    pub fn convert(
        program: &Path,
        network: Network,
        checkpoint: &Path,
        target: &Path,
    ) -> Result<(), Error> {
        let role = Role::Convert {
            network,
            checkpoint: checkpoint.into(),
            target: target.into(),
        };
        Self::spawn(program, &role).map(drop)
    }

    pub fn start(
        program: &Path,
        model: &Path,
        voices: Option<&Path>,
        options: &SpeechOptions,
        urgency: Urgency,
    ) -> Result<Self, Error> {
        let options = Box::new(SpeechOptions {
            service: None,
            llm: Box::default(),
            ..options.clone()
        });
        Self::spawn(
            program,
            &Role::Recognise {
                model: model.into(),
                voices: voices.map(Into::into),
                options,
                urgency,
            },
        )
    }

    pub fn speaker(program: &Path, model: PathBuf) -> Result<Self, Error> {
        Self::spawn(program, &Role::Speak { model })
    }

    pub fn speak(&mut self, text: &str) -> Result<Sound, Error> {
        self.ask::<Result<_, _>>(&text, Duration::from_secs(60))?
            .map_err(Error::Voice)
    }

    pub fn run(&mut self, job: &Job) -> Result<Answer, Error> {
        let samples = match job {
            Job::Partial(clip) | Job::Early(clip) | Job::Wake(clip) => clip.samples.len(),
            Job::Finish(clips) | Job::Attribute(clips, _) => {
                clips.iter().map(|clip| clip.samples.len()).sum()
            }
        };
        // A large model on a busy machine is slow, but one that takes this long has hung.
        self.ask(
            job,
            Duration::from_secs_f64(60.0 + 10.0 * audio::seconds(samples)),
        )
    }

    fn spawn(program: &Path, role: &Role) -> Result<Self, Error> {
        let spawn = || -> io::Result<Self> {
            let (ours, theirs) = UnixStream::pair()?;
            let mut command = Command::new(program);
            command.arg(WORKER_COMMAND).stdin(OwnedFd::from(theirs));
            let process = command
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()?;
            Ok(Self {
                process,
                socket: BufReader::new(ours),
            })
        };
        let mut worker = spawn().map_err(|error| Error::Crashed(error.to_string()))?;
        match worker.ask(role, Duration::from_secs(1800))? {
            Ok(()) => Ok(worker),
            Err(Refusal::Damaged) => Err(Error::Damaged),
            Err(Refusal::Other(reason)) => Err(Error::Refused(reason)),
        }
    }

    fn ask<T: DeserializeOwned>(
        &mut self,
        message: &impl Serialize,
        patience: Duration,
    ) -> Result<T, Error> {
        let mut exchange = || {
            self.socket.get_ref().set_read_timeout(Some(patience))?;
            self.socket.get_ref().set_write_timeout(Some(patience))?;
            send(self.socket.get_mut(), message)?;
            receive(&mut self.socket)
        };
        exchange().map_err(|error| {
            Error::Crashed(
                self.end()
                    .map_or(error.to_string(), |status| status.to_string()),
            )
        })
    }

    fn end(&mut self) -> io::Result<std::process::ExitStatus> {
        self.process.kill()?;
        self.process.wait()
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if let Err(error) = self.end() {
            log::warn!("could not end a recogniser: {error}");
        }
    }
}

fn send(socket: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let body = postcard::to_stdvec(message).map_err(io::Error::other)?;
    socket.write_all(&(body.len() as u32).to_le_bytes())?;
    socket.write_all(&body)
}

fn receive<T: DeserializeOwned>(socket: &mut impl Read) -> io::Result<T> {
    let mut length = [0; 4];
    socket.read_exact(&mut length)?;
    let mut body = vec![0; u32::from_le_bytes(length) as usize];
    socket.read_exact(&mut body)?;
    postcard::from_bytes(&body).map_err(io::Error::other)
}
