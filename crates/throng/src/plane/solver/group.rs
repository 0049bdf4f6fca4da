//! The batches of one tile, or of the seam, and the passes over them.

use std::ops::Range;

use fearless_simd::Simd;
use throng_exec::{LANES, Scratch};

use super::{
    batch::{Batch, Outcome},
    bodies::Bodies,
    bounce::bounce,
    rest::{self, Substep},
};
use crate::{
    plane::manifold::Manifold,
    step::solids::{Member, Mode, Seating},
};

/// The batches with `P` points: those that rest, then those that bounce.
#[derive(Default)]
struct Batches<const P: usize> {
    all: Scratch<Batch<P>>,
    /// Among the seating's.
    seats: Range<usize>,
    resting: usize,
}

impl<const P: usize> Batches<P> {
    fn resting(&mut self) -> &mut [Batch<P>] {
        &mut self.all[..self.resting]
    }

    fn bouncing(&mut self) -> &mut [Batch<P>] {
        &mut self.all[self.resting..self.seats.len()]
    }

    #[inline(always)]
    fn prepare<S: Simd>(
        &mut self,
        simd: S,
        seating: &Seating,
        sources: (&Vec<Member>, &[Manifold]),
        bodies: &mut Bodies<'_>,
    ) {
        let [resting, bouncing] = [false, true].map(|bounces| seating.range(Mode::new(P == 2, bounces)));
        (self.seats, self.resting) = (resting.start..bouncing.end, resting.len());
        // As much to spare as the tile's members have.
        let (members, manifolds) = sources;
        self.all.room(self.seats.len() * members.capacity() / members.len().max(1) * 4 / 5);
        let batches = self.all.room(self.seats.len()).iter_mut().zip(&seating.batches()[self.seats.clone()]);
        for (number, (batch, seats)) in batches.enumerate() {
            batch.prepare(simd, seats, (members, manifolds), bodies, number < self.resting);
        }
    }

    #[inline(always)]
    fn report<S: Simd>(&self, simd: S, seats: &[[u32; LANES]], outcomes: &mut [Outcome]) {
        for (batch, seats) in self.all.iter().zip(&seats[self.seats.clone()]) {
            batch.report(simd, seats, outcomes);
        }
    }
}

#[derive(Default)]
#[repr(align(128))]
pub(super) struct Group {
    seating: Seating,
    singles: Batches<1>,
    doubles: Batches<2>,
    /// For each member.
    pub outcomes: Scratch<Outcome>,
}

impl Group {
    /// `body_room` is the most bodies to be ready for.
    #[inline(always)]
    pub fn prepare<S: Simd>(
        &mut self,
        simd: S,
        members: &Vec<Member>,
        body_room: usize,
        manifolds: &[Manifold],
        bodies: &mut Bodies<'_>,
    ) {
        self.seating.reserve(members.capacity() * 4 / 5, body_room * 4 / 5);
        self.outcomes.room(members.len().max(members.capacity() * 4 / 5));
        self.seating.seat(members, bodies.velocities.len());
        self.singles.prepare(simd, &self.seating, (members, manifolds), bodies);
        self.doubles.prepare(simd, &self.seating, (members, manifolds), bodies);
    }

    #[inline(always)]
    pub fn bounce<S: Simd>(&mut self, simd: S, bodies: &mut Bodies<'_>, substep: Substep) {
        bounce(simd, self.singles.bouncing(), bodies, substep.h);
        bounce(simd, self.doubles.bouncing(), bodies, substep.h);
    }

    #[inline(always)]
    pub fn push<S: Simd>(&mut self, simd: S, bodies: &mut Bodies<'_>, substep: Substep) {
        rest::push(simd, self.singles.resting(), bodies, substep);
        rest::push(simd, self.doubles.resting(), bodies, substep);
    }

    #[inline(always)]
    pub fn relax<S: Simd>(&mut self, simd: S, bodies: &mut Bodies<'_>, substep: Substep) {
        rest::relax(simd, self.singles.resting(), bodies, substep);
        rest::relax(simd, self.doubles.resting(), bodies, substep);
    }

    #[inline(always)]
    pub fn report<S: Simd>(&mut self, simd: S) {
        self.singles.report(simd, self.seating.batches(), &mut self.outcomes);
        self.doubles.report(simd, self.seating.batches(), &mut self.outcomes);
    }
}
