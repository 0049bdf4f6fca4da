//! Every call that changes a world.

use throng::{BodyId, ParticleId};

use super::{
    N, Rotation, Spin, Walk,
    engine::{Body, Collider, Particle, Shape},
    makers::{self, REACH},
    rotation, set_locks, spin,
};
use crate::dice::Dice;

const MOST_COLLIDERS: usize = 70;
const MOST_BODIES: usize = 50;
const MOST_PARTICLES: usize = 60;
const MOST_ATTRACTORS: usize = 2;

/// Draws the arguments once, and calls a method of the world and of its twin with them.
macro_rules! call {
    ($walk:ident.$method:ident($($argument:expr),*)) => {
        call!($walk $method [] $($argument,)*)
    };
    ($walk:ident $method:ident [$($drawn:ident)*] $next:expr, $($rest:expr,)*) => {{
        let value = $next;
        call!($walk $method [$($drawn)* value] $($rest,)*)
    }};
    ($walk:ident $method:ident [$($drawn:ident)*]) => {{
        $walk.apply(format_args!("{}{:?}", stringify!($method), ($($drawn,)*)), |world| world.$method($($drawn),*));
    }};
}

impl Walk {
    pub fn add_or_remove(&mut self) {
        let has_room: bool =
            self.world.body_count() < MOST_BODIES && self.world.collider_count() < MOST_COLLIDERS;
        match self.dice.below(16) {
            0..5 if has_room => {
                let (body, colliders): (Body, Vec<Collider>) = makers::body_with_colliders(&mut self.dice);
                call!(self.spawn(&body, &colliders));
            }
            5 if has_room => {
                call!(self.spawn_many(&self.several(|walk| makers::body_with_colliders(&mut walk.dice))))
            }
            6 if has_room => call!(self.add_collider(self.body(), &makers::collider(&mut self.dice))),
            0..8 => call!(self.despawn(self.body())),
            8 => call!(self.remove_collider(self.collider())),
            9 | 10 if self.world.particle_count() < MOST_PARTICLES => {
                let particles: Vec<Particle> = self.several(|walk| makers::particle(&mut walk.dice));
                call!(self.spawn_particles(&particles));
                call!(self.spawn_particle(&makers::particle(&mut self.dice)));
            }
            9 | 10 => call!(self.despawn_particles(&self.several(Self::particle))),
            11 => call!(self.despawn_particle(self.particle())),
            12 if self.dice.one_in(3) => call!(self.despawn_many(&self.several(Self::body))),
            13 if self.world.attractors().count() < MOST_ATTRACTORS => {
                call!(self.add_attractor(&makers::attractor(&mut self.dice)))
            }
            14 => call!(self.set_attractor(self.attractor(), &makers::attractor(&mut self.dice))),
            _ => call!(self.remove_attractor(self.attractor())),
        }
    }

    pub fn change_body(&mut self) {
        let (body, point, push): (BodyId, [f32; N], [f32; N]) =
            (self.body(), self.dice.vector(REACH), self.dice.vector(9.0));
        match self.dice.below(25) {
            0 => call!(self.set_rotation(body, rotation(&mut self.dice))),
            1 => call!(self.set_velocity(body, push)),
            2 => call!(self.set_angular_velocity(body, spin(&mut self.dice))),
            3 => call!(self.set_linear_damping(body, self.dice.number(0.0..50.0))),
            4 => call!(self.set_angular_damping(body, self.dice.number(0.0..50.0))),
            5 => call!(self.set_body_kind(body, makers::kind(&mut self.dice))),
            6 => call!(self.set_body_enabled(body, !self.dice.one_in(3))),
            7 => call!(self.set_body_data(body, self.dice.user_data())),
            8 => call!(self.set_mass(body, self.dice.flag().then(|| self.dice.number(0.1..100.0)))),
            9 => call!(self.set_gravity_scale(body, self.dice.number(-1.0..2.0))),
            10 => call!(self.set_rotation_locked(body, self.dice.flag())),
            11 => {
                let locks: [bool; 3] = [self.dice.flag(), self.dice.flag(), self.dice.flag()];
                self.apply(format_args!("set_locks{:?}", (body, locks)), |world| {
                    set_locks(world, body, locks)
                });
            }
            12 => call!(self.set_bullet(body, self.dice.one_in(3))),
            13 => call!(self.apply_force(body, push)),
            14 => call!(self.apply_force_at(body, push, point)),
            15 => call!(self.apply_torque(body, spin(&mut self.dice))),
            16 => call!(self.apply_impulse(body, push)),
            17 => call!(self.apply_impulse_at(body, push, point)),
            18 => call!(self.apply_angular_impulse(body, spin(&mut self.dice))),
            19 => call!(self.wake(body)),
            _ => call!(self.set_position(body, point)),
        }
    }

    pub fn change_collider(&mut self) {
        let collider = self.collider();
        match self.dice.below(11) {
            0 => {
                let shape: Shape = makers::shape(&mut self.dice);
                self.apply(format_args!("set_shape{:?}", (collider, &shape)), |world| {
                    world.set_shape(collider, shape.clone())
                });
            }
            1 => call!(self.set_local_pose(collider, self.dice.vector::<N>(1.0), rotation(&mut self.dice))),
            2 => call!(self.set_density(collider, self.dice.number(0.0..9.0))),
            3 => call!(self.set_friction(collider, self.dice.number(0.0..2.0))),
            4 => call!(self.set_restitution(collider, self.dice.number(0.0..1.01))),
            5 => call!(self.set_trigger(collider, self.dice.one_in(3))),
            6 => call!(self.set_swept(collider, self.dice.flag())),
            7 => call!(self.set_layers(collider, self.dice.layers())),
            8 => call!(self.set_mask(collider, self.dice.layers())),
            9 => call!(self.set_collider_enabled(collider, !self.dice.one_in(3))),
            _ => call!(self.set_collider_data(collider, self.dice.user_data())),
        }
    }

    pub fn change_particle(&mut self) {
        let particle: ParticleId = self.particle();
        match self.dice.below(9) {
            0 => call!(self.set_particle_velocity(particle, self.dice.vector::<N>(9.0))),
            1 => call!(self.set_particle_radius(particle, self.dice.number(0.05..0.6))),
            2 => call!(self.set_particle_mass(particle, self.dice.number(0.01..9.0))),
            3 => call!(self.set_particle_layers(particle, self.dice.layers())),
            4 => call!(self.set_particle_mask(particle, self.dice.layers())),
            5 => call!(self.set_particle_data(particle, self.dice.user_data())),
            _ => call!(self.set_particle_position(particle, self.dice.vector::<N>(REACH))),
        }
    }

    pub fn change_many(&mut self) {
        let bodies: &[BodyId] = &self.several(Self::body);
        match self.dice.below(6) {
            0 => call!(self.write_velocities(bodies, &self.values(bodies.len(), |dice| dice.vector(3.0)))),
            1 => call!(self.write_rotations(bodies, &self.values::<Rotation>(bodies.len(), rotation))),
            2 => call!(self.write_angular_velocities(bodies, &self.values::<Spin>(bodies.len(), spin))),
            3 => {
                call!(self.write_particle_velocities(
                    &self.values(self.world.particle_count(), |dice| dice.vector(1.0))
                ))
            }
            _ => call!(self.write_positions(bodies, &self.values(bodies.len(), |dice| dice.vector(REACH)))),
        }
    }

    pub fn change_setting(&mut self) {
        match self.dice.below(9) {
            0 => call!(self.set_gravity(if self.dice.one_in(3) { self.dice.vector(10.0) } else { [0.0; N] })),
            1 => call!(self.set_substeps(self.dice.count(1..9))),
            2 => {
                call!(self.set_length_unit(if self.dice.flag() { self.dice.number(0.1..50.0) } else { 1.0 }))
            }
            3 => call!(self.set_particle_substeps(self.dice.count(1..20))),
            4 => call!(self.set_particle_friction(self.dice.number(0.0..1.1))),
            5 => call!(self.set_particle_damping(self.dice.number(0.0..9.0))),
            6 => {
                let limit: usize = self.dice.pair_limit();
                self.tell(format_args!("set_pair_limit({limit})"), |world| world.set_pair_limit(limit));
            }
            _ => {
                let allowed: bool = !self.dice.one_in(4);
                self.tell(format_args!("set_sleep_allowed({allowed})"), |world| {
                    world.set_sleep_allowed(allowed)
                });
            }
        }
    }

    /// [`Walk::apply`] for a call that cannot fail.
    fn tell(&mut self, name: std::fmt::Arguments<'_>, call: impl Fn(&mut super::World)) {
        self.apply(name, |world| {
            call(world);
            Ok(())
        });
    }

    pub fn several<T>(&mut self, draw: impl Fn(&mut Self) -> T) -> Vec<T> {
        (0..self.dice.below(6)).map(|_| draw(self)).collect()
    }

    /// Now and then one too many.
    pub fn values<T>(&mut self, count: usize, draw: impl Fn(&mut Dice) -> T) -> Vec<T> {
        (0..count + usize::from(self.dice.one_in(20))).map(|_| draw(&mut self.dice)).collect()
    }
}
