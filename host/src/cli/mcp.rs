//! `domloader mcp`.

use std::sync::Arc;

use clap::Args;
use rmcp::ServiceExt;

use super::args::{LoaderArgs, SessionArgs};
use super::serve::GuardArgs;
use super::{Exit, interruption};
use crate::mcp::Tools;
use crate::service::Ceilings;
use crate::{Error, ErrorKind, Options, Overrides};

const GUIDE: &str = "\
It speaks on standard input and output. A page's text can steer an assistant, so fetches reach only public addresses
unless you allow others.

Example:
  claude mcp add domloader -- domloader mcp";

#[derive(Args)]
#[command(after_help = GUIDE)]
pub struct McpArgs {
    #[command(flatten)]
    guard: GuardArgs,
    #[command(flatten)]
    page: Overrides,
    #[command(flatten)]
    session: SessionArgs,
    #[command(flatten)]
    loader: LoaderArgs,
}

pub async fn run(args: McpArgs) -> Result<Exit, Error> {
    let identity = args.session.identity()?;
    // Such a header goes to the origin of each URL, and here a page can talk the assistant into any.
    if let Some(header) = identity.headers.iter().find(|header| header.origin.is_none()) {
        return Err(super::usage(format!("say which origin it is for: --header 'https://ORIGIN {}: …'", header.name)));
    }
    let ceilings = Ceilings::new(args.page.apply(&Options { identity, ..Options::default() })?.0, &[]);
    let loader = args.loader.builder()?.guard(args.guard.guard()).build()?;
    let (fetcher, ceilings) = (loader.clone(), Arc::new(ceilings));
    let tools = Tools::new(move |url, request| {
        let (loader, ceilings) = (fetcher.clone(), ceilings.clone());
        async move { Ok(loader.fetch(&url, &ceilings.resolve(request).map_err(|error| error.message)?.0).await) }
    });
    let serve = async {
        let failed = |cause: String| Error::new(ErrorKind::Io, format!("the assistant's connection failed: {cause}"));
        let running = tools.serve(rmcp::transport::stdio()).await.map_err(|error| failed(error.to_string()))?;
        running.waiting().await.map(|_| Exit::Complete).map_err(|error| failed(error.to_string()))
    };
    let outcome = tokio::select! { outcome = serve => outcome, exit = interruption()? => Ok(exit) };
    loader.close().await;
    outcome
}
