//! A domain's recipe file, in the layout that Yosoi reads.
//!
//! The JSON is kept as it was read and only patched, so that keys and acts which we do not know survive a rewrite.
//! The top level is the plan of the first page that was seen. Plans for other kinds of page stand under
//! `other_pages`, the latest first.

use std::fmt;
use std::hash::{DefaultHasher, Hasher};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use url::Url;

use super::{Locate, Plan, Target};
use crate::outcome::Act;
use crate::site;

const FORMAT: u64 = 2;
const BATTLE_TESTED: u64 = 3;
const MOST_OTHER_PAGES: usize = 32;
const LARGEST_FILE: usize = 8 << 20;

type Object = Map<String, Value>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RecipeError {
    Corrupt(String),
    /// Written by a later program, in this format.
    Newer(u64),
}

impl fmt::Display for RecipeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Corrupt(cause) => write!(f, "it is not a recipe: {cause}"),
            Self::Newer(format) => write!(f, "it is in format {format}, and this version reads up to {FORMAT}"),
        }
    }
}

impl std::error::Error for RecipeError {}

/// What worked on one domain. Times are given by the caller, in RFC 3339.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct Recipe(Object);

/// How well a stored plan fits a URL.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    OtherShape,
    /// It does not say which page it is for, as Yosoi's do not.
    Unclaimed,
    SameShape,
    SamePage,
}

impl Recipe {
    /// A recipe without acts, which says that the domain needs none.
    pub fn new(domain: &str, now: &str) -> Self {
        Self(object(json!({
            "format": FORMAT, "domain": domain, "acts": [],
            "discovered_at": now, "replay_count": 0, "last_replayed_at": null,
        })))
    }

    pub fn parse(text: &str) -> Result<Self, RecipeError> {
        let corrupt = |cause: &str| RecipeError::Corrupt(cause.into());
        if text.len() > LARGEST_FILE {
            return Err(corrupt("it is larger than 8 MiB"));
        }
        let text = text.trim_start_matches('\u{feff}');
        let mut file: Object = serde_json::from_str(text).map_err(|error| corrupt(&error.to_string()))?;
        let is_absent = |key| file.get(key).is_none_or(Value::is_null);
        match whole(file.get("format")) {
            Some(format) if format > FORMAT => return Err(RecipeError::Newer(format)),
            None if !is_absent("format") => return Err(corrupt("`format` is not a number")),
            _ => {}
        }
        let is_act = |act: &Value| act["kind"].is_string();
        if !is_absent("acts") && !file["acts"].as_array().is_some_and(|acts| acts.iter().all(is_act)) {
            return Err(corrupt("`acts` is not a list of objects with a `kind`"));
        }
        let domain = file.get("domain").and_then(Value::as_str).and_then(site::typed_domain);
        file.insert("domain".into(), domain.ok_or_else(|| corrupt("`domain` does not name a host"))?.into());
        Ok(Self(file))
    }

    pub fn to_json(&self) -> String {
        format!("{:#}\n", Value::Object(self.0.clone()))
    }

    pub fn domain(&self) -> &str {
        self.text("domain").unwrap_or_default()
    }

    /// The acts for the domain's first kind of page, without those of unknown kinds.
    pub fn acts(&self) -> Vec<Act> {
        plan(&self.0).acts
    }

    /// How many kinds of page it has a plan for.
    pub fn page_kinds(&self) -> usize {
        self.plans().count()
    }

    pub fn replay_count(&self) -> u64 {
        whole(self.0.get("replay_count")).unwrap_or(0)
    }

    pub fn battle_tested(&self) -> bool {
        self.replay_count() >= BATTLE_TESTED
    }

    pub fn discovered_at(&self) -> Option<&str> {
        self.text("discovered_at")
    }

    pub fn last_replayed_at(&self) -> Option<&str> {
        self.text("last_replayed_at")
    }

    /// What to try first on this page.
    pub fn plan_for(&self, url: &Url) -> Plan {
        let (_, stored, fit) = self.best_for(url);
        let plan = plan(stored);
        // A request or a control that did not matter on one kind of page may matter on another.
        if fit >= Fit::SameShape { plan } else { Plan { acts: plan.acts, ..Plan::default() } }
    }

    /// Takes in what a complete fetch learned, by a successful replay or else by a fresh probe.
    pub fn record(&mut self, url: &Url, learned: &Plan, replayed: bool, now: &str) {
        let (index, stored, fit) = self.best_for(url);
        let (old, mut count) = (plan(stored).acts, self.replay_count());
        // Another page's plan is never overwritten, or two pages would take turns at undoing each other's.
        let is_own = matches!(fit, Fit::SamePage | Fit::Unclaimed) || fit == Fit::SameShape && replayed;
        let mut entry = if is_own { stored.clone() } else { Object::new() };
        patch(&mut entry, learned, replayed);
        if !is_own || fit == Fit::Unclaimed {
            entry.insert("shape".into(), site::shape(url).into());
            entry.insert("page".into(), page_key(url).into());
        }

        if is_own && index == 0 {
            let is_kept = |(old, new): (&Act, &Act)| {
                old.kind == new.kind
                    && old.target.as_ref().is_none_or(|old| new.target.as_ref().is_some_and(|new| new.is_like(old)))
            };
            let new = plan(&entry).acts;
            if !replayed && (old.len() != new.len() || !old.iter().zip(&new).all(is_kept)) {
                count = 0;
            }
            self.0 = entry;
        } else {
            let others = self.plans().enumerate().skip(1).filter(|&(at, _)| !is_own || at != index);
            let others = std::iter::once(entry).chain(others.map(|(_, other)| other.clone()));
            let others = others.take(MOST_OTHER_PAGES).map(Value::Object).collect();
            self.0.insert("other_pages".into(), others);
        }
        self.0.insert("format".into(), FORMAT.into());
        self.0.insert("replay_count".into(), count.saturating_add(replayed.into()).into());
        self.0.insert(if replayed { "last_replayed_at" } else { "updated_at" }.into(), now.into());
        if !self.0.get("acts").is_some_and(Value::is_array) {
            self.0.insert("acts".into(), json!([]));
        }
    }

    fn text(&self, key: &str) -> Option<&str> {
        self.0.get(key)?.as_str()
    }

    fn plans(&self) -> impl Iterator<Item = &Object> {
        std::iter::once(&self.0).chain(list(&self.0, "other_pages").iter().filter_map(Value::as_object))
    }

    /// The plan that fits best, with its position among the plans.
    fn best_for(&self, url: &Url) -> (usize, &Object, Fit) {
        let (shape, page) = (site::shape(url), page_key(url));
        let fit = |plan: &Object| match plan.get("shape").and_then(Value::as_str) {
            None => Fit::Unclaimed,
            Some(known) if known != shape => Fit::OtherShape,
            Some(_) if plan.get("page").is_some_and(|known| *known == *page) => Fit::SamePage,
            Some(_) => Fit::SameShape,
        };
        let first = (0, &self.0, fit(&self.0));
        let others = self.plans().enumerate().skip(1).map(|(index, plan)| (index, plan, fit(plan)));
        // Of two plans for one shape, the later is for the site as it is now.
        let is_better = |other: &(usize, &Object, Fit), best: &(usize, &Object, Fit)| {
            other.2 > best.2 || other.2 == Fit::SameShape && best.2 == Fit::SameShape && best.0 == 0
        };
        others.fold(first, |best, other| if is_better(&other, &best) { other } else { best })
    }
}

/// Tells pages of one shape apart without storing their addresses, which may hold tokens.
fn page_key(url: &Url) -> String {
    let mut hasher = DefaultHasher::new();
    hasher.write(url[url::Position::BeforePath..url::Position::AfterQuery].as_bytes());
    format!("{:08x}", hasher.finish() as u32)
}

fn object(value: impl Serialize) -> Object {
    match json!(value) {
        Value::Object(object) => object,
        _ => Object::new(),
    }
}

fn list<'a>(object: &'a Object, key: &str) -> &'a [Value] {
    object.get(key).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

/// A count as Python's `int` would take it.
fn whole(value: Option<&Value>) -> Option<u64> {
    let value = value?;
    value
        .as_u64()
        .or_else(|| value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).map(|number| number as u64))
}

fn count(value: &Value) -> Option<u32> {
    whole(Some(value)).map(|count| u32::try_from(count).unwrap_or(u32::MAX))
}

/// A variant of an enum by its name, in any letter case.
fn keyword<T: DeserializeOwned>(name: &str) -> Option<T> {
    T::deserialize(json!(name.trim().to_ascii_lowercase())).ok()
}

/// None for a kind that is not ours. A target of a type that is not ours counts as no target.
fn act(stored: &Value) -> Option<Act> {
    let kind = keyword(stored["kind"].as_str()?)?;
    let (cycles, rows) = (count(&stored["cycles"]).unwrap_or(1), count(&stored["rows"]).unwrap_or(0));
    Some(Act { kind, cycles, target: target(&stored["target"]), rows })
}

fn target(stored: &Value) -> Option<Target> {
    let text = |key| stored[key].as_str().map(str::trim).filter(|text| !text.is_empty());
    let (by, value) = (keyword(text("type").unwrap_or("css"))?, text("value")?);
    let value = if by == Locate::Role { value.to_ascii_lowercase() } else { value.to_owned() };
    let name = text("name").map(str::to_owned);
    Some(Target { by, value, name, nth: count(&stored["nth"]), taught: stored["taught"] == true }).filter(is_whole)
}

/// Yosoi refuses a whole file for one role that has no name.
fn is_whole(target: &Target) -> bool {
    target.by == Locate::Css || target.name.as_ref().is_some_and(|name| !name.is_empty())
}

fn plan(stored: &Object) -> Plan {
    let mut hints = stored.clone();
    hints.insert("acts".into(), json!([]));
    let hints = Plan::deserialize(Value::Object(hints)).unwrap_or_default();
    Plan { acts: list(stored, "acts").iter().filter_map(act).collect(), ..hints }
}

/// Writes `new` over `stored`, which was read as `old`. What `old` does not account for is left as it is.
fn overlay(stored: &mut Object, old: &Object, new: Object) {
    stored.retain(|key, _| new.contains_key(key) || !old.contains_key(key));
    for (key, value) in new {
        match (stored.get_mut(&key), old.get(&key), value) {
            (Some(Value::Object(inner)), Some(Value::Object(old)), Value::Object(new)) => overlay(inner, old, new),
            (_, _, value) => _ = stored.insert(key, value),
        }
    }
}

/// Puts what was learned into a stored plan.
fn patch(stored: &mut Object, learned: &Plan, replayed: bool) {
    let mut unmatched: Vec<(usize, Option<Act>, &Value)> =
        list(stored, "acts").iter().enumerate().map(|(at, value)| (at, act(value), value)).collect();
    let mut acts = Vec::new();
    for new in &learned.acts {
        let new = Act { target: new.target.clone().filter(is_whole), ..new.clone() };
        let position = |test: &dyn Fn(&Act) -> bool| {
            unmatched.iter().position(|(_, old, _)| old.as_ref().is_some_and(|old| old.kind == new.kind && test(old)))
        };
        let matched = position(&|old| old.target == new.target).or_else(|| position(&|old| !is_taught(old)));
        let (mut value, old) = matched
            .map(|at| unmatched.remove(at))
            .map(|(_, old, value)| (object(value), object(old)))
            .unwrap_or_default();
        overlay(&mut value, &old, object(new));
        acts.push(Value::Object(value));
    }
    // A banner may not show on every visit, what a person taught cannot be found again by a probe, and an act of
    // an unknown kind is not ours to drop.
    for (at, old, value) in unmatched {
        if replayed || old.as_ref().is_none_or(is_taught) {
            acts.insert(at.min(acts.len()), value.clone());
        }
    }
    let mut new = object(learned);
    new.insert("acts".into(), acts.into());
    let old = object(plan(stored));
    overlay(stored, &old, new);
}

fn is_taught(act: &Act) -> bool {
    act.target.as_ref().is_some_and(|target| target.taught)
}
