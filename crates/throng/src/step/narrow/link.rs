//! What the solver's schedule needs to know of a contact, in a small record.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*, u32x8};
use throng_exec::LANES;

/// One of a contact's bodies: its row, below a flag.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Side(pub(super) u32);

impl Side {
    const UNYIELDING: u32 = 1 << 31;
    /// Static, or asleep.
    pub const RESTING: Self = Self(u32::MAX);

    pub fn moving(row: usize, is_dynamic: bool) -> Self {
        Self(row as u32 | if is_dynamic { 0 } else { Self::UNYIELDING })
    }

    #[inline(always)]
    pub fn is_dynamic(self) -> bool {
        self.0 & Self::UNYIELDING == 0
    }

    #[inline(always)]
    pub fn are_dynamic<S: Simd>(sides: u32x8<S>) -> mask32x8<S> {
        (sides & Self::UNYIELDING).simd_eq(0)
    }

    #[inline(always)]
    pub fn is_kinematic(self) -> bool {
        !self.is_dynamic() && self != Self::RESTING
    }

    /// Its row if it is dynamic, and otherwise `last`, which is above every row.
    #[inline(always)]
    pub fn dynamic_row_or(self, last: usize) -> usize {
        (self.0 as usize).min(last)
    }

    /// It means nothing for [`Side::RESTING`].
    #[inline(always)]
    pub fn row(self) -> usize {
        (self.0 & !Self::UNYIELDING) as usize
    }
}

/// The load from which a deep contact rests until it is deep no more.
const STUCK: u32 = 8;

/// Which kernel solves a contact.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Rest,
    Bounce,
    RestOnMany,
    BounceOnMany,
}

impl Mode {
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
pub(crate) struct Link {
    pub sides: [Side; 2],
    /// Its mode in the lowest two bits, then the flags, then its lone point.
    traits: u32,
}

impl Link {
    pub const APART: Self = Self { sides: [Side::RESTING; 2], traits: 0 };

    const BOUNCES: u32 = Mode::Bounce as u32;
    const MANY_POINTS: u32 = Mode::RestOnMany as u32;
    const SOLVED: u32 = 4;
    const BURIED: u32 = 8;
    const POINT_SHIFT: u32 = 4;

    /// Whether the solver has anything to do.
    #[inline(always)]
    pub fn is_solved(&self) -> bool {
        self.traits & Self::SOLVED != 0
    }

    #[inline(always)]
    pub fn mode(&self) -> Mode {
        Mode::ALL[self.traits as usize % Mode::COUNT]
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
pub(crate) struct Links([[u32; LANES]; 3]);

impl Links {
    #[inline(always)]
    pub fn new<S: Simd>(
        [first, second]: [u32x8<S>; 2],
        [has_many_points, bounces, is_buried]: [mask32x8<S>; 3],
        lone_point: u32x8<S>,
    ) -> Self {
        let traits: u32x8<S> = has_many_points
            .select(u32x8::splat(first.simd, Link::MANY_POINTS), lone_point << Link::POINT_SHIFT)
            | bounces.to_vector().cast_unsigned() & Link::BOUNCES
            | is_buried.to_vector().cast_unsigned() & Link::BURIED
            | Link::SOLVED;
        Self([first.to_array(), second.to_array(), traits.to_array()])
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Link {
        Link { sides: [Side(self.0[0][lane]), Side(self.0[1][lane])], traits: self.0[2][lane] }
    }
}

impl Default for Link {
    fn default() -> Self {
        Self::APART
    }
}
