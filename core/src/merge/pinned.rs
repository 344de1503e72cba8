//! What stays on screen while a virtual list moves: sticky headings, and the panes of a grid with frozen parts.

use foldhash::HashSet;

use super::item::{self, Item};
use super::kept::{Children, Fate, entry_of};
use super::places::MEASURED;
use super::window;

/// A grid frozen on all four sides has this many panes.
const MAX_PANES: usize = 9;
/// The fewest rows that make a pane's content a list.
const MIN_WINDOW: usize = 5;

/// Whether siblings that look like rows are the panes of one grid: they all stay, and a longer list moves inside one.
pub fn are_panes(were_panes: bool, old: &[Item], new: &[Item]) -> bool {
    let rows = || new.iter().filter(|item| item.row);
    let count = rows().count();
    let stays = |item: &Item, others| form_among(others, item).is_some();
    if !(1..=MAX_PANES).contains(&count)
        || !rows().all(|now| stays(now, old))
        || old.iter().any(|was| was.row && !stays(was, new))
    {
        return false;
    }
    // In a pool of rows, content passes from one node to another.
    let was_passed = |now: &Item| {
        let is_same = |was: &Item| was.gist.content == now.gist.content;
        old.iter().any(is_same) && !form_among(old, now).is_some_and(is_same)
    };
    let least = MIN_WINDOW.max(count + 1);
    were_panes || !rows().any(was_passed) && rows().any(|now| holds_window(old, now, least))
}

/// The same node in another view.
fn form_among<'a>(others: &'a [Item], item: &Item) -> Option<&'a Item> {
    others.iter().find(|other| other.identity().is_some() && other.identity() == item.identity())
}

/// Whether `now`, a node that is also among `old`, holds a list that changed and whose rows are placed or overlap.
fn holds_window(old: &[Item], now: &Item, least: usize) -> bool {
    let was = form_among(old, now).filter(|was| was.gist.content != now.gist.content).and_then(Item::element);
    let Some((was, now)) = was.zip(now.element()) else { return false };
    let (old, new) = (item::items(was), item::items(now));
    let rows = || new.iter().filter(|item| item.row);
    if rows().count() < least {
        return new.iter().any(|child| child.gist.elements as usize > least && holds_window(&old, child, least));
    }
    let are_placed = rows().all(|row| row.places.on[..MEASURED].iter().any(Option::is_some));
    let first = rows().next().map(|row| row.gist.content);
    let mut before = old.iter().filter(|item| item.row).map(|row| Some(row.gist.content)).skip(1);
    are_placed || before.any(|content| content == first) && window::are_distinct(&new)
}

/// Gives sticky rows the entries that hold them. A heading stays long after the rows around it have gone, and comes
/// back before they do.
pub fn place_sticky(children: &Children, new: &[Item], fates: &mut [Option<Fate>]) {
    let entries = &children.entries;
    let is_sticky = |item: &Item| item.places.is_sticky && item.gist.size > 0;
    if !new.iter().any(is_sticky) && !children.live.iter().any(|&at| is_sticky(&entries[at].item)) {
        return;
    }
    let mut claimed: HashSet<usize> = fates.iter().filter_map(entry_of).collect();
    let last_known = claimed.iter().max().map(|&at| at + 1);
    let mut floor = 0;
    for at in window::visual_order(new) {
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
