//! Starts the daemon.
//!
//! macOS gives permissions to whatever launched a process. So from an app bundle the system is
//! asked to launch it, and the microphone is granted to Hearken and not to the terminal.

use std::io::{self, Read};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use anyhow::{Result, bail};
use settings::Home;

pub struct Launch(Child);

impl Launch {
    pub fn new(home: &Home) -> io::Result<Self> {
        let program = std::env::current_exe()?.canonicalize()?;
        let mut command = match bundle(&program).filter(|_| cfg!(target_os = "macos")) {
            Some(bundle) => {
                // A new instance, in the background. `open` passes the environment on, and with
                // `-W` it lasts as long as the daemon.
                let mut open = Command::new("/usr/bin/open");
                open.args(["-n", "-g", "-W", "-a"])
                    .arg(bundle)
                    .arg("--args");
                open
            }
            None => Command::new(program),
        };
        if let Some(models) = std::env::var_os("HEARKEN_MODELS").filter(|path| !path.is_empty()) {
            command.env("HEARKEN_MODELS", std::path::absolute(models)?);
        }
        command.arg("daemon").arg(home.path()).current_dir("/");
        command
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::piped());
        command.spawn().map(Self)
    }

    /// Whether it has stepped aside for another daemon. If it failed, that is the error.
    pub fn has_ended(&mut self) -> Result<bool> {
        match (self.0.try_wait()?, &mut self.0.stderr) {
            (Some(status), Some(stderr)) if !status.success() => {
                let mut message = String::new();
                stderr.read_to_string(&mut message)?;
                match message.trim().trim_start_matches("error: ") {
                    "" => bail!("Hearken could not start ({status})"),
                    cause => bail!("Hearken could not start: {cause}"),
                }
            }
            (status, _) => Ok(status.is_some()),
        }
    }
}

fn bundle(program: &Path) -> Option<&Path> {
    let in_place = program.parent()?.ends_with("Contents/MacOS");
    program.ancestors().nth(3).filter(|_| in_place)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_program_inside_a_bundle_has_one() {
        let inside = Path::new("/Applications/Hearken.app/Contents/MacOS/hearken");
        assert_eq!(bundle(inside), Some(Path::new("/Applications/Hearken.app")));
        assert_eq!(bundle(Path::new("/usr/local/bin/hearken")), None);
    }
}
