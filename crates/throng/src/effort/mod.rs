//! Choosing the effort that each island gets, from the island's own state.
//!
//! An *island* is a set of dynamic bodies that constraints connect, and a *link* is a constraint between two
//! of them. An island keeps the standard effort until one of its contacts is strained (`solver/strain.rs`).
//! Then the exact solver takes it if that is cheap enough, and otherwise it gets more sub-steps if its
//! shapes are small.

mod island;

use throng_exec::{List, Scratch};

use self::island::Island;
use crate::{
    base::MIN_TIME_STEP,
    math::union_find::{find_root, unite},
    narrow::{Constraint, Effort},
    solver::{SolverKernels, StrainGauge},
    state::{NONE, SolverSet, State},
};

#[derive(Default)]
pub(crate) struct Efforts {
    /// Whether the islands of this step have been found. A step without a strained contact needs none.
    has_islands: bool,
    islands: List<Island>,
    /// A union-find forest over the moving rows.
    parents: Scratch<u32>,
    /// For each root of the forest, the number of its bodies, and the index of its island.
    roots: Scratch<[u32; 2]>,
    /// The index of each constraint's island, or `NONE` if the constraint is not active.
    island_of: Scratch<u32>,
    /// The constraints of the exact solver, each as its island and its own index, in order.
    exact: List<[u32; 2]>,
}

impl Efforts {
    /// Chooses the efforts from the strains of the last step, and returns how many of the `active_count`
    /// constraints get each of [`Effort::WIDE`].
    pub fn choose<const N: usize, D: SolverKernels<N>>(
        &mut self,
        state: &State<N, D>,
        constraints: &mut [Constraint],
        active_count: usize,
        dt: f32,
    ) -> [usize; Effort::WIDE.len()] {
        self.has_islands = false;
        self.islands.clear();
        self.exact.clear();
        self.raise(state, constraints, dt, |_| true);
        if self.islands.iter().any(Island::needs_untangling) {
            // The push that parts two bodies passes through their neighbours, and must leave no velocity there.
            for (constraint, &island) in constraints.iter_mut().zip(self.island_of.iter()) {
                if self.islands.get(island as usize).is_some_and(Island::needs_untangling) {
                    constraint.set_interpenetrating();
                }
            }
        }
        let mut counts = [active_count, 0, 0, 0];
        for island in self.islands.iter() {
            counts[0] -= island.contacts as usize;
            if let Some(count) = counts.get_mut(island.effort as usize) {
                *count += island.contacts as usize;
            }
        }
        counts
    }

    /// Hands the exact solver the islands that the wide solver has just found to need it, so that their step
    /// is taken again.
    pub fn reconsider<const N: usize, D: SolverKernels<N>>(
        &mut self,
        state: &State<N, D>,
        constraints: &mut [Constraint],
        dt: f32,
    ) {
        self.raise(state, constraints, dt, |effort| effort == Effort::Exact);
        self.exact.sort_unstable();
        self.exact.fit_capacity();
    }

    /// The constraints of each island of the exact solver, by index.
    pub fn exact_islands(
        &self,
    ) -> impl Iterator<Item = impl ExactSizeIterator<Item = usize> + Clone + Send> + Clone {
        self.exact.chunk_by(|a, b| a[0] == b[0]).map(|island| island.iter().map(|&[_, index]| index as usize))
    }

    /// Gives each island that has a strained contact the effort that it needs, if that `is_available`.
    fn raise<const N: usize, D: SolverKernels<N>>(
        &mut self,
        state: &State<N, D>,
        constraints: &mut [Constraint],
        dt: f32,
        is_available: impl Fn(Effort) -> bool,
    ) {
        if dt < MIN_TIME_STEP || !constraints.iter().any(|constraint| constraint.history().is_strained()) {
            return;
        }
        if !std::mem::replace(&mut self.has_islands, true) {
            self.find_islands(constraints, state.bodies.sets.rows(SolverSet::Moving).len());
        }
        let Self { islands, island_of, exact, .. } = self;
        for (constraint, &island) in constraints.iter().zip(island_of.iter()) {
            if constraint.history().is_strained() {
                islands[island as usize].note_strain(constraint);
            }
        }
        if islands.iter().any(Island::is_exact_candidate) {
            for (constraint, &island) in constraints.iter().zip(island_of.iter()) {
                if let Some(island) =
                    islands.get_mut(island as usize).filter(|island| island.is_exact_candidate())
                {
                    island.note_masses(&state.bodies, constraint);
                }
            }
        }

        let gauge = StrainGauge::new(state);
        let mut is_any_raised = false;
        for island in islands.iter_mut().filter(|island| island.effort != Effort::Exact) {
            let effort = island.needed_effort(gauge.small_size, state.substeps);
            if effort != island.effort && is_available(effort) {
                island.effort = effort;
                is_any_raised = true;
            }
        }
        if !is_any_raised {
            return;
        }
        for (index, (constraint, &island)) in (0..).zip(constraints.iter_mut().zip(island_of.iter())) {
            if let Some(&Island { effort, .. }) = islands.get(island as usize)
                && !constraint.has_effort(effort)
            {
                constraint.set_effort(effort);
                if effort == Effort::Exact {
                    exact.push([island, index]);
                }
            }
        }
    }

    fn find_islands(&mut self, constraints: &[Constraint], moving_count: usize) {
        let parents = self.parents.room(moving_count);
        let roots = self.roots.room(moving_count);
        (0..).zip(parents.iter_mut()).for_each(|(row, parent)| *parent = row);
        for &Constraint { body_refs: [a, b], .. } in constraints {
            if a.is_dynamic() & b.is_dynamic() {
                unite(parents, a.row(), b.row());
            }
        }
        roots.fill([0, NONE]);
        for row in 0..moving_count {
            let root = find_root(parents, row);
            parents[row] = root as u32;
            roots[root][0] += 1;
        }

        for (constraint, island) in constraints.iter().zip(self.island_of.room(constraints.len())) {
            // Every reference to a body that is not dynamic is above those to bodies that are.
            let [a, b] = constraint.body_refs;
            let Some(&root) = parents.get(a.0.min(b.0) as usize) else {
                *island = NONE;
                continue;
            };
            let [bodies, index] = &mut roots[root as usize];
            if *index == NONE {
                *index = self.islands.len() as u32;
                self.islands.push(Island::new(*bodies));
            }
            *island = *index;
            self.islands[*index as usize].add(constraint);
        }
        self.islands.fit_capacity();
    }
}
