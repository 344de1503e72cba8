//! The threads that fetches run on, and the queue in which their results wait for Python.

use std::sync::{Mutex, PoisonError, mpsc};

use domloader::FetchResult;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};
use tokio::runtime::Runtime;

/// A fetch's result, and the object by which Python knows it.
pub type Finished = (Py<PyAny>, FetchResult);

type Delivery<'py> = (Py<PyAny>, String, Option<Bound<'py, PyString>>, Option<Bound<'py, PyBytes>>);

/// One serves a process.
#[pyclass(frozen, module = "domloader._native")]
pub struct Engine {
    /// Never dropped: in a forked child that would wait for threads that are not there.
    pub runtime: &'static Runtime,
    pub sender: mpsc::Sender<Finished>,
    receiver: Mutex<mpsc::Receiver<Finished>>,
}

#[pymethods]
impl Engine {
    #[new]
    fn new() -> PyResult<Self> {
        let (sender, receiver) = mpsc::channel();
        Ok(Self { runtime: Box::leak(Box::new(Runtime::new()?)), sender, receiver: Mutex::new(receiver) })
    }

    /// Waits for the next result: its ticket, its verdict as JSON, and its text or bytes, which are spared escaping.
    fn next_finished<'py>(&self, py: Python<'py>) -> Delivery<'py> {
        let next = py.detach(|| self.receiver.lock().unwrap_or_else(PoisonError::into_inner).recv());
        let (ticket, mut result) = next.expect("the engine holds a sender");
        let html = result.html.take().map(|text| PyString::new(py, &text));
        let body = result.body.take().map(|bytes| PyBytes::new(py, &bytes));
        (ticket, serde_json::to_string(&result).expect("a result is JSON"), html, body)
    }
}
