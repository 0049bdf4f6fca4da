//! The colliders as the narrow phase reads them: either a world's, or the exact solver's copy of one
//! island's.

use crate::{
    geometry::{Geometry, Placed},
    state::{ColliderProxy, Colliders, LocalShape, Material, Overrides, PairFilter, Roles, Surface, Tread},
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
    pub treads: &'a [Tread<N>],
}

impl<'a, const N: usize, D: Geometry<N>> Solids<'a, N, D> {
    pub fn of(colliders: &'a Colliders<N, D>) -> Self {
        let Colliders {
            shapes,
            proxies,
            oriented_shapes,
            pair_filters,
            owners,
            materials,
            surfaces,
            treads,
            ..
        } = colliders;
        Self { shapes, proxies, oriented_shapes, pair_filters, owners, materials, surfaces, treads }
    }

    /// The collider in a row, where it was last placed.
    pub fn placed(&self, row: usize) -> Placed<'a, N, D> {
        self.shapes[row].placed(&self.proxies[row], self.oriented_shapes.get(row))
    }

    pub fn surface(&self, row: u32) -> Surface<N> {
        self.surfaces.get(self.proxies[row as usize].slot())
    }

    /// Whether any contact may need more than its colliders' materials.
    #[inline(always)]
    pub fn has_surfaces(&self) -> bool {
        self.surfaces.uniform().is_none() || !self.treads.is_empty()
    }

    /// The tread of the collider in a row, if that is a character's.
    pub fn tread(&self, row: u32) -> Option<&Tread<N>> {
        if self.treads.is_empty() || !self.pair_filters[row as usize].filter.roles.has(Roles::CHARACTER) {
            return None;
        }
        let slot = self.proxies[row as usize].slot();
        self.treads.binary_search_by_key(&slot, |tread| tread.collider).ok().map(|index| &self.treads[index])
    }

    /// The same as [`Solids::placed`], but a level gives the box that holds it.
    pub fn hull(&self, row: usize) -> D::Hull<'a> {
        self.shapes[row].hull(&self.proxies[row], self.oriented_shapes.get(row))
    }
}
