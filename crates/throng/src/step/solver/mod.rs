//! The contact solver. The tiles go side by side, in turns with the seam between them.

mod batch;
mod bodies;
mod bounce;
mod group;
mod kernel;
mod levers;
mod rest;
mod seating;
mod tiles;
mod turntable;

use throng_exec::{Workers, at_least, baseline_token, vectorized};

use self::{
    batch::Outcome,
    bodies::{Bodies, Store},
    group::Group,
};
pub(crate) use self::{
    kernel::{Batches, Kernel},
    levers::{Levers, Pairs, Pass, Start},
    rest::Substep,
    seating::Seating,
    tiles::{Member, Tile, Tiling},
};
use super::{Pace, integrate::Solved, narrow::Link};
use crate::{
    attractor::Pull,
    dimension::Dimension,
    lanes::Floats,
    state::{Contact, State},
};

const CONTACTS_PER_JOB: usize = 2048;

#[derive(Default)]
pub(super) struct Solver<const N: usize, D: Dimension<N>> {
    pub tiling: Tiling<N>,
    store: Store<N, D>,
    groups: Vec<Group<N, D>>,
    seam: Group<N, D>,
    pulls: Vec<Pull<N>>,
}

impl<const N: usize, D: Dimension<N>> Solver<N, D> {
    /// Takes the bodies of the tiling through all sub-steps, without yet moving them in the world.
    pub fn solve(
        &mut self,
        Pace { workers, simd, dt }: Pace,
        state: &State<N, D>,
        manifolds: &[D::Manifold],
    ) {
        let Self { tiling, store, groups, seam, pulls } = self;
        let mut substep = Substep::new(dt / state.substeps as f32, D::SPRING_CYCLES, &state.tolerances);
        pulls.clear();
        pulls.extend(state.attractors.live_slots().map(|slot| state.attractors[slot]));
        let (tiles, mut all): (&[Tile], Bodies<'_, N, D>) =
            (tiling.tiles(), store.bodies(tiling.body_count()));
        let groups: &mut [Group<N, D>] = at_least(groups, tiles.len());

        each_tile(workers, tiles, groups, &mut all, |tile, group, bodies| {
            bodies.load(baseline_token(), state, pulls, &tile.bodies, substep.h);
            turntable::lead_riders(tile, manifolds, substep.h, bodies);
            group.prepare(simd, &tile.members, tile.bodies.expected(), (manifolds, substep), bodies);
        });
        let body_room: usize = if tiles.len() > 1 { tiling.body_count() } else { 0 };
        seam.prepare(simd, &tiling.seam, body_room, (manifolds, substep), &mut all);

        // A tile ends one sub-step and starts the next in one job, while its batches are in the cache.
        for done in 0..=state.substeps {
            let (ends_one, starts_one): (bool, bool) = (done > 0, done < state.substeps);
            substep.is_last = !starts_one;
            if ends_one {
                seam.push(simd, &mut all, substep);
                vectorized!(simd, _simd => all.travel(substep.h));
                seam.relax(simd, &mut all, substep);
            }
            if starts_one {
                seam.bounce(simd, &mut all, substep);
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

    /// Where the bodies that were solved are to go.
    pub fn solved(&self) -> Solved<'_, N, D> {
        let [velocities, travels, unpushed] = self.store.outcome();
        Solved { places: self.tiling.places(), velocities, travels, unpushed }
    }

    /// Tells the contacts what became of them.
    pub fn conclude(&self, workers: Workers, links: &[Link], slop: f32, contacts: &mut [Contact<N, D>]) {
        workers.each(contacts.chunks_mut(CONTACTS_PER_JOB).enumerate(), |(job, contacts)| {
            let first: usize = job * CONTACTS_PER_JOB;
            let tiles = self.tiling.tiles().iter().map(|tile| &tile.members).zip(&self.groups);
            for (members, group) in tiles.chain([(&self.tiling.seam, &self.seam)]) {
                let [from, to]: [usize; 2] = [first, first + contacts.len()]
                    .map(|end| members.partition_point(|member| (member.contact as usize) < end));
                for (&Member { contact: index, .. }, outcome) in
                    members[from..to].iter().zip(&group.outcomes[from..])
                {
                    let Outcome { impulses, total, approach_speed, gap } = *outcome;
                    let contact: &mut Contact<N, D> = &mut contacts[index as usize - first];
                    contact.impulses = impulses;
                    // A lone point's goes back to its own place.
                    contact.impulses.floats_mut()[0] = 0.0;
                    contact.impulses.floats_mut()[links[index as usize].lone_point()] = impulses.floats()[0];
                    contact.approach_speed = approach_speed;
                    contact.conclude(total, gap, slop);
                }
            }
        });
    }
}

fn each_tile<const N: usize, D: Dimension<N>>(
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
