//! Single sentences with no context, each imported as a transcript of its own.

use anyhow::Result;
use language::model::{Label, Model, Tag};
use language::{Bearing, Belief, Errand, Occasion};
use protocol::{MemoryId, Segment, SessionId, TaskId};
use serde_json::Value;
use trainer::data::{self, Part, own};

use super::{Desk, found, import_each, percent};
use crate::score::{report, verdict};

/// As `training/README.md` says.
const AT: &str = "2027-03-10T09:00:00Z";

fn hear<'a>(desk: &Desk, texts: impl Iterator<Item = &'a String>) -> Result<Vec<Vec<Value>>> {
    let cue = |text: &String| {
        transcript::write(
            &[Segment {
                text: text.clone(),
                end: 5.0,
                ..Segment::default()
            }],
            transcript::Format::Vtt,
        )
    };
    import_each(&desk.product()?, texts.map(cue), AT)
}

/// Precision and recall, from each case's truth and finding.
fn rates(cases: impl Iterator<Item = (bool, bool)>) -> [f64; 2] {
    let cases: Vec<_> = cases.collect();
    let count = |wanted: fn(&&(bool, bool)) -> bool| cases.iter().filter(wanted).count();
    let right = count(|case| case.0 && case.1);
    [
        percent(right, count(|case| case.1)),
        percent(right, count(|case| case.0)),
    ]
}

fn both([precision, recall]: [f64; 2]) -> String {
    format!("precision {precision:.1}, recall {recall:.1}")
}

pub fn everyday(desk: &Desk) -> Result<()> {
    let sentences = own::sentences("everyday.tsv", &[Part::Test])?;
    let heard = hear(desk, sentences.iter().map(|sentence| &sentence.text))?;
    let cases: Vec<_> = sentences
        .iter()
        .zip(heard.iter().map(|events| found(events, "task").next()))
        .collect();
    let is_todo = |sentence: &own::Sentence| sentence.labels.first() == Some(&Label::Todo);
    let [precision, recall] = rates(
        cases
            .iter()
            .map(|(sentence, task)| (is_todo(sentence), task.is_some())),
    );
    let figure = format!(
        "{}, of {} sentences",
        both([precision, recall]),
        cases.len()
    );
    verdict(
        "everyday to-dos",
        &figure,
        "90 and 85",
        precision >= 90.0 && recall >= 85.0,
    );

    let caught: Vec<_> = cases
        .iter()
        .filter(|(sentence, _)| is_todo(sentence))
        .filter_map(|(sentence, task)| Some((*sentence, (*task)?)))
        .collect();
    let share = |is_right: &dyn Fn(&own::Sentence, &Value) -> Option<bool>| {
        let verdicts: Vec<_> = caught
            .iter()
            .filter_map(|(sentence, task)| is_right(sentence, task))
            .collect();
        percent(
            verdicts.iter().filter(|right| **right).count(),
            verdicts.len(),
        )
    };
    let due = |task: &Value| {
        task["due"]
            .as_str()
            .map(|due| due[..due.len().min(16)].to_owned())
    };
    let dated = share(&|sentence, task| sentence.due.is_some().then(|| sentence.due == due(task)));
    verdict(
        "due date right, where there is one",
        &format!("{dated:.1}%"),
        "90%",
        dated >= 90.0,
    );
    report(
        "no date given where there is none",
        &format!(
            "{:.1}%",
            share(&|sentence, task| sentence.due.is_none().then(|| due(task).is_none()))
        ),
    );
    let marked = |sentence: &own::Sentence, tag| {
        sentence
            .marks
            .iter()
            .find(|mark| mark.0 == tag)
            .map(|mark| sentence.text[mark.1.clone()].to_owned())
    };
    let named = share(&|sentence, task| {
        Some(
            task["owner"]
                .as_str()
                .unwrap_or_default()
                .contains(&marked(sentence, Tag::Actor)?),
        )
    });
    report("named owner right", &format!("{named:.1}%"));
    let stems = |text: &str| {
        language::telling(text)
            .into_iter()
            .collect::<std::collections::BTreeSet<_>>()
    };
    let titled = share(&|sentence, task| {
        Some(stems(&marked(sentence, Tag::Title)?) == stems(task["title"].as_str()?))
    });
    report(
        "title has exactly the marked words",
        &format!("{titled:.1}%"),
    );
    Ok(())
}

pub fn knowledge(desk: &Desk) -> Result<()> {
    let sentences = own::sentences("knowledge.tsv", &[Part::Test])?;
    let heard = hear(desk, sentences.iter().map(|sentence| &sentence.text))?;
    for (label, kind) in [(Label::Decision, "decision"), (Label::Fact, "fact")] {
        let case = |(sentence, events): (&own::Sentence, &Vec<_>)| {
            (
                sentence.labels.first() == Some(&label),
                found(events, kind).next().is_some(),
            )
        };
        report(
            &format!("{kind}s"),
            &both(rates(sentences.iter().zip(&heard).map(case))),
        );
    }

    let model = Model::new(testbed::encoder()?)?;
    let gist = |text: &str| model.encoder.embed(&[text]).swap_remove(0);
    let (session, occasion) = (
        SessionId(1),
        Occasion {
            session: SessionId(1),
            time: 0,
            project: None,
            latest: None,
        },
    );
    let errands = own::pairs("errands.tsv", &[Part::Test])?
        .into_iter()
        .map(|pair| {
            let errand = Errand {
                id: TaskId(1),
                gist: Some(gist(&pair.earlier)),
                title: pair.earlier,
                owner: None,
                due: None,
                project: None,
                is_kept: false,
                is_dismissed: false,
                session,
                said: 0..=0,
            };
            (
                pair.relation.is_some(),
                model
                    .errand_meant(&pair.later, &gist(&pair.later), &[&errand], &occasion)
                    .is_some(),
            )
        });
    report("later words joined to a to-do", &both(rates(errands)));
    let bearings = own::pairs("decisions.tsv", &[Part::Test])?
        .into_iter()
        .map(|pair| {
            let beliefs = [Belief {
                id: MemoryId(1),
                gist: Some(gist(&pair.earlier)),
                text: pair.earlier,
                speaker: None,
                time: 0,
                origin: protocol::Origin::Overheard,
            }];
            (
                pair.relation,
                model
                    .belief_affected(&pair.later, &gist(&pair.later), None, &beliefs)
                    .map(|(_, bearing)| bearing),
            )
        });
    let bearings: Vec<_> = bearings.collect();
    for (label, bearing, name) in [
        (Label::Same, Bearing::Repeats, "repeats"),
        (Label::Replaces, Bearing::Conflicts, "supersedes"),
    ] {
        let cases = bearings
            .iter()
            .map(|(truth, found)| (*truth == Some(label), *found == Some(bearing)));
        report(
            &format!("a decision or fact {name} another"),
            &both(rates(cases)),
        );
    }
    Ok(())
}

pub fn email(desk: &Desk) -> Result<()> {
    let emails = data::emails(&desk.shared, &[Part::Test])?;
    let heard = hear(desk, emails.iter().map(|email| &email.text))?;
    let [precision, recall] = rates(
        emails
            .iter()
            .zip(&heard)
            .map(|(email, events)| (email.action, found(events, "task").next().is_some())),
    );
    let f1 = 2.0 * precision * recall / (precision + recall);
    verdict(
        "email requests",
        &format!(
            "F1 {f1:.1}; {}, of {} sentences",
            both([precision, recall]),
            emails.len()
        ),
        "F1 78",
        f1 >= 78.0,
    );
    Ok(())
}
