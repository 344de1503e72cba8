//! Results as lines of JSON, and the files that hold them.

use std::fs::{File, Metadata, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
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
    /// An empty one, that no other process writes to while this one lives.
    pub fn create(path: PathBuf) -> Result<Self, Error> {
        loop {
            let journal = Self::open(path.clone())?;
            // Some file systems have no locks, which is no reason to refuse them.
            if let Err(TryLockError::WouldBlock) = journal.file.try_lock() {
                let message =
                    format!("another domloader is writing {}; wait for it, or name another file", path.display());
                return Err(Error::new(ErrorKind::Usage, message));
            }
            // The one that had the lock may have given the file its final name meanwhile.
            let inode = |found: io::Result<Metadata>| found.ok().map(|found| found.ino());
            if inode(journal.file.metadata()) == inode(path.metadata()) {
                return journal.file.set_len(0).map(|()| journal).map_err(|error| cannot_write(&path, &error));
            }
        }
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
