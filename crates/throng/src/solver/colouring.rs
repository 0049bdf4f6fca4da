//! Greedy graph colouring, which packs constraints into batches of eight that share no body.
//!
//! Each constraint takes the lowest colour that neither of its bodies has in use. The kinds of constraint
//! run in different kernels, so each kind is coloured separately. A counting sort then orders the
//! constraints by kind and colour. The last batch of a colour is filled up from the next, as far as its
//! bodies allow.

use std::{mem, ops::Range};

use throng_exec::{LANES, Scratch, distribute};

use crate::{narrow::ConstraintKind, state::NONE};

/// The number of colours that a body tracks in a bit mask. Higher ones are *overflow* colours.
const MASK_COLOURS: u32 = u32::BITS;

/// This many constraints of the next colour are tried for the last batch of a colour.
const MAX_TRIES: usize = 2 * LANES;

/// A constraint of one of [`ConstraintKind::COUNT`] kinds, each of which has its own batches.
pub(crate) trait Colourable {
    /// The indices of its two bodies.
    fn bodies(&self) -> [u32; 2];
    fn kind(&self) -> usize;
}

#[derive(Default)]
pub(crate) struct Colouring {
    /// For each body and kind, a bit for each colour that it has in use. Between builds, all are zero.
    used: Scratch<[u32; ConstraintKind::COUNT]>,
    /// Once any colour has overflowed, how many overflow colours each body has gone through. Taking the next,
    /// rather than searching for the lowest free one, keeps the time linear for a body with very many
    /// contacts.
    overflows: Scratch<[u32; ConstraintKind::COUNT]>,
    /// The colour and the kind of each constraint, as an index into the flattened `cursors`.
    buckets: Scratch<u32>,
    /// For each colour and kind, first the number of constraints, and then the next free index in `sorted`.
    cursors: Vec<[u32; ConstraintKind::COUNT]>,
    sorted: Scratch<u32>,
    /// For each lane of each batch, the index of its constraint, or `NONE` for padding.
    lanes: Scratch<u32>,
    /// For each kind, the index after its last batch.
    ends: [usize; ConstraintKind::COUNT],
}

impl Colouring {
    /// The constraint indices of all batches, in order of kind and then of colour.
    pub fn batches(&self) -> &[[u32; LANES]] {
        &self.lanes.as_chunks().0[..self.ends[ConstraintKind::COUNT - 1]]
    }

    /// The range of [`batches`](Self::batches) that holds one kind of constraint.
    pub fn range(&self, kind: usize) -> Range<usize> {
        let start = kind.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        start..self.ends[kind]
    }

    pub fn reserve(&mut self, constraint_count: usize, body_count: usize) {
        self.used.room(body_count);
        self.buckets.room(constraint_count);
        self.sorted.room(constraint_count);
        self.lanes.room(constraint_count + MASK_COLOURS as usize * LANES);
    }

    /// Packs `constraints`, whose body indices are below `body_count`, into batches.
    pub fn build(&mut self, constraints: &[impl Colourable], body_count: usize) {
        self.assign_colours(constraints, body_count);
        self.sort(constraints.len());
        self.fill_batches(constraints);
    }

    /// Fills `buckets`, and gives `cursors` a row of zeros for each colour.
    fn assign_colours(&mut self, constraints: &[impl Colourable], body_count: usize) {
        let used = self.used.room(if constraints.is_empty() { 0 } else { body_count });
        self.cursors.clear();
        self.cursors.resize(constraints.len().min(MASK_COLOURS as usize), [0; ConstraintKind::COUNT]);
        for (bucket, constraint) in self.buckets.room(constraints.len()).iter_mut().zip(constraints) {
            let [a, b] = constraint.bodies().map(|body| body as usize);
            let kind = constraint.kind();
            let mask_a = used[a][kind];
            let mask_b = used[b][kind];
            let free = !(mask_a | mask_b);
            let colour = if free != 0 {
                let lowest_free = free & free.wrapping_neg();
                used[a][kind] = mask_a | lowest_free;
                used[b][kind] = mask_b | lowest_free;
                free.trailing_zeros()
            } else {
                let overflows = self.overflows.room(body_count);
                if self.cursors.len() == MASK_COLOURS as usize {
                    overflows.fill(Default::default());
                }
                let overflow = overflows[a][kind].max(overflows[b][kind]);
                overflows[a][kind] = overflow + 1;
                overflows[b][kind] = overflow + 1;
                let colour = MASK_COLOURS + overflow;
                self.cursors.resize(self.cursors.len().max(colour as usize + 1), [0; ConstraintKind::COUNT]);
                colour
            };
            *bucket = colour * ConstraintKind::COUNT as u32 + kind as u32;
        }
        if 4 * constraints.len() < body_count {
            constraints
                .iter()
                .flat_map(|it| it.bodies())
                .for_each(|body| used[body as usize] = Default::default());
        } else {
            used.fill(Default::default());
        }
    }

    /// Fills `sorted`, and leaves each cursor at the end of its constraints.
    fn sort(&mut self, len: usize) {
        let (buckets, counts) = (&self.buckets[..len], self.cursors.as_flattened_mut());
        buckets.iter().for_each(|&bucket| counts[bucket as usize] += 1);
        let mut total = 0_u32;
        for kind in 0..ConstraintKind::COUNT {
            self.cursors.iter_mut().for_each(|cursors| total += mem::replace(&mut cursors[kind], total));
        }
        let cursors = self.cursors.as_flattened_mut();
        distribute(
            buckets,
            cursors,
            |bucket| bucket as usize,
            |index, _| index as u32,
            self.sorted.room(len),
        );
    }

    /// Fills `lanes` and `ends`. A constraint that joins a batch of an earlier colour still comes after all
    /// with which it shares a body, so no result changes.
    fn fill_batches(&mut self, constraints: &[impl Colourable]) {
        let bodies = |index: u32| constraints[index as usize].bodies();
        let (mut start, mut len) = (0, 0_usize);
        for kind in 0..ConstraintKind::COUNT {
            for end in self.cursors.iter().map(|cursors| cursors[kind] as usize) {
                let colour = &mut self.sorted[mem::replace(&mut start, end)..end];
                if colour.is_empty() {
                    continue;
                }
                let lanes = self.lanes.room(len + colour.len() + 2 * LANES);
                let mut in_use = [[NONE; 2]; LANES];
                in_use
                    .iter_mut()
                    .zip(&lanes[len - len % LANES..len])
                    .for_each(|(it, &index)| *it = bodies(index));
                let (free, mut taken) = (len.next_multiple_of(LANES) - len, 0);
                for tried in 0..colour.len().min(MAX_TRIES) {
                    if taken == free {
                        break;
                    }
                    let [a, b] = bodies(colour[tried]);
                    if !in_use.as_flattened().iter().fold(false, |shares, &it| shares | (it == a) | (it == b))
                    {
                        colour.swap(taken, tried);
                        taken += 1;
                    }
                }
                let (joining, rest) = colour.split_at(taken);
                lanes[len..][..LANES].fill(NONE);
                lanes[len..][..taken].copy_from_slice(joining);
                len += if rest.is_empty() { taken } else { free };
                lanes[len..][..rest.len()].copy_from_slice(rest);
                len += rest.len();
            }
            self.lanes.room(len + LANES)[len..].fill(NONE);
            len = len.next_multiple_of(LANES);
            self.ends[kind] = len / LANES;
        }
    }
}
