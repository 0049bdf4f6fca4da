//! The particles' step: many short sub-steps, in each of which contacts push, bodies push back, walls
//! confine, and all advance. `docs/particles.md` explains the method.

mod advance;
mod bodies;
mod crossings;
mod extent;
mod jobs;
mod load;
mod neighbours;
mod newcomers;
mod push;
mod records;
mod regroup;
mod scan;
mod sort;
mod triggers;
mod walls;

use throng_exec::{LANES, List, at_least, greater, vectorized};

use self::{
    advance::{Advance, Advanced, Drift},
    bodies::{Coupling, Touch},
    jobs::Cut,
    neighbours::Neighbours,
    push::{Forces, Pushed},
    records::{Extra, Record},
    walls::{Desk, Flights, Survey, Traits, Walls},
};
pub(crate) use self::{bodies::Solved, triggers::Watch, walls::Outline};
use super::{Pace, solids::INSTANT};
use crate::{
    StepStats,
    attractor::Pull,
    dimension::Dimension,
    lanes::Floats,
    state::{
        State,
        particles::{Grid, Octet, Particles, fit, padded},
    },
};

/// When sub-steps get shorter, the one that contacts are stiff for follows at this rate, a second. At once,
/// one very short step would turn the overlaps of a pile into an explosion.
const STIFFENING: f32 = 2.0;

/// What a step needs for each particle, besides its state.
#[derive(Default)]
struct Workspace<const N: usize> {
    records: Vec<Record>,
    extras: Vec<Extra>,
    /// How far each is about to go in the sub-step.
    ways: Vec<Octet<N>>,
    /// How far each can go without touching a collider.
    clearances: Vec<f32>,
    grid: Grid<N>,
    keys: Vec<u32>,
    order: Vec<u32>,
    neighbours: Neighbours,
    /// The rows that lie exactly on another.
    twins: Vec<u32>,
}

/// What a step needs for each job.
#[derive(Default)]
#[repr(align(128))]
struct Outlook<const N: usize> {
    survey: Survey<N>,
    touches: List<Touch<N>>,
    drift: Drift<N>,
}

#[derive(Default)]
pub(super) struct ParticleStages<const N: usize, D: Dimension<N>> {
    workspace: Workspace<N>,
    outlooks: Vec<Outlook<N>>,
    desks: Vec<Desk<N>>,
    coupling: Coupling<N, D>,
    pulls: Vec<Pull<N>>,
    pub watch: Watch<N>,
}

/// What stays the same through a step.
#[derive(Clone, Copy)]
struct Plan {
    pace: Pace,
    cut: Cut,
    /// The length of a sub-step, in seconds.
    h: f32,
    /// What comes slower than this is at rest.
    calm_speed: f32,
    may_push_bodies: bool,
}

impl<const N: usize, D: Dimension<N>> ParticleStages<N, D> {
    /// Call before the bodies move.
    pub fn note_starts(&mut self, state: &State<N, D>) {
        if state.particles.len() > 0 {
            self.coupling.paths.note_starts(&state.bodies);
            self.watch.note_starts(state);
        }
    }

    /// Call after they have.
    pub fn run(
        &mut self,
        pace: Pace,
        state: &mut State<N, D>,
        solved: Solved<'_, N, D>,
        stats: &mut StepStats,
    ) {
        if state.particles.len() == 0 || pace.dt < INSTANT {
            return;
        }
        let (plan, substeps): (Plan, u32) = (self.begin(pace, state), state.particles.substeps);
        // How much closer any two may yet come before the lists could miss a contact.
        let mut allowance: f32 = -1.0;
        for number in 0..substeps {
            if allowance < 0.0 {
                allowance = self.workspace.regroup(
                    pace,
                    &mut state.particles,
                    plan.h * (substeps - number - 1) as f32,
                    number == 0,
                );
                stats.particle_sorts += 1;
            }
            self.coupling.begin_substep(number, substeps);
            self.push(plan, state);
            self.workspace.part_twins(&state.particles);
            if plan.may_push_bodies {
                let touches =
                    self.outlooks[..plan.cut.jobs().len()].iter().flat_map(|outlook| outlook.touches.iter());
                self.coupling.exchange(state, solved, touches, (&mut self.workspace.ways, plan.calm_speed));
            }
            let closing: f32 = self.advance(plan, state);
            (allowance, state.particles.closing_speed) = (allowance - closing, closing / plan.h);
        }
        self.finish(plan, state);
    }

    /// This moves rows, so it waits for the end of the step.
    pub fn wake_pushed(&mut self, state: &mut State<N, D>) {
        self.coupling.pushed.drain(..).for_each(|body| state.keep_awake(body));
    }

    fn begin(&mut self, pace: Pace, state: &mut State<N, D>) -> Plan {
        state.particles.index.outdate();
        state.particles.unify();
        let may_push_bodies: bool = self.coupling.paths.survey(pace.simd, state, pace.dt);
        self.pulls.clear();
        self.pulls.extend(state.attractors.live_slots().map(|slot| state.attractors[slot]));

        let particles: &mut Particles<N> = &mut state.particles;
        let (cut, h): (Cut, f32) = (Cut::new(particles.len()), pace.dt / particles.substeps as f32);
        particles.stiff_substep = greater(particles.stiff_substep / (1.0 + STIFFENING * pace.dt), h);
        let (Workspace { records, ways, clearances, keys, order, .. }, rows) =
            (&mut self.workspace, padded(cut.len));
        fit(records, rows, records::NOBODY);
        records[rows - 1] = records::NOBODY;
        fit(ways, rows / LANES, [[0.0; LANES]; N]);
        fit(keys, rows, 0);
        fit(order, rows, 0);
        clearances.clear();
        fit(clearances, rows, 0.0);
        pace.crew.each(cut.jobs().zip(cut.rows(records)), |(job, records)| {
            for (record, position) in
                records.as_flattened_mut().iter_mut().zip(&particles.positions[job.first..job.end])
            {
                record[..N].copy_from_slice(position);
            }
        });
        at_least(&mut self.outlooks, cut.jobs().len()).iter_mut().for_each(|outlook| outlook.survey.forget());
        Desk::level(at_least(&mut self.desks, pace.crew.size()));
        Plan { pace, cut, h, calm_speed: 2.0 * state.gravity.length() * h, may_push_bodies }
    }

    fn push(&mut self, Plan { pace, cut, h, calm_speed, may_push_bodies }: Plan, state: &mut State<N, D>) {
        let Workspace { records, extras, ways, clearances, neighbours, .. } = &mut self.workspace;
        let State { bodies, colliders, particles, gravity, .. } = state;
        let Particles { velocities, shears, crowding, radii, sizes, masses, layers, masks, .. } = particles;
        let (firmness, friction): (f32, f32) = (h / particles.stiff_substep, particles.friction);
        let forces: Forces<'_, N> = Forces {
            h,
            firmness: firmness * firmness,
            gravity: *gravity,
            pulls: &self.pulls,
            friction,
            keep: 1.0 / (1.0 + particles.damping * h),
            masses,
            size: sizes.common(),
            records,
            extras,
        };
        let (paths, particles) = (&self.coupling.paths, Traits { radii, layers, masks });
        let walls: Walls<'_, N, D> = Walls { bodies, colliders, paths, particles, friction, calm_speed };
        let shares = (cut.jobs().zip(cut.packs(velocities).zip(cut.packs(ways))))
            .zip(cut.packs(shears).zip(cut.rows(crowding)))
            .map(|((job, (velocities, ways)), (shears, crowding))| Pushed {
                job,
                velocities,
                ways,
                shears,
                crowding,
            });
        let jobs = shares.zip(neighbours.lists.iter().zip(&mut self.outlooks)).zip(cut.rows(clearances));
        pace.crew.each_with(&mut self.desks, jobs, |desk, ((mut pushed, (lists, outlook)), clearances)| {
            vectorized!(pace.simd, simd => forces.push(simd, lists, &mut pushed));
            if may_push_bodies {
                let Pushed { job, velocities, ways, .. } = pushed;
                let flights = Flights {
                    job,
                    records: records[job.first..].as_chunks().0,
                    ways,
                    velocities,
                    clearances,
                };
                let Outlook { survey, touches, .. } = outlook;
                vectorized!(pace.simd, simd => walls.find_touches(simd, &flights, (survey, desk), touches));
                touches.settle();
            }
        });
    }

    /// Returns the most by which any gap has closed.
    fn advance(&mut self, Plan { pace, cut, h, calm_speed, .. }: Plan, state: &mut State<N, D>) -> f32 {
        let Workspace { records, extras, ways, clearances, .. } = &mut self.workspace;
        let State { bodies, colliders, particles, .. } = state;
        let Particles { velocities, shears, crowding, radii, sizes, masses, layers, masks, friction, .. } =
            particles;
        let advance: Advance<'_, N> =
            Advance { crowding, masses, radii, size: sizes.get(0), growth: newcomers::GROWTH * h };
        let (paths, particles) = (&self.coupling.paths, Traits { radii, layers, masks });
        let walls: Walls<'_, N, D> =
            Walls { bodies, colliders, paths, particles, friction: *friction, calm_speed };
        let shares = (cut.rows(records).zip(cut.rows(extras)))
            .zip(cut.packs(shears).zip(cut.rows(sizes.rows_mut())))
            .map(|((records, extras), (shears, sizes))| Advanced { records, extras, shears, sizes });
        let motions = cut.packs(ways).zip(cut.packs(velocities)).zip(cut.rows(clearances));
        let jobs = cut.jobs().zip(&mut self.outlooks).zip(shares.zip(motions));
        pace.crew.each_with(
            &mut self.desks,
            jobs,
            |desk, ((job, outlook), (share, ((ways, velocities), clearances)))| {
                let mut flights = Flights { job, records: share.records, ways, velocities, clearances };
                vectorized!(pace.simd, simd => walls.confine(simd, &mut flights, &mut outlook.survey, desk));
                outlook.drift = vectorized!(pace.simd, simd => advance.run(simd, job, ways, share));
            },
        );
        let drifts = self.outlooks[..cut.jobs().len()].iter().map(|outlook| outlook.drift);
        let all = drifts.reduce(|a, b| Drift {
            ways: extent::union(a.ways, b.ways),
            growth: greater(a.growth, b.growth),
        });
        all.map_or(0.0, |drift| drift.closing())
    }

    fn finish(&mut self, Plan { pace, cut, .. }: Plan, state: &mut State<N, D>) {
        self.coupling.finish(state);
        let Particles { pool, slots, positions, radii, sizes, has_newcomers, is_growing, .. } =
            &mut state.particles;
        let records: &[Record] = &self.workspace.records;
        pace.crew.each(
            cut.jobs().zip(positions.chunks_mut(cut.packs_per_job * LANES)),
            |(job, positions)| {
                positions
                    .iter_mut()
                    .zip(&records[job.first..])
                    .for_each(|(position, record)| *position = records::first(record));
            },
        );
        slots.iter().enumerate().for_each(|(row, &slot)| pool.set_row(slot, row));
        *has_newcomers = false;
        *is_growing = *is_growing && (0..cut.len).any(|row| sizes.get(row) < radii.get(row));
    }
}
