//! The bodies that a query leaves out. They are held inline, so that a filter is `Copy` and never allocates.

use std::fmt;

use crate::base::{
    BodyId, Error, Handle,
    error::{MAX_EXCLUDED_BODIES, MAX_EXCLUDED_LISTS},
};

/// The counts keep rising past the arrays' lengths, which is how [`Exclusions::check`] knows that some did
/// not fit.
#[derive(Clone, Copy)]
pub(crate) struct Exclusions<'a> {
    bodies: [BodyId; MAX_EXCLUDED_BODIES],
    body_count: usize,
    lists: [&'a [BodyId]; MAX_EXCLUDED_LISTS],
    list_count: usize,
}

impl<'a> Exclusions<'a> {
    pub const NONE: Self = Self {
        bodies: [BodyId(Handle { slot: 0, generation: 0, world: 0 }); _],
        body_count: 0,
        lists: [&[]; _],
        list_count: 0,
    };

    pub const fn add_body(&mut self, body: BodyId) {
        if self.body_count < MAX_EXCLUDED_BODIES {
            self.bodies[self.body_count] = body;
        }
        self.body_count = self.body_count.saturating_add(1);
    }

    pub const fn add_list(&mut self, bodies: &'a [BodyId]) {
        if self.list_count < MAX_EXCLUDED_LISTS {
            self.lists[self.list_count] = bodies;
        }
        self.list_count = self.list_count.saturating_add(1);
    }

    pub fn check(&self) -> Result<(), Error> {
        let fits = self.body_count <= MAX_EXCLUDED_BODIES && self.list_count <= MAX_EXCLUDED_LISTS;
        if fits { Ok(()) } else { Err(Error::TooManyExclusions) }
    }

    /// Whether the body in `slot` is excluded. `handle` is called only if the slot matches, as it costs a
    /// cache miss.
    #[inline]
    pub fn contains(&self, slot: u32, handle: impl Fn() -> BodyId) -> bool {
        self.iter().any(|&body| body.0.slot == slot && body == handle())
    }

    #[inline]
    fn iter(&self) -> impl Iterator<Item = &BodyId> {
        let listed = self.lists.iter().take(self.list_count).copied().flatten();
        self.bodies.iter().take(self.body_count).chain(listed)
    }
}

impl fmt::Debug for Exclusions<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
