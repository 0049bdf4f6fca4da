//! `throng pairs`.

use std::{io::Write, path::PathBuf};

use anyhow::{Context, Result, bail};
use clap::Args;
use throng_pairs::{Aabb, Error, PairFinder};
use throng_scenes::Settings;

use crate::{
    box_file::{self, Boxes},
    fields,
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
    options: Options,
}

impl Pairs {
    pub fn execute(&self, out: &mut dyn Write) -> Result<()> {
        let settings: Settings = self.options.settings(Settings::default())?;
        let boxes: Result<Boxes> = box_file::parse(&fields::read(&self.file)?);
        match boxes.with_context(|| self.file.display().to_string())? {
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
        let mut finder: PairFinder<N> = settings.finder()?;
        let pairs: &[[u32; 2]] = match finder.find(boxes) {
            Err(error @ Error::TooManyPairs { .. }) => bail!("{error}; --pair-limit raises it"),
            found => found?,
        };
        if self.count {
            return Ok(writeln!(out, "{}", pairs.len())?);
        }
        let mut sorted: Vec<[u32; 2]> = pairs.to_vec();
        sorted.sort_unstable();
        Ok(sorted.iter().try_for_each(|[i, j]| writeln!(out, "{i},{j}"))?)
    }
}
