//! The positions and predicted motions of the colliders of eight pairs, gathered into SIMD lanes.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*, u32x8};
use throng_exec::LANES;

use super::{ManifoldKernels, NarrowInput, PairBlock};
use crate::{
    broad::WideMotion,
    math::{self, Lanes, vector64::to_f32, wide},
    state::{ColliderProxy, ContactStatus, Material, Overrides, WideProxy},
};

/// The multipliers, one for each axis, that hash two colliders' tags into a direction.
const HASH_FACTORS: [u32; 3] = [0x9E37_79B9, 0x85EB_CA6B, 0xC2B2_AE35];

/// A slab balances on a ball whose radius is more than the slab's half thickness. The margin leaves out the
/// balance that is too precarious to last.
const MIN_ROCKER_RADIUS: f32 = 1.25;

/// The colliders A, or the colliders B, of eight pairs.
pub(crate) struct WideCollider<S: Simd, const N: usize> {
    pub rows: [u32; LANES],
    /// The collider's origin in the world.
    pub origin: [f32x8<S>; N],
    /// The radius of a ball, or of another shape's rounded corners.
    pub radius: f32x8<S>,
    /// The proxy's slot and flags.
    tag: u32x8<S>,
    /// The bits of a [`BodyRef`](super::BodyRef).
    pub(super) body: u32x8<S>,
    /// How far the origin is predicted to move during the step.
    pub travel: [f32x8<S>; N],
    /// The vector from the body's centre of mass to the origin.
    pub anchor: [f32x8<S>; N],
    /// How much farther than the origin any point of the shape may move, through rotation.
    pub max_arc: f32x8<S>,
    /// See [`WideMotion::size`].
    pub(super) size: f32x8<S>,
}

impl<S: Simd, const N: usize> WideCollider<S, N> {
    #[inline(always)]
    fn gather<D: ManifoldKernels<N>>(simd: S, input: &NarrowInput<'_, N, D>, rows: [u32; LANES]) -> Self {
        let WideProxy { center, radius, tag } = WideProxy::gather(simd, input.solids.proxies, rows);
        let WideMotion { travel, anchor, max_arc, size, body_ref: body } =
            WideMotion::gather(simd, input.motions, rows);
        Self { rows, origin: center, radius: radius.abs(), tag, body, travel, anchor, max_arc, size }
    }

    /// Balls are the first kind of shape in both dimensions.
    #[inline(always)]
    pub(super) fn is_ball(&self) -> mask32x8<S> {
        (self.tag & ColliderProxy::<N>::KIND).simd_eq(0)
    }

    /// Whether this shape is dynamic, has a flat side, and is low enough to balance on the `other`'s curve.
    #[inline(always)]
    pub(super) fn may_rock_on(&self, other: &Self) -> mask32x8<S> {
        !self.is_ball() & other.radius.simd_gt(self.size * MIN_ROCKER_RADIUS)
    }

    #[inline(always)]
    pub(super) fn friction_and_restitution(&self, materials: &Overrides<Material>) -> [f32x8<S>; 2] {
        let simd = self.tag.simd;
        let slots = (self.tag & ColliderProxy::<N>::SLOT).to_array();
        if let Some(Material { friction, restitution }) = materials.uniform() {
            return wide::splat(simd, [friction, restitution]);
        }
        let mut frictions = [0.0_f32; LANES];
        let mut restitutions = [0.0_f32; LANES];
        for lane in 0..LANES {
            Material { friction: frictions[lane], restitution: restitutions[lane] } =
                materials.get(slots[lane]);
        }
        [f32x8::simd_from(simd, frictions), f32x8::simd_from(simd, restitutions)]
    }
}

/// Up to eight pairs, with their colliders in the order in which the kernel takes them.
pub(crate) struct WidePair<'a, S: Simd, const N: usize> {
    pub(super) block: &'a PairBlock,
    pub a: WideCollider<S, N>,
    pub b: WideCollider<S, N>,
    /// See [`WidePair::offset`].
    pub(super) offset: [f32x8<S>; N],
    /// Which pairs did not touch in the last step.
    pub(super) is_new: mask32x8<S>,
    /// The size of the smaller dynamic shape, and the lengths of [`Tolerances::for_size`] for that.
    ///
    /// [`Tolerances::for_size`]: crate::base::Tolerances::for_size
    pub(super) size: f32x8<S>,
    pub slop: f32x8<S>,
    pub(super) speculative_distance: f32x8<S>,
}

impl<'a, S: Simd, const N: usize> WidePair<'a, S, N> {
    #[inline(always)]
    pub fn gather<D: ManifoldKernels<N>>(
        simd: S,
        input: &NarrowInput<'_, N, D>,
        block: &'a PairBlock,
    ) -> Self {
        let a = WideCollider::gather(simd, input, block.rows[0]);
        let b = WideCollider::gather(simd, input, block.rows[1]);
        let touched = block.had_status(simd, ContactStatus::Touching)
            | block.had_status(simd, ContactStatus::Interpenetrating);

        // Far from the world's origin, the difference of two rounded positions is too coarse for a contact.
        let mut offset = math::sub(b.origin, a.origin);
        let is_far = wide::max_of(wide::abs(b.origin)).simd_gt(input.tolerances.far_distance);
        if is_far.any_true() {
            offset = wide::select(is_far, precise_offsets(input, block).load(simd), offset);
        }

        let size = wide::min(a.size, b.size);
        let [slop, speculative_distance] = input.tolerances.for_sizes(size);
        Self { block, a, b, offset, is_new: !touched, size, slop, speculative_distance }
    }

    /// The vector from A's origin to B's, at the start of the step.
    #[inline(always)]
    pub fn offset(&self) -> [f32x8<S>; N] {
        self.offset
    }

    /// How much that offset is predicted to change during the step.
    #[inline(always)]
    pub fn relative_travel(&self) -> [f32x8<S>; N] {
        math::sub(self.b.travel, self.a.travel)
    }

    /// The offset at a fraction `time` of the step.
    #[inline(always)]
    pub fn offset_at(&self, time: f32x8<S>) -> [f32x8<S>; N] {
        math::add(self.offset(), math::scale(self.relative_travel(), time))
    }

    /// The normal of two balls whose centres are `offset` apart.
    ///
    /// Balls with the same centre get a direction that is hashed from their tags. If all such pairs had the
    /// same normal, a crowd that was spawned at one point would shoot out in a line.
    #[inline(always)]
    pub fn normal_of_balls(&self, offset: [f32x8<S>; N]) -> [f32x8<S>; N] {
        let zero = [f32x8::splat(offset[0].simd, 0.0); N];
        let normal = wide::normalize_or(offset, zero);
        if math::dot(normal, normal).simd_eq(0.0).all_false() {
            return normal;
        }
        let mut direction = zero;
        for (component, factor) in direction.iter_mut().zip(HASH_FACTORS) {
            let hash = ((self.a.tag * factor) ^ self.b.tag) * factor;
            // The hash becomes a mantissa. Setting the lowest bit keeps the component from being zero.
            let from_one_to_two: f32x8<S> = ((hash >> 9) | 0x3F80_0001).bitcast();
            *component = from_one_to_two - 1.5;
        }
        wide::normalize_or(offset, wide::normalize_or(direction, zero))
    }
}

/// The vector from A's origin to B's in each lane, rounded only after the subtraction.
#[cold]
fn precise_offsets<const N: usize, D: ManifoldKernels<N>>(
    input: &NarrowInput<'_, N, D>,
    block: &PairBlock,
) -> Lanes<[f32; N]> {
    let mut offsets = Lanes::ZERO;
    for lane in 0..LANES {
        let [a, b] = block.rows.map(|rows| input.precise_origin(rows[lane]));
        offsets.set(lane, to_f32(math::sub(b, a)));
    }
    offsets
}
