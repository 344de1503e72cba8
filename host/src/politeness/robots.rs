//! robots.txt, as RFC 9309 has it, and its customary `Crawl-delay`.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tokio::sync::OnceCell;
use url::{Origin, Url};

use crate::http::Response;
use crate::{Error, ErrorKind, lock};

const AGENT: &str = "domloader";
const MAX_ORIGINS: usize = 1024;
const LIFE: Duration = Duration::from_secs(24 * 3600);

/// An origin's rules; none where it has no file.
type Cell = Arc<OnceCell<Option<robotxt::Robots>>>;

#[derive(Default)]
pub(crate) struct Robots(Mutex<HashMap<Origin, (Instant, Cell)>>);

impl Robots {
    /// Refuses a forbidden URL, and for another gives the delay that the site asks for. `get` fetches the file.
    pub async fn check<F>(&self, url: &Url, get: impl FnOnce(Url) -> F) -> Result<Option<Duration>, Error>
    where
        F: Future<Output = Result<Response, Error>>,
    {
        let mut file = url.clone();
        file.set_path("/robots.txt");
        file.set_query(None);
        file.set_fragment(None);
        let cell = self.cell(url.origin());
        let Some(robot) = cell.get_or_try_init(|| async { read(&get(file).await?) }).await? else { return Ok(None) };
        if !robot.is_url_allowed(url) {
            return Err(Error::new(ErrorKind::Robots, format!("the site's robots.txt forbids {url}")));
        }
        Ok(robot.crawl_delay())
    }

    fn cell(&self, origin: Origin) -> Cell {
        let mut known = lock(&self.0);
        if known.len() >= MAX_ORIGINS {
            known.retain(|_, (_, cell)| Arc::strong_count(cell) > 1);
        }
        let entry = known.entry(origin).or_insert_with(|| (Instant::now(), Cell::default()));
        if entry.0.elapsed() > LIFE {
            *entry = (Instant::now(), Cell::default());
        }
        entry.1.clone()
    }
}

fn read(response: &Response) -> Result<Option<robotxt::Robots>, Error> {
    let unknown = |why: String| {
        Error::new(ErrorKind::Robots, format!("{} {why}, so nothing there is known to be allowed", response.url))
    };
    match response.status {
        200..300 if response.cut.is_some() => Err(unknown("did not arrive whole".into())),
        200..300 => Ok(Some(robotxt::Robots::parse(&response.body, AGENT))),
        status @ (429 | 500..) => Err(unknown(format!("answered {status}"))),
        _ => Ok(None),
    }
}
