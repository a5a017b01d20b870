//! Splits a stream into events, be it server-sent events or JSON, one object a line.
//!
//! Which one is told line by line, because servers that promise events send errors as bare JSON.

#[derive(Default)]
pub struct Framer {
    line: Vec<u8>,
    /// An event that is spread over several lines.
    data: Vec<u8>,
}

impl Framer {
    /// Takes the next piece, or the end of the stream, and returns the events that it completes.
    pub fn push(&mut self, piece: Option<&[u8]>) -> Vec<Vec<u8>> {
        let mut events = Vec::new();
        for part in piece
            .unwrap_or(b"\n\n")
            .split_inclusive(|byte| *byte == b'\n')
        {
            self.line.extend(part);
            if part.ends_with(b"\n") {
                let line = std::mem::take(&mut self.line);
                events.extend(self.take_line(line.trim_ascii_end()));
            }
        }
        events
    }

    fn take_line(&mut self, line: &[u8]) -> Option<Vec<u8>> {
        let other_fields: [&[u8]; 4] = [b":", b"event:", b"id:", b"retry:"];
        if line.is_empty() {
            return Some(std::mem::take(&mut self.data)).filter(|data| !data.is_empty());
        }
        if self.data.is_empty() && line.starts_with(b"{") && line.len() > 1 {
            return Some(line.into());
        }
        if !other_fields.iter().any(|field| line.starts_with(field)) {
            // JSON needs no line breaks, so none is put back.
            let data = line.strip_prefix(b"data:").unwrap_or(line);
            self.data.extend(data.trim_ascii_start());
        }
        None
    }
}
