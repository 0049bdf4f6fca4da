//! The passes over all of a group's batches that have one number of points.

use std::ops::Range;

use throng_exec::{LANES, Scratch, Simd, prefetch, vectorized};

use super::{
    Colouring, Jacobians, SolverKernels,
    batch::{Batch, Outcome, Source},
    bodies::Bodies,
    bounce::bounce,
    soft_contact::{self, Substep},
};
use crate::narrow::ConstraintKind;

/// How many batches before their turn manifolds are fetched.
const AHEAD: usize = 3;

/// [`Batches`], whatever their number of points.
pub(crate) trait BatchSolver<const N: usize, D: SolverKernels<N>>: Default + Send + Sync {
    /// `expected` is the most members to be ready for.
    fn prepare(
        &mut self,
        simd: Simd,
        colouring: &Colouring,
        expected: usize,
        source: &Source<'_, D::Manifold>,
        bodies: &mut Bodies<'_, N, D>,
    );
    fn bounce(&mut self, simd: Simd, bodies: &mut Bodies<'_, N, D>, substep: Substep);
    fn push(&mut self, simd: Simd, bodies: &mut Bodies<'_, N, D>, substep: Substep);
    fn relax(&mut self, simd: Simd, bodies: &mut Bodies<'_, N, D>, substep: Substep);
    fn report(&self, simd: Simd, seats: &[[u32; LANES]], outcomes: &mut [Outcome<D::Impulses>]);
}

/// The batches with `P` points: those that rest, then those that bounce.
#[derive(Default)]
pub(crate) struct Batches<L, const P: usize> {
    all: Scratch<Batch<L, P>>,
    /// Among the seating's.
    seats: Range<usize>,
    resting: usize,
}

impl<const N: usize, D: SolverKernels<N>, L: Jacobians<N, D, P>, const P: usize> BatchSolver<N, D>
    for Batches<L, P>
{
    fn prepare(
        &mut self,
        simd: Simd,
        colouring: &Colouring,
        expected: usize,
        source: &Source<'_, D::Manifold>,
        bodies: &mut Bodies<'_, N, D>,
    ) {
        let [resting, bouncing] =
            [false, true].map(|bounces| colouring.range(ConstraintKind::new(P > 1, bounces)));
        (self.seats, self.resting) = (resting.start..bouncing.end, resting.len());
        // These get their share of the members yet to come, in full batches: a few members' are mostly empty.
        let to_come: usize = (expected - source.members.len()) / LANES;
        self.all.room(self.seats.len() + to_come * self.seats.len() / colouring.batches().len().max(1));
        let seats: &[[u32; LANES]] = &colouring.batches()[self.seats.start..];
        vectorized!(simd, simd => for (number, batch) in self.all.room(self.seats.len()).iter_mut().enumerate() {
            let soon = seats.get(number + AHEAD).into_iter().flatten();
            for member in soon.filter_map(|&seat| source.members.get(seat as usize)) {
                prefetch(source.manifolds, member.contact as usize);
            }
            batch.prepare(simd, &seats[number], source, bodies, number < self.resting);
        });
    }

    fn bounce(&mut self, simd: Simd, bodies: &mut Bodies<'_, N, D>, substep: Substep) {
        vectorized!(simd, simd => for batch in &mut self.all[self.resting..self.seats.len()] {
            bounce(simd, batch, bodies, substep.h);
        });
    }

    fn push(&mut self, simd: Simd, bodies: &mut Bodies<'_, N, D>, substep: Substep) {
        vectorized!(simd, simd => {
            let (velocities, substep): (&mut [D::Motion], Substep) = (bodies.velocities, substep);
            for batch in &mut self.all[..self.resting] {
                soft_contact::push(simd, batch, velocities, &substep);
            }
        });
    }

    fn relax(&mut self, simd: Simd, bodies: &mut Bodies<'_, N, D>, substep: Substep) {
        vectorized!(simd, simd => {
            let (velocities, travels, substep) = (&mut *bodies.velocities, &*bodies.travels, substep);
            for batch in &mut self.all[..self.resting] {
                soft_contact::relax(simd, batch, velocities, travels, &substep);
            }
        });
    }

    fn report(&self, simd: Simd, seats: &[[u32; LANES]], outcomes: &mut [Outcome<D::Impulses>]) {
        vectorized!(simd, simd => for (batch, seats) in self.all.iter().zip(&seats[self.seats.clone()]) {
            batch.report::<_, N, D>(simd, seats, outcomes);
        });
    }
}
