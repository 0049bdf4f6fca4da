//! Greedy graph colouring, which packs constraints into batches of eight that share no body.
//!
//! Each constraint takes the lowest colour that neither of its bodies has in use. The kinds of constraint
//! run in different kernels, so each kind is coloured separately. A counting sort then orders the
//! constraints by kind and colour, and pads each colour to a whole number of batches.

use std::{mem, ops::Range};

use throng_exec::{LANES, Scratch};

use crate::{narrow::ConstraintKind, state::NONE};

/// The number of colours that a body tracks in a bit mask. Higher ones are *overflow* colours.
const MASK_COLOURS: u32 = u32::BITS;

/// A constraint of one of [`ConstraintKind::COUNT`] kinds, each of which has its own batches.
pub(crate) trait Colourable {
    /// The indices of its two bodies.
    fn bodies(&self) -> [u32; 2];
    fn kind(&self) -> usize;
}

/// The colours that one body has in use.
#[derive(Clone, Copy, Default)]
struct UsedColours {
    masks: [u32; ConstraintKind::COUNT],
    /// The body uses no colour from `MASK_COLOURS + overflow` up. Taking the next overflow colour, rather
    /// than searching for the lowest free one, keeps the time linear for a body with very many contacts.
    overflow: u32,
}

#[derive(Default)]
pub(crate) struct Colouring {
    /// The colours of each body.
    used: Scratch<UsedColours>,
    /// The colour of each constraint.
    colours: Scratch<u32>,
    /// For each colour and kind, first the number of constraints, and then the next free index in `lanes`.
    cursors: Vec<[u32; ConstraintKind::COUNT]>,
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
        self.colours.room(constraint_count);
        self.lanes.room(constraint_count + MASK_COLOURS as usize * LANES);
    }

    /// Packs `constraints`, whose body indices are below `body_count`, into batches.
    pub fn build(&mut self, constraints: &[impl Colourable], body_count: usize) {
        self.assign_colours(constraints, body_count);
        self.sort_into_batches(constraints);
    }

    /// Fills `colours`, and counts the constraints of each colour and kind in `cursors`.
    fn assign_colours(&mut self, constraints: &[impl Colourable], body_count: usize) {
        let used = self.used.room(if constraints.is_empty() { 0 } else { body_count });
        used.fill(UsedColours::default());
        self.cursors.clear();
        self.cursors.resize(MASK_COLOURS as usize, [0; ConstraintKind::COUNT]);
        for (colour, constraint) in self.colours.room(constraints.len()).iter_mut().zip(constraints) {
            let [a, b] = constraint.bodies().map(|body| body as usize);
            let kind = constraint.kind();
            let mask_a = used[a].masks[kind];
            let mask_b = used[b].masks[kind];
            let free = !(mask_a | mask_b);
            if free != 0 {
                let lowest_free = free & free.wrapping_neg();
                used[a].masks[kind] = mask_a | lowest_free;
                used[b].masks[kind] = mask_b | lowest_free;
                *colour = free.trailing_zeros();
            } else {
                let overflow = used[a].overflow.max(used[b].overflow);
                used[a].overflow = overflow + 1;
                used[b].overflow = overflow + 1;
                *colour = MASK_COLOURS + overflow;
                self.cursors.resize(self.cursors.len().max(*colour as usize + 1), [0; ConstraintKind::COUNT]);
            }
            self.cursors[*colour as usize][kind] += 1;
        }
    }

    /// Turns the counts in `cursors` into offsets, and fills `lanes` and `ends`.
    fn sort_into_batches(&mut self, constraints: &[impl Colourable]) {
        let mut lane_count = 0_u32;
        for kind in 0..ConstraintKind::COUNT {
            for cursors in &mut self.cursors {
                let count = mem::replace(&mut cursors[kind], lane_count);
                lane_count += count.next_multiple_of(LANES as u32);
            }
            self.ends[kind] = lane_count as usize / LANES;
        }
        let lanes = self.lanes.room(lane_count as usize);
        lanes.fill(NONE);
        for (index, (&colour, constraint)) in self.colours.iter().zip(constraints).enumerate() {
            let cursor = &mut self.cursors[colour as usize][constraint.kind()];
            lanes[*cursor as usize] = index as u32;
            *cursor += 1;
        }
    }
}
