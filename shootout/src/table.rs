//! Printing the Markdown tables of docs/performance.md.

use throng_lab::text::grouped;

use crate::job::Job;

pub fn print_header(columns: &[&str]) {
    println!("\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

/// The job's name and count come before the cells.
pub fn print_row(job: &Job, cells: &[String]) {
    println!("| {} | {} | {} |", job.name, grouped(job.count), cells.join(" | "));
}
