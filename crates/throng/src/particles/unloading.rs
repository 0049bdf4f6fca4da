//! Keeping a pile that has been struck from springing back.
//!
//! The damping of a contact takes the bounce out of two particles, but hardly touches a wave that is many
//! particles long. A block of sand that lands flat would store its fall in its springs, and get most of it
//! back. So at the moment when the springs hold the most energy, each is softened until it pushes no harder
//! than at the bottom of a pile at rest. This is the hysteresis of Walton and Braun (1986), but with one moment
//! for all contacts: one by one, they would soften while the wave still loads them.
//!
//! A particle is softened by raising its crowding factor, which then decays too slowly to throw anything.
//! Grains without friction are left alone, as they give way sideways.

use fearless_simd::{Simd, f32x8, prelude::*, u32x8};
use throng_exec::{LANES, greater, lesser};

use super::{census::Census, stiffness::pile_overlap};
use crate::{
    math::wide,
    state::particles::{History, Particles},
};

/// Only what is beyond this overlap, in radii, counts as energy. A pile at rest has less.
const STRUCK_OVERLAP: f32 = 0.04;

/// The overlap that a softened contact pushes with.
const RESTING_OVERLAP: f32 = 0.0125;

/// A typical grain bears this share of the load at the bottom of its pile.
const WEIGHT_SHARE: f32 = 0.5;

/// No blow softens a contact by more than this factor, and no series of them raises a crowding factor beyond
/// the second number.
const MAX_SOFTENING: f32 = 12.0;
const MAX_CROWDING: f32 = 24.0;

/// The energy has passed its peak once it has fallen to this fraction of it.
const PAST_PEAK: f32 = 0.9;

/// A peak is a blow if it is this many times the mean energy, which looks back for the second number of
/// seconds. So a pile that is stirred or loaded all the time stays stiff.
const BLOW_FACTOR: f32 = 4.0;
const MEMORY: f32 = 0.5;

/// The mean energy is at least that of one particle with twice the overlap of a blow.
const MIN_MEAN_ENERGY: f32 = STRUCK_OVERLAP * STRUCK_OVERLAP;

/// The square of each particle's overlap beyond [`STRUCK_OVERLAP`], in squared radii. One with a lone contact has none, since
/// its own damping gives it the right bounce.
#[inline(always)]
pub(super) fn excess_energy<S: Simd>(simd: S, overlaps: &[u32; LANES]) -> f32x8<S> {
    let bits = u32x8::load_array_ref(simd, overlaps);
    let excess = wide::max_zero(f32x8::from_bits(bits & !3) - STRUCK_OVERLAP);
    wide::masked(!(bits & 3).simd_eq(1), excess * excess)
}

/// Follows the `energy` through a sub-step of `h` seconds, and returns whether a blow has just passed its peak.
pub(super) fn has_blow_peaked(history: &mut History, energy: f32, h: f32) -> bool {
    let History { peak_energy, mean_energy, .. } = history;
    let is_past = energy < PAST_PEAK * *peak_energy;
    let is_blow = is_past && *peak_energy > BLOW_FACTOR * *mean_energy;
    let mean = *mean_energy + (energy - *mean_energy) * lesser(h / MEMORY, 1.0);
    *mean_energy = if is_blow { *peak_energy } else { greater(mean, MIN_MEAN_ENERGY) };
    *peak_energy = if is_past { energy } else { greater(energy, *peak_energy) };
    is_blow
}

/// Softens the grains that are compressed, the less the more restitution they have. They must still bear
/// their own weight, and that of the bodies which they push.
pub(super) fn soften<const N: usize>(particles: &mut Particles<N>, overlaps: &[u32], census: &Census<N>) {
    let overlap_of = |bits: u32| if bits & 3 == 1 { 0.0 } else { f32::from_bits(bits & !3) };
    let overlaps = &overlaps[..particles.active_len];
    let count = overlaps.iter().filter(|&&bits| overlap_of(bits) > RESTING_OVERLAP).count() as f32;
    let depth = libm::powf(count, 1.0 / N as f32)
        * (census.heaviness + particles.history.pushed_mass / (census.mass * count));
    let weight = pile_overlap(census, depth * census.acceleration, particles.history.stiff_substep);
    let resting = greater(WEIGHT_SHARE * weight, RESTING_OVERLAP);
    let loss = 1.0 - particles.settings.restitution;
    for (row, &bits) in overlaps.iter().enumerate() {
        let factor = lesser(overlap_of(bits) / resting, MAX_SOFTENING);
        if factor > 1.0 && !particles.is_water(row) {
            let softened = particles.crowding[row] * (1.0 + (factor - 1.0) * loss * loss);
            particles.crowding[row] = greater(lesser(softened, MAX_CROWDING), particles.crowding[row]);
        }
    }
}
