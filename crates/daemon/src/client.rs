//! One client's connection.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;
use protocol::{Event, Hello, Request, VERSION};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Room for two copies of the largest page of the workspace.
const LINE_BYTES: u64 = 20 << 20;
const GREETING_PATIENCE: Duration = Duration::from_secs(10);

/// The sending half. Sending waits for the client, so only work done for it alone may send.
#[derive(Clone)]
pub struct Client(Option<Arc<Mutex<UnixStream>>>);

/// The receiving half, after the request.
pub type Input = BufReader<UnixStream>;

impl Client {
    pub fn new(socket: UnixStream) -> Self {
        Self(Some(Arc::new(Mutex::new(socket))))
    }

    /// For what the daemon does by itself, or is asked for by voice.
    pub fn nobody() -> Self {
        Self(None)
    }

    /// Agrees on a version, and reads what the client wants.
    pub fn greet(&self) -> Result<(Request, Input)> {
        let mut input = BufReader::new(
            self.0
                .as_ref()
                .context("there is no client")?
                .lock()
                .try_clone()?,
        );
        input.get_ref().set_read_timeout(Some(GREETING_PATIENCE))?;
        self.write(&Hello {
            version: VERSION,
            pid: std::process::id(),
        })?;
        let Hello { version, .. } =
            read(&mut input).context("a connection must start with a hello")?;
        ensure!(
            version == VERSION,
            "the daemon speaks version {VERSION} of the protocol, not {version}"
        );
        let request = read(&mut input).context("the request was not understood")?;
        // macOS refuses this once the other side has closed, and then it does not matter.
        let _ = input.get_ref().set_read_timeout(None);
        Ok((request, input))
    }

    pub fn send(&self, event: &Event) -> Result<()> {
        self.write(event).context("the client has gone")
    }

    pub fn send_all(&self, events: impl IntoIterator<Item = Event>) -> Result<()> {
        events.into_iter().try_for_each(|event| self.send(&event))
    }

    /// For those who only need to know whether the client is still there.
    pub fn reporter(&self) -> impl Fn(Event) -> bool + Send + Sync + use<> {
        let client = self.clone();
        move |event| client.send(&event).is_ok()
    }

    fn write(&self, message: &impl Serialize) -> io::Result<()> {
        let mut line = serde_json::to_vec(message)?;
        line.push(b'\n');
        self.0
            .iter()
            .try_for_each(|socket| socket.lock().write_all(&line))
    }
}

fn read<T: DeserializeOwned>(input: &mut Input) -> Result<T> {
    let mut line = Vec::new();
    input.take(LINE_BYTES).read_until(b'\n', &mut line)?;
    ensure!(
        (line.len() as u64) < LINE_BYTES,
        "it is longer than {LINE_BYTES} bytes"
    );
    Ok(serde_json::from_slice(&line)?)
}
