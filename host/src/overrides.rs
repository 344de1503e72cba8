//! The options of one fetch as data, which is how the service and Python receive them.

use std::collections::BTreeMap;
use std::num::{NonZeroU16, NonZeroU32};
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::identity::{CookieFile, Header, Identity};
use crate::{Content, Error, ErrorKind, Fetcher, Options, Settle, Tuning};

/// Options under the names of the command line's flags. One that is absent or null keeps its default.
// Nothing here may name a file, a proxy or a program: strangers send it.
#[derive(Default, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = FetchRequest)]
pub struct Overrides {
    fetcher: Option<Fetcher>,
    content: Option<Content>,
    /// Seconds, after which what was gathered is returned. Time in a queue does not count.
    #[schema(exclusive_minimum = 0)]
    timeout: Option<f64>,
    /// Clicks on one button, such as "Load more".
    max_click_cycles: Option<u32>,
    /// Scrolls that lengthen a list.
    max_scroll_cycles: Option<u32>,
    /// Pages of one pager; 1 stays on the first.
    #[schema(value_type = Option<u32>, minimum = 1)]
    max_pages: Option<NonZeroU32>,
    /// Rounds of looking for something to do, on each page and tab.
    max_cycles: Option<u32>,
    /// What to leave alone: kinds of act as results name them, or `all`.
    skip: Option<Names>,
    settle: Option<Settle>,
    /// Milliseconds of silence that count as finished where a cause cannot be followed.
    quiet_ms: Option<u32>,
    /// Replay what worked on the domain before, and remember what works now.
    a3node: Option<bool>,
    /// Further tries after a failure that may pass.
    retries: Option<u32>,
    /// The largest HTTP body in MiB, once decompressed.
    #[schema(value_type = Option<u32>, minimum = 1)]
    max_body_mb: Option<NonZeroU16>,
    user_agent: Option<String>,
    /// The languages to ask for, such as `de-CH,de`.
    lang: Option<String>,
    /// Headers for the URL's own origin. A name such as `https://api.example.com Authorization` is for that origin.
    headers: Option<BTreeMap<String, String>>,
    /// A list of `{name, value, domain}`, a Playwright storage state, or the text of a cookies.txt.
    cookies: Option<Value>,
}

#[derive(Deserialize, utoipa::ToSchema)]
#[serde(untagged, expecting = "a name, or a list of names")]
enum Names {
    One(String),
    Many(Vec<String>),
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
        let skip = match &self.skip {
            None => Ok(base.tuning.skip),
            Some(Names::One(names)) => names.parse(),
            Some(Names::Many(names)) => names.join(",").parse(),
        };
        let options = Options {
            fetcher: self.fetcher.unwrap_or(base.fetcher),
            content: self.content.unwrap_or(base.content),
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

fn usage(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Usage, message)
}
