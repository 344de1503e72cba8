//! Results as lines of JSON, and the files that hold them.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::{Error, ErrorKind, FetchResult};

/// A result, and where in the list it came from.
#[derive(Serialize)]
pub struct Record<'a> {
    pub line: u64,
    #[serde(flatten)]
    pub result: &'a FetchResult,
}

/// A file that grows by whole lines.
pub struct Journal {
    file: File,
    pub path: PathBuf,
}

impl Journal {
    pub fn create(path: PathBuf) -> Result<Self, Error> {
        File::create(&path).map_err(|error| cannot_write(&path, &error))?;
        Self::open(path)
    }

    pub fn open(path: PathBuf) -> Result<Self, Error> {
        let file = File::options().create(true).append(true).open(&path);
        Ok(Self { file: file.map_err(|error| cannot_write(&path, &error))?, path })
    }

    pub fn append(&mut self, line: &[u8]) -> Result<(), Error> {
        let length = self.file.metadata().map_err(|error| cannot_write(&self.path, &error))?.len();
        self.file.write_all(line).map_err(|error| {
            _ = self.file.set_len(length);
            cannot_write(&self.path, &error)
        })
    }
}

pub fn json_line(value: &impl Serialize) -> Vec<u8> {
    let mut line = serde_json::to_vec(value).expect("a result has only string keys");
    line.push(b'\n');
    line
}

pub fn cannot_write(path: &Path, error: &io::Error) -> Error {
    let is_full =
        matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded | io::ErrorKind::FileTooLarge);
    let advice = if is_full { "; what was written before is intact, so make room and run again" } else { "" };
    Error::new(ErrorKind::Io, format!("cannot write {}: {error}{advice}", path.display()))
}
