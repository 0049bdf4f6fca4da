//! The native module of the Python package `throng`. The doc comments of what it exports are the docstrings.

mod arrays;
mod errors;
mod files;
mod ids;
mod options;
mod pairs;
mod records;
mod values;

// Each of these two modules compiles `api/` for its own dimension.
mod d2;
mod d3;

use pyo3::prelude::*;

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(files::load, module)?)?;
    module.add_function(wrap_pyfunction!(pairs::find_pairs, module)?)?;
    module.add("d2", d2::api::module(module.py())?)?;
    module.add("d3", d3::api::module(module.py())?)
}
