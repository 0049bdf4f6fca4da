//! Editing tile maps, and keeping levels off dynamic bodies.

use throng_exec::ieee;

use super::{Collider, Dim, N, Shape, World};
use crate::{
    base::{ColliderId, Error, ShapeFault},
    geometry::{Frame, Geometry, Piece, PlacedLevel, Tiles},
    state::BodyKind,
};

impl Collider {
    /// A [`Shape::Tiles`].
    pub fn tiles(tiles: Tiles<N>) -> Self {
        Self::new(Shape::Tiles(tiles))
    }
}

/// # Tile maps
impl World {
    /// The map of a collider that is one, as it now is.
    pub fn tiles(&self, collider: ColliderId) -> Result<&Tiles<N>, Error> {
        if let Shape::Tiles(tiles) = self.shape(collider)? {
            Ok(tiles)
        } else {
            Err(ShapeFault::NotTiles.into())
        }
    }

    /// Makes one cell of a tile map solid or free. That wakes only the bodies near the cell, and takes a time
    /// that grows only with the logarithm of the map's width.
    pub fn set_tile(
        &mut self,
        collider: ColliderId,
        cell: impl Into<[i32; N]>,
        solid: bool,
    ) -> Result<(), Error> {
        let cell = cell.into();
        ieee(|| {
            let tiles = self.tiles(collider)?;
            if tiles.contains(Tiles::checked(cell)?) == solid {
                return Ok(());
            }
            let (colliders, slot) = (&self.state.colliders, collider.0.slot);
            let pose = self
                .state
                .bodies
                .pose(colliders.pool[slot].body)
                .then(colliders.shapes[colliders.pool.row(slot)].offset);
            let level = PlacedLevel::<N, Dim>::new(tiles, Frame::new(pose));
            let bounds = level.world_bounds(Piece::Cell { cell, size: tiles.size() }.bounds());
            self.state.edit_collider_within(slot, bounds, |shape| {
                if let Shape::Tiles(tiles) = shape {
                    tiles.set(cell, solid).expect("it was checked");
                }
            });
            Ok(())
        })
    }
}

/// Checks that a body of this `kind` can have a `shape`.
pub(super) fn check_fit(kind: BodyKind, shape: &Shape) -> Result<(), Error> {
    if kind.has_mass() && Dim::level(shape).is_some() {
        Err(ShapeFault::LevelOnDynamicBody.into())
    } else {
        Ok(())
    }
}
