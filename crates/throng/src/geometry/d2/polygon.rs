//! Convex polygons.

use std::{array, fmt, sync::Arc};

use throng_exec::{greater, ieee, lesser};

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
pub struct Polygon(Arc<Vertices>);

/// Behind a thin pointer, which keeps every collider's shape small.
#[derive(PartialEq)]
struct Vertices {
    points: Box<[[f32; 2]]>,
    core: ([f32; 2], f32),
}

impl Polygon {
    /// The polygon through 3 to 64 `vertices`, in order, clockwise or anticlockwise.
    ///
    /// # Errors
    /// If they do not make a convex polygon with an area, or a coordinate is beyond ±1e9.
    pub fn new(vertices: impl IntoIterator<Item = impl Into<[f32; 2]>>) -> Result<Self, Error> {
        ieee(|| Self::from_vec(vertices.into_iter().map(Into::into).collect()))
    }

    /// The vertices, anticlockwise, less any that lie in a row with their neighbours.
    pub fn vertices(&self) -> &[[f32; 2]] {
        &self.0.points
    }

    fn from_vec(mut vertices: Vec<[f32; 2]>) -> Result<Self, Error> {
        if !(3..=MAX_VERTICES).contains(&vertices.len()) {
            return Err(Error::InvalidPolygon(PolygonFault::VertexCount(vertices.len())));
        }
        for (index, &vertex) in vertices.iter().enumerate() {
            check::offset("coordinate", vertex).map_err(Error::in_item("polygon vertex", index))?;
        }
        let points: Vec<[f64; 2]> = vertices.iter().map(|vertex| vertex.map(f64::from)).collect();
        let slack: f64 = f64::from(RESOLUTION) * points.iter().map(|&point| length(point)).fold(0.0, greater);
        if !is_anticlockwise(&points, slack).map_err(Error::InvalidPolygon)? {
            vertices.reverse();
        }
        while let Some(blunt) = (0..vertices.len()).find(|&index| height(&vertices, index) <= slack) {
            vertices.remove(blunt);
            if vertices.len() < 3 {
                return Err(Error::InvalidPolygon(PolygonFault::Flat));
            }
        }
        let center: [f64; 2] = mass_properties(&vertices).center;
        let clearance = |index: usize| -> f64 {
            let [start, end] = [index, (index + 1) % vertices.len()].map(|index| to_f64(vertices[index]));
            cross(between(start, end), between(start, center)) / length(between(start, end))
        };
        let core = (to_f32(center), (0..vertices.len()).map(clearance).fold(f64::MAX, lesser) as f32);
        Ok(Self(Arc::new(Vertices { points: vertices.into(), core })))
    }

    /// Its centroid, and how far that is from the nearest edge.
    pub(crate) fn core(&self) -> ([f32; 2], f32) {
        self.0.core
    }

    pub(crate) fn mass_properties(&self) -> MassProperties<2> {
        mass_properties(self.vertices())
    }
}

/// The sum over a fan of triangles.
fn mass_properties(vertices: &[[f32; 2]]) -> MassProperties<2> {
    let triangle = |edge: &[[f32; 2]]| -> MassProperties<2> {
        let corners: [[f64; 2]; 3] = [vertices[0], edge[0], edge[1]].map(|corner| corner.map(f64::from));
        let mass: f64 = cross(between(corners[0], corners[1]), between(corners[0], corners[2])).abs() / 2.0;
        let center: [f64; 2] =
            array::from_fn(|axis| corners.iter().map(|corner| corner[axis]).sum::<f64>() / 3.0);
        let anchors: [[f64; 2]; 3] = corners.map(|corner| between(center, corner));
        MassProperties {
            mass,
            center,
            second: matrix(|i, j| {
                mass / 12.0 * anchors.iter().map(|anchor| anchor[i] * anchor[j]).sum::<f64>()
            }),
        }
    };
    vertices[1..].windows(2).map(triangle).fold(MassProperties::NONE, MassProperties::plus)
}

/// Which way a convex polygon winds, or why it is not one.
fn is_anticlockwise(points: &[[f64; 2]], slack: f64) -> Result<bool, PolygonFault> {
    for (index, &point) in points.iter().enumerate() {
        if points[..index]
            .iter()
            .any(|&earlier| length(between(earlier, point)) < greater(slack, check::MIN_LENGTH.into()))
        {
            return Err(PolygonFault::RepeatedVertex(index));
        }
    }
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

/// How far a vertex of an anticlockwise outline stands out from the line between its neighbours.
fn height(vertices: &[[f32; 2]], index: usize) -> f64 {
    let [before, own, after] =
        [vertices.len() - 1, 0, 1].map(|step| vertices[(index + step) % vertices.len()].map(f64::from));
    cross(between(before, own), between(before, after)) / length(between(before, after))
}

impl fmt::Debug for Polygon {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.vertices()).finish()
    }
}
