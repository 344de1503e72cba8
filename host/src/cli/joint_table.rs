//! The rows of many pages as one CSV file. Its columns are known only after the last page, so the rows wait in a
//! temporary file.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use domloader_core::output::write_csv;
use serde_json::{Map, Value};

use super::jsonl::{cannot_write, json_line};
use super::{say, sink};
use crate::{Error, FetchResult};

const URL: &str = "url";

pub struct JointTable {
    output: Option<PathBuf>,
    waiting: BufWriter<File>,
    /// For each page: its line in the list, where its rows begin in that file, and how many there are.
    pages: Vec<(u64, u64, usize)>,
    columns: Vec<String>,
    known: HashSet<String>,
}

impl JointTable {
    pub fn new(output: Option<PathBuf>) -> Result<Self, Error> {
        let waiting = BufWriter::new(tempfile::tempfile().map_err(trouble)?);
        Ok(Self { output, waiting, pages: Vec::new(), columns: vec![URL.into()], known: HashSet::from([URL.into()]) })
    }

    /// A table has no place for a verdict, so what is wrong with a page is said at once.
    pub fn add(&mut self, line: u64, result: FetchResult) -> Result<(), Error> {
        match (&result.error, &result.detail, &result.rows) {
            (Some(error), ..) => say("error", &format!("{}: {error}", result.url)),
            (_, Some(detail), _) => say("partial", &format!("{}: {detail}", result.url)),
            (.., None) => say("warning", &format!("{} is no web page, and is left out", result.url)),
            _ => {}
        }
        let rows = result.rows.unwrap_or_default();
        self.pages.push((line, self.waiting.stream_position().map_err(trouble)?, rows.len()));
        for mut row in rows {
            if let Some(own) = row.insert(URL.into(), result.url.clone().into()) {
                row.insert(format!("{URL}_2"), own);
            }
            self.columns.extend(
                row.keys().filter(|name| !self.known.contains(*name) && self.known.insert((*name).clone())).cloned(),
            );
            self.waiting.write_all(&json_line(&row)).map_err(trouble)?;
        }
        Ok(())
    }

    /// Writes the pages in the list's order. The table of a batch that was cut short replaces no file.
    pub fn finish(mut self, is_whole: bool) -> Result<(), Error> {
        let mut waiting = BufReader::new(self.waiting.into_inner().map_err(|error| trouble(error.into_error()))?);
        self.pages.sort_unstable();
        let starts =
            self.pages.iter().flat_map(|&(_, start, rows)| (0..rows).map(move |row| (row == 0).then_some(start)));
        let rows = starts.map(|start| {
            let mut line = String::new();
            start.map(|start| waiting.seek(SeekFrom::Start(start))).transpose()?;
            waiting.read_line(&mut line)?;
            let row: Map<String, Value> = serde_json::from_str(&line)?;
            let cell = |name: &String| row.get(name).and_then(Value::as_str).unwrap_or_default().to_owned();
            Ok(self.columns.iter().map(cell).collect::<Vec<_>>())
        });
        let mut table = Vec::new();
        write_csv(&mut table, &self.columns, rows).map_err(trouble)?;
        let spared = self.output.as_ref().filter(|path| !is_whole && path.is_file());
        let partial = spared.map(|path| path.with_added_extension("partial"));
        partial.iter().for_each(|path| say("note", &format!("the rows so far are in {}", path.display())));
        sink::write_one(partial.or(self.output).as_deref(), &table, true).map(drop)
    }
}

fn trouble(error: io::Error) -> Error {
    cannot_write(Path::new("a temporary file"), &error)
}
