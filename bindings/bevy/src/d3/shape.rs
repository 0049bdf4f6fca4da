//! The engine's shape for a stretched 3D collider.

use std::f32::consts::TAU;

use bevy_math::{IVec3, Vec2, Vec3, Vec3Swizzles};

use super::{
    Collider,
    api::{Refusal, Stretch},
    engine::{ConvexHull, HeightField, Mesh, Shape, Tiles},
};

/// A round shape that is stretched unevenly becomes a hull with this many corners to a turn, which is within
/// 2% of its radius.
const CORNERS_PER_TURN: u8 = 24;

impl Collider {
    pub(super) fn shape(&self, stretch: &Stretch) -> Result<Shape, Refusal> {
        let moved = |point: &Vec3| stretch.apply(*point);
        let shape = match *self {
            Self::Capsule { radius, ends: [Vec3::ZERO, Vec3::ZERO] } => {
                Self::sphere(radius).shape(stretch)?
            }
            Self::Sphere { radius } => match stretch.even_factor(&[0, 1, 2]) {
                Some(factor) => Shape::Ball { radius: radius * factor },
                None => self.outlined(stretch, sphere(Vec3::ZERO, radius))?,
            },
            Self::Capsule { radius, ends: [a, b] } => match stretch.even_factor(&[0, 1, 2]) {
                Some(factor) => {
                    Shape::Capsule { a: moved(&a).into(), b: moved(&b).into(), radius: radius * factor }
                }
                None => self.outlined(stretch, sphere(a, radius).chain(sphere(b, radius)))?,
            },
            Self::Cuboid { size } => match stretch.factors() {
                Some(factors) => Shape::Cuboid { half_extents: (0.5 * size * factors.abs()).into() },
                None => {
                    let corner = |bits: i32| IVec3::new(bits & 1, bits >> 1 & 1, bits >> 2).as_vec3() - 0.5;
                    self.outlined(stretch, (0..8).map(|bits| corner(bits) * size))?
                }
            },
            Self::Cylinder { radius, height } => match stretch.even_factor(&[0, 2]) {
                Some(factor) => Shape::Cylinder {
                    half_height: 0.5 * height * stretch.0.y_axis.y.abs(),
                    radius: radius * factor,
                },
                None => {
                    self.outlined(stretch, ring(-0.5 * height, radius).chain(ring(0.5 * height, radius)))?
                }
            },
            Self::Cone { radius, height } => match stretch.even_factor(&[0, 2]) {
                Some(factor) if stretch.0.y_axis.y > 0.0 => {
                    Shape::Cone { half_height: 0.5 * height * stretch.0.y_axis.y, radius: radius * factor }
                }
                _ => self.outlined(stretch, ring(-0.5 * height, radius).chain([0.5 * height * Vec3::Y]))?,
            },
            Self::ConvexHull { ref points } => Shape::Hull(ConvexHull::new(points.iter().map(moved))?),
            Self::Trimesh { ref vertices, ref triangles } => {
                mesh(stretch, vertices.iter().copied(), triangles.iter().copied())?
            }
            Self::Heightfield { columns, ref heights, spacing } => {
                height_field(stretch, columns, heights, spacing)?
            }
            Self::Voxels { size, ref cells } => {
                let factors = stretch.factors().ok_or("voxels cannot be sheared")?;
                let mirrored = |&cell: &IVec3| IVec3::select(factors.cmplt(Vec3::ZERO), !cell, cell);
                Shape::Tiles(Tiles::new(size * factors.abs(), cells.iter().map(mirrored))?)
            }
        };
        Ok(shape)
    }

    /// The hull of a primitive's `outline`. That would hide a negative size, so the primitive is checked
    /// first.
    fn outlined(&self, stretch: &Stretch, outline: impl Iterator<Item = Vec3>) -> Result<Shape, Refusal> {
        self.shape(&Stretch::default())?.scaled(Vec3::ONE)?;
        Ok(Shape::Hull(ConvexHull::new(outline.map(|point| stretch.apply(point)))?))
    }
}

fn mesh(
    stretch: &Stretch,
    vertices: impl Iterator<Item = Vec3>,
    triangles: impl Iterator<Item = [u32; 3]>,
) -> Result<Shape, Refusal> {
    // A mirror would swap the triangles' fronts and backs.
    let is_mirrored = stretch.0.determinant() < 0.0;
    let triangles = triangles.map(|[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] });
    Ok(Shape::Mesh(Mesh::new(vertices.map(|vertex| stretch.apply(vertex)), triangles)?))
}

/// A field that is mirrored or sheared is no longer a grid along the axes, so it becomes a mesh.
fn height_field(stretch: &Stretch, columns: usize, heights: &[f32], spacing: Vec2) -> Result<Shape, Refusal> {
    if let Some(factors) = stretch.factors().filter(|factors| factors.cmpgt(Vec3::ZERO).all()) {
        let heights = heights.iter().map(|height| height * factors.y);
        return Ok(Shape::HeightField(HeightField::new(columns, heights, spacing * factors.xz())?));
    }
    HeightField::new(columns, heights.iter().copied(), spacing)?;
    let vertex = |(index, &height): (usize, &f32)| {
        Vec3::new((index % columns) as f32 * spacing.x, height, (index / columns) as f32 * spacing.y)
    };
    let (row, count) = (columns as u32, heights.len() as u32);
    let cells = (0..count - row).filter(|first| first % row != row - 1);
    let triangles = cells.flat_map(|at| [[at, at + row, at + 1], [at + 1, at + row, at + row + 1]]);
    mesh(stretch, heights.iter().enumerate().map(vertex), triangles)
}

fn turns(count: u8) -> impl Iterator<Item = (f32, f32)> {
    (0..count).map(|corner| libm::sincosf(TAU * f32::from(corner) / f32::from(CORNERS_PER_TURN)))
}

fn ring(height: f32, radius: f32) -> impl Iterator<Item = Vec3> {
    turns(CORNERS_PER_TURN).map(move |(sin, cos)| Vec3::new(radius * cos, height, radius * sin))
}

fn sphere(center: Vec3, radius: f32) -> impl Iterator<Item = Vec3> {
    let rings =
        turns(CORNERS_PER_TURN / 2).skip(1).flat_map(move |(sin, cos)| ring(radius * cos, radius * sin));
    rings.chain([radius * Vec3::Y, radius * Vec3::NEG_Y]).map(move |point| center + point)
}
