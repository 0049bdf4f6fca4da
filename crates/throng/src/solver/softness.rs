//! The coefficients of a soft constraint, after Erin Catto's "Solver2D" (2024).
//!
//! The contact is a spring of angular frequency `Ω` and damping ratio `ζ` on the effective mass `m`. Implicit
//! Euler evaluates its force at the end of the sub-step, when the normal velocity is `vn'`:
//!
//! ```text
//! λ   = -h m (Ω² (s + h vn') + 2 ζ Ω vn')
//! vn' = vn + (λ - λ_old) / m
//! ```
//!
//! Eliminating `vn'`, with `a = h Ω (2 ζ + h Ω)`, gives:
//!
//! ```text
//! λ          = mass_scale (λ_old - m vn) - m bias_rate s
//! mass_scale = a / (1 + a)
//! bias_rate  = mass_scale Ω / (2 ζ + h Ω)
//! ```

use std::f32::consts::TAU;

/// `ζ`. The spring is heavily overdamped, so an overlap decays without oscillating.
const DAMPING_RATIO: f32 = 15.0;

/// The coefficients of one spring, or of eight.
#[derive(Clone, Copy)]
pub(crate) struct Softness<T> {
    /// The separating speed that is asked for per unit of overlap, in 1/s. It includes the mass scale.
    pub bias_rate: T,
    /// The fraction of a rigid contact's impulse that the spring applies.
    pub mass_scale: T,
}

impl Softness<f32> {
    /// A spring with a frequency of `hertz`, for sub-steps of `h` seconds.
    pub fn new(hertz: f32, h: f32) -> Self {
        let omega = TAU * hertz;
        let damping = 2.0 * DAMPING_RATIO + h * omega;
        let a = h * omega * damping;
        let mass_scale = a / (1.0 + a);
        Self { bias_rate: mass_scale * omega / damping, mass_scale }
    }
}
