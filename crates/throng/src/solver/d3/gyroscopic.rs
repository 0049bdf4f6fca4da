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

/// The splitting is accurate for rotations of up to this many radians. A body that turns farther in a
/// sub-step takes it in several *slices*.
const MAX_SLICE_ANGLE: f32 = 0.5;

/// This bounds the cost. A body that needs more slices tumbles for as long as these last, and spends the rest
/// of the sub-step turning about its angular momentum, which changes neither that nor its energy.
const MAX_SLICES: u8 = 16;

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

    let h = f32x8::splat(simd, h);
    let mut rotation = rotate_uniformly(old_rotation, angular_velocity, h);
    let tumbles = is_gyroscopic(&inertia);
    if tumbles.any_true() {
        let (free_rotation, free_angular_velocity) =
            tumble(old_rotation, angular_velocity, &inertia, tumbles, h);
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
fn rotate_uniformly<S: Simd>(
    rotation: Quaternion<S>,
    angular_velocity: Vector<S>,
    h: f32x8<S>,
) -> Quaternion<S> {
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

/// Moves the torque-free bodies in `lanes` on by `h` seconds, each in as many slices as it needs. Returns
/// their rotations, which are not normalised, and their angular velocities.
#[inline(always)]
fn tumble<S: Simd>(
    mut rotation: Quaternion<S>,
    mut angular_velocity: Vector<S>,
    inertia: &Inertia<f32x8<S>>,
    mut lanes: mask32x8<S>,
    h: f32x8<S>,
) -> (Quaternion<S>, Vector<S>) {
    // The square of a body's peak speed is at most twice that of its present speed.
    let angle_squared = math::dot(angular_velocity, angular_velocity) * (h * h);
    let is_fast = lanes & angle_squared.simd_gt(0.5 * MAX_SLICE_ANGLE * MAX_SLICE_ANGLE);
    let mut slices = f32x8::splat(h.simd, 1.0);
    let mut slice_time = h;
    if is_fast.any_true() {
        let needed = peak_speed(rotation, angular_velocity, inertia) * h / MAX_SLICE_ANGLE;
        for count in (1..MAX_SLICES).map(f32::from) {
            slices = (is_fast & needed.simd_gt(count)).select(slices + 1.0, slices);
        }
        let is_too_fast = is_fast & needed.simd_gt(f32::from(MAX_SLICES));
        slice_time = h / is_too_fast.select(needed, slices);
        if is_too_fast.any_true() {
            let turned = precess(rotation, angular_velocity, inertia, h - slice_time * slices);
            rotation = select(is_too_fast, turned.0, rotation);
            angular_velocity = select(is_too_fast, turned.1, angular_velocity);
        }
    }
    while lanes.any_true() {
        let next = rotate_freely(rotation, angular_velocity, inertia, slice_time);
        rotation = select(lanes, next.0, rotation);
        angular_velocity = select(lanes, next.1, angular_velocity);
        slices -= 1.0;
        lanes &= slices.simd_gt(0.0);
    }
    (rotation, angular_velocity)
}

/// The greatest angular speed that a torque-free body reaches as it tumbles:
/// `√(ω² + (I₂/I₁ - 1) (1 - I₂/I₃) ω₂²)`. This is a constant of the motion, so the slices keep their length.
/// Slices that changed with the present speed would let the error in energy build up.
#[inline(always)]
fn peak_speed<S: Simd>(
    rotation: Quaternion<S>,
    angular_velocity: Vector<S>,
    inertia: &Inertia<f32x8<S>>,
) -> f32x8<S> {
    let [first, _, third] = inverse_moment_ratios(inertia);
    let middle = math::dot(unit_axes(quaternion::compose(rotation, inertia.frame))[1], angular_velocity);
    (math::dot(angular_velocity, angular_velocity) + (first - 1.0) * (-third + 1.0) * (middle * middle))
        .sqrt()
}

/// Turns a body about its angular momentum for `h` seconds, at its angular speed about that axis. Returns its
/// rotation and its angular velocity.
#[inline(always)]
fn precess<S: Simd>(
    rotation: Quaternion<S>,
    angular_velocity: Vector<S>,
    inertia: &Inertia<f32x8<S>>,
    h: f32x8<S>,
) -> (Quaternion<S>, Vector<S>) {
    let axes = unit_axes(quaternion::compose(rotation, inertia.frame));
    let [first, _, third] = inverse_moment_ratios(inertia);
    let [x, y, z] = math::to_basis(&axes, angular_velocity);
    let axis = wide::normalize_or(math::from_basis(&axes, [x / first, y, z / third]), axes[0]);
    let turned = rotate_uniformly(rotation, math::scale(axis, math::dot(axis, angular_velocity)), h);
    let turned = math::scale(turned, math::dot(turned, turned).sqrt().recip());
    (turned, math::from_basis(&unit_axes(quaternion::compose(turned, inertia.frame)), [x, y, z]))
}

/// Moves a torque-free body on by one slice of `h` seconds, by the splitting above. Returns its rotation,
/// which is not normalised, and its angular velocity.
#[inline(always)]
fn rotate_freely<S: Simd>(
    rotation: Quaternion<S>,
    angular_velocity: Vector<S>,
    inertia: &Inertia<f32x8<S>>,
    h: f32x8<S>,
) -> (Quaternion<S>, Vector<S>) {
    let mut frame = quaternion::compose(rotation, inertia.frame);
    let ratios = inverse_moment_ratios(inertia);

    // `momentum` is L / I₂ in the principal frame, which is also the angular velocity of the first term.
    let [x, y, z] = math::to_basis(&unit_axes(frame), angular_velocity);
    let mut momentum = [x / ratios[0], y, z / ratios[2]];
    frame = rotate_uniformly(frame, math::from_basis(&unit_axes(frame), momentum), h);

    // The other two terms do not commute, so they are applied symmetrically, which is second-order accurate.
    for (axis, time) in [(0, h * 0.5), (2, h), (0, h * 0.5)] {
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
