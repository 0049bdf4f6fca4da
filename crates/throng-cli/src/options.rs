//! The options that choose how work is done.

use anyhow::Result;
use clap::{Args, ValueEnum};
use throng::{DEFAULT_PAIR_LIMIT, Method, Simd, Threads};
use throng_scenes::Settings;

#[derive(Args)]
pub struct Options {
    /// How to find pairs
    #[arg(long, value_enum, value_name = "NAME", default_value = "auto")]
    method: MethodName,
    /// How many threads to use [default: all]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// Which SIMD instructions to use
    #[arg(long, value_enum, value_name = "PATH", default_value = "auto")]
    simd: SimdName,
    /// Give up when more than this many pairs of boxes overlap at once
    #[arg(long, value_name = "N", default_value_t = DEFAULT_PAIR_LIMIT)]
    pair_limit: usize,
}

#[derive(Clone, Copy, ValueEnum)]
enum MethodName {
    /// The tuned method
    Auto,
    /// Every box against every other
    Brute,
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
        Ok(Settings {
            threads: self.threads.map_or_else(|| Ok(Threads::all()), Threads::new)?,
            simd: match self.simd {
                SimdName::Auto => Simd::Auto,
                SimdName::Baseline => Simd::Baseline,
            },
            method: match self.method {
                MethodName::Auto => Method::Auto,
                MethodName::Brute => Method::Brute,
            },
            pair_limit: self.pair_limit,
        })
    }

    pub fn method_name(&self) -> String {
        self.method.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }
}
