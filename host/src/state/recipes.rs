//! The folder of A3Node recipes, which several processes may share.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fmt, io, thread};

use domloader_core::recipe::{Plan, Recipe, RecipeError};
use domloader_core::site;
use serde::Serialize;
use url::Url;

use super::{domain_file, domain_files, now, read_text, unless_absent, write_atomically};
use crate::{Act, Error, ErrorKind};

const PREFIX: &str = "a3node";
/// A writer holds the lock for about a millisecond. One that was suspended must not hang the others.
const LONGEST_WAIT: Duration = Duration::from_secs(10);

/// Recipes by domain. Wherever a domain is asked for, a URL or any letter case will do. Every call blocks.
#[derive(Clone, Debug)]
pub struct A3NodeStorage {
    folder: PathBuf,
}

/// A recipe in brief, as the command line, the service and Python show it.
#[derive(Clone, Debug, Serialize, utoipa::ToSchema)]
pub struct RecipeSummary {
    pub domain: String,
    /// The acts for the domain's first kind of page.
    pub acts: Vec<Act>,
    pub page_kinds: usize,
    pub replay_count: u64,
    pub battle_tested: bool,
    pub discovered_at: Option<String>,
    pub last_replayed_at: Option<String>,
}

impl From<&Recipe> for RecipeSummary {
    fn from(recipe: &Recipe) -> Self {
        Self {
            domain: recipe.domain().into(),
            acts: recipe.acts(),
            page_kinds: recipe.page_kinds(),
            replay_count: recipe.replay_count(),
            battle_tested: recipe.battle_tested(),
            discovered_at: recipe.discovered_at().map(Into::into),
            last_replayed_at: recipe.last_replayed_at().map(Into::into),
        }
    }
}

/// What a recipe's file holds, if it exists.
type Contents = Option<Result<Recipe, RecipeError>>;

impl A3NodeStorage {
    /// The recipes under `a3nodes/` in a state folder such as `.yosoi`.
    pub fn new(state_dir: impl AsRef<Path>) -> Self {
        Self { folder: state_dir.as_ref().join("a3nodes") }
    }

    /// A corrupt file is an error, once: it is set aside. One in a newer format is an error, and is left alone.
    pub fn load(&self, domain: &str) -> Result<Option<Recipe>, Error> {
        let domain = named(domain)?;
        let (mut file, mut contents) = self.find(&domain)?;
        if matches!(contents, Some(Err(RecipeError::Corrupt(_)))) {
            let _lock = self.lock()?;
            // Another process may have replaced it meanwhile.
            (file, contents) = self.find(&domain)?;
            if let Some(Err(cause @ RecipeError::Corrupt(_))) = &contents {
                let aside = set_aside(&file)?;
                return Err(trouble("use", &file, format!("{cause}; it is now {}", aside.display())));
            }
        }
        contents.transpose().map_err(|cause| trouble("use", &file, cause))
    }

    /// Stores a recipe in place of its domain's.
    pub fn save(&self, recipe: &Recipe) -> Result<(), Error> {
        self.update(&named(recipe.domain())?, |_| recipe.clone())
    }

    /// Takes in what a complete fetch of `url` learned, without losing what other processes record meanwhile.
    pub fn record(&self, url: &Url, learned: &Plan, replayed: bool) -> Result<(), Error> {
        let domain = site::domain(url);
        self.update(&domain, |stored| {
            let now = now();
            let mut recipe = stored.unwrap_or_else(|| Recipe::new(&domain, &now));
            recipe.record(url, learned, replayed, &now);
            recipe
        })
    }

    /// Stores the recipe in a file from elsewhere, such as the extension's export.
    pub fn import(&self, file: &Path) -> Result<Recipe, Error> {
        let text = read_text(file).map_err(|error| trouble("read", file, error))?;
        let recipe = Recipe::parse(&text).map_err(|cause| trouble("import", file, cause))?;
        self.save(&recipe)?;
        Ok(recipe)
    }

    /// Whether there was one to delete.
    pub fn delete(&self, domain: &str) -> Result<bool, Error> {
        let domain = named(domain)?;
        if self.find(&domain)?.1.is_none() {
            return Ok(false);
        }
        let _lock = self.lock()?;
        let (file, _) = self.find(&domain)?;
        Ok(unless_absent(fs::remove_file(&file)).map_err(|error| trouble("remove", &file, error))?.is_some())
    }

    /// Every recipe, or for an unusable file the reason. It changes nothing.
    pub fn list(&self) -> Result<Vec<Result<Recipe, Error>>, Error> {
        let files = domain_files(&self.folder, PREFIX).map_err(|error| trouble("read", &self.folder, error))?;
        let load = |file: &PathBuf| read(file)?.transpose().map_err(|cause| trouble("use", file, cause));
        Ok(files.iter().filter_map(|file| load(file).transpose()).collect())
    }

    fn update(&self, domain: &str, change: impl FnOnce(Option<Recipe>) -> Recipe) -> Result<(), Error> {
        let _lock = self.lock()?;
        let (file, contents) = self.find(domain)?;
        let stored = match contents.transpose() {
            Ok(stored) => stored,
            Err(RecipeError::Corrupt(_)) => set_aside(&file).map(|_| None)?,
            Err(newer) => return Err(trouble("replace", &file, newer)),
        };
        write_atomically(&file, change(stored).to_json().as_bytes()).map_err(|error| trouble("write", &file, error))
    }

    /// A domain's file and what it holds. `a.b.com` and `a_b.com` have one usual name, so whichever comes second
    /// gets a name that keeps its dots.
    fn find(&self, domain: &str) -> Result<(PathBuf, Contents), Error> {
        let spelled = percent_encoding::utf8_percent_encode(domain, percent_encoding::NON_ALPHANUMERIC).to_string();
        let second = self.folder.join(format!("{PREFIX}_~{}.json", spelled.replace("%2E", ".")));
        if second.exists() {
            return read(&second).map(|contents| (second, contents));
        }
        let usual = domain_file(&self.folder, PREFIX, domain);
        Ok(match read(&usual)? {
            Some(Ok(recipe)) if recipe.domain() != domain => (second, None),
            contents => (usual, contents),
        })
    }

    /// Held until it is dropped, or its process dies. Readers need none, because files are replaced whole.
    fn lock(&self) -> Result<File, Error> {
        let acquire = || {
            fs::create_dir_all(&self.folder)?;
            let file = File::options().append(true).create(true).open(self.folder.join(".lock"))?;
            let started = Instant::now();
            loop {
                match file.try_lock() {
                    Ok(()) => return Ok(file),
                    Err(TryLockError::Error(error)) => return Err(error),
                    Err(_) if started.elapsed() > LONGEST_WAIT => {
                        return Err(io::Error::other("another process holds its lock"));
                    }
                    Err(_) => thread::sleep(Duration::from_millis(1)),
                }
            }
        };
        acquire().map_err(|error| {
            Error::new(ErrorKind::Io, format!("cannot write recipes to {}: {error}", self.folder.display()))
        })
    }
}

fn named(typed: &str) -> Result<String, Error> {
    site::typed_domain(typed).ok_or_else(|| Error::new(ErrorKind::Usage, format!("{typed:?} is not a domain")))
}

fn read(file: &Path) -> Result<Contents, Error> {
    let text = unless_absent(read_text(file)).map_err(|error| trouble("read", file, error))?;
    Ok(text.as_deref().map(Recipe::parse))
}

/// Renames a file, never onto one that was set aside before.
fn set_aside(file: &Path) -> Result<PathBuf, Error> {
    let mut aside = file.with_extension("json.corrupt");
    for number in 2.. {
        if !aside.exists() {
            break;
        }
        aside = file.with_extension(format!("json.corrupt{number}"));
    }
    fs::rename(file, &aside).map_err(|error| trouble("set aside", file, error))?;
    Ok(aside)
}

fn trouble(verb: &str, path: &Path, cause: impl fmt::Display) -> Error {
    Error::new(ErrorKind::Io, format!("cannot {verb} {}: {cause}", path.display()))
}
