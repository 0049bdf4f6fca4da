//! Eight contacts that share no body, with `P` points each.

use fearless_simd::{Simd, f32x8, prelude::*};
use throng_exec::{LANES, gather, scatter};

use super::{Jacobians, SolverKernels, Start, Substep, TileConstraint, WideMotions, bodies::Bodies};
use crate::{
    base::Floats,
    math::{self, Lanes, wide},
    state::NONE,
};

/// The fields are in the order in which the passes over them stop reading.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(super) struct Batch<L, const P: usize> {
    bodies: [[u32; LANES]; 2],
    /// What an impulse along the normal meets.
    pub masses: Lanes<[f32; P]>,
    /// As of the last move.
    pub separations: Lanes<[f32; P]>,
    /// Of this sub-step.
    pub impulses: Lanes<[f32; P]>,
    pub jacobians: L,

    pub initial_separations: Lanes<[f32; P]>,
    /// Along the normal, over all sub-steps.
    pub total_impulse: Lanes<f32>,

    pub restitution: Lanes<f32>,
    approach_speed: Lanes<f32>,
}

/// What became of a contact.
#[derive(Clone, Copy, Default)]
pub(crate) struct Outcome<I> {
    /// Of the last sub-step.
    pub impulses: I,
    /// Along the normal, in all.
    pub total: f32,
    pub approach_speed: f32,
    pub separation: f32,
}

/// What batches are filled from.
pub(crate) struct Source<'a, M> {
    pub members: &'a [TileConstraint],
    pub manifolds: &'a [M],
    pub substep: Substep,
}

impl<L, const P: usize> Batch<L, P> {
    #[inline(always)]
    pub fn gather<S: Simd>(&self, simd: S, all: &[impl AsRef<[f32]>]) -> WideMotions<S> {
        [gather(simd, all, &self.bodies[0]), gather(simd, all, &self.bodies[1])]
    }

    #[inline(always)]
    pub fn scatter<S: Simd>(&self, all: &mut [impl AsMut<[f32]>], [a, b]: WideMotions<S>) {
        scatter(all, &self.bodies[0], a);
        scatter(all, &self.bodies[1], b);
    }

    /// Fills the batch with the members in `seats`. If `is_warm`, it starts from their last impulses.
    #[inline(always)]
    pub fn prepare<S: Simd, const N: usize, D: SolverKernels<N>>(
        &mut self,
        simd: S,
        seats: &[u32; LANES],
        source: &Source<'_, D::Manifold>,
        bodies: &mut Bodies<'_, N, D>,
        is_warm: bool,
    ) where
        L: Jacobians<N, D, P>,
    {
        let blank: D::Manifold = Default::default();
        let mut manifolds: [&D::Manifold; LANES] = [&blank; LANES];
        for lane in 0..LANES {
            let member: Option<&TileConstraint> = source.members.get(seats[lane] as usize);
            [self.bodies[0][lane], self.bodies[1][lane]] = member.map_or([0; 2], |member| member.bodies);
            manifolds[lane] = member.map_or(&blank, |member| &source.manifolds[member.contact as usize]);
        }
        let inverses: WideMotions<S> = self.gather(simd, bodies.inverses);
        let leans: Option<WideMotions<S>> = if P > 1 { Some(self.gather(simd, bodies.leans)) } else { None };
        let Start { separations, masses, impulses, restitution } =
            self.jacobians.prepare(simd, manifolds, &inverses, leans, &source.substep);
        self.initial_separations.store(separations);
        self.separations.store(separations);
        self.masses.store(masses);
        self.restitution.store([restitution]);
        self.total_impulse = Lanes::ZERO;

        let mut approach: f32x8<S> = f32x8::splat(simd, 0.0);
        for normal_velocity in self.jacobians.normal_velocity(&self.gather(simd, bodies.velocities)) {
            approach = wide::max(-normal_velocity, approach);
        }
        self.approach_speed.store([approach]);
        if is_warm {
            // The first sub-step adds back what is taken off here.
            let mut unpushed: WideMotions<S> = self.gather(simd, bodies.unpushed);
            self.jacobians.push(&mut unpushed, math::scale(impulses, -1.0));
            self.jacobians.remove_friction(&mut unpushed);
            self.scatter(bodies.unpushed, unpushed);
            self.impulses.store(impulses);
        } else {
            self.impulses = Lanes::ZERO;
            self.jacobians.forget_friction();
        }
    }

    #[inline(always)]
    pub fn report<S: Simd, const N: usize, D: SolverKernels<N>>(
        &self,
        simd: S,
        seats: &[u32; LANES],
        outcomes: &mut [Outcome<D::Impulses>],
    ) where
        L: Jacobians<N, D, P>,
    {
        let separations: [f32; LANES] = wide::min_of(self.separations.load::<S, P>(simd)).to_array();
        for lane in (0..LANES).take_while(|&lane| seats[lane] != NONE) {
            let mut impulses: D::Impulses = self.jacobians.friction(lane);
            impulses.floats_mut()[..P].copy_from_slice(&self.impulses.get(lane));
            let (total, approach_speed) = (self.total_impulse.get(lane), self.approach_speed.get(lane));
            outcomes[seats[lane] as usize] =
                Outcome { impulses, total, approach_speed, separation: separations[lane] };
        }
    }
}
