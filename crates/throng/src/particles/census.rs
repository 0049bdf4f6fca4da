//! What is typical of the particles that are awake, judged from a sample at the start of a step.
//!
//! The figures are quantiles, not extremes, so that one odd particle does not make the step slow for all.

use std::array;

use throng_exec::{LANES, baseline_token, greater, lesser};

use super::velocities::MAX_SPEED;
use crate::{
    base::{Floats, check::MAX_LENGTH},
    math::{self, wide, wide_vector},
    solver::ForceField,
    state::Particles,
};

const MAX_SAMPLES: usize = 96;

/// This many of the fastest samples are left out of [`Census::top_speed`].
const OUTLIERS: usize = 2;

#[derive(Clone, Copy)]
pub(super) struct Census<const N: usize> {
    /// The median velocity, axis by axis.
    pub velocity: [f32; N],
    /// The speed, relative to that, which only a few particles exceed.
    pub top_speed: f32,
    /// The acceleration that gravity and the attractors give.
    pub acceleration: f32,
    /// The next four describe a *typical* particle, which is one that only a tenth are smaller than.
    pub radius: f32,
    pub contact_radius: f32,
    pub mass: f32,
    pub is_water: bool,
    /// The greatest mass per unit of cross-section, as a multiple of the median.
    pub heaviness: f32,
    /// Whether most particles have shrunk, because they were placed inside each other.
    pub is_shrunken: bool,
}

impl<const N: usize> Census<N> {
    pub fn take(particles: &Particles<N>, field: &ForceField<N>) -> Self {
        let len = particles.active_len;
        let count = len.min(MAX_SAMPLES);
        let spread =
            |index: usize, count: usize| ((2 * index as u64 + 1) * len as u64 / (2 * count as u64)) as usize;
        // Returns the row that has `rank` samples below it, in the order of `measure`.
        let ranked = |rank: usize, measure: &dyn Fn(usize) -> f32| {
            let mut samples = [(0.0_f32, 0_usize); MAX_SAMPLES];
            for (index, sample) in samples[..count].iter_mut().enumerate() {
                let row = spread(index, count);
                *sample = (measure(row) + 0.0, row);
            }
            samples[..count].select_nth_unstable_by(rank, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))).1.1
        };

        let velocity_of =
            |row: usize| wide_vector::get(&particles.velocities, row).map(|x| x.clamp(-MAX_SPEED, MAX_SPEED));
        let velocity =
            array::from_fn(|axis| velocity_of(ranked(count / 2, &|row| velocity_of(row)[axis]))[axis]);
        let speed_of = |row: usize| math::sub(velocity_of(row), velocity).length();
        let top_speed = speed_of(ranked((count - 1).saturating_sub(OUTLIERS), &speed_of));

        let is_uniform = particles.radii.uniform().is_some() && particles.kinds.uniform().is_some();
        let typical =
            if is_uniform { 0 } else { ranked(count / 10, &|row| particles.full_contact_radius(row)) };
        let mut heaviness = 1.0;
        if particles.masses.uniform().is_none() {
            let pressure_of = |row: usize| {
                let radius = particles.radii.get(row);
                particles.masses.get(row) / if N == 2 { radius } else { radius * radius }
            };
            let median = pressure_of(ranked((count - 1) / 2, &pressure_of));
            heaviness = lesser((0..len).map(pressure_of).fold(0.0, greater) / median, f32::MAX);
        }

        let simd = baseline_token();
        let mut points = wide::splat(simd, [0.0; N]);
        (0..LANES)
            .for_each(|lane| wide::set_lane(&mut points, lane, particles.positions()[spread(lane, LANES)]));
        let accelerations = field.add_attraction(simd, wide::splat(simd, field.gravity), points);
        let acceleration =
            (0..LANES).fold(0.0, |most, lane| greater(wide::lane(accelerations, lane).length(), most));
        Self {
            velocity,
            top_speed,
            acceleration,
            radius: particles.radii.get(typical),
            contact_radius: particles.full_contact_radius(typical),
            mass: particles.masses.get(typical),
            is_water: particles.is_water(typical),
            heaviness,
            is_shrunken: particles.history.is_growing
                && 2 * (0..count).filter(|&index| particles.has_shrunk(spread(index, count))).count() > count,
        }
    }

    /// How far the median velocity leads in `h` seconds.
    pub fn displacement(&self, h: f32) -> [f32; N] {
        self.velocity.map(|part| (part * h).clamp(-MAX_LENGTH, MAX_LENGTH))
    }
}
