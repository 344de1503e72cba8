//! What stays on screen while a virtual list moves: sticky headings, and the panes of a grid with frozen parts.

use foldhash::HashSet;

use crate::merge::tree::order::visual_order;
use crate::merge::tree::places::MEASURED;
use crate::merge::tree::{Children, Fate, Item, are_distinct, entry_of, rows};

/// A grid frozen on all four sides has this many panes.
const MAX_PANES: usize = 9;
/// The fewest rows that make a pane's content a list.
const MIN_WINDOW: usize = 5;

/// Whether siblings that look like rows are the panes of one grid: they all stay, and a longer list moves inside one.
pub fn are_panes(were_panes: bool, old: &[Item], new: &[Item]) -> bool {
    let count = rows(new).count();
    let stays = |item: &Item, others| form_among(others, item).is_some();
    if !(1..=MAX_PANES).contains(&count)
        || !rows(new).all(|now| stays(now, old))
        || !rows(old).all(|was| stays(was, new))
    {
        return false;
    }
    // In a pool of rows, content passes from one node to another.
    let was_passed = |now: &Item| {
        let is_same = |was: &Item| was.content == now.content;
        old.iter().any(is_same) && !form_among(old, now).is_some_and(is_same)
    };
    let least = MIN_WINDOW.max(count + 1);
    were_panes || !rows(new).any(was_passed) && rows(new).any(|now| holds_window(old, now, least))
}

/// The same node in another view.
fn form_among<'a>(others: &'a [Item], item: &Item) -> Option<&'a Item> {
    others.iter().find(|other| other.identity().is_some() && other.identity() == item.identity())
}

/// Whether `now`, a node that is also among `old`, holds a list that changed and whose rows are placed or overlap.
fn holds_window(old: &[Item], now: &Item, least: usize) -> bool {
    let was = form_among(old, now).filter(|was| was.content != now.content);
    let Some((old, new)) = was.map(|was| (was.children(), now.children())) else { return false };
    if rows(&new).count() < least {
        return new.iter().any(|child| child.elements as usize > least && holds_window(&old, child, least));
    }
    let are_placed = rows(&new).all(|row| row.places.on[..MEASURED].iter().any(Option::is_some));
    let first = rows(&new).next().map(|row| row.content);
    let mut before = rows(&old).map(|row| Some(row.content)).skip(1);
    are_placed || before.any(|content| content == first) && are_distinct(rows(&new))
}

/// Gives sticky rows the entries that hold them. A heading stays long after the rows around it have gone, and comes
/// back before they do.
pub fn place_sticky(children: &Children, new: &[Item], fates: &mut [Option<Fate>]) {
    let entries = &children.entries;
    let is_sticky = |item: &Item| item.places.is_sticky && item.size > 0;
    if !new.iter().any(is_sticky) && !children.live.iter().any(|&at| is_sticky(&entries[at].item)) {
        return;
    }
    let mut claimed: HashSet<usize> = fates.iter().filter_map(entry_of).collect();
    let last_known = claimed.iter().max().map(|&at| at + 1);
    let mut floor = 0;
    for at in visual_order(new) {
        let item = &new[at];
        let shows = |&entry: &usize| !claimed.contains(&entry) && !entries[entry].sealed && entries[entry].shows(item);
        let mut live = children.live.iter().copied().filter(shows);
        let found = match fates[at] {
            None if is_sticky(item) => live.next().or_else(|| {
                last_known.filter(|_| children.times_held(item) > 0).and_then(|end| (floor..end).rev().find(shows))
            }),
            Some(Fate::Before(_)) if !is_sticky(item) => live.find(|&entry| is_sticky(&entries[entry].item)),
            _ => None,
        };
        claimed.extend(found);
        fates[at] = found.map(Fate::Continues).or(fates[at]);
        match &mut fates[at] {
            Some(Fate::Continues(entry)) => floor = *entry + 1,
            // A heading has no place, so the rows that follow it were placed as if it were not there.
            Some(Fate::Before(entry)) if *entry + 1 == floor && is_sticky(&entries[*entry].item) => *entry = floor,
            _ => {}
        }
    }
}
