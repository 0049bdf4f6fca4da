//! What the solver's schedule needs to know of a contact, in a small record.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*, u32x8};
use throng_exec::LANES;

use crate::broad::BodyRef;

/// The load from which a deep contact rests until it is deep no more.
const STUCK: u32 = 8;

/// Which kernel solves a contact.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ConstraintKind {
    Rest,
    Bounce,
    RestOnMany,
    BounceOnMany,
}

impl ConstraintKind {
    pub const COUNT: usize = 4;
    const ALL: [Self; Self::COUNT] = [Self::Rest, Self::Bounce, Self::RestOnMany, Self::BounceOnMany];

    #[inline(always)]
    pub fn new(has_many_points: bool, bounces: bool) -> Self {
        Self::ALL[2 * usize::from(has_many_points) + usize::from(bounces)]
    }

    /// Whether a contact with restitution bounces. A bounce keeps energy exactly, at any speed, but can
    /// neither hold up a pile nor undo an overlap; the soft contact that can, wastes energy.
    ///
    /// Lying deep and calm adds to its `load`. A few steps of that may be chance, as in a dense gas.
    #[inline(always)]
    pub fn bounces<S: Simd>(
        restitution: f32x8<S>,
        load: &mut u32x8<S>,
        is_deep: mask32x8<S>,
        is_struck: mask32x8<S>,
        is_calm: mask32x8<S>,
    ) -> mask32x8<S> {
        let heavier: u32x8<S> = load.simd_lt(STUCK).select(*load + 2, *load + 1);
        *load = (is_deep & (is_calm & load.simd_lt(STUCK) | load.simd_eq(STUCK))).select(heavier, *load);
        // The livelier a contact, the longer it must push before that is taken for a load and not a rattle.
        let lost: f32x8<S> = load.to_float::<f32x8<S>>() * (-(restitution * restitution) + 1.0);
        let is_light: mask32x8<S> = lost.simd_lt(2.0) & load.simd_lt(30);
        is_deep & is_light & load.simd_lt(STUCK) | !is_deep & (is_struck | is_light)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Constraint {
    pub sides: [BodyRef; 2],
    /// Its mode in the lowest two bits, then the flags, then its lone point.
    traits: u32,
}

impl Constraint {
    pub const APART: Self = Self { sides: [BodyRef::RESTING; 2], traits: 0 };

    const BOUNCES: u32 = ConstraintKind::Bounce as u32;
    const MANY_POINTS: u32 = ConstraintKind::RestOnMany as u32;
    const SOLVED: u32 = 4;
    const BURIED: u32 = 8;
    const POINT_SHIFT: u32 = 4;

    /// Whether the solver has anything to do.
    #[inline(always)]
    pub fn is_solved(&self) -> bool {
        self.traits & Self::SOLVED != 0
    }

    #[inline(always)]
    pub fn mode(&self) -> ConstraintKind {
        ConstraintKind::ALL[self.traits as usize % ConstraintKind::COUNT]
    }

    #[inline(always)]
    pub fn has_many_points(&self) -> bool {
        self.traits & Self::MANY_POINTS != 0
    }

    /// Whether it is so deep that a body may be pressed through.
    #[inline(always)]
    pub fn is_buried(&self) -> bool {
        self.traits & Self::BURIED != 0
    }

    /// If it has one point, which that is of those whose impulses a contact remembers. Otherwise 0.
    #[inline(always)]
    pub fn lone_point(&self) -> usize {
        (self.traits >> Self::POINT_SHIFT) as usize
    }
}

/// Eight links that are to be solved.
pub(crate) struct WideConstraint([[u32; LANES]; 3]);

impl WideConstraint {
    #[inline(always)]
    pub fn new<S: Simd>(
        [first, second]: [u32x8<S>; 2],
        [has_many_points, bounces, is_buried]: [mask32x8<S>; 3],
        lone_point: u32x8<S>,
    ) -> Self {
        let traits: u32x8<S> = has_many_points
            .select(u32x8::splat(first.simd, Constraint::MANY_POINTS), lone_point << Constraint::POINT_SHIFT)
            | bounces.to_vector().cast_unsigned() & Constraint::BOUNCES
            | is_buried.to_vector().cast_unsigned() & Constraint::BURIED
            | Constraint::SOLVED;
        Self([first.to_array(), second.to_array(), traits.to_array()])
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Constraint {
        Constraint { sides: [BodyRef(self.0[0][lane]), BodyRef(self.0[1][lane])], traits: self.0[2][lane] }
    }
}

impl Default for Constraint {
    fn default() -> Self {
        Self::APART
    }
}
