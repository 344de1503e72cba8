//! Parsing, merging and writing documents, through the public interface.

mod boards;
mod columns;
mod counts;
mod extract;
mod html;
mod journal;
mod lookalikes;
mod markdown;
mod output;
mod overlaps;
mod pagers;
mod pinned;
mod properties;
mod rows;
mod session;
mod soup;
mod unfolding;
mod windows;

use std::sync::Arc;

use domloader_core::dom::{Document, Element, Hints, Node};
use domloader_core::html::{parse, serialize};
use domloader_core::list::Views;
use domloader_core::merge::{Gain, Merge};
use domloader_core::protocol::Change;
use domloader_core::rules::Rules;
use domloader_core::tuning::Skip;
use domloader_core::verdict::Ledger;

/// A view of a page. Attributes whose names start with `_` become the hints that a browser would give.
fn view_at(url: &str, markup: &str) -> Document {
    fn hinted(element: &Element) -> Arc<Element> {
        let has = |name| element.attr(name).is_some();
        let offsets: Vec<i32> = element.elements().filter_map(|child| child.attr("_y")?.parse().ok()).collect();
        let hints = Hints {
            identity: element.attr("_id").map(|id| id.parse().unwrap()),
            overlay: has("_overlay"),
            pressed: has("_pressed"),
            ticking: has("_ticking"),
            frame: element.attr("_frame").map(|id| id.parse().unwrap()),
            offsets: (!offsets.is_empty()).then_some(offsets),
        };
        let attrs = element.attrs.iter().filter(|(name, _)| !name.starts_with('_')).cloned().collect();
        let children =
            element.children.iter().map(|node| node.element().map_or(node.clone(), |e| Node::Element(hinted(e))));
        Element::new(element.tag.clone(), attrs, children.collect(), hints)
    }
    let document = parse(markup, &url.parse().unwrap());
    Document { root: hinted(&document.root), ..document }
}

fn view(markup: &str) -> Document {
    view_at("https://example.com/list/", markup)
}

#[derive(Default)]
struct Run {
    merge: Merge,
    batches: usize,
}

impl Run {
    fn new(markup: &str) -> Self {
        let mut run = Self::default();
        run.add(Change::InPlace, markup);
        run
    }

    fn of(change: Change, views: impl IntoIterator<Item = String>) -> Self {
        let mut views = views.into_iter();
        let mut run = Self::new(&views.next().unwrap());
        for markup in views {
            let gain = run.add(change, &markup);
            assert!(!gain.foreign && !gain.repeat, "{gain:?} for {markup}");
        }
        run
    }

    fn add(&mut self, change: Change, markup: &str) -> Gain {
        self.batches += usize::from(change == Change::Page);
        self.merge.add(&view(markup), change)
    }

    /// What the verdict says of the page's own counts.
    fn missing(&self) -> Option<String> {
        let (merged, (first, latest)) = (&self.merge.document().unwrap(), self.merge.ends().unwrap());
        let mut ledger = Ledger::default();
        ledger.check_counts(Views { first, latest, merged, batches: self.batches }, &Rules::default(), Skip::NOTHING);
        ledger.verdict(&merged.base).detail
    }

    fn html(&self) -> String {
        serialize(&self.merge.document().unwrap().root)
    }

    /// The texts of the elements with this tag or class, after a trip through text.
    fn all(&self, name: &str) -> Vec<String> {
        fn gather(element: &Element, name: &str, out: &mut Vec<String>) {
            if element.tag == name || element.has_token("class", name) {
                out.push(element.text());
            }
            element.elements().for_each(|child| gather(child, name, out));
        }
        let mut out = Vec::new();
        gather(&view(&self.html()).root, name, &mut out);
        out
    }

    #[track_caller]
    fn has(&self, name: &str, expected: &[impl AsRef<str>]) {
        assert_eq!(self.all(name), expected.iter().map(AsRef::as_ref).collect::<Vec<_>>(), "{}", self.html());
    }

    #[track_caller]
    fn counts(&self, text: &str, times: usize) {
        assert_eq!(self.html().matches(text).count(), times, "{text} in {}", self.html());
    }
}

fn each<T>(items: impl IntoIterator<Item = T>, markup: impl Fn(T) -> String) -> String {
    items.into_iter().map(markup).collect()
}

fn named(prefix: &str, numbers: impl IntoIterator<Item = usize>) -> Vec<String> {
    numbers.into_iter().map(|n| format!("{prefix}{n}")).collect()
}

/// `PROPTEST_CASES` overrides `cases`.
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        max_global_rejects: u32::MAX,
        ..Default::default()
    }
}
