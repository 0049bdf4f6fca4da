//! Seating contacts in batches of eight that share no body, by greedy graph colouring.

use std::ops::Range;

use throng_exec::{LANES, Scratch};

use super::TileConstraint;
use crate::{narrow::ConstraintKind, state::NONE};

/// The colours that a body's mask covers.
const MASKED: u32 = u32::BITS;

/// The colours that a body has in use.
#[derive(Clone, Copy, Default)]
struct Palette {
    masks: [u32; ConstraintKind::COUNT],
    /// It has none above `MASKED` plus this. Taking the next keeps a crowded body's time linear.
    beyond: u32,
}

#[derive(Default)]
pub(crate) struct Colouring {
    palettes: Scratch<Palette>,
    colours: Scratch<u32>,
    /// For each colour and mode, a count, and then the next seat.
    cursors: Vec<[u32; ConstraintKind::COUNT]>,
    /// The number of a member for each lane of each batch, or `NONE`.
    seats: Scratch<u32>,
    /// Where each mode's batches end.
    ends: [usize; ConstraintKind::COUNT],
}

impl Colouring {
    pub fn range(&self, mode: ConstraintKind) -> Range<usize> {
        (mode as usize).checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[mode as usize]
    }

    pub fn batches(&self) -> &[[u32; LANES]] {
        &self.seats.as_chunks().0[..self.ends[ConstraintKind::COUNT - 1]]
    }

    /// Makes room for that many members and bodies.
    pub fn reserve(&mut self, members: usize, bodies: usize) {
        self.palettes.room(bodies);
        self.colours.room(members);
        self.seats.room(members + MASKED as usize * LANES);
    }

    pub fn seat(&mut self, members: &[TileConstraint], body_count: usize) {
        let palettes: &mut [Palette] = self.palettes.room(if members.is_empty() { 0 } else { body_count });
        palettes.fill(Palette::default());
        self.cursors.clear();
        self.cursors.resize(MASKED as usize, [0; ConstraintKind::COUNT]);
        let colours: &mut [u32] = self.colours.room(members.len());
        for (colour, member) in colours.iter_mut().zip(members) {
            let ([a, b], mode): ([usize; 2], usize) =
                (member.bodies.map(|body| body as usize), member.mode as usize);
            let masks: [u32; 2] = [palettes[a].masks[mode], palettes[b].masks[mode]];
            let free: u32 = !(masks[0] | masks[1]);
            if free != 0 {
                let lowest: u32 = free & free.wrapping_neg();
                (palettes[a].masks[mode], palettes[b].masks[mode]) = (masks[0] | lowest, masks[1] | lowest);
                *colour = free.trailing_zeros();
            } else {
                let beyond: u32 = palettes[a].beyond.max(palettes[b].beyond);
                (palettes[a].beyond, palettes[b].beyond, *colour) = (beyond + 1, beyond + 1, MASKED + beyond);
                self.cursors.resize(self.cursors.len().max(*colour as usize + 1), [0; ConstraintKind::COUNT]);
            }
            self.cursors[*colour as usize][mode] += 1;
        }

        let mut next: u32 = 0;
        for mode in 0..ConstraintKind::COUNT {
            for cursors in &mut self.cursors {
                next += std::mem::replace(&mut cursors[mode], next).next_multiple_of(LANES as u32);
            }
            self.ends[mode] = next as usize / LANES;
        }
        let seats: &mut [u32] = self.seats.room(next as usize);
        seats.fill(NONE);
        for (number, (&colour, member)) in colours.iter().zip(members).enumerate() {
            let cursor: &mut u32 = &mut self.cursors[colour as usize][member.mode as usize];
            seats[*cursor as usize] = number as u32;
            *cursor += 1;
        }
    }
}
