//! Upstream proxies, which are real servers from Debian's packages, and the address guard.

use std::io::ErrorKind::WouldBlock;
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::Router;
use axum::extract::ConnectInfo;
use axum::response::{Html, Redirect};
use axum::routing::get;
use domloader::{ErrorKind, Fetcher, Guard, Loader, Options, Upstream};
use domloader_tests::{Cli, Site};
use tokio::runtime::Runtime;

use crate::http::assert_failed;
use crate::tls::SecureSite;

/// The proxies connect from this address, so a site can tell what came through them.
const OUTLET: Ipv4Addr = Ipv4Addr::new(127, 0, 9, 9);

struct Proxy {
    _server: Server,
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
        eventually(|| TcpStream::connect(address).is_ok());
        Self { _server: server, url: format!("{scheme}://ann:sesame@{address}"), _folder: folder }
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

#[track_caller]
pub fn eventually(holds: impl Fn() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(60), "it never came to pass");
        std::thread::sleep(Duration::from_millis(50));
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
