//! The results of one case as a table of text.

use std::io::{Result, Write};

use super::{CaseResult, ContenderResult};
use crate::{
    Summary,
    text::{bytes, figure, grouped},
};

pub(super) const COLUMNS: [&str; 8] =
    ["method", "median, ms", "mean", "p95", "worst", "to best", "memory", "frames"];

pub(super) fn title(result: &CaseResult) -> String {
    format!("{}: {} pairs", result.case, grouped(result.pairs))
}

/// Returns a contender's cells, in the order of [`COLUMNS`].
pub(super) fn row(entry: &ContenderResult) -> [String; 8] {
    let Summary { median, mean, p95, worst } = entry.summary;
    let name = entry.name.clone();
    let frames: usize = entry.rounds.iter().map(Vec::len).sum();
    if frames == 0 {
        return [name.as_str(), "-", "-", "-", "-", "-", "-", "too slow to start"].map(str::to_owned);
    }
    [
        name,
        figure(median),
        figure(mean),
        figure(p95),
        figure(worst),
        entry.ratio_to_best.map_or("-".to_owned(), |ratio| figure(ratio) + "x"),
        entry.peak_bytes.map_or("-".to_owned(), bytes),
        grouped(frames) + if entry.was_dropped { ", then dropped" } else { "" },
    ]
}

/// Writes a case's title, its table and a blank line.
pub fn write_table(out: &mut dyn Write, result: &CaseResult) -> Result<()> {
    writeln!(out, "{}", title(result))?;
    let width =
        result.entries.iter().map(|entry| entry.name.chars().count()).fold(COLUMNS[0].len(), usize::max);
    let rows = result.entries.iter().map(row);
    for [name, median, mean, p95, worst, ratio, memory, frames] in
        [COLUMNS.map(str::to_owned)].into_iter().chain(rows)
    {
        writeln!(
            out,
            "  {name:<width$} {median:>11} {mean:>10} {p95:>10} {worst:>10} {ratio:>8} {memory:>9}  {frames}"
        )?;
    }
    writeln!(out)
}
