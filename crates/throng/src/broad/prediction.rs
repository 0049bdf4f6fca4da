//! Speculative bounds: placing the moving colliders before a step, in boxes that hold all they may reach
//! during it.

use std::{
    array,
    sync::atomic::{AtomicBool, AtomicU32, AtomicUsize, Ordering::Relaxed},
};

use throng_exec::{LANES, Scratch, greater, lesser, vectorized};
use throng_pairs::Aabb;

use super::{
    BodyRef, INNER_SCALE, PredictedMotion,
    bounds::PlacementJob,
    rods::{Rods, is_rod},
};
use crate::{
    base::{Floats, StepContext, Tolerances, check::MAX_LENGTH},
    geometry::Geometry,
    math,
    state::{BodyView, ColliderProxy, Roles, SolverSet, State},
};

const COLLIDERS_PER_JOB: usize = 256;

/// A dynamic collider's box reaches at most this many of its widths ahead, or a fast crowd would pair with
/// all of itself. What lies beyond is left to continuous collision, which holds the collider back until the
/// next step. A bullet's box has no limit, so that its blows land without that delay.
pub(crate) const WIDTHS_AHEAD: f32 = 2.0;

/// The size of a segment, as a fraction of its half length.
const SEGMENT_SIZE: f32 = 0.125;

/// The predicted motion of each moving collider.
#[derive(Default)]
pub(crate) struct Predictions<const N: usize> {
    motions: Scratch<PredictedMotion<N>>,
    moving: usize,
    /// Whether some bullet's box reaches beyond [`WIDTHS_AHEAD`].
    pub has_fast_bullets: bool,
    /// The least size of any dynamic collider.
    pub min_size: f32,
    pub rods: Rods,
}

impl<const N: usize> Predictions<N> {
    /// A motion for each moving row, and then one that stands for all resting colliders.
    pub fn motions(&self) -> &[PredictedMotion<N>] {
        &self.motions[..=self.moving]
    }

    /// Places the moving colliders, predicts their motions, and stretches their boxes over those.
    pub fn update<D: Geometry<N>>(&mut self, context: StepContext, state: &mut State<N, D>) {
        let StepContext { workers, simd, dt } = context;
        let tolerances = state.tolerances;
        let State { bodies, colliders, .. } = state;
        self.moving = colliders.sets.rows(SolverSet::Moving).len();
        let (resting, motions) =
            self.motions.room(self.moving + 1).split_last_mut().expect("it is not empty");
        *resting = PredictedMotion::default();

        let (has_fast_bullets, rod_count) = (AtomicBool::new(false), AtomicUsize::new(0));
        // The bits of a positive float sort as its value does.
        let min_size = AtomicU32::new(f32::INFINITY.to_bits());
        let jobs = PlacementJob::all(colliders, COLLIDERS_PER_JOB).zip(motions.chunks_mut(COLLIDERS_PER_JOB));
        workers.each(jobs, |(mut job, motions)| {
            let view = bodies.views();
            let motions = &mut motions[..job.checked_len()];
            let mut own_min_size = f32::INFINITY;
            let (mut has_own_bullets, mut own_rods) = (false, 0);
            let mut are_done = [false; COLLIDERS_PER_JOB / LANES];
            vectorized!(simd, simd => for (block, motions) in motions.as_chunks_mut().0.iter_mut().enumerate() {
                if let Some(size) = job.predict_balls(simd, block * LANES, (bodies, &tolerances), dt, motions) {
                    (own_min_size, are_done[block]) = (lesser(size, own_min_size), true);
                }
            });
            for index in 0..motions.len() {
                if are_done[index / LANES] {
                    continue;
                }
                let body = view(job.owners[index]);
                let (bounds, motion) = job.place_and_predict(index, body, dt);
                let padding = motion.max_arc() + margin(&tolerances, motion.size());
                let owner = job.owners[index];
                let is_limited = || {
                    let is_bullet = bodies.pool[owner].bullet;
                    has_own_bullets |= is_bullet;
                    motion.body_ref().is_dynamic() && !is_bullet
                };
                job.boxes[index] = stretched(bounds, motion.travel(), padding, is_limited);
                motions[index] = motion;
                own_min_size = lesser(motion.size(), own_min_size);
                own_rods += usize::from(is_rod(&motion));
            }
            rod_count.fetch_add(own_rods, Relaxed);
            has_fast_bullets.fetch_or(has_own_bullets, Relaxed);
            min_size.fetch_min(own_min_size.to_bits(), Relaxed);
        });
        self.has_fast_bullets = has_fast_bullets.into_inner();
        self.min_size = f32::from_bits(min_size.into_inner());
        self.rods.update(workers, state, &self.motions, rod_count.into_inner());
    }
}

impl<const N: usize, D: Geometry<N>> PlacementJob<'_, N, D> {
    /// Places a collider, and extrapolates it at its body's present velocities: its origin travels by
    /// `(v + ω × r) dt`, where `r` leads there from the centre of mass. Returns its box and its motion.
    #[inline(always)]
    pub fn place_and_predict(
        &mut self,
        index: usize,
        body: BodyView<'_, N, D>,
        dt: f32,
    ) -> (Aabb<N>, PredictedMotion<N>) {
        // The body is read before anything is written, so that its cache misses overlap.
        let pose = body.pose();
        let angle = body.cold.angular_velocity.get(body.lane()).scaled(dt);
        let mut travel = math::scale(body.hot.velocity.get(body.lane()), dt);
        let mut anchor = math::sub([0.0; N], body.cold.center.get(body.lane()));
        let body_ref = BodyRef::moving(body.row, self.pair_filters[index].filter.roles.has(Roles::DYNAMIC));

        let bounds = self.place(index, body);
        let local = &self.shapes[index];
        let proxy = &self.proxies[index];
        let mut max_arc = 0.0;
        let mut swing_radius = 0.0;
        let mut size = proxy.radius;
        let mut safe_distance = INNER_SCALE * size;
        if !proxy.has(ColliderProxy::<N>::CENTERED_BALL) {
            anchor = math::add(anchor, local.offset.position);
            if !proxy.is_ball() {
                let farthest: [f32; N] = array::from_fn(|axis| {
                    greater(bounds.max[axis] - proxy.center[axis], proxy.center[axis] - bounds.min[axis])
                });
                swing_radius = math::dot(farthest, farthest).sqrt();
                max_arc = lesser(angle.length(), 1.0) * swing_radius;
            }
            let inner_radius = D::inner_ball(&local.shape).1;
            // A segment has no thickness, so its length stands in for that.
            size = if inner_radius > 0.0 { inner_radius } else { SEGMENT_SIZE * swing_radius };
            safe_distance = INNER_SCALE * inner_radius;
        }

        if anchor != [0.0; N] {
            anchor = D::rotate(pose.rotation, anchor);
            swing_radius += math::dot(anchor, anchor).sqrt();
            travel = math::add(travel, D::angular_cross(angle, anchor));
        }
        let travel = travel.map(|part| lesser(greater(part, -MAX_LENGTH), MAX_LENGTH));
        let size = if body_ref.is_dynamic() { size } else { f32::INFINITY };
        (bounds, PredictedMotion::new([travel, anchor], max_arc, size, body_ref, swing_radius, safe_distance))
    }
}

/// How far the box of a collider of this `size` is padded. Each collider of a pair covers half of the full
/// speculative distance. A small one covers all of its own, as that is all that its pairs get.
#[inline(always)]
pub(crate) fn margin(tolerances: &Tolerances, size: f32) -> f32 {
    lesser(0.5 * tolerances.speculative_distance, tolerances.for_size(size).speculative_distance)
}

/// Stretches a box along `travel`, by at most [`WIDTHS_AHEAD`] if it `is_limited`, and pads it on every side.
#[inline(always)]
fn stretched<const N: usize>(
    bounds: Aabb<N>,
    travel: [f32; N],
    padding: f32,
    is_limited: impl FnOnce() -> bool,
) -> Aabb<N> {
    let Aabb { mut min, mut max } = bounds;
    let (limit, longest) = limit_and_travel(bounds, travel);
    let ahead = if longest > limit && is_limited() { math::scale(travel, limit / longest) } else { travel };
    for axis in 0..N {
        min[axis] += lesser(ahead[axis], 0.0) - padding;
        max[axis] += greater(ahead[axis], 0.0) + padding;
    }
    Aabb { min, max }
}

/// Whether a collider with these tight `bounds` travels more than [`WIDTHS_AHEAD`].
pub(crate) fn outruns_reach<const N: usize>(bounds: Aabb<N>, travel: [f32; N]) -> bool {
    let (limit, longest) = limit_and_travel(bounds, travel);
    longest > limit
}

/// How far a box may reach ahead, and how far it travels along any axis.
#[inline(always)]
fn limit_and_travel<const N: usize>(Aabb { min, max }: Aabb<N>, travel: [f32; N]) -> (f32, f32) {
    let width = math::sub(max, min).into_iter().fold(0.0, greater);
    (WIDTHS_AHEAD * width, travel.map(f32::abs).into_iter().fold(0.0, greater))
}
