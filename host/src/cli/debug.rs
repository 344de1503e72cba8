//! The files that `--debug` saves.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::folder::{extension, slug};
use super::printable;
use crate::FetchResult;
use crate::identity::Identity;

/// A shorter value, such as `1` or `true`, is no secret and would match all over a page.
const SHORTEST_SECRET: usize = 8;

/// Saves into a new folder below `parent`, and returns it.
pub fn save(parent: &Path, result: &FetchResult, log: &str, identity: &Identity) -> io::Result<PathBuf> {
    fs::create_dir_all(parent)?;
    let name = format!("{}-{}-", jiff::ZonedDateTime::now().strftime("%Y%m%d-%H%M%S"), slug(&result.url));
    let folder = tempfile::Builder::new().prefix(&name).rand_bytes(4).tempdir_in(parent)?.keep();
    fs::write(folder.join("steps.log"), redacted(&printable(log), identity))?;
    let page = folder.join(format!("page.{}", extension(result)));
    if let Some(text) = &result.html {
        fs::write(page, redacted(text, identity))?;
    } else if let Some(body) = &result.body {
        fs::write(page, body)?;
    }
    if let Some(png) = &result.screenshot {
        fs::write(folder.join("screenshot.png"), png)?;
    }
    Ok(folder)
}

/// People attach these files to bug reports, and a page may echo the session that it was given.
fn redacted(text: &str, identity: &Identity) -> String {
    let headers = identity.headers.iter().filter(|header| header.is_credential());
    let parts = headers.flat_map(|header| header.value.split([' ', ';', '=']));
    let stored = identity.local_storage().iter().flat_map(|(_, items)| items).map(|(_, value)| value.as_str());
    let secrets = parts.chain(identity.cookies.iter().map(|cookie| cookie.value.as_str())).chain(stored);
    secrets.filter(|secret| secret.len() >= SHORTEST_SECRET).fold(text.to_owned(), |text, secret| {
        if text.contains(secret) { text.replace(secret, "[redacted]") } else { text }
    })
}
