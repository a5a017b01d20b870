//! Reads a checkpoint as Hugging Face lays it out.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use half::{bf16, f16};
use safetensors::{Dtype, SafeTensors};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::spec::{HEAD, Spec, Special};
use crate::{Error, Token};
use kernel::DEPTH_STEP;

#[derive(Deserialize)]
struct Config {
    d_model: usize,
    encoder_attention_heads: usize,
    encoder_layers: usize,
    decoder_layers: usize,
    num_mel_bins: usize,
}

#[derive(Deserialize)]
struct Generation {
    alignment_heads: Vec<(usize, usize)>,
    begin_suppress_tokens: Vec<Token>,
    suppress_tokens: Vec<Token>,
    #[serde(default)]
    lang_to_id: BTreeMap<String, Token>,
}

#[derive(Deserialize)]
struct Tokenizer {
    added_tokens: Vec<Added>,
    model: Pieces,
}

#[derive(Deserialize)]
struct Added {
    id: Token,
    content: String,
}

#[derive(Deserialize)]
struct Pieces {
    vocab: HashMap<String, Token>,
}

/// The model's shape, and the bytes of each text token.
pub fn describe(folder: &Path) -> Result<(Spec, Vec<Vec<u8>>), Error> {
    let config: Config = json(folder, "config.json")?;
    let generation: Generation = json(folder, "generation_config.json")?;
    let tokenizer: Tokenizer = json(folder, "tokenizer.json")?;
    let width = config.d_model;
    if width == 0
        || width != HEAD * config.encoder_attention_heads
        || !width.is_multiple_of(DEPTH_STEP)
    {
        return Err(Error::Checkpoint(format!(
            "no size of Whisper is {width} wide with these heads"
        )));
    }

    let special = |name: &str| {
        let mut added = tokenizer.added_tokens.iter();
        let found = added
            .find(|added| bare(&added.content) == name)
            .map(|added| added.id);
        found.ok_or_else(|| Error::Checkpoint(format!("tokenizer.json lacks <|{name}|>")))
    };
    let end = special("endoftext")?;
    let mut pieces = vec![Vec::new(); end.index()];
    for (piece, token) in &tokenizer.model.vocab {
        if let Some(bytes) = pieces.get_mut(token.index()) {
            *bytes = piece.chars().map(byte_of).collect();
        }
    }
    let up_to_end = |tokens: Vec<Token>| -> Vec<_> {
        tokens
            .into_iter()
            .filter(|token| token.0 <= end.0)
            .collect()
    };
    let opens_sound = |bytes: &[u8]| {
        matches!(
            bytes.trim_ascii_start(),
            [b'[' | b'(' | b'*', ..] | [0xE2, 0x99, ..]
        )
    };
    let sound_marks = (0..end.0)
        .map(Token)
        .filter(|token| opens_sound(&pieces[token.index()]));
    let languages = generation.lang_to_id.into_iter();

    let spec = Spec {
        width,
        mel_bands: config.num_mel_bins,
        encoder_layers: config.encoder_layers,
        decoder_layers: config.decoder_layers,
        alignment_heads: generation.alignment_heads,
        tokens: Special {
            end,
            start: special("startoftranscript")?,
            previous: special("startofprev")?,
            transcribe: special("transcribe")?,
            no_speech: special("nospeech").or_else(|_| special("nocaptions"))?,
            no_timestamps: special("notimestamps")?,
            languages: languages
                .map(|(name, token)| (bare(&name).into(), token))
                .collect(),
            suppressed: up_to_end(generation.suppress_tokens),
            sound_marks: sound_marks.collect(),
            suppressed_first: up_to_end(generation.begin_suppress_tokens),
        },
    };
    Ok((spec, pieces))
}

fn json<T: DeserializeOwned>(folder: &Path, name: &str) -> Result<T, Error> {
    let path = folder.join(name);
    let bytes = std::fs::read(&path).map_err(Error::at(path))?;
    serde_json::from_slice(&bytes).map_err(|error| Error::Checkpoint(format!("{name}: {error}")))
}

/// `en` for `<|en|>`.
fn bare(name: &str) -> &str {
    name.trim_matches(['<', '|', '>'])
}

/// The tokenizer writes printable bytes as themselves, and the others in order from U+0100.
fn byte_of(letter: char) -> u8 {
    let mut unprintable = (0..=32).chain(127..=160).chain([173]);
    u8::try_from(letter)
        .unwrap_or_else(|_| unprintable.nth(letter as usize - 0x100).unwrap_or(b'?'))
}

pub struct Tensors<'a>(SafeTensors<'a>);

impl<'a> Tensors<'a> {
    pub fn new(file: &'a [u8]) -> Result<Self, Error> {
        let tensors = SafeTensors::deserialize(file);
        tensors
            .map(Self)
            .map_err(|error| Error::Checkpoint(format!("model.safetensors: {error}")))
    }

    /// The first `rows` rows of a tensor, each of `width` values.
    pub fn floats(&self, name: &str, rows: usize, width: usize) -> Result<Vec<f32>, Error> {
        let problem = |what: &str| Error::Checkpoint(format!("the tensor {name} {what}"));
        let tensor = self
            .0
            .tensor(&format!("model.{name}"))
            .map_err(|_| problem("is missing"))?;
        match tensor.shape() {
            [first, rest @ ..] if *first >= rows && rest.iter().product::<usize>() == width => {}
            _ => return Err(problem("has an unexpected shape")),
        }
        let (bytes, count) = (tensor.data(), rows * width);
        Ok(match tensor.dtype() {
            Dtype::F32 => read(bytes, count, f32::from_le_bytes),
            Dtype::F16 => read(bytes, count, |bytes| f16::from_le_bytes(bytes).to_f32()),
            Dtype::BF16 => read(bytes, count, |bytes| bf16::from_le_bytes(bytes).to_f32()),
            _ => return Err(problem("does not hold floats")),
        })
    }
}

fn read<const N: usize>(bytes: &[u8], count: usize, float: impl Fn([u8; N]) -> f32) -> Vec<f32> {
    bytes.as_chunks().0[..count]
        .iter()
        .copied()
        .map(float)
        .collect()
}
