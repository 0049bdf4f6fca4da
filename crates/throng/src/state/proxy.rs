//! The collider proxy: the record that every pair test reads. It is read at random, so its size is most of
//! what a pair costs.

use fearless_simd::{Simd, f32x8, prelude::*, u32x8};
use throng_exec::{LANES, transpose};
use throng_pairs::MAX_BOXES;

use crate::geometry::GENERAL;

/// Everything that is needed to test two balls and name their overlap. It takes 16 bytes in 2D.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct ColliderProxy<const N: usize> {
    /// The collider's origin in the world, where it was last placed.
    pub center: [f32; N],
    /// The radius of a ball. For any other shape, the negated radius of its corners, which is zero or less.
    pub radius: f32,
    /// The collider's slot in the low bits, then its kind of shape, then the flags.
    pub tag: u32,
}

const _: () = assert!(ColliderProxy::<2>::KIND < ColliderProxy::<2>::DISABLED);

impl<const N: usize> ColliderProxy<N> {
    pub const SLOT: u32 = MAX_BOXES as u32 - 1;
    /// The two bits from this one up hold the [kind of shape](crate::geometry::Geometry::shape_kind).
    const KIND_SHIFT: u32 = Self::SLOT.count_ones();
    pub const KIND: u32 = 3 << Self::KIND_SHIFT;
    /// The collider itself is disabled, whatever its body is.
    pub const DISABLED: u32 = 1 << 28;
    /// The collider is a ball on its body's origin.
    pub const CENTERED_BALL: u32 = 1 << 29;
    /// The collider is not a trigger.
    pub const SOLID: u32 = 1 << 30;
    /// The collider, of any shape, is on its body's origin.
    pub const CENTERED: u32 = 1 << 31;
    /// The bits that order the two sides of an overlap: a trigger comes first, and of two triggers the lower
    /// slot.
    pub const RANK: u32 = Self::SOLID | Self::SLOT;

    #[inline(always)]
    pub fn slot(&self) -> u32 {
        self.tag & Self::SLOT
    }

    #[inline(always)]
    pub fn is_ball(&self) -> bool {
        self.radius > 0.0
    }

    #[inline(always)]
    pub fn shape_kind(&self) -> usize {
        (self.tag >> Self::KIND_SHIFT & 3) as usize
    }

    #[inline(always)]
    pub fn is_general(&self) -> bool {
        self.shape_kind() == GENERAL
    }

    pub fn set_shape_kind(&mut self, shape_kind: usize) {
        self.tag = self.tag & !Self::KIND | (shape_kind as u32) << Self::KIND_SHIFT;
    }

    #[inline(always)]
    pub fn has(&self, flag: u32) -> bool {
        self.tag & flag != 0
    }

    pub fn set_flag(&mut self, flag: u32, on: bool) {
        self.tag = if on { self.tag | flag } else { self.tag & !flag };
    }

    /// The centre, the radius and the bits of the tag as floats, so that they load in one piece.
    #[inline(always)]
    #[expect(unsafe_code, reason = "no safe cast covers an array of generic length and what follows it")]
    fn words(&self) -> &[f32] {
        // SAFETY: with `repr(C)`, the `N + 2` four-byte fields lie end to end, and any bits are an `f32`.
        unsafe { std::slice::from_raw_parts(std::ptr::from_ref(self).cast(), N + 2) }
    }
}

/// The proxies of eight colliders.
pub(crate) struct WideProxy<S: Simd, const N: usize> {
    pub center: [f32x8<S>; N],
    pub radius: f32x8<S>,
    pub tag: u32x8<S>,
}

impl<S: Simd, const N: usize> WideProxy<S, N> {
    #[inline(always)]
    pub fn gather(simd: S, proxies: &[ColliderProxy<N>], rows: [u32; LANES]) -> Self {
        let mut records: [&[f32]; LANES] = [&[]; LANES];
        for lane in 0..LANES {
            records[lane] = proxies[rows[lane] as usize].words();
        }
        let head = transpose(simd, records, 0);
        let tail = transpose(simd, records, N - 2);
        let mut center = [head[0]; N];
        center.copy_from_slice(&head[..N]);
        Self { center, radius: head[N], tag: tail[3].to_bits() }
    }
}
