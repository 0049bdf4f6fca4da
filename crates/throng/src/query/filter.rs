//! Which colliders a query sees.

use std::fmt;

use super::exclusions::Exclusions;
use crate::{
    base::{BodyId, Participant},
    geometry::Sight,
};

#[derive(Clone, Copy)]
pub(super) struct Predicate<'a>(pub &'a (dyn Fn(Participant) -> bool + Sync));

impl fmt::Debug for Predicate<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Predicate")
    }
}

/// Which colliders a query sees. By default those are the enabled solids of every layer.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct QueryFilter<'a> {
    pub(super) mask: u32,
    pub(super) solids: bool,
    pub(super) triggers: bool,
    pub(super) sight: Sight,
    pub(super) exclusions: Exclusions<'a>,
    pub(super) predicate: Option<Predicate<'a>>,
}

impl<'a> QueryFilter<'a> {
    /// A filter that sees the enabled solids of every layer.
    pub const fn new() -> Self {
        Self {
            mask: u32::MAX,
            solids: true,
            triggers: false,
            sight: Sight::ALL,
            exclusions: Exclusions::NONE,
            predicate: None,
        }
    }

    /// The layers that it sees.
    pub(crate) fn layers(&self) -> u32 {
        self.mask
    }

    /// Sees only the colliders that are in one of these layers. The colliders' own masks play no part.
    pub const fn mask(self, mask: u32) -> Self {
        Self { mask, ..self }
    }

    /// Whether the query sees solids.
    pub const fn solids(self, solids: bool) -> Self {
        Self { solids, ..self }
    }

    /// Whether the query sees triggers.
    pub const fn triggers(self, triggers: bool) -> Self {
        Self { triggers, ..self }
    }

    /// Whether a cast sees the colliders that it starts on or inside. By default it does.
    pub const fn from_inside(self, from_inside: bool) -> Self {
        Self { sight: Sight { from_inside, ..self.sight }, ..self }
    }

    /// Whether a cast sees the segments of a chain, and the triangles of a mesh or a height field, that it
    /// meets from behind. By default it does.
    pub const fn back_faces(self, back_faces: bool) -> Self {
        Self { sight: Sight { back_faces, ..self.sight }, ..self }
    }

    /// Sees only the colliders for which this returns true. It is asked about those that pass the rest of the
    /// filter and that the query comes near, in no fixed order, and perhaps more than once.
    pub const fn predicate(self, predicate: &'a (dyn Fn(Participant) -> bool + Sync)) -> Self {
        Self { predicate: Some(Predicate(predicate)), ..self }
    }

    /// Also leaves out this body, such as the one that is casting. It is no error if the body has been
    /// removed.
    ///
    /// A filter has room for 16 such bodies, and a query refuses a filter that was given more. Use
    /// [`excluding_all`](Self::excluding_all) for any number.
    pub const fn excluding(mut self, body: BodyId) -> Self {
        self.exclusions.add_body(body);
        self
    }

    /// Also leaves out these bodies. Keep the list short, as it is read for each collider that the query
    /// comes near.
    ///
    /// A filter has room for 4 lists, and a query refuses a filter that was given more.
    pub const fn excluding_all(mut self, bodies: &'a [BodyId]) -> Self {
        self.exclusions.add_list(bodies);
        self
    }
}

impl Default for QueryFilter<'_> {
    fn default() -> Self {
        Self::new()
    }
}
