//! The bookkeeping of contacts, which is the same in every dimension, and the hooks for what is not.

mod link;
mod roll;
mod seating;
mod tiles;

use throng_exec::{Crew, Simd};

pub(crate) use self::{
    link::{Link, Mode, Side},
    roll::{Roll, carry_over},
    seating::Seating,
    tiles::{Member, Tile, Tiling},
};
use super::{
    broad::BroadPhase,
    integrate::{Integrator, Solved},
    sweeps::Sweep,
};
use crate::{
    Error, StepStats,
    dimension::Dimension,
    state::{Colliders, State},
    stats::stage,
};

/// How a step is run.
#[derive(Clone, Copy)]
pub(crate) struct Pace {
    pub crew: Crew,
    pub simd: Simd,
    /// The length of the step, in seconds.
    pub dt: f32,
}

/// The stages in which solids meet, with the memory that they reuse.
pub(crate) trait Solids<const N: usize, D: Dimension<N>>: Default + Send + Sync {
    /// Finds the step's contacts, and wakes whatever they reach.
    fn collide(
        &mut self,
        pace: Pace,
        broad: &mut BroadPhase<N>,
        state: &mut State<N, D>,
        stats: &mut StepStats,
    ) -> Result<(), Error>;

    /// Moves every body through the step.
    fn advance(
        &mut self,
        pace: Pace,
        integrator: &mut Integrator<N>,
        state: &mut State<N, D>,
        stats: &mut StepStats,
    );

    /// What happened between two placed colliders while the first moved by `travel` against the second.
    fn sweep(colliders: &Colliders<N, D>, rows: [u32; 2], travel: [f32; N]) -> Option<Sweep<N>>;
}

/// A dimension whose solids pass through each other, and whose triggers cannot be swept.
#[derive(Default)]
pub(crate) struct Intangible;

impl<const N: usize, D: Dimension<N>> Solids<N, D> for Intangible {
    fn collide(
        &mut self,
        _: Pace,
        _: &mut BroadPhase<N>,
        _: &mut State<N, D>,
        _: &mut StepStats,
    ) -> Result<(), Error> {
        Ok(())
    }

    fn advance(
        &mut self,
        pace: Pace,
        integrator: &mut Integrator<N>,
        state: &mut State<N, D>,
        stats: &mut StepStats,
    ) {
        stage!(stats.integrate, integrator.integrate(pace, state, None::<fn(usize) -> Option<Solved<N, D>>>));
    }

    fn sweep(_: &Colliders<N, D>, _: [u32; 2], _: [f32; N]) -> Option<Sweep<N>> {
        unreachable!("this dimension's API makes no swept triggers")
    }
}
