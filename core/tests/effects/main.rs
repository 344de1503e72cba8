//! What a request does, and whether it may leave.

mod properties;
mod rulings;
mod series;

use domloader_core::effects::{Channel, Effect, Gate, Request};
use domloader_core::markup::Page;
use domloader_core::rules::Rules;

const URL: &str = "https://shop.test/list";

/// From `METHOD URL`, in which `SOCKET`, `BEACON` and `IMAGE` stand for those channels.
fn request(line: &str, headers: &str, body: &str) -> Request {
    let (method, url) = line.split_once(' ').unwrap();
    let (channel, method) = match method {
        "SOCKET" => (Channel::Socket, "SEND"),
        "BEACON" => (Channel::Beacon, "POST"),
        "IMAGE" => (Channel::Resource, "GET"),
        method => (Channel::Data, method),
    };
    let given = |text: &str| if text == "-" { String::new() } else { text.to_owned() };
    // Within a JSON string, `\n` is an escape and stays one.
    let body = if body.starts_with(['{', '[']) { body.replace("}\\n{", "}\n{") } else { body.replace("\\n", "\n") };
    Request {
        channel,
        method: method.into(),
        url: url.into(),
        headers: given(headers).replace(" ;; ", "\n"),
        body: given(&body),
    }
}

/// The rows of a table that are judged otherwise than they are labelled.
fn misjudged(table: &str) -> Vec<String> {
    let page = Page { url: URL, rules: &Rules::default() };
    let (mut gate, mut wrong) = (Gate::default(), Vec::new());
    for line in table.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let [label, target, headers, body] = line.splitn(4, " | ").collect::<Vec<_>>()[..] else { panic!("{line}") };
        let intent = gate.read(&request(target, headers, body), &page);
        if label == "own" {
            gate.remember(&intent);
            continue;
        }
        gate = Gate::default();
        let judged = match intent.effect {
            Effect::Read => "read",
            Effect::Query | Effect::Opaque => "opaque",
            Effect::Write => "write",
            Effect::Measurement => "measure",
        };
        if judged != label {
            wrong.push(format!("{:?}: {line}", intent.effect));
        }
    }
    wrong
}

#[test]
fn requests_as_frameworks_send_them() {
    let wrong = misjudged(include_str!("frameworks.txt"));
    assert!(wrong.is_empty(), "{} are misjudged:\n{}", wrong.len(), wrong.join("\n"));
}

#[test]
fn requests_of_real_programs() {
    let wrong = misjudged(include_str!("held-out.txt"));
    assert!(wrong.is_empty(), "{} are misjudged:\n{}", wrong.len(), wrong.join("\n"));
}
