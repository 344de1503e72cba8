//! Reading ahead: once a list's requests step steadily, the next few are sent before the page asks for them.
//!
//! The tracker sends them, and hands each answer to the page when it asks for just that. So the page's own code draws
//! every row, and a wrong guess costs only a request.

use domloader_core::effects::{AllSeries, MOST_AHEAD, Move, Request, Series};
use domloader_core::outcome::Kind;
use domloader_core::rules::Rules;

use crate::runtime::tracker;

/// A server that answers sooner than this gains the run nothing for the guesses that it is sent.
const SLOW_MS: u32 = 40;

#[derive(Default)]
pub struct ReadAhead(AllSeries);

impl ReadAhead {
    /// Takes in a read that an act of this kind has caused. Gives its series and how far to guess, if it is to be.
    pub fn note(
        &mut self,
        request: &Request,
        act: Kind,
        is_throttled: bool,
        rules: &Rules,
    ) -> Option<(&mut Series, usize)> {
        for own in tracker::take_own_requests() {
            self.follow(&own);
        }
        let series = self.follow(request)?;
        if is_throttled {
            series.give_up();
        }
        let is_wanted = act.extends_list() && series.is_steady(act == Kind::LoadMore, rules);
        let window = is_wanted.then(|| window(series, rules))??;
        Some((series, window))
    }

    /// The request's series, if that has moved on by it.
    fn follow(&mut self, request: &Request) -> Option<&mut Series> {
        let (series, moved) = self.0.note(request)?;
        if moved == Move::Restarted {
            tracker::drop_guesses();
        }
        (moved == Move::Onward).then_some(series)
    }
}

/// How many requests may follow the page's own, so that at most three lie past the list's end.
fn window(series: &Series, rules: &Rules) -> Option<usize> {
    let answer = tracker::answer_to(series.previous()?)?;
    let promise = answer.promise(rules);
    if answer.samples.is_empty() || promise.has_more == Some(false) || answer.took < SLOW_MS && !series.has_guessed() {
        return None;
    }
    let left = promise.total.filter(|total| answer.rows > 0 && *total > answer.rows);
    let left = left.map(|total| total.div_ceil(answer.rows).saturating_sub(series.length()));
    Some(match left {
        Some(left) => left,
        None if promise.has_more == Some(true) => MOST_AHEAD,
        // The page's own may be past the end already.
        None => MOST_AHEAD - 1,
    })
}
