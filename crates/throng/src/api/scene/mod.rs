//! A world as a scene file.

mod build;
mod describe;
mod joints;

use std::{fmt, path::Path};

use throng_exec::ieee;
use throng_files::{atomic, scene, text};

use self::keys::Description;
use super::{
    N, World,
    convert::{self, keys},
};
use crate::base::{Error, SceneError, check};

/// A world as data, to keep in a JSON file. It needs the `scene-file` feature. Every later release will open
/// the files that this one writes.
///
/// It has all that you can set on a world but its threads, a raised pair limit and an [index of your
/// own](World::set_index): bodies, colliders, joints, particles, attractors, settings, and the forces that
/// wait for the next step.
///
/// It has nothing that steps have worked out. A world built from it starts awake, and its first step reports
/// every overlap and contact as an enter. Handles are new, and the sides of an event may swap, so find things
/// by their user data. To go on bit for bit from the middle of a run, use a [`Snapshot`](super::Snapshot).
///
/// ```
/// use throng::d2::{Body, Collider, Scene, World};
///
/// let mut world = World::new();
/// world.spawn(&Body::dynamic().position([1.0, 2.0]).mass(3.0), &[Collider::ball(0.5)])?;
/// let text: String = Scene::of(&world).to_json()?;
///
/// let loaded: World = Scene::from_json(&text)?.to_world()?;
/// let ball = loaded.bodies().next().unwrap();
/// assert_eq!((loaded.position(ball)?, loaded.mass(ball)?), ([1.0, 2.0], 3.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct Scene(Description);

impl Scene {
    /// The world as it is now, with a time step of 1/60 s.
    pub fn of(world: &World) -> Self {
        ieee(|| Self(describe::world(world)))
    }

    /// Builds a new world. The file's [method](World::set_method) comes with it, and so does its
    /// [pair limit](World::set_pair_limit) if that is below the default: only your program can raise it.
    ///
    /// # Errors
    /// If the world refuses a value.
    pub fn to_world(&self) -> Result<World, SceneError> {
        World::new().filled(&self.0)
    }

    /// The same, but the world is made [with an id](World::with_id), so that peers who each load the file
    /// have the same handles.
    pub fn to_world_with_id(&self, id: u16) -> Result<World, SceneError> {
        World::with_id(id).filled(&self.0)
    }

    /// The scene as plain data. It is for Throng's own programs.
    #[doc(hidden)]
    pub fn into_description(self) -> Description {
        self.0
    }

    /// The time step at which the scene is meant to run, in seconds. A world does not store it.
    pub fn time_step(&self) -> f32 {
        self.0.time_step
    }

    /// Sets the time step, zero or more.
    pub fn set_time_step(&mut self, dt: f32) -> Result<(), Error> {
        ieee(|| check::not_negative("time step", dt).map(|dt| self.0.time_step = dt))
    }

    /// Reads a file in UTF-8, or in UTF-16 with a byte-order mark.
    ///
    /// # Errors
    /// If it cannot be read, and as for [`from_json`](Self::from_json).
    pub fn read(path: impl AsRef<Path>) -> Result<Self, SceneError> {
        Self::from_json(&text::read(path.as_ref(), usize::MAX).map_err(SceneError::Io)?)
    }

    /// Writes a file atomically: whatever goes wrong, `path` holds all of the old file or all of the new.
    ///
    /// # Errors
    /// If it cannot be written, or would be too large to read again.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), SceneError> {
        atomic::write(path.as_ref(), self.to_json()?.as_bytes()).map_err(SceneError::Io)
    }

    /// Reads the text of a file.
    ///
    /// # Errors
    /// If it is malformed, has an unknown key, holds too much, or is of a newer version or the other
    /// dimension.
    pub fn from_json(text: &str) -> Result<Self, SceneError> {
        ieee(|| {
            let keys =
                convert::of_this_dimension(scene::read(text)?).ok_or_else(|| SceneError::Malformed {
                    message: format!("`dimensions` must be {N} for `throng::d{N}`, but it is {}", 5 - N),
                })?;
            keys.method.as_deref().map(build::method).transpose()?;
            Ok(Self(keys))
        })
    }

    /// The text of a file: a line for each body and particle, without the keys that are at their defaults.
    ///
    /// # Errors
    /// If it holds too much to read again.
    pub fn to_json(&self) -> Result<String, SceneError> {
        ieee(|| {
            let Description { bodies, joints, particles, attractors, .. } = &self.0;
            let colliders: usize = bodies.iter().map(|body| body.colliders.len()).sum();
            scene::check_counts([bodies.len(), colliders, joints.len(), particles.len(), attractors.len()])?;
            Ok(self.0.to_json())
        })
    }
}

impl fmt::Debug for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scene")
            .field("bodies", &self.0.bodies.len())
            .field("particles", &self.0.particles.len())
            .finish_non_exhaustive()
    }
}
