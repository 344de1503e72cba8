use proptest::prelude::*;

use super::*;

/// Few enough labels that rows often repeat.
fn label(n: usize) -> String {
    ["Row 1", "Row 2", "Row 17", "42", "7", "Apple", "Pear", "Plum tart", "Fig 3", "Quince"][n].to_owned()
}

fn list(style: usize, rows: &[usize]) -> String {
    let rows = |markup: &dyn Fn(String) -> String| each(rows, |&n| markup(label(n)));
    match style {
        0 => format!("<ul>{}</ul>", rows(&|t| format!("<li class=r>{t}</li>\n"))),
        1 => format!("<table><tr><th>Name<th></tr>{}</table>", rows(&|t| format!("<tr class=r><td>{t}<td></tr>"))),
        2 => rows(&|t| format!("<div class='r card'><h3>{t}</h3></div>")),
        _ => format!("<dl>{}</dl>", rows(&|t| format!("<dt class=r>{t}<dd>In stock"))),
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn pages_give_back_the_list(rows in prop::collection::vec(0..10usize, 4..30), size in 2..7usize, style in 0..4usize) {
        let pages: Vec<_> = rows.chunks(size).collect();
        prop_assume!((1..pages.len()).all(|at| !pages[..at].contains(&pages[at])));
        // Three rows that close one page and open the next are read as a list that shifted.
        prop_assume!(pages.windows(2).all(|pair| (3..=pair[1].len()).all(|run| !pair[0].ends_with(&pair[1][..run]))));
        let run = Run::of(Change::Page, pages.iter().zip(1..).map(|(rows, page)| {
            let previous = if page > 1 { "<a href=?p rel=prev>Previous</a>" } else { "" };
            let next = if page < pages.len() { "<a href=?n rel=next>Next</a>" } else { "" };
            format!("<body class=page-{page}><header>Shop <time>10:0{page}</time></header><main><h1>Fruit</h1>{}\
                <p>Page {page} of {}</p><div>{previous}{next}</div></main><footer>Made in {page} ms</footer>",
                list(style, rows), pages.len())
        }));
        run.has("r", &rows.iter().map(|&n| label(n)).collect::<Vec<_>>());
        for once in ["Shop", "Fruit", "Page ", "Made in"] {
            run.counts(once, 1);
        }
    }

    #[test]
    fn windows_give_back_the_list(
        rows in prop::collection::vec(0..10usize, 12..50),
        size in 3..9usize,
        steps in prop::collection::vec(-4..9isize, 40),
        style in 0..4usize,
    ) {
        // Nothing places the first view's rows in this style, so a run that the next window repeats is an overlap.
        prop_assume!(style != 3 || (2..=size).all(|run| !rows[size..].starts_with(&rows[size - run..size])));
        let (mut start, mut starts) = (0usize, vec![0]);
        for step in steps.into_iter().chain([9; 20]) {
            start = start.saturating_add_signed(step.min(size as isize)).min(rows.len() - size);
            starts.push(start);
        }
        let run = Run::of(Change::Scrolled, starts.iter().enumerate().map(|(tick, &start)| {
            let window = each(start..start + size, |n| {
                let measured = if start > 0 || starts[..tick].iter().any(|&s| s > 0) { format!("_y={}", n * 30) } else { String::new() };
                let place = match style {
                    0 => format!("aria-rowindex={}", n + 1),
                    1 => format!("style='position:absolute;top:{}px' {measured}", n * 30),
                    2 => format!("data-index={n} {measured}"),
                    _ => format!("_id={} {measured}", n - start),
                };
                format!("<div class=r {place}>{}</div>", label(rows[n]))
            });
            format!("<h1>Log</h1><span>{tick} s</span><div class=viewport><div>{window}</div></div><footer>End</footer>")
        }));
        run.has("r", &rows.iter().map(|&n| label(n)).collect::<Vec<_>>());
        run.counts("<span>", 1);
    }

    #[test]
    fn any_views_merge_without_a_panic(views in prop::collection::vec((0..4usize, prop::collection::vec(0..16usize, 0..14)), 1..7)) {
        let parts = ["<ul>", "</ul>", "<li>a", "<li>b 1", "<li>b 2", "<div class=x>", "</div>", "<p>Page 1", "<a rel=next>Next</a>",
            "<div role=tabpanel>", "<b role=tab>t</b>", "<div data-index=1>c</div>", "<div data-index=2 _y=5>d</div>",
            "<li _y=40 aria-rowindex=3>e", "text", "<img src=i>"];
        let mut run = Run::new("");
        for (change, picks) in views {
            let change = [Change::InPlace, Change::Scrolled, Change::Page, Change::Tab { from: 0, to: 1 }][change];
            run.add(change, &each(picks, |at| parts[at].to_owned()));
            run.missing();
        }
        run.counts("<body", 1);
    }
}

/// Rows of one of several builds, each of which varies from row to row. `{n}` marks row n.
fn varied_row(build: usize, variant: usize, n: usize) -> String {
    let extra = [
        "",
        "<span class=badge>New</span>",
        "<img src=a.png><p>Some words</p>",
        "<ul><li>a<li>b<li>c</ul><button>Buy</button>",
    ][variant];
    match build {
        0 => format!("<div class=item><h3>Item {{{n}}}</h3>{extra}</div>"),
        1 => format!("<div><div>Order</div><div>{{{n}}}</div>{extra}</div>"),
        2 => format!("<article><header>Ann</header>{extra}<footer>{{{n}}}</footer></article>"),
        3 => format!("<a class=k{n} href=/x><b>{{{n}}}</b>{extra}</a>"),
        4 => format!("<h2>Entry {{{n}}}</h2><p>Text</p>{extra}"),
        _ => format!("<x-row class='{}'>Line {{{n}}}{extra}</x-row>", ["odd", "even"][n % 2]),
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn rows_of_any_build_are_held_once_and_in_order(
        variants in prop::collection::vec(0..4usize, 2..14),
        size in 1..5usize,
        build in 0..6usize,
        wrapper in 0..4usize,
        by_tabs: bool,
    ) {
        let mut run = Run::default();
        for (page, chunk) in variants.chunks(size).enumerate() {
            let rows = each(chunk.iter().zip(page * size..), |(&variant, n)| varied_row(build, variant, n));
            let open = ["<div id=list>", "<section class=a><div class=b>", "<main><h1>All</h1>", "<div><div>Top</div><div>"][wrapper];
            let tabs = each(0..14, |n| format!("<b role=tab aria-selected={}>T</b>", n == page));
            let control = if by_tabs { format!("<div role=tablist>{tabs}</div>") } else { "<button _pressed>Next</button>".into() };
            let change = if by_tabs { Change::Tab { from: page.saturating_sub(1) as u32, to: page as u32 } } else { Change::Page };
            run.add(change, &format!("<header>Site</header>{control}{open}{rows}"));
        }
        let html = run.html();
        let held: Vec<usize> = html.split('{').skip(1).map(|rest| rest.split('}').next().unwrap().parse().unwrap()).collect();
        prop_assert_eq!(held, (0..variants.len()).collect::<Vec<_>>(), "{}", html);
    }
}

/// Sentences differ in their words, so none can pass for a value that changed.
fn sentence(n: usize) -> String {
    let word: String = n.to_string().bytes().map(|digit| char::from(digit + 49)).collect();
    format!("Only{word}x opens this sentence, which is too long to be a label.")
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn no_sentence_of_an_accepted_view_is_lost(
        views in prop::collection::vec((0..4usize, prop::collection::vec((0..16usize, 0..12usize), 0..10)), 2..5),
    ) {
        let parts = ["<ul>", "</ul>", "<li>@</li>", "<li>@</li>", "<div class=x>", "</div>", "<p>@</p>", "<a rel=next>Next</a>",
            "<div role=tabpanel>", "<div class=x><h3>Title</h3><p>@</p></div>", "<div>@</div>", "@<br>", "<aside>",
            "<table><tr><td>@<td>1</table>", "<section id=a>", "<a href=/x>@</a>"];
        let (mut run, mut shown) = (Run::default(), Vec::new());
        for (change, picks) in views {
            let change = [Change::InPlace, Change::Scrolled, Change::Page, Change::Tab { from: 0, to: 1 }][change];
            let gain = run.add(change, &each(&picks, |&(at, n)| parts[at].replace('@', &sentence(n))));
            if change == Change::Page && (gain.repeat || gain.text == 0) {
                break;
            }
            shown.extend(picks.into_iter().filter(|&(at, _)| parts[at].contains('@')).map(|(_, n)| sentence(n)));
        }
        let html = run.html();
        prop_assert_eq!(shown.iter().find(|&sentence| !html.contains(sentence)), None, "{}", html);
    }

    #[test]
    fn a_list_of_links_may_shift_by_any_amount(size in 5..9usize, shifts in prop::collection::vec(0..5usize, 1..5), pins in 0..3usize) {
        let starts = shifts.iter().scan(pins, |start, shift| {
            *start += size - shift;
            Some(*start)
        });
        let starts: Vec<_> = [pins].into_iter().chain(starts).collect();
        let run = Run::of(Change::Page, starts.iter().map(|&start| {
            let rows = each((0..pins).chain(start..start + size), |n| format!("<li><a href=/{n}>Post {n}</a>"));
            format!("<ul>{rows}</ul><a rel=next>Next</a>")
        }));
        run.has("li", &named("Post ", 0..starts[shifts.len()] + size));
    }
}

proptest! {
    #![proptest_config(seeded(20))]

    /// Only the stretch that changed is aligned in so long a list.
    #[test]
    fn a_long_list_keeps_what_each_step_showed(steps in prop::collection::vec((0..600_usize, any::<bool>()), 1..12)) {
        let row = |n: usize, note: &str| {
            let row = view(&format!("<li _id={n}><h3>Pot {n}</h3>{note}</li>"));
            row.part("body").unwrap().children[0].clone()
        };
        let (mut rows, mut merge): (Vec<_>, _) = ((0..600).map(|n| row(n, "")).collect(), Merge::default());
        let mut show = |rows: &[Node]| {
            let list = Node::Element(Element::plain("ul", &[], rows.to_vec()));
            let body = Node::Element(Element::plain("body", &[], vec![list]));
            merge.add(&Document { root: Element::plain("html", &[], vec![body]), ..view("") }, Change::InPlace);
        };
        show(&rows);
        for &(at, grows) in &steps {
            rows[at] = row(at, &format!("<p>The note on number {at}, which is long enough to be worth keeping.</p>"));
            show(&rows);
            rows[at] = row(at, "");
            rows.extend(grows.then(|| row(rows.len(), "")));
            show(&rows);
        }
        let merged = merge.document().unwrap();
        let held = merged.root.find(&|element| element.tag == "ul").unwrap().elements().map(|row| row.text());
        let note = |n| steps.iter().any(|step| step.0 == n).then(|| format!("The note on number {n}, which is long enough to be worth keeping."));
        let expected: Vec<_> = (0..rows.len()).map(|n| format!("Pot {n}{}", note(n).unwrap_or_default())).collect();
        prop_assert_eq!(held.collect::<Vec<_>>(), expected);
    }
}
