//! Which requests are guessed from those before them.

use domloader_core::effects::{AllSeries, Move};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

/// What is guessed after the last of these paths, each of which may have a body after a space.
fn guessed_after(paths: &[&str]) -> Vec<String> {
    let (mut all, mut guesses) = (AllSeries::default(), Vec::new());
    for path in paths {
        let (path, body) = path.split_once(' ').unwrap_or((path, "-"));
        guesses.clear();
        if let Some((series, Move::Onward)) =
            all.note(&request(&format!("GET https://shop1.test:8080{path}"), "-", body))
            && series.is_steady(false, &Rules::default())
        {
            guesses.extend(std::iter::from_fn(|| series.guess(2)));
        }
    }
    let spelled =
        |guess: &Request| format!("{} {}", guess.url.strip_prefix("https://shop1.test:8080").unwrap(), guess.body);
    guesses.iter().map(|guess| spelled(guess).trim().into()).collect()
}

#[test]
fn a_step_is_carried_on_wherever_it_stands() {
    assert_eq!(guessed_after(&["/v2/p/08.json", "/v2/p/09.json"]), ["/v2/p/10.json", "/v2/p/11.json"]);
    assert_eq!(guessed_after(&["/a?q=%228%22", "/a?q=%229%22"])[0], "/a?q=%2210%22");
    assert_eq!(guessed_after(&["/a?start=0&draw=1&_=977", "/a?start=25&draw=2&_=978"])[0], "/a?start=50&draw=3&_=979");
    assert_eq!(guessed_after(&[r#"/a {"n":20,"page":1}"#, r#"/a {"n":20,"page":2}"#])[1], r#"/a {"n":20,"page":4}"#);
}

#[test]
fn nothing_is_guessed_twice() {
    assert_eq!(guessed_after(&["/a?p=1", "/a?p=2", "/a?p=3"]), ["/a?p=5"]);
    assert!(guessed_after(&["/a?p=1", "/a?p=2", "/a?p=2"]).is_empty());
}

#[test]
fn cursors_nonces_and_serial_numbers_are_left_alone() {
    for paths in [
        ["/a?after=Y3Vyc29y1", "/a?after=bmV4dA2"],
        ["/a?after=48213", "/a?after=48260"],
        ["/a?page=1&_=1700000000000", "/a?page=2&_=1700000000412"],
        ["/a?page=1&nonce=a1f", "/a?page=2&nonce=7c0"],
        ["/next?_=41", "/next?_=42"],
    ] {
        assert_eq!(guessed_after(&paths), [""; 0]);
    }
}

#[test]
fn a_wrong_guess_is_the_last_but_another_list_starts_afresh() {
    assert!(guessed_after(&["/a?p=1", "/a?p=2", "/a?p=9", "/a?p=10", "/a?p=11"]).is_empty());
    assert_eq!(guessed_after(&["/a?p=1", "/a?p=2", "/a?p=3", "/a?p=1", "/a?p=2"]), ["/a?p=3", "/a?p=4"]);
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn only_the_number_changes(around in "[a-zé%=&{\":]{0,8}", start in 0..5000_u32, step in 1..2000_u32) {
        let path = |turn: u32| format!("/a?x={around}é&offset={}&y={around}", start + turn * step);
        let guessed = guessed_after(&[&path(0), &path(1), &path(2)]);
        prop_assert_eq!(guessed.last(), Some(&path(4)));
    }
}
