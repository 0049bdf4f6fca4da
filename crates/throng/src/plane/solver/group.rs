//! The batches of one tile, or of the seam, and the passes over them.

use std::ops::Range;

use throng_exec::{LANES, List, Scratch, Simd, prefetch, vectorized};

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

/// How many batches before their turn manifolds are fetched.
const AHEAD: usize = 3;

/// The batches with `P` points: those that rest, then those that bounce.
#[derive(Default)]
struct Batches<const P: usize> {
    all: Scratch<Batch<P>>,
    /// Among the seating's.
    seats: Range<usize>,
    resting: usize,
}

impl<const P: usize> Batches<P> {
    fn prepare(
        &mut self,
        simd: Simd,
        seating: &Seating,
        members: &List<Member>,
        manifolds: &[Manifold],
        bodies: &mut Bodies<'_>,
    ) {
        let [resting, bouncing] = [false, true].map(|bounces| seating.range(Mode::new(P == 2, bounces)));
        (self.seats, self.resting) = (resting.start..bouncing.end, resting.len());
        // As much to spare as the members have.
        self.all.room(self.seats.len() * members.expected() / members.len().max(1));
        let first: usize = self.seats.start;
        let batches = self.all.room(self.seats.len()).iter_mut().zip(&seating.batches()[self.seats.clone()]);
        vectorized!(simd, simd => for (number, (batch, seats)) in batches.enumerate() {
            for member in seating.batches().get(first + number + AHEAD).into_iter().flatten().filter_map(|&seat| members.get(seat as usize)) {
                prefetch(manifolds, member.contact as usize);
            }
            batch.prepare(simd, seats, (members, manifolds), bodies, number < self.resting);
        });
    }

    fn bounce(&mut self, simd: Simd, bodies: &mut Bodies<'_>, substep: &Substep) {
        vectorized!(simd, simd => bounce(simd, &mut self.all[self.resting..self.seats.len()], bodies, substep.h));
    }

    fn push(&mut self, simd: Simd, bodies: &mut Bodies<'_>, substep: &Substep) {
        vectorized!(simd, simd => rest::push(simd, &mut self.all[..self.resting], bodies.velocities, *substep));
    }

    fn relax(&mut self, simd: Simd, bodies: &mut Bodies<'_>, substep: &Substep) {
        vectorized!(simd, simd => rest::relax(simd, &mut self.all[..self.resting], bodies.velocities, bodies.travels, *substep));
    }

    fn report(&self, simd: Simd, seats: &[[u32; LANES]], outcomes: &mut [Outcome]) {
        vectorized!(simd, simd => for (batch, seats) in self.all.iter().zip(&seats[self.seats.clone()]) {
            batch.report(simd, seats, outcomes);
        });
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
    pub fn prepare(
        &mut self,
        simd: Simd,
        members: &List<Member>,
        body_room: usize,
        manifolds: &[Manifold],
        bodies: &mut Bodies<'_>,
    ) {
        self.seating.reserve(members.expected(), body_room);
        self.outcomes.room(members.expected());
        self.seating.seat(members, bodies.velocities.len());
        self.singles.prepare(simd, &self.seating, members, manifolds, bodies);
        self.doubles.prepare(simd, &self.seating, members, manifolds, bodies);
    }

    pub fn bounce(&mut self, simd: Simd, bodies: &mut Bodies<'_>, substep: &Substep) {
        self.singles.bounce(simd, bodies, substep);
        self.doubles.bounce(simd, bodies, substep);
    }

    pub fn push(&mut self, simd: Simd, bodies: &mut Bodies<'_>, substep: &Substep) {
        self.singles.push(simd, bodies, substep);
        self.doubles.push(simd, bodies, substep);
    }

    pub fn relax(&mut self, simd: Simd, bodies: &mut Bodies<'_>, substep: &Substep) {
        self.singles.relax(simd, bodies, substep);
        self.doubles.relax(simd, bodies, substep);
        if substep.is_last {
            self.singles.report(simd, self.seating.batches(), &mut self.outcomes);
            self.doubles.report(simd, self.seating.batches(), &mut self.outcomes);
        }
    }
}
