//! The parts in which renderers draw the shapes that they do not know: levels, hulls, cylinders and cones.

use std::{array, f32::consts::TAU, fmt::Debug};

use glam::Vec3;
use throng::{d2, d3};

use crate::{sampling::rotated, vector::to_vec3};

/// The number of flat sides with which a cylinder or a cone is drawn.
const SIDES: u8 = 24;

/// One part of a shape, in the shape's frame.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the names say what the fields are")]
pub enum PartView {
    Segment([Vec3; 2]),
    Cell {
        center: Vec3,
        half_extents: Vec3,
    },
    Triangle {
        /// On a convex shape, they are anticlockwise from outside.
        corners: [Vec3; 3],
        /// Whether the edge from each corner to the next is outlined.
        edges: [bool; 3],
    },
}

/// A shape that is drawn in parts.
pub trait Parts: Debug {
    /// Calls `visit` with each part that may be seen.
    fn for_each_part(&self, visit: &mut dyn FnMut(PartView));

    /// Whether the shape is a chain, a mesh, a height field or a tile map.
    fn is_level(&self) -> bool;

    /// Whether the parts are triangles.
    fn is_triangles(&self) -> bool;
}

impl Parts for d2::Shape {
    fn for_each_part(&self, visit: &mut dyn FnMut(PartView)) {
        match self {
            Self::Chain(chain) => {
                let vertices = chain.vertices();
                let ends =
                    vertices.iter().zip(vertices[1..].iter().chain(chain.is_closed().then(|| &vertices[0])));
                ends.for_each(|(&a, &b)| visit(PartView::Segment([a, b].map(to_vec3))));
            }
            Self::Tiles(tiles) => visit_cells(tiles, visit),
            _ => unreachable!("any other shape is drawn whole"),
        }
    }

    fn is_level(&self) -> bool {
        true
    }

    fn is_triangles(&self) -> bool {
        false
    }
}

impl Parts for d3::Shape {
    fn for_each_part(&self, visit: &mut dyn FnMut(PartView)) {
        let facet = |corners: [[f32; 3]; 3]| PartView::Triangle {
            corners: corners.map(Vec3::from),
            edges: [true; 3],
        };
        match *self {
            Self::Cylinder { half_height, radius } => visit_frustum(half_height, [radius; 2], visit),
            Self::Cone { half_height, radius } => visit_frustum(half_height, [radius, 0.0], visit),
            Self::Hull(ref hull) => {
                for face in hull.faces() {
                    for last in 2..face.len() {
                        let corners =
                            [0, last - 1, last].map(|at| hull.vertices()[usize::from(face[at])].into());
                        visit(PartView::Triangle {
                            corners,
                            edges: [last == 2, true, last + 1 == face.len()],
                        });
                    }
                }
            }
            Self::Mesh(ref mesh) => {
                let corners = |indices: &[u32; 3]| indices.map(|index| mesh.vertices()[index as usize]);
                mesh.triangles().iter().map(corners).map(facet).for_each(visit);
            }
            Self::HeightField(ref field) => field.triangles().for_each(|(_, corners)| visit(facet(corners))),
            Self::Tiles(ref tiles) => visit_cells(tiles, visit),
            _ => unreachable!("any other shape is drawn whole"),
        }
    }

    fn is_level(&self) -> bool {
        matches!(self, Self::Mesh(_) | Self::HeightField(_) | Self::Tiles(_))
    }

    fn is_triangles(&self) -> bool {
        !matches!(self, Self::Tiles(_))
    }
}

fn visit_cells<const N: usize>(tiles: &d3::Tiles<N>, visit: &mut dyn FnMut(PartView)) {
    let size = to_vec3(tiles.size());
    for cell in tiles.cells().into_iter().filter(|&cell| N == 2 || !tiles.is_enclosed(cell)) {
        let center = to_vec3::<N>(array::from_fn(|axis| cell[axis] as f32 + 0.5)) * size;
        visit(PartView::Cell { center, half_extents: size / 2.0 });
    }
}

/// Visits a solid of revolution that has these `radii` at its bottom and its top. Only its rims are outlined.
fn visit_frustum(half_height: f32, radii: [f32; 2], visit: &mut dyn FnMut(PartView)) {
    let [bottom, top] = [-half_height, half_height].map(|y| Vec3::Y * y);
    for side in 0..SIDES {
        let [[a, b], [c, d]] = [side, side + 1].map(|corner| {
            let [x, z] = rotated([1.0, 0.0], TAU * f32::from(corner % SIDES) / f32::from(SIDES));
            [bottom + Vec3::new(x, 0.0, z) * radii[0], top + Vec3::new(x, 0.0, z) * radii[1]]
        });
        let triangles = [[c, a, b], [a, c, bottom], [b, d, c], [d, b, top]];
        for corners in triangles.into_iter().take(if radii[1] > 0.0 { 4 } else { 2 }) {
            visit(PartView::Triangle { corners, edges: [true, false, false] });
        }
    }
}
