//! Controls that no word explains. One that stands where a trigger would is pressed, and known by what it does.

mod trial;

use domloader_core::judge::{self, Candidate, Place, Reason, Verdict};
use domloader_core::list::{Evidence, Link, Side};
use domloader_core::markup::{self, Element};
use domloader_core::outcome::{Kind, StopReason};
use domloader_core::protocol::{Change, ToHost, marks};
use domloader_core::recipe::Target;
use domloader_core::verdict::Lead;

use self::trial::Trial;
use crate::page::controls::{Trigger, signature_of};
use crate::page::element::Live;
use crate::page::probe::Effect;
use crate::page::snapshot::micros_since;
use crate::page::{self, Page};
use crate::runtime::glue;
use crate::runtime::host::{self, log};

/// Probes in vain in one view. The candidates come likeliest first.
const MAX_VAIN_PROBES: usize = 10;

/// What the probes of one page or tab have shown.
#[derive(Default)]
pub struct Probes {
    /// The signatures of the controls that were probed in vain.
    tried: Vec<String>,
    /// Each is about a control that may have had content to give.
    pub doubts: Vec<Lead>,
    /// Those controls.
    doubted: Vec<Target>,
}

pub enum Finding {
    Nothing,
    /// A load-more or a section, of which there may be more to press.
    Extends,
    Pager,
    Tabs {
        from: usize,
        to: usize,
    },
    /// An earlier probe has changed the page, and the rest need it as it was.
    NeedsFreshStart,
}

/// Where probing happens.
pub struct Setting {
    /// That of the tab being visited.
    pub panel: Option<Live>,
    /// Earlier pages were other documents, so a strip that sorts or filters would show their rows as if they were new.
    pub follows_documents: bool,
    /// The page is about to be turned, so only what its rows fold away is of interest.
    pub is_leaving: bool,
}

impl Probes {
    /// Probes the candidates in turn, up to the first that proves to be a trigger.
    pub async fn run(&mut self, page: &mut Page, setting: &Setting) -> Finding {
        let trials = self.trials(page, setting);
        let (is_alone, mut has_lost_rows) = (trials.len() == 1, false);
        for trial in trials.into_iter().take(MAX_VAIN_PROBES.saturating_sub(self.tried.len())) {
            let (control, places) = (trial.control(), &trial.candidate.places);
            let is_likely = !matches!(places[..], [Place::Edge { side: Side::Before, .. }]);
            if is_likely
                && page.snapshot.is_spoiled()
                && (control.is_none() || has_lost_rows && !page.brief.is_borrowed)
            {
                return Finding::NeedsFreshStart;
            }
            let Some(control) = control else { continue };
            let (storage, before) = (glue::copy_storage(), trial.look(page));
            let fellows: Vec<_> = places.iter().map(|place| fellows_of(&control, place)).collect();
            let is_marked = matches!(places[..], [Place::Edge { .. } | Place::Excerpt { .. }]);
            if is_marked {
                glue::mark(control.node(), marks::PRESSED, 0);
            }
            let mut effect = page.probe(&control, &trial.target, false).await;
            // A real click may open the clipboard or a file picker, which must not happen in a person's own tab.
            if effect.is_ignored && is_alone && trial.candidate.ends_the_list() && !page.brief.is_borrowed {
                effect = page.probe(&control, &trial.target, true).await;
            }
            let after = trial.look(page);
            match trial.proof(page, &before, &after, &effect).await {
                Some(_) if page.snapshot.is_spoiled() => {
                    // With the way to more found, those in doubt need not spoil the next try too.
                    self.doubted.drain(..).for_each(|target| host::tell(ToHost::Dud(target)));
                    return Finding::NeedsFreshStart;
                }
                Some((kind, at)) => {
                    page.controls.prove(fellows[at].clone(), kind, &page.brief.rules);
                    return accept(page, &trial, kind, at, &control);
                }
                None => glue::restore_storage(&storage),
            }
            let changes = || before.iter().zip(&after).filter(|(before, after)| before.content != after.content);
            has_lost_rows |= changes().any(|(before, after)| 2 * before.lacked_by(after) > before.content.len());
            self.discard(page, trial, effect, changes().next().is_some());
            if is_marked {
                page.unmark_probed(&control);
            }
        }
        Finding::Nothing
    }

    fn trials(&self, page: &mut Page, setting: &Setting) -> Vec<Trial> {
        let started = glue::now();
        let lists = if setting.is_leaving { Vec::new() } else { page.snapshot.lists(&page.brief.rules) };
        let is_here = |element: &Live| setting.panel.as_ref().is_none_or(|panel| panel.encloses(element));
        let passed_over = page
            .controls
            .judged()
            .iter()
            .filter(|trigger| matches!(trigger.verdict, Verdict::Pass(Reason::Ordinary | Reason::NotNext)));
        // Only so many are looked at, so those that offer something come first.
        let offers = passed_over.clone().filter(|trigger| trigger.control.offers_to_show());
        let offers = offers.scan("", |last, trigger| {
            Some((std::mem::replace(last, trigger.name()) != trigger.name()).then_some(trigger))
        });
        let loose = offers
            .flatten()
            .take(MAX_VAIN_PROBES)
            .chain(passed_over)
            .map(|trigger| trigger.element.refreshed())
            .filter(|element| element.is_visible() && is_here(element));
        let skips = |kind| page.brief.tuning.skip.has(kind);
        let is_wanted = |place: &Place<Live>| match place {
            Place::Edge { side, .. } => {
                !skips(Kind::LoadMore)
                    && !skips(Kind::Pagination)
                    && !setting.is_leaving
                    && (*side == Side::After || setting.panel.is_none())
            }
            Place::Strip { .. } => !skips(Kind::Tab) && !setting.follows_documents && !setting.is_leaving,
            Place::Head { .. } => !skips(Kind::Accordion),
            Place::Excerpt { .. } => !skips(Kind::LoadMore),
        };
        let is_open = |found: &Candidate<Live>| {
            let is_known =
                page.controls.proved_as(&found.element).or(page.controls.taught_as(&found.element)).is_some();
            found.places.iter().all(is_wanted)
                && is_here(&found.element)
                && !is_known
                && !page.obstacles.covers(&found.element)
        };
        let candidates =
            judge::candidates(&lists, loose, &markup::Page { url: &page::url(), rules: &page.brief.rules });
        let trials = candidates
            .into_iter()
            .filter(is_open)
            .map(|found| Trial::of(found, page))
            .filter(|trial| !self.tried.contains(&trial.signature));
        let (ruled_out, mut trials): (Vec<_>, Vec<_>) =
            trials.partition(|trial| page.controls.is_ruled_out(&trial.dud));
        // What a recipe has ruled out stays in it.
        ruled_out.into_iter().for_each(|trial| host::tell(ToHost::Dud(trial.dud)));
        if let Some(known) = trials.iter().position(|trial| page.controls.has_worked(&trial.target)) {
            trials.swap(0, known);
        }
        log!("probe: {} candidates in {} us", trials.len(), micros_since(started));
        trials
    }

    fn discard(&mut self, page: &mut Page, trial: Trial, effect: Effect, has_changed: bool) {
        let was_spoiled = page.snapshot.is_spoiled();
        page.discard_probe(effect.before, has_changed || effect.strayed);
        let has_shown = has_changed || effect.strayed || page.snapshot.is_spoiled() && !was_spoiled;
        let is_at_an_edge = matches!(trial.candidate.places[0], Place::Edge { .. });
        // A script's navigation has to be as likely as a link has to be for a candidate.
        let may_continue = |url: &str| {
            let here = page::url();
            let steps = judge::steps_on(&markup::Page { url: &here, rules: &page.brief.rules }, url);
            steps
                || trial.candidate.control.href.as_deref() == Some(url)
                || trial.candidate.ends_the_list() && !trial.candidate.control.submits() && judge::is_nearby(&here, url)
        };
        match (effect.vetoed, effect.trouble) {
            (Some(attempt), _)
                if is_at_an_edge && !attempt.is_post && !attempt.is_reload && may_continue(&attempt.url) =>
            {
                host::tell(ToHost::Later(Link { url: attempt.url, evidence: Evidence::Place }));
            }
            (_, Some(trouble)) if !has_changed && (trial.candidate.ends_the_list() || !is_at_an_edge) => {
                self.doubts.push(Lead::new(StopReason::Unverified, trouble).at(trial.selector()));
                self.doubted.push(trial.dud);
            }
            // One that did nothing may only have had nothing more to give.
            _ if has_shown || effect.writes => host::tell(ToHost::Dud(trial.dud)),
            _ => {}
        }
        log!("probe: no content came of it");
        self.tried.push(trial.signature);
    }
}

/// The controls that are of whatever kind this one proves to be, with their signatures.
fn fellows_of(control: &Live, place: &Place<Live>) -> Vec<(Live, String)> {
    let fellows = match place {
        Place::Strip { tabs: fellows, .. } | Place::Head { heads: fellows, .. } => fellows.clone(),
        _ => vec![control.clone()],
    };
    fellows.into_iter().map(|fellow| (fellow.clone(), signature_of(&fellow))).collect()
}

fn accept(page: &mut Page, trial: &Trial, kind: Kind, place: usize, control: &Live) -> Finding {
    let (change, finding) = match (&trial.candidate.places[place], kind) {
        (&Place::Strip { marked: from, at: to, .. }, _) => {
            (Change::Tab { from: from as u32, to: to as u32 }, Finding::Tabs { from, to })
        }
        (_, Kind::Pagination) => (Change::Page, Finding::Pager),
        _ => (Change::InPlace, Finding::Extends),
    };
    page.accept_probe(kind, trial.target.clone(), change);
    page.review();
    let is_at_an_edge = matches!(trial.candidate.places[place], Place::Edge { .. });
    let is_it = |trigger: &&Trigger| {
        trigger.element == *control || is_at_an_edge && signature_of(&trigger.element) == trial.signature
    };
    if let Some(Trigger { history, .. }) = page.controls.judged().iter().find(is_it) {
        history.presses.set(1);
        history.proven.set(true);
        history.extends.set(is_at_an_edge);
        // A second press would close a section, or a text, again.
        history.spent.set(!is_at_an_edge && kind != Kind::Tab);
    }
    finding
}
