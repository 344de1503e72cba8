use super::*;

fn rows(page: usize, size: usize, total: usize) -> std::ops::RangeInclusive<usize> {
    (page - 1) * size + 1..=total.min(page * size)
}

pub fn datatables(page: usize) -> String {
    let rows = rows(page, 10, 21);
    let buttons = each(1..=3, |n| {
        format!("<button class='dt-paging-button {}'>{n}</button>", if n == page { "current" } else { "" })
    });
    format!(
        "<div class=dt-container><div class=dt-layout-row><label>Search:</label><input type=search></div>\
         <div class=dt-layout-row><table id=t><thead><tr><th>Id<th>Total</thead><tbody>{}</table></div>\
         <div class=dt-layout-row><div class=dt-info role=status>Showing {} to {} of 21 entries</div>\
         <div class=dt-paging><nav aria-label=pagination>{buttons}<button _pressed>›</button></nav></div></div></div>",
        each(rows.clone(), |n| format!("<tr><td class=id>{n}<td>{}", n * 3)),
        rows.start(),
        rows.end()
    )
}

#[test]
fn a_numeric_table_keeps_every_row_and_its_furniture_once() {
    let mut run = Run::new(&datatables(1));
    assert_eq!(run.add(Change::Page, &datatables(2)).rows, 10);
    assert_eq!(run.add(Change::Page, &datatables(3)).rows, 1);
    run.has("id", &named("", 1..=21));
    for once in ["<tbody", "<thead", "Showing", "<nav"] {
        run.counts(once, 1);
    }
}

#[test]
fn a_pager_that_wraps_or_stalls_adds_nothing() {
    for last in [1, 3] {
        let mut run = Run::of(Change::Page, (1..=3).map(datatables));
        assert!(run.add(Change::Page, &datatables(last)).repeat);
        run.add(Change::InPlace, &datatables(last));
        run.has("id", &named("", 1..=21));
    }
}

#[test]
fn another_page_altogether_is_refused() {
    for other in ["<h1>502 Bad Gateway</h1><hr>nginx", "<div><p>Sign in</p><p>to go on</p><input type=password></div>"]
    {
        let mut run = Run::new(&datatables(1));
        assert!(run.add(Change::Page, other).foreign);
        run.add(Change::InPlace, other);
        assert_eq!(run.html(), Run::new(&datatables(1)).html());
    }
}

#[test]
fn rows_that_follow_a_spinner_are_the_next_page() {
    let page = |rows: &str| format!("<ul>{rows}</ul><button _pressed>Next</button>");
    let mut run = Run::new(&page("<li>1<li>2"));
    assert_eq!(run.add(Change::Page, &page("<li>Loading…")), Gain::default());
    run.add(Change::InPlace, &page("<li>3<li>4"));
    run.has("li", &named("", 1..=4));
}

#[test]
fn wordpress_pages_keep_their_links_and_the_first_title() {
    let mut merge = Merge::default();
    for page in 1..=3 {
        let posts = each(rows(page, 2, 5), |n| {
            format!(
                "<article id=post-{n} class='post-{n} post'><h2><a href=p{n}>Post {n}</a></h2><img srcset='{n}.jpg 2x'></article>"
            )
        });
        let markup = format!(
            "<title>Blog {page}</title><link rel=stylesheet href=/s.css><style>.p{page}{{}}</style><main><h1>Blog</h1>{posts}\
             <nav class='navigation pagination'><h2>Posts navigation</h2><div class=nav-links><span aria-current=page>{page}</span>\
             <a class=next href=/page/{page}>Next</a></div></nav></main><aside><ul><li>News<li>Misc</ul></aside>\
             <script type=application/json>[{page}]</script>"
        );
        merge.add(&view_at(&format!("https://example.com/page/{page}/"), &markup), Change::Page);
    }
    let run = Run { merge, batches: 0 };
    run.has("post", &named("Post ", 1..=5));
    run.has("title", &["Blog 1"]);
    for once in [
        "href=\"p1\"",
        "/page/3/p5",
        "/page/2/3.jpg 2x",
        "s.css",
        ".p2{}",
        ".p3{}",
        "Posts nav",
        "News",
        "[1]",
        "[2]",
        "[3]",
    ] {
        run.counts(once, 1);
    }
}

#[test]
fn the_django_admin_has_only_page_numbers() {
    let run = Run::of(Change::Page, (1..=3).map(|page| {
        let rows = each(rows(page, 3, 8), |n| {
            format!("<tr><td><input type=checkbox value={n}><th class=name><a href=/b/{n}/?p={page}>Book {n}</a>")
        });
        let link = |n| if n == page { format!("<span class=this-page>{n}</span> ") } else { format!("<a href=?p={n}>{n}</a> ") };
        format!("<form><input type=hidden value=t{page}><table><tbody>{rows}</table><p class=paginator>{} 8 books</p></form>", each(1..=3, link))
    }));
    run.has("name", &named("Book ", 1..=8));
    run.has("paginator", &["1 2 3  8 books"]);
}

#[test]
fn a_pager_that_appends_keeps_earlier_rows_once() {
    let page = |page| {
        format!(
            "<div>{}</div><a rel=next>Next</a>",
            each(1..=3 * page, |n| format!("<div class=r><a href=/{n}>Row {n}</a></div>"))
        )
    };
    Run::of(Change::Page, (1..=3).map(page)).has("r", &named("Row ", 1..=9));
}

#[test]
fn pinned_rows_stay_once_in_a_container_whose_classes_change() {
    let page = |page| {
        let rows = each(rows(page, 2, 5), |n| format!("<li class=topic>Topic {n}"));
        format!("<ul class='list at-{page}' id=l{page}><li class='topic sticky'>Topic 0{rows}</ul>")
    };
    let run = Run::of(Change::Page, (1..=3).map(page));
    run.has("topic", &named("Topic ", 0..=5));
    run.counts("<ul", 1);
}

#[test]
fn an_article_runs_on() {
    let page = |page| {
        let text = each(rows(page, 2, 5), |n| format!("<p>Words of paragraph {n}</p>"));
        format!(
            "<article><h1>Story</h1><p>By us</p><h2>Part {page}</h2>{text}<p>Page {page} of 3</p><a rel=next>Next</a></article>"
        )
    };
    let run = Run::of(Change::Page, (1..=3).map(page));
    let words = |n| format!("Words of paragraph {n}");
    let expected =
        format!("StoryBy usPart 1{}Part 2{}Part 3{}Page 3 of 3Next", each(1..=2, words), each(3..=4, words), words(5));
    run.has("article", &[expected]);
}

#[test]
fn pages_of_one_row_keep_each_row_whole() {
    let page = |n| {
        format!(
            "<h1>Shop</h1><div id=list><div class=item><h3>Item {n}</h3><b>{n}</b></div></div><p>Page {n}</p><a rel=next>Next</a>"
        )
    };
    let mut run = Run::of(Change::Page, (1..=3).map(page));
    assert!(run.add(Change::Page, &page(1)).repeat);
    run.has("item", &["Item 11", "Item 22", "Item 33"]);
    run.counts("Page", 1);
}

#[test]
fn a_layout_of_bare_divs_or_table_rows_is_not_the_list() {
    for [open, between, close] in [["<div>", "</div><div>", "</div>"], ["<table><tr><td>", "<tr><td>", "</table>"]] {
        let page = |page| {
            let rows = each(rows(page, 4, 12), |n| format!("<div class=r><b>Row</b> {n}</div>"));
            format!("{open}Site{between}{rows}{between}Page {page} of 3 <a rel=next>Next</a>{between}Imprint{close}")
        };
        let run = Run::of(Change::Page, (1..=3).map(page));
        run.has("r", &named("Row ", 1..=12));
        for once in ["Site", "Page", "Imprint"] {
            run.counts(once, 1);
        }
    }
}

#[test]
fn cards_of_many_shapes_are_rows_among_menus_that_carry_the_page_number() {
    let card = |n: usize| {
        let extras = ["", "<span class=badge>Sale</span>", "<ul class=tags><li>red<li>new</ul><img src=a.png>"][n % 3];
        format!(
            "<div class='col MuiGrid-item'><div class=card><h3>Item {n} on page {}</h3>{extras}<button>Buy</button></div></div>",
            n / 3
        )
    };
    let page = |page: usize| {
        let menu = each(["Name", "Price", "Date"], |by| format!("<li><a href=?by={by}&p={page}>{by}</a>"));
        let pager = each(page..page + 3, |n| format!("<li class=page-item><a href=?p={n}>{n}</a>"));
        let cards = each(page * 3..10.min(page * 3 + 3), card);
        format!(
            "<div class=row><div class=col><ul>{menu}</ul></div><div class=col><ol><li>Home<li>Page {page}</ol>\
             <ul class=pagination>{pager}</ul><div class=row>{cards}</div><ul class=pagination>{pager}</ul></div></div>"
        )
    };
    let mut run = Run::of(Change::Page, (0..4).map(page));
    assert!(run.add(Change::Page, &page(3)).repeat);
    assert_eq!(run.all("card").len(), 10, "{}", run.html());
    for (text, times) in [(">Price", 1), ("Home", 1), ("page-item", 6), ("class=\"row\"", 2)] {
        run.counts(text, times);
    }
}

#[test]
fn rows_may_span_several_elements() {
    let page = |page| {
        let story = |n| {
            format!(
                "<tr class=title><td>{n}.<td><a href=/{n}>Story {n}</a><tr class=by><td><td>by ann<tr class=gap></tr>"
            )
        };
        format!("<table>{}<tr><td><a rel=next href=?{page}>More</a></table>", each(rows(page, 3, 7), story))
    };
    let run = Run::of(Change::Page, (1..=3).map(page));
    run.has("tbody", &[each(1..=7, |n| format!("{n}.Story {n}by ann")) + "More"]);
}

#[test]
fn rows_may_be_images_links_or_lines_of_text() {
    let kinds: [fn(usize) -> String; 5] = [
        |n| format!("<img src=/row-{n}.png>"),
        |n| format!("<a href=/get?row-{n}>Download</a>"),
        |n| format!("<span>row-{n}</span>"),
        |n| format!("row-{n}<br>"),
        |n| format!("<button>row-{n}</button>"),
    ];
    for kind in kinds {
        let page = |page| format!("<h1>All</h1><div>{}</div><a rel=next>Next</a>", each(rows(page, 3, 7), kind));
        let run = Run::of(Change::Page, (1..=3).map(page));
        let numbers: String = run.html().split("row-").skip(1).map(|rest| &rest[..1]).collect();
        assert_eq!(numbers, "1234567", "{}", run.html());
    }
}

#[test]
fn pages_of_one_passage_or_one_table_row_run_on() {
    for (open, close) in
        [("<div id=text>", "</div>"), ("<pre>", "</pre>"), ("<table><tr><td>Id<td>", "</table>"), ("<ul><li>", "</ul>")]
    {
        let page = |n| format!("<h1>Book</h1>{open}The text of page {n}{close}<button _pressed>Next</button>");
        let run = Run::of(Change::Page, (1..=3).map(page));
        (1..=3).for_each(|n| run.counts(&format!("of page {n}"), 1));
        run.counts("Book", 1);
    }
}

#[test]
fn a_page_may_grow_or_recycle_before_it_is_left() {
    let page = |first: usize, shown: std::ops::Range<usize>| {
        let rows = each(shown, |n| format!("<div class=r aria-rowindex={}>Row {}</div>", n + 1, first + n));
        format!("<div>{rows}</div><button _pressed>Next</button>")
    };
    let mut run = Run::new(&page(0, 0..3));
    for first in [0, 7] {
        run.add(Change::InPlace, &page(first, 0..5));
        run.add(Change::Scrolled, &page(first, 4..7));
        assert_eq!(run.add(Change::Page, &page(7, 0..3)).repeat, first == 7);
    }
    run.has("r", &named("Row ", 0..14));
}

fn shop(main: &str) -> String {
    format!("<header>Shop <a href=/in>Sign in</a></header><main><h1>Pots</h1>{main}</main><footer>Bye</footer>")
}

#[test]
fn a_page_of_no_results_is_the_end_and_a_refusal_is_not() {
    let list =
        |page| shop(&format!("<ul>{}</ul><a rel=next>Next</a>", each(rows(page, 3, 6), |n| format!("<li>Pot {n}"))));
    for (notice, is_end) in [
        ("<p>No results</p>", true),
        ("<div class=empty><h2>No products found.</h2><p>Use fewer filters.</p></div><a rel=prev>Previous</a>", true),
        ("<p>Keine Ergebnisse</p>", true),
        ("<p>No results: something went wrong.</p>", false),
        ("<div><h2>Error 500</h2><p>No data received</p></div>", false),
        ("<p>No more results for guests. Sign in to see the rest.</p>", false),
        ("<p>No more results</p><input type=password>", false),
        ("<p>Down for maintenance</p>", false),
    ] {
        let mut run = Run::of(Change::Page, [1, 2].map(list));
        let before = run.html();
        let gain = run.add(Change::Page, &shop(notice));
        assert_eq!((gain.repeat, gain.foreign), (is_end, !is_end), "{notice}");
        run.add(Change::InPlace, &shop(notice));
        assert_eq!(run.html(), before);
    }
}

fn facets(page: usize) -> String {
    let mut names = ["Alder", "Birch", "Cedar"];
    names.rotate_left(page - 1);
    let links = each(names, |name| format!("<li><a href='?after={page}&amp;kind={name}'>{name}</a> {}", 40 - page));
    format!(
        "<div>{}</div>",
        each(["Kind", "Parent"], |title| format!("<div class=facet><p>{title}<ul>{links}</ul></div>"))
    )
}

#[test]
fn facets_that_are_counted_again_stand_once_as_on_the_first_page() {
    let table = |page| format!("<table>{}</table>", each(rows(page, 3, 9), |n| format!("<tr><td>Tree {n}")));
    let run = Run::of(Change::Page, (1..=3).map(|page| shop(&(facets(page) + &table(page)))));
    run.has("td", &named("Tree ", 1..=9));
    run.has("li", &["Alder 39", "Birch 39", "Cedar 39"].repeat(2));
}

#[test]
fn links_with_counts_are_the_list_where_there_is_no_other() {
    Run::of(Change::Page, (1..=3).map(|page| shop(&facets(page)))).counts("<li>", 18);
}

#[test]
fn numbered_links_are_not_facets_of_another_list() {
    let page = |page| {
        let orders = each(rows(page, 4, 8), |n| format!("<li><a href=?id={n}>Order <b>{n}</b></a>"));
        shop(&format!("<ul>{orders}</ul><table>{}</table>", each(rows(page, 2, 4), |n| format!("<tr><td>Offer {n}"))))
    };
    Run::of(Change::Page, [1, 2].map(page)).has("li", &named("Order ", 1..=8));
}

#[test]
fn a_titled_row_that_alone_leads_every_page_is_pinned() {
    let thread = |n| format!("<article class=topic><h3>Forum topic {n}</h3></article>");
    let page = |page| format!("<div>{}{}</div>", thread(0), each(rows(page, 4, 12), thread));
    Run::of(Change::Page, (1..=3).map(page)).has("topic", &named("Forum topic ", 0..=12));
}
