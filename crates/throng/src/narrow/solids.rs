//! The colliders as the narrow phase reads them: either a world's, or the exact solver's copy of one
//! island's.

use crate::{
    geometry::{Geometry, Placed},
    state::{ColliderProxy, Colliders, LocalShape, Material, Overrides, PairFilter, Surface},
};

/// The slices are indexed by row.
#[derive(Clone, Copy)]
pub(crate) struct Solids<'a, const N: usize, D: Geometry<N>> {
    pub shapes: &'a [LocalShape<N, D>],
    pub proxies: &'a [ColliderProxy<N>],
    /// Empty in a world of balls.
    pub oriented_shapes: &'a [D::OrientedShape],
    pub pair_filters: &'a [PairFilter],
    /// The slot of each row's body.
    pub owners: &'a [u32],
    /// The materials, by the slots in the proxies.
    pub materials: &'a Overrides<Material>,
    pub surfaces: &'a Overrides<Surface<N>>,
}

impl<'a, const N: usize, D: Geometry<N>> Solids<'a, N, D> {
    pub fn of(colliders: &'a Colliders<N, D>) -> Self {
        let Colliders { shapes, proxies, oriented_shapes, pair_filters, owners, materials, surfaces, .. } =
            colliders;
        Self { shapes, proxies, oriented_shapes, pair_filters, owners, materials, surfaces }
    }

    /// The collider in a row, where it was last placed.
    pub fn placed(&self, row: usize) -> Placed<'a, N, D> {
        self.shapes[row].placed(&self.proxies[row], self.oriented_shapes.get(row))
    }

    pub fn surface(&self, row: u32) -> Surface<N> {
        self.surfaces.get(self.proxies[row as usize].slot())
    }

    /// The same as [`Solids::placed`], but a level gives the box that holds it.
    pub fn hull(&self, row: usize) -> D::Hull<'a> {
        self.shapes[row].hull(&self.proxies[row], self.oriented_shapes.get(row))
    }
}
