//! All that a world's getters tell, with nothing NaN or infinite in it.

use throng::{BodyId, BodyKind, ColliderId, Error, ParticleId};
use throng_exec::ieee;

use super::{N, World, engine::Shape, locks, rotation_parts};

/// Each value has the name of its getter.
type Values<T> = Vec<(&'static str, T)>;

#[derive(Clone, Default)]
pub struct Reading {
    /// The bits of all that was set, and that a file keeps exactly.
    settings: Values<u64>,
    shapes: Vec<Shape>,
    /// A file keeps these but for rounding.
    rotations: Values<f32>,
    /// The bits of all that was worked out.
    results: Values<u64>,
}

trait Value {
    fn note(self, name: &'static str, list: &mut Values<u64>);
}

impl Value for f32 {
    fn note(self, name: &'static str, list: &mut Values<u64>) {
        assert!(self.is_finite(), "{name} is {self}");
        list.push((name, self.to_bits().into()));
    }
}

impl<T: Value, const K: usize> Value for [T; K] {
    fn note(self, name: &'static str, list: &mut Values<u64>) {
        self.into_iter().for_each(|part| part.note(name, list));
    }
}

impl<T: Value> Value for Result<T, Error> {
    fn note(self, name: &'static str, list: &mut Values<u64>) {
        self.expect(name).note(name, list);
    }
}

macro_rules! whole_values {
    ($($kind:ty),*) => {$(
        impl Value for $kind {
            fn note(self, name: &'static str, list: &mut Values<u64>) {
                list.push((name, self as u64));
            }
        }
    )*};
}

whole_values!(bool, u32, u64, usize, BodyKind);

/// Notes what each getter gives for the same arguments.
macro_rules! note {
    ($list:expr, $world:ident $arguments:tt: $($getter:ident),*) => {
        $($world.$getter $arguments.note(stringify!($getter), &mut $list);)*
    };
}

impl Reading {
    /// Also checks the invariants of the state, as the walk takes a reading after every call.
    pub fn of(world: &World) -> Self {
        world.validate().unwrap();
        let mut reading = Self::default();
        note!(reading.settings, world(): gravity, substeps, length_unit, is_sleep_allowed, particle_substeps,
            particle_friction, particle_damping, body_count, collider_count, particle_count);
        note!(reading.results, world(): state_hash, sleeping_body_count);
        world.attractors().count().note("attractors", &mut reading.settings);
        world.halted_bodies().len().note("halted_bodies", &mut reading.results);
        world.trigger_hits().for_each(|hit| hit.time.note("trigger_hits", &mut reading.results));
        world.particle_hits().for_each(|hit| hit.time.note("particle_hits", &mut reading.results));
        world.bodies().for_each(|body| reading.body(world, body));
        assert_eq!(
            (world.bodies().count(), reading.shapes.len()),
            (world.body_count(), world.collider_count())
        );

        let mut particles: Vec<ParticleId> = world.particles().collect();
        let in_bulk =
            world.particle_positions().iter().zip(world.particle_velocities().zip(world.particle_radii()));
        for (&particle, (&position, (velocity, radius))) in particles.iter().zip(in_bulk) {
            let one = (
                world.particle_position(particle),
                world.particle_velocity(particle),
                world.particle_radius(particle),
            );
            assert_eq!(one, (Ok(position), Ok(velocity), Ok(radius)));
        }
        particles.sort_unstable_by_key(|particle| particle.index());
        for particle in particles {
            note!(reading.settings, world(particle): particle_position, particle_velocity, particle_radius,
                particle_mass, particle_layers, particle_mask, particle_data, contains_particle);
        }
        reading
    }

    fn body(&mut self, world: &World, body: BodyId) {
        note!(self.settings, world(body): position, velocity, angular_velocity, linear_damping, angular_damping,
            body_kind, is_body_enabled, body_data, mass, gravity_scale, is_rotation_locked, is_bullet, contains_body);
        note!(self.results, world(body): rotation, center_of_mass, inertia, is_sleeping);
        locks(world, body).note("locks", &mut self.settings);
        let rotation = world.rotation(body).unwrap();
        let rotation = ieee(|| rotation_parts(rotation));
        assert!((rotation.iter().map(|part| part * part).sum::<f32>() - 1.0).abs() < 1e-5, "{rotation:?}");
        self.rotations.extend(rotation.map(|part| ("rotation", part)));
        for collider in world.colliders_of(body).unwrap() {
            assert_eq!(world.body_of(collider), Ok(body));
            self.collider(world, collider);
        }
    }

    fn collider(&mut self, world: &World, collider: ColliderId) {
        note!(self.settings, world(collider): density, friction, restitution, is_trigger, is_swept, layers, mask,
            is_collider_enabled, collider_data, contains_collider);
        self.shapes.push(world.shape(collider).unwrap().clone());
        let (offset, turn): ([f32; N], _) = world.local_pose(collider).unwrap();
        offset.note("offset", &mut self.settings);
        self.rotations.extend(ieee(|| rotation_parts(turn)).map(|part| ("offset", part)));
        let (position, rotation): ([f32; N], _) = world.collider_pose(collider).unwrap();
        position.note("collider_pose", &mut self.results);
        rotation.note("collider_pose", &mut self.results);
    }

    pub fn assert_same(&self, other: &Self, cause: &str) {
        for (own, other) in [(&self.settings, &other.settings), (&self.results, &other.results)] {
            assert_eq!(difference(own, other, |a, b| a == b), None, "{cause}");
        }
        assert!(self.shapes == other.shapes && self.rotations == other.rotations, "{cause}");
    }

    pub fn assert_same_settings(&self, other: &Self) {
        assert_eq!(difference(&self.settings, &other.settings, |a, b| a == b), None);
        assert_eq!(difference(&self.rotations, &other.rotations, |a, b| (a - b).abs() < 5e-7), None);
        assert_eq!(self.shapes, other.shapes);
    }
}

/// The first, with its name.
fn difference<T: Copy>(
    a: &Values<T>,
    b: &Values<T>,
    is_same: fn(T, T) -> bool,
) -> Option<(&'static str, [Option<T>; 2])> {
    let unequal =
        a.iter().zip(b).find(|(a, b)| !is_same(a.1, b.1)).map(|(a, b)| (a.0, [Some(a.1), Some(b.1)]));
    unequal.or((a.len() != b.len()).then_some(("the number of values", [None; 2])))
}
