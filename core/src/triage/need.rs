//! Whether the HTML that a server sent is all of the page.

use std::cell::LazyCell;
use std::cmp::Reverse;
use std::fmt;

use url::Url;

use super::template::{is_scripted, template};
use super::{any, letters};
use crate::dom::{Document, Element, Node};
use crate::judge::parsed::{Parsed, triggers};
use crate::judge::{Control, Element as _, FrameRole, Page, frame_role, says_loading, stays_in_list, wall};
use crate::outcome::Kind;
use crate::rules::Rules;
use crate::tuning::Skip;

/// A later refresh ends a session or reloads a dashboard; it does not lead to the page.
const LONGEST_REFRESH_SECONDS: f32 = 15.0;

const FEW_LETTERS: usize = 80;
const LONGEST_WALL: usize = 1500;

/// What the id or class of a list of content tends to hold.
const LIST_NAMES: &[&str] =
    &["result", "comment", "review", "list", "feed", "items", "products", "posts", "rows", "replies"];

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
        }
    }
}

/// What the page needs, and the links to its next page, the surest first. `refresh` is the `Refresh` header.
pub fn assess(document: &Document, url: &Url, refresh: Option<&str>, rules: &Rules, skip: Skip) -> (Need, Vec<Url>) {
    let page = Page { url: url.as_str(), rules };
    let scripted = has_scripts(&document.root);
    let all = LazyCell::new(|| Parsed::all(document).collect::<Vec<_>>());
    let mut triggers = triggers(document, &page);
    triggers.retain(|(_, kind)| !skip.has(*kind));
    triggers.sort_by_key(|(control, _)| Reverse(control.next_page_rank()));
    let link = |control: &Control| {
        let link = Url::parse(control.href.as_deref()?).ok()?;
        let is_route = link[..url::Position::AfterQuery] == url[..url::Position::AfterQuery];
        (matches!(link.scheme(), "http" | "https") && !is_route).then_some(link)
    };
    let next: Vec<_> = (triggers.iter())
        .filter_map(|(control, kind)| match kind {
            Kind::Pagination => link(control),
            Kind::LoadMore => link(control).filter(|link| stays_in_list(url.as_str(), link.as_str())),
            _ => None,
        })
        .collect();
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
    let trigger = trigger.or_else(|| folded().filter(|_| scripted && all.iter().any(lacks_panel)));
    let reason = (refresh.is_some_and(leads_on).then_some(Reason::Refresh))
        .or_else(|| (scripted && awaits_script(&document.root)).then_some(Reason::Shell))
        .or_else(|| trigger.map(|(control, kind)| Reason::Trigger(*kind, control.name.clone())))
        .or_else(|| {
            let is_short = letters(&document.root, LONGEST_WALL) < LONGEST_WALL;
            is_short.then(|| wall_kind(&all, &page))?.filter(|kind| !skip.has(*kind)).map(|_| Reason::Wall)
        })
        .or_else(|| any(&document.root, &refreshes).then_some(Reason::Refresh))
        .or_else(|| (scripted || any(&document.root, &is_frame)).then(|| visible_sign(&all, &page, scripted))?);
    let need = match reason {
        Some(reason) => Need::Browser(reason),
        None if scripted => Need::Check { template: (!has_vacancy(&document.root)).then(|| template(document)) },
        None => Need::Nothing,
    };
    (need, next)
}

/// A wall can be a plain form, with no script at all.
fn wall_kind(all: &[Parsed], page: &Page) -> Option<Kind> {
    let controls: Vec<_> = all.iter().filter(|e| e.is_visible() && e.is_control()).cloned().collect();
    Some(wall(all.iter().find(|e| e.tag() == "body")?, &controls, page)?.kind)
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

/// Whether its content has an empty list or a box to be fetched. That a script left it empty, as after a search with no results or below an
/// article with no comments, says nothing about the next page.
fn has_vacancy(element: &Element) -> bool {
    if element.is_unrendered() || matches!(element.tag.as_str(), "head" | "header" | "nav" | "footer" | "svg") {
        return false;
    }
    let names = ["id", "class"].into_iter().filter_map(|name| element.attr(name));
    let is_list = match element.tag.as_str() {
        "ul" | "ol" | "tbody" => true,
        "div" | "section" => names.map(str::to_lowercase).any(|name| LIST_NAMES.iter().any(|word| name.contains(word))),
        _ => false,
    };
    is_list && element.elements().next().is_none() && is_blank(element)
        || names_source(element) && lacks_content(element)
        || element.elements().any(|child| has_vacancy(child))
}

/// Whether it is a box that says where its content is to be fetched from, as those of htmx and Turbo do.
fn names_source(element: &Element) -> bool {
    let is_source = |name: &str| matches!(name, "src" | "hx-get" | "data-hx-get" | "data-url" | "data-endpoint");
    (matches!(element.tag.as_str(), "div" | "section") || element.tag.contains('-'))
        && element.attrs.iter().any(|(name, _)| is_source(name))
}

fn refreshes(element: &Element) -> bool {
    element.tag == "meta"
        && element.attr("http-equiv").is_some_and(|name| name.eq_ignore_ascii_case("refresh"))
        && element.attr("content").is_some_and(leads_on)
}

fn visible_sign(all: &[Parsed], page: &Page, scripted: bool) -> Option<Reason> {
    all.iter().filter(|parsed| parsed.is_visible()).find_map(|parsed| {
        let element = parsed.element();
        if is_frame(element) {
            return (frame_role(parsed, page) == FrameRole::Content).then_some(Reason::Frame);
        }
        scripted.then(|| sign_of_script(element, page.rules)).flatten()
    })
}

fn sign_of_script(element: &Element, rules: &Rules) -> Option<Reason> {
    let is_mount = element.tag == "main"
        || element.tag == "app-root"
        || element.attr("id").is_some_and(|id| MOUNT_POINTS.contains(&id));
    if is_mount && lacks_content(element) {
        return Some(Reason::Shell);
    }
    if element.tag == "img" {
        return element.lazy_source().filter(|&source| Some(source) != element.attr("src")).map(|_| Reason::LazyImages);
    }
    // A note stands alone in its element; the same words in a link, a heading or a quotation are content.
    let may_be_note = matches!(element.tag.as_str(), "div" | "p" | "span" | "li" | "td" | "main" | "section" | "body");
    let mut texts = element.children.iter().filter_map(|child| match child {
        Node::Text(text) => Some(text.trim()).filter(|text| !text.is_empty()),
        _ => None,
    });
    let is_note = may_be_note && texts.next().is_some_and(|text| texts.next().is_none() && says_loading(text, rules));
    (is_note || element.attr("aria-busy") == Some("true")).then_some(Reason::Loading)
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

/// Whether a refresh directive, such as `0; url=/new`, soon leads somewhere.
fn leads_on(directive: &str) -> bool {
    directive.trim_start().split_once([';', ',', ' ']).is_some_and(|(seconds, target)| {
        seconds.trim().parse().is_ok_and(|seconds: f32| seconds <= LONGEST_REFRESH_SECONDS)
            && !target.trim_matches([';', ',', ' ']).is_empty()
    })
}
