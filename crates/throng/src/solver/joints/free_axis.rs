//! The impulse along one free axis of eight joints.
//!
//! On one axis, the spring, the friction, the motor and the limits have a closed-form solution together. It
//! is the speed that minimises their dissipation plus the kinetic energy of the change, and they apply in
//! turn:
//!
//! 1. The spring is linear, so it changes the speed and the mobility.
//! 2. Friction and the motor each pull the speed towards their own, by at most their impulse.
//! 3. The limits clamp the result.

use fearless_simd::{Simd, f32x8, prelude::*};

use super::BAUMGARTE;
use crate::{
    joint::Law,
    math::wide::{self, max, min},
    solver::Substep,
};

/// What one pass knows of an axis.
#[derive(Clone, Copy)]
pub(super) struct FreeAxis<S: Simd> {
    pub position: f32x8<S>,
    /// The speed that the axis would have without its own impulse.
    pub speed: f32x8<S>,
    /// What a unit impulse adds to that.
    pub mobility: f32x8<S>,
    /// The greatest speed at which a limit pushes back. It is zero in the relax pass.
    pub max_push_speed: f32x8<S>,
    /// The compliance of a limit that pushes back.
    pub compliance: f32x8<S>,
}

impl<S: Simd> FreeAxis<S> {
    /// The speed after the spring, the friction and the motor have acted. See [`Law::spring`] for the
    /// `leverage`.
    #[inline(always)]
    pub fn driven(&self, law: &Law<f32x8<S>>, leverage: f32x8<S>, substep: &Substep) -> f32x8<S> {
        let h = f32x8::splat(self.speed.simd, substep.h);
        let [acceleration, damping] = law.spring(self.position, leverage, h);
        let kept = (damping * h + 1.0).recip();
        let speed = (self.speed - acceleration * h) * kept;

        let [by_friction, by_motor] =
            [law.friction * h * self.mobility * kept, law.motor_force * h * self.mobility * kept];
        let wanted = law.motor_speed(self.position, self.mobility, f32x8::splat(h.simd, substep.inverse_h));
        let between = wanted.simd_lt(0.0).select(by_friction - by_motor, by_motor - by_friction);
        let (low, high) = (min(wanted, h * 0.0), wide::max_zero(wanted));
        let total = by_friction + by_motor;
        max(max(min(speed + total, low), min(speed + between, high)), speed - total)
    }

    /// A `speed`, clamped so that the position ends the sub-step within the `limits`.
    #[inline(always)]
    pub fn limited(&self, speed: f32x8<S>, [lower, upper]: [f32x8<S>; 2], substep: &Substep) -> f32x8<S> {
        let rooms = [self.position - lower, upper - self.position];
        let mut allowed = rooms;
        for end in 0..2 {
            let push = max(rooms[end] * (BAUMGARTE * substep.inverse_h), -self.max_push_speed);
            allowed[end] = rooms[end].simd_gt(0.0).select(rooms[end] * substep.inverse_h, push);
        }
        let clamped = min(max(speed, -allowed[0]), allowed[1]);
        let gives = wide::masked(min(rooms[0], rooms[1]).simd_lt(0.0), self.compliance);
        clamped + (speed - clamped) * gives
    }

    /// The impulse that gives the axis this `speed`.
    #[inline(always)]
    pub fn impulse_for(&self, speed: f32x8<S>) -> f32x8<S> {
        (speed - self.speed) * wide::recip_or_zero(self.mobility)
    }
}
