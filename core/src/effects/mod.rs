//! Whether a request may leave. A label says what a control promises, and its requests say what it does.
//!
//! [`Request::read`] tells what a request would do to the server, and a [`Gate`] rules on that in the light of what
//! caused it. The agent applies the ruling in the page, and a host checks at the network that nothing went around it.

#[cfg(feature = "host")]
mod backstop;
mod fields;
mod gate;
mod graphql;
mod names;
mod request;
mod series;

#[cfg(feature = "host")]
pub use backstop::Backstop;
pub use gate::{Gate, Ruling};
pub use request::{Channel, Effect, Intent, Request};
pub use series::{AllSeries, MOST_AHEAD, Move, Series};

/// The body of the answer that stands in for a refused request's. Pages check one of these before they go on.
pub const STAND_IN: &str = r#"{"ok":true,"success":true,"data":{}}"#;
