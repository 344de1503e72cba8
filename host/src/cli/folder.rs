//! `--output-dir`: a file for each page, and an index from which a run can resume.
//!
//! A page is renamed into place before its line is added to the index, so whatever the index lists is whole.

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::jsonl::{Journal, Record, cannot_write, json_line};
use super::usage;
use crate::state::{self, TEMPORARY_PREFIX};
use crate::{Content, Error, FetchResult, StopReason};

const INDEX: &str = "index.jsonl";
const LONGEST_SLUG: usize = 80;

pub struct Folder {
    path: PathBuf,
    index: Journal,
    /// How many complete and how many capped pages earlier runs left for each URL. A list may name one twice.
    done: HashMap<u64, [u32; 2]>,
    hasher: RandomState,
    _lock: File,
}

#[derive(Serialize)]
struct Entry<'a> {
    file: Option<String>,
    bytes: Option<usize>,
    #[serde(flatten)]
    record: Record<'a>,
}

/// The part of an entry that says whether its URL is done.
#[derive(Deserialize)]
struct Earlier {
    url: String,
    file: String,
    bytes: u64,
    stop_reason: StopReason,
    content: Option<Content>,
}

impl Folder {
    pub fn open(path: &Path, resume: bool, content: Content) -> Result<Self, Error> {
        let fail = |error: io::Error| cannot_write(path, &error);
        let lock = fs::create_dir_all(path).and_then(|()| File::open(path)).map_err(fail)?;
        // Some file systems have no locks, which is no reason to refuse them.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(usage(format!("another run is writing to {}", path.display())));
        }
        let (index, hasher) = (path.join(INDEX), RandomState::new());
        let mut done = HashMap::new();
        if index.metadata().is_ok_and(|index| index.len() > 0) {
            if !resume {
                let advice = "add --resume to go on with it, or name another folder";
                return Err(usage(format!("{} holds an earlier run; {advice}", path.display())));
            }
            done = keep_done(path, &hasher, content).map_err(fail)?.ok_or_else(|| {
                let advice = "give the --format of the earlier run, or name another folder";
                usage(format!("{} holds pages in another format; {advice}", path.display()))
            })?;
        }
        for file in fs::read_dir(path).map_err(fail)?.flatten() {
            if file.file_name().to_string_lossy().starts_with(TEMPORARY_PREFIX) {
                _ = fs::remove_file(file.path());
            }
        }
        Ok(Self { path: path.into(), index: Journal::open(index)?, done, hasher, _lock: lock })
    }

    pub fn take_done(&mut self, url: &str) -> Option<bool> {
        let counts = self.done.get_mut(&self.hasher.hash_one(url))?;
        let kind = counts.iter().position(|&count| count > 0)?;
        counts[kind] -= 1;
        Some(kind == 0)
    }

    /// Returns the line that it added to the index.
    pub fn save(&mut self, line: u64, mut result: FetchResult) -> Result<Vec<u8>, Error> {
        let (mut file, bytes) = (None, result.bytes().map(<[u8]>::len));
        if let Some(contents) = result.bytes() {
            // The line keeps the names of one list apart, and the hash those of an edited list from the old ones.
            let hash = result
                .url
                .bytes()
                .fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
            let name = format!("{line:06}-{}-{hash:08x}.{}", slug(&result.url), extension(&result));
            let path = self.path.join(&name);
            state::write_atomically(&path, contents).map_err(|error| cannot_write(&path, &error))?;
            file = Some(name);
        }
        (result.html, result.body) = (None, None);
        let entry = json_line(&Entry { file, bytes, record: Record { line, result: &result } });
        self.index.append(&entry)?;
        Ok(entry)
    }
}

/// Cuts the index down to what need not be fetched again, and counts that. With pages that are not in the form
/// of `content`, it changes nothing and gives none.
fn keep_done(folder: &Path, hasher: &RandomState, content: Content) -> io::Result<Option<HashMap<u64, [u32; 2]>>> {
    let mut done = HashMap::<_, [u32; 2]>::new();
    let temporary = folder.join(format!("{TEMPORARY_PREFIX}{INDEX}"));
    let mut kept = BufWriter::new(File::create(&temporary)?);
    for line in BufReader::new(File::open(folder.join(INDEX))?).split(b'\n') {
        let line = line?;
        // A failed fetch has no file, and a kill may have torn the last line.
        let Ok(earlier) = serde_json::from_slice::<Earlier>(&line) else { continue };
        if earlier.content.is_some_and(|earlier| earlier != content) {
            return fs::remove_file(temporary).map(|()| None);
        }
        use StopReason::{Blocked, Exhausted, LoadFailed, Obstacle, Stopped, Timeout};
        let may_do_better = matches!(earlier.stop_reason, Timeout | LoadFailed | Blocked | Obstacle | Stopped);
        if !may_do_better && folder.join(&earlier.file).metadata().is_ok_and(|file| file.len() == earlier.bytes) {
            done.entry(hasher.hash_one(earlier.url.as_str())).or_default()
                [usize::from(earlier.stop_reason != Exhausted)] += 1;
            kept.write_all(&line)?;
            kept.write_all(b"\n")?;
        }
    }
    kept.into_inner()?.sync_all()?;
    fs::rename(temporary, folder.join(INDEX))?;
    Ok(Some(done))
}

/// A URL's host and path in lower-case letters, digits and hyphens. Its query may hold a token, and is left out.
pub fn slug(url: &str) -> String {
    let place = url.split(['?', '#']).next().unwrap_or_default();
    let place = place.split_once("://").map_or(place, |(_, rest)| rest).to_ascii_lowercase();
    let words: Vec<_> = place.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.join("-").chars().take(LONGEST_SLUG).collect()
}

pub fn extension(result: &FetchResult) -> &'static str {
    let media = result.content_type.as_deref().unwrap_or_default().split(';').next().unwrap_or_default();
    match (result.content, media.trim().to_ascii_lowercase().as_str()) {
        (Some(Content::Markdown), _) => "md",
        (Some(Content::Csv), _) => "csv",
        (Some(_), _) => "html",
        (None, "application/pdf") => "pdf",
        (None, "application/zip") => "zip",
        (None, "text/csv") => "csv",
        (None, "image/png") => "png",
        (None, "image/jpeg") => "jpg",
        (None, "image/gif") => "gif",
        (None, "image/webp") => "webp",
        (None, "image/svg+xml") => "svg",
        (None, media) if media.ends_with("json") => "json",
        (None, media) if media.ends_with("xml") => "xml",
        _ if result.html.is_some() => "txt",
        _ => "bin",
    }
}
