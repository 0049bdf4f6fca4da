//! The options that say whether a table's first row is a header, for files that do not show it.

use anyhow::{Result, bail};
use clap::Args;

#[derive(Args, Clone, Copy, Default)]
pub struct FirstRow {
    /// The first row is a header, even if it is numbers or words that are not known
    #[arg(long, conflicts_with = "no_header")]
    pub header: bool,
    /// The first row is data, even if it looks like the numbers of the columns
    #[arg(long)]
    pub no_header: bool,
}

impl FirstRow {
    /// Decides whether a first row that could pass for data is a header. It is an error if neither the
    /// options nor the row can tell.
    ///
    /// pandas writes `0,1,2,3` over columns without names. If it also writes its index, the first cell is
    /// empty, which settles the question.
    pub fn is_header(self, cells: &[&str]) -> Result<bool> {
        if self.header || self.no_header {
            return Ok(self.header);
        }
        let labels = cells.iter().skip_while(|cell| cell.is_empty());
        let width = labels.clone().count();
        let counts_from = |start: usize| labels.clone().zip(start..).all(|(cell, n)| *cell == n.to_string());
        // `1` and `1,2` are too likely to be values.
        if width == 0 || !(counts_from(0) || width > 2 && counts_from(1)) {
            return Ok(false);
        }
        if width == cells.len() {
            bail!(
                "{} may be data, or a header that numbers the columns; say which with --no-header or --header",
                cells.join(",")
            );
        }
        Ok(true)
    }
}
