//! Rows of text under named columns.

use foldhash::HashSet;
use serde::Serialize;
use serde_json::{Map, Value};

#[derive(Clone, Debug, Default)]
pub struct Table {
    /// The heading that stands before it.
    pub heading: Option<String>,
    /// No two are equal.
    pub columns: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

/// One of a page's lists.
#[derive(Clone, Debug, Serialize, utoipa::ToSchema)]
pub struct ListSummary {
    /// What `list` chooses it by.
    pub number: usize,
    /// The heading that stands before it.
    pub heading: Option<String>,
    pub rows: usize,
    pub columns: Vec<String>,
    /// It is the one that was taken.
    pub taken: bool,
}

impl Table {
    pub(super) fn new(heading: Option<String>, names: Vec<String>, mut rows: Vec<Vec<String>>) -> Self {
        let mut taken = HashSet::default();
        let unique = |(at, name): (usize, String)| {
            let name = if name.is_empty() { format!("column_{at}") } else { name };
            let mut tries = std::iter::once(name.clone()).chain((2..).map(|count| format!("{name}_{count}")));
            tries.find(|name| taken.insert(name.clone())).unwrap_or_default()
        };
        rows.retain(|row| row.iter().any(|cell| !cell.is_empty()));
        Self { heading, columns: (1..).zip(names).map(unique).collect(), rows }
    }

    pub fn summary(&self, number: usize, taken: bool) -> ListSummary {
        ListSummary {
            number,
            heading: self.heading.clone(),
            rows: self.rows.len(),
            columns: self.columns.clone(),
            taken,
        }
    }

    pub fn into_records(self) -> Vec<Map<String, Value>> {
        let record = |row: Vec<String>| self.columns.iter().cloned().zip(row.into_iter().map(Value::from)).collect();
        self.rows.into_iter().map(record).collect()
    }

    pub fn to_csv(&self) -> String {
        let mut bytes = Vec::new();
        write_csv(&mut bytes, &self.columns, self.rows.iter().map(Ok)).expect("a vector takes any number of bytes");
        String::from_utf8(bytes).expect("the cells were text")
    }
}

/// Writes CSV that a spreadsheet opens as it is meant: with a byte order mark, and with no cell that it would run.
pub fn write_csv<R: AsRef<[String]>>(
    mut out: impl std::io::Write,
    columns: &[String],
    rows: impl Iterator<Item = std::io::Result<R>>,
) -> std::io::Result<()> {
    out.write_all("\u{feff}".as_bytes())?;
    let mut writer = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(out);
    let mut write = |cells: &[String]| {
        for cell in cells {
            if is_like_a_formula(cell) { writer.write_field(format!("'{cell}")) } else { writer.write_field(cell) }?;
        }
        writer.write_record(None::<&str>)
    };
    write(columns)?;
    for row in rows {
        write(row?.as_ref())?;
    }
    writer.flush()
}

fn is_like_a_formula(cell: &str) -> bool {
    let is_number =
        |rest: &str| rest.trim_end_matches('%').bytes().all(|byte| byte.is_ascii_digit() || b".,".contains(&byte));
    let cell = cell.trim_start();
    cell.starts_with(['=', '@'])
        || cell.strip_prefix(['+', '-']).is_some_and(|rest| !is_number(rest) && cell.parse::<f64>().is_err())
}
