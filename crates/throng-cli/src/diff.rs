//! The `throng diff` command, which names the first things in which two snapshots differ.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use clap::{Args, value_parser};
use throng::{Mismatch, SnapshotError, d2, d3};
use throng_files::read_bytes;

#[derive(Args)]
pub struct Diff {
    /// A snapshot, as `throng run --snapshot` or a program writes it
    a: PathBuf,
    /// Another
    b: PathBuf,
    /// How many differences to name
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = value_parser!(u32).range(1..))]
    limit: u32,
}

enum AnySnapshot {
    D2(Box<d2::Snapshot>),
    D3(Box<d3::Snapshot>),
}

impl Diff {
    /// Returns whether the two are the same.
    pub fn execute(&self, out: &mut dyn Write) -> Result<bool> {
        let (limit, [a, b]) = (self.limit as usize, [&self.a, &self.b]);
        let (hashes, found): ([u64; 2], Vec<Mismatch>) = match [read(a)?, read(b)?] {
            [AnySnapshot::D2(a), AnySnapshot::D2(b)] => {
                ([a.state_hash(), b.state_hash()], a.compare(&b, limit.saturating_add(1)))
            }
            [AnySnapshot::D3(a), AnySnapshot::D3(b)] => {
                ([a.state_hash(), b.state_hash()], a.compare(&b, limit.saturating_add(1)))
            }
            _ => bail!("one snapshot is of a 2D world, and the other of a 3D one"),
        };
        match (hashes[0] == hashes[1], found.is_empty()) {
            (true, true) => {
                writeln!(out, "the snapshots are the same, with the state hash {:016x}", hashes[0])?
            }
            (true, false) => {
                writeln!(out, "both have the state hash {:016x}, which leaves these out:", hashes[0])?
            }
            (false, _) => {
                writeln!(out, "the state hashes differ: {:016x} against {:016x}", hashes[0], hashes[1])?
            }
        }
        found.iter().take(limit).try_for_each(|mismatch| writeln!(out, "{mismatch}"))?;
        if found.len() > limit {
            writeln!(out, "and more, which --limit shows")?;
        }
        Ok(hashes[0] == hashes[1] && found.is_empty())
    }
}

fn read(path: &Path) -> Result<AnySnapshot> {
    let bytes = read_bytes(path)?;
    let snapshot = match d2::Snapshot::from_bytes(&bytes) {
        Err(SnapshotError::Dimensions(_)) => {
            d3::Snapshot::from_bytes(&bytes).map(Box::new).map(AnySnapshot::D3)
        }
        snapshot => snapshot.map(Box::new).map(AnySnapshot::D2),
    };
    snapshot.with_context(|| path.display().to_string())
}
