//! Text into sound. Whatever voice fails, the system's takes over.

mod hosted;
pub(crate) mod piper;

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use audio::Sound;
use protocol::{Synthesiser, Voicing};

use crate::worker::Worker;
use crate::{Error, Host};

/// After a failure, so that each sentence does not wait for the same one.
const REST: Duration = Duration::from_secs(60);

pub struct Voice {
    pub voicing: Voicing,
    piper: Option<Worker>,
    failed: Option<Instant>,
}

impl Voice {
    pub fn new(voicing: Voicing) -> Self {
        Self {
            voicing,
            piper: None,
            failed: None,
        }
    }

    /// Loads what the first sentence would have to wait for.
    pub fn prepare(&mut self, host: &Host) -> Result<(), Error> {
        if self.voicing.synthesiser == Synthesiser::Piper && self.piper.is_none() {
            let model = piper::install(self.voicing.name.as_deref(), host)?;
            self.piper = Some(Worker::speaker(&host.program, model)?);
        }
        Ok(())
    }

    pub fn say(&mut self, text: &str, host: &Host) -> Result<Sound, Error> {
        if self.voicing.synthesiser == Synthesiser::System {
            return system(text, self.voicing.name.as_deref());
        }
        if self.failed.is_none_or(|failed| failed.elapsed() > REST) {
            match self.say_as_chosen(text, host) {
                Ok(sound) => return Ok(sound),
                Err(error) => host.warn(format!("the system's voice takes over, because {error}")),
            }
            (self.failed, self.piper) = (Some(Instant::now()), None);
        }
        system(text, None)
    }

    fn say_as_chosen(&mut self, text: &str, host: &Host) -> Result<Sound, Error> {
        self.prepare(host)?;
        match &mut self.piper {
            Some(worker) => worker.speak(text),
            None => hosted::say(text, &self.voicing, host)
                .map_err(|error| Error::Voice(format!("the service failed ({error})"))),
        }
    }
}

fn system(text: &str, name: Option<&str>) -> Result<Sound, Error> {
    let speak = || {
        let file = tempfile::Builder::new().suffix(".wav").tempfile()?;
        let (program, arguments) = match cfg!(target_os = "macos") {
            true => ("/usr/bin/say", ["--data-format=LEI16@22050", "-o"]),
            false => ("espeak-ng", ["--stdin", "-w"]),
        };
        let name = name.or(cfg!(target_os = "linux").then_some("en-us"));
        run(
            Command::new(program)
                .args(name.iter().flat_map(|name| ["-v", name]))
                .args(arguments)
                .arg(file.path()),
            text,
        )?;
        Sound::from_wav(&std::fs::read(file)?)
    };
    speak().map_err(|error| {
        Error::Voice(format!(
            "the system's voice failed ({error}); on Linux it needs espeak-ng"
        ))
    })
}

/// The text goes in on standard input, where it can be no flag and no other user can see it.
fn run(command: &mut Command, text: &str) -> std::io::Result<Vec<u8>> {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    // Both programs take double brackets for commands.
    child
        .stdin
        .take()
        .map(|mut input| writeln!(input, "{}", text.replace(['[', ']'], " ")))
        .transpose()?;
    let output = child.wait_with_output()?;
    output
        .status
        .success()
        .then_some(output.stdout)
        .ok_or_else(|| std::io::Error::other(output.status.to_string()))
}
