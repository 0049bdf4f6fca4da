//! The settings that a user has chosen, and their keys in a URL or on a command line.

#[cfg(any(test, target_family = "wasm"))]
mod query;

use std::ops::RangeInclusive;

use anyhow::{Context, Result, bail};
use throng::Method;
use throng_lab::text::grouped;
use throng_scenes::{BUILT_IN, BuiltIn};

pub const COUNTS: RangeInclusive<usize> = 1..=250_000;
pub const SUBSTEPS: RangeInclusive<u32> = 1..=64;

/// More joints than this would hide their bodies, so they are drawn only if the user asks.
const LEGIBLE_JOINTS: usize = 500;

const DEFAULT_SCENE: &str = "fountain";
const DEFAULT_SEED: u64 = 1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Setup {
    pub choice: SceneChoice,
    pub engine: EngineOptions,
    pub overlays: Overlays,
    pub is_paused: bool,
}

/// Which built-in scene to make. Changing any field restarts the scene.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SceneChoice {
    pub scene: &'static BuiltIn,
    pub count: usize,
    pub seed: u64,
}

/// The options that can change while a scene runs. `None` means that the scene's own setting applies.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct EngineOptions {
    pub method: Method,
    /// `None` means all threads. This is left out of the URL, because it depends on the machine.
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
    /// The joints. `None` means that they are drawn if they are few enough to be legible.
    pub joints: Option<bool>,
}

impl Overlays {
    /// Whether the joints of a scene that has `count` of them are drawn.
    pub fn shows_joints(self, count: usize) -> bool {
        self.joints.unwrap_or(count <= LEGIBLE_JOINTS)
    }

    /// The name and the flag of each overlay that is off by default.
    pub fn switches(&mut self) -> [(&'static str, &mut bool); 4] {
        let Self { cells, boxes, contacts, sleep, .. } = self;
        [("cells", cells), ("boxes", boxes), ("contacts", contacts), ("sleep", sleep)]
    }
}

impl SceneChoice {
    pub fn of(scene: &'static BuiltIn) -> Self {
        Self { scene, count: scene.count, seed: DEFAULT_SEED }
    }
}

impl Default for Setup {
    fn default() -> Self {
        let choice = SceneChoice::of(BuiltIn::named(DEFAULT_SCENE).expect("the default scene is built in"));
        Self { choice, engine: EngineOptions::default(), overlays: Overlays::default(), is_paused: false }
    }
}

impl Setup {
    /// Sets one key. Set `scene` first, because it resets the count and the seed.
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        let Self { choice, engine, overlays, is_paused } = self;
        let substeps = || parse_number(value, *SUBSTEPS.start() as usize..=*SUBSTEPS.end() as usize);
        let mut apply = || -> Result<()> {
            match key {
                "scene" => {
                    let names = BUILT_IN.iter().map(|scene| scene.name);
                    *choice = SceneChoice::of(BuiltIn::named(value).with_context(|| one_of(names))?);
                }
                "count" => choice.count = parse_number(value, COUNTS)?,
                "seed" => {
                    choice.seed = value.parse().ok().context("expected a whole number, zero or more")?
                }
                "method" => {
                    let names = Method::ALL.iter().map(|method| method.name());
                    engine.method = Method::named(value).with_context(|| one_of(names))?;
                }
                "substeps" => engine.substeps = Some(substeps()? as u32),
                "particle-substeps" => engine.particle_substeps = Some(substeps()? as u32),
                "sleep" => engine.sleep = Some(parse_bool(value)?),
                "pour-rate" => engine.pour_rate = Some(parse_number(value, COUNTS)?),
                "paused" => *is_paused = parse_bool(value)?,
                "show" => *overlays = Overlays { joints: overlays.joints, ..parse_overlays(value)? },
                "joints" => overlays.joints = Some(parse_bool(value)?),
                _ => bail!("there is no such setting"),
            }
            Ok(())
        };
        apply().with_context(|| format!("{key}={value}"))
    }
}

/// Each key, with the name of its value and its help text.
pub const KEYS: [(&str, &str, &str); 11] = [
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
    ("joints", "yes|no", "Whether joints are drawn [default: if there are few]"),
    ("paused", "yes|no", "Whether the scene starts paused"),
];

fn parse_number(value: &str, range: RangeInclusive<usize>) -> Result<usize> {
    value.parse().ok().filter(|number| range.contains(number)).with_context(|| {
        format!("expected a whole number from {} to {}", range.start(), grouped(*range.end()))
    })
}

fn parse_bool(value: &str) -> Result<bool> {
    match value {
        "" | "yes" | "true" | "1" => Ok(true),
        "no" | "false" | "0" => Ok(false),
        _ => bail!("expected yes or no"),
    }
}

fn parse_overlays(list: &str) -> Result<Overlays> {
    let mut overlays = Overlays::default();
    for wanted in list.split(',').filter(|name| !name.is_empty()) {
        let names = overlays.switches().map(|(name, _)| name);
        let switch = overlays.switches().into_iter().find(|(name, _)| *name == wanted);
        let (_, is_on) = switch.with_context(|| one_of(names.into_iter()))?;
        *is_on = true;
    }
    Ok(overlays)
}

fn one_of(names: impl Iterator<Item = &'static str>) -> String {
    format!("expected one of {}", names.collect::<Vec<&str>>().join(", "))
}
