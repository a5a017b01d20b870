//! A private, real Ollama with one tiny model. It proves the plumbing, and writes nonsense.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use crate::{Product, peer, tool};

pub struct Ollama {
    folder: TempDir,
    address: String,
    process: Child,
}

impl Ollama {
    /// SmolLM2-135M-Instruct. Its window is 8192 tokens, and it has no tools, sight or thinking.
    pub const MODEL: &str = "smol:latest";

    pub fn start() -> Result<Self> {
        let modelfile = format!("FROM \"{}\"\n", peer("smollm2")?.display());
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("Modelfile"), modelfile)?;
        let process = command(folder.path(), "127.0.0.1:0")
            .arg("serve")
            .stdout(Stdio::null())
            .stderr(File::create(folder.path().join("log"))?)
            .spawn()
            .context("cannot run ollama; `make test` installs it")?;
        let mut ollama = Self {
            folder,
            address: String::new(),
            process,
        };
        ollama.address = ollama.wait_for_address()?;
        ollama.run(&["create", Self::MODEL, "-f", "Modelfile"])?;
        Ok(ollama)
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// Makes this the Ollama of every role.
    pub fn serve(&self, product: Product) -> Product {
        product.with_ollama(&self.url())
    }

    /// Runs `ollama` as a client of this server.
    pub fn run(&self, arguments: &[&str]) -> Result<()> {
        tool(command(self.folder.path(), &self.address).args(arguments))
    }

    /// It takes a free port, and names it in its log.
    fn wait_for_address(&mut self) -> Result<String> {
        let began = Instant::now();
        loop {
            let log = fs::read_to_string(self.folder.path().join("log"))?;
            let rest = log.split_once("Listening on ");
            if let Some((address, _)) = rest.and_then(|(_, rest)| rest.split_once(' ')) {
                return Ok(address.into());
            }
            ensure!(
                self.process.try_wait()?.is_none() && began.elapsed() < Duration::from_secs(120),
                "Ollama did not start: {log}"
            );
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

impl Drop for Ollama {
    fn drop(&mut self) {
        // Asked like this, it also ends the process that runs the model.
        if let Ok(None) = self.process.try_wait() {
            let _ = kill_process(Pid::from_child(&self.process), Signal::TERM);
            let _ = self.process.wait();
        }
    }
}

fn command(folder: &Path, address: &str) -> Command {
    let mut command = Command::new(peer("ollama-0.24.0/bin/ollama").unwrap_or("ollama".into()));
    command
        .env_clear()
        .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
        .env("HOME", folder)
        .env("OLLAMA_HOST", address)
        .env("OLLAMA_NO_CLOUD", "1")
        .current_dir(folder)
        .stdin(Stdio::null());
    command
}
