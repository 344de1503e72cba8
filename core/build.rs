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
    paths.sort();
    let below = |path: PathBuf| if path.is_dir() { rule_files(&path) } else { vec![path] };
    paths.into_iter().flat_map(below).filter(|path| path.extension().is_some_and(|ending| ending == "toml")).collect()
}

fn main() {
    println!("cargo::rerun-if-changed=rules");
    let mut all = rules::file::RuleFile::default();
    for path in rule_files(Path::new("rules")) {
        all.read(&fs::read_to_string(&path).unwrap()).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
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
