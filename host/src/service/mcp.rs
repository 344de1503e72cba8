//! `/mcp`: the assistant's tools over Streamable HTTP, behind the same token, queue and ceilings as any fetch.

use std::sync::Arc;

use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};

use super::Service;
use super::fetch::MAX_REQUEST;
use crate::mcp::Tools;

pub fn endpoint(service: Arc<Service>) -> StreamableHttpService<Tools, NeverSessionManager> {
    let tools = Tools::new(move |url, request| {
        let service = service.clone();
        async move {
            let (options, _) = service.ceilings.resolve(request).map_err(|error| error.message)?;
            let _place = service.queue.join().map_err(|refusal| serde_json::json!(refusal).to_string())?;
            let watch = service.metrics.watch();
            let result = service.loader.fetch(&url, &options).await;
            watch.finish(&result);
            Ok(result)
        }
    });
    // `access` has checked the host and the origin, and a cursor is all the state there is.
    let config = StreamableHttpServerConfig::default().disable_allowed_hosts().with_legacy_session_mode(false);
    let config = config.with_json_response(true).with_max_request_body_bytes(MAX_REQUEST);
    StreamableHttpService::new(move || Ok(tools.clone()), Arc::default(), config)
}
