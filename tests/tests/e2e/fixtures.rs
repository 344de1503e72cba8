//! The test bench itself: a check that cannot fail would prove nothing.

use std::io::{Read, Write};
use std::net::TcpStream;

use domloader_tests::{Fetched, Run, Site};
use serde_json::json;

fn get(site: &Site, target: &str) -> String {
    let mut stream = TcpStream::connect(site.address()).unwrap();
    write!(stream, "GET {target} HTTP/1.0\r\n\r\n").unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).unwrap();
    response
}

fn result(html: &str) -> Fetched {
    Run { code: Some(0), stdout: json!({ "html": html }).to_string(), stderr: String::new() }.into()
}

#[test]
fn a_template_sets_its_status_headers_and_rows() {
    let response = get(&Site::new(), "/shared/list.html?rows=3&status=429");
    assert!(response.starts_with("HTTP/1.0 429") && response.contains("cache-control: no-store"), "{response}");
    result(&response).rows("li", 1..=3);
}

#[test]
#[should_panic(expected = "GET /trap/buy")]
fn a_sprung_trap_fails_the_test() {
    let site = Site::new();
    get(&site, "/trap/buy");
    site.unharmed();
}

#[test]
#[should_panic(expected = "holds rows [1-2 2], not [1-2]")]
fn a_repeated_row_fails_the_test() {
    result("<li>No. 1<li>No. 2<li>No. 2").rows("li", 1..=2);
}

#[test]
fn text_in_a_script_is_not_content() {
    result("<p>shown</p><script>'shown, hidden'</script>").says("shown").lacks("hidden");
}

#[test]
fn a_page_inherits_the_layout_and_its_rows() {
    let response = get(&Site::new(), "/keeping/linked-pager.html?page=2");
    result(&response).rows("main .item", 11..=20).count(".masthead", 1);
}
