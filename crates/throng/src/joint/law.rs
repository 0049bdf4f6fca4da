//! What the limits, the friction, the spring and the motor of one axis ask of it.

use std::f32::consts::{FRAC_1_SQRT_2, TAU};

use crate::{
    math::Scalar,
    state::{Freedom, Layout},
};

/// No bound counts for more than this, so that products of bounds stay finite.
const VAST: f32 = 1e15;

/// Near its position, a servo closes the rest of the way at this rate, per second.
const SERVO_RATE: f32 = 60.0;

/// However hard a target joint pulls, it keeps this fraction of its force to stop its body from orbiting.
const MIN_FORCE_ACROSS: f32 = 0.3;

/// The number of floats in a [`Law`].
pub(crate) const LAW_LEN: usize = 10;

/// A [`Freedom`] as plain numbers. What the axis lacks has no strength, or is out of reach.
#[derive(Clone, Copy)]
pub(crate) struct Law<T> {
    pub limits: [T; 2],
    pub friction: T,
    pub motor_force: T,
    motor_speed: T,
    pub motor_position: T,
    /// Zero for a motor that keeps a speed.
    servo_rate: T,
    /// `Ω`, in radians per second.
    spring_frequency: T,
    damping_ratio: T,
    spring_rest: T,
}

impl Law<f32> {
    /// The floats of [`Law::from_floats`], for an axis of a joint with this `layout`.
    #[inline(always)]
    pub fn floats(freedom: &Freedom, layout: Layout) -> [f32; LAW_LEN] {
        let bounded = |value: f32| value.clamp(-VAST, VAST);
        let [mut min, max] = freedom.limits.unwrap_or([-VAST, VAST]).map(bounded);
        // A rope's ends may pass each other.
        let reaches_zero = layout == Layout::Line && min <= 0.0;
        if reaches_zero {
            min = -VAST;
        }
        let [force, speed, position, rate] = freedom.motor.map_or([0.0; 4], |motor| {
            let (force, speed) = (bounded(motor.max_force), bounded(motor.speed));
            match motor.position {
                Some(position) => [force, speed, position, SERVO_RATE],
                // A winch stops once it has no rope left.
                None if reaches_zero && speed < 0.0 => [force, -speed, 0.0, SERVO_RATE],
                None => [force, speed, 0.0, 0.0],
            }
        });
        let [frequency, ratio, rest] = (freedom.spring).map_or([0.0; 3], |spring| {
            [TAU * spring.frequency, spring.damping_ratio, spring.rest.unwrap_or(0.0)]
        });
        [min, max, bounded(freedom.friction), force, speed, position, rate, frequency, ratio, rest]
    }
}

impl Law<f64> {
    #[inline(always)]
    pub fn of(freedom: &Freedom, layout: Layout) -> Self {
        Self::from_floats(Law::floats(freedom, layout).map(f64::from))
    }

    pub fn is_servo(&self) -> bool {
        self.servo_rate > 0.0
    }

    /// Whether the lower or the upper limit is within reach.
    pub fn has_limit(&self, end: usize) -> bool {
        self.limits[end].abs() < VAST.into()
    }
}

impl<T: Scalar> Law<T> {
    #[inline(always)]
    pub fn from_floats(floats: [T; LAW_LEN]) -> Self {
        let [min, max, friction, motor_force, motor_speed, motor_position, servo_rate, spring @ ..] = floats;
        let [spring_frequency, damping_ratio, spring_rest] = spring;
        Self {
            limits: [min, max],
            friction,
            motor_force,
            motor_speed,
            motor_position,
            servo_rate,
            spring_frequency,
            damping_ratio,
            spring_rest,
        }
    }

    /// The law of a target joint's axis across its line, while the joint pulls along the line with this
    /// `force`. The axes across share what the pull leaves of the motor's force. With all of it, a hand that
    /// drags a taut chain would stop the chain from swinging its way.
    #[inline(always)]
    pub fn across<const N: usize>(self, force: T) -> Self {
        let (full, zero) = (self.motor_force, force.constant(0.0));
        let left = (full * full - force * force).at_least(zero).square_root();
        let share = if N == 2 { 1.0 } else { FRAC_1_SQRT_2 };
        Self { motor_force: left.at_least(full.times(MIN_FORCE_ACROSS)).times(share), ..self }
    }

    /// The speed that the motor wants at a `position`, where a unit impulse changes the speed by `mobility`.
    ///
    /// A servo at the distance `e` goes no faster than `√(a e)`, from which half of its greatest acceleration
    /// `a` can stop it.
    #[inline(always)]
    pub fn motor_speed(&self, position: T, mobility: T, inverse_h: T) -> T {
        let (error, zero) = (self.motor_position - position, position.constant(0.0));
        let stoppable = (self.motor_force * mobility * error.magnitude()).square_root();
        let speed = (error.magnitude() * self.servo_rate.at_most(inverse_h))
            .at_most(stoppable)
            .at_most(self.motor_speed);
        zero.if_below(self.servo_rate, error.if_below(zero, -speed, speed), self.motor_speed)
    }

    /// Returns `[p, q]`, such that the spring accelerates the axis by `-(p + q v)` in a sub-step of `h`
    /// seconds that ends at the speed `v`:
    ///
    /// ```text
    /// p = ρ Ω² (position - rest)         q = ρ (2 ζ Ω + θ h Ω²)         θ = min(1, ρ h² Ω²)
    /// ```
    ///
    /// The `leverage` `ρ` is the axis' mobility over [the one that the spring is tuned
    /// to](super::mobilities_at_zero). With it the spring's stiffness is the same in every pose, as it must
    /// be to keep energy.
    ///
    /// At `θ = 0` that is semi-implicit Euler, which keeps a slow spring's energy. At `θ = 1` it is implicit
    /// Euler, which is stable however stiff the spring is.
    #[inline(always)]
    pub fn spring(&self, position: T, leverage: T, h: T) -> [T; 2] {
        let stiffness = self.spring_frequency * self.spring_frequency * leverage;
        let implicitness = (stiffness * h * h).at_most(h.constant(1.0));
        let damping = (self.damping_ratio * self.spring_frequency * leverage).times(2.0);
        [stiffness * (position - self.spring_rest), damping + implicitness * h * stiffness]
    }
}
