//! What the general methods need of each core shape: its support map, its faces, and its distance from a
//! point.

use std::array;

use throng_exec::{greater, lesser};

use super::{
    hull::{Core, Hull, Point},
    segment_cuboid::offset_from_cuboid,
    simplex::closest_on_triangle,
};
use crate::{
    geometry::{Face, face::MAX_CORNERS, facet_normal},
    math::{
        self, cross, dot,
        vector64::{add_scaled, between, length, negate, normalize, to_f64},
    },
};

/// The cosine and the sine of each twelfth of a turn. A round face is clipped as the polygon of these
/// corners, of which the first is its deepest point.
const RIM: [[f64; 2]; 12] = {
    const ROOT: f64 = 0.866_025_403_784_438_6;
    let cosines = [1.0, ROOT, 0.5, 0.0, -0.5, -ROOT, -1.0, -ROOT, -0.5, 0.0, 0.5, ROOT];
    let mut rim = [[0.0; 2]; 12];
    let mut index = 0;
    while index < 12 {
        rim[index] = [cosines[index], cosines[(index + 9) % 12]];
        index += 1;
    }
    rim
};

/// A round face that is tilted by less than this has no deepest point. Its corners then stay where they are.
const MIN_TILT: f64 = 2e-3;

impl Hull<'_> {
    /// How far the core reaches from its middle, to within a small factor.
    #[inline]
    pub(super) fn reach(&self) -> f64 {
        match self.core {
            Core::Polyhedron(polyhedron) => polyhedron.reach * self.half[0],
            Core::Triangle => {
                math::sum(between(self.axes[0], self.axes[1]).map(f64::abs))
                    + math::sum(between(self.axes[0], self.axes[2]).map(f64::abs))
            }
            _ => math::sum(self.half),
        }
    }

    #[inline]
    pub fn world_point(&self, local: Point) -> Point {
        math::add(self.center, math::from_basis(&self.axes, local))
    }

    /// One of a polyhedron's own vertices, in the world.
    #[inline]
    pub fn vertex(&self, local: [f32; 3]) -> Point {
        self.world_point(math::scale(to_f64(local), self.half[0]))
    }

    /// The core's farthest point along a unit `direction`.
    #[inline]
    pub(super) fn support_point(&self, direction: Point) -> Point {
        let local @ [x, y, z] = math::to_basis(&self.axes, direction);
        let [radius, height, _] = self.half;
        let on_rim = |y: f64| {
            let [x, z] = normalize([x, z]).map_or([0.0; 2], |outward| math::scale(outward, radius));
            [x, y, z]
        };
        self.world_point(match self.core {
            Core::Box => array::from_fn(|axis| towards(local[axis], self.half[axis])),
            Core::Cylinder => on_rim(towards(y, height)),
            Core::Cone if y * height > dot(on_rim(-height), local) => [0.0, height, 0.0],
            Core::Cone => on_rim(-height),
            Core::Polyhedron(polyhedron) => {
                return self.vertex(polyhedron.vertices[polyhedron.support(local)]);
            }
            Core::Triangle => return self.axes[if x >= y && x >= z { 0 } else { 1 + usize::from(z > y) }],
        })
    }

    /// See [`Convex::support_face`](crate::geometry::Convex::support_face).
    pub(super) fn find_face(&self, direction: Point, face: &mut Face<3>) {
        let local = math::to_basis(&self.axes, direction);
        match self.core {
            Core::Box if self.half == [0.0; 3] => face.set([0.0; 3], [self.center]),
            Core::Box if self.radius > 0.0 => {
                face.set(
                    [0.0; 3],
                    [-1.0, 1.0].map(|end| add_scaled(self.center, self.axes[0], end * self.half[0])),
                );
            }
            Core::Box => {
                let axis = (1..3)
                    .fold(0, |best, axis| if local[axis].abs() > local[best].abs() { axis } else { best });
                let normal = math::scale(self.axes[axis], towards(local[axis], 1.0));
                let middle = add_scaled(self.center, normal, self.half[axis]);
                let [u, v] = [1, 2]
                    .map(|step| math::scale(self.axes[(axis + step) % 3], self.half[(axis + step) % 3]));
                let signs = [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]];
                face.set(normal, signs.map(|[s, t]| add_scaled(add_scaled(middle, u, s), v, t)));
            }
            Core::Cylinder | Core::Cone => self.find_round_face(local, face),
            Core::Polyhedron(polyhedron) => {
                let vertex = polyhedron.support(local);
                let polygon = polyhedron.best_face(vertex, local);
                let corners = polyhedron.corners_of(polygon);
                let normal = math::from_basis(&self.axes, polygon.normal);
                let placed = |&corner: &u16| self.vertex(polyhedron.vertices[usize::from(corner)]);
                if corners.len() <= MAX_CORNERS {
                    return face.set(normal, corners.iter().map(placed));
                }
                // A face that loses some of its corners must keep the deepest.
                let stride = corners.len().div_ceil(MAX_CORNERS);
                let deepest = corners.iter().position(|&corner| usize::from(corner) == vertex);
                face.set(normal, corners[deepest.unwrap_or(0) % stride..].iter().step_by(stride).map(placed));
            }
            Core::Triangle => {
                let normal = normalize(facet_normal(&self.axes)).unwrap_or(direction);
                face.set(math::scale(normal, towards(dot(normal, direction), 1.0)), self.axes);
            }
        }
    }

    /// A cap, or the line along the side. The direction is in the shape's own frame.
    fn find_round_face(&self, [x, y, z]: Point, face: &mut Face<3>) {
        let [radius, height, _] = self.half;
        let tilt = length([x, z]);
        let [cos, sin] = if tilt > MIN_TILT { [x / tilt, z / tilt] } else { [1.0, 0.0] };
        let top_radius = if matches!(self.core, Core::Cone) { 0.0 } else { radius };
        let side = normalize([2.0 * height, radius - top_radius]).unwrap_or([1.0, 0.0]);
        if dot(side, [tilt, y]) > y.abs() || y > 0.0 && top_radius == 0.0 {
            let ends = [[radius, -height], [top_radius, height]];
            return face
                .set([0.0; 3], ends.map(|[radius, y]| self.world_point([radius * cos, y, radius * sin])));
        }
        let corner = |[c, s]: [f64; 2]| {
            [radius * (c * cos - s * sin), towards(y, height), radius * (c * sin + s * cos)]
        };
        face.set(
            math::scale(self.axes[1], towards(y, 1.0)),
            RIM.map(|angle| self.world_point(corner(angle))),
        );
    }

    /// Visits the outward normals of the core's faces, and of a curved side where that faces a `point`. A
    /// triangle's edges count as faces.
    pub(super) fn for_each_normal(&self, point: Point, visit: &mut dyn FnMut(Point)) {
        let mut both = |normal: Point| [normal, negate(normal)].into_iter().for_each(&mut *visit);
        match self.core {
            Core::Box => self.axes.into_iter().for_each(both),
            Core::Cylinder | Core::Cone => {
                both(self.axes[1]);
                let across = cross(cross(self.axes[1], between(self.center, point)), self.axes[1]);
                let slope =
                    if matches!(self.core, Core::Cone) { 0.5 * self.half[0] / self.half[1] } else { 0.0 };
                normalize(add_scaled(normalize(across).unwrap_or(self.axes[0]), self.axes[1], slope))
                    .map(visit);
            }
            Core::Polyhedron(polyhedron) => {
                polyhedron.faces.iter().for_each(|face| visit(math::from_basis(&self.axes, face.normal)));
            }
            Core::Triangle => {
                let Some(normal) = normalize(facet_normal(&self.axes)) else { return };
                both(normal);
                let edges = (0..3).map(|corner| between(self.axes[corner], self.axes[(corner + 1) % 3]));
                edges.filter_map(|edge| normalize(cross(edge, normal))).for_each(visit);
            }
        }
    }

    /// The distance from the core to a `point` outside it, and the normal towards that point, where those
    /// have a closed form.
    #[inline]
    pub(super) fn core_distance(&self, point: Point) -> Option<(f64, Point)> {
        let local = || math::to_basis(&self.axes, between(self.center, point));
        let offset = match self.core {
            Core::Polyhedron(_) => return None,
            Core::Triangle => negate(closest_on_triangle(self.axes.map(|corner| between(point, corner))).0),
            Core::Box => math::from_basis(&self.axes, offset_from_cuboid(local(), self.half)),
            Core::Cylinder | Core::Cone => {
                let [x, y, z] = local();
                let [across, along] = self.offset_from_profile([length([x, z]), y]);
                let [x, z] = normalize([x, z]).map_or([0.0; 2], |outward| math::scale(outward, across));
                math::from_basis(&self.axes, [x, along, z])
            }
        };
        let distance = length(offset);
        (distance > 0.0).then(|| (distance, math::scale(offset, 1.0 / distance)))
    }

    /// The vector to a point from a cylinder or a cone, both as a distance from the axis and a height.
    fn offset_from_profile(&self, [across, along]: [f64; 2]) -> [f64; 2] {
        let [radius, height, _] = self.half;
        let beyond_cap = [greater(across - radius, 0.0), along - lesser(greater(along, -height), height)];
        if matches!(self.core, Core::Cylinder) {
            return beyond_cap;
        }
        let (from_rim, side) = ([across - radius, along + height], [-radius, 2.0 * height]);
        let (t, outward) = (dot(from_rim, side) / dot(side, side), [side[1], -side[0]]);
        match t {
            _ if along < -height && across < radius => beyond_cap,
            _ if dot(from_rim, outward) <= 0.0 && along >= -height => [0.0; 2],
            ..0.0 => from_rim,
            1.0.. => between(side, from_rim),
            _ => math::scale(outward, dot(from_rim, outward) / dot(outward, outward)),
        }
    }

    /// The distance from a `point` to the farthest point of a core that is not a box.
    pub(super) fn farthest_distance(&self, point: Point) -> f64 {
        let [x, y, z] = math::to_basis(&self.axes, between(self.center, point));
        let [radius, height, _] = self.half;
        let distance = |corner: Point| length(between(point, corner));
        match self.core {
            Core::Polyhedron(polyhedron) => {
                let offsets =
                    polyhedron.vertices.iter().map(|&it| add_scaled([x, y, z], to_f64(it), -self.half[0]));
                offsets.map(|offset| dot(offset, offset)).fold(0.0, greater).sqrt()
            }
            Core::Triangle => self.axes.into_iter().map(distance).fold(0.0, greater),
            Core::Cone => greater(length([x, y - height, z]), length([length([x, z]) + radius, y + height])),
            _ => length([length([x, z]) + radius, y.abs() + height]),
        }
    }
}

/// `size`, with the sign of `direction`. Zero counts as positive, whatever its own sign.
#[inline]
fn towards(direction: f64, size: f64) -> f64 {
    if direction < 0.0 { -size } else { size }
}
