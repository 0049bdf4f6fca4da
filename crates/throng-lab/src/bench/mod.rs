//! Benchmarks several ways of finding pairs on the same cases, and reports the results.

mod budget;
mod case;
mod plots;
mod report;
mod run;
pub mod samples;
mod table;

pub use self::{
    case::{Case, Input, Source},
    plots::scaling_plots,
    report::html,
    run::{CaseResult, Config, ContenderFactory, ContenderResult},
    table::write_table,
};
