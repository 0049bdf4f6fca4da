//! The races of 3D worlds.

#[path = "each/mod.rs"]
#[allow(clippy::duplicate_mod, reason = "it is written once and compiled for each dimension")]
mod each;

#[cfg(feature = "rivals")]
mod box3d;
#[cfg(feature = "rivals")]
mod geometry;

use std::f64::consts::SQRT_2;

#[cfg(feature = "rivals")]
use rapier3d as rapier;
use throng::d3 as engine;
use throng_scenes::d3 as scenes;

#[cfg(feature = "rivals")]
use self::box3d as boxnd;
pub use self::each::*;

const N: usize = 3;

type Rotation = [f32; 4];
type Spin = [f32; 3];

/// One of a sequence of unit vectors that spread evenly. Equal bands of z have equal areas on a sphere.
fn direction(number: usize) -> [f32; N] {
    let z: f32 = (number as f64 * SQRT_2).fract() as f32 * 2.0 - 1.0;
    let ((sin, cos), radius): ((f32, f32), f32) = (libm::sincosf(number as f32), (1.0 - z * z).sqrt());
    [radius * cos, radius * sin, z]
}
