//! Whether the HTML that a server sent is all of the page.

use std::cmp::Reverse;
use std::fmt;

use url::Url;

use super::template::{is_scripted, template};
use super::walk::{any, letters};
use crate::dom::{Document, Element};
use crate::judge::{self, Candidate, Control, FrameRole, Refresh, candidates, frame_role, stays_in_list, wall};
use crate::list::Link;
use crate::list::{self, List, Vacancy};
use crate::markup::{Element as _, Page, Parsed};
use crate::outcome::Kind;
use crate::rules::Rules;
use crate::tuning::Skip;

const FEW_LETTERS: usize = 80;
const LONGEST_SIGN: usize = 100;
const LONGEST_WALL: usize = 1500;

/// The ids of the elements that frameworks render into.
const MOUNT_POINTS: &[&str] = &["root", "app", "__next", "__nuxt", "___gatsby", "svelte", "q-app", "react-root"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Need {
    /// It has no script that could add content.
    Nothing,
    /// It has content and scripts, so only a browser can tell. Pages with one template are alike in this;
    /// there is none where the answer may well differ from page to page.
    Check {
        template: Option<String>,
    },
    Browser(Reason),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    Blocked,
    Shell,
    Loading,
    LazyImages,
    Frame,
    Refresh,
    Wall,
    /// A control, by its kind and name, that works only in a browser.
    Trigger(Kind, String),
    /// A control after its main list, by its name, that only a press can explain.
    Candidate(String),
}

impl fmt::Display for Reason {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Blocked => out.write_str("plain HTTP was turned away"),
            Self::Shell => out.write_str("it is a shell that scripts fill"),
            Self::Loading => out.write_str("it shows that something is still loading"),
            Self::LazyImages => out.write_str("scripts load its images"),
            Self::Frame => out.write_str("it shows a frame"),
            Self::Refresh => out.write_str("it refreshes to another page"),
            Self::Wall => out.write_str("it asks for consent or age before it shows anything"),
            Self::Trigger(kind, name) => write!(out, "it has the {} control {name:?}", kind.name()),
            Self::Candidate(name) => write!(out, "the control {name:?} follows its list"),
        }
    }
}

/// What the page needs, and the links to its next page, the surest first. `refresh` is the `Refresh` header.
pub fn assess(document: &Document, url: &Url, refresh: Option<&str>, rules: &Rules, skip: Skip) -> (Need, Vec<Link>) {
    let page = Page { url: url.as_str(), rules };
    let (root, scripted) = (Parsed::root(document), has_scripts(&document.root));
    let lists = list::lists(&root, rules);
    let mut triggers = triggers(&root, &page);
    triggers.retain(|(_, kind)| !skip.has(*kind));
    triggers.sort_by_key(|(control, _)| Reverse(control.next_page_rank()));
    let link = |control: &Control| {
        let link = Url::parse(control.href.as_deref()?).ok()?;
        let is_route = link[..url::Position::AfterQuery] == url[..url::Position::AfterQuery];
        (matches!(link.scheme(), "http" | "https") && !is_route).then(|| String::from(link))
    };
    let turns_page = |(control, kind): &(Control, Kind)| match kind {
        Kind::Pagination => link(control),
        Kind::LoadMore => link(control).filter(|link| stays_in_list(&page, link)),
        _ => None,
    };
    let mut next: Vec<_> = triggers.iter().filter_map(turns_page).map(|url| Link { url, is_guess: false }).collect();
    let may_probe = next.is_empty() && !skip.has(Kind::Pagination) && !skip.has(Kind::LoadMore);
    let candidates = if may_probe { candidates(&lists, std::iter::empty(), &page) } else { Vec::new() };
    // Without scripts, only a form can make a button work.
    let has_form = || document.root.find(&|element| element.tag == "form" && has_submit(element)).is_some();
    let needs_browser = |(control, kind): &&(Control, Kind)| match kind {
        Kind::Pagination if link(control).is_some() => false,
        Kind::LoadMore | Kind::Pagination => scripted || control.role == "button" && next.is_empty() && has_form(),
        Kind::Accordion | Kind::Tab => false,
        _ => scripted,
    };
    let folded = || triggers.iter().find(|(_, kind)| matches!(kind, Kind::Accordion | Kind::Tab));
    let trigger = triggers.iter().find(needs_browser);
    let trigger = trigger.or_else(|| folded().filter(|_| scripted && root.all().any(|e| lacks_panel(&e))));
    let ends_the_list = |found: &&Candidate<Parsed>| found.ends_the_list() && found.control.href.is_none();
    let leads_on = |directive: &str| {
        Refresh::read(directive)
            .is_some_and(|refresh| refresh.is_due(root.size()) || refresh.polls(&root.text(2000), rules))
    };
    let reason = (refresh.is_some_and(leads_on).then_some(Reason::Refresh))
        .or_else(|| (scripted && awaits_script(&document.root)).then_some(Reason::Shell))
        .or_else(|| trigger.map(|(control, kind)| Reason::Trigger(*kind, control.name.clone())))
        .or_else(|| {
            let is_short = letters(&document.root, LONGEST_WALL) < LONGEST_WALL;
            is_short.then(|| wall_kind(&root, &page))?.filter(|kind| !skip.has(*kind)).map(|_| Reason::Wall)
        })
        .or_else(|| {
            any(&document.root, &|element| refresh_of(element).is_some_and(leads_on)).then_some(Reason::Refresh)
        })
        .or_else(|| {
            (scripted || any(&document.root, &is_frame)).then(|| visible_sign(&root, &lists, &page, scripted))?
        })
        .or_else(|| {
            candidates
                .iter()
                .filter(|_| scripted)
                .find(ends_the_list)
                .map(|found| Reason::Candidate(found.control.name.clone()))
        });
    // That a script left a list empty, as after a search with no results, says nothing about the next page.
    let has_vacancy = || root.all().any(|e| list::vacancy(&e, rules) == Some(Vacancy::Plain));
    let need = match reason {
        Some(reason) => Need::Browser(reason),
        None if scripted => Need::Check { template: (!has_vacancy()).then(|| template(document)) },
        None => Need::Nothing,
    };
    next.extend(candidates.iter().filter_map(|found| link(&found.control)).map(|url| Link { url, is_guess: true }));
    (need, next)
}

/// The visible triggers of a document, in document order.
pub fn triggers(root: &Parsed, page: &Page) -> Vec<(Control, Kind)> {
    let controls = root.all().filter(|e| e.is_visible() && e.is_control() && judge::worth_a_look(e, page));
    let judged =
        controls.map(|e| judge::describe(&e, page)).filter_map(|control| match judge::classify(&control, page) {
            judge::Verdict::Trigger(kind) => Some((control, kind)),
            judge::Verdict::Pass(_) => None,
        });
    judged.collect()
}

/// A wall can be a plain form, with no script at all.
fn wall_kind(root: &Parsed, page: &Page) -> Option<Kind> {
    let controls: Vec<_> = root.all().filter(|e| e.is_visible() && e.is_control()).collect();
    Some(wall(&root.all().find(|e| e.tag() == "body")?, &controls, page)?.kind)
}

/// Whether it has scripts and nothing to see.
pub fn is_shell(document: &Document) -> bool {
    is_blank(&document.root) && has_scripts(&document.root)
}

/// Whether it has neither scripts nor frames.
pub fn is_inert(document: &Document) -> bool {
    !has_scripts(&document.root) && document.root.find(&is_frame).is_none()
}

fn has_scripts(root: &Element) -> bool {
    any(root, &is_scripted)
}

fn is_frame(element: &Element) -> bool {
    let embeds_page = matches!(element.tag.as_str(), "object" | "embed") && element.attr("type") == Some("text/html");
    embeds_page || matches!(element.tag.as_str(), "iframe" | "frame")
}

fn has_submit(form: &Element) -> bool {
    form.find(&|element| element.tag == "button" || matches!(element.attr("type"), Some("submit" | "image"))).is_some()
}

fn is_blank(element: &Element) -> bool {
    lacks_content(element) && !holds(element, &["svg", "input"])
}

/// As [`is_blank`], but a spinner or a field does not count.
fn lacks_content(element: &Element) -> bool {
    letters(element, 1) == 0
        && !holds(element, &["img", "canvas", "video", "audio", "object", "embed", "iframe", "frame"])
}

fn holds(element: &Element, tags: &[&str]) -> bool {
    any(element, &|part| tags.contains(&part.tag.as_str()))
}

/// Whether it has no content, or only a few words and a plea for JavaScript.
fn awaits_script(root: &Element) -> bool {
    let pleads =
        |element: &Element| element.tag == "noscript" && element.raw_text().to_lowercase().contains("javascript");
    lacks_content(root) || letters(root, FEW_LETTERS) < FEW_LETTERS && root.find(&pleads).is_some()
}

fn refresh_of(element: &Element) -> Option<&str> {
    let is_refresh =
        element.tag == "meta" && element.attr("http-equiv").is_some_and(|name| name.eq_ignore_ascii_case("refresh"));
    element.attr("content").filter(|_| is_refresh)
}

fn visible_sign<'d>(root: &Parsed<'d>, lists: &[List<Parsed<'d>>], page: &Page, scripted: bool) -> Option<Reason> {
    root.all().filter(|parsed| parsed.is_visible()).find_map(|parsed| {
        let element = parsed.element();
        let is_mount = || {
            matches!(element.tag.as_str(), "main" | "app-root")
                || element.attr("id").is_some_and(|id| MOUNT_POINTS.contains(&id))
        };
        // A note stands alone in its element; the same words in a link, a heading or a quotation are content.
        let may_be_note =
            matches!(element.tag.as_str(), "div" | "p" | "span" | "li" | "td" | "main" | "section" | "body");
        let may_be_sign = may_be_note && parsed.size() < LONGEST_SIGN || element.attr("aria-busy").is_some();
        if is_frame(element) {
            (frame_role(&parsed, page) == FrameRole::Content).then_some(Reason::Frame)
        } else if !scripted {
            None
        } else if is_mount() && lacks_content(element) {
            Some(Reason::Shell)
        } else if element.tag == "img" {
            element.lazy_source().filter(|&source| Some(source) != element.attr("src")).map(|_| Reason::LazyImages)
        } else {
            let is_sign = may_be_sign && list::is_loading(&parsed, page.rules);
            (is_sign && list::stands_for_content(&parsed, lists, page.rules)).then_some(Reason::Loading)
        }
    })
}

/// Whether it is a closed section or tab whose content is not in the HTML.
fn lacks_panel(control: &Parsed) -> bool {
    let element = control.element();
    if element.tag == "details" {
        let size = |part: &Element| letters(part, usize::MAX);
        let summary = element.elements().find(|child| child.tag == "summary");
        return size(element) == summary.map_or(0, |summary| size(summary))
            && element.elements().all(|child| child.tag == "summary" || is_blank(child));
    }
    let is_closed_tab = control.attr("role") == Some("tab") && control.attr("aria-selected") != Some("true");
    if !is_closed_tab && control.attr("aria-expanded") != Some("false") {
        return false;
    }
    let linked =
        || ["data-bs-target", "data-target", "href"].iter().find_map(|name| control.attr(name)?.strip_prefix('#'));
    let panel = match control.attr("aria-controls").or_else(linked) {
        Some(id) => control.by_id(id),
        None if is_closed_tab => None,
        None => control.next_sibling().or_else(|| control.parent()?.next_sibling()),
    };
    panel.is_none_or(|panel| is_blank(panel.element()))
}
