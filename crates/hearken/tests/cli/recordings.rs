//! `import` and `transcribe`, on audio files.

use std::fs;
use std::process::Command;

use testbed::{tool, write_wav};

use super::*;

fn record(product: &Product, name: &str, samples: &[f32]) {
    write_wav(&product.file(name), samples).unwrap();
}

fn ffmpeg(product: &Product, arguments: &str) {
    tool(
        Command::new("ffmpeg")
            .args(arguments.split(' '))
            .current_dir(product.file("")),
    )
    .unwrap();
}

#[test]
fn every_format_rate_and_channel_count_gives_the_same_words() {
    let product = hearken();
    record(&product, "source.wav", &say(REMINDER));
    let encodings = [
        "-ar 8000 -c:a pcm_mulaw phone.wav",
        "-ar 96000 -ac 6 -c:a pcm_f32le studio.wav",
        "-ar 44100 -ac 2 a.flac",
        "-ar 44100 -ac 2 a.mp3",
        "-ar 44100 a.m4a",
        "-f lavfi -i color=s=32x32:d=3 -c:v mpeg4 -ar 48000 -ac 2 film.mp4",
        "-movflags frag_keyframe+empty_moov fragments.mp4",
        "-ar 22050 -ac 2 -c:a vorbis -strict -2 vorbis.ogg",
        "-c:a libopus -b:a 24k voice.opus",
        "-c:a libopus -ac 6 surround.ogg",
        "-c:a libopus -ac 2 -live 1 browser.webm",
        "-f mp3 misnamed.wav",
    ];
    let mut command = vec!["transcribe"];
    for encoding in encodings {
        ffmpeg(&product, &format!("-i source.wav {encoding}"));
        command.extend(encoding.rsplit(' ').next());
    }
    let results = product.json(&command).unwrap();
    assert_eq!(results.len(), encodings.len());
    for (result, file) in results.iter().zip(&command[1..]) {
        assert_eq!(
            (&result["file"], &result["language"]),
            (&(*file).into(), &"en".into())
        );
        assert_has(&result.to_string(), "Remind me to call");
    }
    assert!(
        product.json(&["events"]).unwrap().is_empty(),
        "transcribe stored something"
    );
}

#[test]
fn subtitles_and_words_carry_their_times() {
    let product = hearken();
    record(
        &product,
        "talk.wav",
        &[pause(5000), say(REMARK), pause(4000), say(REMINDER)].concat(),
    );
    let second_begins = 9.0 + audio::seconds(say(REMARK).len());
    let result = &product.json(&["transcribe", "talk.wav"]).unwrap()[0];
    let time = |segment: usize, field: &str| result["segments"][segment][field].as_f64().unwrap();
    assert!(
        (time(0, "start") - 5.0).abs() < 0.3 && (time(1, "start") - second_begins).abs() < 0.3,
        "{result}"
    );
    let words = result["segments"][0]["words"].as_array().unwrap();
    assert_eq!(words[1]["text"], "think");
    assert!(words.iter().map(|word| word["start"].as_f64()).is_sorted());

    assert_has(
        &printed(&product, &["transcribe", "talk.wav", "--format", "srt"]),
        "\n2\n00:00:1",
    );
    assert!(
        printed(&product, &["transcribe", "talk.wav", "--format", "vtt"]).starts_with("WEBVTT\n")
    );
}

#[test]
fn the_language_is_detected_or_can_be_set() {
    let product = hearken();
    record(
        &product,
        "es.wav",
        &speak(
            "es",
            "Buenos días a todos. Mañana por la tarde vamos a visitar a mis padres en la ciudad.",
        )
        .unwrap(),
    );
    assert_eq!(
        product.json(&["transcribe", "es.wav"]).unwrap()[0]["language"],
        "es"
    );
    assert_eq!(
        product
            .json(&["transcribe", "es.wav", "--language", "pt-BR"])
            .unwrap()[0]["language"],
        "pt"
    );
    assert_has(
        &refusal(
            &product,
            1,
            &["transcribe", "es.wav", "--language", "elvish"],
        ),
        "no language \"elvish\"",
    );
}

#[test]
fn importing_a_file_again_or_a_copy_of_it_adds_nothing() {
    let product = hearken();
    record(&product, "memo.wav", &say(REMINDER));
    fs::copy(product.file("memo.wav"), product.file("copy.wav")).unwrap();
    let first = product
        .json(&["import", "memo.wav", "--at", AT, "--project", "home"])
        .unwrap();
    let task = of_type(&first, "task")[0];
    assert_eq!(
        (&task["due"], &task["project"]),
        (&"2027-03-04".into(), &"home".into())
    );
    let again = product.json(&["import", "memo.wav", "copy.wav"]).unwrap();
    assert!(
        again.iter().all(|event| event["known"] == true),
        "{again:?}"
    );
    assert_eq!(product.json(&["events"]).unwrap().len(), 2);

    product
        .json(&["import", "copy.wav", "--again", "--at", "2027-06-01"])
        .unwrap();
    let tasks = product.json(&["tasks", "list"]).unwrap();
    assert_eq!((tasks.len(), &tasks[0]["due"]), (1, &"2027-06-02".into()));
    assert_eq!(product.json(&["search", "doctor"]).unwrap().len(), 1);
}

#[test]
fn a_bad_file_is_named_and_the_others_go_on() {
    let product = hearken();
    record(&product, "good.wav", &say(REMINDER));
    fs::write(product.file("empty.mp3"), "").unwrap();
    fs::write(
        product.file("page.wav"),
        "<html>Not found</html>".repeat(100),
    )
    .unwrap();
    fs::create_dir(product.file("folder")).unwrap();
    ffmpeg(
        &product,
        "-f lavfi -i color=s=32x32:d=1 -c:v mpeg4 mute.mp4",
    );
    let message = refusal(
        &product,
        1,
        &[
            "import",
            "empty.mp3",
            "page.wav",
            "missing.m4a",
            "folder",
            "mute.mp4",
            "good.wav",
        ],
    );
    for cause in [
        "empty.mp3: it is empty",
        "page.wav: not a recording",
        "missing.m4a: No such file",
        "folder: it is a folder",
        "mute.mp4: it has no audio",
    ] {
        assert_has(&message, cause);
    }
    assert_eq!(product.json(&["tasks", "list"]).unwrap().len(), 1);
    assert_eq!(product.json(&["session", "list"]).unwrap().len(), 1);
}

#[test]
fn a_file_that_is_cut_off_gives_what_it_has_and_says_so() {
    let product = hearken();
    let whole = audio::to_wav(&[say(REMINDER), pause(20_000)].concat()).unwrap();
    fs::write(product.file("cut.wav"), &whole[..whole.len() / 2]).unwrap();
    assert_has(
        &refusal(&product, 1, &["import", "cut.wav"]),
        "cut.wav: after 0:11: it is damaged",
    );
    refusal(&product, 1, &["import", "cut.wav"]);
    assert_eq!(product.json(&["tasks", "list"]).unwrap().len(), 1);
}

#[test]
fn a_killed_import_resumes_once_and_live_speech_does_not_wait_for_it() {
    const COPIES: usize = 60;
    let product = hearken();
    record(
        &product,
        "long.wav",
        &[say(REMARK), pause(2500)].concat().repeat(COPIES),
    );
    let mut import = product.spawn(&["import", "long.wav"]).unwrap();
    import.wait_for("utterance").unwrap();
    product.kill(product.processes().unwrap()[0]).unwrap();
    import.wait().unwrap_err();

    let mut listening = product.spawn(&["listen", "-"]).unwrap();
    listening.feed(&say(REMINDER)).unwrap();
    let live = of_type(&listening.finish().unwrap(), "utterance")[0].clone();
    product
        .wait_until(|product| Ok(product.status()?["files"] == serde_json::json!([])))
        .unwrap();
    let imported = product.json(&["session", "show", "1"]).unwrap();
    let imported = of_type(&imported, "utterance");
    let starts: Vec<_> = imported
        .iter()
        .map(|utterance| utterance["start"].as_f64().unwrap())
        .collect();
    assert_eq!(starts.len(), COPIES);
    assert!(starts.windows(2).all(|pair| pair[1] > pair[0] + 2.0));
    assert!(live["seq"].as_i64() < imported[COPIES - 1]["seq"].as_i64());
}
