//! What `scripts/pack` makes: the extension's zip, and the npm package, installed in an empty folder.

use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use domloader_tests::{Cli, Fetched, Run, Site, binary};
use serde_json::{Value, json};

#[track_caller]
fn run(folder: &Cli, program: impl AsRef<Path>, args: &[&str]) -> Run {
    let mut command = Command::new(program.as_ref());
    // Build scripts watch the variables that Cargo sets for a running test.
    for (name, _) in
        env::vars().filter(|(name, _)| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"))
    {
        command.env_remove(name);
    }
    command
        .env("DOMLOADER", binary())
        .env("CHROME", domloader::browser::locate(None, domloader::browser::Mode::Headful).unwrap());
    let run = Run::from(command.args(args).current_dir(folder.path("")).output().expect("it starts"));
    assert_eq!(run.code, Some(0), "{run:?}");
    run
}

/// One test, since packing takes a while.
#[test]
fn packed_and_installed() {
    let (root, folder, site) = (Path::new(env!("CARGO_MANIFEST_DIR")).join(".."), Cli::new(), Site::new());
    run(&folder, root.join("scripts/pack"), &["--dev", "dist"]);
    let zipped = run(&folder, "zip", &["--show-files", "dist/domloader-extension.zip"]).stdout;
    assert!(zipped.contains(" manifest.json") && zipped.contains(" page/fallback.js"), "{zipped}");

    folder.write("package.json", "{}");
    run(
        &folder,
        "npm",
        &["install", "--offline", "--no-audit", concat!("./dist/domloader-", env!("CARGO_PKG_VERSION"), ".tgz")],
    );
    assert!(folder.read("node_modules/domloader/index.d.ts").contains("loadWholePage"));
    for driver in ["playwright-core", "puppeteer-core"] {
        symlink(root.join("node_modules").join(driver), folder.path("node_modules").join(driver)).unwrap();
    }

    let example = folder.read("node_modules/domloader/example.mjs");
    assert!(folder.read("node_modules/domloader/README.md").contains(&example), "the manual shows another example");
    folder.write("example.mjs", example);
    let printed = run(&folder, "node", &["example.mjs", &site.url("shared/catalogue.html")]);
    assert!(printed.stderr.is_empty(), "{printed:?}");
    Fetched::from(Run { stdout: json!({ "html": printed.stdout }).to_string(), ..printed }).rows(".item", 1..=30);

    fs::copy(root.join("tests/extension/package.mjs"), folder.path("call.mjs")).unwrap();
    for driver in ["playwright", "puppeteer"] {
        let call = |page: &str, options: Value| {
            Fetched::from(run(&folder, "node", &["call.mjs", driver, &site.url(page), &options.to_string()]))
        };
        call("", json!({ "url": site.url("keeping/linked-pager.html") })).complete().rows(".item", 1..=40);
        call("reach/frame.html?at=other", json!({})).complete().rows("#slot .item", 1..=30);
        call("", json!({ "url": site.url("leads/members.html") })).stopped("blocked");
        call("probing/load-more.html", json!({})).complete().rows(".item", 1..=30);
        call("reach/trusted-click.html", json!({})).complete().rows(".item", 1..=30);
        call("reach/csp.html?by=header", json!({ "limits": { "max_click_cycles": 1 } }))
            .stopped("max_click_cycles")
            .rows(".item", 1..=20);

        for by in ["fetch", "early", "worker", "frame"] {
            let page = call(&format!("effects/sections.html?by={by}"), json!({}));
            assert!(page.complete().rows(".item", 1..=4)["refused"][0]["control"].is_string(), "{by}: {page:?}");
        }
        let data = call("shared/catalogue.html", json!({ "main": true, "rows": true }));
        assert_eq!(data.rows(".item", 1..=30)["records"].as_array().map(Vec::len), Some(30));
        call("shared/catalogue.html", json!({ "skip": ["load_more"] })).complete().rows(".item", 1..=10);
        call("clock/readings.html", json!({ "then": "readClock()" })).complete().field("then", "");
        let paced = Site::new();
        let limits =
            json!({ "url": paced.url("effects/sections.html?by=none&count=30"), "limits": { "host_rate": 2 } });
        call("", limits).complete().rows(".item", 1..=30);
        // The ten after the burst take 5 s, less however late the first arrives.
        assert!(paced.gaps("/api/rows").iter().sum::<Duration>() >= Duration::from_millis(2500));

        // Whatever becomes of the page, the call ends.
        call("reach/trusted-click.html?freezes", json!({ "timeout": 6 })).stopped("timeout").rows(".item", 1..=10);
        call("shared/catalogue.html", json!({ "closeAt": "from=21", "timeout": 600 })).stopped("load_failed");
        call("", json!({ "url": site.url("api/hang"), "timeout": 0.5, "limits": { "max_pages": null } }))
            .field("rejected", "domloader could not read the page: it did not answer in 0.5 s");
    }
    site.unharmed();
}
