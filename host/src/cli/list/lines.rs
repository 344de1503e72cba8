//! Numbered lines, whichever system ended them.

use std::io::{self, BufRead};

/// The rest of a longer line is dropped; it is refused as a URL anyway.
pub const LONGEST_LINE: usize = 1 << 20;

pub struct Lines<R> {
    text: R,
    number: u64,
    after_return: bool,
}

impl<R: BufRead> Lines<R> {
    pub fn new(text: R) -> Self {
        Self { text, number: 0, after_return: false }
    }

    /// Returns as soon as a line ends, without waiting to see what follows.
    pub fn read(&mut self) -> io::Result<Option<(u64, String)>> {
        let mut line = Vec::new();
        loop {
            let bytes = self.text.fill_buf()?;
            if std::mem::take(&mut self.after_return) && bytes.first() == Some(&b'\n') {
                self.text.consume(1);
                continue;
            }
            if bytes.is_empty() && line.is_empty() {
                return Ok(None);
            }
            let end = bytes.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            let length = end.unwrap_or(bytes.len());
            line.extend_from_slice(&bytes[..length.min(LONGEST_LINE - line.len())]);
            self.after_return = end.is_some_and(|end| bytes[end] == b'\r');
            let is_whole = end.is_some() || bytes.is_empty();
            self.text.consume(length + usize::from(end.is_some()));
            if is_whole {
                self.number += 1;
                return Ok(Some((self.number, String::from_utf8_lossy(&line).into_owned())));
            }
        }
    }
}
