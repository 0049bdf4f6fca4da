//! The constraints of one part of a tiling, and the passes over them.

use throng_exec::{List, Scratch, Simd};

use super::{
    BatchSolver, Colouring, ContactResult, JointSet, SolverBodies, SolverKernels, Substep, TileConstraint,
    batch::BatchInput,
};
use crate::narrow::ContactData;

/// The alignment keeps the sets of different threads off each other's cache lines.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct ConstraintSet<const N: usize, D: SolverKernels<N>> {
    /// The joints come before the contacts in each pass, so that the contacts have the last word.
    pub joints: JointSet<N, D>,
    /// Without contacts, the passes skip the lists of batches, whose empty loops add up in a small world.
    has_contacts: bool,
    colouring: Colouring,
    single_point: D::SinglePointBatches,
    multi_point: D::MultiPointBatches,
    /// The result of each constraint, which the last sub-step's relax pass writes.
    pub results: Scratch<ContactResult<D::Impulses>>,
}

impl<const N: usize, D: SolverKernels<N>> ConstraintSet<N, D> {
    /// Colours the constraints and fills their batches. The buffers are sized for `constraints.expected()`
    /// constraints and `body_capacity` bodies, so that later steps need not allocate.
    pub fn prepare(
        &mut self,
        simd: Simd,
        constraints: &List<TileConstraint>,
        body_capacity: usize,
        contacts: ContactData<'_, N, D>,
        substep: Substep,
        bodies: &mut SolverBodies<'_, N, D>,
    ) {
        self.has_contacts = !constraints.is_empty();
        let capacity = constraints.expected();
        self.colouring.reserve(capacity, body_capacity);
        self.results.room(capacity);
        self.colouring.build(constraints, bodies.velocities.len());
        let input = BatchInput { constraints, contacts, substep };
        self.single_point.prepare(simd, &self.colouring, capacity, &input, bodies);
        self.multi_point.prepare(simd, &self.colouring, capacity, &input, bodies);
    }

    pub fn apply_restitution(&mut self, simd: Simd, bodies: &mut SolverBodies<'_, N, D>, substep: Substep) {
        if self.has_contacts {
            self.single_point.apply_restitution(simd, bodies, substep);
            self.multi_point.apply_restitution(simd, bodies, substep);
        }
    }

    /// Takes a sub-step's first iteration with bias.
    pub fn start_solve(&mut self, simd: Simd, bodies: &mut SolverBodies<'_, N, D>, substep: Substep) {
        if self.has_contacts {
            self.single_point.note_impulses();
            self.multi_point.note_impulses();
        }
        self.solve_with_bias(simd, bodies, substep);
    }

    pub fn solve_with_bias(&mut self, simd: Simd, bodies: &mut SolverBodies<'_, N, D>, substep: Substep) {
        self.joints.solve_with_bias(simd, bodies, substep);
        if self.has_contacts {
            self.single_point.solve_with_bias(simd, bodies, substep);
            self.multi_point.solve_with_bias(simd, bodies, substep);
        }
    }

    /// Whether [`ConstraintSet::withdraw_pushes`] has anything to do, which is seldom.
    pub fn has_pushes(&self) -> bool {
        self.single_point.has_pushes() || self.multi_point.has_pushes()
    }

    pub fn withdraw_pushes(&mut self, simd: Simd, bodies: &mut SolverBodies<'_, N, D>) {
        if self.has_contacts {
            self.single_point.withdraw_pushes(simd, bodies);
            self.multi_point.withdraw_pushes(simd, bodies);
        }
    }

    pub fn relax(&mut self, simd: Simd, bodies: &mut SolverBodies<'_, N, D>, substep: Substep) {
        self.joints.relax(simd, bodies, substep);
        if !self.has_contacts {
            return;
        }
        self.single_point.relax(simd, bodies, substep);
        self.multi_point.relax(simd, bodies, substep);
        if substep.is_last {
            self.single_point.write_results(simd, &self.colouring, &mut self.results);
            self.multi_point.write_results(simd, &self.colouring, &mut self.results);
        }
    }
}
