//! Every call that changes a world, but for those on joints.

use throng::{BodyId, BodyKind};

use super::{
    AngularVelocity, N, Rotation, Walk, angular_velocity,
    builders::{self, EXTENT},
    engine::{Blast, QueryFilter},
    rotation, set_locks,
};
use crate::random::Random;

const MAX_COLLIDERS: usize = 70;
const MAX_BODIES: usize = 50;
const MAX_PARTICLES: usize = 60;
const MAX_ATTRACTORS: usize = 2;

/// Evaluates the arguments once, and calls the method with them on both the world and its twin.
macro_rules! call {
    ($walk:ident.$method:ident($($argument:expr),*)) => {
        call!($walk $method [] $($argument,)*)
    };
    ($walk:ident $method:ident [$($drawn:ident)*] $next:expr, $($rest:expr,)*) => {{
        let value = $next;
        call!($walk $method [$($drawn)* value] $($rest,)*)
    }};
    ($walk:ident $method:ident [$($drawn:ident)*]) => {{
        $walk.apply(
            format_args!("{}{:?}", stringify!($method), ($($drawn,)*)),
            |world| world.$method($($drawn),*),
        );
    }};
}

pub(super) use call;

impl Walk {
    pub fn add_or_remove(&mut self) {
        let has_room = self.world.body_count() < MAX_BODIES && self.world.collider_count() < MAX_COLLIDERS;
        match self.random.below(16) {
            0..5 if has_room => {
                let (body, colliders) = builders::body_with_colliders(&mut self.random);
                call!(self.spawn(&body, &colliders));
            }
            5 if has_room => {
                call!(self.spawn_many(&self.several(|walk| builders::body_with_colliders(&mut walk.random))))
            }
            6 if has_room => call!(self.add_collider(self.body(), &builders::collider(&mut self.random))),
            0..8 => call!(self.despawn(self.body())),
            8 => call!(self.remove_collider(self.collider())),
            9 | 10 if self.world.particle_count() < MAX_PARTICLES => {
                let particles = self.several(|walk| builders::particle(&mut walk.random));
                call!(self.spawn_particles(&particles));
                call!(self.spawn_particle(&builders::particle(&mut self.random)));
            }
            9 | 10 => call!(self.despawn_particles(&self.several(Self::particle))),
            11 => call!(self.despawn_particle(self.particle())),
            12 if self.random.one_in(3) => call!(self.despawn_many(&self.several(Self::body))),
            13 if self.world.attractors().count() < MAX_ATTRACTORS => {
                call!(self.add_attractor(&builders::attractor(&mut self.random)))
            }
            14 => call!(self.set_attractor(self.attractor(), &builders::attractor(&mut self.random))),
            _ => call!(self.remove_attractor(self.attractor())),
        }
    }

    pub fn change_body(&mut self) {
        let body = self.body();
        let point = self.random.vector(EXTENT);
        let vector = self.random.vector(9.0);
        match self.random.below(30) {
            0 => call!(self.set_rotation(body, rotation(&mut self.random))),
            1 => call!(self.set_velocity(body, vector)),
            2 => call!(self.set_angular_velocity(body, angular_velocity(&mut self.random))),
            3 => call!(self.set_linear_damping(body, self.random.number(0.0..50.0))),
            4 => call!(self.set_angular_damping(body, self.random.number(0.0..50.0))),
            5 => call!(self.set_body_kind(body, builders::kind(&mut self.random))),
            6 => call!(self.set_body_enabled(body, !self.random.one_in(3))),
            7 => call!(self.set_body_data(body, self.random.user_data())),
            8 => call!(self.set_mass(body, self.random.flag().then(|| self.random.number(0.1..100.0)))),
            9 => call!(self.set_gravity_scale(body, self.random.number(-1.0..2.0))),
            10 => call!(self.set_rotation_locked(body, self.random.flag())),
            11 => {
                let locks = [self.random.flag(), self.random.flag(), self.random.flag()];
                self.apply(format_args!("set_locks{:?}", (body, locks)), |world| {
                    set_locks(world, body, locks)
                });
            }
            12 => call!(self.set_bullet(body, self.random.one_in(3))),
            13 => call!(self.apply_force(body, vector)),
            14 => call!(self.apply_force_at(body, vector, point)),
            15 => call!(self.apply_torque(body, angular_velocity(&mut self.random))),
            16 => call!(self.apply_impulse(body, vector)),
            17 => call!(self.apply_impulse_at(body, vector, point)),
            18 => call!(self.apply_angular_impulse(body, angular_velocity(&mut self.random))),
            19 => call!(self.wake(body)),
            20 => call!(self.set_pose(body, point, rotation(&mut self.random))),
            21 | 22 => call!(self.set_target_pose(
                self.body_of_kind(BodyKind::Kinematic),
                point,
                rotation(&mut self.random)
            )),
            23 => call!(
                self.set_locked_translation(body, std::array::from_fn::<_, N, _>(|_| self.random.one_in(3)))
            ),
            24 => call!(self.set_can_sleep(body, !self.random.one_in(4))),
            25 => {
                let make = if self.random.flag() { Blast::impulse } else { Blast::speed };
                let blast = make(point, self.random.number(0.5..6.0), self.random.number(-5.0..9.0));
                call!(self.apply_blast(&blast, QueryFilter::new()));
            }
            _ => call!(self.set_position(body, point)),
        }
    }

    pub fn change_character(&mut self) {
        let body = self.body_of_kind(BodyKind::Character);
        match self.random.below(10) {
            0 => call!(self.jump(body, self.random.number(0.0..9.0))),
            1 => call!(self.drop_through(body)),
            2 => call!(self.set_max_slope(body, self.random.number(0.0..1.6))),
            3 => call!(self.set_step_height(body, self.random.flag().then(|| self.random.number(0.0..1.0)))),
            4 => call!(self.set_up(body, self.random.flag().then(|| self.random.vector::<N>(1.0)))),
            5 => {
                let own = self.world.colliders_of(body).ok().and_then(|mut all| all.next());
                let (collider, shape) =
                    (own.unwrap_or_else(|| self.collider()), builders::shape(&mut self.random));
                self.apply(format_args!("try_set_shape{:?}", (collider, &shape)), |world| {
                    world.try_set_shape(collider, shape.clone())
                });
            }
            6 => call!(self.write_walks(&[body], &self.values(1, |random| random.vector(5.0)))),
            _ => call!(self.set_walk(body, self.random.vector::<N>(5.0))),
        }
    }

    pub fn change_collider(&mut self) {
        let collider = self.collider();
        match self.random.below(18) {
            0 => {
                let shape = builders::shape(&mut self.random);
                self.apply(format_args!("set_shape{:?}", (collider, &shape)), |world| {
                    world.set_shape(collider, shape.clone())
                });
            }
            1 => {
                call!(self.set_local_pose(collider, self.random.vector::<N>(1.0), rotation(&mut self.random)))
            }
            2 => call!(self.set_density(collider, self.random.number(0.0..9.0))),
            3 => call!(self.set_friction(collider, self.random.number(0.0..2.0))),
            4 => call!(self.set_restitution(collider, self.random.number(0.0..1.01))),
            5 => call!(self.set_trigger(collider, self.random.one_in(3))),
            6 if self.random.flag() => call!(self.set_swept(collider, self.random.flag())),
            6 => call!(self.set_stops_at_solids(collider, self.random.flag())),
            7 => call!(self.set_layers(collider, self.random.layers())),
            8 => call!(self.set_mask(collider, self.random.layers())),
            9 => call!(self.set_collider_enabled(collider, !self.random.one_in(3))),
            10 => call!(self.set_one_way(collider, self.random.flag().then(|| self.random.vector::<N>(1.0)))),
            11 => call!(self.set_surface_velocity(collider, self.random.vector::<N>(3.0))),
            12 => call!(self.set_rolling_resistance(collider, self.random.number(0.0..0.5))),
            13 => call!(self.set_friction_rule(collider, builders::rule(&mut self.random))),
            14 => call!(self.set_restitution_rule(collider, builders::rule(&mut self.random))),
            15 | 16 => {
                let mut maps = self.world.bodies().flat_map(|body| self.world.colliders_of(body).unwrap());
                let map = maps.find(|&it| self.world.tiles(it).is_ok()).unwrap_or(collider);
                drop(maps);
                call!(self.set_tile(map, builders::cell(&mut self.random), self.random.flag()));
            }
            _ => call!(self.set_collider_data(collider, self.random.user_data())),
        }
    }

    pub fn change_particle(&mut self) {
        let particle = self.particle();
        match self.random.below(9) {
            0 => call!(self.set_particle_velocity(particle, self.random.vector::<N>(9.0))),
            1 => call!(self.set_particle_radius(particle, self.random.number(0.05..0.6))),
            2 => call!(self.set_particle_mass(particle, self.random.number(0.01..9.0))),
            3 => call!(self.set_particle_layers(particle, self.random.layers())),
            4 => call!(self.set_particle_mask(particle, self.random.layers())),
            5 => call!(self.set_particle_data(particle, self.random.user_data())),
            _ => call!(self.set_particle_position(particle, self.random.vector::<N>(EXTENT))),
        }
    }

    pub fn change_many(&mut self) {
        let bodies: &[BodyId] = &self.several(Self::body);
        match self.random.below(6) {
            0 => {
                call!(self.write_velocities(bodies, &self.values(bodies.len(), |random| random.vector(3.0))))
            }
            1 => call!(self.write_rotations(bodies, &self.values::<Rotation>(bodies.len(), rotation))),
            2 => call!(self.write_angular_velocities(
                bodies,
                &self.values::<AngularVelocity>(bodies.len(), angular_velocity)
            )),
            3 if self.random.flag() => call!(self.steer_particles(
                &self.values(self.world.particle_count(), |random| random.vector(3.0)),
                self.random.number(0.0..1.0)
            )),
            3 => {
                call!(self.write_particle_velocities(
                    &self.values(self.world.particle_count(), |random| random.vector(1.0))
                ))
            }
            _ => call!(
                self.write_positions(bodies, &self.values(bodies.len(), |random| random.vector(EXTENT)))
            ),
        }
    }

    fn change_particle_setting(&mut self) {
        match self.random.below(9) {
            0 => call!(self.set_particle_substeps(self.random.count(1..20))),
            1 => self.apply_infallible(format_args!("unset_particle_substeps()"), |world| {
                world.unset_particle_substeps()
            }),
            2 => call!(self.set_particle_friction(self.random.number(0.0..1.1))),
            3 => call!(self.set_particle_restitution(self.random.number(0.0..1.0))),
            4 => call!(self.set_water_viscosity(self.random.number(0.0..100.0))),
            5 => call!(self.set_water_tension(self.random.number(0.0..10.0))),
            6 => call!(
                self.set_particle_impact_speed(self.random.flag().then(|| self.random.number(0.0..2.0)))
            ),
            _ => call!(self.set_particle_damping(self.random.number(0.0..19.0))),
        }
    }

    pub fn change_setting(&mut self) {
        match self.random.below(9) {
            0 => call!(self.set_gravity(if self.random.one_in(3) {
                self.random.vector(10.0)
            } else {
                [0.0; N]
            })),
            1 => call!(self.set_substeps(self.random.count(1..9))),
            2 => {
                call!(self.set_length_unit(if self.random.flag() {
                    self.random.number(0.1..50.0)
                } else {
                    1.0
                }))
            }
            3..6 => self.change_particle_setting(),
            6 => {
                let limit = self.random.pair_limit();
                self.apply_infallible(format_args!("set_pair_limit({limit})"), |world| {
                    world.set_pair_limit(limit)
                });
            }
            _ => {
                let allowed = !self.random.one_in(4);
                self.apply_infallible(format_args!("set_sleep_allowed({allowed})"), |world| {
                    world.set_sleep_allowed(allowed)
                });
            }
        }
    }

    /// [`Walk::apply`] for a call that cannot fail.
    fn apply_infallible(&mut self, name: std::fmt::Arguments<'_>, call: impl Fn(&mut super::World)) {
        self.apply(name, |world| {
            call(world);
            Ok(())
        });
    }

    pub fn several<T>(&mut self, draw: impl Fn(&mut Self) -> T) -> Vec<T> {
        (0..self.random.below(6)).map(|_| draw(self)).collect()
    }

    /// `count` random values, or occasionally one too many, which the engine must refuse.
    pub fn values<T>(&mut self, count: usize, draw: impl Fn(&mut Random) -> T) -> Vec<T> {
        (0..count + usize::from(self.random.one_in(20))).map(|_| draw(&mut self.random)).collect()
    }
}
