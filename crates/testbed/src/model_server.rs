//! A scripted language model on loopback, which speaks each provider's API according to the path.
//!
//! It writes HTTP by hand, since a server library would not let it drop a connection halfway.

mod dialect;

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use anyhow::{Context, Result};
use parking_lot::Mutex;
use serde_json::{Value, json};

pub use dialect::Dialect;

use crate::Product;

/// What the model does with one request.
#[derive(Clone, Debug)]
pub enum Answer {
    Text(String),
    /// Thinks, signs the thought `signed`, and calls the tool with this name and these arguments.
    Call(String, Value),
    /// Stops at the limit on output.
    Truncated(String),
    Refusal,
    /// The connection drops after this text.
    Cut(String),
    /// An error event follows this text, inside HTTP 200.
    Failure(String),
    /// An event that is not JSON.
    Garbled,
    /// Says nothing until the client leaves.
    Silence,
    /// Exactly this status, these headers and this body.
    Http(u16, Vec<(&'static str, String)>, String),
}

impl Answer {
    pub fn text(text: impl ToString) -> Self {
        Self::Text(text.to_string())
    }

    pub fn status(status: u16) -> Self {
        let body = json!({"error": {"message": "scripted"}});
        Self::Http(status, Vec::new(), body.to_string())
    }

    /// HTTP 429, with the time to wait.
    pub fn too_many_requests(seconds: u64) -> Self {
        let hint = ("retry-after", seconds.to_string());
        Self::Http(429, vec![hint], "{}".into())
    }
}

/// A request that the server got.
#[derive(Clone, Debug)]
pub struct Asked {
    pub path: String,
    /// By their names in lower case.
    pub headers: HashMap<String, String>,
    pub body: Value,
}

impl Asked {
    /// Every string in the body, a line each.
    pub fn text(&self) -> String {
        fn strings(value: &Value) -> String {
            match value {
                Value::String(text) => format!("{text}\n"),
                Value::Array(list) => list.iter().map(strings).collect(),
                Value::Object(fields) => fields.values().map(strings).collect(),
                _ => String::new(),
            }
        }
        strings(&self.body)
    }
}

/// A model that the server lists when it is asked as Ollama.
#[derive(Clone, Debug)]
pub struct Installed {
    pub name: String,
    pub bytes: u64,
    pub context: u32,
    pub capabilities: Vec<&'static str>,
    pub remote_host: Option<String>,
}

impl Installed {
    /// A local model that can do everything.
    pub fn named(name: &str) -> Self {
        Self {
            name: name.into(),
            bytes: 3_000_000_000,
            context: 32_768,
            capabilities: vec!["completion", "tools", "vision", "thinking"],
            remote_host: None,
        }
    }
}

type Script = Box<dyn FnMut(&Asked) -> Answer + Send>;

struct Shared {
    script: Mutex<Script>,
    models: Mutex<Vec<Installed>>,
    requests: Mutex<Vec<Asked>>,
    stopped: AtomicBool,
}

pub struct ModelServer {
    address: SocketAddr,
    shared: Arc<Shared>,
}

impl ModelServer {
    /// `script` answers each request to a model. As Ollama, it has the one model `scripted:latest`.
    pub fn start(script: impl FnMut(&Asked) -> Answer + Send + 'static) -> Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0")?;
        let shared = Arc::new(Shared {
            script: Mutex::new(Box::new(script)),
            models: Mutex::new(vec![Installed::named("scripted:latest")]),
            requests: Mutex::default(),
            stopped: AtomicBool::new(false),
        });
        let server = Self {
            address: listener.local_addr()?,
            shared: shared.clone(),
        };
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                if shared.stopped.load(Ordering::SeqCst) {
                    break;
                }
                let shared = shared.clone();
                thread::spawn(move || shared.serve(stream));
            }
        });
        Ok(server)
    }

    /// Gives these answers in turn, and then the last one again.
    pub fn answering(answers: impl Into<Vec<Answer>>) -> Result<Self> {
        let answers: Vec<_> = answers.into();
        let last = answers.last().context("no answers")?.clone();
        let mut answers = answers.into_iter();
        Self::start(move |_| answers.next().unwrap_or(last.clone()))
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// Makes this the Ollama of every role.
    pub fn serve(&self, product: Product) -> Product {
        product.with_ollama(&self.url())
    }

    /// Replaces the models that it lists.
    pub fn install(&self, models: impl Into<Vec<Installed>>) {
        *self.shared.models.lock() = models.into();
    }

    /// The requests that the script has been given.
    pub fn requests(&self) -> Vec<Asked> {
        let mut requests = self.all_requests();
        requests.retain(|asked| Dialect::of(&asked.path).is_some());
        requests
    }

    /// Also those that list, show and pull models.
    pub fn all_requests(&self) -> Vec<Asked> {
        self.shared.requests.lock().clone()
    }
}

impl Drop for ModelServer {
    fn drop(&mut self) {
        self.shared.stopped.store(true, Ordering::SeqCst);
        // This wakes the listener.
        let _ = TcpStream::connect(self.address);
    }
}

impl Shared {
    fn serve(&self, mut stream: TcpStream) -> Result<()> {
        let asked = read_request(&stream)?;
        self.requests.lock().push(asked.clone());
        let Some(dialect) = Dialect::of(&asked.path) else {
            let (status, body) = self
                .manage(&asked)
                .map_or((404, "{}".into()), |body| (200, body));
            return respond(&mut stream, status, &[], &body, true);
        };
        let answer = (self.script.lock())(&asked);
        match &answer {
            Answer::Http(status, headers, body) => {
                respond(&mut stream, *status, headers, body, true)
            }
            Answer::Silence => Ok(stream.read(&mut [0]).map(drop)?),
            _ => {
                let headers = [("content-type", dialect.content_type().into())];
                let whole = !matches!(answer, Answer::Cut(_));
                // Claude Code drops a tool's result if a later call has the same id.
                let id = format!("\"call_{}\"", self.requests.lock().len());
                respond(
                    &mut stream,
                    200,
                    &headers,
                    &dialect.render(&answer).replace("\"call_1\"", &id),
                    whole,
                )
            }
        }
    }

    /// Ollama's calls that involve no model.
    fn manage(&self, asked: &Asked) -> Option<String> {
        let mut models = self.models.lock();
        let name = asked.body["model"].as_str().unwrap_or_default();
        let body = match asked.path.as_str() {
            "/api/tags" => {
                let listed = models.iter().map(|model| {
                    let (name, digest) = (&model.name, format!("{model:?}"));
                    json!({"name": name, "size": model.bytes, "digest": digest, "remote_host": model.remote_host})
                });
                json!({"models": listed.collect::<Vec<_>>()})
            }
            "/api/show" => {
                let model = models.iter().find(|model| model.name == name)?;
                json!({
                    "capabilities": model.capabilities,
                    "model_info": {"general.architecture": "x", "x.context_length": model.context},
                })
            }
            "/api/pull" => {
                models.push(Installed::named(name));
                let steps = [
                    json!({"status": "pulling manifest"}),
                    json!({"status": "pulling a", "digest": "a", "total": 90}),
                    json!({"status": "pulling a", "digest": "a", "total": 90, "completed": 90}),
                    json!({"status": "pulling b", "digest": "b", "total": 10, "completed": 10}),
                    json!({"status": "success"}),
                ];
                return Some(steps.map(|step| format!("{step}\n")).concat());
            }
            _ => return None,
        };
        Some(body.to_string())
    }
}

fn read_request(stream: &TcpStream) -> Result<Asked> {
    let mut reader = BufReader::new(stream);
    let mut lines = reader.by_ref().lines().map_while(Result::ok);
    let first = lines.next().context("no request")?;
    let headers: HashMap<_, _> = lines
        .map_while(|line| {
            let (name, value) = line.split_once(':')?;
            Some((name.to_lowercase(), value.trim().to_string()))
        })
        .collect();
    let length = headers.get("content-length").map_or(Ok(0), |n| n.parse())?;
    let mut body = vec![0; length];
    reader.read_exact(&mut body)?;
    Ok(Asked {
        path: first.split(' ').nth(1).context("no path")?.into(),
        headers,
        body: serde_json::from_slice(&body).unwrap_or_default(),
    })
}

fn respond(
    stream: &mut TcpStream,
    status: u16,
    headers: &[(&str, String)],
    body: &str,
    whole: bool,
) -> Result<()> {
    let mut text = format!("HTTP/1.1 {status} Scripted\r\n");
    for (name, value) in headers {
        text += &format!("{name}: {value}\r\n");
    }
    text += "connection: close\r\ntransfer-encoding: chunked\r\n\r\n";
    for line in body.split_inclusive('\n') {
        text += &format!("{:x}\r\n{line}\r\n", line.len());
    }
    if whole {
        text += "0\r\n\r\n";
    }
    Ok(stream.write_all(text.as_bytes())?)
}
