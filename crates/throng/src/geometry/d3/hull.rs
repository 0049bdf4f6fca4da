//! A convex 3D shape, placed in the world.
//!
//! A cuboid, a capsule and a ball are each a box with a radius: a capsule's box is a segment along its first
//! axis, and a ball's is a point. Two such shapes are measured here, and any other pair in `gjk.rs`.

use std::array;

use throng_pairs::Aabb;

use super::{OrientedShape, Polyhedron, Shape, cast, gjk, segment_cuboid};
use crate::{
    geometry::{CastHit, Closest, Convex, Face, Frame, Geometry, Search, convex::separation_along},
    math::{
        self, Dimension, Pose, cross,
        d3::D3,
        dot,
        vector64::{self, add_scaled, between, length, negate, normalize, to_f64},
    },
};

pub(super) type Point = vector64::Point<3>;

const WORLD_AXES: [Point; 3] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];

/// Edges that are closer to parallel than this give no axis that rounding has not spoiled.
const PARALLEL_SINE: f64 = 1e-6;

/// The kind of a hull's core, and what its `axes` and `half` mean for that.
#[derive(Clone, Copy)]
pub(crate) enum Core<'a> {
    Box,
    /// These two lie along the second axis, and fit the box.
    Cylinder,
    Cone,
    /// Each half extent is the factor by which it is scaled.
    Polyhedron(&'a Polyhedron),
    /// The axes are its corners, in the world.
    Triangle,
}

/// All points within `radius` of a core. Only a core that is a segment or a point has a radius.
#[derive(Clone, Copy)]
pub(crate) struct Hull<'a> {
    pub core: Core<'a>,
    /// The origin of the shape's own frame, which for a capsule may differ from the centre.
    origin: Point,
    pub center: Point,
    /// The core's unit axes, in the world's frame.
    pub axes: [Point; 3],
    /// The core's half extents along those axes.
    pub half: Point,
    pub radius: f64,
}

/// The closest points of two core shapes, A and B.
#[derive(Clone, Copy)]
pub(super) struct ClosestPoints {
    pub on_b: Point,
    /// The vector from B's closest point to A's.
    pub b_to_a: Point,
}

impl<'a> Convex<'a, 3, D3> for Hull<'a> {
    #[inline]
    fn ball(center: Point, radius: f64) -> Self {
        Self { core: Core::Box, origin: center, center, axes: WORLD_AXES, half: [0.0; 3], radius }
    }

    #[inline]
    fn new(shape: &'a Shape, pose: Pose<3, D3>) -> Self {
        let placed = Self { axes: D3::axes(pose.rotation), ..Self::point(to_f64(pose.position)) };
        match *shape {
            Shape::Ball { radius } => Self { radius: radius.into(), ..placed },
            Shape::Cuboid { half_extents } => Self { half: to_f64(half_extents), ..placed },
            Shape::Capsule { a, b, radius } => {
                let half_segment = math::scale(between(to_f64(a), to_f64(b)), 0.5);
                let [center, half_segment] = [math::add(to_f64(a), half_segment), half_segment]
                    .map(|local| math::from_basis(&placed.axes, local));
                Self::capsule(placed.origin, center, half_segment, radius.into())
            }
            Shape::Cylinder { half_height, radius } => {
                Self { core: Core::Cylinder, half: to_f64([radius, half_height, radius]), ..placed }
            }
            Shape::Cone { half_height, radius } => {
                Self { core: Core::Cone, half: to_f64([radius, half_height, radius]), ..placed }
            }
            Shape::Hull(ref hull) => Self { core: Core::Polyhedron(&hull.0), half: [1.0; 3], ..placed },
            Shape::Mesh(_) | Shape::HeightField(_) | Shape::Tiles(_) => {
                let local = Self::of_box(D3::level(shape).expect("it is a level").bounds());
                Self { center: placed.world_point(local.center), half: local.half, ..placed }
            }
        }
    }

    fn of_box(Aabb { min, max }: Aabb<3>) -> Self {
        let half = math::scale(between(to_f64(min), to_f64(max)), 0.5);
        Self { half, ..Self::point(math::add(to_f64(min), half)) }
    }

    #[inline]
    fn cuboid(Frame { origin, axes }: Frame<3>, half_extents: [f32; 3]) -> Self {
        Self { axes, half: to_f64(half_extents), ..Self::point(origin) }
    }

    #[inline]
    fn facet(corners @ [a, b, c]: [Point; 3]) -> Self {
        let center = math::scale(math::add(math::add(a, b), c), 1.0 / 3.0);
        Self { core: Core::Triangle, axes: corners, half: [1.0; 3], ..Self::point(center) }
    }

    #[inline]
    fn oriented(shape: &'a Shape, origin: [f32; 3], radius: f32, oriented: &OrientedShape) -> Self {
        let ball = Self::ball(to_f64(origin), radius.into());
        if radius > 0.0 {
            Self::capsule(ball.origin, to_f64(oriented.center()), to_f64(oriented.half()), ball.radius)
        } else {
            Self::new(shape, Pose { position: origin, rotation: oriented.rotation() })
        }
    }

    #[inline]
    fn moved(self, translation: Point, fraction: f64) -> Self {
        if let Core::Triangle = self.core {
            return Self::facet(self.axes.map(|corner| add_scaled(corner, translation, fraction)));
        }
        Self {
            origin: add_scaled(self.origin, translation, fraction),
            center: add_scaled(self.center, translation, fraction),
            ..self
        }
    }

    fn scaled_about(self, pivot: Point, factor: f64) -> Self {
        let scaled = |point: Point| add_scaled(pivot, between(pivot, point), factor);
        if let Core::Triangle = self.core {
            return Self::facet(self.axes.map(scaled));
        }
        let [origin, center] = [self.origin, self.center].map(scaled);
        Self { origin, center, half: math::scale(self.half, factor), radius: self.radius * factor, ..self }
    }

    fn origin(&self) -> Point {
        self.origin
    }

    #[inline]
    fn middle(&self) -> Point {
        match self.core {
            Core::Polyhedron(polyhedron) => self.vertex(polyhedron.inner_ball.0),
            _ => self.center,
        }
    }

    fn radius(&self) -> f64 {
        self.radius
    }

    #[inline]
    fn ball_center(&self) -> Option<Point> {
        (self.half == [0.0; 3]).then_some(self.center)
    }

    #[inline]
    fn core_support(&self, direction: Point) -> f64 {
        match self.core {
            Core::Box => dot(self.center, direction) + self.projected_radius(direction),
            Core::Polyhedron(polyhedron) => {
                dot(self.center, direction)
                    + self.half[0] * polyhedron.extent(math::to_basis(&self.axes, direction))
            }
            _ => dot(self.support_point(direction), direction),
        }
    }

    fn core_max_distance(&self, point: Point) -> f64 {
        if !self.is_box() {
            return self.farthest_distance(point);
        }
        let local = math::to_basis(&self.axes, between(self.center, point));
        length(math::add(local.map(f64::abs), self.half))
    }

    fn closest_point(&self, point: Point) -> (Point, f64) {
        if !self.is_box() {
            let Closest { gap, normal, .. } = gjk::closest(&Self::point(point), self, Search::THOROUGH);
            return if gap > 0.0 { (add_scaled(point, normal, -gap), gap) } else { (point, 0.0) };
        }
        let from_core = self.closest_to_segment(point, [0.0; 3]).b_to_a;
        let distance = length(from_core) - self.radius;
        if distance <= 0.0 {
            (point, 0.0)
        } else {
            (add_scaled(point, from_core, -distance / length(from_core)), distance)
        }
    }

    /// Rounded shapes are compared by the distance of their cores, and sharp ones by the separating axis
    /// test.
    #[inline]
    fn overlaps(&self, other: &Self) -> bool {
        if let (Some(point), Core::Polyhedron(polyhedron)) = (self.bare_point(), other.core) {
            return polyhedron.contains(other.unscaled(between(other.center, point)));
        }
        if !(self.is_box() && other.is_box()) {
            return gjk::overlap(self, other);
        }
        let radius_sum = self.radius + other.radius;
        if radius_sum > 0.0 {
            let offset = self.closest_points(other).b_to_a;
            return dot(offset, offset) <= radius_sum * radius_sum;
        }
        let offset = between(other.center, self.center);
        self.separating_axes(other)
            .all(|axis| dot(offset, axis).abs() <= self.projected_radius(axis) + other.projected_radius(axis))
    }

    fn separation(&self, other: &Self) -> (f64, Point) {
        if !(self.is_box() && other.is_box()) {
            let Closest { gap, normal, .. } = gjk::closest(self, other, Search::THOROUGH);
            return (gap, normal);
        }
        let radius_sum = self.radius + other.radius;
        if radius_sum > 0.0
            && let Some(apart) = separation_along(self.closest_points(other).b_to_a, radius_sum)
        {
            return apart;
        }
        let offset = between(other.center, self.center);
        let mut best = (f64::MIN, WORLD_AXES[1]);
        for axis in
            self.separating_axes(other).filter(|&axis| dot(axis, axis) > PARALLEL_SINE * PARALLEL_SINE)
        {
            let axis = math::scale(axis, if dot(offset, axis) < 0.0 { -1.0 } else { 1.0 } / length(axis));
            let gap = dot(offset, axis) - self.projected_radius(axis) - other.projected_radius(axis);
            if gap > best.0 {
                best = (gap, axis);
            }
        }
        (best.0 - radius_sum, best.1)
    }

    #[inline]
    fn closest(&self, other: &Self, search: Search<3>) -> Closest<3> {
        gjk::closest(self, other, search)
    }

    #[inline]
    fn rounded_ends(&self) -> Option<[Point; 2]> {
        (self.radius > 0.0)
            .then(|| [-1.0, 1.0].map(|end| add_scaled(self.center, self.axes[0], end * self.half[0])))
    }

    #[inline]
    fn distance_from_core(&self, point: Point) -> Option<(f64, Point)> {
        self.core_distance(point)
    }

    #[inline]
    fn support_face(&self, direction: Point, face: &mut Face<3>) {
        self.find_face(direction, face);
    }

    fn cast_from_outside(&self, translation: Point, max_time: f64, target: &Self) -> Option<CastHit<3>> {
        if let (Some(start), Core::Polyhedron(polyhedron)) = (self.bare_point(), target.core) {
            let ray = [between(target.center, start), translation].map(|vector| target.unscaled(vector));
            let (time, normal) = polyhedron.cast_ray(ray, max_time)?;
            let normal = math::from_basis(&target.axes, normal);
            Some(CastHit { time, point: add_scaled(start, translation, time), normal })
        } else if !(self.is_box() && target.is_box()) {
            gjk::cast(self, translation, max_time, target)
        } else if self.radius + target.radius > 0.0 {
            cast::cast_rounded(self, translation, max_time, target)
        } else {
            cast::cast_sharp(self, translation, max_time, target)
        }
    }
}

impl Hull<'_> {
    #[inline]
    fn is_box(&self) -> bool {
        matches!(self.core, Core::Box)
    }

    /// The shape, if it is only a point.
    #[inline]
    fn bare_point(&self) -> Option<Point> {
        self.ball_center().filter(|_| self.radius == 0.0)
    }

    /// A `vector` in the frame and at the scale of a polyhedron's own vertices.
    #[inline]
    fn unscaled(&self, vector: Point) -> Point {
        math::scale(math::to_basis(&self.axes, vector), 1.0 / self.half[0])
    }

    /// The `center` is measured from the `origin`. Both it and the `half_segment` are along the world's axes.
    fn capsule(origin: Point, center: Point, half_segment: Point, radius: f64) -> Self {
        let first = normalize(half_segment).unwrap_or(WORLD_AXES[0]);
        let second = cross(first, WORLD_AXES[usize::from(first[0].abs() > 0.5)]);
        let second = math::scale(second, 1.0 / length(second));
        let axes = [first, second, cross(first, second)];
        Self {
            core: Core::Box,
            origin,
            center: math::add(origin, center),
            axes,
            half: [length(half_segment), 0.0, 0.0],
            radius,
        }
    }

    /// How far the core reaches from its centre along `direction`, times the length of `direction`.
    #[inline]
    pub(super) fn projected_radius(&self, direction: Point) -> f64 {
        dot(math::to_basis(&self.axes, direction).map(f64::abs), self.half)
    }

    /// The midpoint of each of the core's twelve edges, and the index of the axis that the edge runs along.
    pub fn edges(&self) -> impl Iterator<Item = (Point, usize)> {
        (0..12_usize).map(|edge| {
            let axis = edge / 4;
            let signs: [f64; 3] = [0.0, [-1.0, 1.0][edge % 2], [-1.0, 1.0][edge / 2 % 2]];
            let local = array::from_fn(|other| signs[(other + 3 - axis) % 3] * self.half[other]);
            (math::add(self.center, math::from_basis(&self.axes, local)), axis)
        })
    }

    /// The axes of the separating axis test, not normalised: the other core's three faces, this core's three,
    /// and the nine pairs of edges. If this core is a point, the first three are enough.
    #[inline]
    pub(super) fn separating_axes(&self, other: &Self) -> impl Iterator<Item = Point> {
        let count = if self.half == [0.0; 3] { 3 } else { 15 };
        (0..count).map(move |index: usize| match index {
            0..3 => other.axes[index],
            3..6 => self.axes[index - 3],
            _ => cross(self.axes[index % 3], other.axes[index / 3 - 2]),
        })
    }

    /// The closest points of this core, as A, and the `other`, as B. One of them must be a segment or a
    /// point.
    #[inline]
    pub(super) fn closest_points(&self, other: &Self) -> ClosestPoints {
        if self.half[1] + self.half[2] == 0.0 && (other.half != [0.0; 3] || self.half[0] == 0.0) {
            return other.closest_to_segment(self.center, math::scale(self.axes[0], self.half[0]));
        }
        self.closest_to_segment(other.center, math::scale(other.axes[0], other.half[0])).flipped()
    }

    /// The closest points of the segment `center ± half_segment`, as A, and this core, as B.
    #[inline]
    pub(super) fn closest_to_segment(&self, center: Point, half_segment: Point) -> ClosestPoints {
        let mut local_point = math::to_basis(&self.axes, between(self.center, center));
        let mut on_segment = center;
        if half_segment != [0.0; 3] {
            let local_half_segment = math::to_basis(&self.axes, half_segment);
            let t = if self.half[1] + self.half[2] == 0.0 {
                segment_cuboid::closest_fraction_to_segment(local_point, local_half_segment, self.half[0])
            } else {
                segment_cuboid::closest_fraction(local_point, local_half_segment, self.half)
            };
            local_point = add_scaled(local_point, local_half_segment, t);
            on_segment = add_scaled(center, half_segment, t);
        }
        let b_to_a = math::from_basis(&self.axes, segment_cuboid::offset_from_cuboid(local_point, self.half));
        ClosestPoints { on_b: math::sub(on_segment, b_to_a), b_to_a }
    }
}

impl ClosestPoints {
    /// The same points, with A and B exchanged.
    pub fn flipped(self) -> Self {
        Self { on_b: math::add(self.on_b, self.b_to_a), b_to_a: negate(self.b_to_a) }
    }
}
