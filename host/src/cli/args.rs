//! The flags of `fetch`, parsed without any I/O.

use std::path::PathBuf;

use clap::{Args, ValueEnum, value_parser};

use crate::{Content, Overrides, state};

const GUIDE: &str = "\
A page is tried over plain HTTP, then in headless Chrome, then in a visible one, as far as it needs. In Chrome,
banners are closed and load-more buttons, accordions, tabs, pagers and endless lists are worked through. Everything
that they show is merged into one document.

Examples:
  domloader fetch example.com/shop > shop.html
  domloader fetch example.com/feed --max-scroll-cycles 100 --timeout 300
  domloader fetch example.com/orders --cookies cookies.txt --format markdown
  domloader fetch example.com/shop --format csv -o products.csv
  domloader fetch --input urls.txt --format jsonl | jq -r 'select(.complete | not) | .url'
  domloader fetch --input sitemap.xml --output-dir pages --resume

Exit status:
  0  every page is complete
  1  a fetch failed
  2  wrong usage
  3  a page is partial; `stop_reason` and `detail`, or standard error, say why

The CHROME environment variable names the browser; otherwise it is looked for in the usual places.";

#[derive(Args)]
#[command(after_help = GUIDE)]
pub struct FetchArgs {
    /// The page to fetch; https:// may be left out
    #[arg(value_name = "URL")]
    pub urls: Vec<String>,
    /// The same as giving URL
    #[arg(long, value_name = "URL")]
    pub url: Vec<String>,
    /// The file or URL of a list: a URL on each line, CSV, a sitemap or an index of them; - is standard input
    #[arg(short, long, value_name = "FILE", conflicts_with_all = ["urls", "url"])]
    pub input: Option<PathBuf>,
    /// The header of the CSV column that holds the URLs, where several could
    #[arg(long, value_name = "NAME", requires = "input")]
    pub url_column: Option<String>,
    #[command(flatten)]
    pub output: OutputArgs,
    #[command(flatten)]
    pub page: Overrides,
    #[command(flatten)]
    pub session: SessionArgs,
    #[command(flatten)]
    pub loader: LoaderArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// What to write [default: html, or jsonl for a list without --output-dir]
    #[arg(short, long, value_enum, ignore_case = true)]
    pub format: Option<Format>,
    /// The form of the page in a jsonl result's `html` field [default: html]
    #[arg(long, value_enum, ignore_case = true)]
    pub content: Option<ContentArg>,
    /// Write to this file, which appears only when it is finished
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Write a file for each page into this folder, with index.jsonl
    #[arg(long, value_name = "DIR", conflicts_with = "output")]
    pub output_dir: Option<PathBuf>,
    /// Skip the URLs that --output-dir already holds
    #[arg(long, requires = "output_dir")]
    pub resume: bool,
    /// Save each page's HTML, screenshot and step log under debug/ in the state folder
    #[arg(long)]
    pub debug: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Session")]
pub struct SessionArgs {
    /// Cookies to send: cookies.txt, Playwright storage state or a browser extension's JSON
    #[arg(long, value_name = "FILE")]
    pub cookies: Option<PathBuf>,
    /// A header for the URL's own origin, or with 'https://ORIGIN NAME: VALUE' for that origin; may be repeated
    #[arg(short = 'H', long, value_name = "'NAME: VALUE'")]
    pub header: Vec<String>,
    /// The User-Agent to send on every tier
    #[arg(long, value_name = "TEXT")]
    pub user_agent: Option<String>,
    /// The languages to ask for, such as de-CH,de
    #[arg(long, value_name = "TAGS")]
    pub lang: Option<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Network and machine")]
pub struct LoaderArgs {
    /// Use a running Chrome and its session, such as http://localhost:9222
    #[arg(long, value_name = "URL")]
    pub cdp: Option<String>,
    /// An http://, https:// or socks5:// proxy, with USER:PASSWORD@ if needed; '' for none [default: from HTTP_PROXY,
    /// HTTPS_PROXY, ALL_PROXY and NO_PROXY]
    #[arg(long, value_name = "URL")]
    pub proxy: Option<String>,
    /// Pages at once in the browser, and as many again over HTTP [default: 3 a core, and 64 over HTTP]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..))]
    pub concurrency: Option<u16>,
    /// Pages at once from one host, and requests at once that presses cause [default: 4; no limit on loopback]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..))]
    pub host_concurrency: Option<u16>,
    /// Pages a second from one host, and requests that presses cause; 0 for no limit [default: 5; no limit on loopback]
    #[arg(long, value_name = "N", value_parser = rate)]
    pub host_rate: Option<f64>,
    /// Obey each site's robots.txt, and its Crawl-delay
    #[arg(long)]
    pub respect_robots: bool,
    /// A TOML file of further words and consent rules
    #[arg(long, value_name = "FILE")]
    pub rules: Option<PathBuf>,
    /// Where the tier cache and recipes are kept
    #[arg(long, value_name = "DIR", default_value = state::DEFAULT_DIR)]
    pub state_dir: PathBuf,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// The page as it was, with its scripts inert
    Html,
    /// HTML without scripts, styles, overlays or tracking attributes
    Clean,
    /// Markdown, with tables, lists, code and links
    #[value(alias = "md")]
    Markdown,
    /// The page's main list as a table; for several pages, one table with a url column
    Csv,
    /// A line of JSON for each URL, with the page and the verdict on it
    #[value(alias = "json")]
    Jsonl,
}

impl Format {
    pub fn content(self) -> Option<Content> {
        match self {
            Self::Html => Some(Content::Html),
            Self::Clean => Some(Content::Clean),
            Self::Markdown => Some(Content::Markdown),
            Self::Csv => Some(Content::Csv),
            Self::Jsonl => None,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ContentArg {
    Html,
    Clean,
    #[value(alias = "md")]
    Markdown,
    Csv,
}

impl From<ContentArg> for Content {
    fn from(content: ContentArg) -> Self {
        match content {
            ContentArg::Html => Self::Html,
            ContentArg::Clean => Self::Clean,
            ContentArg::Markdown => Self::Markdown,
            ContentArg::Csv => Self::Csv,
        }
    }
}

fn rate(text: &str) -> Result<f64, &'static str> {
    text.trim().parse().ok().filter(|rate| *rate >= 0.0).ok_or("expected a number of pages a second, such as 2 or 0.5")
}
