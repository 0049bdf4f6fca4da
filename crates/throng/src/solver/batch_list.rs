//! The loops over a constraint set's batches. Each loop selects the SIMD instruction set once, and its
//! kernel is inlined into it.

use std::ops::Range;

use throng_exec::{LANES, Scratch, Simd, prefetch, vectorized};

use super::{
    Colouring, ContactResult, Jacobians, SolverBodies, SolverKernels, Substep,
    batch::{Batch, BatchInput},
    restitution, soft_contact,
};
use crate::{math::Lanes, narrow::ConstraintKind};

/// Manifolds are prefetched this many batches ahead of the batch that is being prepared.
const PREFETCH_DISTANCE: usize = 3;

/// A [`BatchList`], with its type of Jacobians and its number of points hidden.
pub(crate) trait BatchSolver<const N: usize, D: SolverKernels<N>>: Default + Send + Sync {
    /// Fills the batches. `capacity` is the number of constraints, of all kinds, to reserve memory for.
    fn prepare(
        &mut self,
        simd: Simd,
        colouring: &Colouring,
        capacity: usize,
        input: &BatchInput<'_, D::Manifold>,
        bodies: &mut SolverBodies<'_, N, D>,
    );
    fn apply_restitution(&mut self, simd: Simd, bodies: &mut SolverBodies<'_, N, D>, substep: Substep);
    /// Notes the impulses to which [`BatchSolver::withdraw_pushes`] goes back.
    fn note_impulses(&mut self);
    fn solve_with_bias(&mut self, simd: Simd, bodies: &mut SolverBodies<'_, N, D>, substep: Substep);
    fn withdraw_pushes(&mut self, simd: Simd, bodies: &mut SolverBodies<'_, N, D>);
    fn relax(&mut self, simd: Simd, bodies: &mut SolverBodies<'_, N, D>, substep: Substep);
    fn write_results(&self, simd: Simd, colouring: &Colouring, results: &mut [ContactResult<D::Impulses>]);
}

/// The batches whose contacts have `P` points: first the resting batches, and then the bouncing ones.
#[derive(Default)]
pub(crate) struct BatchList<J, const P: usize> {
    batches: Scratch<Batch<J, P>>,
    /// The range of [`Colouring::batches`] from which the batches were filled.
    range: Range<usize>,
    resting_count: usize,
    interpenetrating: Vec<InterpenetratingLanes<P>>,
}

/// The interpenetrating contacts of one resting batch.
struct InterpenetratingLanes<const P: usize> {
    batch: usize,
    /// A bit for each such contact.
    lanes: u8,
    /// The batch's normal impulses before the solve with bias.
    impulses: Lanes<[f32; P]>,
}

impl<const N: usize, D: SolverKernels<N>, J: Jacobians<N, D, P>, const P: usize> BatchSolver<N, D>
    for BatchList<J, P>
{
    fn prepare(
        &mut self,
        simd: Simd,
        colouring: &Colouring,
        capacity: usize,
        input: &BatchInput<'_, D::Manifold>,
        bodies: &mut SolverBodies<'_, N, D>,
    ) {
        let [resting, bouncing] =
            [false, true].map(|bounces| colouring.range(ConstraintKind::new(P > 1, bounces) as usize));
        self.range = resting.start..bouncing.end;
        self.resting_count = resting.len();

        // This list reserves its proportion of the spare capacity, counted in full batches. Scaling up the
        // present count would reserve far too much, as the batches of a few constraints are mostly empty.
        let count = self.range.len();
        let spare = (capacity - input.constraints.len()) / LANES;
        self.batches.room(count + spare * count / colouring.batches().len().max(1));

        self.interpenetrating.clear();

        let indices = &colouring.batches()[self.range.start..];
        vectorized!(simd, simd => for (number, batch) in self.batches.room(count).iter_mut().enumerate() {
            let upcoming = indices.get(number + PREFETCH_DISTANCE).into_iter().flatten();
            for constraint in upcoming.filter_map(|&index| input.constraints.get(index as usize)) {
                prefetch(input.manifolds, constraint.contact as usize);
            }
            let warm_start = number < self.resting_count;
            let lanes = batch.prepare(simd, &indices[number], input, bodies, warm_start);
            if warm_start && lanes != 0 {
                self.interpenetrating.push(InterpenetratingLanes { batch: number, lanes, impulses: Lanes::ZERO });
            }
        });
    }

    fn apply_restitution(&mut self, simd: Simd, bodies: &mut SolverBodies<'_, N, D>, substep: Substep) {
        vectorized!(simd, simd => for batch in &mut self.batches[self.resting_count..self.range.len()] {
            restitution::apply_restitution(simd, batch, bodies, substep.h);
        });
    }

    fn note_impulses(&mut self) {
        for saved in &mut self.interpenetrating {
            saved.impulses = self.batches[saved.batch].normal_impulses;
        }
    }

    fn solve_with_bias(&mut self, simd: Simd, bodies: &mut SolverBodies<'_, N, D>, substep: Substep) {
        vectorized!(simd, simd => {
            // Local copies let the loop keep these in registers, rather than reload them after each store.
            let (velocities, substep) = (&mut *bodies.velocities, substep);
            for batch in &mut self.batches[..self.resting_count] {
                soft_contact::solve_with_bias(simd, batch, velocities, &substep);
            }
        });
    }

    fn withdraw_pushes(&mut self, simd: Simd, bodies: &mut SolverBodies<'_, N, D>) {
        vectorized!(simd, simd => for saved in &self.interpenetrating {
            let batch = &mut self.batches[saved.batch];
            soft_contact::withdraw_push(simd, batch, saved.lanes, saved.impulses.load(simd), bodies.velocities);
        });
    }

    fn relax(&mut self, simd: Simd, bodies: &mut SolverBodies<'_, N, D>, substep: Substep) {
        vectorized!(simd, simd => {
            // These are local copies for the same reason as in `solve_with_bias`.
            let (velocities, displacements, substep) =
                (&mut *bodies.velocities, &*bodies.displacements, substep);

            for batch in &mut self.batches[..self.resting_count] {
                soft_contact::relax(simd, batch, velocities, displacements, &substep);
            }
        });
    }

    fn write_results(&self, simd: Simd, colouring: &Colouring, results: &mut [ContactResult<D::Impulses>]) {
        let indices = &colouring.batches()[self.range.clone()];
        vectorized!(simd, simd => for (batch, indices) in self.batches.iter().zip(indices) {
            batch.write_results::<_, N, D>(simd, indices, results);
        });
    }
}
