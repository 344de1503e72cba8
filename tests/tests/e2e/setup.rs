//! `doctor`, `completions` and `man`.

use domloader_tests::Cli;
use serde_json::Value;

#[test]
fn doctor_reports_on_a_working_machine_and_leaves_nothing_behind() {
    let cli = Cli::new();
    let run = cli.run(&["doctor"]);
    assert_eq!(run.code, Some(0), "{run:?}");
    for words in ["opened a tab", "xvfb-run", "sandbox", ".yosoi will be made"] {
        assert!(run.stdout.contains(words), "{words}: {run:?}");
    }
    assert_eq!(cli.path("").read_dir().unwrap().count(), 0);
}

#[test]
fn doctor_names_the_remedy() {
    let cli = Cli::new().env("CHROME", "no-such-browser").env("DISPLAY", ":7");
    cli.write("file", "");
    let run = cli.run(&["doctor", "--json", "--state-dir", "file/state"]);
    let [chrome, display, _, state]: [Value; 4] = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!((run.code, &display["verdict"]), (Some(1), &"ok".into()));
    for (finding, remedy) in [(chrome, "CHROME"), (state, "--state-dir")] {
        assert!(finding["verdict"] == "failed" && finding["detail"].as_str().unwrap().contains(remedy), "{finding}");
    }
}

#[test]
fn completions_and_the_man_page_know_every_flag() {
    let cli = Cli::new();
    let help = ["fetch", "serve", "doctor"].map(|command| cli.run(&[command, "--help"]).stdout).concat();
    let flags: Vec<_> = help.lines().filter_map(|line| line.strip_prefix("      --")?.split(' ').next()).collect();
    assert!(flags.contains(&"max-scroll-cycles") && flags.contains(&"allow-address"));
    for args in [&["completions", "bash"][..], &["completions", "zsh"], &["completions", "fish"], &["man"]] {
        let text = cli.run(args).stdout.replace("\\-", "-");
        assert_eq!(flags.iter().find(|flag| !text.contains(**flag)), None, "{args:?}");
    }
    assert_eq!(cli.run(&["man", "--output-dir", "man/man1"]).code, Some(0));
    assert!(cli.read("man/man1/domloader-serve.1").contains(".TH domloader-serve 1"));
}
