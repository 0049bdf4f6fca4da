//! The overlap tests that each dimension provides. Two balls need none: `narrow` tests them itself.

use crate::{
    geometry::Geometry,
    state::{ColliderProxy, LocalShape},
};

/// Implemented in `d2.rs` and `d3.rs`. Each function takes up to 64 pairs, and returns a bit for each whose
/// shapes overlap.
pub(crate) trait OverlapKernels<const N: usize>: Geometry<N> {
    /// Tests pairs whose second shape is a ball, and whose first is not.
    fn overlap_with_balls(shapes: &[LocalShape<N, Self>], pairs: &[Candidate<N, Self>]) -> u64;
    /// Tests pairs in which neither shape is a ball.
    fn overlap(shapes: &[LocalShape<N, Self>], pairs: &[Candidate<N, Self>]) -> u64;
}

/// Two colliders to test, with what the test reads gathered beside them.
#[derive(Clone, Copy)]
pub(crate) struct Candidate<const N: usize, D: Geometry<N>> {
    pub rows: [u32; 2],
    pub proxies: [ColliderProxy<N>; 2],
    pub oriented_shapes: [D::OrientedShape; 2],
}

impl<const N: usize, D: Geometry<N>> Candidate<N, D> {
    #[inline(always)]
    pub(super) fn is_general(&self) -> bool {
        self.proxies[0].is_general() | self.proxies[1].is_general()
    }

    /// The general test, in `f64`, for shapes that have no fast path.
    #[inline(never)]
    pub(super) fn hulls_overlap(&self, shapes: &[LocalShape<N, D>]) -> bool {
        let [first, second] = [0, 1].map(|side| {
            shapes[self.rows[side] as usize].placed(&self.proxies[side], Some(&self.oriented_shapes[side]))
        });
        first.overlaps(&second)
    }
}

/// A bit for each item that passes.
#[inline(always)]
pub(super) fn bitmask<T>(items: &[T], mut passes: impl FnMut(&T) -> bool) -> u64 {
    items.iter().rev().fold(0, |bits: u64, item| bits << 1 | u64::from(passes(item)))
}
