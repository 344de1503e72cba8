//! The options of one fetch, as the command line, the service and Python all receive them.

use std::collections::BTreeMap;
use std::num::{NonZeroU16, NonZeroU32, NonZeroUsize};
use std::sync::Arc;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::identity::{CookieFile, Header, Identity};
use crate::{Content, Error, ErrorKind, Extract, Fetcher, Options, Settle, Tuning};

const OUTPUT: &str = "Output";
const USUAL: Tuning = Tuning::DEFAULT;

/// Options under the names of the command line's flags. One that is absent or null keeps its default.
// Nothing here may name a file, a proxy or a program: strangers send it.
#[derive(Clone, Default, Deserialize, clap::Args, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
#[command(next_help_heading = "Loading", about = None, long_about = None)]
#[schema(as = FetchRequest)]
pub struct Overrides {
    /// Only the page's own content, without navigation, sidebars and footers
    #[arg(long, num_args = 0, default_missing_value = "true", help_heading = OUTPUT)]
    main: Option<bool>,
    /// Only the elements that this CSS selector matches
    #[arg(long, value_name = "CSS", help_heading = OUTPUT)]
    select: Option<String>,
    /// Leave out the elements that this CSS selector matches
    #[arg(long, value_name = "CSS", help_heading = OUTPUT)]
    drop: Option<String>,
    /// Add the page's main list to a JSON result, as `rows`
    #[arg(long, num_args = 0, default_missing_value = "true", help_heading = OUTPUT)]
    rows: Option<bool>,
    /// Which of the page's lists to take as rows or CSV; 1 is the main one
    #[arg(long, value_name = "N", help_heading = OUTPUT)]
    #[schema(value_type = Option<u32>, minimum = 1)]
    list: Option<NonZeroUsize>,
    /// Open Markdown with the URL, the time and the verdict, as YAML
    #[arg(long, num_args = 0, default_missing_value = "true", help_heading = OUTPUT)]
    front_matter: Option<bool>,
    #[arg(skip)]
    content: Option<Content>,
    /// Which tiers to use
    #[arg(long, value_enum, default_value = "waterfall", ignore_case = true)]
    fetcher: Option<Fetcher>,
    /// Seconds for each page, after which what was gathered is returned; time in a queue does not count
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = Options::TIMEOUT.as_secs().to_string())]
    #[schema(exclusive_minimum = 0)]
    timeout: Option<f64>,
    /// Clicks on one button, such as "Load more"
    #[arg(long, value_name = "N", default_value = USUAL.max_click_cycles.to_string())]
    max_click_cycles: Option<u32>,
    /// Scrolls that lengthen a list
    #[arg(long, value_name = "N", default_value = USUAL.max_scroll_cycles.to_string())]
    max_scroll_cycles: Option<u32>,
    /// Pages of one pager; 1 stays on the first
    #[arg(long, value_name = "N", default_value = USUAL.max_pages.to_string())]
    #[schema(value_type = Option<u32>, minimum = 1)]
    max_pages: Option<NonZeroU32>,
    /// Rounds of looking for something to do, on each page and tab
    #[arg(long, value_name = "N", default_value = USUAL.max_cycles.to_string())]
    max_cycles: Option<u32>,
    /// What to leave alone: any of cookie, popup, age_gate, load_more, accordion, tab, pagination and
    /// infinite_scroll, or all
    #[arg(long, value_name = "KINDS")]
    #[serde(default, deserialize_with = "names")]
    #[schema(value_type = Option<Names>)]
    skip: Option<Vec<String>>,
    /// How to tell that the page has finished reacting: by the work that the last action caused, or by a quiet time
    #[arg(long, default_value = "cause", ignore_case = true, value_parser = settle())]
    settle: Option<Settle>,
    /// Milliseconds of silence that count as finished where a cause cannot be followed
    #[arg(long, value_name = "N", default_value = USUAL.quiet_ms.to_string())]
    quiet_ms: Option<u32>,
    /// Replay what worked on the domain before, and remember what works now
    #[arg(long, num_args = 0, default_missing_value = "true")]
    a3node: Option<bool>,
    /// Further tries after a failure that may pass
    #[arg(long, value_name = "N", default_value = Options::RETRIES.to_string())]
    retries: Option<u32>,
    /// The largest HTTP body in MiB, once decompressed
    #[arg(long, value_name = "MIB", default_value = (Options::MAX_BODY >> 20).to_string())]
    #[schema(value_type = Option<u32>, minimum = 1)]
    max_body_mb: Option<NonZeroU16>,
    #[arg(skip)]
    user_agent: Option<String>,
    /// The languages to ask for, such as `de-CH,de`.
    #[arg(skip)]
    lang: Option<String>,
    /// Headers for the URL's own origin. A name such as `https://api.example.com Authorization` is for that origin.
    #[arg(skip)]
    headers: Option<BTreeMap<String, String>>,
    /// A list of `{name, value, domain}`, a Playwright storage state, or the text of a cookies.txt.
    #[arg(skip)]
    cookies: Option<Value>,
}

#[derive(Deserialize, utoipa::ToSchema)]
#[serde(untagged, expecting = "a name, or a list of names")]
enum Names {
    One(String),
    Many(Vec<String>),
}

fn names<'de, D: Deserializer<'de>>(json: D) -> Result<Option<Vec<String>>, D::Error> {
    Ok(Option::deserialize(json)?.map(|names| match names {
        Names::One(names) => vec![names],
        Names::Many(names) => names,
    }))
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    text.trim().trim_end_matches('s').parse().map_err(|_| "expected a number of seconds above 0")
}

fn settle() -> impl TypedValueParser<Value = Settle> {
    let named = |name: String| if name.eq_ignore_ascii_case("quiet") { Settle::Quiet } else { Settle::Cause };
    PossibleValuesParser::new(["cause", "quiet"]).map(named)
}

impl Overrides {
    /// Reads JSON into this or any other settings, with an error that names the field at fault.
    pub fn read<T: DeserializeOwned>(json: Value) -> Result<T, Error> {
        serde_path_to_error::deserialize(json).map_err(|error| usage(error.to_string()))
    }

    /// The options that result, and what the user should know about their cookies.
    pub fn apply(self, base: &Options) -> Result<(Options, Vec<String>), Error> {
        let (identity, warnings) = self.identity(&base.identity)?;
        let seconds = |number| {
            let duration = Duration::try_from_secs_f64(number).ok().filter(|duration| !duration.is_zero());
            duration.ok_or_else(|| usage("timeout: expected a number of seconds above 0"))
        };
        let skip = self.skip.as_ref().map_or(Ok(base.tuning.skip), |names| names.join(",").parse());
        let extract = Extract {
            main: self.main.unwrap_or(base.extract.main),
            select: self.select.or_else(|| base.extract.select.clone()),
            drop: self.drop.or_else(|| base.extract.drop.clone()),
            rows: self.rows.unwrap_or(base.extract.rows),
            list: self.list.map(usize::from).or(base.extract.list),
        };
        extract.check().map_err(usage)?;
        if self.max_body_mb.is_some_and(|mib| mib.get() > MAX_BODY_MB) {
            return Err(usage(format!("max_body_mb: expected at most {MAX_BODY_MB}")));
        }
        let options = Options {
            fetcher: self.fetcher.unwrap_or(base.fetcher),
            content: self.content.unwrap_or(base.content),
            extract,
            front_matter: self.front_matter.unwrap_or(base.front_matter),
            tuning: Tuning {
                max_cycles: self.max_cycles.unwrap_or(base.tuning.max_cycles),
                max_click_cycles: self.max_click_cycles.unwrap_or(base.tuning.max_click_cycles),
                max_pages: self.max_pages.map_or(base.tuning.max_pages, NonZeroU32::get),
                max_scroll_cycles: self.max_scroll_cycles.unwrap_or(base.tuning.max_scroll_cycles),
                quiet_ms: self.quiet_ms.unwrap_or(base.tuning.quiet_ms),
                settle: self.settle.unwrap_or(base.tuning.settle),
                skip: skip.map_err(|cause| usage(format!("skip: {cause}")))?,
            },
            timeout: self.timeout.map_or(Ok(base.timeout), seconds)?,
            retries: self.retries.unwrap_or(base.retries),
            max_body: self.max_body_mb.map_or(base.max_body, |mib| usize::from(mib.get()) << 20),
            a3node: self.a3node.unwrap_or(base.a3node),
            identity,
            ..base.clone()
        };
        Ok((options, warnings))
    }

    /// Headers and cookies join those of the base, and replace any of the same name.
    fn identity(&self, base: &Arc<Identity>) -> Result<(Arc<Identity>, Vec<String>), Error> {
        let mut shared = base.clone();
        if let Some(text) = &self.user_agent {
            Arc::make_mut(&mut shared).set_user_agent(text)?;
        }
        if let Some(text) = &self.lang {
            Arc::make_mut(&mut shared).set_lang(text)?;
        }
        if let Some(headers) = &self.headers {
            if headers.len() > MAX_HEADERS {
                return Err(usage(format!("headers: there are more than the limit of {MAX_HEADERS}")));
            }
            let identity = Arc::make_mut(&mut shared);
            for (name, value) in headers {
                let new: Header = format!("{name}: {value}").parse()?;
                identity.headers.retain(|old| old.origin != new.origin || !old.name.eq_ignore_ascii_case(&new.name));
                identity.add_header(new);
            }
        }
        let text = match &self.cookies {
            None => return Ok((shared, Vec::new())),
            Some(Value::Array(none)) if none.is_empty() => return Ok((shared, Vec::new())),
            Some(Value::String(text)) => text.trim_start_matches('\u{feff}'),
            Some(json) => &json.to_string(),
        };
        let file: CookieFile = text.parse().map_err(|error| usage(format!("cookies: {error}")))?;
        let warnings = Arc::make_mut(&mut shared).add_cookie_file(file);
        Ok((shared, warnings))
    }
}

const MAX_HEADERS: usize = 100;
const MAX_BODY_MB: u16 = 2048;

fn usage(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Usage, message)
}
