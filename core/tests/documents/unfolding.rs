use super::*;

fn tab_list(selected: usize) -> String {
    format!(
        "<div role=tablist>{}</div>",
        each(0..3, |n| format!("<button role=tab aria-selected={}>Tab {n}</button>", n == selected))
    )
}

fn tab(from: usize, to: usize) -> Change {
    Change::Tab { from: from as u32, to: to as u32 }
}

/// One rewritten panel, one without a role, panels that are swapped, and Radix's panels that empty.
fn tabbed(style: usize, selected: usize, content: &str) -> String {
    let panels = match style {
        0 => format!("<div role=tabpanel id=panel>{content}</div>"),
        1 => format!("<div id=panel>{content}</div>"),
        2 => format!("<div role=tabpanel id=p{selected}>{content}</div>"),
        _ => each(0..3, |n| match n == selected {
            true => format!("<div role=tabpanel data-state=active id=radix-{n}>{content}</div>"),
            false => format!("<div role=tabpanel data-state=inactive hidden id=radix-{n}></div>"),
        }),
    };
    format!("<h1>Plans</h1><div>{}{panels}</div><footer>End</footer>", tab_list(selected))
}

#[test]
fn every_panel_is_kept_once_in_tab_order() {
    for style in 0..4 {
        let page = |n| tabbed(style, n, &format!("<h2>Price</h2><p>Costs {n}</p>"));
        let mut run = Run::new(&page(1));
        for (from, to, is_new) in [(1, 0, true), (0, 2, true), (2, 1, false), (1, 0, false)] {
            assert_eq!(run.add(tab(from, to), &page(to)).text > 0, is_new, "{}", run.html());
        }
        run.has("p", &named("Costs ", 0..3));
        run.counts("Price", 3);
        run.counts("Tab 1", 1);
        run.counts("hidden", 0);
    }
}

#[test]
fn each_tab_may_have_a_pager() {
    for style in 0..4 {
        let page = |tab: usize, page: usize| {
            let rows = each(0..2, |n| format!("<li>Row {}", tab * 4 + page * 2 + n));
            tabbed(style, tab, &format!("<ul>{rows}</ul><button _pressed>Next</button>"))
        };
        let mut run = Run::new(&page(0, 0));
        for n in 0..3 {
            assert_eq!(run.add(Change::Page, &page(n, 1)).rows, 2);
            run.add(tab(n, (n + 1) % 3), &page((n + 1) % 3, 0));
        }
        run.has("li", &named("Row ", 0..12));
    }
}

#[test]
fn each_page_may_have_tabs() {
    for style in 0..4 {
        let page = |page: usize, tab: usize| {
            let rows = each(0..2, |n| format!("<li>Row {}", page * 6 + tab * 2 + n));
            tabbed(style, tab, &format!("<ul>{rows}</ul>")) + "<a rel=next>Next</a>"
        };
        let mut run = Run::new(&page(0, 0));
        for n in 0..3 {
            if n > 0 {
                let gain = run.add(Change::Page, &page(n, 0));
                assert!(!gain.repeat && !gain.foreign, "{style}: {gain:?}");
            }
            run.add(tab(0, 1), &page(n, 1));
            run.add(tab(1, 2), &page(n, 2));
        }
        let mut rows = run.all("li");
        rows.sort_by_key(|row| row[4..].parse::<u32>().unwrap());
        assert_eq!(rows, named("Row ", 0..18), "{style}");
    }
}

fn accordion(style: usize, first: usize, open: Option<usize>) -> String {
    each(first..first + 3, |n| {
        let is_open = open == Some(n);
        let head = format!(
            "<button _id={n} aria-expanded={is_open}>Question {n} <i>{}</i></button>",
            if is_open { "−" } else { "+" }
        );
        let answer = if is_open { format!("<p class=a>Answer {}</p>", n / 2) } else { String::new() };
        match style {
            0 => format!("{head}{answer}"),
            1 => format!("<div class=item>{head}{answer}</div>"),
            _ => format!(
                "<div class=item><h3>{head}</h3><div role=region id=r{n} {}>{answer}</div></div>",
                if is_open { "" } else { "hidden" }
            ),
        }
    })
}

#[test]
fn sections_that_close_one_another_all_stay_open_on_every_page() {
    for style in 0..3 {
        let mut run = Run::new(&accordion(style, 0, None));
        for first in [0, 3] {
            for open in [0, 1, 2, 0] {
                run.add(Change::InPlace, &accordion(style, first, Some(first + open)));
            }
            assert_eq!(run.add(Change::Page, &accordion(style, 3, None)).repeat, first == 3, "{style}");
        }
        run.has("a", &named("Answer ", [0, 0, 1, 1, 2, 2]));
        run.counts("Question", 6);
        run.counts("hidden", 0);
    }
}

#[test]
fn the_full_text_replaces_its_excerpt() {
    let full = "A long review that goes on well past the place where it was cut, and then ends.";
    let cut = "A long review that goes on well past the pla…";
    for (short, long) in [
        (format!("<p>{cut}</p><button _pressed>More</button>"), format!("<p>{full}</p><button>Less</button>")),
        (format!("<p>{cut} <a href=#>Read more</a></p>"), format!("<p>{full}</p>")),
        (format!("<p class=short>{cut}</p>"), format!("<div class=full><p>{full}</p></div>")),
    ] {
        let mut run = Run::new(&short);
        assert!(run.add(Change::InPlace, &long).text > 0);
        run.counts("A long review", 1);
        run.add(Change::InPlace, &short);
        run.counts(full, 1);
    }
}

#[test]
fn what_only_stood_in_for_content_goes() {
    let mut run = Run::new(
        "<div _overlay><p>We use cookies</p></div><ul><li>One<li>Two</ul><div><button>Load more</button></div>",
    );
    let waiting =
        "<ul><li>One<li>Two<li class=skeleton>x<li class=skeleton>x</ul><p>Loading…</p><img class=spinner src=s.gif>";
    assert_eq!(run.add(Change::InPlace, waiting), Gain::default());
    assert_eq!(
        run.add(Change::InPlace, "<ul><li>One<li>Two<li>Two<li>Three</ul>"),
        Gain { rows: 2, text: 8, ..Gain::default() }
    );
    run.counts("<body><ul><li>One</li><li>Two</li><li>Two</li><li>Three</li></ul></body>", 1);
}

#[test]
fn a_row_that_ticks_is_the_same_row() {
    for change in [Change::InPlace, Change::Scrolled] {
        let page = |tick: usize| {
            let rows = each(["Gold", "Tin", "Zinc"], |name| {
                format!("<tr class=t{tick}><td>{name}<td>{tick}.5<td>{}", ["up", "down"][tick % 2])
            });
            format!("<p _ticking>12:0{tick}</p><table>{rows}</table>")
        };
        let run = Run::of(change, (0..4).map(page));
        run.has("tr", &["Gold3.5down", "Tin3.5down", "Zinc3.5down"]);
        run.has("p", &["12:03"]);
    }
}

#[test]
fn a_carousel_holds_each_slide_once() {
    for shown in 1..=3 {
        let slides = ["Spring sale", "New boots", "Free returns", "Gift cards"];
        let page = |turn: usize| {
            format!(
                "<div class=carousel>{}</div>",
                each(0..shown, |n| format!("<div class=s>{}</div>", slides[(turn + n) % 4]))
            )
        };
        for change in [Change::InPlace, Change::Scrolled] {
            Run::of(change, (0..13).map(page)).has("s", &slides);
        }
    }
}

#[test]
fn frames_are_inlined_without_their_styles() {
    let parent = view("<p class=host>See <iframe _frame=1></iframe> here</p><iframe src=ad></iframe>");
    let outer = view_at(
        "https://other.example/a/",
        "<style>p{color:red}</style><p><a href=b>Link</a></p><style></style><iframe _frame=2></iframe>",
    );
    let frames = [(1, outer), (2, view("<h2>Deep</h2><iframe _frame=1></iframe>"))].into();
    let mut merge = Merge::default();
    merge.add(&domloader_core::merge::stitch(&parent, &frames), Change::InPlace);
    let run = Run { merge, batches: 0 };
    run.has("host", &["See LinkDeep here"]);
    run.counts("<div data-domloader-frame=\"https://other.example/a/\"><p><a href=\"https://other.example/a/b\">", 1);
    run.counts("<style", 0);
}

#[test]
fn tabs_that_rewrite_a_table_or_loose_siblings_lose_nothing() {
    let shapes: [fn(usize) -> String; 4] = [
        |n| format!("<table><tr><th>Year<tr><td>{n}00<tr><td>7</table>"),
        |n| format!("<div role=tabpanel>{n}00</div>"),
        |n| format!("<p _ticking>Costs {n}00</p><p>Same</p>"),
        |n| format!("<ul _ticking><li _ticking>{n}00<li _ticking>{n}01</ul>"),
    ];
    for shape in shapes {
        let page = |n: usize| tab_list(n) + &shape(n + 1);
        let mut run = Run::new(&page(0));
        for (from, to) in [(0, 1), (1, 2), (2, 0)] {
            run.add(tab(from, to), &page(to));
        }
        (1..=3).for_each(|n| run.counts(&format!("{n}00"), 1));
    }
}

#[test]
fn tabs_nest() {
    let page = |outer, inner| {
        tabbed(0, outer, &format!("{}<div role=tabpanel><p>Part {outer}{inner}</p></div>", tab_list(inner)))
    };
    let mut run = Run::new(&page(0, 0));
    for outer in 0..2 {
        run.add(tab(0, 1), &page(outer, 1));
        run.add(tab(outer, outer + 1), &page(outer + 1, 0));
    }
    run.has("p", &["Part 00", "Part 01", "Part 10", "Part 11", "Part 20"]);
}

#[test]
fn a_list_survives_being_emptied_and_built_again() {
    let page = |rows: usize| {
        format!("<div><ul>{}</ul><button _pressed>More</button></div>", each(0..rows, |n| format!("<li>Row {n}")))
    };
    let run = Run::of(Change::InPlace, [1, 3, 0, 6, 9].map(page));
    run.has("li", &named("Row ", 0..9));
}

#[test]
fn a_feed_that_trims_its_top_or_grows_upward_stays_in_order() {
    for change in [Change::Scrolled, Change::InPlace] {
        let page = |shown: std::ops::Range<usize>| {
            each(shown, |n| format!("<article _id={n}><h2>Post {n}</h2><p>Text</p></article>"))
        };
        let run = Run::of(change, [4..8, 2..8, 0..8, 0..12, 9..16, 16..20].map(page));
        run.has("h2", &named("Post ", 0..20));
    }
}

#[test]
fn a_rewritten_panel_has_its_id_once_around_all_that_it_held() {
    let shapes: [fn(usize) -> String; 4] = [
        |n| format!("<div role=tabpanel id=panel><h2>Price</h2><p class=v>Costs {n}</p></div>"),
        |n| format!("<div role=tabpanel id=panel class=v>Costs {n}</div>"),
        |n| format!("<ul id=panel><li class=v>Costs {n}<li>Same</ul>"),
        |n| format!("<table id=panel><thead><tr><th>Price<tbody><tr><td class=v>Costs {n}</table>"),
    ];
    for shape in shapes {
        let page = |n: usize| tab_list(n) + &shape(n);
        let mut run = Run::new(&page(1));
        for (from, to) in [(1, 0), (0, 2), (2, 1)] {
            run.add(tab(from, to), &page(to));
        }
        run.counts("id=\"panel\"", 1);
        run.has("v", &named("Costs ", 0..3));
        let panel = view(&run.html()).root.find(&|element| element.attr("id") == Some("panel")).unwrap().text();
        assert_eq!(panel.matches("Costs").count(), 3, "{}", run.html());
    }
}

#[test]
fn tabs_without_a_role_keep_every_panel_in_order_and_the_rest_once() {
    let strips: [fn(String) -> String; 3] =
        [|tabs| tabs, |tabs| format!("<div class=tabs>{tabs}</div>"), |tabs| format!("<nav><div>{tabs}</div></nav>")];
    let panels: [fn(usize, String) -> String; 4] = [
        |_, content| format!("<div class=panel>{content}</div>"),
        |n, content| format!("<section id=p{n}>{content}</section>"),
        |_, content| content,
        |n, content| each(0..3, |at| format!("<div id=p{at}>{}</div>", if at == n { &content } else { "" })),
    ];
    for (strip, panel) in strips.iter().flat_map(|strip| panels.iter().map(move |panel| (strip, panel))) {
        let page = |selected: usize, pressed: &[usize]| {
            let tabs = each(0..3, |n| {
                let hint = if pressed.contains(&n) { "_pressed" } else { "" };
                format!("<button class='tab {}' {hint}>Tab {n}</button>", if n == selected { "on" } else { "" })
            });
            let content = format!("<p class=v>Costs {selected}</p><p class=v>Same</p>");
            format!(
                "<div><h1>Plans</h1><div>{}{}</div><small>Fine print</small></div>",
                strip(tabs),
                panel(selected, content)
            )
        };
        let mut run = Run::new(&page(1, &[]));
        run.add(tab(1, 0), &page(0, &[0]));
        run.add(Change::InPlace, &page(0, &[0, 2]));
        run.add(tab(0, 2), &page(2, &[0, 2]));
        run.has("v", &["Costs 0", "Same", "Costs 1", "Same", "Costs 2", "Same"]);
        ["Plans", "Tab 0", "Tab 1", "Tab 2", "Fine print"].iter().for_each(|once| run.counts(once, 1));
    }
}

#[test]
fn a_hint_counts_although_the_markup_is_unchanged() {
    let rows = |count| format!("<ul>{}</ul>", each(0..count, |n| format!("<li>Row {n}")));
    for (before, marked) in [
        ("<div _id=1>We use cookies</div>", "<div _id=1 _overlay>We use cookies</div>"),
        ("<p _id=1>Cookies <b>here</b></p><p>Stays</p>", "<p _id=1 _overlay>Cookies <b>here</b></p><p>Stays</p>"),
        ("<span _id=1>More cookies</span>", "<span _id=1 _pressed>More cookies</span>"),
    ] {
        let stays = if before.contains("Stays") { "<p>Stays</p>" } else { "" };
        let run = Run::of(Change::InPlace, [rows(2) + before, rows(3) + before, rows(3) + marked, rows(4) + stays]);
        run.counts("ookies", 0);
    }
}

#[test]
fn a_hint_may_move_to_a_sibling() {
    let page = |text: &str, first: &str, second: &str| {
        format!("<div><p>{text}</p><iframe src=a {first}></iframe><iframe src=b {second}></iframe></div>")
    };
    let run = Run::of(Change::InPlace, [page("1", "", ""), page("2", "_frame=1", ""), page("2", "", "_frame=1")]);
    let root = run.merge.document().unwrap().root;
    assert_eq!(root.find(&|element| element.hints.frame.is_some()).unwrap().attr("src"), Some("b"));
}
