//! The segments of a chain, or the triangles of a mesh.
//!
//! Nothing here knows which facets are neighbours, and nothing that reads it needs to. So repeated vertices,
//! T-junctions and mixed winding make no difference.

use throng_exec::prefetch;
use throng_pairs::Aabb;

use super::{Level, Part, Piece, Probe, Visit, facet_normal, hierarchy::Hierarchy};
use crate::{
    base::{Error, ShapeFault, StateHasher, check},
    math::vector64::to_f64,
};

/// The most facets, and the most vertices, of a chain or a mesh.
pub(crate) const MAX_FACETS: usize = 1 << 24;

pub(crate) struct Facets<const N: usize> {
    /// These two are as the user gave them.
    pub vertices: Box<[[f32; N]]>,
    pub indices: Box<[[u32; N]]>,
    /// It leaves out the facets that have no length or no area.
    hierarchy: Hierarchy<N>,
    /// The corners of the hierarchy's items, in its order. A search would otherwise miss the cache twice for
    /// each.
    corners: Box<[[[f32; N]; N]]>,
    checksum: u64,
}

impl<const N: usize> Facets<N> {
    pub fn new(vertices: Vec<[f32; N]>, indices: Vec<[u32; N]>) -> Result<Self, Error> {
        check::count("vertices", vertices.len(), MAX_FACETS)?;
        check::count("triangles", indices.len(), MAX_FACETS)?;
        let mut hash = StateHasher::new(vertices.len() as u64);
        for (index, &vertex) in vertices.iter().enumerate() {
            hash.floats(check::offset("coordinate", vertex).map_err(Error::in_item("vertex", index))?);
        }
        for (triangle, corners) in indices.iter().enumerate() {
            if let Some(&index) = corners.iter().find(|&&index| index as usize >= vertices.len()) {
                return Err(ShapeFault::IndexOutOfRange { triangle, index, vertices: vertices.len() }.into());
            }
            hash.pair(corners[0], corners[1]);
            hash.word(corners[N - 1]);
        }
        let corners = |index: u32| indices[index as usize].map(|vertex| vertices[vertex as usize]);
        let proper =
            (0..indices.len() as u32).filter(|&index| facet_normal(&corners(index).map(to_f64)) != [0.0; N]);
        let hierarchy =
            Hierarchy::new(proper, |index| Piece::Facet { index, corners: corners(index) }.bounds()).ok_or(
                ShapeFault::Empty(if N == 2 { "segment with a length" } else { "triangle with an area" }),
            )?;
        let corners = hierarchy.items.iter().copied().map(corners).collect();
        Ok(Self {
            vertices: vertices.into(),
            indices: indices.into(),
            hierarchy,
            corners,
            checksum: hash.finish(),
        })
    }

    #[inline]
    fn facet(&self, index: u32) -> Piece<N> {
        Piece::Facet {
            index,
            corners: self.indices[index as usize].map(|vertex| self.vertices[vertex as usize]),
        }
    }
}

impl<const N: usize> PartialEq for Facets<N> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
            || self.checksum == other.checksum
                && self.vertices == other.vertices
                && self.indices == other.indices
    }
}

impl<const N: usize> Level<N> for Facets<N> {
    fn bounds(&self) -> Aabb<N> {
        self.hierarchy.bounds
    }

    fn search(&self, probe: &Probe<N>, range: f32, visit: Visit<'_, N>) {
        let foresee =
            |first: usize| [0, 2, 4, 5, 7].into_iter().for_each(|lane| prefetch(&self.corners, first + lane));
        self.hierarchy.search(probe, range, foresee, |place| {
            visit(Piece::Facet { index: self.hierarchy.items[place], corners: self.corners[place] })
        });
    }

    fn piece(&self, part: Part<N>) -> Piece<N> {
        let Part::Facet(index) = part else { unreachable!("a mesh has no cells") };
        self.facet(index)
    }

    fn checksum(&self) -> u64 {
        self.checksum
    }
}
