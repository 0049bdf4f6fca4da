//! Prints the Markdown tables of docs/performance.md.

use throng_lab::text::grouped;

use crate::job::Job;

pub fn print_header(columns: &[&str]) {
    println!("\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

/// Prints a row: the job's name, its count, and then `cells`.
pub fn print_row(job: &Job, cells: &[String]) {
    println!("| {} | {} | {} |", job.name, grouped(job.count), cells.join(" | "));
}
