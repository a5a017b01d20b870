//! Downloads from the model hub.
//!
//! A file gets its real name only after its hash has been checked, so a half-downloaded model can
//! never be loaded. Until then it is a `.part` file, from which the next attempt carries on.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use sha2::{Digest, Sha256};
use ureq::http::StatusCode;

use crate::Error;
use crate::network::{Client, Ledger};

/// Attempts in a row that may bring nothing new.
const ATTEMPTS: usize = 3;

pub struct HubFile<'a> {
    pub name: &'a str,
    pub bytes: u64,
    pub sha256: &'a str,
}

pub struct Repository<'a> {
    /// The hub's address.
    pub endpoint: &'a str,
    pub name: &'a str,
    pub revision: &'a str,
    pub files: &'a [HubFile<'a>],
}

/// The hub's address, which `HF_ENDPOINT` can change.
pub fn hub() -> String {
    std::env::var("HF_ENDPOINT").unwrap_or("https://huggingface.co".into())
}

/// Puts the files into `folder`. `progress` is told the bytes so far, and may call it off.
pub fn download(
    repository: &Repository,
    folder: &Path,
    ledger: Arc<dyn Ledger>,
    progress: &mut dyn FnMut(u64) -> ControlFlow<()>,
) -> Result<(), Error> {
    let client = Client::new(ledger, Duration::from_secs(120));
    let Repository {
        endpoint,
        name,
        revision,
        files,
    } = repository;
    let mut earlier = 0;
    for file in *files {
        let url = format!(
            "{}/{name}/resolve/{revision}/{}",
            endpoint.trim_end_matches('/'),
            file.name
        );
        if !folder.join(file.name).exists() {
            fetch(&client, &url, file, folder, &mut |bytes| {
                progress(earlier + bytes)
            })?;
        }
        earlier += file.bytes;
    }
    Ok(())
}

fn fetch(
    client: &Client,
    url: &str,
    file: &HubFile,
    folder: &Path,
    progress: &mut dyn FnMut(u64) -> ControlFlow<()>,
) -> Result<(), Error> {
    let path = folder.join(format!("{}.part", file.name));
    let mut part = File::options()
        .create(true)
        .append(true)
        .open(&path)
        .map_err(Error::at(&path))?;
    let length = |part: &File| {
        part.metadata()
            .map(|about| about.len())
            .map_err(Error::at(&path))
    };
    let (mut furthest, mut fruitless) = (length(&part)?, 0);
    while length(&part)? < file.bytes {
        let cause = match resume(client, url, file.bytes, &mut part, progress) {
            Ok(()) => "the server ended it early".into(),
            Err(Setback::Network(cause)) => cause,
            Err(Setback::Disk(cause)) => return Err(Error::File { path, cause }),
            Err(Setback::CalledOff) => return Err(Error::Interrupted),
        };
        fruitless = if length(&part)? > furthest {
            0
        } else {
            fruitless + 1
        };
        furthest = furthest.max(length(&part)?);
        if fruitless == ATTEMPTS {
            return Err(Error::Download {
                url: url.into(),
                cause,
            });
        }
        std::thread::sleep(Duration::from_millis(300) * fruitless as u32);
    }
    if File::open(&path)
        .and_then(sha256)
        .map_err(Error::at(&path))?
        != file.sha256
    {
        fs::remove_file(&path).map_err(Error::at(&path))?;
        return Err(Error::Mismatch { url: url.into() });
    }
    part.sync_all()
        .and_then(|()| fs::rename(&path, folder.join(file.name)))
        .map_err(Error::at(path))
}

enum Setback {
    Network(String),
    Disk(io::Error),
    CalledOff,
}

fn resume(
    client: &Client,
    url: &str,
    total: u64,
    part: &mut File,
    progress: &mut dyn FnMut(u64) -> ControlFlow<()>,
) -> Result<(), Setback> {
    let mut have = part.metadata().map_err(Setback::Disk)?.len();
    let response = client
        .request(url, "a model download", |agent| match have {
            0 => agent.get(url).call(),
            _ => agent
                .get(url)
                .header("Range", format!("bytes={have}-"))
                .call(),
        })
        .map_err(|error| Setback::Network(error.to_string()))?;
    match response.status() {
        StatusCode::PARTIAL_CONTENT => {}
        // A server that cannot resume starts over.
        StatusCode::OK => have = 0,
        status => return Err(Setback::Network(status.to_string())),
    }
    part.set_len(have).map_err(Setback::Disk)?;
    let mut body = response.into_body().into_reader().take(total - have);
    let mut buffer = vec![0; 1 << 18];
    loop {
        let count = body
            .read(&mut buffer)
            .map_err(|error| Setback::Network(error.to_string()))?;
        if count == 0 {
            return Ok(());
        }
        part.write_all(&buffer[..count]).map_err(Setback::Disk)?;
        have += count as u64;
        if progress(have).is_break() {
            return Err(Setback::CalledOff);
        }
    }
}

/// In hexadecimal.
pub fn sha256(mut source: impl Read) -> io::Result<String> {
    let (mut hash, mut buffer) = (Sha256::new(), vec![0; 1 << 18]);
    loop {
        match source.read(&mut buffer)? {
            0 => return Ok(hex::encode(hash.finalize())),
            count => hash.update(&buffer[..count]),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use tiny_http::{Response, Server};

    use super::*;

    const CONTENT: &[u8] = b"all the weights of a very small model";

    #[derive(Default)]
    struct Outcomes(Mutex<Vec<String>>);

    impl Ledger for Outcomes {
        fn open(&self, _: &str, _: &str) -> io::Result<i64> {
            Ok(0)
        }

        fn close(&self, _: i64, outcome: &str) {
            self.0.lock().unwrap().push(outcome.into());
        }
    }

    /// Downloads from a hub that `answer`s each offset with a status and a body.
    fn download_from(
        folder: &Path,
        answer: fn(usize) -> (u16, &'static [u8]),
    ) -> (Result<(), Error>, Vec<String>) {
        let server = Server::http("127.0.0.1:0").unwrap();
        let repository = Repository {
            endpoint: &format!("http://{}", server.server_addr()),
            name: "maker/model",
            revision: "abc",
            files: &[HubFile {
                name: "weights",
                bytes: CONTENT.len() as u64,
                sha256: &sha256(CONTENT).unwrap(),
            }],
        };
        std::thread::spawn(move || {
            for request in server.incoming_requests() {
                assert_eq!(request.url(), "/maker/model/resolve/abc/weights");
                let range = request
                    .headers()
                    .iter()
                    .find(|header| header.field.equiv("Range"));
                let from = range.map_or("0", |range| {
                    range.value.as_str().trim_matches(|c: char| !c.is_numeric())
                });
                let (status, body) = answer(from.parse().unwrap());
                request
                    .respond(Response::from_data(body).with_status_code(status))
                    .unwrap();
            }
        });
        let ledger = Arc::new(Outcomes::default());
        let result = download(&repository, folder, ledger.clone(), &mut |_| {
            ControlFlow::Continue(())
        });
        (result, ledger.0.lock().unwrap().clone())
    }

    #[test]
    fn a_cut_download_carries_on_where_it_stopped() {
        let folder = tempfile::tempdir().unwrap();
        let (result, requests) = download_from(folder.path(), |from| match from {
            0 => (200, &CONTENT[..10]),
            _ => (206, &CONTENT[from..]),
        });
        result.unwrap();
        assert_eq!(requests, ["200 OK", "206 Partial Content"]);
        assert_eq!(fs::read(folder.path().join("weights")).unwrap(), CONTENT);
    }

    #[test]
    fn a_server_that_cannot_resume_is_read_from_the_start() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("weights.part"), &CONTENT[..10]).unwrap();
        download_from(folder.path(), |_| (200, CONTENT)).0.unwrap();
        assert_eq!(fs::read(folder.path().join("weights")).unwrap(), CONTENT);
    }

    #[test]
    fn wrong_bytes_leave_nothing_behind() {
        let folder = tempfile::tempdir().unwrap();
        let (result, _) = download_from(folder.path(), |_| (200, &[7; 100]));
        assert!(matches!(result, Err(Error::Mismatch { .. })));
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    }

    #[test]
    fn a_refusal_is_reported_after_a_few_tries() {
        let folder = tempfile::tempdir().unwrap();
        let (result, requests) = download_from(folder.path(), |_| (403, b"no"));
        assert!(result.unwrap_err().to_string().contains("403 Forbidden"));
        assert_eq!(requests.len(), ATTEMPTS);
    }
}
