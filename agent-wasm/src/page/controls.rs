//! The page's controls, what the judge made of each, and what has been done with them.

use super::window;
use std::cell::Cell;
use std::rc::Rc;

use super::target;
use domloader_core::judge::{self, Control, Reason, Verdict};
use domloader_core::markup;
use domloader_core::markup::Element;
use domloader_core::markup::walk::{attr, before, cell};
use domloader_core::outcome::Kind;
use domloader_core::protocol::Brief;
use domloader_core::recipe::{Plan, Target};
use domloader_core::rules::Rules;
use domloader_core::tuning::Skip;

use super::element::Live;
use super::snapshot::micros_since;
use crate::runtime::glue;
use crate::runtime::host::log;

/// So few that judging them all again costs nothing.
const FEW_CONTROLS: usize = 20;

/// A control that was worth a look.
#[derive(Clone)]
pub struct Trigger {
    pub element: Live,
    pub control: Rc<Control>,
    pub verdict: Verdict,
    /// Shared with the control that takes its place when the page renders it anew.
    pub history: Rc<History>,
    identity: u32,
    /// Its name and the text around it.
    key: u32,
}

#[derive(Default)]
pub struct History {
    pub presses: Cell<u32>,
    /// There is nothing more to get from it.
    pub spent: Cell<bool>,
    /// It has brought content, so its silence later on means the end rather than the wrong kind of click.
    pub proven: Cell<bool>,
    /// It has brought a batch of rows, and not just the rest of a text.
    pub extends: Cell<bool>,
    /// Its last press brought nothing.
    pub missed: Cell<bool>,
    /// Its request failed on every try, or was refused.
    pub has_failed: Cell<bool>,
    /// How much text its panel had just after it opened along with others.
    pub text_when_open: Cell<Option<usize>>,
    pub needs_real_click: Cell<bool>,
    /// It turned out to load the list's next page, whatever it looked like.
    pub turns_page: Cell<bool>,
}

impl Trigger {
    pub fn kind(&self) -> Option<Kind> {
        match self.verdict {
            Verdict::Trigger(_) if self.history.turns_page.get() => Some(Kind::Pagination),
            Verdict::Trigger(kind) => Some(kind),
            Verdict::Pass(_) => None,
        }
    }

    /// `element` in the part of `original`.
    pub fn standing_in(original: &Self, element: Live) -> Self {
        Self { element, ..original.clone() }
    }

    /// The panel that it names.
    pub fn panel(&self) -> Option<Live> {
        self.element.by_id(self.element.attr("aria-controls")?)
    }

    /// How much text that has at this moment.
    pub fn panel_text(&self) -> Option<usize> {
        Some(self.panel()?.node().text_content()?.len())
    }

    pub fn name(&self) -> &str {
        &self.control.name
    }
}

#[derive(Default)]
pub struct Controls {
    /// In reading order.
    judged: Vec<Trigger>,
    /// By identity: whether an element may be among them.
    is_known: Vec<bool>,
    /// The histories of pressed controls that left the document, by key.
    orphans: Vec<(u32, Rc<History>)>,
    /// Controls that a person pointed at, and as what.
    pub taught: Vec<(Live, Kind)>,
    /// The makes of control that are not pressed, because one only tried to change something.
    shunned: Vec<(Kind, String)>,
    /// Controls that a probe has proved, each with what its like would be known by if the page rendered it anew.
    proved: Vec<(Live, String, Kind)>,
    plan: Plan,
    skip: Skip,
    judged_at: u32,
    /// The survey at which taught controls were last looked up.
    taught_at: u32,
}

impl Controls {
    pub fn new(brief: &Brief) -> Self {
        Self { skip: brief.tuning.skip, plan: brief.plan.clone().unwrap_or_default(), ..Self::default() }
    }

    /// Judges the controls that are new or changed. Where rows are `recycled`, a node may now be another control.
    pub fn update(&mut self, rules: &Rules, recycled: bool) {
        let started = glue::now();
        let found = Live::all(glue::take_finds("controls"));
        let (url, count) = (window::url(), found.len());
        let context = markup::Page { url: &url, rules };
        let gone: Vec<_> = self.judged.extract_if(.., |trigger| !trigger.element.is_connected()).collect();
        gone.into_iter().for_each(|trigger| self.orphan(trigger));
        for element in found {
            let identity = glue::identity_of(element.node());
            let is_known = self.is_known.get(identity as usize).is_some_and(|known| *known);
            let earlier =
                is_known.then(|| self.judged.iter().position(|trigger| trigger.identity == identity)).flatten();
            match earlier {
                Some(index) => self.judge_again(index, &context, recycled),
                None if judge::worth_a_look(&element, &context)
                    || self.taught_as(&element).or_else(|| self.proved_as(&element)).is_some() =>
                {
                    self.add(element, &context)
                }
                None => {}
            }
        }
        if count > 0 {
            log!("probe: {count} controls in {} us", micros_since(started));
        }
    }

    /// Judges every control again: a verdict also depends on the control's surroundings.
    pub fn review(&mut self, rules: &Rules, generation: u32) {
        if std::mem::replace(&mut self.judged_at, generation) == generation {
            return;
        }
        let url = window::url();
        for index in 0..self.judged.len() {
            // What a page does around a control can enable it, or make it a pager's next number, but little else.
            let trigger = &self.judged[index];
            let may_change = matches!(
                trigger.verdict,
                Verdict::Trigger(_) | Verdict::Pass(Reason::Disabled | Reason::AlreadyOpen | Reason::NotNext)
            );
            if may_change || trigger.name().len() <= 4 || self.judged.len() < FEW_CONTROLS {
                self.judge_again(index, &markup::Page { url: &url, rules }, false);
            }
        }
    }

    /// Notes that everything has just been judged.
    pub fn mark_reviewed(&mut self, generation: u32) {
        self.judged_at = generation;
    }

    fn verdict_on(&self, element: &Live, context: &markup::Page) -> (Rc<Control>, Verdict) {
        let control = judge::describe(element, context);
        let verdict = match self.taught_as(element).or_else(|| self.proved_as(element)) {
            Some(_) if control.disabled => Verdict::Pass(Reason::Disabled),
            Some(Kind::Accordion) if self.taught_as(element).is_none() && judge::shows_its_panel(element) => {
                Verdict::Pass(Reason::AlreadyOpen)
            }
            Some(kind) if !judge::is_harmful(&control, context) => Verdict::Trigger(kind),
            _ => judge::classify(&control, context),
        };
        let is_shunned = |(kind, make): &(Kind, String)| {
            verdict == Verdict::Trigger(*kind) && *make == make_of(element, &control, *kind)
        };
        let verdict = if self.shunned.iter().any(is_shunned) { Verdict::Pass(Reason::Harmful) } else { verdict };
        (Rc::new(control), verdict)
    }

    /// Has this control and its like passed over from now on.
    pub fn shun(&mut self, trigger: &Trigger, rules: &Rules) {
        let Verdict::Trigger(kind) = trigger.verdict else { return };
        self.shunned.push((kind, make_of(&trigger.element, &trigger.control, kind)));
        let url = window::url();
        (0..self.judged.len()).for_each(|index| self.judge_again(index, &markup::Page { url: &url, rules }, false));
    }

    pub fn taught_as(&self, element: &Live) -> Option<Kind> {
        self.taught.iter().find(|(taught, _)| taught == element).map(|(_, kind)| *kind)
    }

    /// Has `element` taken for a trigger of `kind`, unless it is harmful.
    pub fn teach(&mut self, element: Live, kind: Kind, rules: &Rules) {
        if self.taught_as(&element).is_some() {
            return;
        }
        self.taught.push((element.clone(), kind));
        self.judged.retain(|trigger| trigger.element != element);
        self.add(element, &markup::Page { url: &window::url(), rules });
    }

    /// The judge would pass a recipe's taught controls over, so they are looked up whenever the page has changed.
    pub fn find_taught(&mut self, rules: &Rules, generation: u32) {
        if std::mem::replace(&mut self.taught_at, generation) == generation {
            return;
        }
        let taught: Vec<_> = self.taught_acts().map(|(kind, target)| (kind, target.clone())).collect();
        self.taught.retain(|(element, _)| element.is_connected());
        for (kind, target) in taught {
            for element in target::locate(&target, rules).into_iter().filter(Element::is_visible) {
                self.teach(element, kind, rules);
            }
        }
    }

    fn taught_acts(&self) -> impl Iterator<Item = (Kind, &Target)> {
        self.plan.acts.iter().filter_map(|act| Some((act.kind, act.target.as_ref().filter(|target| target.taught)?)))
    }

    pub fn proved_as(&self, element: &Live) -> Option<Kind> {
        let signature = std::cell::LazyCell::new(|| signature_of(element));
        let is_it = |(proved, known, _): &&(Live, String, Kind)| {
            proved == element || proved.tag() == element.tag() && *known == *signature
        };
        self.proved.iter().find(is_it).map(|(.., kind)| *kind)
    }

    /// Has these elements, with the signatures that they had before the probe, taken for triggers of `kind`.
    pub fn prove(&mut self, elements: Vec<(Live, String)>, kind: Kind, rules: &Rules) {
        self.proved.extend(elements.iter().cloned().map(|(element, signature)| (element, signature, kind)));
        let context = markup::Page { url: &window::url(), rules };
        (0..self.judged.len()).for_each(|index| self.judge_again(index, &context, false));
        for (element, _) in elements.into_iter().filter(|(element, _)| element.is_connected()) {
            if self.judged.iter().all(|trigger| trigger.element != element) {
                self.add(element, &context);
            }
        }
    }

    pub fn target_of(&self, trigger: &Trigger) -> Target {
        let taught =
            self.taught_as(&trigger.element).and_then(|kind| self.taught_acts().find(|(taught, _)| *taught == kind));
        taught.map_or_else(|| self.name(&trigger.element, &trigger.control), |(_, target)| target.clone())
    }

    pub fn name(&self, element: &Live, control: &Control) -> Target {
        let identity = glue::identity_of(element.node());
        let earlier = self.judged.iter().take_while(|other| other.identity != identity);
        let nth = earlier.filter(|other| other.name() == control.name && other.control.role == control.role).count();
        target::name(element, control, nth as u32)
    }

    /// A dud is still pressed, since it may work today. What is spared is the waiting and the second try.
    pub fn is_known_dud(&self, trigger: &Trigger) -> bool {
        !self.plan.duds.is_empty() && self.is_ruled_out(&self.target_of(trigger))
    }

    pub fn is_ruled_out(&self, target: &Target) -> bool {
        self.plan.duds.iter().any(|dud| dud.is_like(target))
    }

    /// Whether the recipe says that it worked before.
    pub fn has_worked(&self, target: &Target) -> bool {
        self.plan.acts.iter().filter_map(|act| act.target.as_ref()).any(|known| known.is_like(target))
    }

    fn add(&mut self, element: Live, context: &markup::Page) {
        let (control, verdict) = self.verdict_on(&element, context);
        if let Verdict::Pass(reason) = verdict {
            log!("passed over {:?}: {}", control.name.chars().take(60).collect::<String>(), reason.text());
        }
        let key = key_of(&element, &control, verdict);
        let (identity, history) = (glue::identity_of(element.node()), self.adopt(key));
        self.is_known.resize(self.is_known.len().max(identity as usize + 1), false);
        self.is_known[identity as usize] = true;
        let is_before = |other: &Trigger| glue::precedes(other.element.node(), element.node());
        let is_last = self.judged.last().is_none_or(is_before);
        let place = if is_last { self.judged.len() } else { self.judged.partition_point(is_before) };
        self.judged.insert(place, Trigger { element, control, verdict, history, identity, key });
    }

    fn judge_again(&mut self, index: usize, context: &markup::Page, recycled: bool) {
        let element = self.judged[index].element.refreshed();
        let (control, verdict) = self.verdict_on(&element, context);
        let mut trigger = Trigger { element, control, verdict, ..self.judged[index].clone() };
        let became_trigger = self.judged[index].kind().is_none() && trigger.history.presses.get() == 0;
        if (recycled || became_trigger) && trigger.kind().is_some() {
            trigger.key = key_of(&trigger.element, &trigger.control, verdict);
            if trigger.key != self.judged[index].key {
                self.orphan(self.judged[index].clone());
                trigger.history = self.adopt(trigger.key);
            }
        }
        self.judged[index] = trigger;
    }

    fn orphan(&mut self, trigger: Trigger) {
        if trigger.history.presses.get() > 0 || trigger.history.spent.get() {
            self.orphans.push((trigger.key, trigger.history));
        }
    }

    fn adopt(&mut self, key: u32) -> Rc<History> {
        let found = self.orphans.iter().position(|(orphan, _)| *orphan == key);
        found.map_or_else(Rc::default, |index| self.orphans.remove(index).1)
    }

    /// Another page or tab is showing, where the same controls may hold other content. A tab leaves those outside its
    /// `panel` as they were.
    pub fn start_afresh(&mut self, panel: Option<&Live>) {
        self.orphans.clear();
        let is_afresh = |trigger: &&Trigger| {
            let is_rewritten = || {
                trigger.kind().is_some() && key_of(&trigger.element, &trigger.control, trigger.verdict) != trigger.key
            };
            trigger.kind() != Some(Kind::Pagination)
                && panel.is_none_or(|panel| {
                    panel.encloses(&trigger.element) || trigger.kind() == Some(Kind::Tab) || is_rewritten()
                })
        };
        for trigger in self.judged.iter().filter(is_afresh) {
            trigger.history.presses.set(0);
            trigger.history.spent.set(false);
            trigger.history.extends.set(false);
        }
    }

    /// Whether a load-more has brought rows in this view.
    pub fn has_extended(&self) -> bool {
        let mut histories =
            self.judged.iter().map(|trigger| &trigger.history).chain(self.orphans.iter().map(|(_, history)| history));
        histories.any(|history| history.extends.get())
    }

    pub fn judged(&self) -> &[Trigger] {
        &self.judged
    }

    /// Those that are inside an element.
    pub fn within<'a>(&'a self, part: &'a Live) -> impl Iterator<Item = &'a Trigger> {
        let start = self.judged.partition_point(|other| glue::precedes(other.element.node(), part.node()));
        self.judged[start..].iter().take_while(|inner| part.encloses(&inner.element))
    }

    /// The triggers of one kind that are not spent, seen or not. Of a control within a control, only the inner.
    pub fn unspent(&self, kind: Kind) -> impl Iterator<Item = &Trigger> {
        let wraps = move |outer: &Trigger, inner: &Trigger| {
            inner.kind() == Some(kind) && outer.name() == inner.name() && outer.element.encloses(&inner.element)
        };
        self.judged.iter().enumerate().filter_map(move |(index, trigger)| {
            let is_due = trigger.kind() == Some(kind) && !trigger.history.spent.get();
            (is_due && !self.skip.has(kind) && !self.judged.get(index + 1).is_some_and(|next| wraps(trigger, next)))
                .then_some(trigger)
        })
    }

    /// Those of `unspent` that a person could press now.
    pub fn due(&self, kind: Kind) -> impl Iterator<Item = &Trigger> {
        self.unspent(kind).filter(|trigger| trigger.element.is_visible())
    }

    /// The control that has this history now, judged afresh.
    pub fn successor(&mut self, history: &Rc<History>, rules: &Rules) -> Option<Trigger> {
        let index = self.judged.iter().position(|trigger| Rc::ptr_eq(&trigger.history, history))?;
        self.judge_again(index, &markup::Page { url: &window::url(), rules }, false);
        Some(self.judged[index].clone()).filter(|trigger| trigger.element.is_visible())
    }
}

/// What tells a control from its neighbours, whichever node it is.
pub fn signature_of(element: &Live) -> String {
    let element = element.refreshed();
    let mut name = element.text(60) + attr(&element, "aria-label");
    name.retain(|letter| !letter.is_ascii_digit());
    let place = if name.is_empty() { before(&cell(&element)).take(12).count() } else { 0 };
    let parent = element
        .parent()
        .map(|parent| format!("{} {}", parent.tag(), attr(&parent, "class").split(' ').next().unwrap_or_default()));
    format!("{} > {name} {place}", parent.unwrap_or_default())
}

/// What a control has in common with those that probably do the same.
fn make_of(element: &Live, control: &Control, kind: Kind) -> String {
    match kind {
        Kind::Tab => judge::tab_list(element).map(|list| list.text(200)).unwrap_or_default(),
        Kind::Accordion => format!("{} {}", element.tag(), element.attr("class").unwrap_or_default()),
        _ => control.name.replace(|letter: char| letter.is_ascii_digit(), ""),
    }
}

/// What stays the same when a page renders a control anew. Counts change in a load-more, but tell sections apart.
fn key_of(element: &Live, control: &Control, verdict: Verdict) -> u32 {
    let Verdict::Trigger(kind) = verdict else { return 0 };
    let own = element.chars();
    let context = element.ancestors().take(6).find(|ancestor| ancestor.chars() > own + 20).map(|row| row.text(60));
    let bytes = control.name.bytes().chain(context.unwrap_or_default().into_bytes());
    bytes
        .filter(|byte| kind == Kind::Accordion || !byte.is_ascii_digit())
        .fold(1, |key: u32, byte| key.wrapping_mul(31).wrapping_add(byte.into()))
}
