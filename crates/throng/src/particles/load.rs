//! What its contacts do to a particle.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};

use super::records::Looks;
use crate::math::{self, wide};

/// The stiffness of friction, as a share of a contact's.
const GRIP: f32 = 0.5;

/// The sums over the contacts of eight particles.
pub(super) struct Load<S: Simd, const N: usize> {
    shove: [f32x8<S>; N],
    /// The last contact's shove, as a vector and a factor. It is added one contact late, when its division is done:
    /// instructions that wait for that fill the processor's queues.
    pending: ([f32x8<S>; N], f32x8<S>),
    pub contacts: f32x8<S>,
    /// The greatest shove of any one contact, over its distance.
    hardest: f32x8<S>,
    /// The shear that friction could not hold.
    slip: [f32x8<S>; N],
}

impl<S: Simd, const N: usize> Load<S, N> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let zero: f32x8<S> = f32x8::splat(simd, 0.0);
        Self { shove: [zero; N], pending: ([zero; N], zero), contacts: zero, hardest: zero, slip: [zero; N] }
    }

    /// Half the sum of each overlap over its give.
    #[inline(always)]
    pub fn shove(&self) -> [f32x8<S>; N] {
        math::add(self.shove, math::scale(self.pending.0, self.pending.1))
    }

    /// About the greatest shove of any one contact.
    #[inline(always)]
    pub fn hardest<const FRICTION: bool>(&self, size: f32x8<S>) -> f32x8<S> {
        (if FRICTION { self.hardest } else { wide::max(self.hardest, self.pending.1) }) * (size + size)
    }

    /// The two touch if their centres are within `reach`.
    #[inline(always)]
    pub fn add<const FRICTION: bool>(
        &mut self,
        own: &Looks<S, N>,
        other: &Looks<S, N>,
        reach: f32x8<S>,
        friction: f32,
    ) {
        self.shove = self.shove();
        if !FRICTION {
            self.hardest = wide::max(self.hardest, self.pending.1);
        }
        let (apart, one) = (math::sub(own.position, other.position), f32x8::splat(reach.simd, 1.0));
        let squared: f32x8<S> = math::dot(apart, apart);
        let (depth, give): (f32x8<S>, f32x8<S>) =
            (wide::max_zero(reach * reach - squared), own.give + other.give);
        // `depth / spread` is half the overlap over the distance, by a Padé approximant that needs no root. It
        // is within 2% up to an overlap of a fifth of the reach, and softer beyond.
        let spread: f32x8<S> = reach * reach + squared * 3.0;
        let touches: mask32x8<S> = depth.simd_gt(0.0);
        self.contacts += wide::masked(touches, one);
        if !FRICTION {
            self.pending = (apart, depth / (spread * give));
            return;
        }
        let (pressure, shear) = (depth / spread, math::sub(own.shear, other.shear));
        let along: f32x8<S> = wide::masked(squared.simd_gt(0.0), math::dot(shear, apart) / squared);
        let across: [f32x8<S>; N] = math::sub(shear, math::scale(apart, along));
        let limit: f32x8<S> =
            pressure * (2.0 * friction / GRIP) * (squared / math::dot(across, across)).sqrt();
        let held: f32x8<S> = wide::masked(touches, wide::min(limit, one));
        self.pending =
            (math::sub(math::scale(apart, pressure), math::scale(across, held * (0.5 * GRIP))), give.recip());
        self.hardest = wide::max(self.hardest, pressure * self.pending.1);
        self.slip = math::add(self.slip, math::scale(across, wide::masked(touches, one - held)));
    }

    /// A contact's spring is the difference of two shears, so no contact needs a memory of its own. Each side
    /// gives up half of what slips, on average over its contacts.
    #[inline(always)]
    pub fn shear_left(&self, own: &Looks<S, N>) -> [f32x8<S>; N] {
        let mut shear: [f32x8<S>; N] =
            math::sub(own.shear, math::scale(self.slip, (self.contacts * 2.0).recip()));
        for axis in 0..N {
            shear[axis] = wide::masked(self.contacts.simd_gt(0.0), wide::clamp_abs(shear[axis], own.size));
        }
        shear
    }
}
