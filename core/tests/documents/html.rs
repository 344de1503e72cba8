use domloader_core::dom::MAX_DEPTH;
use domloader_core::output::{Content, render};
use proptest::prelude::*;

use super::*;

fn depth(element: &Element) -> usize {
    1 + element.elements().map(|child| depth(child)).max().unwrap_or(0)
}

#[test]
fn shadow_roots_are_flattened_through_their_slots() {
    let page = view(
        "<x-a><template shadowrootmode=open><h2><slot name=t></slot></h2><slot></slot><slot name=u>else</slot></template>body<b slot=t>title</b></x-a>",
    );
    assert_eq!(
        serialize(page.part("body").unwrap()),
        "<body><x-a><h2><b slot=\"t\">title</b></h2>bodyelse</x-a></body>"
    );
}

#[test]
fn the_first_base_counts() {
    assert_eq!(
        view("\u{feff}<base target=_top><base href=../b/><base href=/c/>").base.as_str(),
        "https://example.com/b/"
    );
}

#[test]
fn deep_nesting_is_capped_and_loses_nothing() {
    for open in ["<div>", "<b>", "<table><tr><td>", "<svg><g>", "<ul><li>"] {
        let page = parse(&format!("{open}# ").repeat(700), &"https://example.com".parse().unwrap());
        let mut merge = Merge::default();
        merge.add(&page, Change::InPlace);
        assert!(depth(&page.root) <= MAX_DEPTH);
        for change in [Change::InPlace, Change::Tab { from: 0, to: 1 }, Change::Page] {
            let mut merge = Merge::default();
            let tail = |text: &str| parse(&(open.repeat(600) + text), &"https://example.com".parse().unwrap());
            merge.add(&tail("before, in a text too long to be a mere label"), Change::InPlace);
            merge.add(&tail("after"), change);
            assert!(merge.document().unwrap().root.text().contains("before"), "{open} {change:?}");
        }
        let run = Run { merge, batches: 0 };
        assert_eq!(run.missing(), None);
        for content in [Content::Html, Content::Clean, Content::Markdown] {
            assert_eq!(render(run.merge.document().unwrap(), content).matches('#').count(), 700, "{open} {content:?}");
        }
    }
}

fn text() -> impl Strategy<Value = String> {
    let pieces = [
        "a",
        " ",
        "\n",
        "\r",
        "<",
        ">",
        "&amp;",
        "\"",
        "é",
        "<!--",
        "-->",
        "<script>",
        "</script>",
        "</STYLE >",
        "</xmp>",
        "<img>",
    ];
    prop::collection::vec(prop::sample::select(pieces.to_vec()), 1..6).prop_map(|pieces| pieces.concat())
}

fn tree() -> impl Strategy<Value = Node> {
    text().prop_map(|text| Node::Text(text.into())).prop_recursive(4, 24, 4, |inner| {
        let tag = prop::sample::select(vec!["div", "span", "pre", "section", "x-y"]);
        (tag, text(), prop::collection::vec(inner, 0..4))
            .prop_map(|(tag, title, children)| Node::Element(Element::plain(tag, &[("title", &title)], children)))
    })
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn trees_survive_a_trip_through_text(node in tree()) {
        let body = Element::plain("body", &[], vec![node]);
        let again = view(&serialize(&body));
        prop_assert_eq!(again.root.text(), body.text());
        prop_assert_eq!(serialize(again.part("body").unwrap()), serialize(&body));
    }

    #[test]
    fn text_cannot_leave_its_element(text in text(), tag in prop::sample::select(vec!["script", "style", "xmp", "textarea"]), parent in prop::sample::select(vec!["div", "svg"])) {
        let inner = Node::Element(Element::plain(tag, &[], vec![Node::Text(text.as_str().into())]));
        let parent = Node::Element(Element::plain(parent, &[], vec![inner, Node::Comment(text.into())]));
        let again = view(&serialize(&Element::plain("body", &[], vec![parent, Node::Element(Element::plain("hr", &[], vec![]))])));
        prop_assert_eq!(again.part("body").unwrap().elements().count(), 2);
        prop_assert!(again.root.find(&|element| element.tag == "img").is_none());
    }
}
