//! Flags resolved into the library's settings: files are read and values checked here, once.

use std::sync::Arc;

use reqwest::header::HeaderValue;

use super::args::{LoaderArgs, PageArgs, SessionArgs};
use super::{say, usage};
use crate::identity::{CookieFile, Header, Identity};
use crate::{Builder, Error, Loader, Options, Politeness, Rules, Tuning, Upstream, state};

impl PageArgs {
    pub fn options(&self) -> Options {
        Options {
            fetcher: self.fetcher,
            tuning: Tuning {
                max_cycles: self.max_cycles,
                max_click_cycles: self.max_click_cycles,
                max_pages: self.max_pages,
                max_scroll_cycles: self.max_scroll_cycles,
                quiet_ms: self.quiet_ms,
                settle: self.settle.into(),
            },
            timeout: self.timeout.unwrap_or(Options::TIMEOUT),
            retries: self.retries,
            max_body: usize::from(self.max_body_mb) << 20,
            a3node: self.a3node,
            ..Options::default()
        }
    }
}

impl SessionArgs {
    pub fn identity(&self) -> Result<Arc<Identity>, Error> {
        // A locale such as `de_CH.UTF-8` names the same language as `de-CH`.
        let lang = self.lang.as_ref().map(|lang| lang.trim().trim_end_matches(".UTF-8").replace('_', "-"));
        let mut identity = Identity { user_agent: self.user_agent.clone(), lang, ..Identity::default() };
        for (flag, text) in [("--user-agent", &identity.user_agent), ("--lang", &identity.lang)] {
            if text.as_deref().is_some_and(|text| HeaderValue::try_from(text).is_err()) {
                return Err(usage(format!("{flag} holds a control character")));
            }
        }
        for text in &self.header {
            let header: Header = text.parse()?;
            // These two must agree with what the page's scripts are told.
            match (header.name.to_ascii_lowercase().as_str(), &header.origin) {
                ("user-agent", None) => identity.user_agent = Some(header.value),
                ("accept-language", None) => identity.lang = Some(header.value),
                _ => identity.headers.push(header),
            }
        }
        if let Some(file) = &self.cookies {
            let CookieFile { cookies, warnings } = CookieFile::read(file)?;
            warnings.iter().for_each(|warning| say("warning", warning));
            identity.cookies = cookies;
        }
        Ok(Arc::new(identity))
    }
}

impl LoaderArgs {
    pub fn builder(&self) -> Result<Builder, Error> {
        let upstream = match self.proxy.as_deref().map(str::trim) {
            None => Upstream::Environment,
            Some("") => Upstream::Direct,
            Some(url) => Upstream::Url(url.to_owned()),
        };
        let politeness = Politeness {
            concurrency: self.host_concurrency.map(usize::from),
            rate: self.host_rate,
            respect_robots: self.respect_robots,
        };
        Ok(Loader::builder()
            .state_dir(&self.state_dir)
            .cdp(self.cdp.clone())
            .concurrency(self.concurrency.map(usize::from))
            .proxy(upstream)
            .politeness(politeness)
            .rules(self.rules()?))
    }

    fn rules(&self) -> Result<Option<Rules>, Error> {
        let Some(file) = &self.rules else { return Ok(None) };
        let fault = |cause: String| usage(format!("cannot read the rules in {}: {cause}", file.display()));
        let text = state::read_text(file).map_err(|error| fault(error.to_string()))?;
        Rules::parse(&text).map(Some).map_err(|error| fault(error.to_string()))
    }
}
