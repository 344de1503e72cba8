//! A URL on each line, or in one column of a table.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::io::{self, BufRead};

use csv_core::{ReadFieldResult, ReaderBuilder};

use super::lines::{LONGEST_LINE, Lines};
use super::{Entry, is_url};
use crate::cli::say;
use crate::target::Target;

const SEPARATORS: [char; 4] = ['\t', ',', ';', '|'];
const URL_WORDS: [&str; 13] =
    ["url", "urls", "uri", "link", "links", "href", "loc", "address", "website", "site", "page", "pages", "domain"];
/// Lines that are looked at for a header and a first URL.
const LINES_SNIFFED: usize = 40;

pub struct Table<R> {
    lines: Lines<R>,
    layout: Layout,
    /// For a table of several columns, the reader of its cells.
    cells: Option<csv_core::Reader>,
    /// The further URLs of the line that was last read.
    pending: VecDeque<Entry>,
}

#[derive(Default)]
struct Layout {
    /// The header and any title above it end with this line.
    header_line: u64,
    /// None where a line is one URL, in which a comma is an ordinary character.
    separator: Option<char>,
    column: usize,
}

impl<R: BufRead> Table<R> {
    /// `is_csv`: its name says that it is a table.
    pub fn new(lines: Lines<R>, head: &str, column: Option<&str>, is_csv: bool) -> io::Result<Self> {
        let layout = Layout::of(head, column, is_csv)?;
        Ok(Self { lines, cells: layout.separator.map(reader), layout, pending: VecDeque::new() })
    }

    fn read(&mut self) -> io::Result<Option<Entry>> {
        while self.pending.is_empty()
            && let Some((line, text)) = self.lines.read()?
        {
            if line <= self.layout.header_line || is_void(&text) && !self.layout.is_row(line, &text) {
                continue;
            }
            let Some(reader) = &mut self.cells else {
                self.pending.extend(urls_of(&text).into_iter().map(|url| Entry::page(line, url)));
                break;
            };
            let mut row = Row::default();
            let (mut text, mut size) = (text, 0);
            // A quoted cell may run over several lines.
            while !row.feed(reader, &text) {
                size += text.len() + 1;
                let unclosed = || io::Error::other(format!("a quote on line {line} is never closed"));
                text = self.lines.read()?.filter(|_| size < LONGEST_LINE).ok_or_else(unclosed)?.1;
            }
            return Ok(Some(Entry::page(line, row.cells.into_iter().nth(self.layout.column).unwrap_or_default())));
        }
        Ok(self.pending.pop_front())
    }
}

impl<R: BufRead> Iterator for Table<R> {
    type Item = io::Result<Entry>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}

impl Layout {
    fn of(head: &str, wanted: Option<&str>, is_csv: bool) -> io::Result<Self> {
        let head = head.replace("\r\n", "\n");
        let lines: Vec<_> =
            (1..).zip(head.split(['\n', '\r'])).filter(|(_, text)| !is_void(text)).take(LINES_SNIFFED).collect();
        let first_url = lines.iter().position(|(_, text)| text.contains("://"));
        let data = first_url.map(|at| lines[at].1);
        let above = &lines[..first_url.unwrap_or(lines.len())];
        let is_named =
            |name: &String| wanted.map_or_else(|| names_urls(name), |wanted| name.eq_ignore_ascii_case(wanted));

        // A header names a column of URLs, or stands above the first of them and is as wide as its row, or both.
        let likelihood = |(separator, names): &(char, Vec<String>)| {
            let fits = data.is_some_and(|data| names.len() > 1 && cells(data, *separator).len() == names.len());
            let is_data = names.iter().any(|name| name.contains('.') && !name.contains(' '));
            (fits && !is_data && wanted.is_none(), names.iter().any(is_named))
        };
        let candidates = above.iter().map(|&(line, text)| (line, split(text)));
        let candidates = candidates.filter(|(_, header)| likelihood(header) != (false, false));
        let best = candidates.min_by_key(|(_, header)| Reverse((likelihood(header), header.1.len())));
        let Some((header_line, (separator, names))) = best else {
            return match wanted {
                Some(wanted) => Err(io::Error::other(format!("it has no column named {wanted:?}"))),
                None => Ok(Self::without_header(&lines[first_url.unwrap_or(lines.len())..], is_csv)),
            };
        };
        if names.len() == 1 {
            // After a first entry, `bad url` is a bad line, which must get its answer.
            let is_after_entry = above.iter().any(|(line, text)| *line < header_line && Target::parse(text).is_ok());
            let header_line = if is_after_entry { 0 } else { header_line };
            return Ok(Self { header_line, ..Self::default() });
        }
        let row = data.map(|data| cells(data, separator)).unwrap_or_default();
        let columns =
            |test: &dyn Fn(usize) -> bool| (0..names.len()).filter(|&column| test(column)).collect::<Vec<_>>();
        let holds_url = |column: usize| row.get(column).is_some_and(|cell| is_url(cell));
        let choices = [
            columns(&|column| names[column].eq_ignore_ascii_case(wanted.unwrap_or("url"))),
            columns(&|column| is_named(&names[column]) && holds_url(column)),
            columns(&holds_url),
            columns(&|column| is_named(&names[column])),
        ];
        match choices.iter().find(|choice| !choice.is_empty()).map(Vec::as_slice) {
            Some(&[column]) => Ok(Self { header_line, separator: Some(separator), column }),
            _ => Err(io::Error::other(format!(
                "it is not clear which of {names:?} holds the URLs; name it with --url-column"
            ))),
        }
    }

    /// Commas and semicolons may be part of a URL. So a line that begins with one is that URL, unless all rows are
    /// equally wide and some could not be a URL, as `https://a.example/,Our shop` and `https://a.example,Shop` cannot, or
    /// the file is a CSV file and the rest of each row is more than the coordinates that some URLs end in.
    fn without_header(rows: &[(u64, &str)], is_csv: bool) -> Self {
        let Some((line, first)) = rows.first() else { return Self::default() };
        if urls_of(first).len() > 1 && urls_of(first).iter().all(|url| is_url(url) && !url.contains(SEPARATORS)) {
            return Self::default();
        }
        let table = |separator| {
            let row = cells(first, separator);
            let column = row.iter().position(|cell| is_url(cell))?;
            // A line without a URL may be the rest of a quoted cell.
            let is_even = || {
                rows.iter()
                    .all(|(_, text)| cells(text, separator).len() == row.len() || is_csv && !text.contains("://"))
            };
            let is_no_url = |(_, text): &(u64, &str)| {
                let url = lone_url(text);
                url.split_once(separator)
                    .is_some_and(|(start, rest)| rest.contains(' ') || start.matches('/').count() == 2)
            };
            let is_table = match column {
                0 if row.len() < 2 || !is_even() => false,
                0 if is_csv && !row[1].trim_start_matches('-').contains('.') || rows.iter().any(is_no_url) => true,
                0 => {
                    if separator != '\t' && !row[1].is_empty() {
                        say(
                            "warning",
                            &format!(
                                "line {line} is taken for one URL, though {separator:?} may part columns; if it does, add a header"
                            ),
                        );
                    }
                    false
                }
                _ => !is_url(&lone_url(first)),
            };
            is_table.then_some(Self { header_line: 0, separator: Some(separator), column })
        };
        SEPARATORS.into_iter().find_map(table).unwrap_or_default()
    }

    /// Whether a line that looks like a comment is a row whose first cell is quoted, a number or a tag, such as `#1001`.
    fn is_row(&self, line: u64, text: &str) -> bool {
        let has_url = |separator| cells(text, separator).get(self.column).is_some_and(|cell| is_url(cell));
        if !self.separator.is_some_and(has_url) {
            return false;
        }
        let is_cell =
            text.starts_with('"') || text.strip_prefix('#').is_some_and(|rest| rest.starts_with(char::is_alphanumeric));
        if !is_cell {
            say(
                "warning",
                &format!("line {line} is taken for a comment; if it is a row, put its first cell in quotes"),
            );
        }
        is_cell
    }
}

#[derive(Default)]
struct Row {
    cells: Vec<String>,
    open: Vec<u8>,
}

impl Row {
    /// Reads a line, and says whether it ended the row.
    fn feed(&mut self, reader: &mut csv_core::Reader, line: &str) -> bool {
        let line = format!("{line}\n");
        let mut rest = line.as_bytes();
        let mut buffer = [0; 512];
        while !rest.is_empty() {
            let (outcome, taken, given) = reader.read_field(rest, &mut buffer);
            rest = &rest[taken..];
            self.open.extend_from_slice(&buffer[..given]);
            if let ReadFieldResult::Field { record_end } = outcome {
                let cell = String::from_utf8_lossy(&std::mem::take(&mut self.open)).into_owned();
                // After `, ` the reader takes a quote for an ordinary character.
                self.cells.push(cell.trim().trim_matches('"').to_owned());
                if record_end {
                    return true;
                }
            }
        }
        false
    }
}

fn reader(separator: char) -> csv_core::Reader {
    ReaderBuilder::new().delimiter(separator as u8).build()
}

fn cells(line: &str, separator: char) -> Vec<String> {
    let mut row = Row::default();
    if !row.feed(&mut reader(separator), line) {
        row.cells.push(String::new());
    }
    row.cells
}

/// The separator that makes the most cells of a line, and those cells.
fn split(line: &str) -> (char, Vec<String>) {
    let splits = SEPARATORS.into_iter().rev().map(|separator| (separator, cells(line, separator)));
    splits.max_by_key(|(_, cells)| cells.len()).unwrap_or_default()
}

/// Blank, a comment, a spreadsheet's empty row, or its note on the separator.
fn is_void(line: &str) -> bool {
    let line = line.trim_matches(|c: char| c.is_whitespace() || c == '"' || c == '\u{feff}');
    let is_comment = line.starts_with('#') && !line[1..].starts_with(SEPARATORS)
        || line.starts_with("// ")
        || line.starts_with("```");
    is_comment
        || line.starts_with("sep=")
        || line.chars().all(|c| SEPARATORS.contains(&c) || matches!(c, '"' | ' ' | '\x1a'))
}

/// `URL`, `Product link` or `page_url`, but not `site.example/page`.
fn names_urls(name: &str) -> bool {
    let name = name.to_lowercase();
    let words: Vec<_> = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let is_url_word = |word: &&str| URL_WORDS.contains(word) || word.ends_with("url");
    !name.contains(['.', '/']) && words.len() <= 2 && words.iter().any(is_url_word)
}

/// The URLs of a line. A further one begins after a space, or after a separator that is not within a query.
fn urls_of(line: &str) -> Vec<String> {
    let line = line.split(" #").next().unwrap_or(line);
    let (mut urls, mut start) = (Vec::new(), 0);
    for (at, _) in line
        .match_indices("http")
        .filter(|(at, _)| ["http://", "https://"].iter().any(|scheme| line[*at..].starts_with(scheme)))
    {
        let earlier = line[start..at].trim_end_matches(['"', '\'', '<']);
        let is_parted =
            earlier.ends_with(char::is_whitespace) || earlier.ends_with(SEPARATORS) && !earlier.contains("=http");
        if is_parted && earlier.contains("://") {
            urls.push(lone_url(earlier.trim_end().trim_end_matches(SEPARATORS)));
            start += earlier.len();
        }
    }
    urls.push(lone_url(&line[start..]));
    urls
}

/// A line's URL, without the quotes, brackets, empty cells or remark around it.
fn lone_url(line: &str) -> String {
    let line = line.trim();
    let line = ["- ", "* "].iter().find_map(|bullet| line.strip_prefix(bullet)).unwrap_or(line);
    let enclosed = [('"', '"'), ('\'', '\''), ('<', '>')]
        .into_iter()
        .find_map(|(open, close)| Some(line.strip_prefix(open)?.split_once(close)?.0));
    let bare = || {
        line.split('\t')
            .next()
            .unwrap_or(line)
            .split(" #")
            .next()
            .unwrap_or(line)
            .trim_end()
            .trim_end_matches([',', ';'])
    };
    enclosed.unwrap_or_else(bare).trim().to_owned()
}
