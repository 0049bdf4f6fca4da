//! Telling when a shape that turns cannot reach another.
//!
//! The solver carries a point of contact along its tangent, so a fan would strike what lies outside its circle.
//! But whatever turns stays as far from its pivot, and as far along its axis. That often leaves a plane between the two.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use throng_exec::{LANES, greater, lesser};

use super::{Eight, Scene};
use crate::{
    convex::{Convex, Point, between, direction, length, narrow, reversed, widen},
    dimension::Dimension,
    lanes::Floats,
    math::{self, dot},
    tolerances::Tolerances,
    wide::positive,
};

impl<S: Simd, const N: usize> Eight<'_, S, N> {
    /// Those of the `lanes` whose `gap` the solver might see closed by turning, although it cannot close in the
    /// step. As in a forecast, only pairs that did not yet touch are asked.
    #[inline(always)]
    pub(super) fn out_of_reach<D: Dimension<N>>(
        &self,
        scene: &Scene<'_, N, D>,
        (normal, gap): ([f32x8<S>; N], f32x8<S>),
        lanes: u64,
    ) -> u64 {
        let (Self { a, b, .. }, Tolerances { slop, margin, .. }) = (self, scene.tolerances);
        let open: u64 = lanes & (self.is_new & gap.simd_gt(slop)).to_bitmask();
        if open == 0 {
            return 0;
        }
        let (swing, closing): (f32x8<S>, f32x8<S>) = (a.swing + b.swing, -dot(self.travel(), normal));
        let approach: f32x8<S> = positive(dot(a.travel, normal)) + positive(-dot(b.travel, normal));
        // A swing is about the shape's own origin. If that lies off the pivot, its travel is turning too.
        let turning_decides: mask32x8<S> = swing.simd_gt(margin) & gap.simd_gt(approach + slop)
            | (dot(a.arm, a.arm) + dot(b.arm, b.arm)).simd_gt(margin * margin);
        let asked: u64 = open & (turning_decides & gap.simd_lt(closing + swing + slop)).to_bitmask();
        if asked == 0 { 0 } else { parted(scene, [a.rows, b.rows], asked) }
    }
}

#[cold]
#[inline(never)]
fn parted<const N: usize, D: Dimension<N>>(
    scene: &Scene<'_, N, D>,
    rows: [[u32; LANES]; 2],
    lanes: u64,
) -> u64 {
    let is_parted = |&lane: &usize| -> bool {
        let [a, b]: [Orbit<'_, N, D>; 2] = rows.map(|rows| Orbit::of(scene, rows[lane] as usize));
        let (margin, slop): (f64, f64) = (scene.tolerances.margin.into(), scene.tolerances.slop.into());
        a.arc() + b.arc() > margin && (a.clears(&b, slop) || b.clears(&a, slop))
    };
    (0..LANES).filter(|lane| lanes >> lane & 1 != 0).filter(is_parted).map(|lane| 1 << lane).sum()
}

/// A collider as it goes round its body's pivot for a step.
struct Orbit<'a, const N: usize, D: Dimension<N>> {
    hull: D::Hull<'a>,
    pivot: Point<N>,
    /// From there to its farthest point.
    radius: f64,
    /// That of the pivot.
    travel: Point<N>,
    turn: D::Spin,
}

impl<'a, const N: usize, D: Dimension<N>> Orbit<'a, N, D> {
    fn of(&Scene { bodies, colliders, dt, .. }: &Scene<'a, N, D>, row: usize) -> Self {
        let (body, hull): (u32, D::Hull<'a>) = (colliders.owners[row], colliders.hull(row));
        let ((course, lane), (pack, _)) =
            (bodies.course(bodies.pool.row(body)), bodies.pack(bodies.pool.row(body)));
        let pivot: Point<N> = widen(bodies.pose(body).point(pack.center.get(lane)));
        Self {
            hull,
            pivot,
            radius: hull.skeleton_span(pivot) + hull.radius(),
            travel: math::scale(widen(course.velocity.get(lane)), f64::from(dt)),
            turn: pack.spin.get(lane).scaled(dt),
        }
    }

    /// The longest way that turning takes any part of it.
    fn arc(&self) -> f64 {
        self.radius * f64::from(self.turn.length())
    }

    /// No part of it gets farther along a direction by turning.
    fn reach(&self, along: Point<N>) -> f64 {
        let swing: f64 = self.radius * length(widen(D::swirl(self.turn, narrow(along))));
        lesser(
            self.hull.skeleton_reach(along) + self.hull.radius() + swing,
            dot(self.pivot, along) + self.radius,
        )
    }

    /// Whether it turns, and stays a `gap` from the other: outside its circle, or in 3D above or below that.
    fn clears(&self, other: &Self, gap: f64) -> bool {
        let clears_along = |way: Point<N>| -> bool {
            direction(way).is_some_and(|along| {
                // Either may be stopped by something else.
                let closing: f64 =
                    greater(dot(self.travel, along), 0.0) + greater(-dot(other.travel, along), 0.0);
                self.reach(along) + closing + gap < -other.reach(reversed(along))
            })
        };
        let axis: Option<Point<N>> = <[f32; N]>::try_from(self.turn.floats()).ok().map(widen);
        self.turn != D::Spin::ZERO
            && (clears_along(between(self.pivot, other.hull.nearest(self.pivot).0))
                || other.turn != D::Spin::ZERO && clears_along(between(self.pivot, other.pivot))
                || axis.is_some_and(|axis| clears_along(axis) || clears_along(reversed(axis))))
    }
}
