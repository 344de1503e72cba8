//! Finding a page's lists, and telling the main one.

use std::ptr;

use foldhash::{HashMap, HashSet};

use super::fields::{Kind, fields, hash, signature};
use super::grids::Grid;
use crate::dom::{Element, Node};
use crate::output::prune::{is_content_box, is_landmark, is_never_read, one_line};
use crate::rules::{Mark, Rules};

const MOST_LISTS: usize = 20;
/// Of the groups of like elements, the largest so many are looked at, each by so many of its rows.
const CANDIDATES: usize = 40;
const SAMPLE: usize = 24;
/// A list that scores less than this part of the main one's is no list to offer.
const LEAST_SHARE: f64 = 0.02;

pub enum Source<'d> {
    Grid(Grid<'d>),
    Cards(Vec<&'d Element>),
}

impl<'d> Source<'d> {
    pub fn rows(&self) -> Vec<&'d Element> {
        match self {
            Self::Grid(grid) => grid.row_elements(),
            Self::Cards(rows) => rows.clone(),
        }
    }
}

pub struct Found<'d> {
    pub source: Source<'d>,
    pub heading: Option<String>,
    score: f64,
}

/// Elements of one kind in one place, though they may be spread over several like parents.
#[derive(Default)]
struct Group<'d> {
    rows: Vec<&'d Element>,
    size: usize,
    /// The most that stand side by side.
    longest_run: usize,
    heading: Option<&'d Element>,
    order: usize,
}

struct Search<'d, 'r> {
    rules: &'r Rules,
    groups: HashMap<u64, Group<'d>>,
    /// Each with the heading before it.
    grids: Vec<(Grid<'d>, Option<&'d Element>)>,
    heading: Option<&'d Element>,
    has_text_since_grid: bool,
}

/// The main one first. None lies within a row of another.
pub fn lists<'d>(root: &'d Element, rules: &Rules) -> Vec<Found<'d>> {
    let mut search =
        Search { rules, groups: HashMap::default(), grids: Vec::new(), heading: None, has_text_since_grid: true };
    search.visit(root, [0; 2], false);
    let text_of = |heading: Option<&Element>| heading.map(|heading| one_line(&heading.text()));
    let mut groups: Vec<_> = search.groups.into_values().filter(|group| group.longest_run > 1).collect();
    groups.sort_by_key(|group| (usize::MAX - group.size, group.order));
    let cards = groups.into_iter().take(CANDIDATES).map(|group| Found {
        score: weight(group.size, group.rows.len()) * likeness(&group.rows, rules),
        heading: text_of(group.heading),
        source: Source::Cards(group.rows),
    });
    let grids = search.grids.into_iter().map(|(grid, heading)| Found {
        // Its markup says that it is data.
        score: 2.0 * weight(grid.size(), grid.row_count()),
        heading: text_of(heading),
        source: Source::Grid(grid),
    });
    let mut found: Vec<_> = grids.chain(cards).filter(|found| found.score > 0.0).collect();
    found.sort_by(|a, b| b.score.total_cmp(&a.score));
    let least = found.first().map_or(0.0, |main| main.score * LEAST_SHARE);
    let mut taken = HashSet::default();
    found.retain(|found| {
        (found.score >= least || matches!(found.source, Source::Grid(_))) && claim(&found.source.rows(), &mut taken)
    });
    found.truncate(MOST_LISTS);
    found
}

/// Of two lists that hold the same text, the one with more rows is the list, and the other its layout.
fn weight(size: usize, rows: usize) -> f64 {
    size as f64 * (1.0 + rows as f64).ln()
}

/// Takes the rows, unless they overlap with some that are taken.
fn claim(rows: &[&Element], taken: &mut HashSet<*const Element>) -> bool {
    fn take(element: &Element, taken: &mut HashSet<*const Element>) {
        taken.insert(element);
        element.elements().for_each(|child| take(child, taken));
    }
    let is_taken = |element: &Element| taken.contains(&ptr::from_ref(element));
    let is_free = !rows.iter().any(|row| is_taken(row) || row.find(&is_taken).is_some());
    rows.iter().filter(|_| is_free).for_each(|row| take(row, taken));
    is_free
}

/// How much the rows look like records, from 0 to 1: they have the same few fields, each about once.
fn likeness(rows: &[&Element], rules: &Rules) -> f64 {
    const LARGEST_ROW: usize = 1000;
    let sample: Vec<_> = rows.iter().skip(rows.len().saturating_sub(SAMPLE) / 2).take(SAMPLE).collect();
    if sample.iter().any(|row| row.size() > LARGEST_ROW) {
        return 0.0;
    }
    let sample: Vec<_> = sample.into_iter().map(|row| fields(row, rules)).collect();
    let mut rows_with: HashMap<u64, usize> = HashMap::default();
    for row in &sample {
        row.iter()
            .map(|field| field.key)
            .collect::<HashSet<_>>()
            .into_iter()
            .for_each(|key| *rows_with.entry(key).or_default() += 1);
    }
    let usual = rows_with.values().filter(|&&count| count > 1 && 3 * count >= 2 * sample.len());
    let (kinds, in_place) = (usual.clone().count(), usual.sum::<usize>());
    let is_listed = rows[0].tag == "li" || rows[0].attr("role") == Some("listitem");
    let has_text = sample.iter().flatten().any(|field| field.kind != Kind::Link);
    let richness = match kinds {
        _ if !has_text || rows.len() < 3 && kinds < 3 => 0.0,
        // Paragraphs are no records.
        0 | 1 if !is_listed && signature(rows[0]).1.is_empty() && rows[0].tag != "div" => 0.0,
        0 | 1 => 0.25,
        2 => 0.7,
        _ => 1.0,
    };
    richness * (in_place as f64 / sample.iter().map(Vec::len).sum::<usize>().max(1) as f64).sqrt()
}

impl<'d> Search<'d, '_> {
    /// Gives the size of its text. `places` are its parent's and its own.
    fn visit(&mut self, element: &'d Element, [outer, own]: [u64; 2], in_content: bool) -> usize {
        const PICTURE: usize = 20;
        let marks = element.attr("class").map(|names| self.rules.marks(names)).unwrap_or_default();
        let is_pager = marks.has(Mark::PAGER_BOX) && element.size() < 60;
        if is_never_read(element)
            || is_landmark(element, in_content)
            || is_pager
            || matches!(element.tag.as_str(), "select" | "pre")
        {
            return 0;
        } else if let Some(grid) = Grid::of(element) {
            return self.add_grid(grid);
        }
        let (mut size, mut runs) = (if element.tag == "img" { PICTURE } else { 0 }, HashMap::<u64, usize>::default());
        for node in &element.children {
            let Node::Element(child) = node else {
                let text = if let Node::Text(text) = node { text.trim().len() } else { 0 };
                self.has_text_since_grid |= text > 0;
                size += text;
                continue;
            };
            // Rows that their tag marks as such may differ in any class.
            let is_item = matches!(child.tag.as_str(), "li" | "article" | "tr");
            let make = if is_item { (child.tag.as_str(), "") } else { signature(child) };
            // Rows with a class of their own may stand in two boxes, as pinned ones do above the rest.
            let place = if make.1.is_empty() { hash((own, make)) } else { hash((outer, &element.tag, make)) };
            let (heading, order) = (self.heading, self.groups.len());
            let inner = self.visit(child, [own, place], in_content || is_content_box(element));
            size += inner;
            if inner > 0 {
                let run = runs.entry(place).and_modify(|run| *run += 1).or_insert(1);
                let group = self.groups.entry(place).or_insert_with(|| Group { heading, order, ..Group::default() });
                group.rows.push(child);
                (group.size, group.longest_run) = (group.size + inner, group.longest_run.max(*run));
            }
        }
        if matches!(element.tag.as_str(), "h1" | "h2" | "h3" | "h4") {
            self.heading = Some(element);
        }
        size
    }

    /// A header, or the frozen columns, may be a table of their own just before the rest.
    fn add_grid(&mut self, grid: Grid<'d>) -> usize {
        let size = grid.size();
        let is_adjacent = !std::mem::take(&mut self.has_text_since_grid);
        let alone = match self.grids.last_mut().filter(|_| is_adjacent) {
            Some((before, _)) => before.join(grid),
            None => Some(grid),
        };
        self.grids.extend(alone.map(|grid| (grid, self.heading)));
        size
    }
}
