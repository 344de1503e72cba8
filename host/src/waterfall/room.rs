//! Admission by size. A page's tree takes many times the memory of its markup, so only so many are held at once.

use std::sync::Arc;

use tokio::sync::{Mutex, OwnedSemaphorePermit, Semaphore};

/// The markup of the pages in hand, in bytes. A larger page has the room to itself.
const BYTES: u32 = 12 << 20;
/// The limit on fetches at once is enough for these.
const SMALL: usize = 128 << 10;

pub(crate) struct Room(Arc<Semaphore>);

impl Default for Room {
    fn default() -> Self {
        Self(Arc::new(Semaphore::new(BYTES as usize)))
    }
}

/// One fetch's part of the room. It is given up before any wait for a slot, so no two fetches wait for each other.
#[derive(Default)]
pub(super) struct Seat(Mutex<Option<OwnedSemaphorePermit>>);

impl Seat {
    /// Waits for room for a page of this size, unless the fetch has been admitted already.
    pub async fn take(&self, room: &Room, bytes: usize) {
        if bytes > SMALL {
            let mut held = self.0.lock().await;
            if held.is_none() {
                *held = room.0.clone().acquire_many_owned(bytes.min(BYTES as usize) as u32).await.ok();
            }
        }
    }

    pub async fn leave(&self) {
        *self.0.lock().await = None;
    }
}
