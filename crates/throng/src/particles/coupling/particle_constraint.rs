//! The contact constraint between one particle and one dynamic body.
//!
//! The particle has the mass `m` and the velocity `v`. The body has the velocity `u` at the contact point,
//! and the inverse effective mass `K_body` along the normal `n`, which points out of the body. The particle
//! can move only along `n_free`, which is `n` unless another collider supports it. An iteration is:
//!
//! ```text
//! K = max(n_free · n, n_free · n_free) / m + K_body
//! λₙ ← max(λₙ + (v_target − (v − u) · n) / K, 0)
//! ```
//!
//! The particle's velocity gains `Δλₙ n_free / m`, and the body takes the impulse `−Δλₙ n`. Coulomb friction
//! follows, with `|λₜ| ≤ μ λₙ`.

use throng_exec::{greater, lesser};

use super::{body::CoupledBody, impulse::AccumulatedImpulse};
use crate::{
    base::Floats,
    math::{self, WideVector, wide_vector},
    narrow::ManifoldKernels,
    state::{Material, Particles},
};

/// The Baumgarte factor for a supported particle: in each sub-step, the particle pushes the body out by this
/// fraction of their overlap. Any other particle is simply projected out of the body.
const BAUMGARTE: f32 = 0.05;

/// A particle that touches a dynamic body, or will do so in this sub-step.
#[derive(Clone, Copy)]
pub(in crate::particles) struct BodyContact<const N: usize> {
    pub particle_row: u32,
    pub body_row: u32,
    /// The normal points out of the body.
    pub normal: [f32; N],
    pub point: [f32; N],
    /// The overlap at the start of the sub-step. It is negative if the two are still apart.
    pub overlap: f32,
    pub material: Material,
    /// The normal, less its components into the static or kinematic colliders that support the particle.
    /// Without this, a crate would sink through a grain on the floor, since only the grain's own mass would
    /// resist it.
    pub free_normal: [f32; N],
    /// If the particle has such a support, its velocity after the support has acted on it.
    pub supported_velocity: Option<[f32; N]>,
    /// Whether friction holds the particle between the body and a support, like a chock under a wheel.
    pub is_wedged: bool,
}

#[derive(Clone, Copy)]
pub(super) struct ContactSettings {
    /// The length of a sub-step, in seconds.
    pub h: f32,
    /// A particle that approaches no faster than this does not bounce.
    pub restitution_threshold: f32,
    /// The greatest speed at which an overlap is pushed apart.
    pub max_push_speed: f32,
}

/// A [`BodyContact`], prepared for the solver.
#[derive(Clone, Copy)]
pub(super) struct ParticleConstraint<const N: usize> {
    particle_row: u32,
    /// The index of the [`CoupledBody`].
    pub body: u32,
    normal: [f32; N],
    /// The contact point, relative to the body's centre of mass.
    anchor: [f32; N],
    /// The particle's inverse mass, or zero if it is wedged.
    inverse_mass: f32,
    /// `n_free / m`: the velocity that a unit normal impulse gives the particle.
    particle_response: [f32; N],
    /// `K`, along the normal.
    inverse_effective_mass: f32,
    /// `v_target`: the speed at which the two should separate, from restitution or the Baumgarte term.
    target_velocity: f32,
    friction: f32,
    impulse: AccumulatedImpulse<N>,
}

impl<const N: usize> ParticleConstraint<N> {
    /// Prepares a constraint. If the particle is supported, this also gives it its supported velocity.
    pub fn new<D: ManifoldKernels<N>>(
        contact: &BodyContact<N>,
        body_index: u32,
        body: &CoupledBody<N, D>,
        particles: &mut Particles<N>,
        ContactSettings { h, restitution_threshold, max_push_speed }: ContactSettings,
    ) -> Self {
        let BodyContact { particle_row, normal, material: Material { friction, restitution }, .. } = *contact;
        let row = particle_row as usize;
        let anchor = math::sub(contact.point, body.center());
        let mut bias = 0.0_f32;
        if let Some(velocity) = contact.supported_velocity.filter(|velocity| velocity.length().is_finite()) {
            wide_vector::set(&mut particles.velocities, row, velocity);
            bias = lesser(BAUMGARTE * contact.overlap / h, max_push_speed);
        }
        let velocity = wide_vector::get(&particles.velocities, row);
        let approach_speed = math::dot(math::sub(body.velocity_at(anchor), velocity), normal);
        let bounce = if approach_speed > restitution_threshold { restitution * approach_speed } else { 0.0 };
        let inverse_mass = if contact.is_wedged { 0.0 } else { 1.0 / particles.masses.get(row) };
        let particle_response = math::scale(contact.free_normal, inverse_mass);
        let inverse_effective_mass =
            greater(math::dot(particle_response, normal), math::dot(particle_response, contact.free_normal))
                + body.inverse_effective_mass(anchor, normal);
        Self {
            particle_row,
            body: body_index,
            normal,
            anchor,
            inverse_mass,
            particle_response,
            inverse_effective_mass,
            target_velocity: greater(bounce, bias),
            friction,
            impulse: AccumulatedImpulse::ZERO,
        }
    }

    /// Takes one iteration: the normal impulse, and then friction.
    pub fn solve<D: ManifoldKernels<N>>(
        &mut self,
        body: &mut CoupledBody<N, D>,
        velocities: &mut [WideVector<N>],
    ) {
        let Self { normal, anchor, inverse_mass, .. } = *self;
        let row = self.particle_row as usize;
        let mut velocity = wide_vector::get(velocities, row);

        let normal_velocity = math::dot(math::sub(velocity, body.velocity_at(anchor)), normal);
        let unclamped = (self.target_velocity - normal_velocity) / self.inverse_effective_mass;
        let normal_impulse = self.impulse.add_normal(unclamped, 0.0);
        velocity = velocity.plus_scaled(self.particle_response, normal_impulse);
        body.apply_impulse(anchor, math::scale(normal, -normal_impulse));
        body.wetting.impulse = body.wetting.impulse.plus_scaled(normal, -normal_impulse);

        if self.friction > 0.0 {
            let relative_velocity = math::sub(velocity, body.velocity_at(anchor));
            let limit = self.friction * self.impulse.normal;
            let friction_impulse = self.impulse.solve_friction(normal, relative_velocity, limit, |tangent| {
                inverse_mass + body.inverse_effective_mass(anchor, tangent)
            });
            velocity = velocity.plus_scaled(friction_impulse, inverse_mass);
            body.apply_impulse(anchor, math::scale(friction_impulse, -1.0));
        }
        if velocity.length().is_finite() {
            wide_vector::set(velocities, row, velocity);
        }
    }
}
