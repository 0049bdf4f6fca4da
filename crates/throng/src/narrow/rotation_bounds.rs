//! Dropping the speculative contacts that a rotating shape cannot reach.
//!
//! The solver moves a contact point along its tangent and not round its circle, so a fan would strike things
//! that lie outside that circle. But a rotating point keeps its distance from the pivot, and its height along
//! the axis. Those two bounds often prove that a plane stays between the shapes for the whole step.

use fearless_simd::{Simd, f32x8, prelude::*};
use throng_exec::{LANES, greater, lesser};

use super::{ManifoldKernels, NarrowInput, WidePair};
use crate::{
    base::Floats,
    geometry::Convex,
    math::{
        self, dot,
        vector64::{Point, between, length, negate, normalize, to_f32, to_f64},
        wide::max_zero,
    },
    state::BodyView,
};

impl<S: Simd, const N: usize> WidePair<'_, S, N> {
    /// Returns those of the `lanes` whose shapes cannot touch during the step, although the solver might see
    /// rotation close their separation. As in advancement, only pairs that did not touch in the last step are
    /// considered. This wide part only picks the few lanes that need the scalar test.
    #[inline(always)]
    pub(super) fn stay_apart_while_rotating<D: ManifoldKernels<N>>(
        &self,
        input: &NarrowInput<'_, N, D>,
        normal: [f32x8<S>; N],
        separation: f32x8<S>,
        lanes: u64,
    ) -> u64 {
        let Self { ref a, ref b, slop, speculative_distance, .. } = *self;
        let separated = lanes & (self.is_new & separation.simd_gt(slop)).to_bitmask();
        if separated == 0 {
            return 0;
        }
        let max_arc = a.max_arc + b.max_arc;
        let approach = -dot(self.relative_travel(), normal);
        let max_approach = max_zero(dot(a.travel, normal)) + max_zero(-dot(b.travel, normal));
        let needs_rotation = max_arc.simd_gt(speculative_distance) & separation.simd_gt(max_approach + slop);
        // Swing is about the shape's own origin. If that is off the pivot, rotation is part of the travel
        // too.
        let is_off_pivot = (dot(a.anchor, a.anchor) + dot(b.anchor, b.anchor))
            .simd_gt(speculative_distance * speculative_distance);
        let may_close = separation.simd_lt(approach + max_arc + slop);
        let candidates = separated & ((needs_rotation | is_off_pivot) & may_close).to_bitmask();
        if candidates == 0 {
            0
        } else {
            lanes_that_stay_apart(input, [a.rows, b.rows], self.size.to_array(), candidates)
        }
    }
}

/// Tests the pairs of collider `rows` in the `lanes` one at a time, and returns those that stay apart.
#[cold]
#[inline(never)]
fn lanes_that_stay_apart<const N: usize, D: ManifoldKernels<N>>(
    input: &NarrowInput<'_, N, D>,
    rows: [[u32; LANES]; 2],
    sizes: [f32; LANES],
    lanes: u64,
) -> u64 {
    let stays_apart = |&lane: &usize| {
        let tolerances = input.tolerances.for_size(sizes[lane]);
        let [slop, speculative_distance] = to_f64([tolerances.slop, tolerances.speculative_distance]);
        let [a, b] = rows.map(|rows| RotatingShape::new(input, rows[lane] as usize));
        a.max_arc() + b.max_arc() > speculative_distance
            && (a.stays_clear(&b, slop) || b.stays_clear(&a, slop))
    };
    (0..LANES).filter(|lane| lanes >> lane & 1 != 0).filter(stays_apart).map(|lane| 1 << lane).sum()
}

/// A collider that rotates with its body for one step. Everything is in the world's frame.
struct RotatingShape<'a, const N: usize, D: ManifoldKernels<N>> {
    hull: D::Hull<'a>,
    /// The body's centre of mass.
    pivot: Point<N>,
    /// The distance from the pivot to the farthest point of the shape.
    radius: f64,
    /// How far the pivot moves, `v dt`.
    travel: Point<N>,
    /// How far the body rotates, `ω dt`.
    angle: D::Angular,
}

impl<'a, const N: usize, D: ManifoldKernels<N>> RotatingShape<'a, N, D> {
    fn new(&NarrowInput { solids, body, dt, .. }: &NarrowInput<'a, N, D>, row: usize) -> Self {
        let body = body(solids.owners[row]);
        let BodyView { hot, cold, .. } = body;
        let lane = body.lane();
        let hull = solids.hull(row);
        let pivot = to_f64(body.pose().point(cold.center.get(lane)));
        Self {
            hull,
            pivot,
            radius: hull.core_max_distance(pivot) + hull.radius(),
            travel: math::scale(to_f64(hot.velocity.get(lane)), f64::from(dt)),
            angle: cold.angular_velocity.get(lane).scaled(dt),
        }
    }

    /// The length of the longest arc along which rotation takes any point of the shape.
    fn max_arc(&self) -> f64 {
        self.radius * f64::from(self.angle.length())
    }

    /// An upper bound on the shape's support in the unit direction `u` while it rotates:
    /// `min(support(u) + radius |angle × u|, pivot·u + radius)`.
    fn max_support(&self, direction: Point<N>) -> f64 {
        let max_arc = self.radius * length(to_f64(D::angular_cross(self.angle, to_f32(direction))));
        lesser(
            self.hull.core_support(direction) + self.hull.radius() + max_arc,
            dot(self.pivot, direction) + self.radius,
        )
    }

    /// Whether this shape rotates, and stays at least `margin` from the `other`. The separating axes that are
    /// tried lead to the other's closest point, to the other's pivot, and in 3D along the axis of rotation.
    fn stays_clear(&self, other: &Self, margin: f64) -> bool {
        let is_separating = |axis| {
            normalize(axis).is_some_and(|axis| {
                // A retreat does not count, as something else may stop either body.
                let approach = greater(dot(self.travel, axis), 0.0) + greater(-dot(other.travel, axis), 0.0);
                self.max_support(axis) + approach + margin < -other.max_support(negate(axis))
            })
        };
        // An angle has `N` components only in 3D.
        let rotation_axis = <[f32; N]>::try_from(self.angle.floats()).ok().map(to_f64);
        self.angle != D::Angular::ZERO
            && (is_separating(between(self.pivot, other.hull.closest_point(self.pivot).0))
                || other.angle != D::Angular::ZERO && is_separating(between(self.pivot, other.pivot))
                || rotation_axis.is_some_and(|axis| is_separating(axis) || is_separating(negate(axis))))
    }
}
