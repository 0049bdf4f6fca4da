//! Records everything that a world's getters return, and checks that no value is NaN or infinite.

use throng::{BodyId, BodyKind, ColliderId, Error, Freedom, JointId, JointKind, ParticleId};
use throng_exec::ieee;

use super::{World, engine::Shape, joints::AXES, locks, rotation_parts, tracker::assert_surface};

/// Values, each labelled with the name of its getter.
type Values<T> = Vec<(&'static str, T)>;

#[derive(Clone, Default)]
pub struct Observation {
    /// The bits of the values that the user sets, which a scene file preserves exactly.
    settings: Values<u64>,
    shapes: Vec<Shape>,
    /// A scene file preserves rotations only up to rounding.
    rotations: Values<f32>,
    /// The bits of the values that the engine computes.
    results: Values<u64>,
}

trait Value {
    fn record(self, name: &'static str, list: &mut Values<u64>);
}

impl Value for f32 {
    fn record(self, name: &'static str, list: &mut Values<u64>) {
        assert!(self.is_finite(), "{name} is {self}");
        list.push((name, self.to_bits().into()));
    }
}

impl<T: Value, const K: usize> Value for [T; K] {
    fn record(self, name: &'static str, list: &mut Values<u64>) {
        self.into_iter().for_each(|part| part.record(name, list));
    }
}

impl<T: Value> Value for Result<T, Error> {
    fn record(self, name: &'static str, list: &mut Values<u64>) {
        self.expect(name).record(name, list);
    }
}

macro_rules! integer_values {
    ($($kind:ty),*) => {$(
        impl Value for $kind {
            fn record(self, name: &'static str, list: &mut Values<u64>) {
                list.push((name, self as u64));
            }
        }
    )*};
}

integer_values!(bool, u32, u64, usize, BodyKind, JointKind);

/// Calls each getter with the same arguments, and records the results.
macro_rules! record {
    ($list:expr, $world:ident $arguments:tt: $($getter:ident),*) => {
        $($world.$getter $arguments.record(stringify!($getter), &mut $list);)*
    };
}

impl Observation {
    /// Also validates the world, since the walk observes it after every call.
    pub fn of(world: &World) -> Self {
        world.validate().unwrap();
        let mut observation = Self::default();
        record!(observation.settings, world(): gravity, substeps, length_unit, is_sleep_allowed,
            particle_friction, particle_restitution, particle_damping, water_viscosity, water_tension,
            body_count, collider_count, joint_count, particle_count);
        world.fixed_particle_substeps().unwrap_or(0).record("particle_substeps", &mut observation.settings);
        world.particle_impact_speed().unwrap_or(-1.0).record("impact_speed", &mut observation.settings);
        for impact in world.particle_impacts() {
            assert_surface(impact.point, impact.normal, &impact);
            [impact.time, impact.speed].record("particle_impacts", &mut observation.results);
        }
        record!(observation.results, world(): state_hash, sleeping_body_count, sleeping_particle_count);
        world.attractors().count().record("attractors", &mut observation.settings);
        world.halted_bodies().len().record("halted_bodies", &mut observation.results);
        world.trigger_hits().for_each(|hit| hit.time.record("trigger_hits", &mut observation.results));
        world.particle_hits().for_each(|hit| hit.time.record("particle_hits", &mut observation.results));
        world.moved_bodies().for_each(|pose| pose.position.record("moved_bodies", &mut observation.results));
        world.bodies().for_each(|body| observation.body(world, body));
        assert_eq!(
            (world.bodies().count(), observation.shapes.len()),
            (world.body_count(), world.collider_count())
        );
        world.joints().for_each(|joint| observation.joint(world, joint));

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
            record!(observation.settings, world(particle): particle_position, particle_velocity,
                particle_radius, particle_mass, particle_layers, particle_mask, particle_data,
                is_water, contains_particle);
        }
        observation
    }

    fn body(&mut self, world: &World, body: BodyId) {
        record!(self.settings, world(body): position, velocity, angular_velocity, linear_damping,
            angular_damping, body_kind, is_body_enabled, body_data, mass, gravity_scale, is_rotation_locked,
            is_bullet, contains_body, locked_translation, can_sleep);
        if world.body_kind(body) == Ok(BodyKind::Character) {
            record!(self.settings, world(body): walk, max_slope, step_height);
            record!(self.results, world(body): is_squeezed);
            for touch in [world.ground(body), world.wall(body), world.ceiling(body)]
                .into_iter()
                .filter_map(Result::unwrap)
            {
                [touch.point, touch.normal, touch.velocity].record("a touch", &mut self.results);
            }
        }
        record!(self.results, world(body): rotation, center_of_mass, inertia, is_sleeping);
        locks(world, body).record("locks", &mut self.settings);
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
        record!(self.settings, world(collider): density, friction, restitution, is_trigger, is_swept, stops_at_solids, layers,
            mask, is_collider_enabled, collider_data, contains_collider);
        self.shapes.push(world.shape(collider).unwrap().clone());
        let (offset, local_rotation) = world.local_pose(collider).unwrap();
        offset.record("offset", &mut self.settings);
        self.rotations.extend(ieee(|| rotation_parts(local_rotation)).map(|part| ("offset", part)));
        let (position, rotation) = world.collider_pose(collider).unwrap();
        position.record("collider_pose", &mut self.results);
        rotation.record("collider_pose", &mut self.results);
    }

    fn joint(&mut self, world: &World, joint: JointId) {
        record!(self.settings, world(joint): joint_kind, joint_data, joint_strength, joint_collides, contains_joint);
        record!(self.results, world(joint): joint_anchors, joint_force, joint_torque);
        for body in world.joint_bodies(joint).unwrap() {
            assert!(world.joints_of(body).unwrap().any(|own| own == joint));
        }
        // Each kind of joint has only some of the axes.
        let readings = [world.joint_angle(joint), world.joint_travel(joint), world.joint_speed(joint)];
        let by_axis =
            AXES.map(|axis| [world.joint_axis_position(joint, axis), world.joint_axis_speed(joint, axis)]);
        for reading in readings.into_iter().chain(by_axis.into_iter().flatten()).flatten() {
            reading.record("a joint's reading", &mut self.results);
        }
        for Freedom { friction, spring, motor, .. } in
            AXES.into_iter().flat_map(|axis| world.joint_freedom(joint, axis))
        {
            let spring = spring.map_or([0.0; 2], |spring| [spring.frequency, spring.damping_ratio]);
            let motor =
                motor.map_or([0.0; 3], |motor| [motor.speed, motor.position.unwrap_or(0.0), motor.max_force]);
            // Adding zero hides its sign, which a scene file does not keep for a value that it leaves out.
            ieee(|| friction + 0.0).record("joint_freedom", &mut self.settings);
            spring.record("joint_freedom", &mut self.settings);
            motor.record("joint_freedom", &mut self.settings);
        }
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

/// The first pair of values that differ, with the name of their getter.
fn difference<T: Copy>(
    a: &Values<T>,
    b: &Values<T>,
    is_same: fn(T, T) -> bool,
) -> Option<(&'static str, [Option<T>; 2])> {
    let unequal =
        a.iter().zip(b).find(|(a, b)| !is_same(a.1, b.1)).map(|(a, b)| (a.0, [Some(a.1), Some(b.1)]));
    unequal.or((a.len() != b.len()).then_some(("the number of values", [None; 2])))
}
