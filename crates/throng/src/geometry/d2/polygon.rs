//! Convex polygons: checking the vertices that a user gave, and their mass properties.

use std::{array, fmt, sync::Arc};

use throng_exec::{greater, ieee, lesser};

use super::Quad;
use super::hull::cross;
use crate::{
    base::{
        Error, PolygonFault,
        check::{self, RESOLUTION},
    },
    geometry::MassProperties,
    math::{
        matrix,
        vector64::{between, length, to_f32, to_f64},
    },
};

pub(crate) const MAX_VERTICES: usize = 64;

/// A convex polygon. Clones share its memory.
#[derive(Clone, PartialEq)]
pub struct Polygon(Arc<PolygonData>);

/// The data is behind a thin pointer, which keeps every collider's shape small.
#[derive(PartialEq)]
struct PolygonData {
    vertices: Box<[[f32; 2]]>,
    quads: Box<[Quad]>,
    inner_ball: ([f32; 2], f32),
}

impl Polygon {
    /// Creates a polygon from 3 to 64 `vertices`, in clockwise or anticlockwise order.
    ///
    /// # Errors
    /// If the vertices do not make a convex polygon with an area, or a coordinate is beyond ±1e9.
    pub fn new(vertices: impl IntoIterator<Item = impl Into<[f32; 2]>>) -> Result<Self, Error> {
        ieee(|| Self::from_vec(vertices.into_iter().map(Into::into).collect()))
    }

    /// The vertices in anticlockwise order, without any that were collinear with their neighbours.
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
        let points: Vec<_> = vertices.iter().map(|&vertex| to_f64(vertex)).collect();
        let tolerance = f64::from(RESOLUTION) * points.iter().map(|&point| length(point)).fold(0.0, greater);
        if !is_anticlockwise(&points, tolerance).map_err(Error::InvalidPolygon)? {
            vertices.reverse();
        }
        while let Some(collinear) =
            (0..vertices.len()).find(|&index| protrusion(&vertices, index) <= tolerance)
        {
            vertices.remove(collinear);
            if vertices.len() < 3 {
                return Err(Error::InvalidPolygon(PolygonFault::Flat));
            }
        }
        let inner_ball = inner_ball(&vertices);
        let quads = vertices.chunks(4).chain([&vertices[vertices.len() - 1..]]).map(Quad::of).collect();
        Ok(Self(Arc::new(PolygonData { vertices: vertices.into(), quads, inner_ball })))
    }

    /// The vertices, four at a time. The last one repeats to fill its quad, and then one more quad.
    #[inline(always)]
    pub(crate) fn quads(&self) -> &[Quad] {
        &self.0.quads
    }

    /// The centroid, and its distance from the nearest edge.
    pub(crate) fn inner_ball(&self) -> ([f32; 2], f32) {
        self.0.inner_ball
    }

    pub(crate) fn mass_properties(&self) -> MassProperties<2> {
        mass_properties(self.vertices())
    }
}

fn inner_ball(vertices: &[[f32; 2]]) -> ([f32; 2], f32) {
    let centroid = mass_properties(vertices).center;
    let distances = (0..vertices.len()).map(|index| {
        let start = to_f64(vertices[index]);
        let edge = between(start, to_f64(vertices[(index + 1) % vertices.len()]));
        cross(edge, between(start, centroid)) / length(edge)
    });
    (to_f32(centroid), distances.fold(f64::MAX, lesser) as f32)
}

/// Sums a fan of triangles about the first vertex, at a density of 1. The second moments of a triangle are
/// `m / 12 Σ r rᵀ`, where `r` leads from its centroid to each corner.
fn mass_properties(vertices: &[[f32; 2]]) -> MassProperties<2> {
    let triangles = vertices[1..].windows(2).map(|edge| {
        let corners = [vertices[0], edge[0], edge[1]].map(to_f64);
        let mass = cross(between(corners[0], corners[1]), between(corners[0], corners[2])).abs() / 2.0;
        let center = array::from_fn(|axis| corners.iter().map(|corner| corner[axis]).sum::<f64>() / 3.0);
        let offsets = corners.map(|corner| between(center, corner));
        let second = matrix(|i, j| mass / 12.0 * offsets.iter().map(|r| r[i] * r[j]).sum::<f64>());
        MassProperties { mass, center, second }
    });
    triangles.fold(MassProperties::NONE, MassProperties::plus)
}

/// Returns whether a convex polygon winds anticlockwise, or why the `points` do not make one.
fn is_anticlockwise(points: &[[f64; 2]], tolerance: f64) -> Result<bool, PolygonFault> {
    let min_distance = greater(tolerance, check::MIN_LENGTH.into());
    for (index, &point) in points.iter().enumerate() {
        if points[..index].iter().any(|&earlier| length(between(earlier, point)) < min_distance) {
            return Err(PolygonFault::RepeatedVertex(index));
        }
    }
    // This gives the distance of each vertex to the left of the edge that begins at `start`.
    let offsets = |start: usize| {
        let edge = between(points[start], points[(start + 1) % points.len()]);
        points.iter().map(move |&point| cross(edge, between(points[start], point)) / length(edge))
    };
    if (0..points.len()).any(|start| offsets(start).all(|offset| offset.abs() <= tolerance)) {
        return Err(PolygonFault::Flat);
    }
    let doubled_areas =
        points[1..].windows(2).map(|edge| cross(between(points[0], edge[0]), between(points[0], edge[1])));
    let winding: f64 = if doubled_areas.sum::<f64>() > 0.0 { 1.0 } else { -1.0 };
    match (0..points.len()).find(|&start| offsets(start).any(|offset| offset * winding < -tolerance)) {
        Some(start) => Err(PolygonFault::NotConvex(start)),
        None => Ok(winding > 0.0),
    }
}

/// How far a vertex of an anticlockwise polygon stands out from the line between its neighbours.
fn protrusion(vertices: &[[f32; 2]], index: usize) -> f64 {
    let [previous, vertex, next] =
        [vertices.len() - 1, 0, 1].map(|step| to_f64(vertices[(index + step) % vertices.len()]));
    cross(between(previous, vertex), between(previous, next)) / length(between(previous, next))
}

impl fmt::Debug for Polygon {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.vertices()).finish()
    }
}
