//! The bound on fetches that are under way or waiting. The loader decides which of them run.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::{Reason, Refusal};

/// Held until a fetch's answer has been sent, since a page takes up memory until then.
pub type Place = OwnedSemaphorePermit;

pub struct Queue {
    places: Arc<Semaphore>,
    capacity: u32,
    is_draining: AtomicBool,
}

impl Queue {
    pub fn new(capacity: u32) -> Self {
        Self { places: Arc::new(Semaphore::new(capacity as usize)), capacity, is_draining: AtomicBool::new(false) }
    }

    pub fn join(&self) -> Result<Place, Refusal> {
        let place = self.places.clone().try_acquire_owned();
        if self.is_draining() {
            return Err(Refusal::new(Reason::Draining, "the service is shutting down"));
        }
        let busy = |_| format!("the service is at its limit of {} pending fetches; try again", self.capacity);
        place.map_err(|error| Refusal::new(Reason::Busy, busy(error)))
    }

    pub fn pending(&self) -> u32 {
        self.capacity - self.places.available_permits() as u32
    }

    pub fn is_draining(&self) -> bool {
        self.is_draining.load(Ordering::SeqCst)
    }

    /// Turns newcomers away, and waits for the rest.
    pub async fn drain(&self) {
        self.is_draining.store(true, Ordering::SeqCst);
        drop(self.places.acquire_many(self.capacity).await);
    }
}
