//! Remembering which bodies are in a *heap*: an island that is too large for the exact solver, and that needs
//! no more sub-steps.
//!
//! Finding that out anew in each step would cost a heap a sixth of its time. So its contacts are neither
//! judged nor searched for a while, and a body that leaves it gets a greater effort that much later.

use throng_exec::clone_by_field;

use crate::base::StateHasher;

/// A body counts as part of its heap for this many steps.
const STEPS_REMEMBERED: u8 = 16;

#[derive(Default)]
pub(crate) struct Heaps {
    /// Indexed by body slot, up to the last that is a member.
    is_member: Vec<bool>,
    pub steps_left: u8,
}

clone_by_field!([] Heaps { is_member, steps_left });

impl Heaps {
    pub fn is_empty(&self) -> bool {
        self.steps_left == 0
    }

    #[inline(always)]
    pub fn contains(&self, body: u32) -> bool {
        self.is_member.get(body as usize) == Some(&true)
    }

    /// Remembers these bodies, whose slots are below `slot_count`.
    pub fn set(&mut self, bodies: impl Iterator<Item = u32>, slot_count: usize) {
        self.is_member.resize(slot_count, false);
        bodies.for_each(|body| self.is_member[body as usize] = true);
        self.steps_left = STEPS_REMEMBERED;
    }

    pub fn remove(&mut self, body: u32) {
        if let Some(is_member) = self.is_member.get_mut(body as usize) {
            *is_member = false;
        }
    }

    pub fn count_step(&mut self) {
        self.steps_left = self.steps_left.saturating_sub(1);
        if self.is_empty() {
            self.is_member.clear();
        }
    }

    pub(super) fn hash_into(&self, hash: &mut StateHasher) {
        hash.word(self.steps_left);
        (0_u32..)
            .zip(&self.is_member)
            .filter(|(_, is_member)| **is_member)
            .for_each(|(body, _)| hash.word(body));
    }
}
