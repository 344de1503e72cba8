//! Upstream proxies, which are real servers from Debian's packages, and the address guard.

use std::io::ErrorKind::WouldBlock;
use std::io::{BufRead, BufReader, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::ConnectInfo;
use axum::response::{Html, Redirect};
use axum::routing::get;
use domloader::{ErrorKind, Fetcher, Guard, Loader, Options, Upstream};
use domloader_tests::{Cli, Site, eventually};
use tokio::runtime::Runtime;

use crate::http::{assert_failed, without_chrome};
use crate::tls::SecureSite;

/// The proxies connect from this address, so a site can tell what came through them.
const OUTLET: Ipv4Addr = Ipv4Addr::new(127, 0, 9, 9);

struct Proxy {
    _server: Server,
    address: SocketAddr,
    url: String,
    _folder: Cli,
}

impl Proxy {
    fn start(scheme: &str) -> Self {
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let (port, folder) = (address.port(), Cli::new());
        folder
            .write("conf", format!("Listen 127.0.0.1\nPort {port}\nBind {OUTLET}\nBasicAuth ann sesame\nTimeout 60\n"));
        let line = match scheme {
            "http" => "tinyproxy -d -c conf".to_owned(),
            _ => format!("microsocks -i 127.0.0.1 -p {port} -b {OUTLET} -u ann -P sesame"),
        };
        let words: Vec<_> = line.split(' ').collect();
        let mut command = Command::new(words[0]);
        command.args(&words[1..]).current_dir(folder.path("")).stdout(Stdio::null()).stderr(Stdio::null());
        let server = Server(command.spawn().expect("the proxy, which scripts/test installs"));
        eventually("the proxy listens", || TcpStream::connect(address).is_ok());
        Self { _server: server, address, url: format!("{scheme}://ann:sesame@{address}"), _folder: folder }
    }
}

/// A program that ends with its test.
pub struct Server(pub Child);

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// A page with a script and a request of its own, which notes where each request came from.
struct Witness {
    url: String,
    peers: Arc<Mutex<Vec<SocketAddr>>>,
    _runtime: Runtime,
}

impl Witness {
    fn new() -> Self {
        let (runtime, peers) = (Runtime::new().unwrap(), Arc::<Mutex<Vec<_>>>::default());
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}/", listener.local_addr().unwrap());
        let seen = peers.clone();
        let page = async move |ConnectInfo(peer): ConnectInfo<SocketAddr>, headers: axum::http::HeaderMap| {
            assert!(!headers.contains_key("proxy-authorization"));
            seen.lock().unwrap().push(peer);
            Html("<p>Start</p><script>fetch('/more').then(() => document.body.append('Fetched'))</script>")
        };
        let app = Router::new().fallback(page).into_make_service_with_connect_info::<SocketAddr>();
        runtime.spawn(async { axum::serve(listener, app).await });
        Self { url, peers, _runtime: runtime }
    }

    /// How many requests came through a proxy, and how many around it.
    fn counts(&self) -> (usize, usize) {
        let peers = self.peers.lock().unwrap();
        let through = peers.iter().filter(|peer| peer.ip() == OUTLET).count();
        (through, peers.len() - through)
    }
}

#[test]
fn every_request_of_every_tier_goes_through_the_proxy() {
    for scheme in ["http", "socks5"] {
        let (proxy, site) = (Proxy::start(scheme), Witness::new());
        Cli::new().fetch(&site.url, &["--proxy", &proxy.url]).complete().says("Fetched");
        assert!(matches!(site.counts(), (3.., 0)), "{scheme}: {:?}", site.counts());
    }
}

#[test]
fn tls_is_tunnelled() {
    for scheme in ["http", "socks5"] {
        let (proxy, site) = (Proxy::start(scheme), SecureSite::new());
        let cli = Cli::new().env("SSL_CERT_FILE", site.certificate());
        cli.fetch(&site.url, &["--proxy", &proxy.url]).complete().says("HTTP/2.0");
        assert_failed(&cli.fetch(&site.url, &["--proxy", &proxy.url.replace("sesame", "wrong")]), "proxy", "proxy");
    }
}

#[test]
fn a_proxy_may_itself_speak_tls() {
    let (proxy, site) = (Proxy::start("http"), Witness::new());
    let (front, secure) = (SecureSite::in_front_of(proxy.address), SecureSite::new());
    let flags = ["--proxy", &front.url.replace("://", "://ann:sesame@"), "--retries", "0"];
    assert_failed(&Cli::new().fetch(&site.url, &flags), "proxy", "certificate");
    assert_eq!(site.counts(), (0, 0));

    let cli = Cli::new().env("SSL_CERT_FILE", "both.pem");
    cli.write("both.pem", [&front, &secure].map(|site| std::fs::read(site.certificate()).unwrap()).concat());
    cli.fetch(&site.url, &flags).complete().says("Fetched");
    assert!(matches!(site.counts(), (3.., 0)), "{:?}", site.counts());
    // Chrome is cached for the address by now, but does not trust the site.
    cli.fetch(&secure.url, &flags).complete().says("HTTP/2.0");
}

/// A proxy that contacts nobody: it fails each tunnel and answers the rest itself. Gives its URL and the request lines.
fn stand_in(answer: &'static str) -> (String, Arc<Mutex<Vec<String>>>) {
    let (listener, requests) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<Mutex<Vec<_>>>::default());
    let (url, seen) = (format!("http://{}", listener.local_addr().unwrap()), requests.clone());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head = BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
            let line = head.collect::<Vec<_>>().remove(0);
            let answer = if line.starts_with("CONNECT") { "HTTP/1.0 502 Bad Gateway\r\n\r\n" } else { answer };
            seen.lock().unwrap().push(line);
            _ = stream.write_all(answer.as_bytes());
        }
    });
    (url, requests)
}

#[test]
fn guessed_https_falls_back_to_http_only_with_nothing_to_give_away() {
    let (proxy, requests) = stand_in("HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n<p>Plain");
    let (cli, flags) = (without_chrome(), ["--proxy", &proxy, "--retries", "0"]);
    cli.write("cookies.txt", "shop.example\tFALSE\t/\tFALSE\t0\tsid\tcrumb");
    for (url, more) in [
        ("https://shop.example", &[][..]),
        ("ann:80sesame@shop.example", &[]),
        ("shop.example", &["--cookies", "cookies.txt"]),
        ("shop.example", &["-H", "X-Api-Key: k"]),
    ] {
        assert_failed(&cli.fetch(url, &[&flags, more].concat()), "connection", "shop.example:443");
    }
    assert_eq!(*requests.lock().unwrap(), ["CONNECT shop.example:443 HTTP/1.1"; 4]);
    let fetched = cli.fetch("shop.example/a", &flags);
    fetched.complete().field("final_url", "http://shop.example/a").says("Plain");
    assert!(fetched["warnings"][0].as_str().unwrap().contains("over http"), "{fetched:?}");
}

#[test]
fn the_relay_is_as_lenient_as_a_browser() {
    let (proxy, _) = stand_in("HTTP/1.0 200 OK\r\nContent-Type : text/html\r\nA: b\r\n c\r\nNo colon\r\n\r\n<p>Untidy");
    without_chrome().fetch("http://shop.example/", &["--proxy", &proxy]).complete().says("Untidy");
}

#[test]
fn a_running_chrome_is_not_let_around_the_proxy() {
    let ((proxy, _), site) = (stand_in(""), Site::new());
    let run = Cli::new().run(&["fetch", &site.url("/"), "--proxy", &proxy, "--cdp", &site.url("/")]);
    assert!(run.code == Some(2) && run.stderr.contains("--proxy-server") && site.hits("/").is_empty(), "{run:?}");
}

#[test]
fn environment_variables_are_honoured() {
    let (proxy, site) = (Proxy::start("http"), Witness::new());
    let cli = Cli::new().env("http_proxy", &proxy.url);
    cli.fetch(&site.url, &["--fetcher", "simple"]).complete();
    assert_eq!(site.counts(), (1, 0));
    cli.fetch(&site.url, &["--fetcher", "simple", "--proxy", ""]).complete();
    cli.env("NO_PROXY", "localhost,127.0.0.1").fetch(&site.url, &["--fetcher", "simple"]).complete();
    assert_eq!(site.counts(), (1, 2));
}

#[test]
fn a_failing_proxy_is_named_and_not_gone_around() {
    let (proxy, site) = (Proxy::start("socks5"), Witness::new());
    let gone = Proxy::start("http").url.clone();
    for url in [proxy.url.replace("sesame", "wrong"), gone] {
        for tier in ["waterfall", "headless"] {
            let fetched = Cli::new().fetch(&site.url, &["--proxy", &url, "--fetcher", tier, "--retries", "0"]);
            assert_failed(&fetched, "proxy", "the proxy 127.0.0.1:");
            assert!(!fetched.stderr.contains("sesame"));
        }
    }
    assert_eq!(site.counts(), (0, 0));
}

#[test]
fn the_guard_lets_only_the_exempt_listener_be_contacted() {
    let private = TcpListener::bind("127.0.0.1:0").unwrap();
    private.set_nonblocking(true).unwrap();
    let (address, port) = (private.local_addr().unwrap(), private.local_addr().unwrap().port());
    let page = format!(
        "<h1>Public</h1><iframe src=http://{address}/></iframe><link rel=stylesheet href=http://localhost:{port}/>
        <script>fetch('http://{address}/').catch(() => {{}}); new WebSocket('ws://{address}/')</script>"
    );
    let routes =
        Router::new().route("/", get(Html(page))).route("/moved", get(Redirect::to(&format!("http://{address}/"))));
    let (site, state) = (Site::with(routes), Cli::new());
    let guard = Guard { exempt: vec![site.address()] };
    let loader = Loader::builder().state_dir(state.path("")).proxy(Upstream::Direct).guard(guard).build().unwrap();
    Runtime::new().unwrap().block_on(async {
        for fetcher in [Fetcher::Simple, Fetcher::Headless] {
            let options = Options { fetcher, retries: 0, ..Options::default() };
            for url in [format!("http://{address}/"), format!("https://localhost:{port}/")] {
                assert_eq!(
                    loader.fetch(&url, &options).await.error.map(|error| error.kind),
                    Some(ErrorKind::Forbidden)
                );
            }
            assert!(loader.fetch(&site.url("moved"), &options).await.error.is_some());
            assert!(loader.fetch(&site.url("/"), &options).await.html.unwrap().contains("Public"));
        }
        loader.close().await;
    });
    assert_eq!(private.accept().err().map(|error| error.kind()), Some(WouldBlock));
}

#[test]
fn chrome_asks_for_nothing_but_the_page() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let proxy = format!("http://{}", listener.local_addr().unwrap());
    let asked = Arc::<Mutex<Vec<String>>>::default();
    let log = asked.clone();
    // It passes nothing on. The page waits for a slow answer, which gives Chrome the time to call home.
    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let head: Vec<_> =
                BufReader::new(&client).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
            let request = head.first().cloned().unwrap_or_default();
            log.lock().unwrap().push(request.clone());
            std::thread::sleep(std::time::Duration::from_secs(if request.contains("/slow") { 3 } else { 0 }));
            let page = "<p></p><script>fetch('/slow')</script>";
            let length = page.len();
            _ = write!(
                client,
                "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n{page}"
            );
        }
    });
    Cli::new().fetch("http://shop.test/", &["--fetcher", "headless", "--proxy", &proxy]);
    let asked = asked.lock().unwrap();
    assert!(asked.iter().any(|request| request.contains("/slow")), "{asked:?}");
    assert!(asked.iter().all(|request| request.contains("shop.test")), "{asked:?}");
}

#[test]
fn the_relay_serves_nobody_else() {
    let (proxy, witness) = (Proxy::start("http"), Witness::new());
    let cli = Cli::new().env("CHROME", "./chrome");
    // A Chrome that is told of the relay, and tries it as another program would.
    let script = format!(
        "#!/bin/sh\nfor flag; do case $flag in --proxy-server=*) curl -so /dev/null -w '%{{http_code}}' -x \"${{flag#*=}}\" {} > {};; esac; done",
        witness.url,
        cli.path("status").display()
    );
    cli.program("chrome", &script);
    cli.browse(&witness.url, &["--proxy", &proxy.url]);
    assert_eq!((cli.read("status"), witness.counts()), ("407".into(), (0, 0)));
}
