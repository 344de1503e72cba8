//! Whether the HTML that a server sent is all of the page.

use std::cmp::Reverse;
use std::fmt;

use url::Url;

use super::template::{is_scripted, template};
use super::walk::{any, letters};
use crate::dom::{Document, Element};
use crate::html::pictures;
use crate::judge::{self, Candidate, Control, FrameRole, Refresh, Verdict, candidates, frame_role, is_sideline, wall};
use crate::list::{self, Evidence, Link, List, Vacancy};
use crate::markup::walk::levels;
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

/// The ways from a page to the other pages of its lists.
#[derive(Clone, Debug, Default)]
pub struct Links {
    /// The surest first.
    pub next: Vec<Link>,
    /// To the lowest page that its pager offers, if that is an earlier one.
    pub first: Option<String>,
    /// Nothing in the page's address asks for a later page than the first.
    pub opens_midway: bool,
}

/// What the page needs, and where its pagers lead. `refresh` is the `Refresh` header.
pub fn assess<'d>(
    document: &'d Document,
    url: &Url,
    refresh: Option<&str>,
    rules: &Rules,
    skip: Skip,
) -> (Need, Links) {
    let page = Page { url: url.as_str(), rules };
    let (root, scripted) = (Parsed::root(document), has_scripts(&document.root));
    let lists = list::lists(&root, rules);
    let judged = judged(&root, &page);
    let kind_of =
        |verdict| if let Verdict::Trigger(kind) = verdict { Some(kind).filter(|kind| !skip.has(*kind)) } else { None };
    let mut triggers: Vec<_> =
        judged.iter().filter_map(|(e, control, verdict)| Some((e, control, kind_of(*verdict)?))).collect();
    triggers.sort_by_key(|(_, control, _)| Reverse(control.next_page_rank()));

    let is_page = |link: &str| {
        let is_route = |link: &Url| link[..url::Position::AfterQuery] == url[..url::Position::AfterQuery];
        Url::parse(link).is_ok_and(|link| matches!(link.scheme(), "http" | "https") && !is_route(&link))
    };
    let link = |control: &Control| control.next_link().filter(|link| is_page(&link.url));
    let mut next: Vec<_> =
        triggers.iter().filter(|(.., kind)| kind.extends_list()).filter_map(|(_, control, _)| link(control)).collect();
    next.sort_by_key(|link| link.evidence);
    let is_way_back = |(.., verdict): &&(_, _, Verdict)| {
        *verdict == Verdict::Pass(judge::Reason::FirstPage) && !skip.has(Kind::Pagination)
    };
    let way_back = judged.iter().find(is_way_back).map(|(_, control, _)| control);
    let first = way_back.and_then(link).map(|link| link.url);
    let opens_midway = way_back.is_some_and(Control::is_start_unasked);
    let may_probe = next.is_empty() && !skip.has(Kind::Pagination) && !skip.has(Kind::LoadMore);
    let candidates = if may_probe { candidates(&lists, std::iter::empty(), &page) } else { Vec::new() };
    // Without scripts, only a form can make a button work.
    let has_form = || document.root.find(&|element| element.tag == "form" && has_submit(element)).is_some();
    let needs_browser = |&&(e, control, kind): &&(&Parsed<'d>, &Control, Kind)| {
        let needs_script = match kind {
            Kind::Pagination if link(control).is_some() => false,
            Kind::LoadMore | Kind::Pagination => scripted || control.role == "button" && next.is_empty() && has_form(),
            _ => scripted && lacks_panel(e),
        };
        needs_script && !control.is_for_teasers() && is_content(e, &lists, rules)
    };
    let trigger = triggers.iter().find(needs_browser).map(|&(_, control, kind)| (control, kind));
    let trigger = trigger.or(way_back
        .filter(|_| scripted && opens_midway && first.is_none())
        .map(|control| (control, Kind::Pagination)));
    let ends_the_list = |found: &&Candidate<Parsed>| found.ends_the_list() && found.control.href.is_none();
    let leads_on = |directive: &str| {
        Refresh::read(directive)
            .is_some_and(|refresh| refresh.is_due(root.size()) || refresh.polls(&root.text(2000), rules))
    };
    let reason = (refresh.is_some_and(leads_on).then_some(Reason::Refresh))
        .or_else(|| (scripted && awaits_script(&document.root)).then_some(Reason::Shell))
        .or_else(|| trigger.map(|(control, kind)| Reason::Trigger(kind, control.name.clone())))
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
        None if root.all().any(|e| shows_frame(&e, &page)) => Need::Check { template: None },
        None => Need::Nothing,
    };
    let guesses = candidates.iter().filter_map(|found| link(&found.control));
    next.extend(guesses.map(|link| Link { evidence: Evidence::Place, ..link }));
    (need, Links { next, first, opens_midway })
}

/// The visible controls of a document that are worth a look, in document order.
pub fn judged<'d>(root: &Parsed<'d>, page: &Page) -> Vec<(Parsed<'d>, Control, Verdict)> {
    let controls = root.all().filter(|e| e.is_visible() && e.is_control() && judge::worth_a_look(e, page));
    let with_verdict = |e| {
        let control = judge::describe(&e, page);
        let verdict = judge::classify(&control, page);
        (e, control, verdict)
    };
    controls.map(with_verdict).collect()
}

/// Whether the page would be short of its own content without what this brings. What stands at its sidelines is left
/// to the check in a browser, since markup alone does not even say whether it is shown.
fn is_content<'d>(e: &Parsed<'d>, lists: &[List<Parsed<'d>>], rules: &Rules) -> bool {
    let is_at_its_edge = |list: &List<Parsed<'d>>| {
        list.edges().iter().any(|edge| edge.is_adjacent && levels(e).any(|level| level == edge.block))
    };
    !is_sideline(e, rules) || lists.iter().filter(|list| list.is_main && list.has_records()).any(is_at_its_edge)
}

fn shows_frame(e: &Parsed, page: &Page) -> bool {
    is_frame(e.element()) && e.is_visible() && frame_role(e, page) == FrameRole::Content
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
    let sign_of = |parsed: &Parsed<'d>| {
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
            // One without a source is for a script to fill, as those of adverts are.
            let has_source = element.media_source().or(element.attr("src")).is_some_and(|source| {
                !source.is_empty() && !source.starts_with("about:") && !source.starts_with("javascript:")
            });
            (has_source && shows_frame(parsed, page)).then_some(Reason::Frame)
        } else if !scripted {
            None
        } else if is_mount() && lacks_content(element) {
            Some(Reason::Shell)
        } else if element.tag == "img" {
            element.lazy_source().filter(|source| !pictures::is_address(source)).map(|_| Reason::LazyImages)
        } else {
            let is_sign = may_be_sign && list::is_loading(parsed, page.rules);
            (is_sign && list::stands_for_content(parsed, lists, page.rules)).then_some(Reason::Loading)
        }
    };
    root.all().filter(Parsed::is_visible).find_map(|e| sign_of(&e).filter(|_| is_content(&e, lists, page.rules)))
}

/// Whether it is a closed section or tab whose content is not in the HTML.
fn lacks_panel(control: &Parsed) -> bool {
    let details = control.parent().filter(|parent| control.tag() == "summary" && parent.tag() == "details");
    if let Some(element) = details.map(|details| details.element()) {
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
