//! The first half of a sub-step: contacts and gravity change the velocities, and give each particle its way.
//!
//! Every particle sums its own contacts from the positions at the start, so no order matters, and the two
//! sides of a contact get the same impulse to the bit.

use fearless_simd::{Simd, f32x8, prelude::*};
use throng_exec::LANES;

use super::{
    jobs::Job,
    load::Load,
    neighbours::Lists,
    records::{self, Extra, Looks, Record},
};
use crate::{
    base::check::MAX_LENGTH,
    math::{self, WideVector, wide, wide_vector},
    state::{AttractorRecord, particles::Column},
};

/// The share of an overlap that a lone contact undoes in a sub-step.
pub(super) const STIFFNESS: f32 = 0.84;

/// A particle's way anticipates this share of its next change of velocity, which damps the fastest
/// vibrations of a pile and leaves its bulk motion alone (Tchamwa and Wielgosz, 1997).
pub(super) const ANTICIPATION: f32 = 0.25;

/// The crowding for each contact along an axis. It keeps `STIFFNESS × (1 + 2 × ANTICIPATION)` times the
/// largest eigenvalue of the contacts below 4, which is the limit of stability.
const CROWDING: f32 = 0.39;

/// The share of its crowding that a particle keeps in a sub-step. Contacts that come and go would shake it.
const CROWDING_KEPT: f32 = 1.0 - 1.0 / 64.0;

/// The crowding that leaves room for the stiffness of friction.
const GRIP_CROWDING: f32 = 1.3;

/// Velocities stay within this, and ways within [`MAX_LENGTH`], so nothing overflows.
const MAX_SPEED: f32 = 1e18;

/// Damping ends here, short of the subnormal numbers that slow some processors down.
const MIN_SPEED: f32 = 1e-18;

pub(super) struct Forces<'a, const N: usize> {
    /// The length of a sub-step, in seconds.
    pub h: f32,
    /// How far a shove moves a unit of mass.
    pub stiffness: f32,
    pub gravity: [f32; N],
    pub attractors: &'a [AttractorRecord<N>],
    pub friction: f32,
    /// The share of velocity that a sub-step's damping leaves.
    pub keep: f32,
    pub masses: &'a Column<f32>,
    /// That of all, if they have the same.
    pub size: Option<f32>,
    pub records: &'a [Record],
    pub extras: &'a [Extra],
}

/// One job's share of what is changed.
pub(super) struct Pushed<'a, const N: usize> {
    pub job: Job,
    pub velocities: &'a mut [WideVector<N>],
    pub ways: &'a mut [WideVector<N>],
    pub shears: &'a mut [WideVector<N>],
    pub crowding: &'a mut [[f32; LANES]],
    pub squeezes: &'a mut [[u32; LANES]],
}

impl<const N: usize> Forces<'_, N> {
    #[inline(always)]
    pub fn push<S: Simd>(&self, simd: S, lists: &Lists, pushed: &mut Pushed<'_, N>) {
        match self.size {
            _ if self.friction > 0.0 => self.sum_contacts::<S, true, true>(simd, lists, pushed),
            None => self.sum_contacts::<S, true, false>(simd, lists, pushed),
            Some(_) => self.sum_contacts::<S, false, false>(simd, lists, pushed),
        }
        self.accelerate(simd, pushed);
    }

    /// Leaves each particle's shove in its way. Unless `SIZED`, the sizes in the records go unread.
    #[inline(always)]
    fn sum_contacts<S: Simd, const SIZED: bool, const FRICTION: bool>(
        &self,
        simd: S,
        lists: &Lists,
        Pushed { job, ways, shears, crowding, squeezes, .. }: &mut Pushed<'_, N>,
    ) {
        let size: f32x8<S> = f32x8::splat(simd, self.size.unwrap_or(0.0));
        let least_crowding: f32x8<S> = f32x8::splat(simd, if FRICTION { GRIP_CROWDING } else { 1.0 });
        let has_extras: bool = FRICTION || SIZED && N == 3;
        let extras: &[Extra] = if has_extras { self.extras } else { self.records };
        let own = self.records[job.first..]
            .as_chunks::<LANES>()
            .0
            .iter()
            .zip(extras[job.first..].as_chunks::<LANES>().0);
        for (block, (records, own_extras)) in job.blocks().zip(own) {
            let own: Looks<S, N> =
                Looks::of(records.each_ref(), has_extras.then_some(own_extras.each_ref()), size);
            let mut load: Load<S, N> = Load::new(simd);
            for (records, extras) in lists.follow(block, self.records).zip(lists.follow(block, extras)) {
                let other: Looks<S, N> = Looks::of(records, has_extras.then_some(extras), size);
                let reach: f32x8<S> = if SIZED { own.size + other.size } else { size + size };
                load.add::<FRICTION>(&own, &other, reach, self.friction);
            }
            wide_vector::store(&mut ways[block], load.shove());
            load.hardest::<FRICTION>(if SIZED { own.size } else { size })
                .to_bits()
                .store_array(&mut squeezes[block]);
            let felt: f32x8<S> = load.contacts * (least_crowding * (CROWDING / N as f32));
            let kept: f32x8<S> = f32x8::load_array_ref(simd, &crowding[block]) * CROWDING_KEPT;
            wide::max(felt, wide::max(kept, least_crowding)).store_array(&mut crowding[block]);
            if FRICTION {
                wide_vector::store(&mut shears[block], load.shear_left(&own));
            }
        }
    }

    /// Turns the shoves into new velocities, and those into ways.
    #[inline(always)]
    fn accelerate<S: Simd>(&self, simd: S, Pushed { job, velocities, ways, .. }: &mut Pushed<'_, N>) {
        let Self { h, keep, attractors, .. } = *self;
        let (strength, fall): (f32, [f32; N]) = (self.stiffness / h, math::scale(self.gravity, h));
        let records = self.records[job.first..].as_chunks::<LANES>().0;
        for (((block, records), velocities), ways) in
            job.blocks().zip(records).zip(velocities.iter_mut()).zip(ways.iter_mut())
        {
            let inverse_mass: f32x8<S> = self.masses.load(simd, job.row(block)).recip();
            let mut way: [f32x8<S>; N] = math::scale(wide_vector::load(simd, ways), inverse_mass);
            let mut velocity: [f32x8<S>; N] = wide_vector::load(simd, velocities);
            // A pull is not anticipated, which would make orbits decay.
            for attractor in attractors {
                velocity = math::add(
                    velocity,
                    math::scale(attractor.at(simd, records::positions(simd, records)), h),
                );
            }
            for axis in 0..N {
                let kick: f32x8<S> = way[axis] * strength + fall[axis];
                velocity[axis] = wide::clamp_abs(velocity[axis] + kick, f32x8::splat(simd, MAX_SPEED));
                if keep < 1.0 {
                    velocity[axis] =
                        wide::masked(velocity[axis].abs().simd_gt(MIN_SPEED), velocity[axis] * keep);
                }
                way[axis] = wide::clamp_abs(
                    (velocity[axis] + kick * ANTICIPATION) * h,
                    f32x8::splat(simd, MAX_LENGTH),
                );
            }
            wide_vector::store(velocities, velocity);
            wide_vector::store(ways, way);
        }
    }
}
