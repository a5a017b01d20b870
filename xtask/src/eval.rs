//! The quality of recognition on hard sound, through the real program.

use anyhow::{Context, Result};
use nnnoiseless::DenoiseState;
use testbed::{Product, text_of, write_wav};

use crate::bench::ERROR_MARGIN;
use crate::corpus::Clip;
use crate::lab::Lab;
use crate::score::{Errors, report, verdict};

fn hear(product: &Product, samples: &[f32]) -> Result<String> {
    let mut listening = product.spawn(&["listen", "-"])?;
    listening.feed(samples)?;
    Ok(text_of(&listening.finish()?, "utterance"))
}

fn error_rate(lab: &mut Lab, product: &Product, clips: &[Clip]) -> Result<f64> {
    let mut errors = Errors::default();
    for clip in clips {
        lab.score(&mut errors, &clip.text, &hear(product, &clip.samples)?)?;
    }
    Ok(errors.percent())
}

/// The read speech, each clip with its own stretch of kitchen noise 10 dB below it.
fn in_a_kitchen(lab: &Lab) -> Result<Vec<Clip>> {
    let kitchen = lab
        .clips(&["nonspeech"])?
        .into_iter()
        .find(|clip| clip.path.ends_with("kitchen.flac"));
    let kitchen = kitchen.context("no kitchen.flac")?.samples;
    let mut clips = lab.read_speech()?;
    for (index, clip) in clips.iter_mut().enumerate() {
        let length = clip.samples.len();
        let noise =
            &kitchen[index * audio::samples_in(1_370) % (kitchen.len() - length)..][..length];
        let gain =
            10_f32.powf((audio::decibels(&clip.samples) - audio::decibels(noise) - 10.0) / 20.0);
        clip.samples
            .iter_mut()
            .zip(noise)
            .for_each(|(sample, noise)| *sample += gain * noise);
    }
    Ok(clips)
}

pub fn noise(lab: &mut Lab) -> Result<()> {
    let clips = in_a_kitchen(lab)?;
    let default = error_rate(lab, &lab.product()?, &clips)?;
    let full = error_rate(lab, &lab.product()?.with("HEARKEN_WINDOW", "full"), &clips)?;
    println!("\nSpeech in kitchen noise at 10 dB");
    let figure = format!("{default:.2}%, and {full:.2}% with the full window");
    verdict(
        "Error rate",
        &figure,
        "+0.5",
        default - full <= ERROR_MARGIN,
    );
    Ok(())
}

/// Hearken suppresses no noise. This says whether it should.
pub fn suppression(lab: &mut Lab) -> Result<()> {
    let (product, noisy) = (lab.product()?, in_a_kitchen(lab)?);
    println!("\nThe same speech after RNNoise");
    for (name, kept) in [
        ("Suppressed fully", 0.0),
        ("With a third of the noise kept", 1.0 / 3.0),
    ] {
        let mut clips = noisy.clone();
        for clip in &mut clips {
            let clean = suppress(&product, &clip.samples)?;
            clip.samples
                .iter_mut()
                .zip(clean)
                .for_each(|(sample, clean)| *sample = kept * *sample + (1.0 - kept) * clean);
        }
        report(name, &format!("{:.2}%", error_rate(lab, &product, &clips)?));
    }
    Ok(())
}

/// RNNoise wants 48 kHz, and gives each frame back one frame late.
fn suppress(product: &Product, samples: &[f32]) -> Result<Vec<f32>> {
    const FRAME: usize = DenoiseState::FRAME_SIZE;
    let ffmpeg = |arguments: &str| {
        let mut command = std::process::Command::new("ffmpeg");
        testbed::tool(
            command
                .arg("-y")
                .args(arguments.split(' '))
                .current_dir(product.file("")),
        )
    };
    write_wav(&product.file("noisy.wav"), samples)?;
    ffmpeg("-i noisy.wav -ar 48000 -f s16le noisy.raw")?;
    let input: Vec<_> = audio::from_s16le(&std::fs::read(product.file("noisy.raw"))?)
        .map(|x| x * 32768.0)
        .collect();
    let (mut state, mut output) = (DenoiseState::new(), vec![0.0; input.len()]);
    for (input, output) in input
        .chunks_exact(FRAME)
        .zip(output.chunks_exact_mut(FRAME))
    {
        state.process_frame(output, input);
    }
    let output: Vec<_> = output[FRAME..].iter().map(|x| x / 32768.0).collect();
    std::fs::write(product.file("clean.raw"), audio::to_s16le(&output))?;
    ffmpeg("-f s16le -ar 48000 -i clean.raw -ar 16000 clean.wav")?;
    testbed::decode(&product.file("clean.wav"))
}

pub fn silence(lab: &mut Lab) -> Result<()> {
    let product = lab.product()?.with("HEARKEN_LANGUAGE", "auto");
    let prompted = lab
        .product()?
        .with("HEARKEN_VOCABULARY", "Kubernetes, Priya Raman, Hearken");
    let mut sounds: Vec<_> = lab
        .clips(&["nonspeech"])?
        .into_iter()
        .map(|clip| clip.samples)
        .collect();
    sounds.extend([0.0, 0.002, 0.3].map(|level| testbed::noise(20_000, level)));
    let mut words = Vec::new();
    for sound in &sounds {
        let soft: Vec<_> = sound.iter().map(|sample| sample * 0.05).collect();
        write_wav(&product.file("sound.wav"), sound)?;
        let from_file = String::from_utf8(product.output(&["transcribe", "sound.wav"])?.stdout)?;
        let texts = [
            hear(&product, sound)?,
            hear(&product, &soft)?,
            hear(&prompted, sound)?,
            from_file,
        ];
        words.extend(texts.join(" ").split_whitespace().map(String::from));
    }
    println!("\nSilence, noise and music: live, softly, with a vocabulary, and as a file");
    verdict(
        "Words",
        &format!("{} {}", words.len(), words.join(" ")),
        "none",
        words.is_empty(),
    );
    Ok(())
}

pub fn soft(lab: &mut Lab) -> Result<()> {
    let (product, mut clips) = (lab.product()?, lab.read_speech()?);
    println!("\nRead speech");
    report(
        "As recorded",
        &format!("{:.2}%", error_rate(lab, &product, &clips)?),
    );
    clips
        .iter_mut()
        .flat_map(|clip| &mut clip.samples)
        .for_each(|sample| *sample *= 0.03);
    report(
        "30 dB softer",
        &format!("{:.2}%", error_rate(lab, &product, &clips)?),
    );
    Ok(())
}

/// Clips of one word provoke loops, and are the easiest to lose.
pub fn words(lab: &mut Lab) -> Result<()> {
    let product = lab.product()?.with("HEARKEN_LANGUAGE", "auto");
    let clips = lab.clips(&["wake-computer", "wake-jarvis"])?;
    let (mut right, mut empty, mut repeated) = (0, 0, 0);
    for clip in &clips {
        let words = lab.peers.words(&hear(&product, &clip.samples)?, "en")?;
        right += usize::from(words == [clip.text.as_str()]);
        empty += usize::from(words.is_empty());
        repeated += usize::from(
            words
                .iter()
                .any(|word| words.iter().filter(|other| *other == word).count() > 1),
        );
    }
    println!("\n{} clips of one word", clips.len());
    report(
        "Exactly right, empty, with a word repeated",
        &format!("{right}, {empty}, {repeated}"),
    );
    Ok(())
}

pub fn languages(lab: &mut Lab) -> Result<()> {
    let product = lab.product()?.with("HEARKEN_LANGUAGE", "auto");
    let clips = lab.clips(&["fleurs"])?;
    let (mut right, mut errors) = (0, Errors::default());
    for clip in &clips {
        let language = clip.speaker.trim_start_matches("unknown-");
        let result = product
            .json(&["transcribe".as_ref(), clip.path.as_os_str()])?
            .swap_remove(0);
        right += usize::from(result["language"] == language);
        let heard = result["text"].as_str().unwrap_or_default();
        errors.add(
            &lab.peers.words(&clip.text, language)?,
            &lab.peers.words(heard, language)?,
        );
    }
    println!("\n{} clips in five languages", clips.len());
    report(
        "Language detected, error rate",
        &format!("{right}, {:.2}%", errors.percent()),
    );
    Ok(())
}
