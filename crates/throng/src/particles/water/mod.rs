//! Water: weakly compressible smoothed particle hydrodynamics (SPH), on the grains' neighbour lists.
//!
//! Two particles of water act on each other within `H`, the sum of their contact radii. With `q = |d| / H`,
//! their weight is Wendland's C² kernel (1995), and a small core that keeps them from pairing up:
//!
//! ```text
//! W(q) = (1 − q)⁴ (1 + 4 q) + A max(1 − q² / q₀², 0)²
//! ```
//!
//! [`density`] sums the weights into a compression, and that gives a pressure. [`forces`] then sums the
//! pressures, the viscosity and the surface tension. The pressure forces are the gradient of an energy, so
//! they cannot make water tremble. Density counts particles and not their mass, so that liquids of different
//! densities float on each other (Solenthaler and Pajarola, 2008).

mod density;
mod forces;

use fearless_simd::{Simd, f32x8, prelude::*};
use throng_exec::lesser;

pub(super) use self::{
    density::{DensityOutput, DensityPass},
    forces::WaterLaw,
};
use crate::{math::wide, state::particles::Settings};

/// Water meets a grain as if it were this many times its size. Grains add nothing to its density, so it
/// crowds against them, and they would otherwise displace too little.
pub(super) const GRAIN_DISTANCE: f32 = 1.4;

/// `A`: the height of the kernel's core, in 2D and in 3D. It must hold particles apart in the corner of a
/// tank.
const CORE_HEIGHT: [f32; 2] = [0.1, 0.35];

/// `1 / q₀²`. The core reaches 0.6 diameters.
const CORE_SCALE: f32 = (2.2 / 0.6) * (2.2 / 0.6);

/// Viscosity and tension are given relative to this acceleration, in metres per second squared, and to the
/// particles' size. So water behaves alike at every scale, and still forms drops where there is no gravity.
const NOMINAL_GRAVITY: f32 = 10.0;

/// At the default viscosity, velocities even out at this rate, in units of `√(g / diameter)`.
const VISCOUS_RATE: f32 = 0.15;

/// The most of that evening out that is stable in one sub-step.
const MAX_SMOOTHING: f32 = 0.12;

/// The scale of the cohesive acceleration at the default tension, in units of `g`. In 3D a particle
/// has more neighbours to pull it.
const COHESION: [f32; 2] = [4.0, 2.0];

/// Tension squeezes a drop by about 1% with a sub-step of this length, in units of `√(radius / g)`.
const TENSION_SUBSTEP: f32 = 0.1;

/// The terms of the kernel for eight pairs.
struct Kernel<S: Simd, const N: usize> {
    q: f32x8<S>,
    /// `max(1 − q, 0)`.
    falloff: f32x8<S>,
    /// `max(1 − q² / q₀², 0)`.
    core: f32x8<S>,
}

impl<S: Simd, const N: usize> Kernel<S, N> {
    #[inline(always)]
    fn new(q_squared: f32x8<S>) -> Self {
        let one = f32x8::splat(q_squared.simd, 1.0);
        let q_squared = wide::min(q_squared, one);
        let q = q_squared.sqrt();
        Self { q, falloff: one - q, core: wide::max_zero(one - q_squared * CORE_SCALE) }
    }

    /// `W(q)`.
    #[inline(always)]
    fn weight(&self) -> f32x8<S> {
        let squared = self.falloff * self.falloff;
        squared * squared * (self.q * 4.0 + 1.0) + self.core * self.core * CORE_HEIGHT[N - 2]
    }

    /// `−W′(q) / q`.
    #[inline(always)]
    fn slope(&self) -> f32x8<S> {
        self.falloff * self.falloff * (self.falloff * 20.0)
            + self.core * (4.0 * CORE_HEIGHT[N - 2] * CORE_SCALE)
    }
}

/// How much a neighbour with this contact `radius` counts towards a density, if the pair has this
/// `inverse_reach`. One of less than half the size counts by its volume, or the many that fit round a large
/// one would crush it. Nearer sizes count in full, which keeps the volume of a mixture.
#[inline(always)]
fn volume_share<S: Simd, const N: usize>(radius: f32x8<S>, inverse_reach: f32x8<S>) -> f32x8<S> {
    let ratio = wide::min(radius * inverse_reach * 3.0, f32x8::splat(radius.simd, 1.0));
    if N == 2 { ratio * ratio } else { ratio * ratio * ratio }
}

/// The rate, per second, at which viscosity evens out the velocities of particles of this `radius`.
fn viscous_rate(settings: &Settings, radius: f32, unit: f32) -> f32 {
    settings.viscosity * VISCOUS_RATE * (NOMINAL_GRAVITY * unit / (2.0 * radius)).sqrt()
}

/// The longest sub-step in which water of this `radius` has its full viscosity, and bears its own tension.
pub(super) fn max_substep(settings: &Settings, radius: f32, unit: f32) -> f32 {
    let for_tension = TENSION_SUBSTEP * (radius / (settings.tension * NOMINAL_GRAVITY * unit)).sqrt();
    lesser(MAX_SMOOTHING / viscous_rate(settings, radius, unit), for_tension)
}
