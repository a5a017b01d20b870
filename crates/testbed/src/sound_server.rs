//! A private PulseAudio server with a virtual microphone.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::{Product, tool, write_wav};

pub struct SoundServer {
    folder: TempDir,
    process: Child,
}

impl SoundServer {
    /// Has the default microphone `mic`, which hears what [`Self::play`] plays.
    pub fn start() -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let server = Self {
            process: launch(folder.path())?,
            folder,
        };
        server.wait_until_ready()?;
        Ok(server)
    }

    pub fn serve(&self, product: Product) -> Product {
        product.with("PULSE_SERVER", address(self.folder.path()))
    }

    /// Starts speaking into the microphone. The player ends when the sound does.
    pub fn play(&self, samples: &[f32]) -> Result<Child> {
        let file = tempfile::Builder::new()
            .suffix(".wav")
            .tempfile_in(&self.folder)?
            .keep()?
            .1;
        write_wav(&file, samples)?;
        let mut player = client("paplay", self.folder.path());
        Ok(player
            .args(["--latency-msec=30", "-d", "room"])
            .arg(file)
            .spawn()?)
    }

    /// Begins to listen to what programs play.
    pub fn overhear(&self) -> Result<Loudspeaker> {
        let mut recorder = client("parec", self.folder.path());
        recorder.args([
            "-d",
            "speaker.monitor",
            "--latency-msec=5",
            "--format=s16le",
            "--rate=16000",
            "--channels=1",
        ]);
        let mut loudspeaker = Loudspeaker(recorder.stdout(Stdio::piped()).spawn()?);
        loudspeaker.next()?;
        Ok(loudspeaker)
    }

    /// What `pactl` prints.
    pub fn ask(&self, arguments: &[&str]) -> Result<String> {
        Ok(String::from_utf8(
            client("pactl", self.folder.path())
                .args(arguments)
                .output()?
                .stdout,
        )?)
    }

    /// Runs `pactl`.
    pub fn control(&self, arguments: &[&str]) -> Result<()> {
        tool(client("pactl", self.folder.path()).args(arguments))
    }

    pub fn kill(&mut self) -> Result<()> {
        self.process.kill()?;
        Ok(self.process.wait().map(drop)?)
    }

    pub fn revive(&mut self) -> Result<()> {
        self.process = launch(self.folder.path())?;
        self.wait_until_ready()
    }

    fn wait_until_ready(&self) -> Result<()> {
        let began = Instant::now();
        while self.control(&["get-source-volume", "mic"]).is_err() {
            ensure!(
                began.elapsed() < Duration::from_secs(60),
                "PulseAudio did not start"
            );
            std::thread::sleep(Duration::from_millis(20));
        }
        Ok(())
    }
}

pub struct Loudspeaker(Child);

impl Loudspeaker {
    /// The next five milliseconds.
    fn next(&mut self) -> Result<Vec<f32>> {
        let mut bytes = [0; 160];
        self.0
            .stdout
            .as_mut()
            .context("no output")?
            .read_exact(&mut bytes)?;
        Ok(audio::from_s16le(&bytes).collect())
    }

    pub fn first_sound(&mut self) -> Result<Instant> {
        let began = Instant::now();
        while self.next()?.iter().all(|sample| sample.abs() < 0.002) {
            ensure!(
                began.elapsed() < Duration::from_secs(120),
                "nothing was played"
            );
        }
        Ok(Instant::now())
    }

    /// From the next sound until a second of silence.
    pub fn record(&mut self) -> Result<Vec<f32>> {
        self.first_sound()?;
        let mut samples = vec![0.0; 4000];
        while samples.len() < 20_000
            || samples[samples.len() - 16_000..]
                .iter()
                .any(|sample: &f32| sample.abs() > 0.002)
        {
            samples.extend(self.next()?);
        }
        Ok(samples)
    }
}

impl Drop for Loudspeaker {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

impl Drop for SoundServer {
    fn drop(&mut self) {
        let _ = self.kill();
    }
}

fn socket(folder: &Path) -> PathBuf {
    folder.join("native")
}

fn address(folder: &Path) -> String {
    format!("unix:{}", socket(folder).display())
}

/// A PulseAudio program that knows of no other server.
fn client(program: &str, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command
        .env_clear()
        .envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    command
        .env("HOME", folder)
        .env("XDG_RUNTIME_DIR", folder)
        .env("PULSE_SERVER", address(folder));
    command
}

fn launch(folder: &Path) -> Result<Child> {
    let modules = [
        // The first is the default, and the microphone does not hear it.
        "module-null-sink sink_name=speaker rate=48000 norewinds=1".into(),
        // Without rewinds the sink buffers 50 ms, in place of two seconds.
        "module-null-sink sink_name=room rate=48000 channels=1 norewinds=1".into(),
        "module-remap-source source_name=mic master=room.monitor source_properties=device.description=Desk".into(),
        format!("module-native-protocol-unix auth-anonymous=1 socket={}", socket(folder).display()),
    ];
    let mut command = client("pulseaudio", folder);
    command.args([
        "-n",
        "--daemonize=no",
        "--exit-idle-time=-1",
        "--use-pid-file=no",
        "--disable-shm=yes",
    ]);
    command.args(modules.map(|module: String| format!("--load={module}")));
    command
        .stdin(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .context("cannot run pulseaudio")
}
