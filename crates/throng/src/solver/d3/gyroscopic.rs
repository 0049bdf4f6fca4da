//! Turning eight bodies, with the gyroscopic term.
//!
//! A free body's motion splits into three that are each a plain rotation: one about its angular momentum,
//! and one about each of two principal axes (McLachlan, 1993; Reich, 1994). Taking those in turn keeps
//! angular momentum to rounding, lets no error in energy build up, and is as stable for a thin rod as for a cube.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use throng_exec::LANES;

use crate::{
    math::{
        self, Dimension, Lanes,
        d3::{D3, Inertia, quaternion},
        half_tangent_ratio,
        wide::{self, select},
    },
    state::ColdBlock,
};

type Vector<S> = [f32x8<S>; 3];
type Rotation<S> = [f32x8<S>; 4];

/// Moments that differ by less than this factor are alike but for rounding.
const LOPSIDED: f32 = 1.000_01;

/// In radians a sub-step. Faster than this the split could gain energy, so the body keeps its spin.
const FASTEST: f32 = 1.0;

#[inline(always)]
pub(super) fn turn<S: Simd>(simd: S, cold: &mut ColdBlock<3, D3>, h: f32, keep: f32x8<S>) {
    let (rotation, inertia): (Rotation<S>, Inertia<f32x8<S>>) =
        (cold.rotation.load(simd), Inertia::of(cold.inverse_inertia.load(simd)));
    let mut angular_velocity: Vector<S> = cold.angular_velocity.load(simd);
    let is_twisted: mask32x8<S> = cold.torque.nonzero(simd);
    if is_twisted.any_true() {
        angular_velocity = select(
            is_twisted,
            math::add(angular_velocity, math::scale(twist(simd, cold, &inertia), h)),
            angular_velocity,
        );
    }
    angular_velocity = math::scale(angular_velocity, keep);
    let mut turned: Rotation<S> = spun(rotation, angular_velocity, h);
    let tumbles: mask32x8<S> = is_lopsided(&inertia)
        & (math::dot(angular_velocity, angular_velocity) * (h * h)).simd_lt(FASTEST * FASTEST);
    if tumbles.any_true() {
        let (tumbled, after): (Rotation<S>, Vector<S>) = tumble(rotation, angular_velocity, &inertia, h);
        (turned, angular_velocity) =
            (select(tumbles, tumbled, turned), select(tumbles, after, angular_velocity));
    }
    cold.angular_velocity.store(angular_velocity);
    cold.rotation.store(math::scale(turned, math::dot(turned, turned).sqrt().recip()));
}

/// The last spin gains what the mean one did by tumbling. Then it gets back the energy that the solver gave
/// it, which a body that contacts have turned another way would otherwise gain or lose.
#[inline(always)]
pub(super) fn angular_velocity_after_contacts<S: Simd>(
    simd: S,
    cold: &ColdBlock<3, D3>,
    start: &Lanes<[f32; 4]>,
    [mean, last]: [&Lanes<[f32; 3]>; 2],
) -> Lanes<[f32; 3]> {
    let (inertia, mut result) = (Inertia::of(cold.inverse_inertia.load(simd)), *last);
    if is_lopsided(&inertia).any_true() {
        let angular_velocity: Vector<S> =
            math::add(last.load(simd), math::sub(cold.angular_velocity.load(simd), mean.load(simd)));
        let ratio: f32x8<S> = energy(start.load(simd), last.load(simd), &inertia)
            * wide::recip_or_zero(energy(cold.rotation.load(simd), angular_velocity, &inertia));
        let factor: f32x8<S> = wide::min(ratio.sqrt(), f32x8::splat(simd, 2.0));
        result.store(select(is_lopsided(&inertia), math::scale(angular_velocity, factor), last.load(simd)));
    }
    result
}

#[inline(always)]
fn is_lopsided<S: Simd>(
    Inertia { inverses: [most, _, least], locks, .. }: &Inertia<f32x8<S>>,
) -> mask32x8<S> {
    most.simd_gt(*least * LOPSIDED) & least.simd_ge(f32::MIN_POSITIVE) & locks.simd_eq(0.0)
}

/// The angular acceleration that the torques make.
#[inline(always)]
fn twist<S: Simd>(simd: S, cold: &ColdBlock<3, D3>, inertia: &Inertia<f32x8<S>>) -> Vector<S> {
    let mut twist: Lanes<[f32; 3]> = Lanes::ZERO;
    twist.store(inertia.free_response(cold.rotation.load(simd), cold.torque.load(simd)));
    for lane in (0..LANES).filter(|&lane| inertia.locks[lane] != 0.0) {
        twist.set(
            lane,
            D3::apply_inverse_inertia(
                cold.rotation.get(lane),
                cold.inverse_inertia.get(lane),
                cold.torque.get(lane),
            ),
        );
    }
    twist.load(simd)
}

/// The axes of a rotation of any length. Taking one that was normalised for exact would scale the spin by the
/// same rounding in every sub-step.
#[inline(always)]
fn axes<S: Simd>(rotation: Rotation<S>) -> [Vector<S>; 3] {
    let (mut axes, squared) = (quaternion::axes(rotation), math::dot(rotation, rotation));
    axes.as_flattened_mut().iter_mut().for_each(
        #[inline(always)]
        |part| *part /= squared,
    );
    axes
}

/// Not of unit length.
#[inline(always)]
fn spun<S: Simd>(rotation: Rotation<S>, angular_velocity: Vector<S>, h: f32) -> Rotation<S> {
    let angle: Vector<S> = math::scale(angular_velocity, h);
    let [x, y, z] = math::scale(angle, half_tangent_ratio(math::dot(angle, angle)));
    quaternion::compose([x, y, z, f32x8::splat(x.simd, 1.0)], rotation)
}

/// The inverse moments, in units of the middle one.
#[inline(always)]
fn ratios<S: Simd>(Inertia { inverses: [most, middle, least], .. }: &Inertia<f32x8<S>>) -> Vector<S> {
    [*most / *middle, f32x8::splat(most.simd, 1.0), *least / *middle]
}

/// In units of half the middle moment.
#[inline(always)]
fn energy<S: Simd>(
    rotation: Rotation<S>,
    angular_velocity: Vector<S>,
    inertia: &Inertia<f32x8<S>>,
) -> f32x8<S> {
    let [x, y, z] = quaternion::rotate(
        quaternion::inverse(quaternion::compose(rotation, inertia.frame)),
        angular_velocity,
    );
    let [first, _, third] = ratios(inertia);
    x * x / first + y * y + z * z / third
}

/// The rotation, not of unit length, and the spin after `h` seconds.
#[inline(always)]
fn tumble<S: Simd>(
    rotation: Rotation<S>,
    angular_velocity: Vector<S>,
    inertia: &Inertia<f32x8<S>>,
    h: f32,
) -> (Rotation<S>, Vector<S>) {
    let (mut frame, ratios): (Rotation<S>, Vector<S>) =
        (quaternion::compose(rotation, inertia.frame), ratios(inertia));
    // In units of the middle moment, so it is also the spin of the first motion.
    let [x, y, z] = math::to_basis(&axes(frame), angular_velocity);
    let mut momentum: Vector<S> = [x / ratios[0], y, z / ratios[2]];
    frame = spun(frame, math::from_basis(&axes(frame), momentum), h);
    for (axis, time) in [(0, 0.5 * h), (2, h), (0, 0.5 * h)] {
        let (next, last): (usize, usize) = ((axis + 1) % 3, (axis + 2) % 3);
        let angle: f32x8<S> = (ratios[axis] - 1.0) * momentum[axis] * time;
        let tangent: f32x8<S> = angle * half_tangent_ratio(angle * angle);
        let before: Rotation<S> = frame;
        (frame[axis], frame[3]) = (before[axis] + before[3] * tangent, before[3] - before[axis] * tangent);
        (frame[next], frame[last]) =
            (before[next] + before[last] * tangent, before[last] - before[next] * tangent);
        // The momentum stays where it is in the world, so it turns back in the body.
        let sin: f32x8<S> = (tangent + tangent) / (tangent * tangent + 1.0);
        let (u, v) = (momentum[next], momentum[last]);
        (momentum[next], momentum[last]) = (u + sin * (v - tangent * u), v - sin * (u + tangent * v));
    }
    (
        quaternion::compose(frame, quaternion::inverse(inertia.frame)),
        math::from_basis(&axes(frame), math::mul(momentum, ratios)),
    )
}
