//! What a user can do to a running scene, in terms that suit both dimensions.

use glam::Vec3;
use throng::{Error, Method, Threads};

/// Reaching into a running scene. Static bodies are out of reach.
pub trait Interactive {
    /// Takes hold of the first body along a ray, and tells whether there was one.
    fn grab(&mut self, ray: Ray) -> Result<bool, Error>;

    /// From now on draws what is held towards this ray, or if nothing is, everything near it.
    fn pull(&mut self, ray: Ray) -> Result<(), Error>;

    /// Stops holding and pulling.
    fn release(&mut self) -> Result<(), Error>;

    /// The point by which a body is held.
    fn held_point(&self) -> Option<Vec3>;

    /// Adds a body of the stuff that the scene's own are made of. A planet needs [a sun](Self::has_sun).
    fn add(&mut self, toy: SpawnKind, ray: Ray) -> Result<(), Error>;

    /// Whether there is an inverse-square attractor to orbit.
    fn has_sun(&self) -> bool;

    /// Removes the first body along a ray, or if there is none a few particles.
    fn remove(&mut self, ray: Ray) -> Result<(), Error>;

    /// Throws every dynamic body and particle up.
    fn toss(&mut self) -> Result<(), Error>;

    /// Whether that would move anything.
    fn can_toss(&self) -> bool;

    /// The emitter, which every scene with particles has.
    fn emitter(&mut self) -> Option<&mut EmitterControls>;

    /// Changes how the world is stepped.
    fn apply_settings(&mut self, dials: &LiveSettings) -> Result<(), Error>;
}

/// A line of sight. In 2D it runs along z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// Where it starts.
    pub origin: Vec3,
    /// Of unit length.
    pub direction: Vec3,
    /// In 2D, by how much it may miss a body that is too small to hit, in metres.
    pub tolerance: f32,
}

impl Ray {
    /// The point at a distance along it.
    pub fn at(&self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }

    /// How far along it comes nearest to a point.
    pub fn project(&self, point: Vec3) -> f32 {
        self.direction.dot(point - self.origin)
    }

    /// Where it does.
    pub fn closest_point(&self, point: Vec3) -> Vec3 {
        self.at(self.project(point))
    }
}

/// A body that can be added.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpawnKind {
    /// A circle or a sphere.
    Ball,
    /// A square or a cube.
    Box,
    /// A ball in a circular orbit.
    Planet,
}

/// The controls of an emitter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EmitterControls {
    /// Whether it pours.
    pub is_on: bool,
    /// How many particles come in a step.
    pub per_step: usize,
    /// The most that should: a wider stream would not fit, or would replace them all in mid-air.
    pub max_per_step: usize,
    /// Where they start.
    pub nozzle: Vec3,
    /// What they are aimed to pass through.
    pub target: Vec3,
}

/// What can be changed while a scene runs.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "each goes to the world's setter of that name")]
pub struct LiveSettings {
    pub method: Method,
    pub threads: Threads,
    pub substeps: u32,
    pub particle_substeps: u32,
    pub sleep_allowed: bool,
}
