//! Storing each shape that colliders share only once, and none that the base has.

use rustc_hash::FxHashMap;

use super::{
    super::{
        Dim, N, Shape,
        stored::{StoredShape, address},
    },
    State,
    read::refused,
    records::ShapeSource,
};
use crate::{
    base::InvalidState,
    geometry::{Geometry, Tiles},
};

/// The shape of the collider in a slot, if there is one.
pub(super) fn shape_in(state: &State, slot: u32) -> Option<&Shape> {
    let colliders = &state.colliders;
    colliders.pool.is_live(slot).then(|| &colliders.shapes[colliders.pool.row(slot)].shape)
}

/// Whether two shapes are alike to the solver too, which also sees how large a tile map has ever been.
pub(super) fn are_same(a: &Shape, b: &Shape) -> bool {
    let checksum = |shape: &Shape| Dim::level(shape).map(|level| level.checksum());
    address(a).is_some() && address(a) == address(b) || checksum(a) == checksum(b) && a == b
}

pub(super) struct ShapeWriter<'a> {
    base: Option<&'a State>,
    /// Where the reader finds each shared shape, by its address.
    known: FxHashMap<usize, ShapeSource>,
}

impl<'a> ShapeWriter<'a> {
    pub fn new(base: Option<&'a State>) -> Self {
        let mut known = FxHashMap::default();
        for (base, slot) in
            base.iter().flat_map(|&base| base.colliders.pool.live_slots().map(move |slot| (base, slot)))
        {
            if let Some(address) = shape_in(base, slot).and_then(address) {
                known.entry(address).or_insert(ShapeSource::OfBase(slot));
            }
        }
        Self { base, known }
    }

    /// Call it in order of slot.
    #[inline]
    pub fn source(&mut self, slot: u32, shape: &Shape) -> ShapeSource {
        let old = self.base.and_then(|base| shape_in(base, slot));
        if old.is_some_and(|old| are_same(old, shape)) {
            return ShapeSource::OfBase(slot);
        }
        if let Some(address) = address(shape) {
            if let Some(source) = self.known.get(&address) {
                return source.clone();
            }
            self.known.insert(address, ShapeSource::Shared(slot));
        }
        match (shape, old) {
            (Shape::Tiles(tiles), Some(Shape::Tiles(old))) if tiles.may_stem_from(old) => {
                ShapeSource::EditedTiles(tiles.changes_from(old))
            }
            (Shape::Tiles(tiles), _) => {
                let empty = Tiles::new(tiles.size(), [[0; N]; 0]).expect("a map has that size");
                ShapeSource::Tiles { size: tiles.size(), changes: tiles.changes_from(&empty) }
            }
            _ => ShapeSource::Own(StoredShape::of(shape)),
        }
    }
}

/// Builds the shape of the collider in a slot. `earlier` gives those of the lower slots.
pub(super) fn build<'a>(
    (slot, source): (u32, ShapeSource),
    earlier: impl Fn(u32) -> Option<&'a Shape>,
    base: Option<&State>,
) -> Result<Shape, InvalidState> {
    let of_base = |slot: u32| base.and_then(|base| shape_in(base, slot));
    let shape = match source {
        ShapeSource::Own(stored) => Some(stored.build().map_err(refused("collider", slot))?),
        ShapeSource::Shared(other) => earlier(other).cloned(),
        ShapeSource::OfBase(other) => of_base(other).cloned(),
        ShapeSource::Tiles { size, changes } => Tiles::new(size, [[0; N]; 0])
            .map_err(refused("collider", slot))?
            .changed(&changes)
            .map(Shape::Tiles),
        ShapeSource::EditedTiles(changes) => match of_base(slot) {
            Some(Shape::Tiles(old)) => old.changed(&changes).map(Shape::Tiles),
            _ => None,
        },
    };
    shape.ok_or_else(|| InvalidState(format!("the shape of collider {slot} is missing or malformed")))
}
