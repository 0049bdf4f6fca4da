//! What a heat is run on.

use std::{fmt, rc::Rc};

use anyhow::{Result, bail};
use throng_pairs::{Aabb, Error};
use throng_scenes::{AnyScene, AnyWorkload, BuiltIn, MakeWorkload, Settings, Workload};

use crate::{Contender, TrackingAllocator, finding_with, stepping, text::grouped};

const SEED: u64 = 1;

/// Where a case's boxes or bodies come from.
#[derive(Clone, Debug)]
pub enum Source {
    /// A built-in workload.
    Workload(MakeWorkload),
    /// A built-in scene, stepped whole.
    Scene(&'static BuiltIn),
    /// A user's boxes in 2D.
    Boxes2(Rc<[Aabb<2>]>),
    /// The same in 3D.
    Boxes3(Rc<[Aabb<3>]>),
}

/// One workload at one count, speed and size.
#[derive(Clone, Debug)]
pub struct Case {
    /// The workload's name, or `scene:` or `file:` and a name. So no user's text starts it.
    pub name: String,
    /// What makes it.
    pub source: Source,
    /// Of boxes or bodies.
    pub count: usize,
    /// A factor on a workload's speeds.
    pub speed: f32,
    /// A factor on its boxes' sizes.
    pub size: f32,
}

/// A case, ready to run.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the names are the types")]
pub enum Input {
    Workload(AnyWorkload),
    Scene(Box<AnyScene>),
}

impl Case {
    /// Makes its boxes or bodies.
    pub fn input(&self) -> Input {
        let workload: AnyWorkload = match &self.source {
            Source::Scene(scene) => return Input::Scene(Box::new(scene.make(self.count, SEED))),
            Source::Workload(make) => make(self.count, SEED),
            Source::Boxes2(boxes) => AnyWorkload::D2(Workload::wandering(&spaced(boxes, self.count), SEED)),
            Source::Boxes3(boxes) => AnyWorkload::D3(Workload::wandering(&spaced(boxes, self.count), SEED)),
        };
        Input::Workload(workload.adjusted(1.0, self.speed, self.size))
    }
}

/// `count` of `boxes`, evenly spaced.
fn spaced<const N: usize>(boxes: &[Aabb<N>], count: usize) -> Vec<Aabb<N>> {
    (0..count as u64).map(|number| boxes[(number * boxes.len() as u64 / count as u64) as usize]).collect()
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let nouns: [&str; 2] =
            if matches!(self.source, Source::Scene(_)) { ["body", "bodies"] } else { ["box", "boxes"] };
        let things: &str = nouns[usize::from(self.count != 1)];
        write!(f, "{}, {} {things}", self.name, grouped(self.count))?;
        let mut factors =
            [("speed", self.speed), ("size", self.size)].into_iter().filter(|factor| factor.1 != 1.0);
        factors.try_for_each(|(name, factor)| write!(f, ", {name} {factor}"))
    }
}

impl Input {
    /// Throng as a contender on it.
    pub fn contender(
        &self,
        settings: &Settings,
        heap: &'static TrackingAllocator,
    ) -> Result<Box<dyn Contender>> {
        match self {
            Self::Workload(workload) => finding_with(workload.clone(), settings, heap),
            Self::Scene(scene) => stepping(scene, settings, heap),
        }
    }

    /// Contenders have no pair limit, so this refuses a workload that starts beyond one.
    pub(super) fn check(&self, pair_limit: usize) -> Result<()> {
        let settings = Settings { pair_limit, ..Settings::default() };
        let outcome: Result<(), Error> = match self {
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
