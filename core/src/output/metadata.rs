//! What a page states about itself, and where it links to.

use foldhash::HashSet;
use serde::Serialize;
use serde_json::Value;

use super::prune::one_line;
use crate::dom::{Document, Element};
use crate::html::links::anonymous;

/// Each is as the page states it, and none where it does not.
#[derive(Clone, Debug, Default, Serialize, utoipa::ToSchema)]
pub struct Metadata {
    pub title: Option<String>,
    pub lang: Option<String>,
    pub description: Option<String>,
    pub canonical: Option<String>,
    pub published: Option<String>,
    pub modified: Option<String>,
    pub author: Option<String>,
    /// The web addresses that it links to: absolute, without a fragment, each once and in order.
    pub links: Vec<String>,
    /// It says that it is an article or a post.
    #[serde(skip)]
    pub is_article: bool,
}

#[derive(Default)]
struct Statements<'d> {
    title: Option<&'d Element>,
    canonical: Option<&'d str>,
    /// The name and the value of each `<meta>`, and of each date that has an `itemprop`.
    named: Vec<(&'d str, &'d str)>,
    /// The things that its JSON-LD describes.
    things: Vec<Value>,
    links: Vec<&'d str>,
}

impl Metadata {
    pub fn of(document: &Document) -> Self {
        let mut page = Statements::default();
        page.read(&document.root);
        let is_post =
            |thing: &&Value| ["Article", "Posting"].iter().any(|kind| thing["@type"].to_string().contains(kind));
        let post = page.things.iter().find(is_post);
        let stated = |names: &[&str], key: &str| {
            let named = |name: &&str| page.named.iter().find(|(other, _)| other.eq_ignore_ascii_case(name));
            let in_data = || name_of(&post?[key]);
            names.iter().find_map(named).map(|(_, value)| one_line(value)).or_else(in_data)
        };
        let published =
            stated(&["article:published_time", "datePublished", "dcterms.issued", "dc.date", "date"], "datePublished");
        let base = anonymous(document.base.clone());
        Self {
            title: page
                .title
                .map(|title| one_line(&title.text()))
                .filter(|title| !title.is_empty())
                .or_else(|| stated(&["og:title"], "headline")),
            lang: document.root.attr("lang").map(one_line).filter(|lang| !lang.is_empty()),
            description: stated(&["description", "og:description"], "description"),
            canonical: page.canonical.and_then(|link| base.join(link).ok()).map(String::from),
            is_article: post.is_some() || published.is_some() || stated(&["og:type"], "").as_deref() == Some("article"),
            published,
            modified: stated(&["article:modified_time", "dateModified", "dcterms.modified"], "dateModified"),
            author: stated(&["author", "dc.creator"], "author"),
            links: absolute(&page.links, &base),
        }
    }
}

impl<'d> Statements<'d> {
    fn read(&mut self, parent: &'d Element) {
        for element in parent.elements().filter(|element| !element.hints.overlay) {
            let first = |names: &[&str]| {
                names.iter().find_map(|name| element.attr(name)).filter(|value| !value.trim().is_empty())
            };
            match element.tag.as_str() {
                "a" | "area" => self.links.extend(element.attr("href").filter(|href| !href.starts_with('#'))),
                "meta" | "time" => {
                    self.named.extend(first(&["property", "name", "itemprop"]).zip(first(&["content", "datetime"])))
                }
                "title" => _ = self.title.get_or_insert(element),
                "link" if element.has_token("rel", "canonical") => {
                    self.canonical = self.canonical.or(element.attr("href"))
                }
                "script" if element.has_token("type", "application/ld+json") => {
                    self.add_things(serde_json::from_str(element.raw_text()).unwrap_or_default())
                }
                "svg" | "template" => continue,
                _ => {}
            }
            self.read(element);
        }
    }

    fn add_things(&mut self, mut data: Value) {
        match data.get_mut("@graph").map(Value::take).unwrap_or(data) {
            Value::Array(things) => things.into_iter().for_each(|thing| self.add_things(thing)),
            thing @ Value::Object(_) => self.things.push(thing),
            _ => {}
        }
    }
}

/// A text, a person or several of them.
fn name_of(value: &Value) -> Option<String> {
    let name = match value {
        Value::Array(several) => several.iter().filter_map(name_of).collect::<Vec<_>>().join(", "),
        _ => one_line(value.as_str().or(value["name"].as_str())?),
    };
    (!name.is_empty()).then_some(name)
}

fn absolute(links: &[&str], base: &url::Url) -> Vec<String> {
    let (mut written, mut seen) = (HashSet::default(), HashSet::default());
    let places = links.iter().filter_map(|link| link.split('#').next()).filter(|place| written.insert(*place));
    let urls = places.filter_map(|place| base.join(place).ok()).filter(|url| matches!(url.scheme(), "http" | "https"));
    urls.map(String::from).filter(|url| seen.insert(url.clone())).collect()
}
