//! Looking without acting, for a host that shows a person what a run would do and lets them correct it.

use domloader_core::judge::{self, Verdict};
use domloader_core::markup;
use domloader_core::markup::Element;
use domloader_core::outcome::Kind;
use domloader_core::protocol::Start;
use domloader_core::recipe::{Locate, Target};
use js_sys::Array;
use serde::Serialize;
use wasm_bindgen::prelude::*;

use crate::page::Page;
use crate::page::element::Live;
use crate::page::{self, target};
use crate::runtime::{glue, tracker};

/// Judges the page as a run's first look would.
fn look<T>(start: JsValue, read: impl FnOnce(&mut Page) -> T) -> Result<T, JsValue> {
    let mut page = Page::new(serde_wasm_bindgen::from_value::<Start>(start)?);
    glue::set_running(true);
    glue::watch_document();
    tracker::status();
    page.look();
    let found = read(&mut page);
    glue::set_running(false);
    Ok(found)
}

/// For each control that a person can see: its element, whether it would be pressed, and as what kind or why not.
#[wasm_bindgen]
pub fn explain(start: JsValue) -> Result<Array, JsValue> {
    look(start, |page| {
        let row = |element: &Live, is_pressed: bool, words: &str| {
            Array::of3(element.node(), &is_pressed.into(), &words.into())
        };
        let answer = page.find_obstacle().and_then(|found| Some((found.answers.into_iter().next()?, found.kind)));
        let rows: Array = answer.iter().map(|(answer, kind)| row(answer, true, kind.name())).collect();
        let mut controls = Live::all_controls();
        let taught = page.controls.taught.iter().map(|(element, _)| element.clone());
        controls.extend(taught.filter(|element| !controls.contains(element)).collect::<Vec<_>>());
        controls.retain(|control| control.is_drawn() && answer.as_ref().is_none_or(|(answer, _)| answer != control));
        let context = markup::Page { url: &page::url(), rules: &page.brief.rules };
        for control in &controls {
            let judged = page.controls.judged().iter().find(|trigger| trigger.element == *control);
            // Plain links are too many to be worth a word each.
            let unjudged =
                || (control.tag() != "a").then(|| judge::classify(&judge::describe(control, &context), &context));
            match judged.map(|trigger| trigger.verdict).or_else(unjudged) {
                Some(Verdict::Trigger(kind)) if judged.is_some() => {
                    _ = rows.push(&row(control, true, Kind::name(kind)))
                }
                Some(Verdict::Pass(reason)) => _ = rows.push(&row(control, false, reason.text())),
                _ => {}
            }
        }
        rows
    })
}

/// The target by which a recipe finds the control at `element` again; null if pressing it may do harm.
#[wasm_bindgen]
pub fn name_control(start: JsValue, element: web_sys::Element) -> Result<JsValue, JsValue> {
    let target = look(start, |page| {
        let pointed = Live::new(element);
        let mut around = std::iter::once(pointed.clone()).chain(pointed.ancestors()).take(6);
        let controls = Live::all_controls();
        let known = around.find(|at| controls.contains(at));
        let element = known.clone().unwrap_or(pointed);
        let context = markup::Page { url: &page::url(), rules: &page.brief.rules };
        let control = judge::describe(&element, &context);
        if judge::is_harmful(&control, &context) {
            return None;
        }
        // A role and a name find only what the survey takes for a control.
        let by_selector =
            || Target { by: Locate::Css, value: markup::walk::selector(&element), name: None, nth: None, taught: true };
        Some(known.map_or_else(by_selector, |_| Target { taught: true, ..target::name(&element, &control, 0) }))
    })?;
    Ok(target.serialize(&serde_wasm_bindgen::Serializer::json_compatible())?)
}
