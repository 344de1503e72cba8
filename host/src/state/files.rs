//! Reading and writing state files, and the times in them.

use std::fs;
use std::io::ErrorKind::{InvalidFilename, NotADirectory, NotFound};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use domloader_core::site;
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use serde::de::DeserializeOwned;

use crate::{Error, ErrorKind, Rules};

/// How the name of a file that is still being written begins.
pub(crate) const TEMPORARY_PREFIX: &str = ".domloader-";

/// The file `PREFIX_DOMAIN.json` in a folder.
pub(crate) fn domain_file(folder: &Path, prefix: &str, domain: &str) -> PathBuf {
    folder.join(format!("{prefix}_{}.json", site::file_stem(domain)))
}

/// Every file of that form, in order of name.
pub(crate) fn domain_files(folder: &Path, prefix: &str) -> io::Result<Vec<PathBuf>> {
    let Some(entries) = unless_absent(fs::read_dir(folder))? else { return Ok(Vec::new()) };
    let mut files = entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    let is_ours = |name: &str| name.starts_with(&format!("{prefix}_")) && name.ends_with(".json");
    files.retain(|file| file.file_name().and_then(|name| name.to_str()).is_some_and(is_ours));
    files.sort();
    Ok(files)
}

/// The text of a file, in UTF-8 or whatever its byte order mark says.
pub(crate) fn read_text(file: &Path) -> io::Result<String> {
    Ok(encoding_rs::UTF_8.decode(&fs::read(file)?).0.into_owned())
}

/// A user's TOML file of further words and consent rules.
pub fn read_rules(file: &Path) -> Result<Rules, Error> {
    let fault = |cause| Error::new(ErrorKind::Usage, format!("cannot read the rules in {}: {cause}", file.display()));
    let text = read_text(file).map_err(|error| fault(error.to_string()))?;
    Rules::parse(&text).map_err(|error| fault(error.to_string()))
}

/// A JSON file, or none if there is no such file.
pub(crate) fn read_json<T: DeserializeOwned>(file: &Path) -> io::Result<Option<T>> {
    unless_absent(read_text(file))?.map(|text| Ok(serde_json::from_str(&text)?)).transpose()
}

/// Replaces a file so that a reader, or a kill at any moment, finds either the old contents or the new.
pub(crate) fn write_atomically(file: &Path, contents: &[u8]) -> io::Result<()> {
    let folder = folder_of(file);
    fs::create_dir_all(folder)?;
    // A plain `create_new` honours the umask, where a temporary file would be private.
    let create = |path: &Path| fs::File::create_new(path);
    let mut temporary = tempfile::Builder::new().prefix(TEMPORARY_PREFIX).make_in(folder, create)?;
    if let Ok(old) = fs::metadata(file) {
        temporary.as_file().set_permissions(old.permissions())?;
    }
    temporary.as_file_mut().write_all(contents)?;
    temporary.persist(file)?;
    Ok(())
}

pub(crate) fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub(crate) fn unless_absent<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory | InvalidFilename) => Ok(None),
        other => other.map(Some),
    }
}

/// The present, as state files spell it.
pub(crate) fn now() -> String {
    format!("{:.0}", Timestamp::now())
}

/// How long ago a time in a state file was. Yosoi writes local time, without a zone.
pub(crate) fn age(time: &str) -> Option<Duration> {
    let local = || TimeZone::system().to_timestamp(time.parse::<DateTime>().ok()?).ok();
    let then = time.parse::<Timestamp>().ok().or_else(local)?;
    Some(Timestamp::now().duration_since(then).try_into().unwrap_or_default())
}
