//! A browser context: cookies, storage and a cache that are apart from every other's.

use std::sync::Arc;

use chromiumoxide_cdp::cdp::browser_protocol::{browser, storage, target};
use serde::Deserialize;
use serde_json::Value;

use super::cdp::command;
use super::chrome::Chrome;
use crate::Error;

/// It is disposed of when dropped, and its tabs with it.
pub struct Context {
    pub chrome: Arc<Chrome>,
    /// None for the profile of a person's own Chrome.
    pub id: Option<String>,
}

#[derive(Deserialize)]
pub struct Created {
    #[serde(alias = "browserContextId", alias = "targetId")]
    pub id: String,
}

impl Context {
    /// `is_apart`: in a person's own Chrome too, it writes nothing to their profile.
    pub async fn open(chrome: Arc<Chrome>, is_apart: bool) -> Result<Arc<Self>, Error> {
        // The point of using a person's own Chrome is its session, which a new context would not have.
        if chrome.is_the_users() && !is_apart {
            return Ok(Arc::new(Self { chrome, id: None }));
        }
        let create = command!(target::CreateBrowserContextParams, { "disposeOnDetach": true });
        let context = Self { id: Some(chrome.session.ask::<Created>(create).await?.id), chrome };
        let downloads =
            command!(browser::SetDownloadBehaviorParams, { "behavior": "deny", "browserContextId": context.id });
        context.chrome.session.post(downloads);
        if context.chrome.is_the_users() {
            context.copy_cookies().await?;
        }
        Ok(Arc::new(context))
    }

    /// Gives it the cookies of the person's profile, one by one, so that one that is rejected costs no other.
    async fn copy_cookies(&self) -> Result<(), Error> {
        let mut all: Value = self.chrome.session.ask(storage::GetCookiesParams::default()).await?;
        let copies = all["cookies"].as_array_mut().into_iter().flatten().filter_map(|cookie| {
            if cookie["session"] == true {
                cookie["expires"].take();
            }
            let (cookies, browser_context_id) =
                (vec![serde_json::from_value(cookie.take()).ok()?], self.id.clone().map(Into::into));
            Some(self.chrome.session.call(storage::SetCookiesParams { cookies, browser_context_id }))
        });
        futures_util::future::join_all(copies.collect::<Vec<_>>()).await;
        Ok(())
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        if let Some(id) = self.id.take() {
            self.chrome.session.post(target::DisposeBrowserContextParams::new(id));
        }
    }
}
