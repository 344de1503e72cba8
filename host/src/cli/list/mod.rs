//! Lists of URLs as people save them, read as a stream: a line each, a table or a sitemap.

mod lines;
mod sitemap;
mod table;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::PathBuf;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use super::usage;
use crate::{Error, target};

/// How much is looked at, if it has arrived, to tell what kind of list it is.
const HEAD: usize = 64 << 10;
/// For a gzipped list from the web. The protocol allows a sitemap 50 MiB.
const MAX_UNPACKED: u64 = 256 << 20;

#[derive(Clone)]
pub enum Source {
    Arguments(Vec<String>),
    /// `-` is standard input.
    File {
        path: PathBuf,
        column: Option<String>,
    },
    Web {
        url: String,
        column: Option<String>,
    },
}

#[derive(Debug, PartialEq, Eq)]
pub struct Entry {
    /// Counted from 1.
    pub line: u64,
    pub url: String,
    /// It is from an index of sitemaps, and so names a further list rather than a page.
    pub is_sitemap: bool,
}

impl Entry {
    fn page(line: u64, url: String) -> Self {
        Self { line, url, is_sitemap: false }
    }
}

pub type Entries = Box<dyn Iterator<Item = Result<Entry, Error>>>;

impl Source {
    pub fn open(path: PathBuf, column: Option<String>) -> Result<Self, Error> {
        if let Some(url) = path.to_str().filter(|text| is_url(text)) {
            return Ok(Self::Web { url: url.into(), column });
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

    /// The entries once more, where that costs no request and takes nothing from the run itself.
    pub fn preview(&self) -> Option<Result<Entries, Error>> {
        let can_be_reread = match self {
            Self::Arguments(_) => true,
            Self::File { path, .. } => path.is_file() && !path.starts_with("/dev") && path.as_os_str() != "-",
            Self::Web { .. } => false,
        };
        can_be_reread.then(|| self.entries(|_| unreachable!("only a list on the web is downloaded")))
    }

    pub fn entries(&self, download: impl FnOnce(&str) -> Result<Vec<u8>, Error>) -> Result<Entries, Error> {
        let (name, input, column): (String, io::Result<Box<dyn Read>>, _) = match self {
            Self::Arguments(urls) => {
                return Ok(Box::new(urls.clone().into_iter().zip(1..).map(|(url, line)| Ok(Entry::page(line, url)))));
            }
            Self::File { path, column } if path.as_os_str() == "-" => {
                ("standard input".into(), Ok(Box::new(io::stdin())), column)
            }
            Self::File { path, column } => {
                (path.display().to_string(), File::open(path).map(|file| Box::new(file) as _), column)
            }
            Self::Web { url, column } => (target::shown(url), Ok(Box::new(Cursor::new(download(url)?))), column),
        };
        let is_csv = name.to_ascii_lowercase().trim_end_matches(".gz").ends_with(".csv");
        let fault = move |error: io::Error| usage(format!("cannot read {name}: {error}"));
        let limit = if matches!(self, Self::Web { .. }) { MAX_UNPACKED } else { u64::MAX };
        let entries =
            input.and_then(|input| read(unpacked(input, limit)?, column.as_deref(), is_csv)).map_err(&fault)?;
        Ok(Box::new(entries.map(move |entry| entry.map_err(&fault))))
    }
}

fn is_url(text: &str) -> bool {
    text.split_once("://").is_some_and(|(scheme, _)| scheme.chars().all(|c| c.is_ascii_alphabetic()))
}

/// Undoes gzip where the input has it, and then fails past `limit` bytes.
fn unpacked(input: impl Read + 'static, limit: u64) -> io::Result<Box<dyn Read>> {
    struct Limited<R>(io::Take<R>);
    impl<R: Read> Read for Limited<R> {
        fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
            match self.0.limit() {
                0 => Err(io::Error::other(format!("it unpacks to more than the limit of {} MiB", MAX_UNPACKED >> 20))),
                _ => self.0.read(into),
            }
        }
    }
    let mut bytes = BufReader::with_capacity(HEAD, input);
    let is_gzip = bytes.fill_buf()?.starts_with(&[0x1f, 0x8b]);
    Ok(if is_gzip { Box::new(Limited(MultiGzDecoder::new(bytes).take(limit))) } else { Box::new(bytes) })
}

fn read(
    input: impl Read + 'static,
    column: Option<&str>,
    is_csv: bool,
) -> io::Result<Box<dyn Iterator<Item = io::Result<Entry>>>> {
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
    Ok(Box::new(table::Table::new(lines::Lines::new(text), &head, column, is_csv)?))
}
