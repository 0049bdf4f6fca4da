//! Copying the solver's results to the contacts.

use std::hint::select_unpredictable;

use super::{ContactResult, Load, SolverKernels, StrainGauge, TileConstraint};
use crate::{
    base::{Floats, Tolerances},
    narrow::Constraint,
    state::{Contact, ContactStatus, Strain},
};

#[derive(Clone, Copy)]
pub(super) struct Store<'a> {
    pub gauge: StrainGauge,
    pub tolerances: Tolerances,
    /// The world's number of sub-steps, and how many times that the contacts were solved with.
    pub substeps: f32,
    pub factor: f32,
    /// See [`Plan::in_heap`](super::Plan::in_heap).
    pub in_heap: &'a [bool],
}

impl Store<'_> {
    /// Stores the `results` of the `solved` constraints. The other two slices start at the contact `first`.
    #[inline(never)]
    pub fn store_all<const N: usize, D: SolverKernels<N>>(
        self,
        solved: &[TileConstraint],
        results: &[ContactResult<D::Impulses>],
        first: usize,
        contacts: &mut [Contact<N, D>],
        constraints: &mut [Constraint],
    ) {
        let constraints = &mut constraints[..contacts.len()];
        for (solved, result) in solved.iter().zip(results) {
            let index = solved.contact as usize - first;
            self.store(result, &mut contacts[index], &mut constraints[index]);
        }
    }

    #[inline(always)]
    fn store<const N: usize, D: SolverKernels<N>>(
        &self,
        result: &ContactResult<D::Impulses>,
        contact: &mut Contact<N, D>,
        constraint: &mut Constraint,
    ) {
        let &ContactResult { impulses, total_impulse, approach_speed, separation, .. } = result;
        let old_impulse = contact.normal_impulse();
        let impulses = impulses.scaled(self.factor);
        contact.impulses = impulses;
        // A single point is solved as point 0. Its impulse goes back under the point's own index.
        contact.impulses.floats_mut()[0] = 0.0;
        contact.impulses.floats_mut()[constraint.single_point()] = impulses.floats()[0];
        contact.approach_speed = approach_speed;
        let is_inside = constraint.is_interpenetrating() & (separation < 0.0);
        contact.status = select_unpredictable(is_inside, ContactStatus::Interpenetrating, contact.status);
        contact.finish_step(total_impulse, separation, &self.tolerances.for_size(constraint.size()));

        // Every reference to a body that is not dynamic is above those to bodies that are.
        let [a, b] = constraint.body_refs;
        if self.in_heap.get(a.0.min(b.0) as usize) == Some(&true) {
            return contact.history.set_strain(Strain::None);
        }
        let load = Load {
            // A spring's sag goes with the square of the sub-step.
            overlap: -separation * (self.factor * self.factor),
            added_impulse: total_impulse - self.substeps * old_impulse,
            inverse_masses: result.inverse_masses,
        };
        let strain =
            if total_impulse > 0.0 { self.gauge.strain(constraint, contact, load) } else { Strain::None };
        contact.history.set_strain(strain);
        constraint.set_history(contact.history);
    }
}
