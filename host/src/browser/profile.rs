//! Chrome's temporary profile. A process that is killed cannot remove its own, so each new one removes those.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use tempfile::TempDir;

const PREFIX: &str = "domloader-chrome-";
const LOCK: &str = "in-use";

pub struct Profile {
    folder: TempDir,
    /// The system releases it when this process ends, however that happens.
    _lock: File,
}

impl Profile {
    pub fn create() -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix(PREFIX).tempdir()?;
        // Locked before it has its name, so that another process never finds it free.
        let lock = tempfile::NamedTempFile::new_in(&folder)?;
        lock.as_file().lock()?;
        let lock = lock.persist(folder.path().join(LOCK))?;
        std::thread::spawn(|| remove_abandoned(&std::env::temp_dir()));
        Ok(Self { folder, _lock: lock })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

impl Drop for Profile {
    fn drop(&mut self) {
        // A process that has just been killed may still finish a write, which fails the removal.
        for _ in 0..5 {
            if fs::remove_dir_all(self.path()).is_ok() {
                break;
            }
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
    }
}

fn remove_abandoned(parent: &Path) {
    let ours = fs::read_dir(parent)
        .into_iter()
        .flatten()
        .flatten()
        .filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX));
    for folder in ours.map(|entry| entry.path()) {
        if File::open(folder.join(LOCK)).is_ok_and(|lock| lock.try_lock().is_ok()) {
            fs::remove_dir_all(folder).ok();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_profile_that_nobody_holds_is_removed() {
        let parent = tempfile::tempdir().unwrap();
        let [held, abandoned] = ["held", "abandoned"].map(|name| parent.path().join(format!("{PREFIX}{name}")));
        let locks = [&held, &abandoned]
            .map(|folder| fs::create_dir(folder).and_then(|()| File::create(folder.join(LOCK))).unwrap());
        locks[0].lock().unwrap();
        remove_abandoned(parent.path());
        assert!(held.exists() && !abandoned.exists());
    }
}
