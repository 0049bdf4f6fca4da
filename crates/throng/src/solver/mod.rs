//! The contact solver. The tiles go side by side, in turns with the seam between them.

mod batch;
mod bodies;
mod bounce;
mod colouring;
#[cfg(feature = "d2")]
mod d2;
#[cfg(feature = "d3")]
mod d3;
mod dimension;
mod forces;
mod group;
mod integrate;
mod jacobians;
mod kernel;
mod soft_contact;
mod tiles;
mod turntable;

use throng_exec::{Workers, at_least, baseline_token, vectorized};

use self::{
    batch::Outcome,
    bodies::{Bodies, Store},
    colouring::Colouring,
    group::Group,
    jacobians::{Jacobians, Pass, Start, WideMotions},
    kernel::{BatchSolver, Batches},
    soft_contact::Substep,
    tiles::{Tile, TileConstraint, Tiling},
};
pub(crate) use self::{
    dimension::SolverKernels,
    forces::{ForceField, damping_factor},
    integrate::{Integrator, Solution},
};
use crate::{
    base::{Floats, MIN_TIME_STEP, StepContext},
    narrow::{Constraint, Manifold, Manifolds},
    state::{Contact, State},
};

const CONTACTS_PER_JOB: usize = 2048;

#[derive(Default)]
pub(crate) struct Solver<const N: usize, D: SolverKernels<N>> {
    tiling: Tiling<N>,
    store: Store<N, D>,
    groups: Vec<Group<N, D>>,
    boundary: Group<N, D>,
}

impl<const N: usize, D: SolverKernels<N>> Solver<N, D> {
    /// Solves the step's contacts, of which `active` have a constraint, and stores their impulses in the state. The
    /// bodies are not moved: the integrator does that, from the solution. There is none if there was nothing to solve.
    pub fn solve(
        &mut self,
        context: StepContext,
        state: &mut State<N, D>,
        field: &ForceField<N>,
        Manifolds { constraints, manifolds }: Manifolds<'_, N, D>,
        active: usize,
    ) -> Option<Solution<'_, N, D>> {
        let slop = state.tolerances.slop;
        if active == 0 || context.dt < MIN_TIME_STEP {
            for ((contact, constraint), manifold) in
                state.contacts.now_mut().iter_mut().zip(constraints).zip(manifolds)
            {
                if constraint.is_solved() {
                    contact.conclude(0.0, manifold.separation(), slop);
                }
            }
            return None;
        }
        self.tiling.cut(&state.bodies, constraints, active);
        self.run_substeps(context, state, field, manifolds);
        self.store_impulses(context.workers, constraints, slop, state.contacts.now_mut());
        state.contacts.substep = context.dt / state.substeps as f32;
        let [velocities, travels, unpushed] = self.store.outcome();
        Some(Solution { places: self.tiling.places(), velocities, travels, unpushed })
    }

    /// Takes the bodies of the tiling through all sub-steps.
    fn run_substeps(
        &mut self,
        StepContext { workers, simd, dt }: StepContext,
        state: &State<N, D>,
        field: &ForceField<N>,
        manifolds: &[D::Manifold],
    ) {
        let Self { tiling, store, groups, boundary } = self;
        let mut substep = Substep::new(dt / state.substeps as f32, D::SPRING_CYCLES, &state.tolerances);
        let (tiles, mut all): (&[Tile], Bodies<'_, N, D>) =
            (tiling.tiles(), store.bodies(tiling.body_count()));
        let groups: &mut [Group<N, D>] = at_least(groups, tiles.len());

        each_tile(workers, tiles, groups, &mut all, |tile, group, bodies| {
            bodies.load(baseline_token(), state, field, &tile.bodies, substep.h);
            turntable::lead_riders(tile, manifolds, substep.h, bodies);
            group.prepare(simd, &tile.members, tile.bodies.expected(), (manifolds, substep), bodies);
        });
        let body_room: usize = if tiles.len() > 1 { tiling.body_count() } else { 0 };
        boundary.prepare(simd, &tiling.boundary, body_room, (manifolds, substep), &mut all);

        // A tile ends one sub-step and starts the next in one job, while its batches are in the cache.
        for done in 0..=state.substeps {
            let (ends_one, starts_one): (bool, bool) = (done > 0, done < state.substeps);
            substep.is_last = !starts_one;
            if ends_one {
                boundary.push(simd, &mut all, substep);
                vectorized!(simd, _simd => all.travel(substep.h));
                boundary.relax(simd, &mut all, substep);
            }
            if starts_one {
                boundary.bounce(simd, &mut all, substep);
            }
            each_tile(workers, tiles, groups, &mut all, |_, group, bodies| {
                if ends_one {
                    group.relax(simd, bodies, substep);
                }
                if starts_one {
                    group.bounce(simd, bodies, substep);
                    vectorized!(simd, _simd => bodies.accelerate());
                    group.push(simd, bodies, substep);
                }
            });
        }
    }

    /// Tells the contacts what became of them.
    fn store_impulses(
        &self,
        workers: Workers,
        constraints: &[Constraint],
        slop: f32,
        contacts: &mut [Contact<N, D>],
    ) {
        workers.each(contacts.chunks_mut(CONTACTS_PER_JOB).enumerate(), |(job, contacts)| {
            let first: usize = job * CONTACTS_PER_JOB;
            let tiles = self.tiling.tiles().iter().map(|tile| &tile.members).zip(&self.groups);
            for (members, group) in tiles.chain([(&self.tiling.boundary, &self.boundary)]) {
                let [from, to]: [usize; 2] = [first, first + contacts.len()]
                    .map(|end| members.partition_point(|member| (member.contact as usize) < end));
                for (&TileConstraint { contact: index, .. }, outcome) in
                    members[from..to].iter().zip(&group.outcomes[from..])
                {
                    let Outcome { impulses, total, approach_speed, separation } = *outcome;
                    let contact: &mut Contact<N, D> = &mut contacts[index as usize - first];
                    contact.impulses = impulses;
                    // A lone point's goes back to its own place.
                    contact.impulses.floats_mut()[0] = 0.0;
                    contact.impulses.floats_mut()[constraints[index as usize].lone_point()] =
                        impulses.floats()[0];
                    contact.approach_speed = approach_speed;
                    contact.conclude(total, separation, slop);
                }
            }
        });
    }
}

fn each_tile<const N: usize, D: SolverKernels<N>>(
    workers: Workers,
    tiles: &[Tile],
    groups: &mut [Group<N, D>],
    all: &mut Bodies<'_, N, D>,
    work: impl Fn(&Tile, &mut Group<N, D>, &mut Bodies<'_, N, D>) + Sync,
) {
    let mut rest: Bodies<'_, N, D> = all.reborrow();
    let jobs = tiles.iter().zip(groups).map(|(tile, group)| (tile, group, rest.take(tile.body_range())));
    workers.for_items(tiles.len(), 1).each(jobs, |(tile, group, mut bodies)| work(tile, group, &mut bodies));
}
