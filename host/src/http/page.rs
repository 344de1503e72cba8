//! The bytes of a page, decoded and parsed.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use domloader_core::dom::{Document, Element};
use domloader_core::html::{self, Parsed};
use encoding_rs::{Encoding, UTF_8};
use url::Url;

use super::{Response, xhtml};
use crate::{Error, ErrorKind};

/// A tree takes many times the memory of its markup, so the size of a body does not bound it well.
const MAX_TAGS: usize = 4_000_000;

/// As in the HTML standard, the encoding is that of the byte order mark, the header, a `<meta>`, the XML declaration,
/// or else a guess.
pub(super) fn read(response: &Response, header: Option<&'static Encoding>, is_xml: bool) -> Result<Document, Error> {
    let Response { body: bytes, url, .. } = response;
    let too_large = |why: String| Error::new(ErrorKind::TooLarge, format!("{url} has {why}"));
    if bytes.len() > MAX_TAGS && bytes.iter().filter(|&&byte| byte == b'<').count() > MAX_TAGS {
        return Err(too_large(format!("more than the limit of {MAX_TAGS} tags")));
    }
    let parse = |encoding: &'static Encoding| {
        let (text, _, is_malformed) = encoding.decode(bytes);
        let respelled = is_xml.then(|| xhtml::as_html(&text)).flatten();
        match html::read(respelled.as_deref().unwrap_or(&text), url) {
            Parsed { is_overgrown: true, .. } => {
                Err(too_large("so many unclosed tags that it passes the limit of a tree's size".into()))
            }
            parsed => Ok((parsed, is_malformed)),
        }
    };
    let in_xml = xmldecl::parse(bytes);
    let certain = Encoding::for_bom(bytes).map(|(encoding, _)| encoding).or(header).or(in_xml.filter(|_| is_xml));
    let tentative = certain.or(in_xml).unwrap_or(UTF_8);
    let (Parsed { mut document, charsets, .. }, is_malformed) = parse(tentative)?;
    // A page whose `<meta>` could be read as ASCII is not UTF-16, whatever it says.
    let in_meta = charsets.iter().find_map(|label| Encoding::for_label_no_replacement(label.as_bytes()));
    let declared = certain.or(in_meta.map(Encoding::output_encoding)).or(in_xml);
    let encoding = declared.unwrap_or_else(|| if is_malformed { guess(response) } else { UTF_8 });
    if encoding != tentative {
        drop(document);
        document = parse(encoding)?.0.document;
    }
    if encoding.output_encoding() != UTF_8 {
        let encoded = document.root.with_attrs(&|element| with_queries_encoded(element, &document.base, encoding));
        document.root = encoded.unwrap_or(document.root);
    }
    Ok(document)
}

fn guess(Response { body, url, cut, .. }: &Response) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // A body that was cut off may end within a character.
    detector.feed(body, cut.is_none());
    let top_level = url.domain().and_then(|domain| domain.rsplit('.').next());
    detector.guess(top_level.map(str::as_bytes), Utf8Detection::Allow)
}

/// A link's query is sent in its page's encoding, which is not known any more once the page is a tree.
fn with_queries_encoded(element: &Element, base: &Url, encoding: &'static Encoding) -> Option<Vec<(String, String)>> {
    let mut attrs = None;
    for (at, (name, link)) in element.attrs.iter().enumerate() {
        if matches!(name.as_str(), "href" | "src") && link.split_once('?').is_some_and(|(_, query)| !query.is_ascii()) {
            let options = Url::options().base_url(Some(base));
            if let Ok(url) = options.encoding_override(Some(&|text| encoding.encode(text).0)).parse(link) {
                attrs.get_or_insert_with(|| element.attrs.clone())[at].1 = url.into();
            }
        }
    }
    attrs
}
