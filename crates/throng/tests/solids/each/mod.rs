//! The tests that hold in both dimensions.

mod bounces;
mod costs;
mod determinism;
mod events;
mod extremes;
mod fast;
mod manifolds;
mod mechanics;
mod particles;
mod queries;
mod rollback;
mod seams;
mod sleep;
mod spinners;
mod stacks;

mod geometry;
mod measures;
mod pairing;
mod scenes;
mod vectors;

pub use std::{array, f32::consts::PI};

pub use glam::{DMat3, DQuat, DVec3};
pub use rand::{RngExt, SeedableRng};
pub use rand_pcg::Pcg32;
pub use throng::{BodyId, BodyKind, ColliderId, Error};

pub use self::{geometry::Solid, measures::*, pairing::Pairing, scenes::*, vectors::*};
pub use super::engine::{Body, Collider, Collision, Figure, Hit, QueryFilter, Shape, World};
use super::*;
