//! The three services, each asked for plain samples.

use std::sync::Arc;
use std::time::Duration;

use audio::Sound;
use models::network::Client;
use protocol::{Synthesiser, Voicing};
use serde_json::json;

use crate::Host;

const RATE: u32 = 24_000;
const PATIENCE: Duration = Duration::from_secs(6);

pub fn say(text: &str, voicing: &Voicing, host: &Host) -> Result<Sound, ureq::Error> {
    let (name, key) = (
        voicing.name.as_deref(),
        voicing.key.as_ref().map_or("", |key| &key.0),
    );
    let bearer = ("authorization", format!("Bearer {key}"));
    let (usual, path, header, body) = match voicing.synthesiser {
        Synthesiser::Elevenlabs => {
            let voice = name
                .unwrap_or("JBFqnCBsd6RMkjVDRZzb")
                .replace(|letter: char| !letter.is_ascii_alphanumeric(), "");
            let path = format!("text-to-speech/{voice}?output_format=pcm_{RATE}");
            (
                "https://api.elevenlabs.io/v1",
                path,
                ("xi-api-key", key.into()),
                json!({"text": text, "model_id": "eleven_flash_v2_5"}),
            )
        }
        Synthesiser::Fish => {
            let body =
                json!({"text": text, "reference_id": name, "format": "pcm", "sample_rate": RATE});
            ("https://api.fish.audio/v1", "tts".into(), bearer, body)
        }
        _ => {
            let voice = name.unwrap_or("alloy");
            let body = json!({"model": "gpt-4o-mini-tts", "input": text, "voice": voice, "response_format": "pcm"});
            (
                "https://api.openai.com/v1",
                "audio/speech".into(),
                bearer,
                body,
            )
        }
    };
    if key.is_empty() && voicing.url.is_none() {
        return Err(std::io::Error::other("its key is not set").into());
    }
    let url = format!(
        "{}/{path}",
        voicing
            .url
            .as_deref()
            .unwrap_or(usual)
            .trim_end_matches('/')
    );
    let what = format!("{} characters to be spoken", text.chars().count());
    let mut response =
        Client::new(Arc::clone(&host.ledger), PATIENCE).request(&url, &what, |agent| {
            let request = agent.post(&url).config().max_redirects(0).build();
            request
                .header(header.0, header.1)
                .content_type("application/json")
                .send(body.to_string())
        })?;
    if !response.status().is_success() {
        return Err(ureq::Error::StatusCode(response.status().as_u16()));
    }
    Ok(Sound {
        rate: RATE,
        samples: audio::from_s16le(&response.body_mut().read_to_vec()?).collect(),
    })
}
