//! What a request sets or opens: the volume, an app, an address or a mode.

use protocol::PillMode;

use super::Request;
use crate::cursor::Cursor;
use crate::numbers::cardinal;
use crate::shortcuts::Volume;

const STEP: u8 = 10;
const POLITE: &str = "please|for me|thanks|thank you|now|right now|again|app|application|program";
const QUIETER: &str =
    "down|lower|lowered|quieter|softer|decrease|decreased|reduce|reduced|less|quiet|low";
const LOUDER: &str =
    "up|louder|raise|raised|increase|increased|boost|higher|more|loud|amplify|can't hear";

impl<'a> Request<'a> {
    pub(super) fn volume(&self) -> Option<Volume> {
        let plain = self.text.replace('%', " percent");
        let words = Request::new(&plain, self.at).words;
        let number = (0..words.len()).find_map(|at| {
            let mut cursor = Cursor::new(&words, at);
            let is_level = cursor.follows("to|at")
                || !cursor.follows("by")
                    && !self.has("up|down|louder|quieter|raise|lower|increase|decrease");
            let number = cardinal(&mut cursor)
                .filter(|_| !cursor.sees("second|seconds|minute|minutes|hour|hours"))?;
            let in_notches = cursor.sees("notch|notches|level|levels|step|steps");
            // "Volume 4" is out of ten.
            let in_tens =
                number <= 10 && (in_notches || is_level && !cursor.sees("percent|per cent"));
            Some((
                in_notches || !is_level,
                (if in_tens { 10 * number } else { number }).min(100) as u8,
            ))
        });
        let step = number.map_or(STEP, |(_, percent)| percent);
        let is_too = |word| self.has("too") && self.has(word);
        Some(match number {
            Some((false, percent)) => Volume::Set(percent),
            _ if self.has("unmute|back on|sound on|speakers on|audio on") => Volume::Unmute,
            _ if self.has("mute|silence|off|no sound|kill|cut|zero") => Volume::Mute,
            _ if self.has("max|maximum|full|loudest|all the way up|highest") => Volume::Set(100),
            _ if self.has("half|halfway|medium") => Volume::Set(50),
            _ if is_too("quiet|low|soft") => Volume::Up(step),
            _ if is_too("loud|high") || self.has(QUIETER) => Volume::Down(step),
            _ if self.has(LOUDER) => Volume::Up(step),
            _ => return None,
        })
    }

    pub(super) fn app(&self, verbs: &'a str) -> Option<String> {
        let verb = self
            .all(verbs)
            .find(|verb| !Cursor::new(&self.words, verb.end).sees("you|to"))?;
        let mut cursor = Cursor::new(&self.words, verb.end);
        cursor.eat("the|my|up the|a");
        let is_past = |at: usize| {
            let next = Cursor::new(&self.words, at);
            self.words[at - 1].ends_clause
                || next.sees(POLITE)
                || next.sees("up|down|open|opened|running|launched")
        };
        let end = (cursor.at + 1..self.words.len())
            .find(|at| is_past(*at))
            .unwrap_or(self.words.len());
        self.phrase(cursor.at..end)
            .filter(|_| end - cursor.at <= 4 && !self.has("and"))
    }

    pub(super) fn address(&self) -> Option<String> {
        let joined = self.text.replace(" dot ", ".").replace(" slash ", "/");
        joined
            .split_whitespace()
            .map(|word| word.trim_end_matches(['.', ',', '?', '!']))
            .find_map(|word| {
                if word.starts_with("https://") || word.starts_with("http://") {
                    return Some(word.into());
                }
                let (host, path) = word.split_at(word.find(['/', ':']).unwrap_or(word.len()));
                let endings = "com|org|net|io|dev|app|ai|edu|gov|co|uk|de|fr|eu|rs|me|tv|info";
                let is_host = host
                    .rsplit_once('.')
                    .is_some_and(|(_, ending)| crate::text::among(&ending.to_lowercase(), endings));
                let scheme = if host == "localhost" {
                    "http"
                } else {
                    is_host.then_some("https")?
                };
                (!host.contains('@')).then(|| format!("{scheme}://{}{path}", host.to_lowercase()))
            })
    }

    pub(super) fn mode(&self) -> Option<PillMode> {
        let names = [
            "ambient",
            "transcribe|transcription|transcript",
            "search",
            "tasks|task",
            "code|coding",
            "call",
        ];
        PillMode::ALL
            .into_iter()
            .zip(names)
            .find(|(_, names)| self.has(names))
            .map(|(mode, _)| mode)
    }
}
