//! The files that `--debug` saves.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

use super::folder::{extension, slug};
use super::printable;
use crate::FetchResult;
use crate::identity::Identity;

/// A shorter value, such as `1` or `true`, is no secret and would match all over a page.
const SHORTEST_SECRET: usize = 8;
const REDACTED: &str = "[redacted]";

/// The most bytes that an escape of one byte takes, as `&#x0002F;` or a doubled `%252F` do.
const LONGEST_ESCAPE: usize = 9;

/// Saves into a new folder below `parent` that only the user can read, and returns it.
pub fn save(parent: &Path, result: &FetchResult, log: &str, identity: &Identity) -> io::Result<PathBuf> {
    fs::create_dir_all(parent)?;
    let name = format!("{}-{}-", jiff::ZonedDateTime::now().strftime("%Y%m%d-%H%M%S"), slug(&result.url));
    let private = Permissions::from_mode(0o700);
    let folder = tempfile::Builder::new().prefix(&name).rand_bytes(4).permissions(private).tempdir_in(parent)?.keep();
    let write = |name: &str, bytes: &[u8]| {
        File::options().write(true).create_new(true).mode(0o600).open(folder.join(name))?.write_all(bytes)
    };
    write("steps.log", redacted(&printable(log), identity).as_bytes())?;
    let page = format!("page.{}", extension(result));
    if let Some(text) = &result.html {
        write(&page, redacted(text, identity).as_bytes())?;
    } else if let Some(body) = &result.body {
        write(&page, body)?;
    }
    if let Some(png) = &result.screenshot {
        write("screenshot.png", png)?;
    }
    Ok(folder)
}

/// People attach these files to bug reports, and a page may echo the session that it was given.
fn redacted(text: &str, identity: &Identity) -> String {
    let headers = identity.headers.iter().filter(|header| header.is_credential());
    let parts = headers.flat_map(|header| header.value.split([' ', ';', '=']));
    let stored = identity.local_storage().iter().flat_map(|(_, items)| items).map(|(_, value)| value.as_str());
    let secrets = parts.chain(identity.cookies.iter().map(|cookie| cookie.value.as_str())).chain(stored);
    let secrets = secrets.filter(|secret| secret.len() >= SHORTEST_SECRET);
    secrets.fold(text.to_owned(), |text, secret| without(&text.replace(secret, REDACTED), secret))
}

/// Removes a secret however it is escaped: every escape leaves letters and digits as they are, so those are sought.
fn without(text: &str, secret: &str) -> String {
    let plain: Vec<u8> = percent_decode_str(secret).collect();
    // Each run of letters, and the longest that the text before it may be.
    let (mut runs, mut gap) = (Vec::new(), 0);
    for chunk in plain.chunk_by(|a, b| a.is_ascii_alphanumeric() == b.is_ascii_alphanumeric()) {
        match str::from_utf8(chunk) {
            Ok(run) if chunk[0].is_ascii_alphanumeric() => runs.push((gap, run)),
            _ => gap = chunk.len() * LONGEST_ESCAPE,
        }
    }
    let letters: usize = runs.iter().map(|(_, run)| run.len()).sum();
    let Some(((_, first), later)) = runs.split_first().filter(|_| letters >= SHORTEST_SECRET / 2) else {
        return text.into();
    };
    let (mut out, mut copied) = (String::new(), 0);
    for (start, _) in text.match_indices(first) {
        let end = later.iter().try_fold(start + first.len(), |at, (gap, run)| {
            (at + 1..=at + gap)
                .find(|&at| text.get(at..).is_some_and(|rest| rest.starts_with(run)))
                .map(|at| at + run.len())
        });
        if let Some(end) = end.filter(|_| start >= copied) {
            out.extend([&text[copied..start], REDACTED]);
            copied = end;
        }
    }
    out + &text[copied..]
}

#[cfg(test)]
mod tests {
    use super::without;

    #[test]
    fn a_secret_goes_in_every_spelling() {
        for secret in ["s:Qx7/ab+Zé9", "s%3AQx7%2Fab%2BZ%C3%A99"] {
            for spelling in
                ["s:Qx7/ab+Zé9", "s%3aQx7%2fab%2bZ%c3%a99", "s%253AQx7%252Fab Zé9", "s&#58;Qx7\\/ab\\u002BZé9"]
            {
                let left = without(&format!("is {spelling}."), secret);
                assert!(left.contains("[redacted]") && !left.contains("Qx7"), "{left}");
            }
            assert_eq!(without("s is Qx8 or ab", secret), "s is Qx8 or ab");
        }
    }
}
