//! The 3D manifold, as the kernels compute it and as the solver reads it.
//!
//! Points are given in the *contact frame* `(n, u, v)`: the normal and the two tangents that [`basis`]
//! returns.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};

use super::Vector;
use crate::{
    math::{self, wide},
    narrow::{self, ManifoldPoint},
};

/// The separation of an unused point in a [`Manifold`]. Unlike infinity, it can be multiplied by zero.
pub(crate) const UNUSED_SEPARATION: f32 = 1e18;

/// The first tangent is perpendicular to the first of these directions, or to the second if the normal is
/// near the first. Neither lies along an axis or a diagonal that a level is likely to be built on. There the
/// tangents would jump from step to step, or a box's corners would tie along them.
const POLES: [[f32; 3]; 2] = [[0.36, 0.48, 0.8], [0.8, -0.6, 0.0]];

/// A normal is near the first pole if their dot product exceeds this, which is within about 11°.
const NEAR_POLE_COSINE: f32 = 0.98;

/// The right-handed contact frame `[n, u, v]` of a normal. The tangents follow from the normal alone, so a
/// contact's points and its friction impulses keep their meaning from one step to the next.
#[inline(always)]
pub(crate) fn basis<S: Simd>(normal: Vector<S>) -> [Vector<S>; 3] {
    let first_pole = wide::splat(normal[0].simd, POLES[0]);
    let second_pole = wide::splat(normal[0].simd, POLES[1]);
    let is_near_pole = math::dot(first_pole, normal).abs().simd_gt(NEAR_POLE_COSINE);
    let across = math::cross(wide::select(is_near_pole, second_pole, first_pole), normal);
    let tangent = math::scale(across, wide::recip_or_zero(math::dot(across, across).sqrt()));
    [normal, tangent, math::cross(normal, tangent)]
}

/// [`basis`] for one normal.
#[inline(always)]
pub(super) fn basis_of_one(normal: [f32; 3]) -> [[f32; 3]; 3] {
    let across =
        math::cross(POLES[usize::from(math::dot(POLES[0], normal).abs() > NEAR_POLE_COSINE)], normal);
    let length = math::dot(across, across).sqrt();
    let tangent = math::scale(across, if length >= f32::MIN_POSITIVE { 1.0 / length } else { 0.0 });
    [normal, tangent, math::cross(normal, tangent)]
}

/// What the solver reads of a contact, in blocks of four floats.
///
/// The first cache line describes the *centre* of the contact, where friction acts. The second describes four
/// points about that centre, and is written only if the contact has more than one point.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(crate) struct Manifold {
    /// `[n.x, n.y, n.z, s]`: the normal in the world's frame, and the separation at the deepest point.
    pub normal_and_separation: [f32; 4],
    /// `[rA·n, rA·u, rA·v, friction]` and `[rB·n, rB·u, rB·v, restitution]`, where `rA` and `rB` lead from
    /// each body's centre of mass to the centre of the contact.
    pub anchors: [[f32; 4]; 2],
    /// `[λn, λtwist, λu, λv]`, to warm start from: the normal impulse of a lone point, and the friction
    /// impulses about the normal and along each tangent.
    pub center_impulses: [f32; 4],

    /// The separation at each point, or [`UNUSED_SEPARATION`].
    pub separations: [f32; 4],
    /// The four points' offsets from the centre along `u`, and then along `v`.
    pub tangent_offsets: [[f32; 4]; 2],
    /// The normal impulse at each point, to warm start from.
    pub impulses: [f32; 4],
}

impl narrow::Manifold<3> for Manifold {
    fn normal(&self) -> [f32; 3] {
        [self.normal_and_separation[0], self.normal_and_separation[1], self.normal_and_separation[2]]
    }

    fn separation(&self) -> f32 {
        self.normal_and_separation[3]
    }

    fn friction(&self) -> f32 {
        self.anchors[0][3]
    }

    fn restitution(&self) -> f32 {
        self.anchors[1][3]
    }

    #[inline(always)]
    fn basis(&self) -> [[f32; 3]; 3] {
        basis_of_one(self.normal())
    }

    fn friction_anchors(&self) -> [[f32; 3]; 2] {
        self.anchors_at(&self.basis(), [0.0; 2])
    }

    #[inline(always)]
    fn mean_anchors_if_flat(&self) -> Option<[[f32; 3]; 2]> {
        let count = self.separations.iter().filter(|&&separation| separation < 0.0).count();
        let lifts = self.separations.iter().any(|separation| (0.0..UNUSED_SEPARATION).contains(separation));
        // An unused point has no offset.
        let [u, v] = self.tangent_offsets.map(|offsets| math::sum(offsets) / count as f32);
        (count >= 3 && !lifts).then(|| self.anchors.map(|anchor| [anchor[0], anchor[1] + u, anchor[2] + v]))
    }

    #[inline(always)]
    fn shift_anchors(&mut self, shifts: [[f32; 3]; 2]) {
        for (anchor, [_, u, v]) in self.anchors.iter_mut().zip(shifts) {
            anchor[1] += u;
            anchor[2] += v;
        }
    }

    fn for_each_point(&self, has_many: bool, mut visit: impl FnMut(ManifoldPoint<3>)) {
        if !has_many {
            return visit(ManifoldPoint {
                index: 0,
                anchors: self.friction_anchors(),
                separation: self.separation(),
            });
        }
        let basis = self.basis();
        for index in (0..4).filter(|&index| self.separations[index] < UNUSED_SEPARATION) {
            let anchors = self.anchors_at(&basis, self.tangent_offsets.map(|offsets| offsets[index]));
            visit(ManifoldPoint { index, anchors, separation: self.separations[index] });
        }
    }
}

impl Manifold {
    /// The anchors, along the world's axes, of the point that is offset from the centre by `u` and `v`.
    fn anchors_at(&self, basis: &[[f32; 3]; 3], [u, v]: [f32; 2]) -> [[f32; 3]; 2] {
        self.anchors.map(|anchor| math::from_basis(basis, [anchor[0], anchor[1] + u, anchor[2] + v]))
    }
}

/// What a kernel computes for eight pairs: a contact frame and up to `P` points. The points are measured from
/// A's origin, at the moment to which the pair was advanced.
pub(super) struct WideManifold<S: Simd, const P: usize> {
    /// `[n, u, v]`, in the world's frame.
    pub basis: [Vector<S>; 3],
    /// The separation at each point at the start of the step, or [`ABSENT`](narrow::ABSENT).
    pub separations: [f32x8<S>; P],
    /// `p·u` for each point `p`, and then `p·v`.
    pub tangent_offsets: [[f32x8<S>; P]; 2],
    /// How far A's surface reaches along the normal.
    pub plane_offset: f32x8<S>,
    /// B's origin at that moment, from A's and along the world's axes.
    pub offset: Vector<S>,
    /// See [`Advancement::misses`](narrow::Advancement::misses).
    pub misses: mask32x8<S>,
}
