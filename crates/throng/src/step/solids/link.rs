//! What the solver's schedule needs to know of a contact, in a small record.

/// One of a contact's bodies: its row, below a flag.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Side(u32);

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
    pub fn is_kinematic(self) -> bool {
        !self.is_dynamic() && self != Self::RESTING
    }

    /// It means nothing for [`Side::RESTING`].
    #[inline(always)]
    pub fn row(self) -> usize {
        (self.0 & !Self::UNYIELDING) as usize
    }
}

/// The load from which a deep contact rests until it is deep no more.
const STUCK: u8 = 8;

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

    #[inline(always)]
    pub fn new(has_many_points: bool, bounces: bool) -> Self {
        [Self::Rest, Self::Bounce, Self::RestOnMany, Self::BounceOnMany]
            [2 * usize::from(has_many_points) + usize::from(bounces)]
    }

    /// Whether a contact with restitution bounces. A bounce keeps energy exactly, at any speed, but can
    /// neither hold up a pile nor undo an overlap; the soft contact that can, wastes energy.
    ///
    /// Lying deep and calm adds to its `load`. A few steps of that may be chance, as in a dense gas.
    #[inline(always)]
    pub fn bounces(restitution: f32, load: &mut u8, is_deep: bool, is_struck: bool, is_calm: bool) -> bool {
        if is_deep && (is_calm || *load >= STUCK) {
            *load = (*load + 2).min(STUCK + 1).max(*load);
        }
        // The livelier a contact, the longer it must push before that is taken for a load and not a rattle.
        let bears_load: bool = f32::from(*load) * (1.0 - restitution * restitution) >= 2.0 || *load >= 30;
        if is_deep { !bears_load && *load < STUCK } else { is_struck || !bears_load }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Link {
    pub sides: [Side; 2],
    /// `None` if the solver has nothing to do.
    pub mode: Option<Mode>,
    /// If it has one point, which that is of those whose impulses a contact remembers. Otherwise 0.
    pub lone_point: u8,
    /// It is so deep that a body may be pressed through.
    pub is_buried: bool,
}

impl Link {
    pub const APART: Self = Self { sides: [Side::RESTING; 2], mode: None, lone_point: 0, is_buried: false };

    pub fn has_many_points(&self) -> bool {
        matches!(self.mode, Some(Mode::RestOnMany | Mode::BounceOnMany))
    }
}

impl Default for Link {
    fn default() -> Self {
        Self::APART
    }
}
