//! Integrating the rotations of eight bodies, with the gyroscopic term.
//!
//! With the angular momentum `L` in the principal frame and the moments `I₁ ≤ I₂ ≤ I₃`, a free body's kinetic
//! energy splits into three terms (McLachlan, 1993; Reich, 1994):
//!
//! ```text
//! 2 E = |L|² / I₂ + (1/I₁ - 1/I₂) L₁² + (1/I₃ - 1/I₂) L₃²
//! ```
//!
//! The motion under each term alone is a plain rotation: about `L`, about the first principal axis, and about
//! the third. Applying those in turn keeps angular momentum to rounding, lets no error in energy build up,
//! and is as stable for a thin rod as for a cube.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use throng_exec::LANES;

use super::Vector;
use crate::{
    math::{
        self, Dimension, Lanes,
        d3::{D3, Inertia, quaternion},
        half_tangent_ratio,
        wide::{self, select},
    },
    state::ColdBlock,
};

type Quaternion<S> = [f32x8<S>; 4];

/// Principal moments that differ by less than this factor are equal but for rounding.
const MIN_ANISOTROPY: f32 = 1.000_01;

/// Above this angle per sub-step, in radians, the splitting could gain energy. A body that rotates faster
/// gets no gyroscopic term, and keeps its angular velocity.
const MAX_SUBSTEP_ANGLE: f32 = 1.0;

/// The greatest factor by which restoring a body's energy may scale its angular velocity.
const MAX_ENERGY_CORRECTION: f32 = 2.0;

/// Applies torque and damping, and then rotates the bodies through one sub-step of `h` seconds.
#[inline(always)]
pub(super) fn integrate_angular<S: Simd>(
    simd: S,
    cold: &mut ColdBlock<3, D3>,
    h: f32,
    damping_factor: f32x8<S>,
) {
    let old_rotation = cold.rotation.load(simd);
    let inertia = Inertia::of(cold.inverse_inertia.load(simd));
    let mut angular_velocity = cold.angular_velocity.load(simd);
    let has_torque = cold.torque.nonzero(simd);
    if has_torque.any_true() {
        let increment = math::scale(angular_acceleration(simd, cold, &inertia), h);
        angular_velocity = select(has_torque, math::add(angular_velocity, increment), angular_velocity);
    }
    angular_velocity = math::scale(angular_velocity, damping_factor);

    let mut rotation = rotate_uniformly(old_rotation, angular_velocity, h);
    let angle_squared = math::dot(angular_velocity, angular_velocity) * (h * h);
    let tumbles = is_gyroscopic(&inertia) & angle_squared.simd_lt(MAX_SUBSTEP_ANGLE * MAX_SUBSTEP_ANGLE);
    if tumbles.any_true() {
        let (free_rotation, free_angular_velocity) =
            rotate_freely(old_rotation, angular_velocity, &inertia, h);
        rotation = select(tumbles, free_rotation, rotation);
        angular_velocity = select(tumbles, free_angular_velocity, angular_velocity);
    }
    cold.angular_velocity.store(angular_velocity);
    cold.rotation.store(math::scale(rotation, math::dot(rotation, rotation).sqrt().recip()));
}

/// The final angular velocities of bodies with contacts, which have been rotated from `start` at the solver's
/// `mean` angular velocity.
///
/// The change that the gyroscopic term made to the mean is added to the solver's `last` angular velocity. The
/// sum is then scaled to the kinetic energy that `last` had at the rotation `start`, where the solver held
/// the inertia. Otherwise a body whose contacts changed its axis of rotation would gain or lose energy.
#[inline(always)]
pub(super) fn angular_velocity_after_contacts<S: Simd>(
    simd: S,
    cold: &ColdBlock<3, D3>,
    start: &Lanes<[f32; 4]>,
    mean: &Lanes<[f32; 3]>,
    last: &Lanes<[f32; 3]>,
) -> Lanes<[f32; 3]> {
    let inertia = Inertia::of(cold.inverse_inertia.load(simd));
    let needs_correction = is_gyroscopic(&inertia);
    let mut result = *last;
    if needs_correction.any_true() {
        let last = last.load(simd);
        let angular_velocity = math::add(last, math::sub(cold.angular_velocity.load(simd), mean.load(simd)));
        let energy_ratio = kinetic_energy(start.load(simd), last, &inertia)
            * wide::recip_or_zero(kinetic_energy(cold.rotation.load(simd), angular_velocity, &inertia));
        let factor = wide::min(energy_ratio.sqrt(), f32x8::splat(simd, MAX_ENERGY_CORRECTION));
        result.store(select(needs_correction, math::scale(angular_velocity, factor), last));
    }
    result
}

/// Whether a body gets the gyroscopic term: its moments must be finite and unequal, and no axis locked.
#[inline(always)]
fn is_gyroscopic<S: Simd>(inertia: &Inertia<f32x8<S>>) -> mask32x8<S> {
    let [greatest, _, least] = inertia.inverses;
    greatest.simd_gt(least * MIN_ANISOTROPY) & least.simd_ge(f32::MIN_POSITIVE) & inertia.locks.simd_eq(0.0)
}

/// `I⁻¹ τ`. The bodies that have a locked axis are computed one at a time.
#[inline(always)]
fn angular_acceleration<S: Simd>(simd: S, cold: &ColdBlock<3, D3>, inertia: &Inertia<f32x8<S>>) -> Vector<S> {
    let mut acceleration = Lanes::<[f32; 3]>::ZERO;
    acceleration.store(inertia.free_response(cold.rotation.load(simd), cold.torque.load(simd)));
    for lane in (0..LANES).filter(|&lane| inertia.locks[lane] != 0.0) {
        let rotation = cold.rotation.get(lane);
        let inverse_inertia = cold.inverse_inertia.get(lane);
        acceleration.set(lane, D3::apply_inverse_inertia(rotation, inverse_inertia, cold.torque.get(lane)));
    }
    acceleration.load(simd)
}

/// The unit axes of a quaternion of any length. Even a normalised quaternion is divided by its squared
/// length, or the same rounding error would scale the angular velocity in every sub-step.
#[inline(always)]
fn unit_axes<S: Simd>(rotation: Quaternion<S>) -> [Vector<S>; 3] {
    let mut axes = quaternion::axes(rotation);
    let length_squared = math::dot(rotation, rotation);
    axes.as_flattened_mut().iter_mut().for_each(
        #[inline(always)]
        |component| *component /= length_squared,
    );
    axes
}

/// Rotates at a constant angular velocity for `h` seconds. The result is not normalised.
#[inline(always)]
fn rotate_uniformly<S: Simd>(rotation: Quaternion<S>, angular_velocity: Vector<S>, h: f32) -> Quaternion<S> {
    // The quaternion (axis tan(θ / 2), 1) is a multiple of the rotation by θ about that axis.
    let angle = math::scale(angular_velocity, h);
    let [x, y, z] = math::scale(angle, half_tangent_ratio(math::dot(angle, angle)));
    quaternion::compose([x, y, z, f32x8::splat(x.simd, 1.0)], rotation)
}

/// `I₂ / Iᵢ`: the inverse principal moments, in units of the middle one.
#[inline(always)]
fn inverse_moment_ratios<S: Simd>(inertia: &Inertia<f32x8<S>>) -> Vector<S> {
    let [greatest, middle, least] = inertia.inverses;
    [greatest / middle, f32x8::splat(middle.simd, 1.0), least / middle]
}

/// The rotational kinetic energy, divided by `I₂ / 2`.
#[inline(always)]
fn kinetic_energy<S: Simd>(
    rotation: Quaternion<S>,
    angular_velocity: Vector<S>,
    inertia: &Inertia<f32x8<S>>,
) -> f32x8<S> {
    let principal_frame = quaternion::compose(rotation, inertia.frame);
    let [x, y, z] = quaternion::rotate(quaternion::inverse(principal_frame), angular_velocity);
    let [first, _, third] = inverse_moment_ratios(inertia);
    x * x / first + y * y + z * z / third
}

/// Moves a torque-free body on by `h` seconds, by the splitting above. Returns its rotation, which is not
/// normalised, and its angular velocity.
#[inline(always)]
fn rotate_freely<S: Simd>(
    rotation: Quaternion<S>,
    angular_velocity: Vector<S>,
    inertia: &Inertia<f32x8<S>>,
    h: f32,
) -> (Quaternion<S>, Vector<S>) {
    let mut frame = quaternion::compose(rotation, inertia.frame);
    let ratios = inverse_moment_ratios(inertia);

    // `momentum` is L / I₂ in the principal frame, which is also the angular velocity of the first term.
    let [x, y, z] = math::to_basis(&unit_axes(frame), angular_velocity);
    let mut momentum = [x / ratios[0], y, z / ratios[2]];
    frame = rotate_uniformly(frame, math::from_basis(&unit_axes(frame), momentum), h);

    // The other two terms do not commute, so they are applied symmetrically, which is second-order accurate.
    for (axis, time) in [(0, 0.5 * h), (2, h), (0, 0.5 * h)] {
        let j = (axis + 1) % 3;
        let k = (axis + 2) % 3;
        let angle = (ratios[axis] - 1.0) * momentum[axis] * time;
        let t = angle * half_tangent_ratio(angle * angle);

        // With t = tan(angle / 2), this multiplies the frame by the quaternion (t axis, 1).
        let old = frame;
        frame[axis] = old[axis] + old[3] * t;
        frame[3] = old[3] - old[axis] * t;
        frame[j] = old[j] + old[k] * t;
        frame[k] = old[k] - old[j] * t;

        // The momentum is fixed in the world, so it rotates the opposite way in the principal frame.
        let sin = (t + t) / (t * t + 1.0);
        let old = momentum;
        momentum[j] = old[j] + sin * (old[k] - t * old[j]);
        momentum[k] = old[k] - sin * (old[j] + t * old[k]);
    }
    let rotation = quaternion::compose(frame, quaternion::inverse(inertia.frame));
    (rotation, math::from_basis(&unit_axes(frame), math::mul(momentum, ratios)))
}
