//! The manifolds that outlast their step: those of faces at rest on each other. `narrow/kept.rs` uses them.

use throng_exec::Scratch;

use super::{
    ContactKey,
    validate::{Validity, ensure},
};
use crate::base::{Floats, StateHasher};

/// The list is made anew after this many steps.
const STEPS_BETWEEN_RENEWALS: u8 = 8;

/// A manifold as it was when its faces came to rest.
#[derive(Clone, Copy)]
pub(crate) struct KeptManifold<const N: usize> {
    pub key: ContactKey,
    pub normal: [f32; N],
    /// The mean of the points, measured from each body's centre of mass along the world's axes.
    pub anchors: [[f32; N]; 2],
}

impl<const N: usize> Default for KeptManifold<N> {
    fn default() -> Self {
        Self { key: ContactKey(0), normal: [0.0; N], anchors: [[0.0; N]; 2] }
    }
}

/// Each is checked against its pair before it is used, so no edit of the world needs to remove one.
#[derive(Default)]
pub(crate) struct KeptManifolds<const N: usize> {
    buffer: Scratch<KeptManifold<N>>,
    len: usize,
    /// How many there could have been, which a copy reserves room for too.
    capacity: usize,
    pub steps_until_renewal: u8,
}

impl<const N: usize> Clone for KeptManifolds<N> {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        self.buffer.snug_room(source.capacity)[..source.len].copy_from_slice(source.all());
        self.len = source.len;
        self.capacity = source.capacity;
        self.steps_until_renewal = source.steps_until_renewal;
    }
}

impl<const N: usize> KeptManifolds<N> {
    /// They are sorted by key.
    pub fn all(&self) -> &[KeptManifold<N>] {
        &self.buffer[..self.len]
    }

    /// Counts a step, and returns whether it is to renew the list.
    pub fn count_step(&mut self) -> bool {
        let is_due = self.steps_until_renewal == 0;
        self.steps_until_renewal = if is_due { STEPS_BETWEEN_RENEWALS } else { self.steps_until_renewal } - 1;
        is_due
    }

    /// Replaces the list by at most `capacity` manifolds.
    pub fn renew(&mut self, capacity: usize, manifolds: impl Iterator<Item = KeptManifold<N>>) {
        self.capacity = capacity;
        self.len =
            self.buffer.snug_room(capacity).iter_mut().zip(manifolds).map(|(to, from)| *to = from).count();
    }

    pub fn shrink_to_fit(&mut self) {
        self.capacity = self.len;
        self.buffer.shrink_to(self.len);
    }

    pub(super) fn hash_into(&self, hash: &mut StateHasher) {
        hash.pair(self.len as u32, self.steps_until_renewal.into());
        for &KeptManifold { key, normal, anchors } in self.all() {
            hash.word(key.0);
            [normal, anchors[0], anchors[1]].into_iter().for_each(|vector| hash.floats(vector));
        }
    }

    pub(super) fn validate(&self) -> Validity {
        ensure!(self.all().is_sorted_by(|a, b| a.key < b.key), "the kept manifolds are out of order");
        let is_finite = |kept: &KeptManifold<N>| Floats::flat(&kept.anchors).iter().all(|x| x.is_finite());
        ensure!(self.all().iter().all(is_finite), "a kept manifold has an anchor that is not finite");
        Ok(())
    }
}
