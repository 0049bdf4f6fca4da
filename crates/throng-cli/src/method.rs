//! Parses a method from the command line: a name and any parameters, as in `quadtree:capacity=8:max-depth=6`.

use std::str::FromStr;

use anyhow::{Context, Error, Result, bail};
use throng::{Method, Tuning};
use throng_pairs::PairFinder;

pub const HELP: &str = "auto, brute, quadtree or octree, loose, sweep, grid, hash, bvh, cached-bvh or rtree, \
    with any parameters as in grid:cell-size=2";

#[derive(Clone)]
pub struct TunedMethod {
    /// The method as it was typed.
    pub text: String,
    pub method: Method,
    pub tuning: Tuning,
}

impl TunedMethod {
    pub fn untuned(method: Method) -> Self {
        Self { text: method.name().to_owned(), method, tuning: Tuning::new() }
    }
}

impl FromStr for TunedMethod {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut parts = text.split(':');
        let name = parts.next().unwrap_or_default();
        let Some(method) = Method::named(name) else {
            let names: Vec<&str> = Method::ALL.iter().map(|method| method.name()).collect();
            bail!(
                "no such method [possible values: {}]",
                names.join(", ").replace("quadtree", "quadtree, octree")
            );
        };
        let mut tuning = Tuning::new();
        for part in parts {
            let (key, value) = part.split_once('=').unwrap_or((part, ""));
            tuning = match parameters(method) {
                [] => bail!("{name} has no parameters"),
                known if !known.contains(&key) => {
                    bail!("{name} has no parameter `{key}`, only {}", known.join(", "))
                }
                _ => with_parameter(tuning, key, value)
                    .with_context(|| format!("`{value}` is no value for {key}"))?,
            };
        }
        // A finder checks that the values are in range.
        PairFinder::<3>::new().set_tuning(tuning)?;
        Ok(Self { text: text.to_owned(), method, tuning })
    }
}

fn parameters(method: Method) -> &'static [&'static str] {
    match method {
        Method::Quadtree => &["capacity", "max-depth"],
        Method::Loose => &["capacity", "max-depth", "looseness"],
        Method::Sweep => &["axis"],
        Method::Grid | Method::Hash => &["cell-size"],
        Method::Bvh | Method::CachedBvh => &["padding", "lookahead"],
        Method::Rtree => &["max-growth"],
        _ => &[],
    }
}

/// Returns `tuning` with one parameter set, or `None` if the key is unknown or the value does not parse.
fn with_parameter(tuning: Tuning, key: &str, value: &str) -> Option<Tuning> {
    Some(match key {
        "capacity" => tuning.capacity(value.parse().ok()?),
        "max-depth" => tuning.max_depth(value.parse().ok()?),
        "looseness" => tuning.looseness(value.parse().ok()?),
        "axis" => tuning.axis(["x", "y", "z"].iter().position(|&axis| axis == value).or(value.parse().ok())?),
        "cell-size" => tuning.cell_size(value.parse().ok()?),
        "padding" => tuning.padding(value.parse().ok()?),
        "lookahead" => tuning.lookahead(value.parse().ok()?),
        "max-growth" => tuning.max_growth(value.parse().ok()?),
        _ => return None,
    })
}
