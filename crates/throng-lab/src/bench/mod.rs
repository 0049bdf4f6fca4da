//! Racing several ways of finding pairs on the same cases, and reporting on it.

mod case;
mod heat;
mod plots;
mod report;
pub mod samples;
mod table;
mod turns;

pub use self::{
    case::{Case, Input, Source},
    heat::{Entrant, Entry, Heat, Rules},
    plots::scaling_plots,
    report::html,
    table::write_table,
};
