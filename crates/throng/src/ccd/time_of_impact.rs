//! The time of impact of two shapes that move and turn, by conservative advancement (Mirtich, 1996).
//!
//! Shapes that have the separation `s` along a normal `n`, and that close along it at no more than the speed
//! `u`, cannot reach a target separation sooner than
//!
//! ```text
//! t ← t + (s - target) / u
//! ```
//!
//! The target may be negative, which lets a shape slide over a surface that it is slightly sunk into.

use throng_exec::{greater, lesser};
use throng_pairs::Aabb;

use super::path::{Path, Placement};
use crate::{
    base::Floats,
    broad::INNER_SCALE,
    geometry::{Convex, Frame, Geometry, Piece, PlacedLevel},
    math::{
        self, Pose, dot,
        vector64::{Point, add_scaled, between, length, negate, to_f32, to_f64},
    },
    state::{Colliders, LocalShape},
};

/// Shapes that only move in straight lines take a few iterations. One that turns takes up to a hundred for
/// each radian through which it skims the other.
const MAX_ITERATIONS: usize = 256;

/// A collider whose centre is within this fraction of its reach from the centre of mass is there but for
/// rounding.
const OFF_CENTER: f64 = 1e-3;

/// A direction that has been rotated in `f32` is off by less than this angle.
const ROUNDING: f64 = 1e-6;

/// A box that moves in a straight line, and holds a collider all along its path.
#[derive(Clone, Copy)]
pub(super) struct Corridor<const N: usize> {
    pub start: Aabb<N>,
    pub translation: [f32; N],
}

impl<const N: usize> Corridor<N> {
    pub fn bounds(&self) -> Aabb<N> {
        let Aabb { mut min, mut max } = self.start;
        for axis in 0..N {
            min[axis] = greater(min[axis] + lesser(self.translation[axis], 0.0), f32::MIN);
            max[axis] = lesser(max[axis] + greater(self.translation[axis], 0.0), f32::MAX);
        }
        Aabb { min, max }
    }

    /// Whether the two boxes may come within `gap` of each other at one and the same time.
    #[inline]
    pub fn may_meet(&self, other: &Self, gap: f32) -> bool {
        let (mut entry, mut exit) = (0.0, 1.0);
        for axis in 0..N {
            let [own, theirs] = [self.translation[axis], other.translation[axis]];
            let gap = gap + 4.0 * f32::EPSILON * (own.abs() + theirs.abs());
            let speed = own - theirs;
            let low = other.start.min[axis] - self.start.max[axis] - gap;
            let high = other.start.max[axis] - self.start.min[axis] + gap;
            let [near, far] = if speed < 0.0 { [-high, -low] } else { [low, high] };
            // `greater` and `lesser` pass over the NaN that a speed of zero may give.
            (entry, exit) = (greater(near / speed.abs(), entry), lesser(far / speed.abs(), exit));
        }
        entry <= exit
    }
}

impl<const N: usize> Default for Corridor<N> {
    fn default() -> Self {
        Self { start: Aabb::default(), translation: [0.0; N] }
    }
}

/// A collider on its body's path.
#[derive(Clone, Copy)]
pub(super) struct MovingShape<'a, const N: usize, D: Geometry<N>> {
    pub row: usize,
    pub local: &'a LocalShape<N, D>,
    /// If the collider is a level, the piece that is meant. Without one, the box that holds it is.
    piece: Option<Piece<N>>,
    pub path: Path<N, D>,
    /// The shape at the start of the path.
    hull: D::Hull<'a>,
    /// How far the shape's core reaches from the centre of mass, or zero if the body does not turn.
    pub swing_radius: f64,
    /// How far the shape reaches from the centre of mass.
    reach: f64,
    /// The factor by which the collider is scaled about its centre.
    scale: f64,
}

impl<'a, const N: usize, D: Geometry<N>> MovingShape<'a, N, D> {
    pub fn new(colliders: &'a Colliders<N, D>, row: usize, path: Path<N, D>) -> Self {
        Self::of_piece(row, &colliders.shapes[row], None, path)
    }

    fn of_piece(row: usize, local: &'a LocalShape<N, D>, piece: Option<Piece<N>>, path: Path<N, D>) -> Self {
        let hull = place(local, piece, path.local_center, path.start);
        let core_reach = hull.core_max_distance(path.start.center);
        let swing_radius = if path.turns() { core_reach } else { 0.0 };
        Self { row, local, piece, path, hull, swing_radius, reach: core_reach + hull.radius(), scale: 1.0 }
    }

    /// Visits the collider or, if it is a level, each of its pieces that may meet what is in a `corridor`.
    #[inline]
    pub fn for_each_piece(&self, corridor: &Corridor<N>, mut visit: impl FnMut(&Self)) {
        let Some(level) = D::level(&self.local.shape) else { return visit(self) };
        let level =
            PlacedLevel::<N, D>::new(level, frame_of(self.local, self.path.local_center, self.path.start));
        let start = D::Hull::of_box(corridor.start);
        let translation = between(self.path.displacement(), to_f64(corridor.translation));
        let reach =
            lesser(start.core_max_distance(self.path.start.center) + length(translation), self.swing_radius);
        let swing = reach * lesser(f64::from(self.path.turn.length()), 2.0);
        level.sweep(&start, swing, translation, 1.0, &mut |piece| {
            visit(&Self::of_piece(self.row, self.local, Some(piece), self.path));
            1.0
        });
    }

    pub fn is_piece(&self) -> bool {
        self.piece.is_some()
    }

    pub fn is_facet(&self) -> bool {
        matches!(self.piece, Some(Piece::Facet { .. }))
    }

    /// How far the shape's spin may take a point of it over the path.
    pub fn arc(&self) -> f64 {
        self.swing_radius * f64::from(self.path.turn.length())
    }

    /// The centre of the collider's inner ball, when its body is at `placement`.
    pub fn inner_center(&self, placement: Placement<N, D>) -> Point<N> {
        let in_body = self.local.offset.point(D::inner_ball(&self.local.shape).0);
        placement.shifted_in_own_frame(math::sub(in_body, self.path.local_center)).center
    }

    pub fn inner_radius(&self) -> f64 {
        match self.piece {
            Some(Piece::Cell { size, .. }) => 0.5 * f64::from(size.into_iter().fold(f32::MAX, lesser)),
            _ => D::inner_ball(&self.local.shape).1.into(),
        }
    }

    pub fn outer_radius(&self) -> f64 {
        self.hull.core_max_distance(self.inner_center(self.path.start)) + self.hull.radius()
    }

    /// The collider scaled about its centre. One that lies off the centre of mass goes round its arc if it
    /// `follows_arc`. Otherwise it moves as its centre does from end to end, with its final rotation all
    /// along.
    pub fn scaled(&self, scale: f64, follows_arc: bool) -> Self {
        let Path { start, end, bend, .. } = self.path;
        let [first, last] = [start, end].map(|placement| self.inner_center(placement));
        if follows_arc
            && self.path.turns()
            && length(between(start.center, first)) > OFF_CENTER * self.swing_radius
        {
            return Self { hull: shrunk::<N, D>(self.hull, first, scale), scale, ..*self };
        }
        let path = Path {
            start: Placement { center: first, ..end },
            end: Placement { center: last, ..end },
            turn: Floats::ZERO,
            bend: bend.map(|(time, _)| (time, self.inner_center(self.path.at(time)))),
            ..self.path
        };
        let hull = shrunk::<N, D>(self.hull_at(1.0), last, scale).moved(between(last, first), 1.0);
        Self { path, hull, swing_radius: 0.0, scale, ..*self }
    }

    #[inline]
    pub fn hull_at(&self, time: f64) -> D::Hull<'a> {
        if time == self.path.from {
            return self.hull;
        }
        if !self.path.turns() {
            return self.hull.moved(between(self.path.start.center, self.path.piece_at(time).0), 1.0);
        }
        let placement = self.path.at(time);
        let hull = place(self.local, self.piece, self.path.local_center, placement);
        if self.scale < 1.0 { shrunk::<N, D>(hull, self.inner_center(placement), self.scale) } else { hull }
    }

    pub fn corridor(&self) -> Corridor<N> {
        let (translation, bulge) = (self.path.displacement(), self.path.bulge());
        // No rotation takes a point farther than across its circle.
        let swing = self.swing_radius * lesser(f64::from(self.path.turn.length()), 2.0);
        let Aabb { mut min, mut max } = self.hull.bounds();
        for axis in 0..N {
            min[axis] = math::saturate(f64::from(min[axis]) + lesser(bulge[axis], 0.0) - swing);
            max[axis] = math::saturate(f64::from(max[axis]) + greater(bulge[axis], 0.0) + swing);
        }
        Corridor { start: Aabb { min, max }, translation: to_f32(translation) }
    }
}

fn shrunk<const N: usize, D: Geometry<N>>(hull: D::Hull<'_>, center: Point<N>, scale: f64) -> D::Hull<'_> {
    if scale > 0.0 { hull.scaled_about(center, scale) } else { Convex::point(center) }
}

fn origin_of<const N: usize, D: Geometry<N>>(
    local: &LocalShape<N, D>,
    local_center: [f32; N],
    placement: Placement<N, D>,
) -> Point<N> {
    placement.shifted_in_own_frame(math::sub(local.offset.position, local_center)).center
}

fn frame_of<const N: usize, D: Geometry<N>>(
    local: &LocalShape<N, D>,
    local_center: [f32; N],
    placement: Placement<N, D>,
) -> Frame<N> {
    Frame {
        origin: origin_of(local, local_center, placement),
        axes: D::axes(D::compose(placement.rotation, local.offset.rotation)),
    }
}

fn place<const N: usize, D: Geometry<N>>(
    local: &LocalShape<N, D>,
    piece: Option<Piece<N>>,
    local_center: [f32; N],
    placement: Placement<N, D>,
) -> D::Hull<'_> {
    if let Some(piece) = piece {
        return piece.hull::<D>(&frame_of(local, local_center, placement));
    }
    let (origin, rotation) = (origin_of(local, local_center, placement), placement.rotation);
    if let Some(radius) = D::ball_radius(&local.shape) {
        return Convex::ball(origin, radius.into());
    }
    let pose = Pose { position: [0.0; N], rotation: D::compose(rotation, local.offset.rotation) };
    D::Hull::new(&local.shape, pose).moved(origin, 1.0)
}

/// Two shapes at one moment.
#[derive(Clone, Copy)]
pub(super) struct Moment<const N: usize> {
    pub time: f64,
    pub separation: f64,
    /// The unit normal, from the second shape to the first.
    pub normal: Point<N>,
}

/// Two moving shapes. The second one's path must cover the whole step.
#[derive(Clone, Copy)]
pub(super) struct ShapePair<'a, 'b, const N: usize, D: Geometry<N>>(
    pub &'b MovingShape<'a, N, D>,
    pub &'b MovingShape<'a, N, D>,
);

impl<const N: usize, D: Geometry<N>> ShapePair<'_, '_, N, D> {
    pub fn start(self) -> Moment<N> {
        self.at(self.0.path.from)
    }

    fn at(self, time: f64) -> Moment<N> {
        let (separation, normal) = self.0.hull_at(time).separation(&self.1.hull_at(time));
        Moment { time, separation, normal }
    }

    /// The first centre of mass as seen from the second, at the corners of their relative path.
    fn relative_path(self) -> [Point<N>; 4] {
        let from = self.0.path.from;
        let [a, b] =
            [self.0, self.1].map(|shape| shape.path.bend.map_or(1.0, |(time, _)| greater(time, from)));
        let at = |time: f64| between(self.1.path.piece_at(time).0, self.0.path.piece_at(time).0);
        let last = between(self.1.path.end.center, self.0.path.end.center);
        let bend = |time: f64| if time < 1.0 { at(time) } else { last };
        [at(from), bend(lesser(a, b)), bend(greater(a, b)), last]
    }

    /// Whether the balls that hold the two shapes, however they turn, stay over `gap` apart.
    pub fn stays_clear(self, gap: f64) -> bool {
        let distance = self.0.reach + self.1.reach + gap;
        self.relative_path().array_windows().all(|&[start, end]| {
            let leg = between(start, end);
            // A leg of no length gives NaN, which `greater` turns into zero.
            let nearest = add_scaled(start, leg, lesser(greater(-dot(start, leg) / dot(leg, leg), 0.0), 1.0));
            dot(nearest, nearest) > distance * distance
        })
    }

    /// Lower bounds on the separation over the whole step, of the first shape and of its inner shape.
    ///
    /// They are heights above the plane that separates the shapes at the `start`, which is carried along with
    /// the second. If all points moved in straight lines in that shape's frame, the least height would be at
    /// one end of the step. A point whose acceleration is at most `a` leaves its line by at most `a / 8`.
    /// With `r` as the vector between the centres of mass, and `R` as the reach of A's core:
    ///
    /// ```text
    /// a ≤ θB² |r| + 2 θB |Δr| + (θA + θB)² R
    /// ```
    pub fn least_separations(self, start: Moment<N>) -> [f64; 2] {
        let Self(a, b) = self;
        let turned = |rotation: D::Rotation, vector: Point<N>| to_f64(D::rotate(rotation, to_f32(vector)));
        let down = negate(start.normal);
        let last_down = if b.path.turns() { turned(b.path.net_rotation(), down) } else { down };
        let own_down = turned(D::inverse_rotation(a.path.net_rotation()), last_down);

        // How far A reaches down from its inner centre, and the height of that, at each end of the step.
        let [first_center, last_center] = [a.path.start, a.path.end].map(|end| a.inner_center(end));
        let extent = |down: Point<N>| a.hull.core_support(down) + a.hull.radius() - dot(first_center, down);
        let [first_extent, last_extent] = [extent(down), extent(own_down)];
        let first_height = start.separation + first_extent;
        let last_height = first_height + dot(between(b.path.start.center, first_center), down)
            - dot(between(b.path.end.center, last_center), last_down);

        let [turn_a, turn_b] = [a, b].map(|shape| f64::from(shape.path.turn.length()));
        let (core_reach, arm) =
            (a.reach - a.hull.radius(), between(b.path.start.center, a.path.start.center));
        let mut sag = (0.125 * (turn_a + turn_b) * (turn_a + turn_b) + ROUNDING) * core_reach;
        let bulges = [a.path.bulge(), negate(b.path.bulge())];
        sag += greater(dot(bulges[0], down), 0.0) + greater(dot(bulges[1], down), 0.0);
        if b.path.turns() {
            let travel = length(between(b.path.displacement(), a.path.displacement()));
            sag += (0.125 * turn_b * turn_b + ROUNDING) * (length(arm) + travel)
                + turn_b * (0.25 * travel + length(bulges[0]) + length(bulges[1]));
        }

        // The inner shape may be swept with its final rotation all along.
        let inner_extent = greater(first_extent, last_extent + 2.0 * turn_b * core_reach);
        let scale = f64::from(INNER_SCALE);
        [
            lesser(start.separation, last_height - last_extent) - sag,
            lesser(first_height - scale * inner_extent, last_height - scale * last_extent) - sag,
        ]
    }

    /// Advances from `moment` until the separation is between `target` and `target + tolerance`, and shows
    /// `visit` each moment before that. Returns `None` if the step ends first. If the iterations run out,
    /// that counts as arriving, which is the safe side to err on.
    pub fn advance(
        self,
        mut moment: Moment<N>,
        target: f64,
        tolerance: f64,
        mut visit: impl FnMut(Moment<N>),
    ) -> Option<Moment<N>> {
        for _ in 0..MAX_ITERATIONS {
            if moment.separation <= target + tolerance {
                break;
            }
            visit(moment);
            let (speed, until) = self.max_closing_speed(moment);
            let arrival =
                if speed > 0.0 { moment.time + (moment.separation - target) / speed } else { until };
            let time = lesser(arrival, until);
            if time >= 1.0 {
                return None;
            }
            moment = self.at(time);
        }
        Some(moment)
    }

    /// A bound on how fast the separation can fall from `moment` on, and the time until which it holds.
    ///
    /// Along a fixed normal, shapes with the swing radii `R` close at no more than
    /// `-(vA - vB)·n + |ωA × n| RA + |ωB × n| RB`. That is far too much for a small shape near the hub of a
    /// long blade, or for one that rides on a turntable. In B's own frame, no point of A is faster than
    /// `|vA - vB - ωB × (cA - cB)| + |ωA - ωB| RA`, with `c` as the centres of mass, and the lesser bound
    /// holds.
    fn max_closing_speed(self, Moment { time, normal, .. }: Moment<N>) -> (f64, f64) {
        let Self(a, b) = self;
        let (center_a, velocity_a, until_a) = a.path.piece_at(time);
        let (center_b, velocity_b, until_b) = b.path.piece_at(time);
        let until = lesser(until_a, until_b);
        let velocity = between(velocity_b, velocity_a);
        let approach = -dot(velocity, normal);
        if !(a.path.turns() || b.path.turns()) {
            return (approach, until);
        }
        let [spin_a, spin_b] = [a, b].map(|shape| shape.path.turn_rate());
        let cross = |spin, vector| to_f64(D::angular_cross(spin, to_f32(vector)));
        let along_normal = approach
            + length(cross(spin_a, normal)) * a.swing_radius
            + length(cross(spin_b, normal)) * b.swing_radius;
        if !b.path.turns() {
            return (along_normal, until);
        }
        let in_frame = length(between(cross(spin_b, between(center_b, center_a)), velocity))
            + length(cross(spin_b, velocity)) * (until - time)
            + f64::from(spin_a.plus_scaled(spin_b, -1.0).length())
                * a.hull.core_max_distance(a.path.start.center);
        (lesser(in_frame, along_normal), until)
    }
}

#[cfg(all(test, feature = "d3"))]
mod tests {
    use std::array;

    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg32;

    use super::*;
    use crate::{
        geometry::d3::Shape,
        math::{Dimension, d3::D3},
    };

    fn vector(rng: &mut Pcg32, size: f32) -> [f32; 3] {
        array::from_fn(|_| size * rng.random_range(-1.0..1.0))
    }

    fn random_path(rng: &mut Pcg32) -> Path<3, D3> {
        let [pace, spin] = [0, 1].map(|_| [0.0, 0.05, 0.5, 2.0][rng.random_range(0..4)]);
        let (center, turn) = (to_f64(vector(rng, 2.0)), vector(rng, spin));
        let start = Placement { center, rotation: D3::rotation_by(vector(rng, 3.0)) };
        let end = Placement {
            center: math::add(center, to_f64(vector(rng, pace))),
            rotation: D3::compose(D3::rotation_by(turn), start.rotation),
        };
        let bend = (rng.random_range(0.1..0.9), math::add(center, to_f64(vector(rng, pace))));
        let (bend, local_center) = (rng.random::<bool>().then_some(bend), vector(rng, 0.3));
        Path { from: 0.0, start, end, turn, bend, local_center }
    }

    #[test]
    fn no_moment_of_a_path_is_below_its_least_separations() {
        let rng = &mut Pcg32::seed_from_u64(1);
        let mut tight = 0;
        for _ in 0..3000 {
            let locals = [0, 1].map(|_| LocalShape::<3, D3> {
                shape: match rng.random() {
                    true => Shape::Cuboid { half_extents: vector(rng, 1.0).map(|half| half.abs() + 0.01) },
                    false => Shape::Capsule { a: vector(rng, 1.0), b: vector(rng, 1.0), radius: 0.2 },
                },
                offset: Pose { position: vector(rng, 0.3), rotation: D3::rotation_by(vector(rng, 3.0)) },
            });
            let [a, b] =
                locals.each_ref().map(|local| MovingShape::of_piece(0, local, None, random_path(rng)));
            let start = ShapePair(&a, &b).start();
            let least_height = |a: &MovingShape<'_, 3, D3>| {
                let heights = (0..=32).map(|sample| f64::from(sample) / 32.0).map(|time| {
                    let turn = D3::rotation_by(b.path.turn.scaled(time as f32));
                    let normal = to_f64(D3::rotate(turn, to_f32(start.normal)));
                    let [a, b] = [a.hull_at(time), b.hull_at(time)];
                    -a.core_support(negate(normal)) - a.radius() - b.core_support(normal) - b.radius()
                });
                heights.fold(f64::MAX, lesser)
            };
            let [least, least_of_inner] = ShapePair(&a, &b).least_separations(start);
            assert!(least <= least_height(&a) + 1e-5);
            assert!(least_of_inner <= least_height(&a.scaled(INNER_SCALE.into(), true)) + 1e-5);
            tight += usize::from(least > least_height(&a) - 0.02);
        }
        assert!(tight > 300, "{tight}");
    }
}
