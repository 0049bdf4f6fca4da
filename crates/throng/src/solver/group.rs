//! The batches of one tile, or of the seam, and the passes over them.

use throng_exec::{List, Scratch, Simd};

use super::{
    BatchSolver, Colouring, SolverKernels, TileConstraint,
    batch::{Outcome, Source},
    bodies::Bodies,
    soft_contact::Substep,
};

#[derive(Default)]
#[repr(align(128))]
pub(super) struct Group<const N: usize, D: SolverKernels<N>> {
    colouring: Colouring,
    singles: D::Singles,
    multiples: D::Multiples,
    /// For each member.
    pub outcomes: Scratch<Outcome<D::Impulses>>,
}

impl<const N: usize, D: SolverKernels<N>> Group<N, D> {
    /// `body_room` is the most bodies to be ready for.
    pub fn prepare(
        &mut self,
        simd: Simd,
        members: &List<TileConstraint>,
        body_room: usize,
        (manifolds, substep): (&[D::Manifold], Substep),
        bodies: &mut Bodies<'_, N, D>,
    ) {
        self.colouring.reserve(members.expected(), body_room);
        self.outcomes.room(members.expected());
        self.colouring.seat(members, bodies.velocities.len());
        let source = Source { members, manifolds, substep };
        self.singles.prepare(simd, &self.colouring, members.expected(), &source, bodies);
        self.multiples.prepare(simd, &self.colouring, members.expected(), &source, bodies);
    }

    pub fn bounce(&mut self, simd: Simd, bodies: &mut Bodies<'_, N, D>, substep: Substep) {
        self.singles.bounce(simd, bodies, substep);
        self.multiples.bounce(simd, bodies, substep);
    }

    pub fn push(&mut self, simd: Simd, bodies: &mut Bodies<'_, N, D>, substep: Substep) {
        self.singles.push(simd, bodies, substep);
        self.multiples.push(simd, bodies, substep);
    }

    pub fn relax(&mut self, simd: Simd, bodies: &mut Bodies<'_, N, D>, substep: Substep) {
        self.singles.relax(simd, bodies, substep);
        self.multiples.relax(simd, bodies, substep);
        if substep.is_last {
            self.singles.report(simd, self.colouring.batches(), &mut self.outcomes);
            self.multiples.report(simd, self.colouring.batches(), &mut self.outcomes);
        }
    }
}
