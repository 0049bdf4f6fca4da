//! The 2D manifold, as the kernels compute it and as the solver reads it.
//!
//! Points are given by their coordinates along the normal `n` and along its [`tangent`] `t`.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use throng_exec::lesser;

use super::{Vector, tangent};
use crate::{
    math::{self, d2::complex_mul, wide::min},
    narrow::{self, ABSENT, ManifoldPoint, Separation},
};

/// What the solver reads of a contact: four blocks of four floats, in one cache line.
///
/// Shape A is the contact's first collider, unless only that one is a ball. `rA` and `rB` are a point's
/// anchors, from each body's centre of mass. A lone point is stored as the first.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(crate) struct Manifold {
    /// `[n.x, n.y, s₁, s₂]`: the normal in the world's frame, and the separation at each point.
    pub normal_and_separations: [f32; 4],
    /// `[rA₁·t, rA₂·t, rB₁·t, rB₂·t]`: the anchors along the tangent.
    pub tangent_anchors: [f32; 4],
    /// `[rA·n, rB·n, friction, restitution]`. Both points use the deeper one's anchors along the normal.
    pub normal_anchors_and_material: [f32; 4],
    /// `[λ₁, λ₂, λt, 0]`: the normal impulses and the friction impulse to warm start from.
    pub impulses: [f32; 4],
}

impl narrow::Manifold<2> for Manifold {
    fn normal(&self) -> [f32; 2] {
        [self.normal_and_separations[0], self.normal_and_separations[1]]
    }

    fn separation(&self) -> f32 {
        lesser(self.normal_and_separations[2], self.normal_and_separations[3])
    }

    fn friction(&self) -> f32 {
        self.normal_anchors_and_material[2]
    }

    fn restitution(&self) -> f32 {
        self.normal_anchors_and_material[3]
    }

    fn basis(&self) -> [[f32; 2]; 2] {
        let [x, y] = self.normal();
        [[x, y], [-y, x]]
    }

    /// Every point of the tangent serves, so this is the first.
    fn friction_anchors(&self) -> [[f32; 2]; 2] {
        self.anchors(0)
    }

    #[inline(always)]
    fn mean_anchors_if_flat(&self) -> Option<[[f32; 2]; 2]> {
        let [_, _, first, second] = self.normal_and_separations;
        let [a1, a2, b1, b2] = self.tangent_anchors;
        let [a, b, ..] = self.normal_anchors_and_material;
        (first < 0.0 && second < 0.0).then_some([[a, 0.5 * (a1 + a2)], [b, 0.5 * (b1 + b2)]])
    }

    #[inline(always)]
    fn shift_anchors(&mut self, [[_, a], [_, b]]: [[f32; 2]; 2]) {
        self.tangent_anchors = math::add(self.tangent_anchors, [a, a, b, b]);
    }

    fn for_each_point(&self, has_many: bool, mut visit: impl FnMut(ManifoldPoint<2>)) {
        for index in 0..=usize::from(has_many) {
            let separation = self.normal_and_separations[2 + index];
            visit(ManifoldPoint { index, anchors: self.anchors(index), separation });
        }
    }
}

impl Manifold {
    /// The anchors of a point, along the world's axes. The complex product is `(r·n) n + (r·t) t`.
    fn anchors(&self, point: usize) -> [[f32; 2]; 2] {
        [0, 1].map(|side| {
            let anchor = [self.normal_anchors_and_material[side], self.tangent_anchors[2 * side + point]];
            complex_mul(narrow::Manifold::normal(self), anchor)
        })
    }
}

/// What a kernel computes for eight pairs: a normal and up to two points, measured from A's origin.
///
/// The points are in order along the tangent. So a point keeps its index from step to step, and with that its
/// impulse, without a feature id.
#[derive(Clone, Copy)]
pub(super) struct WideManifold<S: Simd> {
    pub normal: Vector<S>,
    /// The separation at each point, or [`ABSENT`].
    pub separations: [f32x8<S>; 2],
    /// `p·t` for each point `p`.
    pub tangent_offsets: [f32x8<S>; 2],
    /// `p·n` for the deeper point `p`, on A's surface.
    pub plane_offset: f32x8<S>,
    /// See [`Separation::is_grazing`].
    pub is_grazing: mask32x8<S>,
}

impl<S: Simd> WideManifold<S> {
    /// The manifold of two discs about `point_a` and `point_b`: `s = (pB - pA)·n - (radiusA + radiusB)`.
    #[inline(always)]
    pub fn one_point(
        point_a: Vector<S>,
        point_b: Vector<S>,
        normal: Vector<S>,
        radii: [f32x8<S>; 2],
    ) -> Self {
        let simd = normal[0].simd;
        let separation = math::dot(math::sub(point_b, point_a), normal) - (radii[0] + radii[1]);
        Self {
            normal,
            separations: [separation, f32x8::splat(simd, ABSENT)],
            tangent_offsets: [math::dot(point_b, tangent(normal)); 2],
            plane_offset: math::dot(point_a, normal) + radii[0],
            is_grazing: mask32x8::splat(simd, false),
        }
    }

    /// Pairs the manifold with the separation at its deeper point, as advancement needs it.
    #[inline(always)]
    pub fn with_separation(self) -> (Separation<S, 2>, Self) {
        let distance = min(self.separations[0], self.separations[1]);
        (Separation { normal: self.normal, distance, is_grazing: self.is_grazing }, self)
    }
}
