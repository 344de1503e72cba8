//! Flags resolved into the library's settings: files are read and values checked here, once.

use std::sync::Arc;

use super::args::{LoaderArgs, SessionArgs};
use super::say;
use crate::identity::{CookieFile, Identity};
use crate::{Builder, Error, Loader, Politeness, Upstream, state};

impl SessionArgs {
    pub fn identity(&self) -> Result<Arc<Identity>, Error> {
        let mut identity = Identity::default();
        self.user_agent.iter().try_for_each(|text| identity.set_user_agent(text))?;
        self.lang.iter().try_for_each(|text| identity.set_lang(text))?;
        for text in &self.header {
            identity.add_header(text.parse()?);
        }
        if let Some(file) = &self.cookies {
            identity.add_cookie_file(CookieFile::read(file)?).iter().for_each(|warning| say("warning", warning));
        }
        Ok(Arc::new(identity))
    }
}

impl LoaderArgs {
    pub fn builder(&self) -> Result<Builder, Error> {
        let politeness = Politeness {
            concurrency: self.host_concurrency.map(usize::from),
            rate: self.host_rate,
            respect_robots: self.respect_robots,
        };
        Ok(Loader::builder()
            .state_dir(&self.state_dir)
            .cdp(self.cdp.clone())
            .concurrency(self.concurrency.map(usize::from))
            .proxy(Upstream::typed(self.proxy.as_deref()))
            .politeness(politeness)
            .rules(self.rules.as_deref().map(state::read_rules).transpose()?))
    }
}
