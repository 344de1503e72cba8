//! Content that looks like a pager, a placeholder or a spare row, and is none.

use super::*;

fn paged(pages: impl IntoIterator<Item = String>) -> Run {
    let page = |list| format!("<h1>All</h1>{list}<nav><a rel=next href=?next>Next</a></nav>");
    Run::of(Change::Page, pages.into_iter().map(page))
}

#[test]
fn a_row_may_say_what_a_pager_says() {
    let pages = [["Nike", "Next", "Puma"], ["First", "Third", "Last"], ["Older", "Newer", "Same"], ["A", "B", "C"]];
    type Row = fn(&str) -> String;
    let lists: [(&str, Row); 3] = [
        ("table", |word| format!("<tr><td>{}<td class=v>{word}", word.len())),
        ("ul", |word| format!("<li class=v>{word}")),
        ("div", |word| format!("<div class=card><h3 class=v>{word}</h3><b>9.99</b></div>")),
    ];
    for (tag, row) in lists {
        paged(pages.map(|words| format!("<{tag}>{}</{tag}>", each(words, row)))).has("v", &pages.concat());
    }
}
#[test]
fn a_linked_row_amid_its_like_is_no_pager() {
    let pages = [["Nike", "Next", "Puma"], ["Reebok", "Umbro", "Vans"]];
    paged(pages.map(|names| each(names, |name| format!("<li><a href=/brand/{name}>{name}</a></li>"))))
        .has("li", &pages.concat());
}

#[test]
fn a_product_may_be_a_spinner() {
    let row = |n| format!("<li class='product product_cat-spinners'><a href=/{n}>Toy {n}</a>");
    paged([0..3, 3..6].map(|rows| format!("<ul>{}</ul>", each(rows, row)))).has("li", &named("Toy ", 0..6));
}

#[test]
fn pictures_that_wait_behind_one_stand_in_are_told_apart() {
    for name in ["data-src", "data-lazy-src", "data-original", "data-srcset"] {
        let row = |n| format!("<li><img src=blank.gif {name}=photo{n}.jpg>");
        paged([0..3, 3..6, 6..9].map(|rows| format!("<ul>{}</ul>", each(rows, row)))).counts("photo", 9);
    }
}

#[test]
fn text_that_is_put_off_screen_is_no_spare_row() {
    let page = |rows| {
        format!(
            "<p style='position:absolute;top:-9999px'>For screen readers</p>{}",
            each(0..rows, |n| format!("<div>Row {n}</div>"))
        )
    };
    Run::of(Change::InPlace, [2, 4, 6].map(page)).counts("For screen readers", 1);
}

#[test]
fn a_page_may_be_named_for_a_pager_or_a_sidebar() {
    for open in [
        "<div class=has-pagination>",
        "<div class='layout sidebar'>",
        "<div id=slide-deck>",
        "<aside>",
        "<header>",
        "<nav>",
    ] {
        let page = |rows| {
            format!("{open}<div>{}</div>", each(rows, |n| format!("<div class=v><a href=/{n}>Row {n}</a></div>")))
        };
        let close = format!("</{}>", open[1..].split([' ', '>']).next().unwrap());
        paged([0..3, 3..6, 6..9].map(|rows| page(rows) + &close)).has("v", &named("Row ", 0..9));
    }
}

#[test]
fn a_pager_may_turn_groups_or_several_lists() {
    let row = |n| format!("<tr><td class=v>Row {n}<td>x");
    let shapes: [&dyn Fn(usize) -> String; 5] = [
        &|n| {
            format!(
                "<table>{}</table>",
                each([n, n + 2], |n| format!("<tbody><tr><th colspan=2>Day {n}{}</tbody>", each(n..n + 2, row)))
            )
        },
        &|n| each([n, n + 2], |n| format!("<h2>Day {n}</h2><table>{}</table>", each(n..n + 2, row))),
        &|n| {
            each([n, n + 2], |n| {
                format!("<div class=row>{}</div>", each(n..n + 2, |n| format!("<div class=v>Row {n}</div>")))
            })
        },
        &|n| format!("<table>{}<tfoot><tr><td>Sum<td>{n}</table>", each(n..n + 4, row)),
        &|n| format!("<table><tr><th colspan=2>Day {n}{}</table>", each(n..n + 4, row)),
    ];
    for shape in shapes {
        paged([0, 4, 8].map(shape)).has("v", &named("Row ", 0..12));
    }
}

#[test]
fn a_list_that_is_one_text_or_one_picture_runs_on() {
    let shapes: [fn(usize) -> String; 5] = [
        |n| format!("<textarea>mark{n}</textarea>"),
        |n| format!("<figure><img src=mark{n}.jpg></figure>"),
        |n| format!("<svg><image href=mark{n}.jpg></image></svg>"),
        |n| format!("<object data=mark{n}.pdf></object>"),
        |n| format!("<video poster=mark{n}.jpg></video>"),
    ];
    for shape in shapes {
        paged((0..3).map(shape)).counts("mark", 3);
    }
}

#[test]
fn a_cell_may_say_what_a_pager_or_a_spinner_says() {
    let pages = [["Forward", "Final", "Processing"], ["Processing…", "Searching...", "Loading dock"], ["A", "B", "C"]];
    paged(pages.map(|words| format!("<table>{}</table>", each(words, |word| format!("<tr><td>{word}")))))
        .has("td", &pages.concat());
}

#[test]
fn content_may_be_named_for_loading() {
    for class in ["loading", "loading-dock", "wheel-loader"] {
        let row = |n| format!("<li class={class}>Bay {n}");
        paged([0..3, 3..6].map(|rows| format!("<ul>{}</ul>", each(rows, row)))).has("li", &named("Bay ", 0..6));
    }
}

#[test]
fn slick_grid_is_no_carousel() {
    let rows = ["Rent", "Fee", "Salary", "Water", "Phone", "Fee", "Bonus", "Tax"];
    let scrolled = |class: &str| {
        let row = |text: &&str| format!("<div class=slick-row>{text}</div>");
        let window = |rows: &[&str]| format!("<div class={class}>{}</div>", each(rows, row));
        Run::of(Change::Scrolled, rows.windows(3).map(window)).all("slick-row")
    };
    assert_eq!(scrolled("slick-viewport"), rows);
    assert_ne!(scrolled("slick-track"), rows, "a slide that comes round again is held once");
}

#[test]
fn a_users_rules_say_what_is_no_content() {
    let merged = |file: &str| {
        let mut run = Run { merge: Merge::new(Rules::parse(file).unwrap()), batches: 0 };
        run.add(Change::InPlace, "<ul><li>A<li>B</ul><p>Fan nóiméad…</p><div class=roth><img src=roth.gif></div>");
        run.add(Change::InPlace, "<ul><li>A<li>B<li>C</ul>");
        ["nóiméad", "roth.gif"].map(|sign| run.html().contains(sign))
    };
    assert_eq!(merged(""), [true, true]);
    assert_eq!(merged("[words]\nloading = 'fan nóiméad'\n[markup]\nbusy = 'roth'"), [false, false]);
}
