//! Building a world from the contents of a scene file.

use throng_exec::ieee;
use throng_files::scene::{self as file, Falloff, Kind};
use throng_pairs::{DEFAULT_PAIR_LIMIT, Method, Simd, Tuning};

use super::{
    super::{Attractor, Body, Collider, N, Particle, Shape, World},
    convert, joints, keys,
};
use crate::{
    base::{Error, SceneError},
    state::{BodyKind, Combine, Gait, Surface},
};

/// Each rule's key in a file.
pub(super) const RULES: [(file::Combine, Combine); 5] = [
    (file::Combine::GeometricMean, Combine::GeometricMean),
    (file::Combine::Average, Combine::Average),
    (file::Combine::Max, Combine::Max),
    (file::Combine::Multiply, Combine::Multiply),
    (file::Combine::Min, Combine::Min),
];

impl World {
    /// Fills a new world from a description without going through text. It is for Throng's built-in scenes.
    #[doc(hidden)]
    pub fn filled(self, scene: &keys::Description) -> Result<Self, SceneError> {
        ieee(|| {
            let (mut world, mut shapes) = (with_settings(self, scene)?, convert::Shapes::default());
            for (index, keys) in scene.attractors.iter().enumerate() {
                world
                    .add_attractor(&attractor(keys))
                    .map_err(SceneError::at(format_args!("attractors[{index}]")))?;
            }
            for (index, keys) in scene.bodies.iter().enumerate() {
                let in_body = |cause: Error| SceneError::at(format_args!("bodies[{index}]"))(cause);
                let id = world.spawn(&body(keys), &[]).map_err(in_body)?;
                for (number, keys) in keys.colliders.iter().enumerate() {
                    (shapes
                        .get(&keys.shape)
                        .and_then(|shape| world.add_collider(id, &collider(keys, shape))))
                    .map_err(SceneError::at(format_args!("bodies[{index}].colliders[{number}]")))?;
                }
                if (keys.force, keys.torque) != Default::default() {
                    world
                        .apply_force(id, keys.force)
                        .and_then(|()| world.apply_torque(id, keys.torque))
                        .map_err(in_body)?;
                }
            }
            joints::add_all(&mut world, &scene.joints)?;
            for (index, keys) in scene.particles.iter().enumerate() {
                world
                    .spawn_particle(&particle(keys))
                    .map_err(SceneError::at(format_args!("particles[{index}]")))?;
            }
            Ok(world)
        })
    }
}

fn with_settings(mut world: World, scene: &keys::Description) -> Result<World, SceneError> {
    world.set_gravity(scene.gravity).map_err(SceneError::at("gravity"))?;
    world.set_substeps(scene.substeps).map_err(SceneError::at("substeps"))?;
    world.set_sleep_allowed(scene.sleep);
    world.set_length_unit(scene.length_unit).map_err(SceneError::at("length_unit"))?;
    scene
        .particle_substeps
        .map_or(Ok(()), |count| world.set_particle_substeps(count))
        .map_err(SceneError::at("particle_substeps"))?;
    world.set_particle_friction(scene.particle_friction).map_err(SceneError::at("particle_friction"))?;
    world.set_particle_damping(scene.particle_damping).map_err(SceneError::at("particle_damping"))?;
    world
        .set_particle_restitution(scene.particle_restitution)
        .map_err(SceneError::at("particle_restitution"))?;
    world
        .set_particle_impact_speed(scene.particle_impact_speed)
        .map_err(SceneError::at("particle_impact_speed"))?;
    world.set_water_viscosity(scene.water_viscosity).map_err(SceneError::at("water_viscosity"))?;
    world.set_water_tension(scene.water_tension).map_err(SceneError::at("water_tension"))?;
    world.set_method(scene.method.as_deref().map_or(Ok(Method::Auto), method)?);
    world.set_tuning(tuning(scene.tuning)).map_err(SceneError::at("tuning"))?;
    world.set_simd(match scene.simd {
        file::Simd::Auto => Simd::Auto,
        file::Simd::Baseline => Simd::Baseline,
    });
    if let Some(limit) = scene.pair_limit {
        // The limit protects the machine's memory from the file, so the file may only lower it.
        world.set_pair_limit(limit.min(DEFAULT_PAIR_LIMIT as u64) as usize);
    }
    Ok(world)
}

pub(super) fn method(name: &str) -> Result<Method, SceneError> {
    Method::named(&name.replace('_', "-")).ok_or_else(|| {
        let names: Vec<&str> = Method::ALL.iter().map(|method| method.name()).collect();
        SceneError::Malformed {
            message: format!("method: unknown method `{name:.40}`, expected one of {}", names.join(", ")),
        }
    })
}

fn tuning(keys: file::Tuning) -> Tuning {
    let mut tuning = Tuning::new();
    file::Tuning {
        capacity: tuning.capacity,
        max_depth: tuning.max_depth,
        looseness: tuning.looseness,
        axis: tuning.axis,
        cell_size: tuning.cell_size,
        padding: tuning.padding,
        lookahead: tuning.lookahead,
        max_growth: tuning.max_growth,
    } = keys;
    tuning
}

fn attractor(&keys::Attractor { falloff, position, strength, radius }: &keys::Attractor) -> Attractor {
    match falloff {
        Falloff::InverseSquare => Attractor::inverse_square(position, strength, radius),
        Falloff::Fading => Attractor::fading(position, strength, radius),
    }
}

fn body(keys: &keys::Body) -> Body {
    Body {
        kind: match keys.kind {
            Kind::Static => BodyKind::Static,
            Kind::Kinematic => BodyKind::Kinematic,
            Kind::Dynamic => BodyKind::Dynamic,
            Kind::Character => BodyKind::Character,
        },
        position: keys.position,
        rotation: keys.rotation,
        velocity: keys.velocity,
        angular_velocity: keys.angular_velocity,
        damping: [keys.linear_damping, keys.angular_damping],
        gravity_scale: keys.gravity_scale,
        mass: keys.mass,
        locks: convert::locks(keys.rotation_locked),
        translation_locks: keys.translation_locked,
        walk: keys.walk,
        gait: Gait {
            max_slope: keys.max_slope.unwrap_or(Gait::<N>::DEFAULT.max_slope),
            step_height: keys.step_height,
            up: keys.up,
        },
        can_sleep: keys.can_sleep,
        bullet: keys.bullet,
        enabled: keys.enabled,
        user_data: keys.user_data,
    }
}

fn collider(keys: &keys::Collider, shape: Shape) -> Collider {
    let rule =
        |key: Option<file::Combine>| RULES.into_iter().find(|rule| Some(rule.0) == key).map(|rule| rule.1);
    let surface = Surface {
        one_way: keys.one_way,
        velocity: keys.surface_velocity,
        rolling_resistance: keys.rolling_resistance,
        friction_rule: rule(keys.friction_rule),
        restitution_rule: rule(keys.restitution_rule),
    };
    Collider { density: keys.density, surface, ..Collider::new(shape) }
        .offset(keys.offset)
        .rotation(keys.rotation)
        .friction(keys.friction)
        .restitution(keys.restitution)
        .trigger(keys.trigger)
        .swept(keys.swept)
        .stops_at_solids(keys.stops_at_solids)
        .layers(keys.layers)
        .mask(keys.mask)
        .enabled(keys.enabled)
        .user_data(keys.user_data)
}

fn particle(keys: &keys::Particle) -> Particle {
    let particle = if keys.water { Particle::water(keys.radius) } else { Particle::new(keys.radius) }
        .position(keys.position)
        .velocity(keys.velocity)
        .layers(keys.layers)
        .mask(keys.mask)
        .user_data(keys.user_data);
    keys.mass.map_or(particle, |mass| particle.mass(mass))
}
