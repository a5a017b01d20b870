//! faster-whisper and whisper.cpp, installed under `target/` and driven through `peers.py`.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use testbed::tool;

pub const ENGINES: [&str; 3] = ["faster-whisper", "faster-whisper, tuned", "whisper.cpp"];

#[derive(Deserialize)]
pub struct Timed {
    pub text: String,
    pub seconds: f64,
}

#[derive(Deserialize)]
pub struct Marks {
    /// The sample at which the speech ends.
    pub end: usize,
    /// Each word, and the second at which it ends.
    pub words: Vec<(String, f64)>,
}

pub struct Peers {
    folder: PathBuf,
    models: PathBuf,
    server: Child,
    answers: BufReader<ChildStdout>,
}

impl Peers {
    pub fn start(root: &Path, model: &str) -> Result<Self> {
        let folder = root.join("target/peers");
        let requirements = Path::new(env!("CARGO_MANIFEST_DIR")).join("peers/requirements.txt");
        tool(Command::new("python3").args(["-m", "venv"]).arg(&folder))?;
        tool(
            python(&folder)
                .args(["-m", "pip", "install", "--requirement"])
                .arg(requirements),
        )?;
        let models = folder.join(model);
        let mut server = script(&folder)
            .arg("serve")
            .arg(&models)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let answers = BufReader::new(server.stdout.take().context("no stdout")?);
        Ok(Self {
            folder,
            models,
            server,
            answers,
        })
    }

    /// Converts the same checkpoint that Hearken uses into each peer's format, once.
    pub fn convert(&self, model: &str, tools: &Path) -> Result<()> {
        let (checkpoint, done) = (
            self.models.join("checkpoint"),
            self.models.join("converted"),
        );
        if !done.exists() {
            eprintln!("Converting whisper-{model} for the peers");
            tool(script(&self.folder).args(["fetch", model]).arg(&checkpoint))?;
            tool(python(&self.folder).args([
                tools.join("whisper-to-ct2"),
                checkpoint.clone(),
                self.models.join("ct2"),
            ]))?;
            tool(
                python(&self.folder)
                    .args([
                        tools.join("whisper-to-ggml"),
                        checkpoint,
                        self.models.join("ggml.bin"),
                    ])
                    .arg("q8_0"),
            )?;
            std::fs::write(done, "")?;
        }
        Ok(())
    }

    pub fn transcribe(&mut self, engine: &str, file: &Path) -> Result<Timed> {
        self.ask(&json!({ "engine": engine, "file": file }))
    }

    /// Remembered between runs, since nothing in it is timed.
    pub fn marks(&mut self, file: &Path) -> Result<Marks> {
        let kept = self
            .models
            .join(file.file_name().context("no file name")?)
            .with_extension("json");
        if !kept.exists() {
            std::fs::write(
                &kept,
                self.ask::<Value>(&json!({ "file": file }))?.to_string(),
            )?;
        }
        Ok(serde_json::from_slice(&std::fs::read(kept)?)?)
    }

    /// A process that prints the text of a long recording.
    pub fn batched(&self, file: &Path) -> Command {
        let mut command = script(&self.folder);
        command.arg("batched").arg(&self.models).arg(file);
        command
    }

    /// By Whisper's own normaliser.
    pub fn words(&mut self, text: &str, language: &str) -> Result<Vec<String>> {
        self.ask(&json!({ "text": text, "language": language }))
    }

    fn ask<T: DeserializeOwned>(&mut self, request: &Value) -> Result<T> {
        writeln!(self.server.stdin.as_mut().context("no stdin")?, "{request}")?;
        let mut line = String::new();
        self.answers.read_line(&mut line)?;
        serde_json::from_str(&line).context("peers.py failed")
    }
}

fn python(folder: &Path) -> Command {
    Command::new(folder.join("bin/python"))
}

fn script(folder: &Path) -> Command {
    let mut command = python(folder);
    command.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("peers/peers.py"));
    command
}
