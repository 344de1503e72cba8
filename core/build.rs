//! Compiles the rule files into sorted tables, so that the agent neither parses nor carries any TOML.

use std::path::{Path, PathBuf};
use std::{env, fs};

#[allow(dead_code, reason = "the library uses the rest of these modules")]
#[path = "src/rules"]
mod rules {
    pub mod file;
    pub mod fold;
    pub mod sense;
}

fn rule_files(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "toml"));
    paths.sort();
    paths
}

fn names_sense(senses: &str, tag: u16) -> bool {
    let sense = rules::sense::Sense::KEYS[usize::from(tag & rules::fold::Key::MEANING)];
    senses.split(',').any(|name| name.eq_ignore_ascii_case(sense))
}

fn main() {
    println!("cargo::rerun-if-changed=rules");
    let mut all = rules::file::RuleFile::default();
    let mut words = Default::default();
    for folder in ["rules/words", "rules"] {
        words = all.entries.clone();
        for path in rule_files(Path::new(folder)) {
            all.read(&fs::read_to_string(&path).unwrap()).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        }
    }
    // For measuring how far probing gets without words: docs/figures.md.
    println!("cargo::rerun-if-env-changed=DOMLOADER_WORDS");
    if let Ok(senses) = env::var("DOMLOADER_WORDS") {
        all.entries.retain(|entry| !words.contains(entry) || names_sense(&senses, entry.1));
    }
    let (keys, tags): (Vec<_>, Vec<_>) = all.entries.into_iter().unzip();
    let code = format!(
        "static KEYS: &[u32] = &{keys:?};\nstatic TAGS: &[u16] = &{tags:?};\n\
         static PLATFORMS: &[[&str; 4]] = &{:?};\n\
         static NOISE_FRAMES: &str = {:?};\nstatic CONSENT_FRAMES: &str = {:?};\n",
        all.platforms,
        all.noise_frames.join(" "),
        all.consent_frames.join(" "),
    );
    fs::write(Path::new(&env::var_os("OUT_DIR").unwrap()).join("rules.rs"), code).unwrap();
}
