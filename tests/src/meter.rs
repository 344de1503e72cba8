//! The memory of a process and all that it started, sampled while it runs.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crate::Process;

/// Reading proportional memory is costly, so sampling more often would slow what is measured.
const INTERVAL: Duration = Duration::from_millis(500);

pub struct Meter {
    running: Sender<()>,
    samples: JoinHandle<Vec<u64>>,
}

impl Meter {
    pub fn start(process: Process) -> Self {
        let (running, stopped) = mpsc::channel();
        let samples = thread::spawn(move || {
            let mut samples = Vec::new();
            while stopped.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                samples.push(
                    process.descendants().iter().chain([&process]).filter_map(Process::proportional_memory).sum(),
                );
            }
            samples
        });
        Self { running, samples }
    }

    /// The samples, in KB.
    pub fn stop(self) -> Vec<u64> {
        drop(self.running);
        self.samples.join().unwrap()
    }
}
