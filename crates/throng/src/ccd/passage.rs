//! When two things that move and turn first touch, for swept triggers.

use throng_exec::{Workers, greater, lesser};
use throng_pairs::Aabb;

use super::{
    path::{Path, Starts},
    time_of_impact::{Corridor, MovingShape},
};
use crate::{
    base::Floats,
    geometry::{CastHit, Closest, Convex, Geometry, Search},
    math::{
        self, dot,
        vector64::{Point, add_scaled, between, length, to_f32, to_f64},
    },
    state::{Bodies, ColliderProxy, SolverSet, State},
};

/// A blade that skims something takes this many iterations, and is then taken to have missed it.
const MAX_ITERATIONS: usize = 256;

/// The paths that the bodies took through a step. Each moved in a straight line, and turned at a constant
/// rate.
#[derive(Default)]
pub(crate) struct Passages<const N: usize, D: Geometry<N>> {
    starts: Starts<N, D>,
    pub dt: f32,
}

/// A convex shape on its path.
struct Passer<H, const N: usize, A> {
    hull_at: H,
    travel: Point<N>,
    turn: A,
    swing_radius: f64,
}

impl<const N: usize, D: Geometry<N>> Passages<N, D> {
    /// Call before anything moves.
    pub fn note_starts(&mut self, workers: Workers, bodies: &Bodies<N, D>, dt: f32) {
        self.starts.note(workers, bodies);
        self.dt = dt;
    }

    /// A bound on how far its body's turning has taken any point of the collider in a moving row from where
    /// it would be if it had only moved in a straight line. `bounds` are its present ones.
    #[inline]
    pub fn swing(&self, state: &State<N, D>, row: usize, bounds: &Aabb<N>) -> f32 {
        let body = state.bodies.view(state.colliders.owners[row]);
        let (first, lane) = self.starts.of(body.row);
        let (rotation, center) = (body.pose().rotation, body.cold.center.get(lane));
        let is_round =
            state.colliders.proxies[row].has(ColliderProxy::<N>::CENTERED_BALL) && center == [0.0; N];
        let spin = first.angular_velocity.get(lane);
        if is_round || rotation == first.rotation.get(lane) && spin == Floats::ZERO {
            return 0.0;
        }
        // Up to two radians, the angle is at most 2.3 times the chord between the two rotations.
        let chord = rotation.plus_scaled(first.rotation.get(lane), -1.0).length();
        let angle = lesser(greater(2.3 * chord, spin.length() * self.dt), 2.0);
        let pivot = body.pose().point(center);
        let farthest: [f32; N] = std::array::from_fn(|axis| {
            greater(bounds.max[axis] - pivot[axis], pivot[axis] - bounds.min[axis])
        });
        let offset = math::sub(state.colliders.shapes[row].offset.position, center);
        lesser(angle * (farthest.length() + offset.length()), f32::MAX)
    }

    fn shape<'a>(&self, state: &'a State<N, D>, row: usize) -> MovingShape<'a, N, D> {
        MovingShape::new(
            &state.colliders,
            row,
            self.path(&state.bodies, state.bodies.pool.row(state.colliders.owners[row])),
        )
    }

    fn path(&self, bodies: &Bodies<N, D>, row: usize) -> Path<N, D> {
        match bodies.sets.of(row) {
            SolverSet::Moving => Path::taken(bodies, &self.starts, row, false, f64::INFINITY, self.dt),
            _ => Path::at_rest(bodies, row),
        }
    }

    /// When the collider in the first row first touched that in the second, as a fraction of the step.
    pub fn first_touch(&self, state: &State<N, D>, rows: [usize; 2]) -> Option<CastHit<N>> {
        let [own, other] = rows.map(|row| self.shape(state, row));
        let mut first: Option<CastHit<N>> = None;
        own.for_each_piece(&other.corridor(), |own| {
            other.for_each_piece(&own.corridor(), |other| {
                first = advance(state, passer(own), passer(other), first).or(first);
            });
        });
        first
    }

    /// The same for a ball that went from `start` by `travel`.
    pub fn first_touch_of_ball(
        &self,
        state: &State<N, D>,
        row: usize,
        start: D::Hull<'_>,
        travel: Point<N>,
    ) -> Option<CastHit<N>> {
        let (center, radius) = (start.origin(), start.radius());
        let mut first: Option<CastHit<N>> = None;
        self.shape(state, row).for_each_piece(
            &Corridor { start: start.bounds(), translation: to_f32(travel) },
            |own| {
                let hull_at = |time: f64| Convex::ball(add_scaled(center, travel, time), radius);
                let ball = Passer { hull_at, travel, turn: Floats::ZERO, swing_radius: 0.0 };
                first = advance(state, passer(own), ball, first).or(first);
            },
        );
        first
    }

    /// Takes the body in a moving row back to a `fraction` of the step, shifts it, and stops it.
    pub fn stop(&self, bodies: &mut Bodies<N, D>, row: usize, fraction: f64, shift: Point<N>) {
        let path = self.path(bodies, row);
        path.at(fraction).shifted(shift).give_to(bodies, row);
        bodies.set_velocities(row, [0.0; N], Floats::ZERO);
    }
}

fn passer<'a, 'b, const N: usize, D: Geometry<N>>(
    shape: &'b MovingShape<'a, N, D>,
) -> Passer<impl Fn(f64) -> D::Hull<'a> + 'b, N, D::Angular> {
    Passer {
        hull_at: |time| shape.hull_at(time),
        travel: shape.path.displacement(),
        turn: shape.path.turn,
        swing_radius: shape.swing_radius,
    }
}

/// Conservative advancement, as in `time_of_impact.rs`. It finds only a touch that comes before `first`.
fn advance<'a, const N: usize, D: Geometry<N>>(
    state: &State<N, D>,
    own: Passer<impl Fn(f64) -> D::Hull<'a>, N, D::Angular>,
    other: Passer<impl Fn(f64) -> D::Hull<'a>, N, D::Angular>,
    first: Option<CastHit<N>>,
) -> Option<CastHit<N>> {
    let (travel, rounding) = (between(other.travel, own.travel), f64::from(state.tolerances.rounding));
    let (mut time, mut hint) = (0.0, None);
    for _ in 0..MAX_ITERATIONS {
        if !first.map_or(time <= 1.0, |first| time < first.time) {
            break;
        }
        let (hull, target) = ((own.hull_at)(time), (other.hull_at)(time));
        let Closest { gap, normal, point } = hull.closest(&target, Search { hint, ..Search::THOROUGH });
        if gap <= 0.0 && time == 0.0 {
            return Some(target.initial_hit(hull.origin(), travel));
        }
        if gap <= rounding && time > 0.0 {
            return Some(CastHit { time, point: add_scaled(point, normal, -(hull.radius() + gap)), normal });
        }
        let arc =
            |turn: D::Angular, radius: f64| length(to_f64(D::angular_cross(turn, to_f32(normal)))) * radius;
        let speed =
            arc(own.turn, own.swing_radius) + arc(other.turn, other.swing_radius) - dot(travel, normal);
        if speed <= 0.0 {
            break;
        }
        (time, hint) = (time + gap / speed, Some(normal));
    }
    None
}
