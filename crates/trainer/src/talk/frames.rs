//! Commands that are put together from the frames and lists in `training/talk`.

use std::collections::HashMap;

use fastrand::Rng;
use language::model::talk::Intent;

const FRAMES: &str = include_str!("../../../../training/talk/frames.tsv");
const LISTS: &str = include_str!("../../../../training/talk/lists.tsv");

pub struct Frames {
    pub frames: Vec<(Option<Intent>, &'static str)>,
    lists: HashMap<&'static str, &'static str>,
}

fn rows(file: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    file.lines().filter_map(|line| line.split_once('\t'))
}

impl Frames {
    pub fn read() -> Self {
        let intent = |name: &str| {
            Intent::ALL
                .into_iter()
                .find(|intent| format!("{intent:?}").eq_ignore_ascii_case(&name.replace('_', "")))
        };
        Self {
            frames: rows(FRAMES)
                .map(|(name, frame)| (intent(name), frame))
                .collect(),
            lists: rows(LISTS).collect(),
        }
    }

    /// With the politeness that goes around any request.
    pub fn request(&self, frame: &str, random: &mut Rng) -> String {
        let text = self.fill(frame, random);
        let is_bidding = !text.starts_with(char::is_uppercase)
            && !["wh", "how", "is ", "did", "do ", "ha", "th", "it"]
                .iter()
                .any(|start| text.starts_with(start));
        let whole = if is_bidding {
            format!(
                "{}{text}{}",
                self.fill("{before}", random),
                self.fill("{after}", random)
            )
        } else {
            text
        };
        whole
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
            .replace(" ,", ",")
            .replace(" :", ":")
    }

    fn fill(&self, frame: &str, random: &mut Rng) -> String {
        let mut text = frame.to_owned();
        // The innermost first.
        while let Some(end) = text.find([')', '}'])
            && let Some(start) = text[..end].rfind(['(', '{'])
        {
            let inside = &text[start + 1..end];
            let choices: Vec<_> = if text[end..].starts_with('}') {
                self.lists[inside]
            } else {
                inside
            }
            .split('|')
            .collect();
            let choice = choices[random.usize(..choices.len())].to_owned();
            text.replace_range(start..=end, &choice);
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_frame_can_be_filled_and_every_intent_has_one() {
        let (frames, mut random) = (Frames::read(), Rng::with_seed(1));
        for (_, frame) in frames.frames.iter().cycle().take(5000) {
            assert!(
                !frames.request(frame, &mut random).contains(['(', '{', '|']),
                "{frame}"
            );
        }
        assert!(Intent::ALL.iter().all(|intent| {
            frames
                .frames
                .iter()
                .any(|(known, _)| *known == Some(*intent))
        }));
    }
}
