//! The manifolds that outlast their step: those of faces at rest on each other, for `narrow/kept.rs`, and those
//! of general pairs that hardly move, for `narrow/general/recycling.rs`.

use std::ops::Deref;

use throng_exec::Scratch;

use super::{
    ContactKey,
    validate::{Validity, ensure},
};
use crate::{
    base::{Floats, StateHasher, check::MAX_LENGTH},
    geometry::PartId,
};

/// The faces are listed anew after this many steps.
const STEPS_BETWEEN_RENEWALS: u8 = 8;

/// The manifold of two faces, as it was when they came to rest.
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

/// One manifold of a general pair, as it was last measured.
#[derive(Clone, Copy)]
pub(crate) struct KeptPatch<const N: usize> {
    /// That of the pair, without an ordinal.
    pub key: ContactKey,
    pub part: PartId,
    /// A's origin, A's axes and the normal, in B's frame.
    pub origin: [f32; N],
    pub axes: [[f32; N]; N],
    pub normal: [f32; N],
    /// How far A's core reaches from its origin.
    pub reach: f32,
    /// For each slot, the point of A's core in A's frame, and its separation. That of an empty slot is infinite.
    pub anchors: [[f32; N]; 4],
    pub separations: [f32; 4],
}

impl<const N: usize> Default for KeptPatch<N> {
    fn default() -> Self {
        Self {
            key: ContactKey(0),
            part: PartId::NONE,
            origin: [0.0; N],
            axes: [[0.0; N]; N],
            normal: [0.0; N],
            reach: 0.0,
            anchors: [[0.0; N]; 4],
            separations: [0.0; 4],
        }
    }
}

impl<const N: usize> KeptPatch<N> {
    fn vectors(&self) -> impl Iterator<Item = [f32; N]> {
        [self.origin, self.normal].into_iter().chain(self.axes).chain(self.anchors)
    }

    pub fn is_valid(&self) -> bool {
        let is_length = |x: f32| x.abs() <= 8.0 * MAX_LENGTH;
        self.vectors().flatten().all(is_length)
            && (self.normal.length() - 1.0).abs() < 1e-3
            && (0.0..f32::INFINITY).contains(&self.reach)
            && self.separations.iter().all(|&separation| is_length(separation) || separation == f32::INFINITY)
    }
}

/// A list that is replaced whole, and is sorted by key.
#[derive(Default)]
pub(crate) struct KeptList<T> {
    buffer: Scratch<T>,
    len: usize,
    /// How many there could have been, which a copy reserves room for too.
    capacity: usize,
}

impl<T: Copy + Default> Clone for KeptList<T> {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        self.buffer.snug_room(source.capacity)[..source.len].copy_from_slice(source);
        (self.len, self.capacity) = (source.len, source.capacity);
    }
}

impl<T> Deref for KeptList<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.buffer[..self.len]
    }
}

impl<T: Copy + Default> KeptList<T> {
    /// Replaces the list by some `pieces`, which have at most `capacity` items in all.
    pub fn renew<'a>(&mut self, capacity: usize, pieces: impl IntoIterator<Item = &'a [T]>)
    where
        T: 'a,
    {
        (self.len, self.capacity) = (0, capacity);
        let room = self.buffer.snug_room(capacity);
        for piece in pieces {
            room[self.len..][..piece.len()].copy_from_slice(piece);
            self.len += piece.len();
        }
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }

    fn shrink_to_fit(&mut self) {
        self.capacity = self.len;
        self.buffer.shrink_to(self.len);
    }
}

/// Each is checked against its pair before it is used. So only a change of shape needs to remove any, and that
/// removes all the patches.
#[derive(Default)]
pub(crate) struct KeptManifolds<const N: usize> {
    pub faces: KeptList<KeptManifold<N>>,
    pub steps_until_renewal: u8,
    pub patches: KeptList<KeptPatch<N>>,
}

throng_exec::clone_by_field!([const N: usize] KeptManifolds<N> { faces, steps_until_renewal, patches });

impl<const N: usize> KeptManifolds<N> {
    /// Counts a step, and returns whether it is to renew the faces.
    pub fn count_step(&mut self) -> bool {
        let is_due = self.steps_until_renewal == 0;
        self.steps_until_renewal = if is_due { STEPS_BETWEEN_RENEWALS } else { self.steps_until_renewal } - 1;
        is_due
    }

    pub fn shrink_to_fit(&mut self) {
        self.faces.shrink_to_fit();
        self.patches.shrink_to_fit();
    }

    pub(super) fn hash_into(&self, hash: &mut StateHasher) {
        hash.pair(self.faces.len() as u32, self.steps_until_renewal.into());
        for &KeptManifold { key, normal, anchors } in self.faces.iter() {
            hash.word(key.0);
            [normal, anchors[0], anchors[1]].into_iter().for_each(|vector| hash.floats(vector));
        }
        for patch in self.patches.iter() {
            [patch.key.0, patch.part.bits()].into_iter().for_each(|word| hash.word(word));
            patch.vectors().for_each(|vector| hash.floats(vector));
            hash.floats(patch.reach);
            hash.floats(patch.separations);
        }
    }

    pub(super) fn validate(&self) -> Validity {
        ensure!(self.faces.is_sorted_by(|a, b| a.key < b.key), "the kept manifolds are out of order");
        let is_finite = |kept: &KeptManifold<N>| Floats::flat(&kept.anchors).iter().all(|x| x.is_finite());
        ensure!(self.faces.iter().all(is_finite), "a kept manifold has an anchor that is not finite");
        ensure!(self.patches.is_sorted_by_key(|patch| patch.key), "the kept patches are out of order");
        ensure!(
            self.patches.iter().all(KeptPatch::is_valid),
            "a kept patch has a value that is out of range"
        );
        Ok(())
    }
}
