//! Collision filtering: which colliders may pair.

use throng_pairs::MAX_BOXES;

/// Which kind of pairs a search looks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// Pairs of a trigger and any other collider.
    Overlaps,
    /// Pairs of two solids, of which at least one is on a dynamic body.
    Contacts,
}

/// Flags that describe a collider, or the union of those of several.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Roles(u8);

impl Roles {
    pub const TRIGGER: Self = Self(1);
    pub const SOLID: Self = Self(2);
    /// The collider is on a dynamic body or a character.
    pub const DYNAMIC: Self = Self(4);
    /// If the collider is a trigger, it overlaps everything along its path during a step.
    pub const SWEPT: Self = Self(8);
    pub const CHARACTER: Self = Self(16);
    /// If the collider is a swept trigger, its body stops at the first solid that it meets.
    pub const STOPS: Self = Self(32);

    pub const DYNAMIC_SOLID: Self = Self::SOLID.with(Self::DYNAMIC, true);
    pub const SWEPT_TRIGGER: Self = Self::TRIGGER.with(Self::SWEPT, true);

    /// Whether all the flags of `roles` are set.
    #[inline(always)]
    pub fn has(self, roles: Self) -> bool {
        self.0 & roles.0 == roles.0
    }

    #[inline(always)]
    pub const fn with(self, roles: Self, on: bool) -> Self {
        Self(if on { self.0 | roles.0 } else { self.0 & !roles.0 })
    }
}

/// The part of the pairing rule that does not depend on the colliders' bodies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Filter {
    pub layers: u32,
    pub mask: u32,
    pub roles: Roles,
}

impl Filter {
    #[inline(always)]
    pub fn can_pair(self, other: Self, purpose: Purpose) -> bool {
        let either = Roles(self.roles.0 | other.roles.0);
        let both = Roles(self.roles.0 & other.roles.0);
        let suits = match purpose {
            Purpose::Overlaps => either.has(Roles::TRIGGER),
            Purpose::Contacts => both.has(Roles::SOLID) & either.has(Roles::DYNAMIC),
        };
        (self.layers & other.mask != 0) & (other.layers & self.mask != 0) & suits
    }

    /// A filter that can pair with whatever either of the two can.
    pub fn union(self, other: Self) -> Self {
        let roles = self.roles.with(other.roles, true);
        Self { layers: self.layers | other.layers, mask: self.mask | other.mask, roles }
    }

    pub fn with_trigger(self, trigger: bool) -> Self {
        Self { roles: self.roles.with(Roles::TRIGGER, trigger).with(Roles::SOLID, !trigger), ..self }
    }
}

/// The whole pairing rule of a collider. It is read only when a search may have found pairs that are ruled
/// out.
#[derive(Clone, Copy)]
pub(crate) struct PairFilter {
    pub filter: Filter,
    /// Colliders in one group never pair in a search. The group is the body's slot, or `RESTING` for all
    /// resting colliders.
    pub exclusion_group: u32,
}

impl PairFilter {
    pub const RESTING: u32 = MAX_BOXES as u32;

    #[inline(always)]
    pub fn may_pair_with(&self, other: &Self, purpose: Purpose) -> bool {
        self.filter.can_pair(other.filter, purpose) & (self.exclusion_group != other.exclusion_group)
    }
}

/// For each bit of a [`Filter`], how many colliders of a set have it. This keeps their union exact as
/// colliders leave.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct FilterCounts([[i32; 32]; 3]);

impl FilterCounts {
    /// Adds a filter to the set with a `change` of 1, or removes it with -1.
    pub fn count(&mut self, filter: Filter, change: i32) {
        for (counts, bits) in self.0.iter_mut().zip([filter.layers, filter.mask, filter.roles.0.into()]) {
            for bit in 0..32 {
                counts[bit] += change * (bits >> bit & 1) as i32;
            }
        }
    }

    /// A filter that can pair with whatever any collider of the set can.
    pub fn union(&self) -> Filter {
        let bits = |counts: &[i32; 32]| -> u32 { (0..32).map(|bit| u32::from(counts[bit] > 0) << bit).sum() };
        let [layers, mask, roles] = self.0.each_ref().map(bits);
        Filter { layers, mask, roles: Roles(roles as u8) }
    }
}

/// How many colliders have each role that needs a stage. A step skips the stages whose count is zero.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct RoleCounts {
    pub triggers: i32,
    pub swept_triggers: i32,
    pub dynamic_solids: i32,
}

impl RoleCounts {
    /// Adds a collider with a `change` of 1, or removes it with -1.
    pub fn count(&mut self, roles: Roles, change: i32) {
        self.triggers += change * i32::from(roles.has(Roles::TRIGGER));
        self.swept_triggers += change * i32::from(roles.has(Roles::SWEPT_TRIGGER));
        self.dynamic_solids += change * i32::from(roles.has(Roles::DYNAMIC_SOLID));
    }
}
