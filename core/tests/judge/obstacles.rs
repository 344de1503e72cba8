//! A row of the table is `obstacle or wall | kind or none | the answers in order, or - | HTML`. `[Label]` is a button.

use domloader_core::judge::{self};
use domloader_core::markup::Parsed;
use domloader_core::markup::{Element, Page};
use domloader_core::rules::Rules;

use super::{URL, marked, parse, rows};

#[test]
fn obstacles_are_answered_sharing_least() {
    let page = Page { url: URL, rules: &Rules::default() };
    let mut wrong = Vec::new();
    for row in rows(include_str!("obstacles.txt")) {
        let document = parse(&row[3].replace('[', " <button>").replace(']', "</button> "), URL);
        let controls: Vec<_> = Parsed::root(&document).all().filter(Parsed::is_control).collect();
        let judge = if row[0] == "wall" { judge::wall } else { judge::obstacle };
        let found = judge(&marked(&document), &controls, &page);
        let name = |&index: &usize| controls[index].attr("id").map_or_else(|| controls[index].text(80), str::to_owned);
        let answers: Vec<_> = found.iter().flat_map(|found| &found.answers).map(name).collect();
        let answers = if answers.is_empty() { "-".to_owned() } else { answers.join(" > ") };
        let kind = found.map_or("none", |found| found.kind.name());
        if [kind, &answers] != row[1..3] {
            wrong.push(format!("{kind} | {answers}, for {}", row.join(" | ")));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn accepting_all_is_named_apart() {
    let document = parse("<div x>We use cookies <button>Accept all</button><button>Reject</button></div>", URL);
    let controls: Vec<_> = Parsed::root(&document).all().filter(Parsed::is_control).collect();
    let found = judge::obstacle(&marked(&document), &controls, &Page { url: URL, rules: &Rules::default() }).unwrap();
    assert_eq!((found.answers, found.accept), (vec![1, 0], Some(0)));
}
