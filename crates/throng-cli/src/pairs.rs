//! The `throng pairs` command, which prints the overlapping pairs in a box file.

use std::{io::Write, path::PathBuf};

use anyhow::{Result, bail};
use clap::Args;
use throng_pairs::{Aabb, Error};
use throng_scenes::Settings;

use crate::{
    box_file::{self, Boxes},
    first_row::FirstRow,
    options::Options,
};

#[derive(Args)]
pub struct Pairs {
    /// A box a line: the minimum corner, then the maximum (4 numbers in 2D, 6 in 3D)
    file: PathBuf,
    /// Print only the number of pairs
    #[arg(long)]
    count: bool,
    #[command(flatten)]
    first_row: FirstRow,
    #[command(flatten)]
    options: Options,
}

impl Pairs {
    pub fn execute(&self, out: &mut dyn Write) -> Result<()> {
        let settings = self.options.settings(Settings::default())?;
        match box_file::read(&self.file, self.first_row)? {
            Boxes::D2(boxes) => self.print(&boxes, settings, out),
            Boxes::D3(boxes) => self.print(&boxes, settings, out),
        }
    }

    fn print<const N: usize>(
        &self,
        boxes: &[Aabb<N>],
        settings: Settings,
        out: &mut dyn Write,
    ) -> Result<()> {
        let mut finder = settings.finder()?;
        let pairs = match finder.find(boxes) {
            Err(error @ Error::TooManyPairs { .. }) => bail!("{error}; --pair-limit raises it"),
            found => found?,
        };
        if self.count {
            return Ok(writeln!(out, "{}", pairs.len())?);
        }
        let mut sorted = pairs.to_vec();
        sorted.sort_unstable();
        Ok(sorted.iter().try_for_each(|[i, j]| writeln!(out, "{i},{j}"))?)
    }
}
