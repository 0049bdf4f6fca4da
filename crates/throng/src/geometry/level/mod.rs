//! *Levels*: the shapes that are made of many convex *pieces*. Those are the *facets* of a chain, a mesh or a
//! height field, which are segments or triangles, and the cells of a tile map.
//!
//! | File | Job |
//! |---|---|
//! | `facets.rs`, `height_field.rs`, `tiles.rs` | storing the pieces |
//! | `hierarchy.rs` | the bounding volume hierarchy of the first two |
//! | `way_out.rs` | leaving a tile map |
//! | `probe.rs` | what a search looks for |
//! | `piece.rs` | one piece, and its name |
//! | `placed.rs` | a level in the world, with its overlaps, casts and distances |

mod facets;
#[cfg(feature = "d3")]
mod height_field;
mod hierarchy;
mod piece;
mod placed;
mod probe;
mod tiles;
mod way_out;

use throng_pairs::Aabb;

#[cfg(feature = "d3")]
pub use self::height_field::HeightField;
#[cfg(feature = "snapshot-bytes")]
pub(crate) use self::tiles::TileChanges;
pub(crate) use self::{
    facets::{Facets, MAX_FACETS},
    piece::{PartId, Piece, facet_normal},
    placed::{PlacedLevel, Sight, ray_cast_facet},
    probe::Probe,
    way_out::WayOut,
};
pub use self::{piece::Part, tiles::Tiles};

/// Takes a piece that a search has found, and returns how far to look from then on. A negative number ends
/// the search.
pub(crate) type Visit<'a, const N: usize> = &'a mut dyn FnMut(Piece<N>) -> f32;

/// Everything is in the collider's frame.
pub(crate) trait Level<const N: usize>: Sync {
    fn bounds(&self) -> Aabb<N>;
    /// Visits at least the pieces that the `probe` reaches within `range`. Nearer ones tend to come first,
    /// and the order depends only on the pieces.
    fn search(&self, probe: &Probe<N>, range: f32, visit: Visit<'_, N>);
    /// The piece of a name that a search has given.
    fn piece(&self, part: Part<N>) -> Piece<N>;
    /// A hash of the pieces, which takes constant time.
    fn checksum(&self) -> u64;

    fn as_tiles(&self) -> Option<&Tiles<N>> {
        None
    }
}
