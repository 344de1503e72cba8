//! Live progress, on a terminal only.

use std::io::{self, IsTerminal};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::printable;
use crate::event::Progress;

/// It is wiped when dropped.
pub struct Display(Option<ProgressBar>);

impl Display {
    pub fn for_one() -> Self {
        Self::new("{spinner} {elapsed} {wide_msg}")
    }

    pub fn for_batch() -> Self {
        Self::new("{spinner} {pos} pages, {rate} {wide_msg}")
    }

    fn new(template: &str) -> Self {
        Self(io::stderr().is_terminal().then(|| {
            let bar = ProgressBar::no_length().with_style(style(template));
            bar.enable_steady_tick(Duration::from_millis(120));
            bar
        }))
    }

    pub fn listener(&self) -> Option<Box<dyn Fn(Progress) + Send + Sync>> {
        let bar = self.0.clone()?;
        Some(Box::new(move |Progress { step, rows, pages }| {
            let counts = if rows > 0 { format!(" ({rows} rows gained, page {})", pages.max(1)) } else { String::new() };
            bar.set_message(printable(&step).replace('\n', " ") + &counts);
        }))
    }

    /// Turns the spinner into a bar once `count`, which runs on a thread of its own, knows the total.
    pub fn expect(&self, count: impl FnOnce() -> Option<u64> + Send + 'static) {
        let Some(bar) = self.0.clone() else { return };
        std::thread::spawn(move || {
            if let Some(total) = count() {
                bar.set_length(total);
                bar.set_style(style("{bar:24} {pos}/{len}, {rate}, {eta} left {wide_msg}"));
            }
        });
    }

    pub fn advance(&self, summary: impl FnOnce() -> String) {
        if let Some(bar) = &self.0 {
            bar.inc(1);
            bar.set_message(summary());
        }
    }

    /// Counts a page that took no time, so that it does not flatter the rate.
    pub fn skip(&self) {
        if let Some(bar) = &self.0 {
            bar.inc(1);
            bar.reset_eta();
        }
    }

    /// Lets `write` use the terminal.
    pub fn suspend<T>(&self, write: impl FnOnce() -> T) -> T {
        match &self.0 {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        self.0.iter().for_each(ProgressBar::finish_and_clear);
    }
}

fn style(template: &str) -> ProgressStyle {
    let rate =
        |state: &indicatif::ProgressState, out: &mut dyn std::fmt::Write| _ = write!(out, "{:.1}/s", state.per_sec());
    ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_spinner()).with_key("rate", rate)
}
