//! How well it tidies, routes and wakes, through the real program.

use std::collections::BTreeMap;
use std::fs::{self, File};

use anyhow::{Result, ensure};
use language::model::talk::{Intent, bare};
use serde::Deserialize;
use serde_json::Value;
use testbed::{Product, decode, noise};
use trainer::data::talk::{self, Meaning};
use trainer::data::{Part, ami, json_lines};

use crate::score::{Errors, report, verdict};
use crate::understanding::Desk;

const OWN: &str = include_str!("../../../training/talk/test-commands.tsv");

/// What a command says of each line.
fn each_line<'a>(
    product: &Product,
    arguments: &[&str],
    lines: impl Iterator<Item = &'a str>,
) -> Result<Vec<Value>> {
    fs::write(
        product.file("lines"),
        lines.map(|line| format!("{line}\n")).collect::<String>(),
    )?;
    let output = product
        .command(arguments)
        .args(["--lines", "--json"])
        .stdin(File::open(product.file("lines"))?)
        .output()?;
    ensure!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(serde_json::Deserializer::from_slice(&output.stdout)
        .into_iter()
        .collect::<Result<_, _>>()?)
}

fn share(count: usize, of: usize) -> (f64, String) {
    let percent = 100.0 * count as f64 / of as f64;
    (percent, format!("{percent:.2}%, {count} of {of}"))
}

fn words(text: &str) -> Vec<String> {
    text.split_whitespace()
        .map(bare)
        .filter(|word| !word.is_empty())
        .collect()
}

pub fn cleaning(desk: &Desk) -> Result<()> {
    let product = desk.product()?;
    let clean = |texts: &[&str]| -> Result<Vec<String>> {
        let lines = each_line(&product, &["clean"], texts.iter().copied())?;
        Ok(lines
            .iter()
            .map(|line| line["text"].as_str().unwrap_or_default().into())
            .collect())
    };
    let (meetings, questions) = (
        talk::meeting_pairs(&desk.shared, desk.part)?,
        talk::question_pairs(&desk.shared, desk.part)?,
    );
    for (name, pairs, target) in [
        ("ami-disfluency", &meetings, 3.5),
        ("disfl-qa", &questions, 15.0),
    ] {
        let (mut before, mut after) = (Errors::default(), Errors::default());
        for (pair, cleaned) in pairs.iter().zip(clean(
            &pairs
                .iter()
                .map(|pair| pair.text.as_str())
                .collect::<Vec<_>>(),
        )?) {
            before.add(&words(&pair.clean), &words(&pair.text));
            after.add(&words(&pair.clean), &words(&cleaned));
        }
        let figure = format!(
            "{:.2}, from {:.2}, on {} pairs",
            after.percent(),
            before.percent(),
            pairs.len()
        );
        verdict(
            &format!("word error rate on {name}"),
            &figure,
            &target.to_string(),
            after.percent() <= target,
        );
    }
    let emails = trainer::data::emails(&desk.shared, &[desk.part])?;
    let fluent: [(_, Vec<_>); 3] = [
        (
            "meetings",
            meetings
                .iter()
                .filter(|pair| pair.text == pair.clean)
                .map(|pair| pair.text.as_str())
                .collect(),
        ),
        (
            "questions",
            questions.iter().map(|pair| pair.clean.as_str()).collect(),
        ),
        (
            "emails",
            emails
                .iter()
                .map(|email| email.text.as_str())
                .filter(|text| !text.contains('\n'))
                .collect(),
        ),
    ];
    for (name, texts) in fluent {
        let changed = texts
            .iter()
            .zip(clean(&texts)?)
            .filter(|(text, cleaned)| *text != cleaned)
            .inspect(|miss| desk.show(miss));
        let (percent, figure) = share(changed.count(), texts.len());
        verdict(
            &format!("clean sentences changed, of {name}"),
            &figure,
            "3%",
            percent <= 3.0,
        );
    }
    Ok(())
}

pub fn shortcuts(desk: &Desk) -> Result<()> {
    #[derive(Deserialize)]
    struct Utterance {
        text: String,
    }
    let product = desk.product()?;
    let actions = |texts: &[&str]| -> Result<Vec<String>> {
        let plans = each_line(&product, &["do", "--dry-run"], texts.iter().copied())?;
        Ok(plans
            .iter()
            .map(|plan| plan["action"].as_str().unwrap_or("-").into())
            .collect())
    };
    let (commands, mut by_intent) = (
        talk::clinc(&desk.shared, desk.part)?,
        BTreeMap::<_, [usize; 2]>::new(),
    );
    let mut unrelated = [0, 0];
    for (command, action) in commands.iter().zip(actions(
        &commands
            .iter()
            .map(|command| command.text.as_str())
            .collect::<Vec<_>>(),
    )?) {
        let (tally, is_right) = match (command.meaning(), command.intent.as_str()) {
            (Meaning::Unrelated, _) => (&mut unrelated, action == "-"),
            (Meaning::Mixed, "play_music") => continue,
            (meaning, intent) => (
                by_intent.entry(intent).or_default(),
                action.starts_with(expected(meaning)),
            ),
        };
        *tally = [tally[0] + usize::from(is_right), tally[1] + 1];
        if !is_right {
            desk.show(&(&command.intent, &command.text, action));
        }
    }
    let (percent, figure) = share(
        by_intent.values().map(|tally| tally[0]).sum(),
        by_intent.values().map(|tally| tally[1]).sum(),
    );
    verdict(
        "CLINC150's phrasings that reach their shortcut",
        &figure,
        "85%",
        percent >= 85.0,
    );
    report("right and all, by intent", &format!("{by_intent:?}"));
    let (percent, figure) = share(unrelated[1] - unrelated[0], unrelated[1]);
    verdict(
        "its other requests taken for one",
        &figure,
        "1%",
        percent <= 1.0,
    );

    let (icsi, ami) = (
        json_lines::<Utterance>(&desk.shared, "icsi-mrda/utterances.jsonl")?,
        ami::meetings(&desk.shared, &[Part::Test])?,
    );
    let talk: [(_, Vec<_>); 2] = [
        (
            "ICSI's",
            icsi.iter()
                .map(|utterance| utterance.text.as_str())
                .collect(),
        ),
        (
            "AMI's",
            ami.iter()
                .flat_map(|meeting| &meeting.acts)
                .map(|act| act.text.as_str())
                .collect(),
        ),
    ];
    for (name, texts) in talk.into_iter().filter(|_| desk.part == Part::Test) {
        let (percent, figure) = share(
            actions(&texts)?
                .iter()
                .filter(|action| *action != "-")
                .count(),
            texts.len(),
        );
        verdict(
            &format!("{name} meeting talk taken for one"),
            &figure,
            "0.5%",
            percent <= 0.5,
        );
    }
    if desk.part == Part::Test {
        let (wanted, texts): (Vec<_>, Vec<_>) =
            OWN.lines().filter_map(|line| line.split_once('\t')).unzip();
        let right = wanted
            .iter()
            .zip(actions(&texts)?)
            .filter(|(wanted, action)| *wanted == action)
            .count();
        report(
            "the project's own phrasings and near misses, routed rightly",
            &share(right, texts.len()).1,
        );
    }
    Ok(())
}

/// How the action's name begins.
fn expected(meaning: Meaning) -> &'static str {
    match meaning {
        Meaning::Is(Intent::Reminder) => "reminder.",
        Meaning::Is(Intent::Timer) => "timer.start",
        Meaning::Is(Intent::Volume) => "volume.",
        Meaning::Is(Intent::Next) => "media.next",
        Meaning::Is(Intent::Time) => "clock.time",
        Meaning::Is(Intent::Date) => "clock.date",
        Meaning::Is(Intent::List) => "task.list",
        Meaning::Is(Intent::Add) => "task.add",
        _ => "task.",
    }
}

pub fn wake(desk: &Desk) -> Result<()> {
    let mut sets = BTreeMap::new();
    for folder in fs::read_dir(desk.shared.join("data/speech"))?
        .flatten()
        .filter(|entry| entry.path().is_dir())
    {
        let files = fs::read_dir(folder.path())?
            .flatten()
            .map(|entry| entry.path());
        let mut sounds: Vec<_> = files
            .filter(|path| {
                path.extension()
                    .is_some_and(|kind| ["flac", "ogg", "wav"].iter().any(|known| kind == *known))
            })
            .collect();
        sounds.sort();
        sets.insert(
            folder.file_name().display().to_string(),
            sounds
                .iter()
                .map(|path| decode(path))
                .collect::<Result<Vec<_>>>()?,
        );
    }
    // In how many of the clips it wakes, when they are played one after another.
    let wakes = |phrase: &str, clips: &[&Vec<f32>]| -> Result<usize> {
        let product = desk.product()?.with("HEARKEN_WAKE_FOLLOW_UP_SECONDS", "0");
        let (mut listener, mut ends, mut fed) = (
            product.spawn(&["listen", "-", "--wake", phrase])?,
            Vec::new(),
            0,
        );
        for clip in clips {
            let sound = [clip, &noise(1500, 0.001)[..]].concat();
            listener.feed(&sound)?;
            fed += sound.len();
            ends.push(audio::seconds(fed) - 0.75);
        }
        let starts = listener
            .finish()?
            .into_iter()
            .filter(|event| event["type"] == "wake")
            .filter_map(|event| event["start"].as_f64());
        let mut woken: Vec<_> = starts
            .map(|start| ends.partition_point(|end| *end < start))
            .collect();
        woken.dedup();
        Ok(woken.len())
    };
    for (phrase, set) in [
        ("Jarvis", "wake-jarvis"),
        ("Computer", "wake-computer"),
        ("hey Jarvis", "wake-jarvis"),
    ] {
        if !phrase.contains(' ') {
            let (percent, figure) = share(
                wakes(phrase, &sets[set].iter().collect::<Vec<_>>())?,
                sets[set].len(),
            );
            verdict(
                &format!("\"{phrase}\" caught"),
                &figure,
                "95%",
                percent >= 95.0,
            );
        }
        let others: Vec<_> = sets
            .iter()
            .filter(|(name, _)| *name != set)
            .flat_map(|(_, clips)| clips)
            .collect();
        let (count, minutes) = (
            wakes(phrase, &others)?,
            audio::seconds(others.iter().map(|clip| clip.len()).sum()) / 60.0,
        );
        verdict(
            &format!("false wakes of \"{phrase}\""),
            &format!("{count} in {minutes:.0} minutes"),
            "0",
            count == 0,
        );
    }
    Ok(())
}
