//! One particle pressing on one dynamic body.

use throng_exec::{greater, lesser};

use super::{coupled::CoupledBody, grip::Grip};
use crate::{
    base::Floats,
    math::{self, WideVector, wide_vector},
    narrow::ManifoldKernels,
    particles::push::ANTICIPATION,
    state::{Material, Particles},
};

/// The share of its overlap by which a particle that cannot give way lifts a body in a sub-step.
const LIFT: f32 = 0.05;

/// A particle that is about to press on a dynamic body.
#[derive(Clone, Copy)]
pub(in crate::particles) struct BodyContact<const N: usize> {
    /// Their rows.
    pub particle: u32,
    pub body: u32,
    /// Out of the body.
    pub normal: [f32; N],
    pub point: [f32; N],
    /// As the sub-step starts.
    pub overlap: f32,
    pub material: Material,
    /// The part of the normal along which other walls let the particle go. Without this, a crate would sink
    /// through a grain on the floor, as the grain's own mass is all that would hold it up.
    pub free: [f32; N],
    /// If there are such walls, the velocity that they leave it.
    pub backed_velocity: Option<[f32; N]>,
    /// Whether friction holds it between the body and such a wall, like a chock.
    pub is_locked: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Pacing {
    /// The length of a sub-step, in seconds.
    pub h: f32,
    /// What comes slower than this does not bounce.
    pub calm_speed: f32,
    /// The fastest that an overlap is pushed apart.
    pub max_push_speed: f32,
}

/// A touch, ready to be solved.
#[derive(Clone, Copy)]
pub(super) struct Press<const N: usize> {
    particle: u32,
    pub coupled: u32,
    normal: [f32; N],
    anchor: [f32; N],
    inverse_mass: f32,
    /// The velocity that a unit of pressure gives the particle.
    response: [f32; N],
    /// The speed at which it parts the two.
    give: f32,
    /// The speed at which they are to part.
    rebound: f32,
    friction: f32,
    grip: Grip<N>,
}

impl<const N: usize> Press<N> {
    pub fn new<D: ManifoldKernels<N>>(
        touch: &BodyContact<N>,
        (index, coupled): (u32, &CoupledBody<N, D>),
        particles: &mut Particles<N>,
        Pacing { h, calm_speed, max_push_speed }: Pacing,
    ) -> Self {
        let BodyContact { particle, normal, material: Material { friction, restitution }, .. } = *touch;
        let (row, anchor): (usize, [f32; N]) = (particle as usize, math::sub(touch.point, coupled.center()));
        let mut lift: f32 = 0.0;
        if let Some(velocity) = touch.backed_velocity.filter(|velocity| velocity.length().is_finite()) {
            wide_vector::set(&mut particles.velocities, row, velocity);
            lift = lesser(LIFT * touch.overlap / h, max_push_speed);
        }
        let approach: f32 = math::dot(
            math::sub(coupled.velocity_at(anchor), wide_vector::get(&particles.velocities, row)),
            normal,
        );
        let rebound: f32 = greater(if approach > calm_speed { restitution * approach } else { 0.0 }, lift);
        let inverse_mass: f32 = if touch.is_locked { 0.0 } else { 1.0 / particles.masses.get(row) };
        let response: [f32; N] = math::scale(touch.free, inverse_mass);
        let give: f32 = greater(math::dot(response, normal), 0.0) + coupled.give(anchor, normal);
        Self {
            particle,
            coupled: index,
            normal,
            anchor,
            inverse_mass,
            response,
            give,
            rebound,
            friction,
            grip: Grip::NONE,
        }
    }

    pub fn solve<D: ManifoldKernels<N>>(
        &mut self,
        coupled: &mut CoupledBody<N, D>,
        velocities: &mut [WideVector<N>],
    ) {
        let Self { normal, anchor, inverse_mass, .. } = *self;
        let mut velocity: [f32; N] = wide_vector::get(velocities, self.particle as usize);
        let parting: f32 = math::dot(math::sub(velocity, coupled.velocity_at(anchor)), normal);
        let pressure: f32 = self.grip.press((self.rebound - parting) / self.give, 0.0);
        velocity = velocity.plus_scaled(self.response, pressure);
        coupled.strike(anchor, math::scale(normal, -pressure));
        if self.friction > 0.0 {
            let (motion, limit) =
                (math::sub(velocity, coupled.velocity_at(anchor)), self.friction * self.grip.pressure);
            let impulse: [f32; N] =
                self.grip.rub(normal, motion, limit, |along| inverse_mass + coupled.give(anchor, along));
            velocity = velocity.plus_scaled(impulse, inverse_mass);
            coupled.strike(anchor, math::scale(impulse, -1.0));
        }
        if velocity.length().is_finite() {
            wide_vector::set(velocities, self.particle as usize, velocity);
        }
    }

    /// Takes what friction did out of the particle's way too. Along the normal the body will do that, as a wall.
    pub fn hold(&self, ways: &mut [WideVector<N>], h: f32) {
        let (row, factor): (usize, f32) =
            (self.particle as usize, self.inverse_mass * h * (1.0 + ANTICIPATION));
        let way: [f32; N] = wide_vector::get(ways, row).plus_scaled(self.grip.friction, factor);
        if way.length().is_finite() {
            wide_vector::set(ways, row, way);
        }
    }
}
