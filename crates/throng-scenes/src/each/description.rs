//! A scene as plain data. Its fields are the keys of the scene file.
#![expect(missing_docs, reason = "docs/scene-file.md describes each key")]

use serde::{Deserialize, de::IgnoredAny};
use throng::AttractorId;

use super::{Lock, N, Rotation, Shape, Spin, engine, locked, upright};
use crate::{Falloff, Kind, SceneError, Script, file};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scene {
    #[serde(rename = "version")]
    _version: IgnoredAny,
    #[serde(rename = "dimensions")]
    _dimensions: IgnoredAny,
    #[serde(default, deserialize_with = "file::numbers")]
    pub gravity: [f32; N],
    #[serde(default = "file::time_step", deserialize_with = "file::not_negative")]
    pub time_step: f32,
    #[serde(default = "file::substeps")]
    pub substeps: u32,
    #[serde(default = "file::yes")]
    pub sleep: bool,
    #[serde(default = "file::one")]
    pub length_unit: f32,
    #[serde(default)]
    pub attractors: Vec<Attractor>,
    #[serde(default)]
    pub bodies: Vec<Body>,
    #[serde(default = "file::particle_substeps")]
    pub particle_substeps: u32,
    #[serde(default)]
    pub particle_friction: f32,
    #[serde(default)]
    pub particle_damping: f32,
    #[serde(default)]
    pub particles: Vec<Particle>,
    #[serde(skip)]
    pub script: Script<N>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Attractor {
    pub falloff: Falloff,
    #[serde(default, deserialize_with = "file::numbers")]
    pub position: [f32; N],
    pub strength: f32,
    pub radius: f32,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Body {
    pub kind: Kind,
    #[serde(default, deserialize_with = "file::numbers")]
    pub position: [f32; N],
    #[serde(default = "upright")]
    pub rotation: Rotation,
    #[serde(default, deserialize_with = "file::numbers")]
    pub velocity: [f32; N],
    #[serde(default)]
    pub angular_velocity: Spin,
    #[serde(default)]
    pub linear_damping: f32,
    #[serde(default)]
    pub angular_damping: f32,
    #[serde(default = "file::one")]
    pub gravity_scale: f32,
    #[serde(default)]
    pub mass: Option<f32>,
    #[serde(default)]
    pub rotation_locked: Lock,
    #[serde(default)]
    pub bullet: bool,
    #[serde(default = "file::yes")]
    pub enabled: bool,
    #[serde(default)]
    pub user_data: u64,
    #[serde(default)]
    pub colliders: Vec<Collider>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Collider {
    pub shape: Shape,
    #[serde(default, deserialize_with = "file::numbers")]
    pub offset: [f32; N],
    #[serde(default = "upright")]
    pub rotation: Rotation,
    #[serde(default = "file::one")]
    pub density: f32,
    #[serde(default = "file::friction", deserialize_with = "file::not_negative")]
    pub friction: f32,
    #[serde(default, deserialize_with = "file::not_negative")]
    pub restitution: f32,
    #[serde(default)]
    pub trigger: bool,
    #[serde(default)]
    pub swept: bool,
    #[serde(default = "file::layers")]
    pub layers: u32,
    #[serde(default = "file::mask")]
    pub mask: u32,
    #[serde(default = "file::yes")]
    pub enabled: bool,
    #[serde(default)]
    pub user_data: u64,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Particle {
    pub radius: f32,
    #[serde(default, deserialize_with = "file::numbers")]
    pub position: [f32; N],
    #[serde(default, deserialize_with = "file::numbers")]
    pub velocity: [f32; N],
    #[serde(default)]
    pub mass: Option<f32>,
    #[serde(default = "file::layers")]
    pub layers: u32,
    #[serde(default = "file::mask")]
    pub mask: u32,
    #[serde(default)]
    pub user_data: u64,
}

impl Scene {
    /// A scene without gravity or sleep.
    pub(crate) fn new(bodies: Vec<Body>, script: Script<N>) -> Self {
        Self {
            _version: IgnoredAny,
            _dimensions: IgnoredAny,
            gravity: [0.0; N],
            time_step: file::time_step(),
            substeps: file::substeps(),
            sleep: false,
            length_unit: 1.0,
            attractors: Vec::new(),
            bodies,
            particle_substeps: file::particle_substeps(),
            particle_friction: 0.0,
            particle_damping: 0.0,
            particles: Vec::new(),
            script,
        }
    }

    /// # Errors
    /// If the engine refuses a value.
    pub fn build(&self) -> Result<engine::World, SceneError> {
        self.build_with_attractors().map(|(world, _)| world)
    }

    pub(super) fn build_with_attractors(&self) -> Result<(engine::World, Vec<AttractorId>), SceneError> {
        let (mut world, mut attractors) = (engine::World::new(), Vec::new());
        world.set_gravity(self.gravity).map_err(SceneError::at("gravity"))?;
        world.set_substeps(self.substeps).map_err(SceneError::at("substeps"))?;
        world.set_sleep_allowed(self.sleep);
        world.set_length_unit(self.length_unit).map_err(SceneError::at("length_unit"))?;
        for (index, attractor) in self.attractors.iter().enumerate() {
            let added = world.add_attractor(&attractor.build());
            attractors.push(added.map_err(SceneError::at(format_args!("attractors[{index}]")))?);
        }
        for (index, body) in self.bodies.iter().enumerate() {
            let id =
                world.spawn(&body.build(), &[]).map_err(SceneError::at(format_args!("bodies[{index}]")))?;
            for (number, collider) in body.colliders.iter().enumerate() {
                (collider.build().and_then(|collider| world.add_collider(id, &collider)))
                    .map_err(SceneError::at(format_args!("bodies[{index}].colliders[{number}]")))?;
            }
        }
        world.set_particle_substeps(self.particle_substeps).map_err(SceneError::at("particle_substeps"))?;
        world.set_particle_friction(self.particle_friction).map_err(SceneError::at("particle_friction"))?;
        world.set_particle_damping(self.particle_damping).map_err(SceneError::at("particle_damping"))?;
        for (index, particle) in self.particles.iter().enumerate() {
            world
                .spawn_particle(&particle.build())
                .map_err(SceneError::at(format_args!("particles[{index}]")))?;
        }
        Ok((world, attractors))
    }
}

impl Particle {
    /// One at rest, with every default.
    pub(crate) fn new(position: [f32; N], radius: f32) -> Self {
        Self {
            radius,
            position,
            velocity: [0.0; N],
            mass: None,
            layers: file::layers(),
            mask: file::mask(),
            user_data: 0,
        }
    }

    pub(super) fn build(&self) -> engine::Particle {
        let particle = engine::Particle::new(self.radius).position(self.position).velocity(self.velocity);
        self.mass.into_iter().fold(
            particle.layers(self.layers).mask(self.mask).user_data(self.user_data),
            engine::Particle::mass,
        )
    }
}

impl Attractor {
    pub(super) fn build(&self) -> engine::Attractor {
        match self.falloff {
            Falloff::InverseSquare => {
                engine::Attractor::inverse_square(self.position, self.strength, self.radius)
            }
            Falloff::Fading => engine::Attractor::fading(self.position, self.strength, self.radius),
        }
    }
}

impl Body {
    /// A body with one trigger.
    pub(crate) fn trigger(kind: Kind, position: [f32; N], velocity: [f32; N], shape: Shape) -> Self {
        Self {
            velocity,
            ..Self::new(kind, position, vec![Collider { trigger: true, ..Collider::new(shape) }])
        }
    }

    /// A body at rest.
    pub fn new(kind: Kind, position: [f32; N], colliders: Vec<Collider>) -> Self {
        Self {
            kind,
            position,
            rotation: upright(),
            velocity: [0.0; N],
            angular_velocity: Spin::default(),
            linear_damping: 0.0,
            angular_damping: 0.0,
            gravity_scale: 1.0,
            mass: None,
            rotation_locked: Lock::default(),
            bullet: false,
            enabled: true,
            user_data: 0,
            colliders,
        }
    }

    fn build(&self) -> engine::Body {
        let body: engine::Body = locked(engine::Body::new(self.kind.into()), self.rotation_locked)
            .position(self.position)
            .rotation(self.rotation)
            .velocity(self.velocity)
            .angular_velocity(self.angular_velocity)
            .linear_damping(self.linear_damping)
            .angular_damping(self.angular_damping)
            .gravity_scale(self.gravity_scale)
            .bullet(self.bullet)
            .enabled(self.enabled)
            .user_data(self.user_data);
        self.mass.into_iter().fold(body, engine::Body::mass)
    }
}

impl Collider {
    /// A solid with every default.
    pub fn new(shape: Shape) -> Self {
        Self {
            shape,
            offset: [0.0; N],
            rotation: upright(),
            density: 1.0,
            friction: file::friction(),
            restitution: 0.0,
            trigger: false,
            swept: false,
            layers: file::layers(),
            mask: file::mask(),
            enabled: true,
            user_data: 0,
        }
    }

    pub(super) fn build(&self) -> Result<engine::Collider, throng::Error> {
        Ok(engine::Collider::new(self.shape.build()?)
            .offset(self.offset)
            .rotation(self.rotation)
            .density(self.density)
            .friction(self.friction)
            .restitution(self.restitution)
            .trigger(self.trigger)
            .swept(self.swept)
            .layers(self.layers)
            .mask(self.mask)
            .enabled(self.enabled)
            .user_data(self.user_data))
    }
}
