//! The small record of a contact from which the solver plans its schedule, without reading the manifold.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*, u32x8};
use throng_exec::LANES;

use crate::{broad::BodyRef, state::History};

/// Which of the solver's kernels takes a contact. `restitution.rs` chooses between resting and bouncing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum ConstraintKind {
    /// A soft contact with one point.
    #[default]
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

/// How much work an island's constraints get. `effort/` chooses it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Effort {
    /// The wide solver, with the world's number of sub-steps.
    #[default]
    Standard,
    /// The wide solver, with two, four or eight times as many.
    Double,
    Quadruple,
    Octuple,
    /// The exact solver.
    Exact,
}

impl Effort {
    /// The efforts of the wide solver. Each takes twice the sub-steps of the one before.
    pub const WIDE: [Self; 4] = [Self::Standard, Self::Double, Self::Quadruple, Self::Octuple];

    /// How many times the world's sub-steps one of [`Effort::WIDE`] takes.
    pub fn substep_factor(self) -> u32 {
        1 << self as u32
    }
}

/// The bodies that a contact joins, and how it is to be solved.
#[derive(Clone, Copy)]
pub(crate) struct Constraint {
    /// The bodies of the manifold's shapes A and B.
    pub body_refs: [BodyRef; 2],
    /// From the lowest bit: the [`ConstraintKind`], four flags, the index of the lone point, the contact's
    /// [`History`], the [`Effort`], a flag, the size's exponent and leading bits, and one more flag.
    bits: u32,
}

impl Constraint {
    /// The constraint of a pair that cannot touch during the step.
    pub const INACTIVE: Self = Self { body_refs: [BodyRef::RESTING; 2], bits: 0 };

    const BOUNCES: u32 = ConstraintKind::Bouncing as u32;
    const MANY_POINTS: u32 = ConstraintKind::RestingMultiPoint as u32;
    const ACTIVE: u32 = 4;
    const DEEP: u32 = 8;
    const ROCKS: u32 = 16;
    const FAST: u32 = 32;
    const POINT_SHIFT: u32 = 6;
    const HISTORY_SHIFT: u32 = 8;
    const EFFORT_SHIFT: u32 = 16;
    const EFFORT: u32 = 7 << Self::EFFORT_SHIFT;
    const KEPT: u32 = 1 << 19;
    const SIZE: u32 = 0x7FF << 20;
    const INTERPENETRATING: u32 = 1 << 31;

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
    pub fn bounces(&self) -> bool {
        self.bits & Self::BOUNCES != 0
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
        (self.bits >> Self::POINT_SHIFT & 3) as usize
    }

    /// Whether a dynamic shape with a flat side lies on a round one that is large enough for it to rock on,
    /// or a pole stands on its end.
    #[inline(always)]
    pub fn may_rock(&self) -> bool {
        self.bits & Self::ROCKS != 0
    }

    /// Whether the contact is [`Interpenetrating`](crate::state::ContactStatus::Interpenetrating).
    #[inline(always)]
    pub fn is_interpenetrating(&self) -> bool {
        self.bits & Self::INTERPENETRATING != 0
    }

    pub fn set_interpenetrating(&mut self) {
        self.bits |= Self::INTERPENETRATING;
    }

    /// Whether a manifold of several points has the anchors of an earlier step. See `kept.rs`.
    pub fn is_kept(&self) -> bool {
        self.bits & Self::KEPT != 0
    }

    pub fn set_kept(&mut self) {
        self.bits |= Self::KEPT;
    }

    /// Whether the shapes close by more than their size in the step.
    #[inline(always)]
    pub fn is_fast(&self) -> bool {
        self.bits & Self::FAST != 0
    }

    /// The inner radius of the smaller dynamic shape, rounded down by at most 12%.
    #[inline(always)]
    pub fn size(&self) -> f32 {
        f32::from_bits(self.bits & Self::SIZE)
    }

    /// A copy of the contact's history, which spares the choice of efforts from reading the contacts.
    #[inline(always)]
    pub fn history(&self) -> History {
        History((self.bits >> Self::HISTORY_SHIFT) as u8)
    }

    /// Whether the history of any of the `constraints` is strained. Most often none is, so this has no
    /// branch.
    pub fn any_is_strained(constraints: &[Self]) -> bool {
        let bits = constraints.iter().fold(0, |bits, constraint| bits | constraint.bits);
        Self { bits, ..Self::INACTIVE }.history().is_strained()
    }

    #[inline(always)]
    pub fn set_history(&mut self, history: History) {
        self.bits = self.bits & !(0xFF << Self::HISTORY_SHIFT) | u32::from(history.0) << Self::HISTORY_SHIFT;
    }

    /// Whether the constraint is active, and is to be solved with this effort.
    #[inline(always)]
    pub fn has_effort(&self, effort: Effort) -> bool {
        self.bits & (Self::EFFORT | Self::ACTIVE) == (effort as u32) << Self::EFFORT_SHIFT | Self::ACTIVE
    }

    pub fn set_effort(&mut self, effort: Effort) {
        self.bits = self.bits & !Self::EFFORT | (effort as u32) << Self::EFFORT_SHIFT;
    }
}

impl Default for Constraint {
    fn default() -> Self {
        Self::INACTIVE
    }
}

/// The flags of eight constraints, which [`Constraint`]'s methods describe.
pub(crate) struct Traits<S: Simd> {
    pub bounces: mask32x8<S>,
    pub is_deep: mask32x8<S>,
    pub is_interpenetrating: mask32x8<S>,
    pub may_rock: mask32x8<S>,
    pub is_fast: mask32x8<S>,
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
        Traits { bounces, is_deep, is_interpenetrating, may_rock, is_fast }: Traits<S>,
        size: f32x8<S>,
    ) -> Self {
        let many_points = u32x8::splat(single_point.simd, Constraint::MANY_POINTS);
        let bits = has_many_points.select(many_points, single_point << Constraint::POINT_SHIFT)
            | bounces.to_vector().cast_unsigned() & Constraint::BOUNCES
            | is_deep.to_vector().cast_unsigned() & Constraint::DEEP
            | may_rock.to_vector().cast_unsigned() & Constraint::ROCKS
            | is_fast.to_vector().cast_unsigned() & Constraint::FAST
            | is_interpenetrating.to_vector().cast_unsigned() & Constraint::INTERPENETRATING
            | size.to_bits() & Constraint::SIZE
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
