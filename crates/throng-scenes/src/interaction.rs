//! What a user can do to a running scene. The interface is the same in 2D and 3D.

use glam::Vec3;
use throng::{Error, Method, Threads};

/// A running scene that a user can change. Static bodies cannot be grabbed or removed.
pub trait Interactive {
    /// Grabs the first body along `ray`. Returns whether there was one.
    fn grab(&mut self, ray: Ray) -> Result<bool, Error>;

    /// Starts dragging the grabbed body towards `ray`. If no body is grabbed, attracts everything near the
    /// ray instead. The effect lasts until [`release`](Self::release).
    fn pull(&mut self, ray: Ray) -> Result<(), Error>;

    /// Lets go of the grabbed body, or stops attracting.
    fn release(&mut self) -> Result<(), Error>;

    /// The point at which the grabbed body is held, in world space.
    fn held_point(&self) -> Option<Vec3>;

    /// Adds a body where `ray` points, with the material and layers of the scene's first moving body. A
    /// planet needs [a sun](Self::has_sun) to orbit.
    fn add(&mut self, kind: SpawnKind, ray: Ray) -> Result<(), Error>;

    /// Whether the scene has an inverse-square attractor for planets to orbit.
    fn has_sun(&self) -> bool;

    /// Removes the first body along `ray`. If there is none, digs a hole in a tile map, or removes the first
    /// particle along it and that particle's neighbours.
    fn remove(&mut self, ray: Ray) -> Result<(), Error>;

    /// Throws every dynamic body and every particle upwards.
    fn toss(&mut self) -> Result<(), Error>;

    /// Whether [`toss`](Self::toss) would move anything.
    fn can_toss(&self) -> bool;

    /// The controls of the particle emitter. Every scene with particles has one.
    fn emitter(&mut self) -> Option<&mut EmitterControls>;

    /// Where the scene's car is, if it has one.
    fn car_position(&self) -> Option<Vec3>;

    /// Sets the controls of the scene's car, if it has one. The car drives itself until they first leave
    /// their defaults.
    fn drive(&mut self, controls: CarControls);

    /// The scene's first character, if it has one.
    fn player(&self) -> Option<PlayerView>;

    /// Sets the controls of that character. It goes its own way until they first leave their defaults.
    fn play(&mut self, controls: PlayerControls);

    /// Changes how the world is stepped.
    fn apply_settings(&mut self, settings: &LiveSettings) -> Result<(), Error>;
}

/// A ray from the camera through the pointer. In 2D it runs along the z axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// The point at which the ray starts.
    pub origin: Vec3,
    /// A unit vector.
    pub direction: Vec3,
    /// The distance by which the ray may miss a particle, or a 2D body, and still pick it, in metres.
    pub tolerance: f32,
}

impl Ray {
    /// The point at `distance` along the ray.
    pub fn at(&self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }

    /// The distance along the ray at which it comes closest to `point`.
    pub fn project(&self, point: Vec3) -> f32 {
        self.direction.dot(point - self.origin)
    }

    /// The point on the ray's line that is closest to `point`.
    pub fn closest_point(&self, point: Vec3) -> Vec3 {
        self.at(self.project(point))
    }
}

/// The kinds of body that a user can add.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpawnKind {
    /// A circle or a sphere.
    Ball,
    /// A square or a cube.
    Box,
    /// A ball in a circular orbit.
    Planet,
}

/// The controls of a car.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CarControls {
    /// From -1, which is full speed backwards, to 1, which is full speed forwards. At 0 the car coasts.
    pub throttle: f32,
    /// From -1, which is hard right, to 1, which is hard left. A 2D car does not steer.
    pub steering: f32,
}

/// The controls of a character.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PlayerControls {
    /// The level direction in which to walk. At a length of 1, that is at full speed.
    pub walk: Vec3,
    /// Whether a jump has just been asked for.
    pub jumps: bool,
    /// Whether to climb a ladder.
    pub rises: bool,
    /// Whether to crouch, to drop through a ledge, or to climb down.
    pub ducks: bool,
}

/// A character that a user can play.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlayerView {
    /// Where its origin is.
    pub position: Vec3,
    /// How tall it stands.
    pub height: f32,
    /// Whether it is being played, by a user or by the scene.
    pub is_active: bool,
}

/// The controls of a particle emitter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EmitterControls {
    /// Whether the emitter is pouring.
    pub is_on: bool,
    /// The number of particles emitted in each step.
    pub per_step: usize,
    /// The largest useful `per_step`. A wider stream would not fit in the scene, or would replace particles
    /// while they are still in the air.
    pub max_per_step: usize,
    /// The point at which particles are emitted.
    pub nozzle: Vec3,
    /// The point that the particles are aimed to pass through.
    pub target: Vec3,
}

/// The settings that can be changed while a scene runs.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "each field goes to the world's setter of that name")]
pub struct LiveSettings {
    pub method: Method,
    pub threads: Threads,
    pub substeps: u32,
    pub particle_substeps: Option<u32>,
    pub sleep_allowed: bool,
}
