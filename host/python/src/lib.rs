//! `domloader._native`: the library behind the Python package, which gives it Python's manners.
//!
//! Settings and verdicts cross as JSON, so that their names and checks are the library's own. No thread of ours ever
//! takes the GIL: a Python thread collects finished fetches from the [`Engine`].

mod engine;
mod loader;

use std::ffi::OsString;
use std::path::PathBuf;

use domloader::{A3NodeStorage, Error, RecipeSummary};
use engine::Engine;
use pyo3::prelude::*;
use serde_json::json;

/// As in the binary. It serves only this module, and Python keeps its own.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The exception that the package has for this kind of error.
fn raise(error: Error) -> PyErr {
    Python::attach(|py| {
        let make = || py.import("domloader._errors")?.call_method1("from_kind", (error.kind.name(), &error.message));
        make().map_or_else(|failure| failure, PyErr::from_value)
    })
}

/// Runs a command line, the program's name first, and returns the exit status.
#[pyfunction]
fn run_command(py: Python<'_>, args: Vec<OsString>) -> u8 {
    py.detach(|| domloader::cli::run(args))
}

#[pyclass(frozen, module = "domloader._native")]
struct Recipes(A3NodeStorage);

#[pymethods]
impl Recipes {
    #[new]
    fn new(state_dir: PathBuf) -> Self {
        Self(A3NodeStorage::new(state_dir))
    }

    fn load(&self, py: Python<'_>, domain: &str) -> PyResult<Option<String>> {
        let recipe = py.detach(|| self.0.load(domain)).map_err(raise)?;
        Ok(recipe.map(|recipe| json!(RecipeSummary::from(&recipe)).to_string()))
    }

    /// The usable recipes, and what is wrong with each of the others.
    fn load_all(&self, py: Python<'_>) -> PyResult<(Vec<String>, Vec<String>)> {
        let (mut recipes, mut faults) = (Vec::new(), Vec::new());
        for found in py.detach(|| self.0.list()).map_err(raise)? {
            match found {
                Ok(recipe) => recipes.push(json!(RecipeSummary::from(&recipe)).to_string()),
                Err(error) => faults.push(error.message),
            }
        }
        Ok((recipes, faults))
    }

    fn delete(&self, py: Python<'_>, domain: &str) -> PyResult<bool> {
        py.detach(|| self.0.delete(domain)).map_err(raise)
    }
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add("DEFAULT_STATE_DIR", domloader::state::DEFAULT_DIR)?;
    module.add_function(wrap_pyfunction!(run_command, module)?)?;
    module.add_class::<Engine>()?;
    module.add_class::<loader::Loader>()?;
    module.add_class::<loader::Options>()?;
    module.add_class::<loader::Job>()?;
    module.add_class::<Recipes>()
}
