//! The agent against Chrome's DOM, with this test as its host: `scripts/test` runs it with wasm-bindgen-test.
#![cfg(target_arch = "wasm32")]

use domloader_agent::inspect::{explain, name_control};
use domloader_core::protocol::{Brief, Start, ToAgent};
use domloader_core::tuning::Tuning;
use js_sys::{Array, JSON};
use serde::Serialize;
use wasm_bindgen::prelude::*;
use wasm_bindgen_test::{wasm_bindgen_test, wasm_bindgen_test_configure};

wasm_bindgen_test_configure!(run_in_browser);

#[wasm_bindgen(module = "/tests/stage.js")]
extern "C" {
    async fn stage(html: &str, receive: &JsValue, wake: &JsValue);
    async fn run(start: JsValue) -> JsValue;
    fn find(selector: &str) -> web_sys::Element;
}

const ROWS: &str = "<li>A brass plane with a rosewood handle, hardly used</li><li>A set of six chisels in a canvas roll</li>\
                    <li>A folding rule of boxwood, marked in inches</li>";

async fn show(html: &str) {
    let receive = Closure::<dyn Fn(JsValue)>::new(|message| domloader_agent::receive(message).unwrap()).into_js_value();
    stage(html, &receive, &Closure::<dyn Fn()>::new(domloader_agent::wake).into_js_value()).await;
}

fn start(tuning: Tuning) -> Start {
    Start {
        brief: Brief { tuning, ..Brief::default() },
        site: "127.0.0.1".into(),
        turned: 0,
        is_next_page: false,
        is_rewinding: false,
        answered: Vec::new(),
        refresh: None,
        may_hurry: true,
    }
}

fn js(value: &impl Serialize) -> JsValue {
    value.serialize(&serde_wasm_bindgen::Serializer::json_compatible()).unwrap()
}

/// Each control's id, with its kind or the reason to pass it over.
fn verdicts() -> Vec<String> {
    let describe =
        |row: Array| format!("{}: {}", web_sys::Element::from(row.get(0)).id(), row.get(2).as_string().unwrap());
    explain(js(&start(Tuning::DEFAULT))).unwrap().iter().map(|row| describe(row.into())).collect()
}

fn target_of(selector: &str) -> String {
    JSON::stringify(&name_control(js(&start(Tuning::DEFAULT)), find(selector)).unwrap()).unwrap().into()
}

/// Runs the tree, and gives all that the agent said.
async fn gather(tuning: Tuning) -> String {
    run(js(&ToAgent::Start(Box::new(start(tuning))))).await.as_string().unwrap()
}

/// A list whose button adds a row, `batches` times.
fn growing(batches: u32) -> String {
    format!(
        r#"<ul id="list">{ROWS}</ul><button type="button" onclick="const n = list.children.length - 2;
           list.insertAdjacentHTML('beforeend', `<li>Batch ${{n}}</li>`); if (n === {batches}) this.remove()">Load more</button>"#
    )
}

#[wasm_bindgen_test]
async fn only_controls_that_show_are_judged() {
    show(&format!(r#"<ul>{ROWS}</ul><button id="more">Load more</button><button hidden>Show more</button><button id="buy">Buy now</button>"#)).await;
    assert_eq!(verdicts(), ["more: load_more", "buy: it may buy, delete, send or sign out"]);
}

#[wasm_bindgen_test]
async fn controls_are_found_by_their_cursor_and_in_shadow_roots() {
    show(&format!(
        r#"<ul>{ROWS}</ul><div id="bare" style="cursor: pointer"><span>Load more</span></div>
           <div><template shadowrootmode="open"><details><summary id="inner">Delivery</summary>By post</details></template></div>"#
    ))
    .await;
    assert_eq!(verdicts(), ["bare: load_more", "inner: accordion"]);
}

#[wasm_bindgen_test]
async fn a_control_is_named_by_role_and_anything_else_by_selector() {
    show(r#"<button><b id="word">Abracadabra</b></button><div id="box"><p>One</p><p>Two</p></div><button id="harm">Delete</button>"#).await;
    assert_eq!(target_of("#word"), r#"{"type":"role","value":"button","name":"Abracadabra","nth":0,"taught":true}"#);
    assert_eq!(target_of("#box p + p"), r##"{"type":"css","value":"#box > p:nth-of-type(2)","taught":true}"##);
    assert_eq!(target_of("#harm"), "null");
}

#[wasm_bindgen_test]
async fn load_more_is_pressed_until_it_goes_and_each_row_is_sent_once() {
    show(&growing(3)).await;
    let said = gather(Tuning::DEFAULT).await;
    assert_eq!(find("#list").child_element_count(), 6);
    assert_eq!((said.matches(r#""Batch 2""#).count(), said.matches(r#""worked""#).count()), (1, 3));
    assert!(!said.contains(r#"{"short""#));
}

#[wasm_bindgen_test]
async fn a_cap_is_reported_only_if_more_remains() {
    for (batches, is_short) in [(2, false), (3, true)] {
        show(&growing(batches)).await;
        let said = gather(Tuning { max_click_cycles: 2, ..Tuning::DEFAULT }).await;
        assert_eq!(said.contains(r#""reason":"max_click_cycles""#), is_short);
    }
}
