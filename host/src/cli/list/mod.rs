//! Lists of URLs as people save them, read as a stream: a line each, a table or a sitemap.

mod lines;
mod sitemap;
mod table;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::PathBuf;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::usage;
use crate::Error;

/// How much is looked at, if it has arrived, to tell what kind of list it is.
const HEAD: usize = 64 << 10;

#[derive(Clone)]
pub enum Source {
    Arguments(Vec<String>),
    /// `-` is standard input.
    File {
        path: PathBuf,
        column: Option<String>,
    },
}

#[derive(Debug, PartialEq, Eq)]
pub struct Entry {
    /// Counted from 1.
    pub line: u64,
    pub url: String,
}

pub type Entries = Box<dyn Iterator<Item = Result<Entry, Error>>>;

impl Source {
    pub fn open(path: PathBuf, column: Option<String>) -> Result<Self, Error> {
        if path.to_string_lossy().contains("://") {
            return Err(usage(
                "--input names a file; for a list on the web, pipe it in: curl -s URL | domloader fetch -i -",
            ));
        }
        if path.as_os_str() != "-" {
            path.metadata().map_err(|error| usage(format!("cannot read {}: {error}", path.display())))?;
        }
        Ok(Self::File { path, column })
    }

    pub fn only_url(&self) -> Option<&str> {
        match self {
            Self::Arguments(urls) if urls.len() == 1 => Some(&urls[0]),
            _ => None,
        }
    }

    pub fn can_be_reread(&self) -> bool {
        match self {
            Self::Arguments(_) => true,
            Self::File { path, .. } => path.is_file() && !path.starts_with("/dev") && path.as_os_str() != "-",
        }
    }

    pub fn entries(&self) -> Result<Entries, Error> {
        let (path, column) = match self {
            Self::Arguments(urls) => {
                return Ok(Box::new(urls.clone().into_iter().zip(1..).map(|(url, line)| Ok(Entry { line, url }))));
            }
            Self::File { path, column } => (path, column.as_deref()),
        };
        let is_stdin = path.as_os_str() == "-";
        let name = if is_stdin { "standard input".into() } else { path.display().to_string() };
        let fault = move |error: io::Error| usage(format!("cannot read {name}: {error}"));
        let input: Box<dyn Read> =
            if is_stdin { Box::new(io::stdin()) } else { Box::new(File::open(path).map_err(&fault)?) };
        Ok(Box::new(read(input, column).map_err(&fault)?.map(move |entry| entry.map_err(&fault))))
    }
}

fn read(input: impl Read + 'static, column: Option<&str>) -> io::Result<Box<dyn Iterator<Item = io::Result<Entry>>>> {
    // The decoder waits for three bytes, and a short first line must be answered, so only a marked list gets one.
    let mut bytes = BufReader::with_capacity(HEAD, input);
    let mut text: Box<dyn BufRead> = match Encoding::for_bom(bytes.fill_buf()?) {
        Some(_) => {
            Box::new(BufReader::with_capacity(HEAD, DecodeReaderBytesBuilder::new().strip_bom(true).build(bytes)))
        }
        None => Box::new(bytes),
    };
    let head = String::from_utf8_lossy(text.fill_buf()?).into_owned();
    if head.contains('\0') {
        return Err(io::Error::other("it is not text; unpack it, or save it as CSV or plain text"));
    }
    let start = head.trim_start();
    if start.starts_with('<') && !start.starts_with("<http") {
        return Ok(Box::new(sitemap::Sitemap::new(text)));
    }
    if start.starts_with('{') || start.strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with(['"', '{'])) {
        return Err(io::Error::other("it is JSON; give a URL on each line, as `jq -r` writes them, or a CSV file"));
    }
    Ok(Box::new(table::Table::new(lines::Lines::new(text), &head, column)?))
}
