//! The first half of a sub-step: contacts and gravity change the velocities, and give each particle its way.
//!
//! Every particle sums its own contacts from the positions at the start, so no order matters, and the two
//! sides of a contact get the same impulse to the bit.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use throng_exec::{LANES, lane_numbers};

use super::{
    jobs::Job,
    neighbours::Lists,
    records::{Extra, Looks, Record},
};
use crate::{
    attractor::Pull,
    check::MAX_LENGTH,
    math,
    state::particles::{Column, Octet, octet},
    wide,
};

/// The share of an overlap that a lone contact undoes in a sub-step.
const STIFFNESS: f32 = 0.84;

/// A particle's way anticipates this share of its next change of velocity, which damps the fastest
/// vibrations of a pile and leaves its bulk motion alone (Tchamwa and Wielgosz, 1997).
pub(super) const ANTICIPATION: f32 = 0.25;

/// The crowding for each contact along an axis. It keeps `STIFFNESS × (1 + 2 × ANTICIPATION)` times the
/// largest eigenvalue of the contacts below 4, which is the limit of stability.
const CROWDING: f32 = 0.39;

/// The share of its crowding that a particle keeps in a sub-step. Contacts that come and go would shake it.
const CROWDING_KEPT: f32 = 1.0 - 1.0 / 64.0;

/// The stiffness of friction, as a share of a contact's; and the crowding that leaves room for it.
const GRIP: f32 = 0.5;
const GRIP_CROWDING: f32 = 1.3;

/// Velocities stay within this, and ways within [`MAX_LENGTH`], so nothing overflows.
const MAX_SPEED: f32 = 1e18;

/// Damping ends here, short of the subnormal numbers that slow some processors down.
const MIN_SPEED: f32 = 1e-18;

pub(super) struct Forces<'a, const N: usize> {
    /// The length of a sub-step, in seconds.
    pub h: f32,
    /// The share of their full stiffness that contacts have.
    pub firmness: f32,
    pub gravity: [f32; N],
    pub pulls: &'a [Pull<N>],
    pub friction: f32,
    /// The share of velocity that a sub-step's damping leaves.
    pub keep: f32,
    pub masses: &'a Column<f32>,
    /// That of all, unless the records tell.
    pub size: f32,
    pub records: &'a [Record],
    pub extras: &'a [Extra],
}

/// One job's share of what is changed.
pub(super) struct Pushed<'a, const N: usize> {
    pub job: Job,
    pub velocities: &'a mut [Octet<N>],
    pub ways: &'a mut [Octet<N>],
    pub shears: &'a mut [Octet<N>],
    pub crowding: &'a mut [[f32; LANES]],
}

/// The sums over the contacts of eight particles.
struct Load<S: Simd, const N: usize> {
    /// A mass times a length.
    shove: [f32x8<S>; N],
    contacts: f32x8<S>,
    /// The shear that friction could not hold.
    slip: [f32x8<S>; N],
}

impl<const N: usize> Forces<'_, N> {
    #[inline(always)]
    pub fn push<S: Simd>(&self, simd: S, lists: &Lists, pushed: &mut Pushed<'_, N>) {
        match (self.friction > 0.0, self.extras.is_empty()) {
            (true, _) => self.push_with::<S, true, true>(simd, lists, pushed),
            (false, false) if N == 3 => self.push_with::<S, true, false>(simd, lists, pushed),
            (false, _) => self.push_with::<S, false, false>(simd, lists, pushed),
        }
    }

    #[inline(always)]
    fn push_with<S: Simd, const EXTRAS: bool, const FRICTION: bool>(
        &self,
        simd: S,
        lists: &Lists,
        Pushed { job, velocities, ways, shears, crowding }: &mut Pushed<'_, N>,
    ) {
        let (zero, size): (f32x8<S>, f32x8<S>) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, self.size));
        let least_crowding: f32 = if FRICTION { GRIP_CROWDING } else { 1.0 };
        let strength: f32x8<S> = f32x8::splat(simd, STIFFNESS * self.firmness / self.h);
        for pack in job.packs() {
            let rows: [u32; LANES] = (lane_numbers(simd) + job.row(pack) as u32).to_array();
            let own: Looks<S, N> = Looks::gather::<EXTRAS>(self.records, self.extras, &rows, size);
            let mut load: Load<S, N> = Load { shove: [zero; N], contacts: zero, slip: [zero; N] };
            for rows in lists.of(pack) {
                let other: Looks<S, N> = Looks::gather::<EXTRAS>(self.records, self.extras, rows, size);
                load.add::<FRICTION>(&own, &other, self.friction);
            }

            let felt: f32x8<S> = load.contacts * (CROWDING / N as f32 * least_crowding);
            let kept: f32x8<S> = f32x8::load_array_ref(simd, &crowding[pack]) * CROWDING_KEPT;
            wide::most(wide::most(felt, kept), zero + least_crowding).store_array(&mut crowding[pack]);
            if FRICTION {
                octet::store(&mut shears[pack], load.shear_left(&own));
            }
            let inverse_mass: f32x8<S> = f32x8::load_array(simd, self.masses.eight(job.row(pack))).recip();
            let kick: [f32x8<S>; N] = math::scale(math::scale(load.shove, inverse_mass), strength);
            let [velocity, way] = self.accelerate(own.position, octet::load(simd, &velocities[pack]), kick);
            octet::store(&mut velocities[pack], velocity);
            octet::store(&mut ways[pack], way);
        }
    }

    /// The new velocity, and the way.
    #[inline(always)]
    fn accelerate<S: Simd>(
        &self,
        position: [f32x8<S>; N],
        mut velocity: [f32x8<S>; N],
        mut kick: [f32x8<S>; N],
    ) -> [[f32x8<S>; N]; 2] {
        let simd: S = position[0].simd;
        // A pull is not anticipated, which would make orbits decay.
        for pull in self.pulls {
            velocity = math::add(velocity, math::scale(pull.at(simd, position), self.h));
        }
        let mut way: [f32x8<S>; N] = kick;
        for axis in 0..N {
            kick[axis] += self.gravity[axis] * self.h;
            velocity[axis] = wide::within(velocity[axis] + kick[axis], f32x8::splat(simd, MAX_SPEED));
            if self.keep < 1.0 {
                velocity[axis] =
                    wide::only(velocity[axis].abs().simd_gt(MIN_SPEED), velocity[axis] * self.keep);
            }
            way[axis] = wide::within(
                (velocity[axis] + kick[axis] * ANTICIPATION) * self.h,
                f32x8::splat(simd, MAX_LENGTH),
            );
        }
        [velocity, way]
    }
}

impl<S: Simd, const N: usize> Load<S, N> {
    #[inline(always)]
    fn add<const FRICTION: bool>(&mut self, own: &Looks<S, N>, other: &Looks<S, N>, friction: f32) {
        let apart: [f32x8<S>; N] = math::sub(own.position, other.position);
        let (squared, reach): (f32x8<S>, f32x8<S>) = (math::dot(apart, apart), own.size + other.size);
        let touches: mask32x8<S> = squared.simd_lt(reach * reach) & squared.simd_gt(f32::MIN_POSITIVE);
        let (distance, give): (f32x8<S>, f32x8<S>) = (squared.sqrt(), own.give + other.give);
        let overlap: f32x8<S> = reach - distance;
        self.contacts += wide::only(touches, f32x8::splat(squared.simd, 1.0));
        if !FRICTION {
            let shove: f32x8<S> = wide::only(touches, overlap / (distance * give));
            self.shove = math::add(self.shove, math::scale(apart, shove));
            return;
        }
        let (per_length, share) = (wide::only(touches, distance.recip()), wide::only(touches, give.recip()));
        let (normal, shear) = (math::scale(apart, per_length), math::sub(own.shear, other.shear));
        let across: [f32x8<S>; N] = math::sub(shear, math::scale(normal, math::dot(shear, normal)));
        let (stretch, limit): (f32x8<S>, f32x8<S>) =
            (math::dot(across, across).sqrt(), wide::positive(overlap) * (friction / GRIP));
        let held: f32x8<S> = stretch.simd_gt(limit).select(limit / stretch, f32x8::splat(limit.simd, 1.0));
        let shove: [f32x8<S>; N] = math::sub(math::scale(normal, overlap), math::scale(across, held * GRIP));
        self.shove = math::add(self.shove, math::scale(shove, share));
        self.slip = math::add(self.slip, math::scale(across, wide::only(touches, -held + 1.0)));
    }

    /// A contact's spring is the difference of two shears, so no contact needs a memory of its own. Each side
    /// gives up half of what slips, on average over its contacts.
    #[inline(always)]
    fn shear_left(&self, own: &Looks<S, N>) -> [f32x8<S>; N] {
        let mut shear: [f32x8<S>; N] =
            math::sub(own.shear, math::scale(self.slip, (self.contacts * 2.0).recip()));
        for axis in 0..N {
            shear[axis] = wide::only(self.contacts.simd_gt(0.0), wide::within(shear[axis], own.size));
        }
        shear
    }
}
