//! The engine's shape for a stretched 2D collider.

use std::f32::consts::TAU;

use bevy_math::{IVec2, Vec2};

use super::{
    Collider,
    api::{Refusal, Stretch},
    engine::{Chain, Polygon, Shape, Tiles},
};

/// The engine's limit.
const MAX_CORNERS: usize = 64;

/// A round shape that is stretched unevenly becomes a polygon with this many corners to a turn, which is
/// within 0.5% of its radius.
const CORNERS_PER_TURN: u8 = 32;

impl Collider {
    pub(super) fn shape(&self, stretch: &Stretch) -> Result<Shape, Refusal> {
        let even = stretch.even_factor(&[0, 1]);
        let moved = |point: &Vec2| stretch.apply(*point);
        let shape = match (self, even) {
            (&Self::Capsule { radius, ends: [Vec2::ZERO, Vec2::ZERO] }, _) => {
                return Self::circle(radius).shape(stretch);
            }
            (Self::Circle { radius }, Some(factor)) => Shape::Ball { radius: radius * factor },
            (Self::Capsule { radius, ends: [a, b] }, Some(factor)) => {
                Shape::Capsule { a: moved(a).into(), b: moved(b).into(), radius: radius * factor }
            }
            (Self::Circle { radius }, None) => self.outlined(stretch, circle(Vec2::ZERO, *radius))?,
            (Self::Capsule { radius, ends }, None) => {
                self.outlined(stretch, ends.iter().flat_map(|&end| circle(end, *radius)))?
            }
            (Self::Rectangle { size }, _) => match stretch.factors() {
                Some(factors) => Shape::Cuboid { half_extents: (0.5 * size * factors.abs()).into() },
                None => {
                    let corners = [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]].map(Vec2::from);
                    self.outlined(stretch, corners.into_iter().map(|corner| corner * size))?
                }
            },
            (Self::Segment { ends: [a, b] }, _) => Shape::Segment { a: moved(a).into(), b: moved(b).into() },
            (Self::ConvexHull { points }, _) => hull(points.iter().map(moved).collect())?,
            (Self::Polyline { vertices, closed }, _) => {
                let mut vertices: Vec<Vec2> = vertices.iter().map(moved).collect();
                // A mirror would swap the segments' fronts and backs.
                if stretch.0.determinant() < 0.0 {
                    vertices.reverse();
                }
                Shape::Chain(if *closed { Chain::closed(vertices) } else { Chain::open(vertices) }?)
            }
            (Self::Voxels { size, cells }, _) => {
                let factors = stretch.factors().ok_or("a tile map cannot be sheared")?;
                let mirrored = |&cell: &IVec2| IVec2::select(factors.cmplt(Vec2::ZERO), !cell, cell);
                Shape::Tiles(Tiles::new(size * factors.abs(), cells.iter().map(mirrored))?)
            }
        };
        Ok(shape)
    }

    /// The hull of a primitive's `outline`. That would hide a negative size, so the primitive is checked
    /// first.
    fn outlined(&self, stretch: &Stretch, outline: impl Iterator<Item = Vec2>) -> Result<Shape, Refusal> {
        self.shape(&Stretch::default())?.scaled(Vec2::ONE)?;
        hull(outline.map(|point| stretch.apply(point)).collect())
    }
}

fn circle(center: Vec2, radius: f32) -> impl Iterator<Item = Vec2> {
    (0..CORNERS_PER_TURN).map(move |corner| {
        let (sin, cos) = libm::sincosf(TAU * f32::from(corner) / f32::from(CORNERS_PER_TURN));
        center + radius * Vec2::new(cos, sin)
    })
}

fn hull(points: Vec<Vec2>) -> Result<Shape, Refusal> {
    if !points.iter().all(|point| point.is_finite()) {
        return Err("a point is not finite".into());
    }
    Ok(Shape::Polygon(Polygon::new(thinned(corners_of_hull(points)))?))
}

/// Andrew's monotone chain. The corners are anticlockwise.
pub(super) fn corners_of_hull(mut points: Vec<Vec2>) -> Vec<Vec2> {
    points.sort_unstable_by(|a, b| (a.x + 0.0).total_cmp(&(b.x + 0.0)).then(a.y.total_cmp(&b.y)));
    let mut corners: Vec<Vec2> = Vec::new();
    for _side in ["lower", "upper"] {
        let start = corners.len();
        for &point in &points {
            while matches!(corners[start..], [.., a, b] if double_area(a, b, point) <= 0.0) {
                corners.pop();
            }
            corners.push(point);
        }
        corners.pop();
        points.reverse();
    }
    corners
}

/// Drops the corners that stand out the least, until the engine can take the rest. Each round drops up to
/// half of them, and no two neighbours.
fn thinned(mut corners: Vec<Vec2>) -> Vec<Vec2> {
    while corners.len() > MAX_CORNERS {
        let count = corners.len();
        let neighbours = |index: usize| [(index + count - 1) % count, (index + 1) % count];
        let area = |index: usize| {
            let [before, after] = neighbours(index);
            double_area(corners[before], corners[index], corners[after])
        };
        let mut order: Vec<usize> = (0..count).collect();
        order.sort_by(|&a, &b| area(a).total_cmp(&area(b)));
        let mut is_kept = vec![true; count];
        for &index in &order[..(count - MAX_CORNERS).min(count / 2)] {
            is_kept[index] = neighbours(index).iter().any(|&neighbour| !is_kept[neighbour]);
        }
        corners =
            corners.iter().zip(is_kept).filter_map(|(&corner, is_kept)| is_kept.then_some(corner)).collect();
    }
    corners
}

fn double_area(a: Vec2, b: Vec2, c: Vec2) -> f64 {
    (b.as_dvec2() - a.as_dvec2()).perp_dot(c.as_dvec2() - a.as_dvec2())
}
