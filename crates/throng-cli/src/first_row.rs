//! Whether a table's first row is its header, where the file does not show that.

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
    /// Whether a first row that would pass for data is a header. pandas writes `0,1,2,3` over columns without
    /// names, and leaves the cell over its index empty.
    pub fn is_header(self, cells: &[&str]) -> Result<bool> {
        if self.header || self.no_header {
            return Ok(self.header);
        }
        let labels = cells.iter().skip_while(|cell| cell.is_empty());
        let width = labels.clone().count();
        let counts_from = |start: usize| labels.clone().zip(start..).all(|(cell, n)| *cell == n.to_string());
        // A lone 1 is too likely a value.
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
