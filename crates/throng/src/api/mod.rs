//! The public types of a world. `d2` and `d3` each compile this folder for their own dimension. That gives
//! users concrete types, and it compiles the whole step inside this crate, at this crate's optimisation
//! level.

mod attractors;
mod blast;
mod bodies;
mod body;
mod bulk;
#[cfg(feature = "snapshot-bytes")]
mod bytes;
mod characters;
mod collider;
mod colliders;
mod collisions;
mod drawing;
mod forces;
mod hit;
mod index;
mod joint;
mod joint_axes;
mod joint_placing;
mod joints;
mod levels;
mod manifolds;
mod many_worlds;
mod materials;
mod particle;
mod particle_bulk;
mod particle_search;
mod particle_settings;
mod particles;
mod poses;
mod queries;
mod rays;
#[cfg(feature = "scene-file")]
mod scene;
mod sleep;
mod sliding;
mod snapshot;
mod surfaces;
mod sweeps;
mod things;
mod triggers;
mod world;

#[allow(unused_imports, reason = "only 3D has an axle to give")]
pub(super) use self::joint::Given;
#[cfg(feature = "scene-file")]
pub use self::scene::Scene;
pub use self::{
    attractors::Attractor,
    blast::Blast,
    body::Body,
    characters::Touch,
    collider::Collider,
    collisions::Collision,
    drawing::{Stroke, Subject},
    hit::Hit,
    joint::Joint,
    manifolds::{Manifold, ManifoldPoint},
    particle::Particle,
    particle_search::ParticleImpact,
    poses::{BodyPose, Poses},
    rays::Ray,
    sliding::{Penetration, Slid, Slide},
    snapshot::Snapshot,
    sweeps::{ParticleHit, SweptHit, TriggerHit},
    things::{ThingHit, Things},
    world::World,
};
#[cfg(feature = "scene-file")]
use super::convert;
#[cfg(feature = "snapshot-bytes")]
use super::stored;
use super::{Dim, Figure, N, Shape, figure::trace, joint_frame};
pub use crate::query::QueryFilter;
use crate::{geometry::Geometry, math::Dimension};

type Pose = crate::math::Pose<N, Dim>;
type Hull<'a> = <Dim as Geometry<N>>::Hull<'a>;
type HotBlock = crate::state::HotBlock<N>;
type ColdBlock = crate::state::ColdBlock<N, Dim>;
type Rotation = <Dim as Dimension<N>>::Rotation;
type Orientation = <Dim as Dimension<N>>::Orientation;
type Angular = <Dim as Dimension<N>>::Angular;
