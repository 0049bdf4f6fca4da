//! The loops over a constraint set's batches. Each loop selects the SIMD instruction set once, and its
//! kernel is inlined into it.

use std::ops::Range;

use throng_exec::{LANES, Scratch, Simd, prefetch, vectorized};

use super::{
    Colouring, ContactResult, Jacobians, SolverBodies, SolverKernels, Substep,
    batch::{Batch, BatchInput},
    restitution, soft_contact,
    surfaces::SurfaceLane,
};
use crate::{
    math::Lanes,
    narrow::{ConstraintKind, Manifold},
};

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
        input: &BatchInput<'_, N, D>,
        bodies: &mut SolverBodies<'_, N, D>,
    );
    fn apply_restitution(&mut self, simd: Simd, bodies: &mut SolverBodies<'_, N, D>, substep: Substep);
    /// Notes the impulses to which [`BatchSolver::withdraw_pushes`] goes back.
    fn note_impulses(&mut self);
    fn solve_with_bias(&mut self, simd: Simd, bodies: &mut SolverBodies<'_, N, D>, substep: Substep);
    fn has_pushes(&self) -> bool;
    fn withdraw_pushes(&mut self, simd: Simd, bodies: &mut SolverBodies<'_, N, D>);
    fn relax(&mut self, simd: Simd, bodies: &mut SolverBodies<'_, N, D>, substep: Substep);
    fn write_results(&self, simd: Simd, colouring: &Colouring, results: &mut [ContactResult<D::Impulses>]);
}

/// The batches whose contacts have `P` points: first the resting batches, and then the bouncing ones.
#[derive(Default)]
pub(crate) struct BatchList<J, const N: usize, const P: usize> {
    batches: Scratch<Batch<J, P>>,
    /// The range of [`Colouring::batches`] from which the batches were filled.
    range: Range<usize>,
    resting_count: usize,
    interpenetrating: Vec<InterpenetratingLanes<P>>,
    /// In order of batch.
    surfaces: Vec<SurfaceLane<N>>,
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
    for BatchList<J, N, P>
{
    fn prepare(
        &mut self,
        simd: Simd,
        colouring: &Colouring,
        capacity: usize,
        input: &BatchInput<'_, N, D>,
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
                prefetch(input.contacts.manifolds, constraint.contact as usize);
            }
            let warm_start = number < self.resting_count;
            let lanes = batch.prepare(simd, &indices[number], input, bodies, warm_start);
            if warm_start && lanes != 0 {
                self.interpenetrating.push(InterpenetratingLanes { batch: number, lanes, impulses: Lanes::ZERO });
            }
        });

        self.surfaces.clear();
        let surfaces = input.contacts.surfaces;
        for (batch, indices) in indices[..if surfaces.is_empty() { 0 } else { count }].iter().enumerate() {
            let constraints = indices.iter().map_while(|&index| input.constraints.get(index as usize));
            self.surfaces.extend(constraints.enumerate().filter_map(|(lane, constraint)| {
                let surface =
                    surfaces[surfaces.binary_search_by_key(&constraint.contact, |entry| entry.0).ok()?].1;
                let normal = input.contacts.manifolds[constraint.contact as usize].normal();
                let bodies = constraint.bodies.map(|body| body as usize);
                Some(SurfaceLane { batch, lane, bodies, normal, surface, rolling_impulse: [0.0; 3] })
            }));
        }
    }

    fn apply_restitution(&mut self, simd: Simd, bodies: &mut SolverBodies<'_, N, D>, substep: Substep) {
        self.for_each_run(self.resting_count..self.range.len(), bodies, &|batches, bodies| {
            vectorized!(simd, simd => for batch in batches.iter_mut() {
                restitution::apply_restitution(simd, batch, bodies, substep.h);
            });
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
        // The impulse against rolling is not kept from step to step, so a ball on a slope would creep.
        for lane in self.surfaces.iter_mut().filter(|lane| lane.batch < self.resting_count) {
            lane.resist_rolling(bodies, self.batches[lane.batch].normal_impulses.get(lane.lane).iter().sum());
        }
    }

    fn has_pushes(&self) -> bool {
        !self.interpenetrating.is_empty()
    }

    fn withdraw_pushes(&mut self, simd: Simd, bodies: &mut SolverBodies<'_, N, D>) {
        if self.interpenetrating.is_empty() {
            return;
        }
        vectorized!(simd, simd => for saved in &self.interpenetrating {
            let batch = &mut self.batches[saved.batch];
            soft_contact::withdraw_push(simd, batch, saved.lanes, saved.impulses.load(simd), bodies.velocities);
        });
    }

    fn relax(&mut self, simd: Simd, bodies: &mut SolverBodies<'_, N, D>, substep: Substep) {
        self.for_each_run(0..self.resting_count, bodies, &|batches, bodies| {
            vectorized!(simd, simd => {
                // These are local copies for the same reason as in `solve_with_bias`.
                let (velocities, displacements, substep) = (&mut *bodies.velocities, &*bodies.displacements, substep);
                for batch in batches.iter_mut() {
                    soft_contact::relax(simd, batch, velocities, displacements, &substep);
                }
            });
        });
    }

    fn write_results(&self, simd: Simd, colouring: &Colouring, results: &mut [ContactResult<D::Impulses>]) {
        let indices = &colouring.batches()[self.range.clone()];
        vectorized!(simd, simd => for (batch, indices) in self.batches.iter().zip(indices) {
            batch.write_results::<_, N, D>(simd, indices, results);
        });
    }
}

/// A pass over some batches.
type Pass<'a, J, const N: usize, D, const P: usize> =
    &'a dyn Fn(&mut [Batch<J, P>], &mut SolverBodies<'_, N, D>);

impl<J, const N: usize, const P: usize> BatchList<J, N, P> {
    /// Runs a `pass` that solves friction on a `range` of the batches. One that has surfaces is run on its
    /// own.
    fn for_each_run<D: SolverKernels<N>>(
        &mut self,
        mut range: Range<usize>,
        bodies: &mut SolverBodies<'_, N, D>,
        pass: Pass<'_, J, N, D, P>,
    ) {
        for lanes in self.surfaces.chunk_by_mut(|a, b| a.batch == b.batch) {
            let batch = lanes[0].batch;
            if !range.contains(&batch) {
                continue;
            }
            pass(&mut self.batches[range.start..batch], bodies);
            lanes.iter().for_each(|lane| lane.shift(bodies.velocities, 1.0));
            pass(&mut self.batches[batch..=batch], bodies);
            for lane in lanes {
                lane.shift(bodies.velocities, -1.0);
                lane.resist_rolling(bodies, self.batches[batch].normal_impulses.get(lane.lane).iter().sum());
            }
            range.start = batch + 1;
        }
        if !range.is_empty() {
            pass(&mut self.batches[range], bodies);
        }
    }
}
