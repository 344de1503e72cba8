//! The gate's table, and what it learns.

use domloader_core::effects::{Backstop, Channel, Effect, Gate, Request, Ruling};
use domloader_core::markup::Page;
use domloader_core::outcome::Kind;
use domloader_core::protocol::Voucher;
use domloader_core::rules::Rules;

use crate::{URL, request};

fn ruling(gate: &Gate, request: &Request, act: Kind) -> Ruling {
    gate.rule(&gate.read(request, &Page { url: URL, rules: &Rules::default() }), request.channel, act)
}

#[test]
fn each_act_lets_through_what_it_promises() {
    use Ruling::{Drop, Go, Hold, Refuse};
    let acts =
        [Kind::LoadMore, Kind::Pagination, Kind::InfiniteScroll, Kind::Tab, Kind::Accordion, Kind::Popup, Kind::Cookie];
    for (line, body, expected) in [
        ("GET https://shop.test/api/rows?page=2", "", [Go; 7]),
        ("POST https://shop.test/api/search", "q=spade", [Go; 7]),
        ("POST https://shop.test/api/x", "a=1", [Go, Go, Go, Hold, Hold, Hold, Hold]),
        ("DELETE https://shop.test/api/rows/3", "", [Refuse; 7]),
        ("BEACON https://shop.test/x", "a=1", [Drop; 7]),
        ("POST https://shop.test/collect", "a=1", [Hold; 7]),
        ("POST https://stats.test/collect", "a=1", [Drop; 7]),
        ("POST https://shop.test/api/x", "page=2", [Go, Go, Go, Hold, Hold, Hold, Hold]),
        ("PUT https://shop.test/api/consent", "{}", [Refuse, Refuse, Refuse, Refuse, Refuse, Refuse, Go]),
        ("POST https://shop.test/newsletter/subscribe", "consent=1", [Refuse; 7]),
    ] {
        assert_eq!(acts.map(|act| ruling(&Gate::default(), &request(line, "", body), act)), expected, "{line}");
    }
}

#[test]
fn a_held_request_teaches_the_ruling_on_its_like() {
    let page = Page { url: URL, rules: &Rules::default() };
    let ajax = |body| request("POST https://shop.test/ajax", "", body);
    let mut gate = Gate::default();
    gate.learn(&gate.read(&ajax("action=panel&id=1"), &page), Kind::Tab, true);
    gate.learn(&gate.read(&ajax("action=state&id=1"), &page), Kind::Tab, false);
    let rulings = ["action=panel&id=2", "action=state&id=2", "action=other&id=2"]
        .map(|body| ruling(&gate, &ajax(body), Kind::Tab));
    assert_eq!(rulings, [Ruling::Go, Ruling::Hold, Ruling::Hold]);
    assert_eq!(gate.outcome_of(&gate.read(&ajax("action=state&id=2"), &page)), Some(false));
}

#[test]
fn an_empty_section_or_two_teach_nothing() {
    let mut gate = Gate::default();
    let intent =
        gate.read(&request("POST https://shop.test/ajax", "", "id=1"), &Page { url: URL, rules: &Rules::default() });
    let outcomes = [(); 3].map(|()| (gate.learn(&intent, Kind::Accordion, false), gate.outcome_of(&intent)).1);
    assert_eq!(outcomes, [None, None, Some(false)]);
}

#[test]
fn a_put_that_steps_under_an_unknown_key_is_held() {
    let put = |body| request("PUT https://shop.test/api/towary", "", body);
    let mut gate = Gate::default();
    gate.remember(&gate.read(&put(r#"{"q":"a","strona":1}"#), &Page { url: URL, rules: &Rules::default() }));
    let rulings =
        [r#"{"q":"a","strona":2}"#, r#"{"q":"b","strona":2}"#].map(|body| ruling(&gate, &put(body), Kind::LoadMore));
    assert_eq!(rulings, [Ruling::Hold, Ruling::Refuse]);
}

#[test]
fn what_cannot_be_seen_goes_only_if_its_body_shows_a_read() {
    let hidden = |body| Request { channel: Channel::Hidden, ..request("POST ", "", body) };
    assert_eq!(ruling(&Gate::default(), &hidden(r#"{"query":"{ rows { id } }"}"#), Kind::Tab), Ruling::Go);
    assert_eq!(ruling(&Gate::default(), &hidden(r#"{"id":3}"#), Kind::LoadMore), Ruling::Refuse);
}

#[test]
fn a_word_in_the_pages_own_address_is_its_subject() {
    let rules = Rules::default();
    let effect = |url| request("GET https://shop.test/api/tags/vote", "", "").read(&Page { url, rules: &rules }).effect;
    assert_eq!((effect("https://shop.test/tags/vote"), effect(URL)), (Effect::Read, Effect::Write));
}

#[test]
fn a_rule_file_adds_names() {
    let rules = Rules::parse("[requests]\nchange = ['scrios']\nneutral = ['save-money']").unwrap();
    let effect = |line| request(line, "", "").read(&Page { url: URL, rules: &rules }).effect;
    assert_eq!(effect("GET https://shop.test/post/3/scrios"), Effect::Write);
    assert_eq!(effect("GET https://shop.test/tips/save-money"), Effect::Read);
}

#[test]
fn a_voucher_is_good_for_one_request_and_not_for_long() {
    let mut backstop = Backstop::default();
    let voucher = || Voucher { method: "POST".into(), url: "https://shop.test/a#b".into(), is_own: true };
    backstop.add(voucher(), 0.0);
    let claims = ["PUT https://shop.test/a", "POST https://shop.test/a", "POST https://shop.test/a"];
    assert_eq!(claims.map(|line| backstop.claim(&request(line, "", ""), 5.0).is_some()), [false, true, false]);
    backstop.add(voucher(), 10.0);
    assert!(backstop.claim(&request(claims[1], "", ""), 60_000.0).is_none());
}
