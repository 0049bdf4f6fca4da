//! Everything that a user has chosen, and its keys in a URL or on a command line.

#[cfg(any(test, target_family = "wasm"))]
mod query;

use std::ops::RangeInclusive;

use anyhow::{Context, Result, bail};
use throng::Method;
use throng_lab::text::grouped;
use throng_scenes::{BUILT_IN, BuiltIn};

pub const COUNTS: RangeInclusive<usize> = 1..=250_000;
pub const SUBSTEPS: RangeInclusive<u32> = 1..=64;

const FIRST_SCENE: &str = "fountain";
const FIRST_SEED: u64 = 1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Setup {
    pub recipe: Recipe,
    pub engine: Engine,
    pub overlays: Overlays,
    pub is_paused: bool,
}

/// Which built-in scene to make. A change starts it anew.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Recipe {
    pub scene: &'static BuiltIn,
    pub count: usize,
    pub seed: u64,
}

/// What can change while it runs. `None` leaves a setting to the scene.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Engine {
    pub method: Method,
    /// `None` for all. It is no part of a URL, as it belongs to a machine.
    pub threads: Option<usize>,
    pub substeps: Option<u32>,
    pub particle_substeps: Option<u32>,
    pub sleep: Option<bool>,
    /// How many particles the emitter pours in a step.
    pub pour_rate: Option<usize>,
}

/// What is drawn over a scene.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Overlays {
    /// The spatial index's cells or nodes.
    pub cells: bool,
    /// The colliders' bounding boxes.
    pub boxes: bool,
    /// The contacts' normals.
    pub contacts: bool,
    /// Which bodies sleep.
    pub sleep: bool,
}

impl Overlays {
    /// Each one's name and switch.
    pub fn switches(&mut self) -> [(&'static str, &mut bool); 4] {
        let Self { cells, boxes, contacts, sleep } = self;
        [("cells", cells), ("boxes", boxes), ("contacts", contacts), ("sleep", sleep)]
    }
}

impl Recipe {
    pub fn of(scene: &'static BuiltIn) -> Self {
        Self { scene, count: scene.count, seed: FIRST_SEED }
    }
}

impl Default for Setup {
    fn default() -> Self {
        let recipe = Recipe::of(BuiltIn::named(FIRST_SCENE).expect("it is built in"));
        Self { recipe, engine: Engine::default(), overlays: Overlays::default(), is_paused: false }
    }
}

impl Setup {
    /// Sets one key. As `scene` brings its own count and seed, it should come first.
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        let Self { recipe, engine, overlays, is_paused } = self;
        let substeps = || number(value, *SUBSTEPS.start() as usize..=*SUBSTEPS.end() as usize);
        let mut apply = || -> Result<()> {
            match key {
                "scene" => {
                    let names = BUILT_IN.iter().map(|scene| scene.name);
                    *recipe = Recipe::of(BuiltIn::named(value).with_context(|| one_of(names))?);
                }
                "count" => recipe.count = number(value, COUNTS)?,
                "seed" => {
                    recipe.seed = value.parse().ok().context("expected a whole number, zero or more")?
                }
                "method" => {
                    let names = Method::ALL.iter().map(|method| method.name());
                    engine.method = Method::named(value).with_context(|| one_of(names))?;
                }
                "substeps" => engine.substeps = Some(substeps()? as u32),
                "particle-substeps" => engine.particle_substeps = Some(substeps()? as u32),
                "sleep" => engine.sleep = Some(yes_or_no(value)?),
                "pour-rate" => engine.pour_rate = Some(number(value, COUNTS)?),
                "paused" => *is_paused = yes_or_no(value)?,
                "show" => *overlays = named_overlays(value)?,
                _ => bail!("there is no such setting"),
            }
            Ok(())
        };
        apply().with_context(|| format!("{key}={value}"))
    }
}

/// Each key, the form of its value, and what it means.
pub const KEYS: [(&str, &str, &str); 10] = [
    ("scene", "SCENE", "A built-in scene (see `throng scenes`) or a scene file"),
    ("count", "N", "How many moving bodies or particles a built-in scene has"),
    ("seed", "N", "The seed of a built-in scene"),
    (
        "method",
        "NAME",
        "The spatial index: auto, brute, quadtree, loose, sweep, grid, hash, bvh, cached-bvh or rtree",
    ),
    ("substeps", "N", "How many sub-steps bodies take"),
    ("particle-substeps", "N", "How many sub-steps particles take"),
    ("sleep", "yes|no", "Whether bodies may sleep"),
    ("pour-rate", "N", "How many particles the emitter pours in a step"),
    ("show", "LIST", "Overlays, separated by commas: cells, boxes, contacts, sleep"),
    ("paused", "yes|no", "Whether the scene starts paused"),
];

fn number(value: &str, range: RangeInclusive<usize>) -> Result<usize> {
    (value.parse().ok().filter(|number| range.contains(number))).with_context(|| {
        format!("expected a whole number from {} to {}", range.start(), grouped(*range.end()))
    })
}

fn yes_or_no(value: &str) -> Result<bool> {
    match value {
        "" | "yes" | "true" | "1" => Ok(true),
        "no" | "false" | "0" => Ok(false),
        _ => bail!("expected yes or no"),
    }
}

fn named_overlays(list: &str) -> Result<Overlays> {
    let mut overlays = Overlays::default();
    for wanted in list.split(',').filter(|name| !name.is_empty()) {
        let switch = overlays.switches().into_iter().find(|(name, _)| *name == wanted);
        *switch
            .with_context(|| one_of(Overlays::default().switches().map(|(name, _)| name).into_iter()))?
            .1 = true;
    }
    Ok(overlays)
}

fn one_of(names: impl Iterator<Item = &'static str>) -> String {
    format!("expected one of {}", names.collect::<Vec<&str>>().join(", "))
}
