//! Finding the linkages that a pile of bodies bears on.
//!
//! In the wide solver each contact pushes a jointed body on its own, and only the next iteration of the joint
//! puts it back. If what touches the body far outweighs it, one iteration passes on little of the load. The
//! warm start then lags behind the pile, and shakes it for ever. So such a linkage and its contacts take
//! several iterations.

use throng_exec::{List, greater, lesser};

use super::{Class, JointPlan};
use crate::{
    broad::BodyRef,
    geometry::Geometry,
    narrow::Constraint,
    state::{SolverSet, State},
};

/// A body's *burden* is the mass of the dynamic bodies that touch it, as a multiple of its own. Each counts
/// as no more than its own. Up to this burden, one iteration is enough.
const LIGHT_BURDEN: f32 = 5.0;

/// Beyond that, there is one iteration for each so many units of burden, up to the second number.
const BURDEN_PER_ITERATION: f32 = 2.0;
const MAX_ITERATIONS: f32 = 32.0;

#[derive(Default)]
pub(crate) struct Burdens {
    /// By moving row, whether the body is in a burdened linkage. It is empty if there is none, and otherwise
    /// ends with an entry that stands for all bodies that are not dynamic.
    is_burdened: List<bool>,
    /// How many iterations the burdened linkages take.
    pub iterations: u32,
    /// By moving row, the burden of each body that is weighed.
    sums: List<Option<f32>>,
}

impl Burdens {
    pub fn weigh<const N: usize, D: Geometry<N>>(
        &mut self,
        state: &State<N, D>,
        plan: &JointPlan,
        constraints: &[Constraint],
    ) {
        self.is_burdened.clear();
        self.iterations = 1;
        // Nets and ragdolls give way under a pile, and are too many to weigh.
        let linkages = plan.linkages().iter().filter(|it| it.class != Class::Net && !it.is_ragdoll());
        if constraints.is_empty() || linkages.clone().next().is_none() {
            return;
        }
        let moving_count = state.bodies.sets.rows(SolverSet::Moving).len();
        let rows_of = |linkage| plan.body_rows_of(linkage);
        self.sums.clear();
        self.sums.reserve_for(moving_count + 1);
        self.sums.resize(moving_count + 1, None);
        self.is_burdened.reserve_for(moving_count + 1);
        linkages.clone().flat_map(rows_of).for_each(|row| self.sums[row] = Some(0.0));

        let inverse_mass = |row: usize| state.bodies.cold(row).0.inverse_mass.get(state.bodies.cold(row).1);
        for constraint in constraints {
            let [a, b] = constraint.body_refs.map(|body| body.dynamic_row_or(moving_count));
            for (own, other) in [(a, b), (b, a)] {
                if let Some(sum) = self.sums[own].as_mut().filter(|_| other < moving_count) {
                    *sum += lesser(inverse_mass(own) / inverse_mass(other), 1.0);
                }
            }
        }

        for linkage in linkages {
            let burden = rows_of(linkage).filter_map(|row| self.sums[row]).fold(0.0, greater);
            if burden > LIGHT_BURDEN {
                self.is_burdened.resize(moving_count + 1, false);
                rows_of(linkage).for_each(|row| self.is_burdened[row] = true);
                self.iterations =
                    self.iterations.max(lesser(burden / BURDEN_PER_ITERATION, MAX_ITERATIONS) as u32);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.is_burdened.is_empty()
    }

    /// Whether either of a constraint's bodies is in a burdened linkage.
    #[inline]
    pub fn include(&self, bodies: [BodyRef; 2]) -> bool {
        let Some(last) = self.is_burdened.len().checked_sub(1) else { return false };
        bodies.into_iter().any(|body| self.is_burdened[body.dynamic_row_or(last)])
    }
}
