//! Which colliders may pair.

use throng_pairs::MAX_BOXES;

/// What decides whether two colliders may pair, their bodies aside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Filter {
    pub layers: u32,
    pub mask: u32,
    pub trigger: bool,
}

impl Filter {
    #[inline(always)]
    pub fn meets(self, other: Self) -> bool {
        (self.layers & other.mask != 0) & (other.layers & self.mask != 0) & (self.trigger | other.trigger)
    }
}

/// The same with the body. It is read only where a search can turn up pairs that are ruled out.
#[derive(Clone, Copy)]
pub(crate) struct Membership {
    pub filter: Filter,
    /// The body's slot, or one value for all fixed colliders, since none of them pair.
    pub family: u32,
}

impl Membership {
    pub const FIXED: u32 = MAX_BOXES as u32;

    #[inline(always)]
    pub fn may_pair_with(&self, other: &Self) -> bool {
        self.filter.meets(other.filter) & (self.family != other.family)
    }
}

/// How many of some colliders have each bit of their filters set.
#[derive(Clone, Default)]
pub(crate) struct Census {
    layers: [i32; 32],
    mask: [i32; 32],
    triggers: i32,
}

impl Census {
    /// Counts a filter in with a `change` of 1, or out with -1.
    pub fn count(&mut self, filter: Filter, change: i32) {
        for bit in 0..32 {
            self.layers[bit] += change * (filter.layers >> bit & 1) as i32;
            self.mask[bit] += change * (filter.mask >> bit & 1) as i32;
        }
        self.triggers += change * i32::from(filter.trigger);
    }

    /// A filter that meets whatever any of them does.
    pub fn union(&self) -> Filter {
        let bits = |counts: &[i32; 32]| -> u32 { (0..32).map(|bit| u32::from(counts[bit] > 0) << bit).sum() };
        Filter { layers: bits(&self.layers), mask: bits(&self.mask), trigger: self.triggers > 0 }
    }
}
