//! XHTML respelled for the HTML parser, to which `<title/>` would swallow the rest of the page and CDATA is a comment.

use quick_xml::Reader;
use quick_xml::escape::partial_escape;
use quick_xml::events::Event;

/// None where it is not well-formed, and so was never read as XML by its author either.
pub(super) fn as_html(xml: &str) -> Option<String> {
    let (mut reader, mut html) = (Reader::from_str(xml), String::with_capacity(xml.len()));
    let mut is_code = false;
    loop {
        let start = reader.buffer_position() as usize;
        let event = reader.read_event().ok()?;
        let source = xml.get(start..reader.buffer_position() as usize)?;
        match event {
            Event::Eof => return Some(html),
            // The parser ignores the end tag of a void element, but takes `</br>` for a second break.
            Event::Empty(tag) if tag.name().into_inner() != "br" => {
                html.extend([source.strip_suffix("/>")?, "></", tag.name().into_inner(), ">"]);
            }
            Event::CData(text) if !is_code => html += &partial_escape(text.into_inner()),
            Event::Start(tag) => {
                is_code = matches!(tag.name().into_inner(), "script" | "style");
                html += source;
            }
            Event::End(_) => {
                is_code = false;
                html += source;
            }
            _ => html += source,
        }
    }
}
