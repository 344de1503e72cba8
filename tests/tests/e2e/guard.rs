//! The service's address guard. Every address here is that of a listener which the test itself opened on loopback;
//! the classes of addresses are tested as a pure function, beside the guard.

use std::collections::{BTreeSet, HashMap};
use std::io::{BufRead, BufReader};
use std::net::{Ipv4Addr, Ipv6Addr, TcpListener, UdpSocket};
use std::sync::{Arc, Mutex};
use std::thread;

use axum::Router;
use axum::extract::Query;
use axum::response::{Html, Redirect};
use axum::routing::get;
use domloader_tests::{Server, Site, eventually};
use serde_json::json;

/// Notes whatever reaches it, even a connection that sends nothing.
struct Quiet {
    port: u16,
    udp_port: u16,
    has_ipv6: bool,
    heard: Arc<Mutex<BTreeSet<String>>>,
}

impl Quiet {
    fn new() -> Self {
        let (tcp, udp) =
            (TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
        let (port, udp_port) = (tcp.local_addr().unwrap().port(), udp.local_addr().unwrap().port());
        let ipv6 = TcpListener::bind((Ipv6Addr::LOCALHOST, port)).ok();
        let quiet = Self { port, udp_port, has_ipv6: ipv6.is_some(), heard: Arc::default() };
        for listener in ipv6.into_iter().chain([tcp]) {
            let heard = quiet.heard.clone();
            thread::spawn(move || {
                for stream in listener.incoming().flatten() {
                    let heard = heard.clone();
                    heard.lock().unwrap().insert("a connection".into());
                    thread::spawn(move || {
                        let line = BufReader::new(stream).lines().next().and_then(Result::ok).unwrap_or_default();
                        heard.lock().unwrap().extend(line.split(' ').nth(1).map(String::from));
                    });
                }
            });
        }
        let heard = quiet.heard.clone();
        thread::spawn(move || udp.recv(&mut [0; 2048]).map(|_| heard.lock().unwrap().insert("a datagram".into())));
        quiet
    }

    fn heard(&self) -> BTreeSet<String> {
        self.heard.lock().unwrap().clone()
    }
}

fn site_that_leads_to(quiet: &Quiet) -> Site {
    let place = format!("127.0.0.1:{}", quiet.port);
    let page = |html: String| get(Html(format!("<!doctype html><title>Onward</title>{html}")));
    let worker = "oninstall = (event) => event.waitUntil(fetch(`http://${location.search.slice(1)}/service-worker`))";
    let list = "<ul><li>First row of the list<li>Second row of the list</ul>";
    let routes = Router::new()
        .route("/to", get(async |Query(query): Query<HashMap<String, String>>| Redirect::to(&query["url"])))
        .route("/refresh", page(format!("<meta http-equiv=refresh content='0; url=http://{place}/'>")))
        .route("/script", page(format!("<script>location = 'http://{place}/'</script>")))
        .route("/pager", page(format!("{list}<a rel=next href='/pager/page/2'>Next page</a>")))
        .route("/pager/page/2", get(Redirect::to(&format!("http://{place}/"))))
        .route("/service-worker.js", get(([("content-type", "text/javascript")], worker)));
    let site = Site::with(routes);
    site.set("quiet", place).set("quiet_udp", format!("127.0.0.1:{}", quiet.udp_port));
    site
}

fn guarded(site: &Site) -> Server {
    Server::start(&["--allow-address", &site.address().to_string(), "--retries", "0"])
}

#[test]
fn no_spelling_of_a_loopback_listener_is_contacted() {
    let (quiet, server) = (Quiet::new(), Server::start(&[]));
    let spellings = ["127.0.0.1", "127.1", "2130706433", "0x7f.0.0.1", "0177.0.0.1", "localhost", "[::ffff:7f00:1]"];
    for host in spellings.into_iter().chain(quiet.has_ipv6.then_some("[::1]")) {
        for (scheme, fetcher) in [("http", "waterfall"), ("https", "simple"), ("http", "headless")] {
            let url = format!("{scheme}://{host}:{}/", quiet.port);
            server.post(&json!({ "url": url, "fetcher": fetcher })).refused(403, "not a public address");
        }
    }
    assert_eq!(quiet.heard(), [].into());
}

#[test]
fn an_allowed_page_cannot_lead_there() {
    let quiet = Quiet::new();
    let site = site_that_leads_to(&quiet);
    let server = guarded(&site);
    for fetcher in ["simple", "headless"] {
        let post = |path: &str| server.post(&json!({ "url": site.url(path), "fetcher": fetcher }));
        post("shared/list.html").fetched().complete();
        post(&format!("to?url=http://127.0.0.1:{}/", quiet.port)).refused(403, "not a public address");
        for path in ["refresh", "script", "pager"] {
            assert_eq!(post(path).json()["complete"], false, "{path} on {fetcher}");
        }
    }
    assert_eq!(quiet.heard(), [].into());
}

#[test]
fn nothing_in_a_page_reaches_it() {
    let quiet = Quiet::new();
    let site = site_that_leads_to(&quiet);
    let request = json!({ "url": site.url("guard/every-way.html"), "fetcher": "headless" });
    let server = guarded(&site);
    server.fetch(&request).says("All were tried");
    assert_eq!(quiet.heard(), [].into());

    // Without the guard the same page is heard, so the silence was the guard's doing.
    let server = Server::start(&["--allow-private"]);
    let _call = server.begin(&request);
    for way in "/style /script /image /redirected /frame /fetch /beacon /socket /worker /service-worker".split(' ') {
        eventually(&format!("{way} was heard"), || quiet.heard().contains(way));
    }
    eventually("UDP was heard", || quiet.heard().contains("a datagram"));
}
