//! Moving out the particles that start a step inside a solid, because one of the two was placed there.
//!
//! The [projection](super::projection) would ram them into those outside, and the heap would erupt. Instead
//! they are put on the solid's surface at once, where they count as
//! [placed inside](crate::particles::depenetration) the others.

use std::iter;

use fearless_simd::{Simd, f32x8, prelude::*};
use throng_exec::{List, greater, lesser};

use super::{
    CandidateCache, JobMotions, Solids, Surroundings, WorkerScratch, candidate::Mobility,
    narrow_phase::HELD_HEIGHT, surroundings::axis_directions,
};
use crate::{
    geometry::{Convex, Placed, Sight},
    math::{
        self, dot,
        vector64::{Point, add_scaled, between, length, negate, normalize, to_f64},
        wide, wide_vector,
    },
    narrow::ManifoldKernels,
    state::SolverSet,
};

/// A particle is buried if its centre is less than this many radii above a solid. A dynamic one may
/// press it down to the second number.
const BURIED_HEIGHT: f32 = 0.975;
const PRESSED_HEIGHT: f32 = 0.9;

/// A particle whose centre is outside goes at most this many radii farther than its depth.
const MAX_DETOUR: f64 = 2.0;

/// A level way counts as this much longer than one straight up, and one straight down as twice that. What is
/// under a solid is often a closed pocket, with no room for more.
const DESCENT_COST: f64 = 1.5;

/// A particle goes up to this many radii past its free place, the more the farther it has come.
const MAX_SPREAD: f64 = 0.02;

/// A way climbs if the sine of its slope is over this.
const MIN_CLIMB: f64 = 0.5;

/// A way leads past at most this many solids, and through none that is the second number of times as large as
/// the first.
const MAX_SOLIDS_PASSED: usize = 32;
const MAX_PIECE_RATIO: f64 = 2.0;

/// A particle, and the solid that it is deepest in.
#[derive(Clone, Copy)]
pub(in crate::particles) struct Buried<const N: usize> {
    pub row: usize,
    center: [f32; N],
    collider_row: usize,
    /// The direction to the nearest point of the solid's surface, and the centre's height above that.
    normal: [f32; N],
    height: f32,
}

impl<const N: usize, D: ManifoldKernels<N>> Solids<'_, N, D> {
    /// Replaces `buried` with those of one job's particles, and finds the clearances of the others.
    #[inline(always)]
    pub fn find_buried<S: Simd>(
        &self,
        simd: S,
        motions: &mut JobMotions<'_, N>,
        cache: &mut CandidateCache<N>,
        scratch: &mut WorkerScratch<N>,
        buried: &mut List<Buried<N>>,
    ) {
        cache.begin_pass();
        buried.clear();
        let zero = f32x8::splat(simd, 0.0);
        motions
            .job
            .blocks()
            .for_each(|block| wide_vector::store(&mut motions.displacements[block], [zero; N]));
        for block in motions.job.blocks() {
            let motion = motions.load(simd, &self.particles, block);
            let limit = motion.live_only(motion.radius * BURIED_HEIGHT);
            let range = motion.live_only(motion.radius);
            let (candidates, mut bound) = cache.query(self, motions, &motion, range, &mut scratch.candidates);
            let (mut height, mut normal, mut rows) = (limit, [zero; N], zero.to_bits());
            for candidate in candidates {
                let distance = candidate.distance_bound(&motion);
                bound = wide::min(bound, distance);
                let lanes = distance.simd_lt(limit);
                if lanes.any_true() && candidate.one_way.is_none() {
                    let plane = self.relative_motion(candidate, &motion, lanes).plane;
                    let least =
                        if candidate.mobility == Mobility::Dynamic { PRESSED_HEIGHT } else { BURIED_HEIGHT };
                    let is_deepest = lanes & plane.start.simd_lt(wide::min(motion.radius * least, height));
                    height = is_deepest.select(plane.start, height);
                    normal = wide::select(is_deepest, plane.normal, normal);
                    rows = is_deepest.select(zero.to_bits() + candidate.row, rows);
                }
            }
            motion.live_only(bound - motion.radius).store_array(&mut motions.clearances[block]);

            let mut lanes = height.simd_lt(limit).to_bitmask();
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize;
                lanes &= lanes - 1;
                buried.push(Buried {
                    row: motion.first_row + lane,
                    center: wide::lane(motion.start, lane),
                    collider_row: rows[lane] as usize,
                    normal: wide::lane(normal, lane),
                    height: height[lane],
                });
            }
        }
    }
}

impl<'a, const N: usize, D: ManifoldKernels<N>> Surroundings<'a, N, D> {
    /// A free place near a buried particle, which it can reach without crossing a wall.
    pub fn exit(&self, buried: &Buried<N>) -> Option<[f32; N]> {
        let (center, normal) = (to_f64(buried.center), to_f64(buried.normal));
        let radius = f64::from(self.state.particles.radii.get(self.particle));
        let depth = radius - f64::from(buried.height);
        let is_inside = buried.height < 0.0;
        let is_level = matches!(self.placed(buried.collider_row), Placed::Level(_));
        let is_static = self.state.colliders.sets.of(buried.collider_row) == SolverSet::Static;

        // A body may press a grain into itself against the floor. That grain bears it, and must stay.
        let range = match (is_inside, is_static) {
            (true, _) => f64::INFINITY,
            (false, true) => depth + MAX_DETOUR * radius,
            (false, false) => depth,
        };
        let others = axis_directions().filter(|_| !is_level && (is_inside || is_static));
        let up = normalize(negate(to_f64(self.state.gravity))).unwrap_or([0.0; N]);
        let ways = iter::once((normal, depth)).chain(others.map(|direction| (direction, 0.0)));
        let mut best: Option<(f64, Point<N>)> = None;
        for (direction, from) in ways {
            let rise = dot(direction, up);
            let cost_per_length = 1.0 + DESCENT_COST * (1.0 - rise);
            let range = best.map_or(range, |(cost, _)| lesser(cost / cost_per_length, range));
            if let Some(distance) = self.first_free(buried, direction, [from, range])
                && self.is_open(buried, math::scale(direction, distance), rise > MIN_CLIMB)
            {
                // The particles of a column would otherwise all end on one spot.
                let spread = MAX_SPREAD * radius * distance / (distance + 4.0 * radius);
                best = Some((distance * cost_per_length, add_scaled(center, direction, distance + spread)));
            }
        }
        // The normal is NaN if the solid's motion has overflowed, as it may in a step of many years.
        best.map(|(_, exit)| exit.map(math::saturate)).filter(|exit| exit.iter().all(|x| x.is_finite()))
    }

    /// The least distance along a `direction`, within a range, at which the particle is clear of all solids.
    fn first_free(
        &self,
        buried: &Buried<N>,
        direction: Point<N>,
        [mut distance, range]: [f64; 2],
    ) -> Option<f64> {
        let center = to_f64(buried.center);
        let clearance = f64::from(BURIED_HEIGHT * self.state.particles.radii.get(self.particle));
        if distance == 0.0 {
            distance = self.distance_past(buried.collider_row, center, direction)?;
        }
        for _ in 0..MAX_SOLIDS_PASSED {
            if distance > range {
                break;
            }
            let at = add_scaled(center, direction, distance);
            let (mut next, mut is_clear) = (distance, true);
            self.for_each_obstacle(buried, [at; 2], clearance, |row, solid| {
                // A convex solid that the particle has left may have moved on since the start of the step.
                let is_level = matches!(solid, Placed::Level(_));
                if (row != buried.collider_row || is_level) && ball(at, clearance).overlaps(&solid) {
                    let past = (!is_level).then(|| self.distance_past(row, center, direction)).flatten();
                    (next, is_clear) = (greater(past.unwrap_or(distance), next), false);
                }
            });
            if is_clear || next == distance {
                return is_clear.then_some(distance);
            }
            distance = next;
        }
        None
    }

    /// Whether the particle's centre can move by `translation`. It may leave the solids that it starts in. If
    /// it `climbs`, it may also pass through the other pieces of the thing that it is buried in.
    fn is_open(&self, buried: &Buried<N>, translation: Point<N>, climbs: bool) -> bool {
        let center = to_f64(buried.center);
        let (point, is_inside, mut is_open) = (ball(center, 0.0), buried.height < 0.0, true);
        self.for_each_obstacle(buried, [center, math::add(center, translation)], 0.0, |row, solid| {
            let is_convex = matches!(solid, Placed::Convex(_));
            let is_own = row == buried.collider_row;
            let is_left = is_own && (is_inside || is_convex && dot(translation, to_f64(buried.normal)) > 0.0)
                || is_convex
                    && is_inside
                    && (point.overlaps(&solid)
                        || climbs && self.are_of_one_thing([buried.collider_row, row]));
            is_open = is_open && (is_left || point.cast(translation, 1.0, &solid, Sight::ALL).is_none());
        });
        is_open
    }

    /// Whether the solid in the second row is a piece like that in the first, rather than a wall or a lid.
    fn are_of_one_thing(&self, rows: [usize; 2]) -> bool {
        let colliders = &self.state.colliders;
        let [own, other] = rows.map(|row| {
            let bounds = self.state.placed_bounds(row);
            length(between(to_f64(bounds.min), to_f64(bounds.max)))
        });
        let are_joined = colliders.owners[rows[0]] == colliders.owners[rows[1]]
            || rows.iter().all(|&row| colliders.sets.of(row) == SolverSet::Static);
        are_joined && other < MAX_PIECE_RATIO * own && D::inner_ball(&colliders.shapes[rows[1]].shape).1 > 0.0
    }

    /// Visits the solids near a box, and the one-way ones unless the particle is passing through them.
    fn for_each_obstacle(
        &self,
        buried: &Buried<N>,
        ends: [Point<N>; 2],
        margin: f64,
        mut visit: impl FnMut(usize, Placed<'a, N, D>),
    ) {
        let held = f64::from(HELD_HEIGHT * self.state.particles.radii.get(self.particle));
        self.for_each_surface(ends, margin, |row, solid| {
            if !(self.is_one_way(row) && ball(to_f64(buried.center), held).overlaps(&solid)) {
                visit(row, solid);
            }
        });
    }
}

fn ball<'a, const N: usize, D: ManifoldKernels<N>>(center: Point<N>, radius: f64) -> Placed<'a, N, D> {
    Placed::Convex(D::Hull::ball(center, radius))
}
