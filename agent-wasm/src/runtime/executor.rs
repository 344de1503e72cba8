//! Runs the agent's one future. Whatever happens in the page polls it, so a wait is just a condition.
//!
//! It needs no callbacks of its own, which is what lets it work in a sandboxed document, where the host's messages
//! are all that ever runs.

use std::cell::RefCell;
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};

use super::glue;

/// A hidden tab gets no frames.
const FRAME_TIMEOUT_MS: f64 = 1000.0;

thread_local! {
    static TASK: RefCell<Option<Pin<Box<dyn Future<Output = ()>>>>> = const { RefCell::new(None) };
}

pub fn spawn(task: impl Future<Output = ()> + 'static) {
    TASK.set(Some(Box::pin(task)));
}

pub fn poll() {
    TASK.with(|slot| {
        // While a click's handler shows a dialog, Chrome runs the host's messages inside it.
        let Ok(mut slot) = slot.try_borrow_mut() else { return };
        if slot.as_mut().is_some_and(|task| task.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_ready()) {
            *slot = None;
        }
    });
}

pub async fn until(mut done: impl FnMut() -> bool) {
    poll_fn(|_| if done() { Poll::Ready(()) } else { Poll::Pending }).await;
}

/// Runs `task` to its end, unless `interrupted` comes true first.
pub async fn unless(interrupted: impl Fn() -> bool, task: impl Future<Output = ()>) {
    let mut task = pin!(task);
    poll_fn(|context| if interrupted() { Poll::Ready(()) } else { task.as_mut().poll(context) }).await;
}

/// Waits for `done`, or for `ms` at most.
async fn within(ms: f64, mut done: impl FnMut() -> bool) {
    let end = glue::now() + ms;
    until(|| {
        let left = end - glue::now();
        let over = left <= 0.0 || done();
        if !over {
            glue::wake_after(left.ceil());
        }
        over
    })
    .await;
}

pub async fn sleep(ms: f64) {
    within(ms, || false).await;
}

/// Waits for news of any kind, or for `ms` at most.
pub async fn doze(ms: f64) {
    let mut woken = false;
    within(ms, || std::mem::replace(&mut woken, true)).await;
}

/// Lets the tasks that are already queued run.
pub async fn hop() {
    let before = glue::hops();
    glue::request_hop();
    until(|| glue::hops() != before).await;
}

/// Lets Chrome render, deliver scroll events and tell the page's observers.
pub async fn frame() {
    let before = glue::frames();
    glue::request_frame();
    within(FRAME_TIMEOUT_MS, || glue::frames() != before).await;
    hop().await;
}
