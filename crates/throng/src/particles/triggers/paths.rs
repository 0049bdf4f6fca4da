//! The paths that the particles took in a step: straight, but for the solids that they struck.

use std::{iter, ops::ControlFlow};

use throng_exec::{List, Scratch, Simd, greater, lesser};
use throng_pairs::{Aabb, BoxTree};

use crate::{
    base::Floats,
    math::{
        self,
        bounds::{expanded, union},
    },
    state::particles::{Impact, Particles},
};

/// A path is *long* if it is this many times the mean, in which no path counts for more than the second
/// number of radii. Long paths have a tree of their own, so that they do not widen the search around every
/// trigger.
const LONG_PATH: f32 = 6.0;
const MAX_COUNTED_RADII: f32 = 32.0;

#[derive(Clone, Copy)]
struct Start<const N: usize>([f32; N]);

impl<const N: usize> Default for Start<N> {
    fn default() -> Self {
        Self([0.0; N])
    }
}

/// Where a particle's centre was at some time, in seconds from the start of the step.
#[derive(Clone, Copy)]
pub(super) struct Waypoint<const N: usize> {
    pub center: [f32; N],
    pub time: f32,
}

#[derive(Default)]
pub(in crate::particles) struct Paths<const N: usize> {
    /// The number of rows whose starts are noted. The others have not moved.
    len: usize,
    /// Where each particle started the step, by slot.
    starts: Scratch<Start<N>>,
    /// The step's impacts, by particle and then by time.
    impacts: List<Impact<N>>,
    /// How far from its end, along any axis, a path goes that is not long.
    pub(super) margin: f32,
    /// The row and the box of each long path. `tree` holds these.
    long_paths: List<(u32, Aabb<N>)>,
    tree: BoxTree<N>,
}

impl<const N: usize> Paths<N> {
    /// Notes where the first `len` rows start.
    pub(super) fn note_starts(&mut self, particles: &Particles<N>, len: usize) {
        self.len = len;
        self.impacts.clear();
        let starts = self.starts.room(if len > 0 { particles.pool.slot_count() } else { 0 });
        for (&slot, &position) in particles.slots[..len].iter().zip(particles.positions()) {
            starts[slot as usize] = Start(position);
        }
    }

    /// Takes the jobs' impacts. Of those that the user has asked for, it reports the first of each particle
    /// on each collider.
    pub fn collect_impacts<'a>(
        &mut self,
        jobs: impl Iterator<Item = &'a mut Vec<Impact<N>>>,
        particles: &mut Particles<N>,
        dt: f32,
    ) {
        jobs.for_each(|impacts| self.impacts.append(impacts));
        Impact::thin_out(&mut self.impacts, dt, particles.settings.impact_speed);
        self.impacts.fit_capacity();
        if let Some(min_speed) = particles.settings.impact_speed {
            let reported = &mut particles.impacts;
            reported.reserve(self.impacts.capacity());
            reported.extend(self.impacts.iter().filter(|impact| impact.speed >= min_speed));
            reported.dedup_by_key(|impact| impact.slots);
            reported.sort_unstable_by_key(Impact::in_time);
        }
        self.impacts.sort_unstable_by_key(Impact::in_time);
    }

    /// Sorts the paths into the short and the long. Call this after the step, before any search.
    pub(super) fn measure(&mut self, simd: Simd, particles: &Particles<N>) {
        let extent_of = |paths: &Self, row: usize| {
            paths.travel(particles, row).map(f32::abs).into_iter().fold(0.0, greater)
        };
        let (mut sum, mut longest) = (0.0_f32, 0.0_f32);
        for row in 0..self.len {
            let extent = extent_of(self, row);
            sum += lesser(extent, MAX_COUNTED_RADII * particles.radii.get(row));
            longest = greater(extent, longest);
        }
        self.margin = lesser(LONG_PATH * sum / self.len.max(1) as f32, longest);
        self.long_paths.clear();
        for row in 0..if self.margin < longest { self.len } else { 0 } {
            if extent_of(self, row) > self.margin {
                let bounds = self.bounds(particles, row);
                self.long_paths.push((row as u32, bounds));
            }
        }
        for bounces in self.impacts.chunk_by(|a, b| a.slots[0] == b.slots[0]) {
            let row = particles.pool.row(bounces[0].slots[0]);
            let bounds = self.bounds(particles, row);
            self.long_paths.push((row as u32, bounds));
        }
        self.long_paths.fit_capacity();
        self.tree.set_simd(simd);
        drop(self.tree.refill(&self.long_paths).expect("a grown box is valid"));
    }

    /// Visits the rows of the long paths whose boxes overlap `bounds`, some perhaps twice.
    pub(super) fn query_long(&self, bounds: Aabb<N>, mut visit: impl FnMut(usize)) {
        let query = self.tree.overlapping(&expanded(bounds, 0.0), |row| {
            visit(row as usize);
            ControlFlow::Continue(())
        });
        query.expect("a grown box is valid");
    }

    /// How far the particle in a row has gone in the step.
    pub(super) fn travel(&self, particles: &Particles<N>, row: usize) -> [f32; N] {
        let travel = math::sub(particles.positions()[row], self.start(particles, row));
        travel.map(|part| part.clamp(f32::MIN / 2.0, f32::MAX / 2.0))
    }

    /// The box around the particle in a row, all along its path.
    pub(super) fn bounds(&self, particles: &Particles<N>, row: usize) -> Aabb<N> {
        let points =
            self.waypoints(particles, row, 0.0).map(|point| Aabb { min: point.center, max: point.center });
        expanded(points.reduce(union).expect("a path has ends"), particles.radii.get(row))
    }

    /// The path of the particle in a row, in a step of `dt` seconds.
    pub(super) fn waypoints(
        &self,
        particles: &Particles<N>,
        row: usize,
        dt: f32,
    ) -> impl Iterator<Item = Waypoint<N>> + Clone {
        let (slot, radius) = (particles.slots[row], particles.radii.get(row));
        let first = self.impacts.partition_point(|impact| impact.slots[0] < slot);
        let bounces = self.impacts[first..].iter().take_while(move |impact| impact.slots[0] == slot);
        iter::once(Waypoint { center: self.start(particles, row), time: 0.0 })
            .chain(bounces.map(move |impact| Waypoint {
                center: impact.point.plus_scaled(impact.normal, radius),
                time: impact.time,
            }))
            .chain([Waypoint { center: particles.positions()[row], time: dt }])
    }

    fn start(&self, particles: &Particles<N>, row: usize) -> [f32; N] {
        if row < self.len { self.starts[particles.slots[row] as usize].0 } else { particles.positions()[row] }
    }
}
