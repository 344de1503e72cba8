//! One page over HTTP: its redirects, its retries, and what the answer shows.

use domloader_core::html::pictures;
use domloader_core::outcome::StopReason;
use domloader_core::rules::Rules;
use domloader_core::triage::{self, Block, Links, Need, Reason};
use domloader_core::tuning::Skip;
use url::Url;

use super::fetch::Fetch;
use super::retry::is_transient;
use super::tier_result::TierResult;
use crate::event::Progress;
use crate::http::{Answer, Body, Failure, MAX_REDIRECTS, Response};
use crate::{Error, ErrorKind, Tier, compute};
use domloader_core::verdict::Fault;

/// An answer, read and put through the table of what needs a browser.
pub(super) struct Landing {
    pub response: Response,
    pub page: TierResult,
    pub need: Need,
    pub links: Links,
}

impl Fetch {
    /// Gets a page, and tries again while the failure may pass and there is time.
    pub(super) async fn load(&self, url: &Url) -> Result<Landing, Failure> {
        if *url == self.url {
            self.options.steps.progress(Progress { step: "requesting".into(), ..Progress::default() });
        }
        // First, so that a `Crawl-delay` is known before a turn is taken.
        self.obey_robots(url).await?;
        let mut attempt = 0;
        loop {
            self.host.turn(&self.clock).await?;
            let outcome = match self.follow_redirects(url, true).await {
                Ok(response) => self.land_from(url, response).await.map_err(Failure::from),
                Err(failure) => Err(failure),
            };
            let (status, asked_delay) = match &outcome {
                Ok(landing) if landing.may_improve() => (Some(landing.page.status), landing.response.retry_after()),
                Err(failure) if failure.transient => (None, None),
                _ => return outcome,
            };
            if !self.wait_to_retry(attempt, status, asked_delay).await {
                return outcome;
            }
            attempt += 1;
        }
    }

    pub(super) async fn land(&self, response: Response) -> Result<Landing, Error> {
        self.land_from(&self.url, response).await
    }

    async fn land_from(&self, asked: &Url, response: Response) -> Result<Landing, Error> {
        let (asked, rules, skip) = (asked.clone(), self.shared.rules.clone(), self.options.tuning.skip);
        self.admit(response.body.len()).await;
        compute(response.body.len(), move || Landing::read(response, &asked, &rules, skip)).await
    }

    async fn follow_redirects(&self, first: &Url, obey_robots: bool) -> Result<Response, Failure> {
        let mut url = first.clone();
        for _ in 0..=MAX_REDIRECTS {
            if obey_robots {
                self.obey_robots(&url).await?;
            }
            match self.shared.client.get(&url, &self.session, self.options.max_body, &self.clock).await {
                Ok(Answer::Redirect(to)) => {
                    self.log(|| format!("GET {url} redirects to {to}"));
                    url = to;
                }
                Ok(Answer::Final(response)) => {
                    // A redirect may have led to another host, and a robots.txt has no second try.
                    if let Some(delay) = response.retry_after().filter(|_| is_transient(response.status)) {
                        self.shared.hosts.get(&url).pause(delay);
                    }
                    self.log(|| format!("GET {url}: {}, {} bytes", response.status, response.body.len()));
                    return Ok(response);
                }
                Err(failure) => {
                    let explained = self.proxy_failure(&url, &failure.error);
                    let failure = explained.map_or(failure, |error| Failure {
                        transient: error.kind != ErrorKind::Forbidden,
                        ..error.into()
                    });
                    self.log(|| format!("GET {url}: {}", failure.error));
                    return Err(failure);
                }
            }
        }
        let advice = "if the site wants a session, --cookies brings one";
        let message = format!("{first} redirects in a loop, or more than {MAX_REDIRECTS} times; {advice}");
        Err(Error::new(ErrorKind::RedirectLoop, message).into())
    }

    pub(super) async fn obey_robots(&self, url: &Url) -> Result<(), Error> {
        let Some(robots) = &self.shared.robots else { return Ok(()) };
        if let Some(delay) = robots.check(url, |file| self.robots_file(file)).await? {
            self.shared.hosts.get(url).slow_to(delay);
        }
        Ok(())
    }

    fn robots_file(&self, file: Url) -> futures_util::future::BoxFuture<'_, Result<Response, Error>> {
        Box::pin(async move {
            // A file that fails is asked for again by each of the host's pages.
            self.host.turn(&self.clock).await?;
            self.follow_redirects(&file, false).await.map_err(|failure| failure.error)
        })
    }
}

impl Landing {
    fn read(response: Response, asked: &Url, rules: &Rules, skip: Skip) -> Result<Self, Error> {
        let (url, media) = (response.url.clone(), response.content_type().to_owned());
        let body = match response.read()? {
            Body::Page(document) => Body::Page(pictures::loaded(document)),
            other => other,
        };
        let mut page = TierResult::new(Tier::Simple, url, response.status, media, body, response.body.len());
        response.cut.iter().for_each(|cut| page.ledger.open(cut.clone()));
        let page = page.judged(asked, rules);
        // A browser would be one more request to a server that has just asked for fewer.
        let must_wait = response.retry_after().is_some();
        let (need, links) = match (page.fault(), page.document()) {
            (Some(Fault::Blocked(Block::Challenge)), _) => (Need::Browser(Reason::Blocked), Links::default()),
            (Some(Fault::Blocked(Block::Refused)), _) if !must_wait => {
                (Need::Browser(Reason::Blocked), Links::default())
            }
            (None | Some(Fault::Empty), Some(document)) if response.cut.is_none() => {
                triage::assess(document, &response.url, response.header("refresh"), rules, skip)
            }
            // Static hosts answer every route of a single-page application with its shell, as their 404 page.
            (Some(Fault::ErrorStatus), Some(document)) if page.status == 404 && triage::is_shell(document) => {
                (Need::Browser(Reason::Shell), Links::default())
            }
            _ => (Need::Nothing, Links::default()),
        };
        Ok(Self { response, page, need, links })
    }

    fn may_improve(&self) -> bool {
        let broke_off = self.response.cut.as_ref().is_some_and(|cut| cut.reason == StopReason::LoadFailed);
        let is_challenge = self.page.fault() == Some(Fault::Blocked(Block::Challenge));
        broke_off || is_transient(self.page.status) && (!is_challenge || self.response.retry_after().is_some())
    }
}
