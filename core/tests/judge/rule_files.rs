use domloader_core::judge::{self, FrameRole};
use domloader_core::markup::Page;
use domloader_core::rules::Rules;
use proptest::prelude::*;

use super::{URL, marked, parse};

const FILE: &str = r##"
[words]
load_more = ["Tuilleadh"]
harm = "scrios*"

[frames]
noise = ["https://Promo.test/banner/"]

[[platform]]
name = "Ours"
container = "#ours"
reject = [".no", "[data-x='a,b']"]
"##;

fn triggers(label: &str, rules: &Rules) -> usize {
    let document = parse(&format!("<button>{label}</button>"), URL);
    let judged =
        domloader_core::triage::judged(&domloader_core::markup::Parsed::root(&document), &Page { url: URL, rules });
    judged.iter().filter(|(.., verdict)| matches!(verdict, domloader_core::judge::Verdict::Trigger(_))).count()
}

#[test]
fn a_file_adds_to_the_built_in_rules() {
    let sent = serde_json::to_string(&Rules::parse(FILE).unwrap()).unwrap();
    assert!(sent.len() < 300, "only the additions travel: {sent}");
    let rules: Rules = serde_json::from_str(&sent).unwrap();

    assert_eq!(triggers("TUILLEADH!", &Rules::default()), 0);
    assert_eq!(["TUILLEADH!", "Load more", "Scriosadh tuilleadh"].map(|label| triggers(label, &rules)), [1, 1, 0]);
    let frame = parse("<iframe x src=https://www.promo.test/banner/1>", URL);
    assert_eq!(judge::frame_role(&marked(&frame), &Page { url: URL, rules: &rules }), FrameRole::Noise);
    let first = rules.platforms().next().unwrap();
    assert_eq!((first.name, first.reject, first.accept), ("Ours", ".no,[data-x='a,b']", ""));
    assert!(rules.platforms().any(|platform| platform.name == "OneTrust"));
}

#[test]
fn a_file_adds_to_the_words_of_addresses_and_blocks() {
    let file = "[addresses]\ncursor = 'tar'\n[notes]\nchallenge = 'an duine thú'\n[literals]\nchallenge_id = 'Geata'";
    let judged = |rules: &Rules| {
        let is_block = |html| domloader_core::triage::block(200, &parse(html, URL), rules).is_some();
        let stays = judge::stays_in_list(&Page { url: "https://a.test/l?tar=ab", rules }, "https://a.test/l?tar=cd");
        [stays, is_block("<h1>An duine thú?</h1>"), is_block("<div id=Geata>"), is_block("<div id=geata>")]
    };
    assert_eq!(judged(&Rules::default()), [false; 4]);
    assert_eq!(judged(&Rules::parse(file).unwrap()), [true, true, true, false]);
}

#[test]
fn a_file_saved_on_windows_or_typed_in_capitals_is_the_same() {
    let saved = format!(
        "\u{feff}{}",
        FILE.replace('\n', "\r\n").replace("[words]", "[Words]").replace("load_more", "LOAD-MORE")
    );
    assert_eq!(Rules::parse(&saved), Rules::parse(FILE));
    assert_eq!(Rules::parse(""), Ok(Rules::default()));
}

#[test]
fn a_bad_file_is_refused_with_its_line_and_cause() {
    for (text, expected) in [
        ("[words]\nmore = [\"a\"\n]]", "line 3: not TOML"),
        ("\n[wrds]", "line 2: unknown key \"wrds\"; expected one of words"),
        ("[words]\nmoar = []", "line 2: unknown key \"moar\""),
        ("[words]\nmore = [\n\"a\",\n3]", "line 4: expected text in quotes, found integer"),
        ("[words]\nnext = \"»\"", "line 2: \"»\" has no letters"),
        ("[words]\nnext = \"a*\"", "line 2: \"a*\" is no stem"),
        ("[literals]\njoiner = \"a b\"", "line 2: \"a b\" is not one word"),
        ("words = 3", "line 1: expected a [section]"),
        ("[frames]\nnoise = \"a b\"", "line 2: \"a b\" is not an address"),
        ("\n[[platform]]\nname = \"A\"", "line 2: a platform needs"),
        ("[[platform]]\nname = \"A\"\ncontainer = \"div[a\"", "line 3: \"div[a\" is not a whole CSS selector"),
    ] {
        let message = Rules::parse(text).unwrap_err().to_string();
        assert!(message.starts_with(expected), "{message}");
    }
}

proptest! {
    #![proptest_config(super::seeded())]

    #[test]
    fn a_damaged_file_is_read_or_refused_at_one_of_its_lines(at in 0..FILE.len(), cut in 0..9usize, put in "\\PC{0,4}") {
        let text = format!("{}{put}{}", &FILE[..at], &FILE[(at + cut).min(FILE.len())..]);
        if let Err(error) = Rules::parse(&text) {
            prop_assert!((1..=text.lines().count() + 1).contains(&error.line) && !error.cause.is_empty());
        }
    }

    #[test]
    fn an_added_phrase_matches_whatever_its_case(phrase in "qq[a-zäéñłжюλ]{3,8}( qq[a-zа-я]{2,6})?") {
        let rules = Rules::parse(&format!("[words]\nload_more = \"{phrase}\"")).unwrap();
        prop_assert_eq!(triggers(&format!("« {}… »", phrase.to_uppercase()), &rules), 1);
    }
}
