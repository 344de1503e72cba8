//! Locks and tasks, as every part of the host uses them.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A panic in one fetch must not take its neighbours with it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs work on `bytes` of a page, off the async threads when it is long enough to hold up other fetches.
pub async fn compute<T: Send + 'static>(bytes: usize, work: impl FnOnce() -> T + Send + 'static) -> T {
    if bytes < 64 << 10 {
        return work();
    }
    joined(tokio::task::spawn_blocking(work).await).await
}

/// The value of a task that nobody aborts. Only a runtime that is shutting down cancels it, and its waiter with it.
pub async fn joined<T>(outcome: Result<T, tokio::task::JoinError>) -> T {
    match outcome.map_err(tokio::task::JoinError::try_into_panic) {
        Ok(value) => value,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        Err(Err(_)) => std::future::pending().await,
    }
}
