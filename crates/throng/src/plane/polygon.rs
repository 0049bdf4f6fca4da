//! Convex polygons.

use std::{array, fmt, sync::Arc};

use throng_exec::{greater, lesser};
use throng_pairs::Aabb;

use super::Plane;
use crate::{
    Error, PolygonFault, check,
    dimension::Pose,
    mass::{Moments, matrix},
};

const MAX_VERTICES: usize = 64;

/// How far a vertex may stray outside an edge, as a share of the polygon's reach: the rounding of
/// vertices that were meant to lie in a row.
const TOLERANCE: f64 = 4.0 * f32::EPSILON as f64;

/// A convex polygon. Clones share its memory.
#[derive(Clone, PartialEq)]
pub struct Polygon(Arc<Outline>);

#[derive(PartialEq)]
struct Outline {
    vertices: Box<[[f32; 2]]>,
    edges: Box<[Edges]>,
}

/// Four edges side by side. An outline's last edge repeats to fill its last four.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Edges {
    /// Where each starts.
    pub x: [f32; 4],
    pub y: [f32; 4],
    /// Outward, of length 1.
    pub normal_x: [f32; 4],
    pub normal_y: [f32; 4],
    pub length: [f32; 4],
}

impl Edges {
    #[inline(always)]
    pub fn of_rectangle([x, y]: [f32; 2]) -> Self {
        Self {
            x: [-x, x, x, -x],
            y: [-y, -y, y, y],
            normal_x: [0.0, 1.0, 0.0, -1.0],
            normal_y: [-1.0, 0.0, 1.0, 0.0],
            length: [x + x, y + y, x + x, y + y],
        }
    }
}

impl Polygon {
    /// The polygon through 3 to 64 `vertices`, in order, clockwise or anticlockwise.
    ///
    /// # Errors
    /// If they do not make a convex polygon with an area, or a coordinate is beyond ±1e9.
    pub fn new(vertices: impl IntoIterator<Item = impl Into<[f32; 2]>>) -> Result<Self, Error> {
        Self::from_vec(vertices.into_iter().map(Into::into).collect())
    }

    /// The vertices, anticlockwise.
    pub fn vertices(&self) -> &[[f32; 2]] {
        &self.0.vertices
    }

    fn from_vec(mut vertices: Vec<[f32; 2]>) -> Result<Self, Error> {
        if !(3..=MAX_VERTICES).contains(&vertices.len()) {
            return Err(Error::InvalidPolygon(PolygonFault::VertexCount(vertices.len())));
        }
        for (index, &vertex) in vertices.iter().enumerate() {
            check::offset("coordinate", vertex).map_err(Error::in_item("polygon vertex", index))?;
        }
        let points: Vec<[f64; 2]> = vertices.iter().map(|vertex| vertex.map(f64::from)).collect();
        if !is_anticlockwise(&points).map_err(Error::InvalidPolygon)? {
            vertices.reverse();
        }
        let four = |first: usize| -> Edges {
            let starts: [usize; 4] = array::from_fn(|lane| (first + lane).min(vertices.len() - 1));
            let edges: [[f64; 2]; 4] = starts.map(|i| {
                between(vertices[i].map(f64::from), vertices[(i + 1) % vertices.len()].map(f64::from))
            });
            Edges {
                x: starts.map(|i| vertices[i][0]),
                y: starts.map(|i| vertices[i][1]),
                normal_x: edges.map(|edge| (edge[1] / length(edge)) as f32),
                normal_y: edges.map(|edge| (-edge[0] / length(edge)) as f32),
                length: edges.map(|edge| length(edge) as f32),
            }
        };
        let edges: Box<[Edges]> = (0..vertices.len()).step_by(4).map(four).collect();
        Ok(Self(Arc::new(Outline { vertices: vertices.into(), edges })))
    }

    #[inline(always)]
    pub(super) fn edges(&self) -> &[Edges] {
        &self.0.edges
    }

    #[inline]
    pub(super) fn bounds(&self, pose: Pose<2, Plane>) -> Aabb<2> {
        let mut bounds = Aabb { min: [f32::MAX; 2], max: [f32::MIN; 2] };
        for &vertex in self.vertices() {
            let point: [f32; 2] = pose.point(vertex);
            bounds.min = array::from_fn(|axis| lesser(bounds.min[axis], point[axis]));
            bounds.max = array::from_fn(|axis| greater(bounds.max[axis], point[axis]));
        }
        bounds
    }

    /// The sum over a fan of triangles.
    pub(super) fn moments(&self) -> Moments<2> {
        let triangle = |edge: &[[f32; 2]]| -> Moments<2> {
            let corners: [[f64; 2]; 3] =
                [self.vertices()[0], edge[0], edge[1]].map(|corner| corner.map(f64::from));
            let mass: f64 =
                cross(between(corners[0], corners[1]), between(corners[0], corners[2])).abs() / 2.0;
            let center: [f64; 2] =
                array::from_fn(|axis| corners.iter().map(|corner| corner[axis]).sum::<f64>() / 3.0);
            let arms: [[f64; 2]; 3] = corners.map(|corner| between(center, corner));
            Moments {
                mass,
                center,
                second: matrix(|i, j| mass / 12.0 * arms.iter().map(|arm| arm[i] * arm[j]).sum::<f64>()),
            }
        };
        self.vertices()[1..].windows(2).map(triangle).fold(Moments::NONE, Moments::plus)
    }
}

/// Which way a convex polygon winds, or why it is not one.
fn is_anticlockwise(points: &[[f64; 2]]) -> Result<bool, PolygonFault> {
    for (index, &point) in points.iter().enumerate() {
        if points[..index]
            .iter()
            .any(|&earlier| length(between(earlier, point)) < f64::from(check::MIN_LENGTH))
        {
            return Err(PolygonFault::RepeatedVertex(index));
        }
    }
    let slack: f64 = TOLERANCE * points.iter().map(|&point| length(point)).fold(0.0, greater);
    // How far each vertex is to the left of an edge.
    let offsets = |start: usize| {
        let edge: [f64; 2] = between(points[start], points[(start + 1) % points.len()]);
        points.iter().map(move |&point| cross(edge, between(points[start], point)) / length(edge))
    };
    if (0..points.len()).any(|start| offsets(start).all(|offset| offset.abs() <= slack)) {
        return Err(PolygonFault::Flat);
    }
    let fan =
        points[1..].windows(2).map(|edge| cross(between(points[0], edge[0]), between(points[0], edge[1])));
    let inward: f64 = if fan.sum::<f64>() > 0.0 { 1.0 } else { -1.0 };
    match (0..points.len()).find(|&start| offsets(start).any(|offset| offset * inward < -slack)) {
        Some(start) => Err(PolygonFault::NotConvex(start)),
        None => Ok(inward > 0.0),
    }
}

fn between(from: [f64; 2], to: [f64; 2]) -> [f64; 2] {
    [to[0] - from[0], to[1] - from[1]]
}

fn cross(a: [f64; 2], b: [f64; 2]) -> f64 {
    a[0] * b[1] - a[1] * b[0]
}

fn length([x, y]: [f64; 2]) -> f64 {
    (x * x + y * y).sqrt()
}

impl fmt::Debug for Polygon {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.vertices()).finish()
    }
}
