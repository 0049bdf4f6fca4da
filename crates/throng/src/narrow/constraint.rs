//! The small record of a contact from which the solver plans its schedule, without reading the manifold.

use fearless_simd::{Simd, mask32x8, prelude::*, u32x8};
use throng_exec::LANES;

use crate::broad::BodyRef;

/// Which of the solver's kernels takes a contact. `restitution.rs` chooses between resting and bouncing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ConstraintKind {
    /// A soft contact with one point.
    Resting,
    /// A bouncing contact with one point.
    Bouncing,
    /// A soft contact with several points.
    RestingMultiPoint,
    /// A bouncing contact with several points.
    BouncingMultiPoint,
}

impl ConstraintKind {
    pub const COUNT: usize = 4;
    const ALL: [Self; Self::COUNT] =
        [Self::Resting, Self::Bouncing, Self::RestingMultiPoint, Self::BouncingMultiPoint];

    #[inline(always)]
    pub fn new(has_many_points: bool, bounces: bool) -> Self {
        Self::ALL[2 * usize::from(has_many_points) + usize::from(bounces)]
    }
}

/// The bodies that a contact joins, and how it is to be solved.
#[derive(Clone, Copy)]
pub(crate) struct Constraint {
    /// The bodies of the manifold's shapes A and B.
    pub body_refs: [BodyRef; 2],
    /// The [`ConstraintKind`] in the lowest two bits, then two flags, then the index of the lone point.
    bits: u32,
}

impl Constraint {
    /// The constraint of a pair that cannot touch during the step.
    pub const INACTIVE: Self = Self { body_refs: [BodyRef::RESTING; 2], bits: 0 };

    const BOUNCES: u32 = ConstraintKind::Bouncing as u32;
    const MANY_POINTS: u32 = ConstraintKind::RestingMultiPoint as u32;
    const ACTIVE: u32 = 4;
    const DEEP: u32 = 8;
    const POINT_SHIFT: u32 = 4;

    /// Whether the contact goes to the solver.
    #[inline(always)]
    pub fn is_active(&self) -> bool {
        self.bits & Self::ACTIVE != 0
    }

    #[inline(always)]
    pub fn kind(&self) -> ConstraintKind {
        ConstraintKind::ALL[self.bits as usize % ConstraintKind::COUNT]
    }

    #[inline(always)]
    pub fn has_many_points(&self) -> bool {
        self.bits & Self::MANY_POINTS != 0
    }

    /// Whether the shapes overlap by more than the speculative distance, so that one may be pressed through
    /// the other.
    #[inline(always)]
    pub fn is_deep(&self) -> bool {
        self.bits & Self::DEEP != 0
    }

    /// If the manifold has one point, the index of that point's impulse among the contact's. Otherwise 0.
    #[inline(always)]
    pub fn single_point(&self) -> usize {
        (self.bits >> Self::POINT_SHIFT) as usize
    }
}

impl Default for Constraint {
    fn default() -> Self {
        Self::INACTIVE
    }
}

/// Eight active constraints.
pub(crate) struct WideConstraint {
    body_refs: [[u32; LANES]; 2],
    bits: [u32; LANES],
}

impl WideConstraint {
    #[inline(always)]
    pub fn new<S: Simd>(
        body_refs: [u32x8<S>; 2],
        has_many_points: mask32x8<S>,
        single_point: u32x8<S>,
        bounces: mask32x8<S>,
        is_deep: mask32x8<S>,
    ) -> Self {
        let many_points = u32x8::splat(single_point.simd, Constraint::MANY_POINTS);
        let bits = has_many_points.select(many_points, single_point << Constraint::POINT_SHIFT)
            | bounces.to_vector().cast_unsigned() & Constraint::BOUNCES
            | is_deep.to_vector().cast_unsigned() & Constraint::DEEP
            | Constraint::ACTIVE;
        Self { body_refs: [body_refs[0].to_array(), body_refs[1].to_array()], bits: bits.to_array() }
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Constraint {
        Constraint {
            body_refs: [BodyRef(self.body_refs[0][lane]), BodyRef(self.body_refs[1][lane])],
            bits: self.bits[lane],
        }
    }
}
