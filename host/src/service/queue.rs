//! The bounds on fetches that are pending, and on the bytes of their answers. The loader decides which of them run.

use tokio::sync::watch;

use super::{Reason, Refusal};

#[derive(Clone)]
pub struct Queue {
    load: watch::Sender<Load>,
    max_pending: u32,
    max_unsent: usize,
}

#[derive(Clone, Copy, Default)]
pub struct Load {
    /// Fetches under way, waiting or being sent.
    pub pending: u32,
    /// Bytes of the answers that their clients have yet to read.
    pub unsent: usize,
    pub is_draining: bool,
}

/// Held until a fetch's answer has been sent, since a page takes up memory until then.
pub struct Place {
    queue: Queue,
    bytes: usize,
}

impl Queue {
    pub fn new(max_pending: u32, max_unsent: usize) -> Self {
        Self { load: watch::Sender::default(), max_pending, max_unsent }
    }

    pub fn load(&self) -> Load {
        *self.load.borrow()
    }

    pub fn join(&self) -> Result<Place, Refusal> {
        self.change(|load| {
            if load.is_draining {
                return Err(Refusal::new(Reason::Draining, "the service is shutting down"));
            }
            if load.pending == self.max_pending {
                return Err(busy(&format!("{} pending fetches", self.max_pending)));
            }
            self.check_room(load)?;
            load.pending += 1;
            Ok(())
        })?;
        Ok(Place { queue: self.clone(), bytes: 0 })
    }

    /// Turns newcomers away, and waits for the rest.
    pub async fn drain(&self) {
        self.load.send_modify(|load| load.is_draining = true);
        _ = self.load.subscribe().wait_for(|load| load.pending == 0).await;
    }

    /// Any room will do, so that a page larger than the whole budget can still be had.
    fn check_room(&self, load: &Load) -> Result<(), Refusal> {
        if load.unsent < self.max_unsent {
            return Ok(());
        }
        Err(busy(&format!("{} MiB of answers that clients have not read", self.max_unsent >> 20)))
    }

    fn change(&self, attempt: impl FnOnce(&mut Load) -> Result<(), Refusal>) -> Result<(), Refusal> {
        let mut outcome = Ok(());
        self.load.send_modify(|load| outcome = attempt(load));
        outcome
    }
}

fn busy(limit: &str) -> Refusal {
    Refusal::new(Reason::Busy, format!("the service is at its limit of {limit}; try again"))
}

impl Place {
    /// Counts an answer of this size as unsent. One that is refused must be let go, since waiting would free nothing.
    pub fn hold(&mut self, bytes: usize) -> Result<(), Refusal> {
        self.queue.change(|load| self.queue.check_room(load).map(|()| load.unsent += bytes))?;
        self.bytes += bytes;
        Ok(())
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        self.queue.load.send_modify(|load| {
            load.pending -= 1;
            load.unsent -= self.bytes;
        });
    }
}
