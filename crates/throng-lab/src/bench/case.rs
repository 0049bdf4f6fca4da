//! The cases of a benchmark, and the boxes or bodies that each one runs on.

use std::{fmt, rc::Rc};

use anyhow::{Result, bail};
use throng_pairs::{Aabb, Error};
use throng_scenes::{AnyScene, AnyWorkload, BuiltIn, MakeWorkload, Settings, Workload};

use crate::{Contender, TrackingAllocator, scene_contender, text::grouped, throng_pair_contender};

const SEED: u64 = 1;

/// Where a case's boxes or bodies come from.
#[derive(Clone, Debug)]
pub enum Source {
    /// A built-in workload.
    Workload(MakeWorkload),
    /// A built-in scene, of which whole steps are timed.
    Scene(&'static BuiltIn),
    /// A user's boxes in 2D.
    Boxes2(Rc<[Aabb<2>]>),
    /// A user's boxes in 3D.
    Boxes3(Rc<[Aabb<3>]>),
}

/// One workload at one count, speed and size.
#[derive(Clone, Debug)]
pub struct Case {
    /// The workload's name, or `scene:` or `file:` followed by a name. The prefix means that a user's text
    /// never starts a CSV cell, where a spreadsheet could take it for a formula.
    pub name: String,
    /// Where the boxes or bodies come from.
    pub source: Source,
    /// The number of boxes or bodies.
    pub count: usize,
    /// A factor on a workload's speeds.
    pub speed: f32,
    /// A factor on the sizes of a workload's boxes.
    pub size: f32,
}

/// The boxes or bodies of a case, ready to run.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the names are the types")]
pub enum Input {
    Workload(AnyWorkload),
    Scene(Box<AnyScene>),
}

impl Case {
    /// Builds the case's boxes or bodies.
    pub fn input(&self) -> Input {
        let workload = match &self.source {
            Source::Scene(scene) => return Input::Scene(Box::new(scene.make(self.count, SEED))),
            Source::Workload(make) => make(self.count, SEED),
            Source::Boxes2(boxes) => {
                AnyWorkload::D2(Workload::wandering(&subsample(boxes, self.count), SEED))
            }
            Source::Boxes3(boxes) => {
                AnyWorkload::D3(Workload::wandering(&subsample(boxes, self.count), SEED))
            }
        };
        Input::Workload(workload.adjusted(1.0, self.speed, self.size))
    }
}

/// Picks `count` of `boxes`, at evenly spaced indexes.
fn subsample<const N: usize>(boxes: &[Aabb<N>], count: usize) -> Vec<Aabb<N>> {
    (0..count as u64).map(|number| boxes[(number * boxes.len() as u64 / count as u64) as usize]).collect()
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let nouns =
            if matches!(self.source, Source::Scene(_)) { ["body", "bodies"] } else { ["box", "boxes"] };
        let noun = nouns[usize::from(self.count != 1)];
        write!(f, "{}, {} {noun}", self.name, grouped(self.count))?;
        let mut factors =
            [("speed", self.speed), ("size", self.size)].into_iter().filter(|factor| factor.1 != 1.0);
        factors.try_for_each(|(name, factor)| write!(f, ", {name} {factor}"))
    }
}

impl Input {
    /// Makes a contender that runs Throng on this input.
    pub fn contender(
        &self,
        settings: &Settings,
        heap: &'static TrackingAllocator,
    ) -> Result<Box<dyn Contender>> {
        match self {
            Self::Workload(workload) => throng_pair_contender(workload.clone(), settings, heap),
            Self::Scene(scene) => scene_contender(scene, settings, heap),
        }
    }

    /// Fails if a workload starts with more than `pair_limit` pairs. Contenders run without a limit, so this
    /// is the only check.
    pub(super) fn check_pair_limit(&self, pair_limit: usize) -> Result<()> {
        let settings = Settings { pair_limit, ..Settings::default() };
        let outcome = match self {
            Self::Workload(AnyWorkload::D2(workload)) => settings.finder()?.find(workload.boxes()).map(drop),
            Self::Workload(AnyWorkload::D3(workload)) => settings.finder()?.find(workload.boxes()).map(drop),
            Self::Scene(_) => Ok(()),
        };
        match outcome {
            Err(error @ Error::TooManyPairs { .. }) => bail!("{error}; --pair-limit raises it"),
            other => Ok(other?),
        }
    }
}
