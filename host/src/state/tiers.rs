//! The tier cache: which tier won on a domain, and which of its pages HTTP serves whole.
//!
//! It only saves time, so no trouble with it fails a fetch, and no fetch waits for a write.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{fs, io};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{age, domain_file, domain_files, now, read_json, unless_absent, write_atomically};
use crate::{Error, ErrorKind, Tier, lock};

const PREFIX: &str = "fetch";
const DAY: u64 = 24 * 3600;
const TIER_LIFE: Duration = Duration::from_secs(30 * DAY);
const TEMPLATE_LIFE: Duration = Duration::from_secs(7 * DAY);
/// A proven template is checked again at this use, at each doubling of that, and then at every so many.
const FIRST_SAMPLE: u32 = 8;
const SAMPLE_EVERY: u32 = 128;
const MAX_SHAPES: usize = 128;
const MAX_TEMPLATES: usize = 32;
/// Domains that are remembered in memory when the folder cannot be written.
const MAX_UNSAVED: usize = 4096;
/// How long a domain's file is trusted to still hold a shape that was just noted in it.
const NOTE_LIFE: Duration = Duration::from_secs(1);

/// One domain's file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TierEntry {
    pub domain: String,
    pub fetcher: Tier,
    pub discovered_at: Option<String>,
    /// URL shapes for which HTTP has sufficed.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    http_shapes: BTreeMap<String, Shape>,
    #[serde(flatten)]
    other_keys: Map<String, Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Shape {
    seen_at: String,
    /// Templates whose scripts added nothing and asked for nothing in a browser.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    proven: BTreeMap<String, Proof>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Proof {
    checked_at: String,
    /// The pages that have come over HTTP on the strength of it.
    uses: u32,
}

impl TierEntry {
    pub fn http_shapes(&self) -> impl Iterator<Item = &str> {
        self.http_shapes.keys().map(String::as_str)
    }

    /// Whether the tier is recent enough to go straight to.
    pub fn is_fresh(&self) -> bool {
        self.discovered_at.as_deref().is_some_and(|time| is_within(time, TIER_LIFE))
    }

    fn set_tier(&mut self, tier: Tier) {
        if self.fetcher != tier || !self.is_fresh() {
            (self.fetcher, self.discovered_at) = (tier, Some(now()));
        }
    }
}

fn is_within(time: &str, life: Duration) -> bool {
    age(time).is_some_and(|age| age < life)
}

/// What is known about one URL shape.
pub(crate) struct Recollection {
    /// The tier to begin with.
    pub start: Tier,
    shape: Option<Shape>,
    pub warning: Option<String>,
}

impl Recollection {
    /// Whether HTTP has served a page of this shape whole.
    pub fn knows_shape(&self) -> bool {
        self.shape.is_some()
    }

    pub fn http_suffices_for(&self, template: &str) -> bool {
        let checked = self.shape.as_ref().and_then(|shape| shape.proven.get(template));
        checked.is_some_and(|proof| is_within(&proof.checked_at, TEMPLATE_LIFE))
    }
}

#[derive(Clone)]
pub struct Tiers(Arc<Store>);

#[derive(Default)]
struct Store {
    folder: PathBuf,
    unsaved: Mutex<HashMap<String, TierEntry>>,
    /// The domains that are to be written. One thread works through them, and the first is the one in hand.
    queue: Mutex<VecDeque<String>>,
    /// By domain, the shape for which HTTP sufficed last, and when. It spares a batch a read for each page.
    noted: Mutex<HashMap<String, (String, Instant)>>,
    /// Held while writing, so that a domain's versions reach the disk in order. It holds the last failure.
    writer: Mutex<Option<String>>,
}

impl Tiers {
    pub fn new(state_dir: &Path) -> Self {
        Self(Arc::new(Store { folder: state_dir.join("fetch"), ..Store::default() }))
    }

    /// Every entry, or for an unreadable file the reason.
    pub fn list(&self) -> Result<Vec<Result<TierEntry, Error>>, Error> {
        let read = |file: &PathBuf| read_json(file).map_err(|error| trouble("read", file, &error)).transpose();
        Ok(self.files()?.iter().filter_map(read).collect())
    }

    /// Forgets one domain, or all. Returns how many were known.
    pub fn clear(&self, domain: Option<&str>) -> Result<usize, Error> {
        lock(&self.0.noted).clear();
        lock(&self.0.unsaved).retain(|known, _| domain.is_some_and(|domain| domain != known));
        let files = domain.map_or_else(|| self.files(), |domain| Ok(vec![self.0.file(domain)]))?;
        files.iter().try_fold(0, |count, file| {
            let removed = unless_absent(fs::remove_file(file)).map_err(|error| trouble("remove", file, &error))?;
            Ok(count + usize::from(removed.is_some()))
        })
    }

    fn files(&self) -> Result<Vec<PathBuf>, Error> {
        domain_files(&self.0.folder, PREFIX).map_err(|error| trouble("read", &self.0.folder, &error))
    }

    pub(crate) fn recall(&self, domain: &str, shape: &str) -> Recollection {
        let unsaved = lock(&self.0.unsaved).get(domain).cloned();
        let (entry, warning) = match unsaved.map_or_else(|| self.0.read(domain), |entry| Ok(Some(entry))) {
            Ok(entry) => (entry, None),
            Err(error) => (None, Some(format!("{}; it is ignored", trouble("read", &self.0.file(domain), &error)))),
        };
        let tier = entry.as_ref().filter(|entry| entry.is_fresh()).map_or(Tier::Simple, |entry| entry.fetcher);
        let shape = entry.and_then(|mut entry| entry.http_shapes.remove(shape));
        Recollection { start: if shape.is_some() { Tier::Simple } else { tier }, shape, warning }
    }

    /// HTTP served a page of this shape whole. A `template` is given where a browser has just confirmed that.
    pub(crate) fn http_sufficed(&self, domain: &str, shape: &str, template: Option<&str>) {
        if self.0.note(domain, shape) && template.is_none() {
            return;
        }
        self.update(domain, |entry| {
            if !entry.is_fresh() {
                entry.set_tier(Tier::Simple);
            }
            if template.is_none() && entry.http_shapes.contains_key(shape) {
                return;
            }
            make_room(&mut entry.http_shapes, shape, MAX_SHAPES, |shape| &shape.seen_at);
            let mut proven = entry.http_shapes.remove(shape).map(|shape| shape.proven).unwrap_or_default();
            if let Some(template) = template {
                make_room(&mut proven, template, MAX_TEMPLATES, |proof| &proof.checked_at);
                let uses = proven.get(template).map_or(0, |proof| proof.uses);
                proven.insert(template.to_owned(), Proof { checked_at: now(), uses });
            }
            entry.http_shapes.insert(shape.to_owned(), Shape { seen_at: now(), proven });
        });
    }

    /// Counts a use of a proven template, and says whether this page is to be checked all the same.
    pub(crate) fn is_sample_due(&self, domain: &str, shape: &str, template: &str) -> bool {
        let mut uses = 0;
        self.update(domain, |entry| {
            if let Some(proof) = entry.http_shapes.get_mut(shape).and_then(|shape| shape.proven.get_mut(template)) {
                proof.uses = proof.uses.saturating_add(1);
                uses = proof.uses;
            }
        });
        uses >= FIRST_SAMPLE && (uses.is_power_of_two() || uses.is_multiple_of(SAMPLE_EVERY))
    }

    /// A page of this template has shown that its scripts may matter.
    pub(crate) fn revoke(&self, domain: &str, shape: &str, template: &str) {
        if self.recall(domain, shape).http_suffices_for(template) {
            self.update(domain, |entry| {
                entry.http_shapes.get_mut(shape).into_iter().for_each(|shape| _ = shape.proven.remove(template))
            });
        }
    }

    /// A browser got more of a page than the tiers before it.
    pub(crate) fn browser_won(&self, domain: &str, shape: &str, tier: Tier) {
        lock(&self.0.noted).remove(domain);
        self.update(domain, |entry| {
            entry.set_tier(tier);
            entry.http_shapes.retain(|other, known| other != shape || !known.proven.is_empty());
        });
    }

    fn update(&self, domain: &str, change: impl FnOnce(&mut TierEntry)) {
        let mut unsaved = lock(&self.0.unsaved);
        let before = unsaved.get(domain).cloned().or_else(|| self.0.read(domain).ok().flatten());
        let mut entry = before.clone().unwrap_or_else(|| TierEntry {
            domain: domain.to_owned(),
            fetcher: Tier::Simple,
            discovered_at: None,
            http_shapes: BTreeMap::new(),
            other_keys: Map::new(),
        });
        change(&mut entry);
        if before.as_ref() == Some(&entry) {
            return;
        }
        if unsaved.len() >= MAX_UNSAVED {
            unsaved.clear();
        }
        // A domain that is here already is in the queue, or could not be written.
        if unsaved.insert(domain.to_owned(), entry).is_none() {
            let mut queue = lock(&self.0.queue);
            queue.push_back(domain.to_owned());
            if queue.len() == 1 {
                let store = self.0.clone();
                tokio::task::spawn_blocking(move || store.save_queued());
            }
        }
    }

    /// Writes what is left, and says if anything could not be written.
    pub(crate) async fn flush(&self) -> Option<String> {
        let store = self.0.clone();
        let flush = move || {
            let domains: Vec<_> = lock(&store.unsaved).keys().cloned().collect();
            domains.iter().for_each(|domain| store.save(domain));
            lock(&store.writer).take()
        };
        crate::joined(tokio::task::spawn_blocking(flush).await).await
    }
}

impl Store {
    fn file(&self, domain: &str) -> PathBuf {
        domain_file(&self.folder, PREFIX, domain)
    }

    /// Two domains may share a file name, as `a.b.com` and `a_b.com` do.
    fn read(&self, domain: &str) -> io::Result<Option<TierEntry>> {
        Ok(read_json::<TierEntry>(&self.file(domain))?.filter(|entry| entry.domain.eq_ignore_ascii_case(domain)))
    }

    /// Notes a shape, and says whether it was noted just before.
    fn note(&self, domain: &str, shape: &str) -> bool {
        let mut noted = lock(&self.noted);
        if noted.get(domain).is_some_and(|(last, time)| last == shape && time.elapsed() < NOTE_LIFE) {
            return true;
        }
        if noted.len() >= MAX_UNSAVED {
            noted.clear();
        }
        noted.insert(domain.to_owned(), (shape.to_owned(), Instant::now()));
        false
    }

    fn save_queued(&self) {
        let mut next = lock(&self.queue).front().cloned();
        while let Some(domain) = next {
            self.save(&domain);
            let mut queue = lock(&self.queue);
            queue.pop_front();
            next = queue.front().cloned();
        }
    }

    fn save(&self, domain: &str) {
        let mut failure = lock(&self.writer);
        loop {
            let Some(entry) = lock(&self.unsaved).get(domain).cloned() else { return };
            let json = serde_json::to_vec_pretty(&entry).map_err(io::Error::from);
            if let Err(error) = json.and_then(|json| write_atomically(&self.file(domain), &json)) {
                let advice = "results are not affected, and --state-dir names another folder";
                *failure = Some(format!("{}; {advice}", trouble("write", &self.folder, &error)));
                return;
            }
            let mut unsaved = lock(&self.unsaved);
            if unsaved.get(domain) == Some(&entry) {
                unsaved.remove(domain);
            }
        }
    }
}

/// Drops the oldest value if `key` would take the map past `limit`.
fn make_room<T>(map: &mut BTreeMap<String, T>, key: &str, limit: usize, time: impl Fn(&T) -> &String) {
    if map.len() >= limit
        && !map.contains_key(key)
        && let Some(oldest) = map.iter().min_by_key(|(_, value)| time(value)).map(|(key, _)| key.clone())
    {
        map.remove(&oldest);
    }
}

fn trouble(verb: &str, path: &Path, error: &io::Error) -> Error {
    Error::new(ErrorKind::Io, format!("cannot {verb} the tier cache at {}: {error}", path.display()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_shape_that_was_forgotten_is_learned_again_at_once() {
        let folder = tempfile::tempdir().unwrap();
        let tiers = Tiers::new(folder.path());
        tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(async {
            tiers.http_sufficed("a", "/", None);
            tiers.browser_won("a", "/", Tier::Headless);
            assert_eq!(tiers.recall("a", "/").start, Tier::Headless);
            tiers.http_sufficed("a", "/", None);
            assert_eq!(tiers.recall("a", "/").start, Tier::Simple);
            tiers.flush().await;
            assert_eq!(tiers.clear(None).unwrap(), 1);
            tiers.http_sufficed("a", "/", None);
            assert!(tiers.recall("a", "/").shape.is_some());
        });
    }

    #[test]
    fn every_domain_is_written_without_a_flush() {
        let folder = tempfile::tempdir().unwrap();
        let tiers = Tiers::new(folder.path());
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        runtime.block_on(async {
            (0..50).for_each(|number| tiers.http_sufficed(&format!("host{number}"), "/", None));
            while !lock(&tiers.0.queue).is_empty() {
                tokio::task::yield_now().await;
            }
        });
        assert_eq!(tiers.list().unwrap().len(), 50);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_file_is_read_or_ignored_and_then_learns(
            text in concat!(
                r#"\{"domain":"[aA]","fetcher":"(simple|headless|headful|x)","#,
                r#""discovered_at":(null|1|"(-?[09]{4,6}|2026)-[01][12]-[03]1([T ][02]3:59:[56]0(\.9{1,12})?(Z|\+2[35]:00)?)?"),"#,
                r#"("http_shapes":\{("/":\{"seen_at":"[0T-]{0,4}"(,"templates":(\{"t":"x"\}|\[\]))?\})?\},)?"other":[1\[]\}"#,
            ),
        ) {
            let folder = tempfile::tempdir().unwrap();
            let tiers = Tiers::new(folder.path());
            write_atomically(&tiers.0.file("a"), text.as_bytes()).unwrap();
            let was_read = tiers.recall("a", "/").warning.is_none();
            tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(async {
                tiers.http_sufficed("a", "/", Some("t"));
                assert_eq!(tiers.flush().await, None);
            });
            prop_assert!(Tiers::new(folder.path()).recall("a", "/").http_suffices_for("t"));
            prop_assert_eq!(fs::read_to_string(tiers.0.file("a")).unwrap().contains("other"), was_read);
        }
    }
}
