//! Which part of a page is wanted, and all that is made of it.

use serde::{Deserialize, Serialize};

use super::metadata::Metadata;
use super::rows::{ListSummary, Table, lists};
use super::{Content, main, render, select};
use crate::dom::Document;
use crate::outcome::Act;
use crate::rules::Rules;

/// What to take from a page. By default that is all of it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Extract {
    /// Only the page's own content.
    pub main: bool,
    /// Only what this CSS selector matches.
    pub select: Option<String>,
    /// Without what this CSS selector matches.
    pub drop: Option<String>,
    /// Its main list as records too.
    pub rows: bool,
    /// Which of its lists, counted from 1, in place of the main one.
    pub list: Option<usize>,
}

pub struct Extracted {
    pub text: String,
    pub metadata: Metadata,
    /// The list that was asked for, or why there is none.
    pub table: Option<Result<Table, String>>,
    pub lists: Vec<ListSummary>,
}

impl Extract {
    /// Finds a faulty selector before anything is fetched.
    pub fn check(&self) -> Result<(), String> {
        let given = [("select", &self.select), ("drop", &self.drop)];
        let faulty = given.into_iter().find(|(_, css)| css.as_deref().is_some_and(|css| !select::is_valid(css)));
        match (faulty, self.list) {
            (Some((name, css)), _) => {
                Err(format!("{name}: {:?} is no CSS selector", css.as_deref().unwrap_or_default()))
            }
            (_, Some(0)) => Err("list: lists are counted from 1".into()),
            _ => Ok(()),
        }
    }

    /// `acts` are those that made the document whole. Fails if the page has nothing of what is wanted.
    pub fn from(
        &self,
        mut document: Document,
        acts: &[Act],
        content: Content,
        rules: &Rules,
    ) -> Result<Extracted, String> {
        let metadata = Metadata::of(&document);
        if self.select.is_some() || self.drop.is_some() {
            document = select::narrow(&document, self.select.as_deref(), self.drop.as_deref())?;
        }
        let wants_rows = self.rows || self.list.is_some() || content == Content::Csv;
        let (table, lists) = if wants_rows { self.table(&document, rules) } else { Default::default() };
        if self.main && content != Content::Csv {
            let has_revealed = acts.iter().any(|act| !act.kind.is_obstacle() && act.rows > 0);
            document = main::own_content(document, metadata.is_article, has_revealed, rules);
        }
        let text = match &table {
            Some(table) if content == Content::Csv => table.as_ref()?.to_csv(),
            _ => render(document, content),
        };
        Ok(Extracted { text, metadata, table, lists })
    }

    fn table(&self, document: &Document, rules: &Rules) -> (Option<Result<Table, String>>, Vec<ListSummary>) {
        let (mut tables, wanted) = (lists(document, rules), self.list.unwrap_or(1));
        let summaries = (1..).zip(&tables).map(|(number, table)| table.summary(number, number == wanted)).collect();
        let table = match tables.len() {
            0 => Err("the page has no table, and no list of like rows".into()),
            found if (1..=found).contains(&wanted) => Ok(tables.swap_remove(wanted - 1)),
            found => Err(format!("the page has no list {wanted}, but only {found}")),
        };
        (Some(table), summaries)
    }
}
