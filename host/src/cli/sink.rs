//! Where results go: standard output, a file or a folder.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use super::args::OutputArgs;
use super::folder::Folder;
use super::joint_table::JointTable;
use super::jsonl::{Journal, Record, cannot_write, json_line};
use super::{printable, say, usage};
use crate::{Content, Error, FetchResult, state};

/// The results of a batch.
pub enum Sink {
    Stdout,
    /// A device or a pipe, which cannot be replaced.
    Device(File, PathBuf),
    /// Written as `NAME.partial` until the batch ends, so that a kill leaves its results in plain sight.
    File(Journal, PathBuf),
    /// With `true`, the index goes to standard output too.
    Folder(Folder, bool),
    Table(JointTable),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Written {
    Yes,
    ReaderGone,
}

impl Sink {
    pub fn open(args: &OutputArgs, as_json: bool, content: Content) -> Result<Self, Error> {
        check_destination(args.output.as_deref())?;
        match (&args.output_dir, destination(args.output.as_deref())) {
            (Some(folder), _) => Ok(Self::Folder(Folder::open(folder, args.resume, content)?, as_json)),
            (None, _) if content == Content::Csv && !as_json => JointTable::new(args.output.clone()).map(Self::Table),
            (None, None) => Ok(Self::Stdout),
            (None, Some(path)) if is_device(&path) => {
                Ok(Self::Device(File::create(&path).map_err(|error| cannot_write(&path, &error))?, path))
            }
            (None, Some(path)) => Ok(Self::File(Journal::create(path.with_added_extension("partial"))?, path)),
        }
    }

    /// If an earlier run has done this URL: whether its page was complete.
    pub fn take_done(&mut self, url: &str) -> Option<bool> {
        match self {
            Self::Folder(folder, _) => folder.take_done(url),
            _ => None,
        }
    }

    pub fn write(&mut self, line: u64, result: FetchResult) -> Result<Written, Error> {
        let json = |result| json_line(&Record { line, result });
        match self {
            Self::Stdout => write_stdout(&json(&result), true),
            Self::Device(file, path) => piped(file.write_all(&json(&result)), path),
            Self::File(journal, _) => journal.append(&json(&result)).map(|()| Written::Yes),
            Self::Table(table) => table.add(line, result).map(|()| Written::Yes),
            Self::Folder(folder, echo) => {
                let entry = folder.save(line, result)?;
                if *echo { write_stdout(&entry, true) } else { Ok(Written::Yes) }
            }
        }
    }

    /// `is_whole` is false where the batch ended before its list did.
    pub fn finish(self, is_whole: bool) -> Result<(), Error> {
        let (journal, path) = match self {
            Self::File(journal, path) => (journal, path),
            Self::Table(table) => return table.finish(is_whole),
            _ => return Ok(()),
        };
        if !is_whole && path.exists() {
            say(
                "note",
                &format!("{} is untouched; the results so far are in {}", path.display(), journal.path.display()),
            );
            return Ok(());
        }
        fs::rename(&journal.path, &path).map_err(|error| cannot_write(&path, &error))
    }
}

/// Fails before a fetch, rather than after it, where its result could not be saved.
pub fn check_destination(output: Option<&Path>) -> Result<(), Error> {
    let Some(path) = destination(output).filter(|path| !is_device(path)) else { return Ok(()) };
    if path.is_dir() {
        return Err(usage(format!("{} is a folder; --output names a file, and --output-dir a folder", path.display())));
    }
    let folder = state::folder_of(&path);
    let probe = fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
    probe.map(drop).map_err(|error| cannot_write(&path, &error))
}

pub fn write_one(output: Option<&Path>, bytes: &[u8], is_text: bool) -> Result<Written, Error> {
    match destination(output) {
        None => write_stdout(bytes, is_text),
        Some(path) if is_device(&path) => piped(fs::write(&path, bytes), &path),
        Some(path) => piped(state::write_atomically(&path, bytes), &path),
    }
}

/// The file that `--output` means. A link is followed, so that replacing the file does not replace the link.
fn destination(output: Option<&Path>) -> Option<PathBuf> {
    let path = output.filter(|&path| path != "-" && path != "/dev/stdout")?;
    Some(if path.is_symlink() { fs::canonicalize(path).unwrap_or(path.into()) } else { path.into() })
}

fn is_device(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
}

fn write_stdout(bytes: &[u8], is_text: bool) -> Result<Written, Error> {
    let mut stdout = io::stdout().lock();
    let outcome = match (stdout.is_terminal(), is_text) {
        (true, false) => return Err(usage("the answer is not text; save it with -o FILE")),
        (true, true) => writeln!(stdout, "{}", printable(String::from_utf8_lossy(bytes).trim_end())),
        (false, _) => stdout.write_all(bytes),
    };
    piped(outcome.and_then(|()| stdout.flush()), Path::new("standard output"))
}

fn piped(outcome: io::Result<()>, path: &Path) -> Result<Written, Error> {
    match outcome {
        Ok(()) => Ok(Written::Yes),
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(Written::ReaderGone),
        Err(error) => Err(cannot_write(path, &error)),
    }
}
