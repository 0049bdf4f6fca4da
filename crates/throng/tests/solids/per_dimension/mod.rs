//! The tests that hold in both dimensions.

mod bad_input;
mod bounces;
mod chains;
mod characters;
mod continuous;
mod costs;
mod determinism;
mod effort;
mod events;
mod fast_rotation;
mod gameplay;
mod heavy_loads;
mod internal_edges;
pub mod joints;
mod levels;
mod manifolds;
mod many_contacts;
mod mechanics;
mod overlaps;
mod particles;
mod precision;
mod queries;
mod rocking;
mod rollback;
mod shots;
mod sleep;
mod sliding;
mod small_things;
mod stacks;
mod surfaces;
mod tunnelling;

mod measurements;
mod reference;
mod setup;
mod shape_pair;
mod vectors;

pub use std::{array, f32::consts::PI};

pub use glam::{DMat3, DQuat, DVec3};
pub use rand::{RngExt, SeedableRng};
pub use rand_pcg::Pcg32;
pub use throng::{BodyId, BodyKind, ColliderId, Error, Freedom, JointAxis, JointId, Motor, Spring};

pub use self::{measurements::*, reference::Hull, setup::*, shape_pair::ShapePair, vectors::*};
pub use super::engine::{Body, Collider, Collision, Figure, Hit, Joint, QueryFilter, Shape, World};
use super::*;
