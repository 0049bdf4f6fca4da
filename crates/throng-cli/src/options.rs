//! The options that several commands share: the method, the threads, the SIMD path and the pair limit.

use anyhow::Result;
use clap::{Args, ValueEnum};
use throng::{DEFAULT_PAIR_LIMIT, Simd, Threads};
use throng_scenes::Settings;

use crate::method::{self, TunedMethod};

const PAIR_LIMIT_HELP: &str = "Give up when more than this many pairs of boxes overlap at once";

/// The options of a command that uses one method.
#[derive(Args)]
pub struct Options {
    #[arg(long, value_name = "NAME", help = format!("How to find pairs: {} [default: auto]", method::HELP))]
    pub method: Option<TunedMethod>,
    /// How many threads to use [default: all]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    #[command(flatten)]
    common: CommonOptions,
}

#[derive(Args)]
pub struct CommonOptions {
    /// Which SIMD instructions to use [default: auto]
    #[arg(long, value_enum, value_name = "PATH")]
    simd: Option<SimdName>,
    #[arg(long, value_name = "N", help = format!("{PAIR_LIMIT_HELP} [default: {DEFAULT_PAIR_LIMIT}]"))]
    pair_limit: Option<usize>,
}

#[derive(Clone, Copy, ValueEnum)]
enum SimdName {
    /// The fastest that this processor has
    Auto,
    /// The narrowest
    Baseline,
}

impl Options {
    /// Returns `base`, overridden by the options that were given. The threads default to all, whatever `base`
    /// has.
    pub fn settings(&self, base: Settings) -> Result<Settings> {
        let threads = self.threads.map_or_else(|| Ok(Threads::all()), Threads::new)?;
        let (method, tuning) =
            self.method.as_ref().map_or((base.method, base.tuning), |given| (given.method, given.tuning));
        Ok(self.common.settings(Settings { threads, method, tuning, ..base }))
    }
}

impl CommonOptions {
    /// Returns `base`, overridden by the options that were given.
    pub fn settings(&self, base: Settings) -> Settings {
        let simd = match self.simd {
            None => base.simd,
            Some(SimdName::Auto) => Simd::Auto,
            Some(SimdName::Baseline) => Simd::Baseline,
        };
        Settings { simd, pair_limit: self.pair_limit.unwrap_or(base.pair_limit), ..base }
    }
}
