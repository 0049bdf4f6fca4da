//! Particles against solid colliders.
//!
//! A collider is a hard constraint, not a spring: each particle's displacement is projected so that it ends
//! outside. Each particle also keeps its *clearance*, the distance that it can move before it may touch a
//! collider. Until the clearance is used up, the particle costs one subtraction in each sub-step.
//!
//! | Module | Job |
//! |---|---|
//! | [`motion`] | the particles' motion in a sub-step, and their clearances |
//! | [`broad_phase`] | finds the colliders near a block of particles |
//! | [`candidate`] | what the broad phase returns for each collider |
//! | [`narrow_phase`] | finds the plane that separates a particle's path from a collider |
//! | [`transform`] | converts between world space and a collider's local space |
//! | [`body_contacts`] | lists the contacts with dynamic bodies, for the [coupling](super::coupling) |
//! | [`projection`] | projects the displacements, and applies restitution and friction |
//! | [`impacts`] | notes the particles that strike a collider |
//! | [`walls`] | finds the colliders beside water |
//! | [`surroundings`] | tests one particle against exact shapes |
//! | [`burial`] | moves out the particles that start a step inside a collider |
//! | [`escape`] | frees the particles that are crushed between two colliders |

mod body_contacts;
mod broad_phase;
mod burial;
mod candidate;
mod escape;
mod impacts;
mod motion;
mod narrow_phase;
mod projection;
mod surroundings;
mod transform;
mod walls;

pub(super) use self::{
    broad_phase::{CandidateCache, WorkerScratch},
    burial::Buried,
    escape::free_crushed,
    motion::{JobMotions, ParticleProperties},
    surroundings::Surroundings,
    transform::Transform,
    walls::Wall,
};
use super::{StepPlan, coupling::Trajectories};
use crate::{
    narrow::ManifoldKernels,
    state::{Bodies, Colliders},
};

/// The solid colliders during one sub-step, and all else that the kernels of this folder only read.
pub(super) struct Solids<'a, const N: usize, D: ManifoldKernels<N>> {
    pub bodies: &'a Bodies<N, D>,
    pub colliders: &'a Colliders<N, D>,
    pub trajectories: &'a Trajectories<N, D>,
    pub particles: ParticleProperties<'a>,
    pub plan: &'a StepPlan<N>,
}
