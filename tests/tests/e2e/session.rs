//! Cookies and headers reach the origin that they are for, on every tier, and nothing else.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use axum::Router;
use axum::extract::RawQuery;
use axum::http::HeaderMap;
use axum::response::{AppendHeaders, Html, Redirect};
use axum::routing::get;
use domloader_tests::{Cli, Site, eventually};
use serde_json::json;

use crate::proxy::Server;

const TIERS: [&str; 2] = ["simple", "headless"];

fn site() -> Site {
    let go = async |RawQuery(to): RawQuery| Redirect::to(&to.unwrap());
    let embed = async |RawQuery(to): RawQuery| {
        Html(format!(
            "<h1>Mine</h1><iframe src={0}></iframe><script>fetch('{0}', {{mode: 'no-cors'}})</script>",
            to.unwrap()
        ))
    };
    let echo = async |headers: HeaderMap| Html(format!("<p>{headers:?}"));
    let routes = Router::new().route("/go", get(go)).route("/embed", get(embed)).route("/echo", get(echo));
    Site::with(routes.route("/login", get(Html("<h1>Sign in</h1><form><input type=password></form>"))))
}

/// The values of one header over all requests for `path`.
fn sent(site: &Site, path: &str, name: &str) -> Vec<String> {
    let hits = site.hits(path);
    assert!(!hits.is_empty(), "{path} was not requested");
    hits.iter()
        .filter_map(|hit| Some(String::from_utf8_lossy(hit.headers.get(name)?.as_bytes()).into_owned()))
        .collect()
}

fn debug_files(cli: &Cli) -> String {
    let folder = fs::read_dir(cli.path(".yosoi/debug")).unwrap().next().unwrap().unwrap().path();
    let paths = [folder.clone(), folder.join("page.html")];
    assert_eq!(paths.map(|path| path.metadata().unwrap().permissions().mode() & 0o077), [0, 0]);
    ["page.html", "steps.log"].map(|name| fs::read_to_string(folder.join(name)).unwrap()).concat()
}

#[test]
fn identity_is_alike_on_every_tier_and_stops_at_a_redirect() {
    for tier in TIERS {
        let (cli, site) = (Cli::new(), site());
        cli.write("cookies.txt", format!("{}\tFALSE\t/\tFALSE\t0\tsid\tcrumb\r\n", site.domain()));
        let flags = ["--cookies", "cookies.txt", "-H", "X-Api-Key: é", "--user-agent", "Probe/1", "--lang", "de-CH"];
        let url = site.url(&format!("go?{}", site.other_url("echo")));
        cli.fetch(&url, &[&flags[..], &["--fetcher", tier]].concat()).complete();
        for (name, value) in [("cookie", "sid=crumb"), ("x-api-key", "é")] {
            assert_eq!(
                (sent(&site, "/go", name), sent(&site, "/echo", name)),
                (vec![value.to_owned()], vec![]),
                "{tier}"
            );
        }
        assert_eq!(sent(&site, "/echo", "user-agent"), ["Probe/1"]);
        assert!(sent(&site, "/echo", "accept-language")[0].starts_with("de-CH"));
    }
}

#[test]
fn the_cookie_with_the_longer_path_comes_first() {
    for tier in TIERS {
        let (cli, site) = (Cli::new(), site());
        let line = |path: &str| format!("{}\tFALSE\t{path}\tFALSE\t0\tsid\t{}\n", site.domain(), path.len());
        cli.write("cookies.txt", ["/a/", "/", "/a/b", "/a"].map(line).concat());
        cli.fetch(&site.url("a/b"), &["--cookies", "cookies.txt", "--fetcher", tier]);
        assert_eq!(sent(&site, "/a/b", "cookie"), ["sid=4; sid=3; sid=2; sid=1"], "{tier}");
    }
}

#[test]
fn frames_and_subresources_elsewhere_get_no_credentials() {
    let site = site();
    let url = site.url(&format!("embed?{}", site.other_url("echo")));
    Cli::new().fetch(&url, &["-H", "Authorization: Bearer k", "-H", "Cookie: sid=crumb"]).complete();
    for name in ["authorization", "cookie"] {
        assert_eq!((sent(&site, "/embed", name).len(), sent(&site, "/echo", name).len()), (2, 0), "{name}");
    }
}

#[test]
fn credentials_stay_out_of_results_and_debug_files() {
    let (cli, site) = (Cli::new(), site());
    let url = site.url("shared/list.html").replace("://", "://ann:opensesame@");
    let fetched = cli.fetch(&url, &[]);
    assert_eq!(sent(&site, "/shared", "authorization"), ["Basic YW5uOm9wZW5zZXNhbWU="]);
    assert!(!format!("{}{}", fetched.json, fetched.stderr).contains("opensesame"));

    cli.write(
        "state.json",
        json!({ "cookies": [{ "name": "sid", "value": "opensesame", "domain": site.domain() }] }).to_string(),
    );
    let flags = ["--cookies", "state.json", "-H", "Authorization: Bearer abracadabra", "--debug"];
    let url = site.url(&format!("go?{}", site.url("echo")));
    cli.fetch(&url, &flags).says("opensesame").says("abracadabra");
    let other = Cli::new();
    other.fetch(&url.replacen("://", "://ann:opensesame@", 1), &["--debug"]).says("YW5uOm9wZW5zZXNhbWU");
    assert!(!debug_files(&other).contains("YW5uOm9wZW5zZXNhbWU"));
    let saved = debug_files(&cli);
    assert!(saved.contains("[redacted]") && !saved.contains("opensesame") && !saved.contains("abracadabra"));
}

#[test]
fn over_several_origins_a_credential_must_name_its_own() {
    let (cli, site) = (Cli::new(), site());
    let (mine, other) = (site.url("echo?mine"), site.other_url("echo?other"));
    let refused = cli.run(&["fetch", &mine, &other, "-H", "Authorization: Bearer k"]);
    assert!(refused.code == Some(2) && site.hits("/").is_empty(), "{refused:?}");
    let scoped = format!("{} Authorization: Bearer k", site.url(""));
    assert_eq!(cli.run(&["fetch", &mine, &other, "-H", &scoped, "-H", "X-Job: 7"]).code, Some(0));
    assert_eq!(sent(&site, "/echo?mine", "authorization"), ["Bearer k"]);
    assert_eq!((sent(&site, "/echo?other", "authorization").len(), sent(&site, "/echo", "x-job").len()), (0, 2));
}

#[test]
fn a_redirect_to_sign_in_is_not_the_page() {
    for tier in TIERS {
        let site = site();
        Cli::new().fetch(&site.url("go?/login"), &["--fetcher", tier]).stopped("blocked");
        Cli::new().fetch(&site.url("login"), &["--fetcher", tier]).complete();
    }
}

#[test]
fn cdp_uses_the_running_chromes_session_and_leaves_its_tab() {
    let welcome = ([("set-cookie", "sid=crumb")], Html("<title>My own tab</title><script src=/api/ok></script>"));
    let (cli, site) = (Cli::new(), Site::with(Router::new().route("/", get(welcome))));
    let mut command = Command::new(domloader::browser::locate(None, domloader::browser::Mode::Headful).unwrap());
    command.args(["--headless", "--no-sandbox", "--no-proxy-server", "--remote-debugging-port=0"]);
    command.arg(format!("--user-data-dir={}", cli.path("profile").display())).arg(site.url("/"));
    let _chrome = Server(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    eventually("Chrome is up", || !site.hits("/api/ok").is_empty() && cli.path("profile/DevToolsActivePort").exists());
    let address = format!("http://127.0.0.1:{}", cli.read("profile/DevToolsActivePort").lines().next().unwrap());

    cli.fetch(&site.url("shared/list.html"), &["--cdp", &address]).complete().field("tier", "headless");
    assert_eq!(sent(&site, "/shared/list", "cookie"), ["sid=crumb"]);
    cli.fetch(&site.url("api/download"), &["--cdp", &address]).complete().field("body_base64", "UEs=");
    assert_eq!(sent(&site, "/api/download", "cookie"), ["sid=crumb"]);
    assert_eq!(site.hits("/api/download").len(), 1);
    cli.write("cookies.txt", format!("{}\tFALSE\t/\tFALSE\t0\tlent\tonce\n", site.domain()));
    cli.fetch(&site.url("shared/list.html?a"), &["--cdp", &address, "--cookies", "cookies.txt"]).complete();
    cli.fetch(&site.url("shared/list.html?b"), &["--cdp", &address]).complete();
    assert_eq!(
        [sent(&site, "/shared/list.html?a", "cookie"), sent(&site, "/shared/list.html?b", "cookie")],
        [["sid=crumb; lent=once"], ["sid=crumb"]]
    );
    for by in ["fetch", "worker", "shared"] {
        let page = cli.fetch(&site.url(&format!("effects/sections.html?by={by}")), &["--cdp", &address]);
        assert!(page.complete().rows(".item", 1..=4)["refused"][0].is_object(), "{page:?}");
    }
    site.unharmed();
    eventually("only the user's tab is left", || {
        let tabs = cli.run(&["fetch", &format!("{address}/json/list")]).stdout;
        tabs.contains("My own tab") && !tabs.contains("list.html")
    });
}

#[test]
fn local_storage_of_a_storage_state_reaches_only_its_origin() {
    let page = Html(
        "<h1>Account</h1><p></p><script>document.querySelector('p').append(`Hello, ${localStorage.who}`)</script>",
    );
    let (cli, site) = (Cli::new(), Site::with(Router::new().route("/", get(page))));
    let items = json!([{ "name": "who", "value": "Ada ');</script>" }]);
    let state =
        json!({ "cookies": [], "origins": [{ "origin": site.url("").trim_end_matches('/'), "localStorage": items }] });
    cli.write("state.json", state.to_string());
    let greeting = |url: &str| cli.fetch(url, &["--cookies", "state.json"]).texts("p");
    assert_eq!(greeting(&site.url("")), ["Hello, Ada ');</script>"]);
    assert_eq!(greeting(&site.other_url("")), ["Hello, undefined"]);
}

#[test]
fn a_cookie_header_joins_the_cookies_that_the_site_sets() {
    let welcome =
        (AppendHeaders([("set-cookie", "csrf=1"), ("set-cookie", "sid=new")]), Redirect::to("/shared/list.html"));
    for tier in TIERS {
        let site = Site::with(Router::new().route("/", get(welcome.clone())));
        Cli::new().fetch(&site.url("/"), &["-H", "Cookie: user=ann; sid=old", "--fetcher", tier]).complete();
        assert_eq!(sent(&site, "/shared/list", "cookie"), ["user=ann; csrf=1; sid=new"], "{tier}");
    }
}

#[test]
fn workers_and_scripts_hear_of_the_user_agent_and_the_language() {
    let script = "document.body.append((1234.5).toLocaleString(), ` brands: ${navigator.userAgentData.brands.length > 0}`);\
        navigator.serviceWorker.register('/worker.js'); fetch('/api/ok?delay=700')";
    let worker = ([("content-type", "text/javascript")], "fetch('/api/ok?worker')");
    let site = Site::with(
        Router::new()
            .route("/", get(Html(format!("<p>Price <script>{script}</script>"))))
            .route("/worker.js", get(worker)),
    );
    Cli::new().browse(&site.url("/"), &["--user-agent", "Probe/1"]).complete();
    for path in ["/worker.js", "/api/ok?worker"] {
        assert_eq!(sent(&site, path, "user-agent"), ["Probe/1"], "{path}");
    }
    Cli::new().browse(&site.url("/?german"), &["--lang", "de"]).complete().says("1.234,5 brands: true");
    assert!(
        sent(&site, "/?german", "sec-ch-ua")[0].contains("Chrom")
            && sent(&site, "/?german", "accept-language") == ["de"]
    );
}

#[test]
fn a_socket_gets_the_headers_of_its_own_origin_only() {
    let site = Site::new();
    let page = format!(
        "<p>Live prices</p><script>for (const url of ['/api/socket?own', '{}', '/api/socket?own']) new WebSocket(url)</script>",
        site.other_url("api/socket?other")
    );
    site.set("markup", page);
    Cli::new().browse(&site.url("shared/markup.html"), &["-H", "X-Token: sesame"]).complete();
    assert_eq!(sent(&site, "/api/socket?own", "x-token"), ["sesame", "sesame"]);
    assert!(site.hits("/api/socket?other").iter().map(|hit| hit.headers.get("x-token")).eq([None]));
}
