//! The 2D contact solver. The tiles go side by side, in turns with the seam between them.

mod batch;
mod bodies;
mod bounce;
mod group;
mod rest;

use throng_exec::{Crew, at_least, baseline_token, vectorized};

use self::{
    batch::Outcome,
    bodies::{Bodies, Store},
    group::Group,
    rest::Substep,
};
use super::{Plane, manifold::Manifold};
use crate::{
    attractor::Pull,
    state::{Contact, State},
    step::{
        integrate::Solved,
        solids::{Link, Member, Pace, Tile, Tiling},
    },
};

const CONTACTS_PER_JOB: usize = 2048;

#[derive(Default)]
pub(super) struct Solver {
    pub tiling: Tiling<2>,
    store: Store,
    groups: Vec<Group>,
    seam: Group,
    pulls: Vec<Pull<2>>,
}

impl Solver {
    /// Takes the bodies of the tiling through all sub-steps, without yet moving them in the world.
    pub fn solve(&mut self, Pace { crew, simd, dt }: Pace, state: &State<2, Plane>, manifolds: &[Manifold]) {
        let Self { tiling, store, groups, seam, pulls } = self;
        let mut substep = Substep::new(dt / state.substeps as f32, &state.tolerances);
        pulls.clear();
        pulls.extend(state.attractors.live_slots().map(|slot| state.attractors[slot]));
        let (tiles, mut all): (&[Tile], Bodies<'_>) = (tiling.tiles(), store.bodies(tiling.body_count()));
        let groups: &mut [Group] = at_least(groups, tiles.len());

        each_tile(crew, tiles, groups, &mut all, |tile, group, bodies| {
            bodies.load(baseline_token(), state, pulls, &tile.bodies, substep.h);
            group.prepare(simd, &tile.members, tile.bodies.expected(), manifolds, bodies);
        });
        let body_room: usize = if tiles.len() > 1 { tiling.body_count() } else { 0 };
        seam.prepare(simd, &tiling.seam, body_room, manifolds, &mut all);

        // A tile ends one sub-step and starts the next in one job, while its batches are in the cache.
        for done in 0..=state.substeps {
            let (ends_one, starts_one): (bool, bool) = (done > 0, done < state.substeps);
            substep.is_last = !starts_one;
            if ends_one {
                seam.push(simd, &mut all, &substep);
                vectorized!(simd, _simd => all.travel(substep.h));
                seam.relax(simd, &mut all, &substep);
            }
            if starts_one {
                seam.bounce(simd, &mut all, &substep);
            }
            each_tile(crew, tiles, groups, &mut all, |_, group, bodies| {
                if ends_one {
                    group.relax(simd, bodies, &substep);
                }
                if starts_one {
                    group.bounce(simd, bodies, &substep);
                    vectorized!(simd, _simd => bodies.accelerate());
                    group.push(simd, bodies, &substep);
                }
            });
        }
    }

    /// Where a moving row is to go, if it was solved.
    #[inline(always)]
    pub fn solved(&self, row: usize, dt: f32) -> Option<Solved<2, Plane>> {
        let [[x, y, spin, _], [dx, dy, angle, _], [free_x, free_y, ..]] =
            self.store.outcome(self.tiling.find(row)?);
        Some(Solved {
            travel: [dx, dy],
            mean_spin: angle / dt,
            velocity: [x, y],
            spin,
            is_held: (x != free_x) | (y != free_y),
        })
    }

    /// Tells the contacts what became of them.
    pub fn conclude(&self, crew: Crew, links: &[Link], slop: f32, contacts: &mut [Contact<2>]) {
        crew.each(contacts.chunks_mut(CONTACTS_PER_JOB).enumerate(), |(job, contacts)| {
            let first: usize = job * CONTACTS_PER_JOB;
            let tiles = self.tiling.tiles().iter().map(|tile| &tile.members).zip(&self.groups);
            for (members, group) in tiles.chain([(&self.tiling.seam, &self.seam)]) {
                let [from, to]: [usize; 2] = [first, first + contacts.len()]
                    .map(|end| members.partition_point(|member| (member.contact as usize) < end));
                for (&Member { contact: index, .. }, outcome) in
                    members[from..to].iter().zip(&group.outcomes[from..])
                {
                    let Outcome { impulses: [at_first, at_second, of_friction, total], approach_speed, gap } =
                        *outcome;
                    let contact: &mut Contact<2> = &mut contacts[index as usize - first];
                    contact.impulses = match links[index as usize].lacks_first {
                        false => [at_first, at_second, of_friction],
                        true => [0.0, at_first, of_friction],
                    };
                    contact.approach_speed = approach_speed;
                    contact.conclude(total, gap, slop);
                }
            }
        });
    }
}

fn each_tile(
    crew: Crew,
    tiles: &[Tile],
    groups: &mut [Group],
    all: &mut Bodies<'_>,
    work: impl Fn(&Tile, &mut Group, &mut Bodies<'_>) + Sync,
) {
    let mut rest: Bodies<'_> = all.reborrow();
    let jobs = tiles.iter().zip(groups).map(|(tile, group)| (tile, group, rest.take(tile.body_range())));
    crew.for_items(tiles.len(), 1).each(jobs, |(tile, group, mut bodies)| work(tile, group, &mut bodies));
}
