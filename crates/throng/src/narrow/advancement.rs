//! Conservative advancement: moving two shapes that are still apart on to where they will touch, if they do.
//!
//! The solver treats a contact as a plane. For shapes that are passing each other, the plane at the start of
//! the step lies across the path of a near miss, and is not the plane that a hit would meet. So the pair is
//! moved on to where it crosses its plane, and is measured again. With `d` as B's travel relative to A and
//! `t` as a fraction of the step, one iteration is
//!
//! ```text
//! t ← min(t + (s + target depth) / (-d·n), 1)
//! ```
//!
//! This is Newton's method on `s(t)`, which is convex, so it never steps past a hit. Rotation is ignored.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};

use super::WidePair;
use crate::math::{self, wide::min};

/// Most hits take one iteration. Near a graze, each iteration only halves the distance that remains.
pub(super) const MAX_ITERATIONS: usize = 16;

/// How deep a hit must go, as a fraction of the slop. A ball that rolls from one tile to the next goes less
/// deep than this into the next tile's corner.
pub(super) const TARGET_DEPTH: f32 = 0.1;

/// The normal and the signed distance of two shapes at one moment.
#[derive(Clone, Copy)]
pub(crate) struct Separation<S: Simd, const N: usize> {
    /// The unit vector from A to B.
    pub normal: [f32x8<S>; N],
    /// The distance along the normal, which is negative where the shapes overlap.
    pub distance: f32x8<S>,
    /// Whether only sharp corners or edges graze each other, as when a box slides from one tile to the next.
    /// Such a pair gets no contact.
    pub is_grazing: mask32x8<S>,
}

impl<S: Simd, const N: usize> Separation<S, N> {
    /// The separation of two shapes of which at least one is rounded, so that no sharp corners can graze.
    #[inline(always)]
    pub fn rounded(normal: [f32x8<S>; N], distance: f32x8<S>) -> Self {
        Self { normal, distance, is_grazing: mask32x8::splat(distance.simd, false) }
    }
}

/// A pair at the moment to which it was advanced. That is the start of the step if it was not advanced.
pub(crate) struct Advancement<S: Simd, const N: usize, T> {
    pub separation: Separation<S, N>,
    /// Whatever else the kernel computed at that moment.
    pub details: T,
    /// The moment, as a fraction of the step.
    pub time: f32x8<S>,
    /// B's position at that moment, in the frame in which it was given.
    pub position: [f32x8<S>; N],
    /// How far the pair has closed along the normal by then, `-t d·n`. Adding this to a separation at that
    /// moment gives the separation at the start of the step, which the solver needs.
    pub advanced_distance: f32x8<S>,
    /// Whether the shapes pass each other without a hit, or only graze.
    pub misses: mask32x8<S>,
}

impl<S: Simd, const N: usize> WidePair<'_, S, N> {
    /// Holds A still, and moves B from `start` along `travel` until it hits A or cannot. Pairs that touched
    /// in the last step stay at `start`.
    ///
    /// The vectors may be in any one frame. `measure` is given B's position and its remaining travel.
    #[inline(always)]
    pub fn advance<T>(
        &self,
        start: [f32x8<S>; N],
        travel: [f32x8<S>; N],

        measure: impl Fn([f32x8<S>; N], [f32x8<S>; N]) -> (Separation<S, N>, T),
    ) -> Advancement<S, N, T> {
        let simd = start[0].simd;
        let depth = self.slop * TARGET_DEPTH;
        let one = f32x8::splat(simd, 1.0);
        let mut time = f32x8::splat(simd, 0.0);
        let mut is_advancing = self.is_new;
        let mut iteration = 0;
        loop {
            let position = math::add(start, math::scale(travel, time));
            let (separation, details) = measure(position, math::scale(travel, one - time));
            let Separation { normal, distance, is_grazing } = separation;
            let approach = -math::dot(travel, normal);
            let remaining_approach = approach * (one - time);
            let sideways = math::add(travel, math::scale(normal, approach));
            // A pair goes on if it has not yet hit, is closing, and will reach its plane within the step. One
            // that meets head-on need not, as its normal will not change.
            is_advancing &= distance.simd_gt(depth * -0.5)
                & remaining_approach.simd_gt(0.0)
                & (distance - remaining_approach).simd_lt(depth)
                & math::dot(sideways, sideways).simd_gt(depth * depth);
            if iteration == MAX_ITERATIONS || is_advancing.all_false() {
                let has_passed = time.simd_gt(0.0) & approach.simd_lt(0.0);
                return Advancement {
                    separation,
                    details,
                    time,
                    position,
                    advanced_distance: approach * time,
                    misses: is_grazing | has_passed,
                };
            }
            time = is_advancing.select(min(time + (distance + depth) / approach, one), time);
            iteration += 1;
        }
    }
}
