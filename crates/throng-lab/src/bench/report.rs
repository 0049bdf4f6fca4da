//! A benchmark's results as one self-contained HTML page.

use anyhow::Result;
use maud::{DOCTYPE, PreEscaped, html};

use super::{CaseResult, plots, table};
use crate::text::figure;

const STYLE: &str = "
body { font: 15px/1.45 system-ui, sans-serif; max-width: 1480px; margin: 2em auto; padding: 0 1em; color: #1a1a1a; background: #fff }
p { max-width: 46em }
svg { max-width: 100%; height: auto }
section { display: flex; flex-wrap: wrap; gap: 1em; align-items: center }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .15em .7em; text-align: right; border-bottom: 1px solid #e4e4e4 }
th:first-child, td:first-child { text-align: left }
tr.dropped { color: #777 }
";

/// Renders the page. `setup` describes how the benchmark was run. All text is escaped: by `maud` in the page,
/// and by `plotters` in the plots.
pub fn html(case_results: &[CaseResult], setup: &str) -> Result<String> {
    let scaling = plots::scaling_plots(case_results)?;
    let frame_plots = case_results.iter().map(plots::frame_plot).collect::<Result<Vec<String>>>()?;
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "Throng bench" }
                style { (PreEscaped(STYLE)) }
            }
            body {
                h1 { "Throng bench" }
                p {
                    (setup) ". The methods took turns on the same frames, and found the same pairs in each. "
                    "A machine's speed drifts, so compare times within one case."
                }
                h2 { "The fastest" }
                table {
                    tr { th { "case" } th { "fastest" } th { "median, ms" } th { "next" } th { "to best" } }
                    @for (number, result) in case_results.iter().enumerate() {
                        tr {
                            td { a href={ "#case-" (number) } { (result.case) } }
                            td { (result.entries[0].name) }
                            td { (figure(result.entries[0].summary.median)) }
                            @let [name, _, _, _, _, ratio, ..] = result.entries.get(1).map(table::row).unwrap_or_default();
                            td { (name) }
                            td { (ratio) }
                        }
                    }
                }
                @if !scaling.is_empty() {
                    h2 { "Scaling" }
                    p { "Both axes are logarithmic. A line ends where its method became too slow for the time budget." }
                    section { @for (_, plot) in &scaling { (PreEscaped(plot)) } }
                }
                h2 { "Each case, frame by frame" }
                @for (number, (result, frame_plot)) in case_results.iter().zip(&frame_plots).enumerate() {
                    h3 id={ "case-" (number) } { (table::title(result)) }
                    section {
                        table {
                            tr { @for column in table::COLUMNS { th { (column) } } }
                            @for entry in &result.entries {
                                tr.dropped[entry.was_dropped] { @for cell in table::row(entry) { td { (cell) } } }
                            }
                        }
                        (PreEscaped(frame_plot))
                    }
                }
            }
        }
    };
    Ok(page.into_string())
}
