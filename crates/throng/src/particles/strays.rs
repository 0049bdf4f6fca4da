//! Strays: the few particles that move much faster than the rest.
//!
//! One stray would use up the skin of all the neighbour lists, and might jump over another particle between
//! two sub-steps. So the force pass marks it, and it stays marked until the lists are rebuilt. Its motion
//! costs no skin. Instead its path is swept through the grid in each sub-step, which shows whether it comes
//! to touch a particle that is not in its list. Two particles that close too fast for the contact spring to
//! stop them exchange an impulse, at their time of impact.

use throng_exec::{LANES, greater, lesser};
use throng_pairs::Aabb;

use super::{StepPlan, Workspace, colliders::Surroundings, coupling::Trajectories, records};
use crate::{
    base::Floats,
    geometry::ray_cast_ball,
    math::{
        self,
        bounds::expanded,
        vector64::{normalize, to_f32, to_f64},
        wide_vector,
    },
    narrow::ManifoldKernels,
    state::{Particles, State, particles::Path},
};

/// The spring stops two particles that close by up to this fraction of their contact radii in `hₛ`.
pub(super) const MAX_CLOSING: f32 = 0.55;

/// The most strays that are tested against each other one by one. If there are more, the lists are rebuilt
/// after the sub-step, and the others are found through the grid.
const MAX_TRACKED: usize = 128;

/// The grid finds a stray that is not tracked within this many typical contact radii of its start.
const UNTRACKED_MARGIN: f32 = 3.0;

/// The longest path that is swept in a sub-step, in typical contact radii: that of a tracked stray, and that
/// of another. They bound the work.
const MAX_PATHS: [f32; 2] = [4096.0, 32.0];

/// The most times that the strays are swept in a sub-step. A particle that is struck may strike another.
const MAX_ROUNDS: usize = 4;

#[derive(Default)]
pub(super) struct Strays<const N: usize> {
    /// A bit for each row.
    pub marks: Vec<u8>,
    tracked: Vec<u32>,
    /// A box around how far each of the other particles has moved since the grid was built.
    pub drift: Aabb<N>,
}

/// How the particles are expected to move in a sub-step.
#[derive(Clone, Copy)]
pub(super) struct BulkMotion<const N: usize> {
    /// `u`: a guess at the centre of the displacements.
    pub displacement: [f32; N],
    /// A particle whose displacement is farther than this from `u` is a stray.
    pub max_deviation: f32,
}

/// What a sweep of the strays found.
#[derive(Clone, Copy, Default)]
pub(super) struct Findings {
    pub hits: u32,
    pub needs_rebuild: bool,
    /// Whether there were more strays than can be tracked.
    pub are_many: bool,
}

#[derive(Clone, Copy)]
struct Hit<const N: usize> {
    other: usize,
    /// The time of impact, as a fraction of the sub-step.
    time: f32,
    /// The normal points away from the other particle.
    normal: [f32; N],
}

impl<const N: usize> Strays<N> {
    /// Forgets the strays. Call this when the lists are rebuilt for `len` particles.
    pub fn reset(&mut self, len: usize) {
        self.marks.clear();
        self.marks.resize(len.div_ceil(LANES), 0);
        self.tracked.clear();
        self.tracked.reserve(MAX_TRACKED);
        self.drift = Aabb { min: [0.0; N], max: [0.0; N] };
    }

    /// The first marked row from `row` on.
    fn next_from(&self, row: usize) -> Option<usize> {
        let rest = self.marks.get(row / LANES)? >> (row % LANES);
        if rest != 0 {
            return Some(row + rest.trailing_zeros() as usize);
        }
        let block = row / LANES + 1 + self.marks[row / LANES + 1..].iter().position(|&marks| marks != 0)?;
        Some(block * LANES + self.marks[block].trailing_zeros() as usize)
    }

    /// Tracks the strays that are new, and returns whether there is room for all.
    fn track_new(&mut self) -> bool {
        let mut first = 0;
        while let Some(row) = self.next_from(first) {
            if let Err(place) = self.tracked.binary_search(&(row as u32)) {
                if self.tracked.len() == MAX_TRACKED {
                    return false;
                }
                self.tracked.insert(place, row as u32);
            }
            first = row + 1;
        }
        true
    }
}

impl<const N: usize> Workspace<N> {
    /// Sweeps every stray along its displacement, and resolves the hits.
    pub fn sweep_strays<D: ManifoldKernels<N>>(
        &mut self,
        plan: &StepPlan<N>,
        bulk: BulkMotion<N>,
        state: &mut State<N, D>,
        trajectories: &Trajectories<N, D>,
    ) -> Findings {
        let mut findings = Findings::default();
        for round in 1..=MAX_ROUNDS {
            findings.are_many = !self.strays.track_new();
            findings.needs_rebuild |= findings.are_many;
            let (earlier_hits, mut first) = (findings.hits, 0);
            while let Some(row) = self.strays.next_from(first) {
                if let Some(hit) = self.sweep_one(plan, bulk, &state.particles, row, &mut findings)
                    && [row, hit.other].into_iter().all(|particle| {
                        self.gets_as_far_as(Surroundings { state, trajectories, particle }, hit.time)
                    })
                {
                    self.resolve_hit(
                        &mut state.particles,
                        row,
                        hit,
                        (round == MAX_ROUNDS).then_some(bulk.displacement),
                    );
                    findings.hits += 1;
                    findings.needs_rebuild = true;
                }
                first = row + 1;
            }
            if findings.hits == earlier_hits {
                break;
            }
        }
        findings
    }

    /// Finds the first particle that the stray in a row strikes too fast for the spring, and notes whether it
    /// comes to touch one that is not in its list.
    fn sweep_one(
        &self,
        plan: &StepPlan<N>,
        bulk: BulkMotion<N>,
        particles: &Particles<N>,
        row: usize,
        findings: &mut Findings,
    ) -> Option<Hit<N>> {
        let position: [f32; N] = records::prefix(&self.records[row]);
        let displacement = wide_vector::get(&self.displacements, row);
        let path = math::sub(displacement, bulk.displacement);
        let max_closing = MAX_CLOSING * plan.h / plan.stiff_substep;
        let (radius, full_radius) = (particles.contact_radii.get(row), particles.full_contact_radius(row));
        // The faster particle of a pair finds the hit.
        if findings.needs_rebuild
            && path.length() < max_closing * lesser(full_radius, plan.census.contact_radius)
        {
            return None;
        }

        let (layers, mask) = (particles.layers.get(row), particles.masks.get(row));
        let are_many = findings.are_many;
        let mut first: Option<Hit<N>> = None;
        let mut test = |other: usize| {
            let offset = math::sub(position, records::prefix(&self.records[other]));
            let motion = math::sub(displacement, wide_vector::get(&self.displacements, other));
            let end = math::add(offset, motion);
            let reach = radius + particles.contact_radii.get(other);
            let is_touching = math::dot(end, end) < reach * reach;
            let is_passing = math::dot(offset, motion) < 0.0 && math::dot(end, motion) > 0.0 && {
                let across = math::sub(
                    offset,
                    math::scale(motion, math::dot(offset, motion) / math::dot(motion, motion)),
                );
                math::dot(across, across) < 2.0 * reach * reach
            };
            if !(is_touching || is_passing) || other == row || !particles.passes_filter(other, layers, mask) {
                return;
            }
            findings.needs_rebuild =
                findings.needs_rebuild || is_touching && !self.are_listed(plan, row, other);
            if motion.length() > max_closing * (full_radius + particles.full_contact_radius(other))
                && let Some(hit) = time_of_impact(particles, [row, other], offset, motion)
                && first.is_none_or(|first| (hit.time, other) < (first.time, first.other))
            {
                first = Some(hit);
            }
        };

        // The grid has each particle where it was when the lists were built.
        let Strays { tracked, drift, .. } = &self.strays;
        let typical = plan.census.contact_radius;
        let margin = radius + if are_many { UNTRACKED_MARGIN * typical } else { bulk.max_deviation };
        let start = Aabb { min: math::sub(position, drift.max), max: math::sub(position, drift.min) };
        let is_tracked = tracked.binary_search(&(row as u32)).is_ok();
        let range = f64::from(lesser(MAX_PATHS[usize::from(!is_tracked)] * typical / path.length(), 1.0));
        if tracked.len() < plan.partition.len {
            self.grid.sweep(
                Path { start: expanded(start, margin), direction: to_f64(path) },
                range,
                |rows| {
                    rows.for_each(&mut test);
                    range
                },
            );
        }
        if is_tracked {
            tracked.iter().for_each(|&other| test(other as usize));
        }
        first
    }

    /// Whether no solid stops a particle before a `fraction` of the sub-step.
    fn gets_as_far_as<D: ManifoldKernels<N>>(
        &self,
        surroundings: Surroundings<'_, N, D>,
        fraction: f32,
    ) -> bool {
        let row = surroundings.particle;
        let path = wide_vector::get(&self.displacements, row).scaled(fraction);
        path.length() <= self.clearances[row]
            || surroundings.is_passable(to_f64(records::prefix(&self.records[row])), to_f64(path), None)
    }

    fn are_listed(&self, plan: &StepPlan<N>, row: usize, other: usize) -> bool {
        let rows_per_job = plan.partition.blocks_per_job * LANES;
        self.neighbours.job_lists[row / rows_per_job].neighbours_of(row % rows_per_job).any(|it| it == other)
    }

    /// Applies the impulse of a hit. For the rest of the sub-step both particles move with their centre of
    /// mass, or else with `rest`, which needs no further sweep.
    fn resolve_hit(&mut self, particles: &mut Particles<N>, row: usize, hit: Hit<N>, rest: Option<[f32; N]>) {
        let rows = [row, hit.other];
        let masses = rows.map(|row| particles.masses.get(row));
        let shares = masses.map(|mass| mass / (masses[0] + masses[1]));
        let velocities = rows.map(|row| wide_vector::get(&particles.velocities, row));
        let displacements = rows.map(|row| wide_vector::get(&self.displacements, row));
        let mean = displacements[0].scaled(shares[0]).plus_scaled(displacements[1], shares[1]);
        let has_water = rows.iter().any(|&row| particles.is_water(row));
        let restitution = if has_water { 0.0 } else { particles.settings.restitution };
        let change = (1.0 + restitution) * math::sub(velocities[1], velocities[0]).dot(hit.normal);
        for (side, sign) in [1.0, -1.0].into_iter().enumerate() {
            let velocity = velocities[side].plus_scaled(hit.normal, sign * change * shares[1 - side]);
            let displacement =
                displacements[side].scaled(hit.time).plus_scaled(rest.unwrap_or(mean), 1.0 - hit.time);
            if (velocity.length() + displacement.length()).is_finite() {
                wide_vector::set(&mut particles.velocities, rows[side], velocity);
                wide_vector::set(&mut self.displacements, rows[side], displacement);
            }
            self.clearances[rows[side]] = 0.0;
            self.strays.marks[rows[side] / LANES] |= 1 << (rows[side] % LANES);
        }
    }
}

/// When two particles that start `offset` apart and close by `motion` first touch, if they are approaching.
fn time_of_impact<const N: usize>(
    particles: &Particles<N>,
    [row, other]: [usize; 2],
    offset: [f32; N],
    motion: [f32; N],
) -> Option<Hit<N>> {
    let distance = f64::from(particles.core_radius(row) + particles.core_radius(other));
    let (time, normal) = if f64::from(offset.length()) > distance {
        ray_cast_ball(to_f64(offset), to_f64(motion), distance).filter(|&(time, _)| time <= 1.0)?
    } else {
        (0.0, normalize(to_f64(offset))?)
    };
    let [own, others] = [row, other].map(|row| wide_vector::get(&particles.velocities, row));
    let (normal, velocity) = (to_f32(normal), math::sub(own, others));
    // A pair that has just exchanged an impulse may still approach by a rounding error.
    let is_approaching = -velocity.dot(normal) > greater(velocity.length(), own.length()) * 1e-5;
    is_approaching.then_some(Hit { other, time: time as f32, normal })
}
