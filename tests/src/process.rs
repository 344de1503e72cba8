//! What Linux says about a process, for tests of Chrome's lifetime and the benchmark's memory figures.

use std::fs;
use std::process::Command;

/// A process, by its id.
#[derive(Clone, Copy, Debug)]
pub struct Process(pub u32);

impl Process {
    /// Its children, their children and so on.
    pub fn descendants(&self) -> Vec<Self> {
        let ids = fs::read_dir("/proc")
            .expect("Linux")
            .flatten()
            .filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        let parents: Vec<_> =
            ids.map(Self).filter_map(|process| Some((process, process.number("status", "PPid:")?))).collect();
        let mut family = vec![*self];
        let mut next = 0;
        while let Some(&Self(id)) = family.get(next) {
            family.extend(parents.iter().filter(|(_, parent)| *parent == u64::from(id)).map(|(child, _)| child));
            next += 1;
        }
        family.split_off(1)
    }

    /// Kills the main process of its Chrome, rather than a script that started that. Says whether there was one.
    pub fn kill_chrome(&self) -> bool {
        let is_main = |Self(id): &Self| {
            let words = fs::read_to_string(format!("/proc/{id}/cmdline")).unwrap_or_default();
            words.contains("--remote-debugging-pipe") && !words.contains("--type=")
        };
        let kill = |Self(id)| Command::new("kill").args(["-KILL", &id.to_string()]).status().unwrap().success();
        self.descendants().into_iter().rfind(is_main).is_some_and(kill)
    }

    /// A zombie is not running: in a container there may be nobody to reap it.
    pub fn is_running(&self) -> bool {
        self.field("status", "State:").is_some_and(|state| state != "Z")
    }

    /// The most memory it has held so far, in KB.
    pub fn peak_memory(&self) -> Option<u64> {
        self.number("status", "VmHWM:")
    }

    /// Its memory now, in KB, with shared pages divided among those who share them.
    pub fn proportional_memory(&self) -> Option<u64> {
        self.number("smaps_rollup", "Pss:")
    }

    fn number(&self, file: &str, name: &str) -> Option<u64> {
        self.field(file, name)?.parse().ok()
    }

    fn field(&self, file: &str, name: &str) -> Option<String> {
        let text = fs::read_to_string(format!("/proc/{}/{file}", self.0)).ok()?;
        Some(text.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().next()?.to_owned())
    }
}
