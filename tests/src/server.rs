//! Runs `domloader serve`, and calls it with nothing between the test and the socket.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::{Cli, Fetched, Process, Run};

/// A service on a free loopback port, in a folder of its own. It is killed when dropped.
pub struct Server {
    pub address: SocketAddr,
    pub cli: Cli,
    child: Child,
}

impl Server {
    pub fn start(flags: &[&str]) -> Self {
        Self::start_in(Cli::new(), flags)
    }

    pub fn start_in(cli: Cli, flags: &[&str]) -> Self {
        let mut command = cli.command(&[&["serve", "--listen", "127.0.0.1:0"], flags].concat());
        let mut child = command.stderr(Stdio::piped()).spawn().expect("domloader starts");
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map_while(Result::ok);
        let first = lines.next().unwrap_or_default();
        thread::spawn(|| lines.for_each(|line| eprintln!("service: {line}")));
        let address = first.strip_prefix("listening: http://").unwrap_or_else(|| panic!("not serving: {first}"));
        Self { address: address.parse().unwrap(), cli, child }
    }

    /// Sends a request such as `GET /healthz`. The headers take the place of a right `Host` and content type.
    pub fn open(&self, line: &str, headers: &[&str], body: &str) -> Call {
        let usual = [format!("Host: {}", self.address), "Content-Type: application/json".into()];
        let is_given = |usual: &str| headers.iter().any(|given| given.split(':').next() == usual.split(':').next());
        let usual = usual.iter().map(String::as_str).filter(|usual| !is_given(usual));
        let head: String = usual.chain(headers.iter().copied()).map(|header| format!("{header}\r\n")).collect();
        let mut stream = TcpStream::connect(self.address).expect("the service listens");
        // Under HTTP/1.0 a body ends with its connection, and has no chunks to undo.
        _ = stream
            .write_all(format!("{line} HTTP/1.0\r\n{head}Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes());
        Call(BufReader::new(stream))
    }

    pub fn get(&self, path: &str) -> Answer {
        self.open(&format!("GET {path}"), &[], "").answer()
    }

    pub fn begin(&self, request: &Value) -> Call {
        self.open("POST /v1/fetch", &[], &request.to_string())
    }

    pub fn post(&self, request: &Value) -> Answer {
        self.begin(request).answer()
    }

    #[track_caller]
    pub fn fetch(&self, request: &Value) -> Fetched {
        self.post(request).fetched()
    }

    /// The value of a series such as `domloader_pending`, or 0 while there is none.
    pub fn metric(&self, series: &str) -> f64 {
        let text = self.get("/metrics").body;
        text.lines().find_map(|line| line.strip_prefix(series)?.strip_prefix(' ')?.parse().ok()).unwrap_or(0.0)
    }

    pub fn process(&self) -> Process {
        Process(self.child.id())
    }

    pub fn terminate(&self) {
        assert!(
            Command::new("sh").args(["-c", &format!("kill -TERM {}", self.child.id())]).status().unwrap().success()
        );
    }

    /// Waits for its exit status.
    pub fn wait(&mut self) -> Option<i32> {
        self.child.wait().unwrap().code()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// A request that has been sent. Dropping it hangs up.
pub struct Call(BufReader<TcpStream>);

impl Call {
    pub fn answer(mut self) -> Answer {
        let head: Vec<_> = self.0.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        let mut answer = Answer { status: head[0][9..12].parse().unwrap(), head, body: String::new() };
        let length = answer.header("content-length").map(|length| length.parse::<u64>().unwrap());
        answer.body.reserve(length.unwrap_or(0) as usize);
        self.0.take(length.unwrap_or(u64::MAX)).read_to_string(&mut answer.body).unwrap();
        answer
    }

    /// Waits for the next server-sent event, and gives its name and data.
    pub fn event(&mut self) -> Option<(String, Value)> {
        let mut lines = self.0.by_ref().lines().map(Result::unwrap);
        let name = lines.find_map(|line| line.strip_prefix("event: ").map(String::from))?;
        Some((name, serde_json::from_str(lines.next()?.strip_prefix("data: ")?).unwrap()))
    }
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    head: Vec<String>,
    pub body: String,
}

impl Answer {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.head.iter().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }

    #[track_caller]
    pub fn fetched(self) -> Fetched {
        assert_eq!(self.status, 200, "{self:?}");
        Run { code: None, stdout: self.body, stderr: String::new() }.into()
    }

    /// Asserts the status, and that the error's message holds these words.
    #[track_caller]
    pub fn refused(&self, status: u16, words: &str) -> &Self {
        let has_words = self.json()["error"]["message"].as_str().is_some_and(|message| message.contains(words));
        assert!(self.status == status && has_words, "expected {status} and {words:?}: {self:?}");
        self
    }
}

/// Waits for something that another process is about to do.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(45);
    while !holds() {
        assert!(Instant::now() < deadline, "it never happened that {what}");
        thread::sleep(Duration::from_millis(25));
    }
}
