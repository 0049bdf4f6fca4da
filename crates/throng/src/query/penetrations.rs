//! How deep a shape is in each collider that it overlaps.

use super::{Query, Target};
use crate::{
    geometry::{Convex, Geometry, Part, PartId, Placed, PlacedLevel, Skin},
    math::{
        dot,
        vector64::{Point, add_scaled, negate},
    },
};

/// A level's pieces are reported for at most this many directions.
const MAX_NORMALS: usize = 16;

#[derive(Clone, Copy)]
pub(crate) struct Depth<const N: usize> {
    pub target: Target,
    pub depth: f64,
    /// The point on the collider, and the unit normal out of it.
    pub point: Point<N>,
    pub normal: Point<N>,
}

impl<'a, const N: usize, D: Geometry<N>> Query<'a, N, D> {
    /// Reports the overlaps of a `shape` and its skin, in any order.
    pub fn penetrations(&self, shape: &D::Hull<'a>, skin: Skin, mut found: impl FnMut(Depth<N>)) {
        self.for_each_in(&shape.grown_bounds(skin.width), |slot, placed| {
            if let Placed::Level(level) = &placed
                && let Some(buried) = way_out_of_tiles(level, shape, slot)
            {
                return found(buried);
            }
            // Each way out of a level is a plane, and the pieces behind that are left with it. So only the
            // deepest of the rest is reported next, and no inner edge ever is.
            let mut planes = [([0.0; N], 0.0); MAX_NORMALS];
            for count in 0..MAX_NORMALS {
                let mut deepest: Option<(Depth<N>, f64)> = None;
                placed.for_each_near(shape, skin.width, |piece, part| {
                    let height = |normal: Point<N>| piece.core_support(normal) + piece.radius();
                    if planes[..count].iter().any(|&(normal, top)| height(normal) <= top + skin.tolerance) {
                        return;
                    }
                    let near = skin.measure::<N, D>(shape, piece, Some(shape.separation(piece).1));
                    if near.gap <= 0.0
                        && deepest.is_none_or(|(best, _)| (near.gap, part) < (-best.depth, best.target.1))
                    {
                        let depth = Depth {
                            target: (slot, part),
                            depth: 0.0 - near.gap,
                            point: near.point,
                            normal: near.normal,
                        };
                        deepest = Some((depth, height(near.normal)));
                    }
                });
                let Some((depth, top)) = deepest else { return };
                planes[count] = (depth.normal, top);
                found(depth);
            }
        });
    }
}

/// The way out by the nearest free side, for a shape whose middle is in a tile map.
fn way_out_of_tiles<const N: usize, D: Geometry<N>>(
    level: &PlacedLevel<'_, N, D>,
    shape: &D::Hull<'_>,
    slot: u32,
) -> Option<Depth<N>> {
    let (frame, middle) = (level.frame, shape.middle());
    let reach =
        |direction: Point<N>| shape.core_support(negate(direction)) + shape.radius() + dot(middle, direction);
    let tiles = level.level.as_tiles()?;
    let way = tiles.way_out(frame.local_point(middle), |axis, step| reach(frame.axis(axis, step.into())))?;
    let normal = frame.axis(way.axis, way.step.into());
    Some(Depth {
        target: (slot, PartId::new(Part::Cell(way.last))),
        depth: way.depth,
        point: add_scaled(middle, normal, way.depth - reach(normal)),
        normal,
    })
}
