//! The public types of a world. `d2` and `d3` each compile this folder for their own dimension, which
//! gives users concrete types, and builds every step in this crate at its optimisation level.

mod attractors;
mod bodies;
mod body;
mod bulk;
mod collider;
mod colliders;
mod collisions;
mod drawing;
mod forces;
mod index;
mod materials;
mod particle;
mod particle_search;
mod particles;
mod queries;
mod query;
#[cfg(feature = "scene-file")]
mod scene;
mod sleep;
mod snapshot;
mod swarm;
mod sweeps;
mod triggers;
mod world;

#[cfg(feature = "scene-file")]
pub use self::scene::Scene;
pub use self::{
    attractors::Attractor,
    body::Body,
    collider::Collider,
    collisions::Collision,
    drawing::{Stroke, Subject},
    particle::Particle,
    query::{Hit, QueryFilter},
    snapshot::Snapshot,
    sweeps::{ParticleHit, TriggerHit},
    world::World,
};
#[cfg(feature = "scene-file")]
use super::convert;
use super::{Dim, Figure, N, Shape, figure::trace};
use crate::dimension::Dimension;

type Pose = crate::dimension::Pose<N, Dim>;
type Hull<'a> = <Dim as Dimension<N>>::Hull<'a>;
type Course = crate::state::Course<N>;
type Pack = crate::state::Pack<N, Dim>;
type Rotation = <Dim as Dimension<N>>::Rotation;
type Orientation = <Dim as Dimension<N>>::Orientation;
type Spin = <Dim as Dimension<N>>::Spin;
