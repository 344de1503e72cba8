//! The pages of a sitemap, or the sitemaps of an index.

use std::io::{self, BufRead, Read};

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::Event;

use super::Entry;

pub struct Sitemap<R> {
    reader: Reader<Counted<R>>,
    buffer: Vec<u8>,
    depth: usize,
    is_index: bool,
    has_failed: bool,
}

impl<R: BufRead> Sitemap<R> {
    pub fn new(text: R) -> Self {
        let mut reader = Reader::from_reader(Counted { text, line: 1 });
        // Hand-written sitemaps leave the `&` of a query bare.
        reader.config_mut().allow_dangling_amp = true;
        Self { reader, buffer: Vec::new(), depth: 0, is_index: false, has_failed: false }
    }

    fn read(&mut self) -> Result<Option<Entry>, String> {
        let mut entry: Option<Entry> = None;
        loop {
            self.buffer.clear();
            let event = self.reader.read_event_into(&mut self.buffer).map_err(|error| error.to_string())?;
            match (event, &mut entry) {
                (Event::Start(tag), _) => {
                    self.depth += 1;
                    match (self.depth, tag.local_name().into_inner()) {
                        (1, root @ ("urlset" | "sitemapindex")) => self.is_index = root != "urlset",
                        (1, other) => return Err(format!("it begins with <{other}>, and a sitemap with <urlset>")),
                        // Deeper ones locate a page's images and videos.
                        (3, "loc") => entry = Some(Entry::page(self.reader.get_ref().line, String::new())),
                        _ => {}
                    }
                }
                (Event::End(_), _) => {
                    self.depth = self.depth.saturating_sub(1);
                    if let Some(Entry { line, url, .. }) = entry {
                        return Ok(Some(Entry { line, url: url.trim().to_owned(), is_sitemap: self.is_index }));
                    }
                }
                (Event::Text(text), Some(entry)) => entry.url += &text.into_inner(),
                (Event::CData(text), Some(entry)) => entry.url += &text.into_inner(),
                (Event::GeneralRef(name), Some(entry)) => {
                    let written = format!("&{};", name.into_inner());
                    entry.url += unescape(&written).as_deref().unwrap_or(&written);
                }
                (Event::Eof, _) if self.depth > 0 => return Err("it is cut off".into()),
                (Event::Eof, _) => return Ok(None),
                _ => {}
            }
        }
    }
}

impl<R: BufRead> Iterator for Sitemap<R> {
    type Item = io::Result<Entry>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.has_failed {
            return None;
        }
        let entry = self.read();
        self.has_failed = entry.is_err();
        entry.map_err(|cause| io::Error::other(format!("line {}: {cause}", self.reader.get_ref().line))).transpose()
    }
}

/// Knows which line the parser has reached.
struct Counted<R> {
    text: R,
    line: u64,
}

impl<R: BufRead> Read for Counted<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(into)?;
        self.consume(count);
        Ok(count)
    }
}

impl<R: BufRead> BufRead for Counted<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.text.fill_buf()
    }

    fn consume(&mut self, count: usize) {
        if count > 0
            && let Ok(bytes) = self.text.fill_buf()
        {
            self.line += bytes[..count].iter().filter(|&&byte| byte == b'\n').count() as u64;
        }
        self.text.consume(count);
    }
}
