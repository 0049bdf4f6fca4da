//! The stages in which solids meet: look ahead, pair, collide, solve, move, guard.

mod hidden;
mod path;
mod reach;
mod roll;
mod tunnelling;

use throng_exec::{List, Scratch, at_least, lesser};

use self::{
    hidden::Grounds,
    roll::{Roll, carry_over},
    tunnelling::Guard,
};
use super::{
    INSTANT, Pace,
    broad::{BroadPhase, CrowdGuard},
    integrate::Integrator,
    narrow::{Link, Manifold, Mover, Queues, Run, Scene, Side},
    particles::Solved,
    solver::Solver,
};
use crate::{
    Error, StepStats,
    dimension::Dimension,
    math,
    state::{
        Contact, Reach, State, Zone,
        overlaps::{self, Key},
    },
    stats::stage,
};

const CONTACTS_PER_JOB: usize = 512;

/// Impulses grow at most this much with a longer step. Those of a very short one are mostly not of weight,
/// and stretched in full they would throw a stack in the air.
const MAX_STRETCH: f32 = 2.0;

#[derive(Default)]
pub(super) struct Solids<const N: usize, D: Dimension<N>> {
    movers: Scratch<Mover<N>>,
    roll: Roll,
    crowd_guard: CrowdGuard,
    /// One of each for every contact.
    manifolds: Scratch<D::Manifold>,
    links: Scratch<Link>,
    scratches: Vec<Queues>,
    grounds: Grounds<N>,
    solver: Solver<N, D>,
    guard: Guard<N>,
    sleepers_met: Vec<u32>,
}

impl<const N: usize, D: Dimension<N>> Solids<N, D> {
    /// Finds the step's contacts, and wakes whatever they reach.
    pub fn collide(
        &mut self,
        pace: Pace,
        broad: &mut BroadPhase<N>,
        state: &mut State<N, D>,
        stats: &mut StepStats,
    ) -> Result<(), Error> {
        // What wakes has contacts of its own, so the search starts over.
        loop {
            state.revive_contacts();
            if state.colliders.headcount.pushed == 0 {
                state.contacts.draft(0);
                break;
            }
            self.draft(pace, broad, state, stats)?;
            if self.sleepers_met.is_empty() {
                break;
            }
            self.sleepers_met.drain(..).for_each(|body| state.wake(body));
        }
        state.contacts.publish();
        Ok(())
    }

    /// Moves every body through the step.
    pub fn advance(
        &mut self,
        pace: Pace,
        integrator: &mut Integrator<N>,
        state: &mut State<N, D>,
        stats: &mut StepStats,
    ) {
        let is_guarded: bool = state.colliders.headcount.pushed > 0 && pace.dt > 0.0;
        let is_solved: bool = stage!(stats.solve, self.solve(pace, is_guarded, state, stats));
        stage!(stats.integrate, integrator.integrate(pace, state, is_solved.then(|| self.solver.solved())));
        if is_guarded {
            let (movers, tiling) = (&self.movers[..=stats.moving_colliders], &self.solver.tiling);
            stage!(
                stats.tunnelling,
                self.guard.check(pace, state, movers, is_solved.then_some(tiling), stats)
            );
        }
    }

    /// The contacts as the solver had them, of which there were `count`.
    pub fn solved(&self, count: usize) -> Solved<'_, N, D> {
        Solved { links: &self.links[..count], manifolds: &self.manifolds[..count] }
    }

    /// Takes the step's contacts through the solver, and returns whether there was anything to solve.
    fn solve(
        &mut self,
        pace: Pace,
        is_guarded: bool,
        state: &mut State<N, D>,
        stats: &mut StepStats,
    ) -> bool {
        let slop: f32 = state.tolerances.slop;
        let links: &mut [Link] = &mut self.links[..state.contacts.now().len()];
        let moving: usize = if is_guarded { state.bodies.zones.rows(Zone::Moving).len() } else { 0 };
        let ways_out: &mut List<[f32; N]> = &mut self.guard.ways_out;
        ways_out.clear();
        ways_out.plan_for(moving);
        ways_out.resize(moving, [0.0; N]);
        let mut count: usize = 0;
        for (link, manifold) in links.iter().zip(self.manifolds.iter()) {
            count += usize::from(link.is_solved());
            if link.is_buried() && is_guarded && link.sides.contains(&Side::RESTING) {
                let side: usize = usize::from(link.sides[0] == Side::RESTING);
                ways_out[link.sides[side].row()] = math::scale(manifold.normal(), [-1.0, 1.0][side]);
            }
        }
        stats.contacts = count
            - self.grounds.drop_hidden(
                &state.colliders,
                state.contacts.now_mut(),
                &self.manifolds,
                links,
                slop,
            );

        let is_solved: bool = stats.contacts > 0 && pace.dt >= INSTANT;
        if is_solved {
            self.solver.tiling.cut(&state.bodies, links, stats.contacts);
            self.solver.solve(pace, state, &self.manifolds);
            self.solver.conclude(pace.workers, links, slop, state.contacts.now_mut());
            state.contacts.substep = pace.dt / state.substeps as f32;
        } else {
            for ((contact, link), manifold) in
                state.contacts.now_mut().iter_mut().zip(links).zip(self.manifolds.iter())
            {
                if link.is_solved() {
                    contact.conclude(0.0, manifold.gap(), slop);
                }
            }
        }
        is_solved
    }

    /// Drafts the contacts of all that is awake, and lists the sleepers that they reach.
    fn draft(
        &mut self,
        pace: Pace,
        broad: &mut BroadPhase<N>,
        state: &mut State<N, D>,
        stats: &mut StepStats,
    ) -> Result<(), Error> {
        let Pace { workers, simd, dt } = pace;
        let movers: &[Mover<N>] = stage!(stats.bounds, reach::look_ahead(pace, state, &mut self.movers));
        let State { bodies, colliders, contacts, .. } = state;
        let found = stage!(stats.pairs, broad.find(workers, bodies, colliders, stats))?;
        let keys: &[Key] = stage!(stats.events, self.roll.call(workers, colliders, found));
        self.crowd_guard.check::<N>(keys, colliders.pool.slot_count(), broad.pair_limit)?;
        stats.shape_tests += keys.len();

        let h: f32 = dt / state.substeps as f32;
        let scale: f32 = if dt >= INSTANT && contacts.substep > 0.0 {
            lesser(h / contacts.substep, MAX_STRETCH)
        } else {
            1.0
        };
        let scene = Scene { bodies, colliders, movers, tolerances: state.tolerances, dt };
        let (before, drafts): (&[Contact<N, D>], &mut [Contact<N, D>]) = contacts.draft(keys.len());
        let (manifolds, links) = (self.manifolds.room(keys.len()), self.links.room(keys.len()));
        let runs = (drafts.chunks_mut(CONTACTS_PER_JOB))
            .zip(manifolds.chunks_mut(CONTACTS_PER_JOB).zip(links.chunks_mut(CONTACTS_PER_JOB)))
            .map(|(contacts, (manifolds, links))| Run { contacts, manifolds, links });
        let scratches: &mut [Queues] = at_least(&mut self.scratches, workers.size());
        stage!(
            stats.shapes,
            workers.each_with(
                scratches,
                keys.chunks(CONTACTS_PER_JOB).zip(runs),
                |scratch, (keys, mut run)| {
                    carry_over(keys, before, scale, run.contacts);
                    scratch.collide(simd, &scene, &mut run);
                }
            )
        );
        if !bodies.zones.rows(Zone::Sleeping).is_empty() {
            let near = drafts.iter().zip(links).filter(|(contact, link)| {
                link.sides.contains(&Side::RESTING) && contact.reach >= Reach::Near
            });
            let met = near
                .flat_map(|(contact, _)| overlaps::slots(contact.key))
                .map(|slot| colliders.pool[slot].body);
            self.sleepers_met.extend(met.filter(|&body| bodies.pool[body].asleep));
        }
        Ok(())
    }
}
