//! Telling when a shape that turns cannot reach another.
//!
//! The solver carries a point of contact along its tangent, so a fan would strike what lies outside its circle.
//! But whatever turns stays as far from its pivot, and as far along its axis. That often leaves a plane between the two.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use throng_exec::{LANES, greater, lesser};

use super::{ManifoldKernels, NarrowInput, WidePair};
use crate::{
    base::{Floats, Tolerances},
    geometry::Convex,
    math::{
        self, dot,
        vector64::{Point, between, length, negate, normalize, to_f32, to_f64},
        wide::max_zero,
    },
};

impl<S: Simd, const N: usize> WidePair<'_, S, N> {
    /// Those of the `lanes` whose `separation` the solver might see closed by turning, although it cannot close in the
    /// step. As in a forecast, only pairs that did not yet touch are asked.
    #[inline(always)]
    pub(super) fn out_of_reach<D: ManifoldKernels<N>>(
        &self,
        input: &NarrowInput<'_, N, D>,
        (normal, separation): ([f32x8<S>; N], f32x8<S>),
        lanes: u64,
    ) -> u64 {
        let (Self { a, b, .. }, Tolerances { slop, speculative_distance, .. }) = (self, input.tolerances);
        let open: u64 = lanes & (self.is_new & separation.simd_gt(slop)).to_bitmask();
        if open == 0 {
            return 0;
        }
        let (swing, closing): (f32x8<S>, f32x8<S>) = (a.swing + b.swing, -dot(self.travel(), normal));
        let approach: f32x8<S> = max_zero(dot(a.travel, normal)) + max_zero(-dot(b.travel, normal));
        // A swing is about the shape's own origin. If that lies off the pivot, its travel is turning too.
        let turning_decides: mask32x8<S> = swing.simd_gt(speculative_distance)
            & separation.simd_gt(approach + slop)
            | (dot(a.anchor, a.anchor) + dot(b.anchor, b.anchor))
                .simd_gt(speculative_distance * speculative_distance);
        let asked: u64 = open & (turning_decides & separation.simd_lt(closing + swing + slop)).to_bitmask();
        if asked == 0 { 0 } else { parted(input, [a.rows, b.rows], asked) }
    }
}

#[cold]
#[inline(never)]
fn parted<const N: usize, D: ManifoldKernels<N>>(
    input: &NarrowInput<'_, N, D>,
    rows: [[u32; LANES]; 2],
    lanes: u64,
) -> u64 {
    let is_parted = |&lane: &usize| -> bool {
        let [a, b]: [Orbit<'_, N, D>; 2] = rows.map(|rows| Orbit::of(input, rows[lane] as usize));
        let (speculative_distance, slop): (f64, f64) =
            (input.tolerances.speculative_distance.into(), input.tolerances.slop.into());
        a.arc() + b.arc() > speculative_distance && (a.clears(&b, slop) || b.clears(&a, slop))
    };
    (0..LANES).filter(|lane| lanes >> lane & 1 != 0).filter(is_parted).map(|lane| 1 << lane).sum()
}

/// A collider as it goes round its body's pivot for a step.
struct Orbit<'a, const N: usize, D: ManifoldKernels<N>> {
    hull: D::Hull<'a>,
    pivot: Point<N>,
    /// From there to its farthest point.
    radius: f64,
    /// That of the pivot.
    travel: Point<N>,
    turn: D::Angular,
}

impl<'a, const N: usize, D: ManifoldKernels<N>> Orbit<'a, N, D> {
    fn of(&NarrowInput { bodies, colliders, dt, .. }: &NarrowInput<'a, N, D>, row: usize) -> Self {
        let (body, hull): (u32, D::Hull<'a>) = (colliders.owners[row], colliders.hull(row));
        let ((hot, lane), (cold, _)) =
            (bodies.hot(bodies.pool.row(body)), bodies.cold(bodies.pool.row(body)));
        let pivot: Point<N> = to_f64(bodies.pose(body).point(cold.center.get(lane)));
        Self {
            hull,
            pivot,
            radius: hull.core_max_distance(pivot) + hull.radius(),
            travel: math::scale(to_f64(hot.velocity.get(lane)), f64::from(dt)),
            turn: cold.angular_velocity.get(lane).scaled(dt),
        }
    }

    /// The longest way that turning takes any part of it.
    fn arc(&self) -> f64 {
        self.radius * f64::from(self.turn.length())
    }

    /// No part of it gets farther along a direction by turning.
    fn reach(&self, along: Point<N>) -> f64 {
        let swing: f64 = self.radius * length(to_f64(D::angular_cross(self.turn, to_f32(along))));
        lesser(
            self.hull.core_support(along) + self.hull.radius() + swing,
            dot(self.pivot, along) + self.radius,
        )
    }

    /// Whether it turns, and stays a `separation` from the other: outside its circle, or in 3D above or below that.
    fn clears(&self, other: &Self, separation: f64) -> bool {
        let clears_along = |way: Point<N>| -> bool {
            normalize(way).is_some_and(|along| {
                // Either may be stopped by something else.
                let closing: f64 =
                    greater(dot(self.travel, along), 0.0) + greater(-dot(other.travel, along), 0.0);
                self.reach(along) + closing + separation < -other.reach(negate(along))
            })
        };
        let axis: Option<Point<N>> = <[f32; N]>::try_from(self.turn.floats()).ok().map(to_f64);
        self.turn != D::Angular::ZERO
            && (clears_along(between(self.pivot, other.hull.closest_point(self.pivot).0))
                || other.turn != D::Angular::ZERO && clears_along(between(self.pivot, other.pivot))
                || axis.is_some_and(|axis| clears_along(axis) || clears_along(negate(axis))))
    }
}
