//! One particle pressing on one dynamic body.

use throng_exec::{greater, lesser};

use super::{grip::Grip, proxy::Proxy};
use crate::{
    dimension::Dimension,
    lanes::Floats,
    math,
    state::{
        Material, Particles,
        particles::{Octet, octet},
    },
    step::particles::push::ANTICIPATION,
};

/// The share of its overlap by which a particle that cannot give way lifts a body in a sub-step.
const LIFT: f32 = 0.05;

/// A particle that is about to press on a dynamic body.
#[derive(Clone, Copy)]
pub(in crate::step::particles) struct Touch<const N: usize> {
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
    pub push_speed: f32,
}

/// A touch, ready to be solved.
#[derive(Clone, Copy)]
pub(super) struct Press<const N: usize> {
    particle: u32,
    pub proxy: u32,
    normal: [f32; N],
    arm: [f32; N],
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
    pub fn new<D: Dimension<N>>(
        touch: &Touch<N>,
        (index, proxy): (u32, &Proxy<N, D>),
        particles: &mut Particles<N>,
        Pacing { h, calm_speed, push_speed }: Pacing,
    ) -> Self {
        let Touch { particle, normal, material: Material { friction, restitution }, .. } = *touch;
        let (row, arm): (usize, [f32; N]) = (particle as usize, math::sub(touch.point, proxy.center()));
        let mut lift: f32 = 0.0;
        if let Some(velocity) = touch.backed_velocity.filter(|velocity| velocity.length().is_finite()) {
            octet::set(&mut particles.velocities, row, velocity);
            lift = lesser(LIFT * touch.overlap / h, push_speed);
        }
        let approach: f32 =
            math::dot(math::sub(proxy.velocity_at(arm), octet::get(&particles.velocities, row)), normal);
        let rebound: f32 = greater(if approach > calm_speed { restitution * approach } else { 0.0 }, lift);
        let inverse_mass: f32 = if touch.is_locked { 0.0 } else { 1.0 / particles.masses.get(row) };
        let response: [f32; N] = math::scale(touch.free, inverse_mass);
        let give: f32 = greater(math::dot(response, normal), 0.0) + proxy.give(arm, normal);
        Self {
            particle,
            proxy: index,
            normal,
            arm,
            inverse_mass,
            response,
            give,
            rebound,
            friction,
            grip: Grip::NONE,
        }
    }

    pub fn solve<D: Dimension<N>>(&mut self, proxy: &mut Proxy<N, D>, velocities: &mut [Octet<N>]) {
        let Self { normal, arm, inverse_mass, .. } = *self;
        let mut velocity: [f32; N] = octet::get(velocities, self.particle as usize);
        let parting: f32 = math::dot(math::sub(velocity, proxy.velocity_at(arm)), normal);
        let pressure: f32 = self.grip.press((self.rebound - parting) / self.give, 0.0);
        velocity = velocity.plus_scaled(self.response, pressure);
        proxy.strike(arm, math::scale(normal, -pressure));
        if self.friction > 0.0 {
            let (motion, limit) =
                (math::sub(velocity, proxy.velocity_at(arm)), self.friction * self.grip.pressure);
            let impulse: [f32; N] =
                self.grip.rub(normal, motion, limit, |along| inverse_mass + proxy.give(arm, along));
            velocity = velocity.plus_scaled(impulse, inverse_mass);
            proxy.strike(arm, math::scale(impulse, -1.0));
        }
        if velocity.length().is_finite() {
            octet::set(velocities, self.particle as usize, velocity);
        }
    }

    /// Takes what friction did out of the particle's way too. Along the normal the body will do that, as a wall.
    pub fn hold(&self, ways: &mut [Octet<N>], h: f32) {
        let (row, factor): (usize, f32) =
            (self.particle as usize, self.inverse_mass * h * (1.0 + ANTICIPATION));
        let way: [f32; N] = octet::get(ways, row).plus_scaled(self.grip.friction, factor);
        if way.length().is_finite() {
            octet::set(ways, row, way);
        }
    }
}
