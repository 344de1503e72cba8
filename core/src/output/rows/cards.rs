//! Repeated markup as records: the fields that stand in the same place in each row make a column.

use foldhash::{HashMap, HashSet};
use url::Url;

use super::fields::{Field, Kind, fields, hash};
use super::names::name_of;
use crate::dom::Element;
use crate::output::prune::is_button;
use crate::rules::Rules;

const MOST_COLUMNS: usize = 200;
const LONGEST_LABEL: usize = 40;

struct Column<'a, 'd> {
    /// The first of its fields.
    model: &'a Field<'d>,
    label: Option<&'a str>,
    values: Vec<Vec<&'a str>>,
}

/// The names of the columns, and the rows.
pub fn read(rows: &[&Element], base: &Url, rules: &Rules) -> (Vec<String>, Vec<Vec<String>>) {
    let mut rows: Vec<_> = rows.iter().map(|row| fields(row, rules)).collect();
    drop_strangers(&mut rows);
    tell_apart_by_form(&mut rows);
    let mut columns: Vec<(String, Vec<String>)> = Vec::new();
    let aligned = align(&rows);
    let kept = aligned.iter().filter(|column| !column.is_furniture());
    for column in kept.clone() {
        let text = |values: &Vec<&str>| match column.model.kind {
            Kind::Text => values.join(", "),
            _ => values.iter().filter_map(|link| base.join(link).ok()).map(String::from).collect::<Vec<_>>().join(" "),
        };
        let values: Vec<_> = column.values.iter().map(text).collect();
        let name = column.name(kept.clone(), rules);
        // A card links its picture and its title to the same page.
        if column.model.kind == Kind::Text || columns.iter().all(|(_, known)| *known != values) {
            columns.push((name, values));
        }
    }
    let records = (0..rows.len())
        .map(|row| columns.iter_mut().map(|(_, values)| std::mem::take(&mut values[row])).collect())
        .collect();
    (columns.into_iter().map(|(name, _)| name).collect(), records)
}

/// An advertisement between the rows has next to none of their fields.
fn drop_strangers(rows: &mut Vec<Vec<Field>>) {
    let keys = |row: &[Field]| row.iter().map(|field| field.key).collect::<HashSet<_>>();
    let mut usual: HashMap<u64, usize> = HashMap::default();
    rows.iter().flat_map(|row| keys(row)).for_each(|key| *usual.entry(key).or_default() += 1);
    usual.retain(|_, count| 4 * *count >= 3 * rows.len());
    rows.retain(|row| {
        usual.len() < 4 || 4 * keys(row).iter().filter(|key| usual.contains_key(key)).count() >= usual.len()
    });
}

/// Where like fields stand side by side and some rows lack one, a number is not taken for the word beside it.
fn tell_apart_by_form(rows: &mut [Vec<Field>]) {
    let mut counts: HashMap<u64, HashSet<usize>> = HashMap::default();
    for row in &*rows {
        let mut own: HashMap<u64, usize> = HashMap::default();
        row.iter().for_each(|field| *own.entry(field.key).or_default() += 1);
        own.into_iter().for_each(|(key, count)| _ = counts.entry(key).or_default().insert(count));
    }
    let is_in_doubt =
        |field: &&mut Field| field.kind == Kind::Text && counts[&field.key].len() > 1 && !field.is_in_list();
    for field in rows.iter_mut().flatten().filter(is_in_doubt) {
        let opening = field.value.chars().next().map(|first| (first.is_alphabetic(), first.is_numeric(), first == '('));
        let is_figure = opening.is_some_and(|(is_word, ..)| !is_word);
        field.key = hash((field.key, opening, is_figure && field.value.contains(char::is_alphabetic)));
    }
}

fn align<'a, 'd>(rows: &'a [Vec<Field<'d>>]) -> Vec<Column<'a, 'd>> {
    let labelled: Vec<_> = {
        let labels = Labels::of(rows);
        rows.iter().map(|row| labels.apply(row)).collect()
    };
    // How often each kind of field stands in a row. One that varies is a list, such as of tags, and makes one column.
    let mut counts: HashMap<(u64, Option<&str>), HashMap<usize, usize>> = HashMap::default();
    for (at, row) in labelled.iter().enumerate() {
        row.iter()
            .for_each(|(field, label, _)| *counts.entry(place(field, *label)).or_default().entry(at).or_default() += 1);
    }
    let spread =
        |in_rows: &HashMap<usize, usize>| in_rows.values().max().unwrap_or(&0) - in_rows.values().min().unwrap_or(&0);
    let spreads: HashMap<_, _> = counts.iter().map(|(place, in_rows)| (*place, spread(in_rows))).collect();
    let (mut columns, mut order, mut places) = (Vec::<Column>::new(), Vec::new(), HashMap::default());
    for (at, row) in labelled.iter().enumerate() {
        let (mut seen, mut previous) = (HashMap::<_, usize>::default(), None);
        for &(field, label, value) in row {
            let place = place(field, label);
            let is_listed = spreads[&place] > usize::from(!field.is_in_list());
            let nth = *seen.entry(place).and_modify(|nth| *nth += usize::from(!is_listed)).or_default();
            if !places.contains_key(&(place, nth)) && columns.len() < MOST_COLUMNS {
                places.insert((place, nth), columns.len());
                order.insert(
                    order.iter().position(|&column| Some(column) == previous).map_or(0, |at| at + 1),
                    columns.len(),
                );
                columns.push(Column { model: field, label, values: vec![Vec::new(); rows.len()] });
            }
            // Past the limit, the rest goes into the column before.
            previous = places.get(&(place, nth)).copied().or(previous);
            columns[previous.unwrap_or(0)].values[at].push(value);
        }
    }
    let mut columns: Vec<_> = columns.into_iter().map(Some).collect();
    order.into_iter().filter_map(|at| columns[at].take()).collect()
}

/// A field that has a label is known by that, wherever it stands.
fn place<'a>(field: &Field, label: Option<&'a str>) -> (u64, Option<&'a str>) {
    (if label.is_some() { 0 } else { field.key }, label)
}

/// How many rows have each text that may be a label.
struct Labels<'a> {
    counts: HashMap<&'a str, usize>,
    rows: usize,
}

impl<'a> Labels<'a> {
    fn of(rows: &'a [Vec<Field>]) -> Self {
        let mut counts = HashMap::default();
        for (label, _) in rows.iter().flatten().filter_map(split_label) {
            *counts.entry(label).or_default() += 1;
        }
        Self { counts, rows: rows.len() }
    }

    /// The fields of a row that are no labels, each with its label and its value.
    fn apply<'d>(&self, row: &'a [Field<'d>]) -> Vec<(&'a Field<'d>, Option<&'a str>, &'a str)> {
        let (mut values, mut waiting) = (Vec::new(), None);
        for field in row {
            // Some titles open alike too, and go on after a colon.
            let is_usual = |(label, rest): &(&str, &str)| {
                self.counts[label] > if rest.is_empty() { 0 } else { (self.rows / 3).max(1) }
            };
            match split_label(field).filter(is_usual) {
                Some((label, "")) => waiting = Some(label),
                Some((label, rest)) => values.push((field, Some(label), rest)),
                None => values.push((field, waiting.take_if(|_| field.kind == Kind::Text), &*field.value)),
            }
        }
        values
    }
}

/// `Price: 5` as its label and the rest. A term, or a text that ends in a colon, is all label.
fn split_label<'a>(field: &'a Field) -> Option<(&'a str, &'a str)> {
    let is_term = field.path.iter().any(|element| matches!(element.tag.as_str(), "dt" | "th"));
    let is_title = field.path.iter().any(|element| matches!(element.tag.as_str(), "h1" | "h2" | "h3" | "h4"));
    let text = (field.kind == Kind::Text && !is_title).then_some(field.value.as_str())?;
    let bare = text.strip_suffix([':', '：']).or(is_term.then_some(text)).map(|label| (label, ""));
    let (label, rest) = bare.or_else(|| text.split_once(": ")).or_else(|| text.split_once('：'))?;
    (label.len() <= LONGEST_LABEL && label.contains(char::is_alphabetic)).then(|| (label.trim(), rest.trim()))
}

impl Column<'_, '_> {
    /// A button or a mark that says the same in every row that has it.
    fn is_furniture(&self) -> bool {
        let mut values = self.values.iter().flatten();
        let is_steady = values.clone().count() > 1 && values.all(|value| *value == self.model.value);
        let is_in_button = self.model.path.iter().any(|element| is_button(element));
        let is_in_every_row = self.values.iter().all(|values| !values.is_empty());
        let is_mark = !self.model.value.contains(char::is_alphanumeric) && self.model.value.chars().count() == 1;
        let is_action = is_in_every_row
            && self.model.path.iter().rev().skip(1).any(|element| element.tag == "a")
            && self.label.is_none();
        let is_command =
            is_in_button && self.values.iter().flatten().collect::<HashSet<_>>().len() <= 3.min(self.values.len() / 2);
        is_command || is_steady && (is_mark || is_action)
    }

    /// A link is named after its text.
    fn name<'a>(&self, mut others: impl Iterator<Item = &'a Self>, rules: &Rules) -> String
    where
        Self: 'a,
    {
        let own = |column: &Self| column.label.map_or_else(|| name_of(column.model, rules), String::from);
        let is_its_text = |other: &&Self| {
            let is_inside = other.model.path.iter().any(|element| std::ptr::eq(*element, self.model.path[0]));
            other.model.kind == Kind::Text && is_inside
        };
        match others.find(is_its_text).filter(|_| self.model.kind == Kind::Link && self.model.path.len() > 1).map(own) {
            Some(text) if !matches!(text.as_str(), "title" | "name" | "text") => format!("{text}_link"),
            _ => own(self),
        }
    }
}
