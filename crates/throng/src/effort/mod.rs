//! Choosing the effort that each island gets, from the island's own state.
//!
//! An *island* is a set of dynamic bodies that contacts and joints connect, and a *link* is a contact between
//! two of them. An island keeps the standard effort until one of its contacts is strained
//! (`solver/strain.rs`). Then the exact solver takes it if that is cheap enough, and otherwise it gets more
//! sub-steps if its shapes are small. A large island that gets neither is a heap, which is left alone for a
//! while (`state/heaps.rs`).

mod island;
mod pace;
mod search;

use throng_exec::List;

use self::{island::Island, pace::effort_for_pace, search::Search};
use crate::{
    base::{MIN_TIME_STEP, StepContext},
    exact::Members,
    joint::JointPlan,
    narrow::{Constraint, Effort},
    solver::{Plan, SolverKernels, StrainGauge},
    state::{SolverSet, State},
};

#[derive(Default)]
pub(crate) struct Efforts {
    /// Whether the islands of this step have been found. A step without a strained contact needs none.
    has_islands: bool,
    has_fast_linkage: bool,
    search: Search,
    /// For each moving row, whether its body is in a remembered heap. It is empty if there is none.
    in_heap: List<bool>,
    /// The constraints of the exact solver, each as its island and its own index, in order.
    exact: List<[u32; 2]>,
    /// The same for its joints, by row.
    exact_joints: List<[u32; 2]>,
}

impl Efforts {
    /// Chooses the efforts of the constraints, from the strains of the last step.
    pub fn choose<const N: usize, D: SolverKernels<N>>(
        &mut self,
        context: StepContext,
        state: &mut State<N, D>,
        constraints: &mut [Constraint],
        joints: &mut JointPlan,
    ) -> Plan<'_> {
        let dt = context.dt;
        self.has_islands = false;
        self.search.clear();
        self.exact.clear();
        self.exact_joints.clear();
        self.in_heap.clear();
        if dt >= MIN_TIME_STEP {
            state.heaps.count_step();
        }
        if !state.heaps.is_empty() {
            self.look_up_heaps(state);
        }

        self.has_fast_linkage = self.pace_linkages(state, joints, dt);
        self.raise(context, state, constraints, joints, |_| true);
        let Search { islands, members, .. } = &self.search;
        if islands.iter().any(Island::needs_untangling) {
            // The push that parts two bodies passes through their neighbours, and must leave no velocity
            // there.
            for &[_, index] in members.iter().filter(|member| islands[member[0] as usize].needs_untangling())
            {
                constraints[index as usize].set_interpenetrating();
            }
        }
        let is_used = |effort| {
            effort == Effort::Standard
                || islands.iter().any(|island| island.effort == effort)
                || self.has_fast_linkage && joints.constraints.iter().any(|joint| joint.effort == effort)
        };
        Plan { is_used: Effort::WIDE.map(is_used), in_heap: &self.in_heap }
    }

    /// Hands the exact solver the islands that the wide solver has just found to need it, so that their step
    /// is taken again. Then remembers the heaps, unless some are remembered already.
    pub fn reconsider<const N: usize, D: SolverKernels<N>>(
        &mut self,
        context: StepContext,
        state: &mut State<N, D>,
        constraints: &mut [Constraint],
        joints: &mut JointPlan,
    ) {
        self.raise(context, state, constraints, joints, |effort| effort == Effort::Exact);
        self.exact.sort_unstable();
        self.exact.fit_capacity();
        if !joints.constraints.is_empty() {
            self.exact_joints.sort_unstable();
            self.exact_joints.fit_capacity();
        }

        let small_size = StrainGauge::new(state).small_size;
        let State { bodies, heaps, substeps, .. } = state;
        let is_heap = |island: &Island| island.is_heap(small_size, *substeps);
        if heaps.is_empty() && self.search.islands.iter().any(is_heap) {
            self.search.islands.iter_mut().for_each(|island| island.is_remembered = is_heap(island));
            let is_member =
                |&row: &usize| self.search.island_of(row).is_some_and(|island| island.is_remembered);
            let rows = bodies.sets.rows(SolverSet::Moving).filter(is_member);
            heaps.set(rows.map(|row| bodies.slots[row]), bodies.pool.slot_count());
        }
    }

    /// The islands of the exact solver.
    pub fn exact_islands(&self) -> impl Iterator<Item = Members<'_>> + Clone {
        self.exact.chunk_by(|a, b| a[0] == b[0]).map(|constraints| {
            let island = constraints[0][0];
            let [first, end] = [island, island + 1]
                .map(|island| self.exact_joints.partition_point(|joint| joint[0] < island));
            [constraints, &self.exact_joints[first..end]]
        })
    }

    /// Fills `in_heap`, and ends it with an entry that stands for all bodies that are not dynamic.
    fn look_up_heaps<const N: usize, D: SolverKernels<N>>(&mut self, state: &State<N, D>) {
        let moving = &state.bodies.slots[state.bodies.sets.rows(SolverSet::Moving)];
        self.in_heap.reserve_for(moving.len() + 1);
        self.in_heap.extend(moving.iter().map(|&body| state.heaps.contains(body)));
        self.in_heap.push(true);
    }

    /// Gives each linkage outside the heaps the effort that its pace needs. Returns whether any needs more
    /// than the standard.
    fn pace_linkages<const N: usize, D: SolverKernels<N>>(
        &self,
        state: &State<N, D>,
        joints: &mut JointPlan,
        dt: f32,
    ) -> bool {
        let mut is_any_fast = false;
        for index in 0..joints.linkages().len() {
            let linkage = &joints.linkages()[index];
            if joints.body_rows_of(linkage).next().and_then(|row| self.in_heap.get(row)) != Some(&true) {
                let effort = effort_for_pace(state, joints, linkage, dt / state.substeps as f32);
                if effort != Effort::Standard {
                    joints.set_effort(index, effort);
                    is_any_fast = true;
                }
            }
        }
        is_any_fast
    }

    /// Gives each island that has a strained contact the effort that it needs, if that `is_available`.
    fn raise<const N: usize, D: SolverKernels<N>>(
        &mut self,
        StepContext { workers, dt, .. }: StepContext,
        state: &State<N, D>,
        constraints: &mut [Constraint],
        joints: &mut JointPlan,
        is_available: impl Fn(Effort) -> bool,
    ) {
        if !self.has_islands {
            let has_hard_linkage = || {
                !constraints.is_empty()
                    && (self.has_fast_linkage || joints.linkages().iter().any(|linkage| linkage.is_lopsided))
            };
            let is_strained =
                || workers.sum(constraints, |piece| Constraint::any_is_strained(piece).into()) > 0;
            if dt < MIN_TIME_STEP || !is_strained() && !has_hard_linkage() {
                return;
            }
            if self.in_heap.is_empty() {
                self.look_up_heaps(state);
            }
            self.search.run(constraints, &joints.constraints, &self.in_heap);
            for row in 0..joints.constraints.len() {
                let joint = joints.constraints[row];
                let island = self.search.index_of(&joint);
                if let Some(island) = island {
                    self.search.islands[island].add_joint(&joint, joints.linkage_of(row));
                }
                // A joint that shares a body with a contact must share its effort too.
                if island.is_some() || self.search.is_in_heap(&joint) {
                    joints.constraints[row].effort = Effort::Standard;
                }
            }
            self.has_islands = true;
        }
        let Self { search: Search { islands, members, .. }, exact, .. } = self;
        islands.iter_mut().for_each(Island::recount_crushed);
        let members = || members.iter().map(|&[island, index]| (island as usize, index as usize));
        for (island, index) in members().filter(|&(_, index)| constraints[index].history().is_strained()) {
            islands[island].note_strain(&constraints[index]);
        }
        if islands.iter().any(Island::is_exact_candidate) {
            for (island, index) in members() {
                if islands[island].is_exact_candidate() {
                    islands[island].note_masses(&state.bodies, &constraints[index]);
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
        for (island, index) in members().take_while(|_| is_any_raised) {
            let effort = islands[island].effort;
            if !constraints[index].has_effort(effort) {
                constraints[index].set_effort(effort);
                if effort == Effort::Exact {
                    exact.push([island as u32, index as u32]);
                }
            }
        }
        for (row, joint) in (0..).zip(joints.constraints.iter_mut()).take_while(|_| is_any_raised) {
            let Some(island) = self.search.index_of(joint) else { continue };
            let effort = self.search.islands[island].effort;
            if std::mem::replace(&mut joint.effort, effort) != effort && effort == Effort::Exact {
                self.exact_joints.push([island as u32, row]);
            }
        }
    }
}
