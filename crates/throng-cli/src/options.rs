//! The options that choose how work is done.

use anyhow::Result;
use clap::{Args, ValueEnum};
use throng::{DEFAULT_PAIR_LIMIT, Simd, Threads};
use throng_scenes::Settings;

use crate::method::{self, TunedMethod};

/// Those of a command that uses one method.
#[derive(Args)]
pub struct Options {
    #[arg(long, value_name = "NAME", default_value = "auto", help = format!("How to find pairs: {}", method::HELP))]
    pub method: TunedMethod,
    /// How many threads to use [default: all]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    #[command(flatten)]
    common: CommonOptions,
}

#[derive(Args)]
pub struct CommonOptions {
    /// Which SIMD instructions to use
    #[arg(long, value_enum, value_name = "PATH", default_value = "auto")]
    simd: SimdName,
    /// Give up when more than this many pairs of boxes overlap at once
    #[arg(long, value_name = "N", default_value_t = DEFAULT_PAIR_LIMIT)]
    pair_limit: usize,
}

#[derive(Clone, Copy, ValueEnum)]
enum SimdName {
    /// The fastest that this processor has
    Auto,
    /// The narrowest
    Baseline,
}

impl Options {
    pub fn settings(&self) -> Result<Settings> {
        let threads: Threads = self.threads.map_or_else(|| Ok(Threads::all()), Threads::new)?;
        Ok(Settings {
            method: self.method.method,
            tuning: self.method.tuning,
            ..self.common.settings(threads)
        })
    }
}

impl CommonOptions {
    pub fn settings(&self, threads: Threads) -> Settings {
        let simd: Simd = match self.simd {
            SimdName::Auto => Simd::Auto,
            SimdName::Baseline => Simd::Baseline,
        };
        Settings { threads, simd, pair_limit: self.pair_limit, ..Settings::default() }
    }
}
