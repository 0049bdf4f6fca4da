//! The contenders for 3D worlds: `per_dimension` compiled for 3D, and what it needs to know of this
//! dimension.

#[path = "per_dimension/mod.rs"]
#[allow(clippy::duplicate_mod, reason = "it is written once and compiled for each dimension")]
mod per_dimension;

#[cfg(feature = "rivals")]
mod box3d;
#[cfg(feature = "rivals")]
mod geometry;
#[cfg(feature = "rivals")]
mod values;

use std::f64::consts::SQRT_2;

#[cfg(feature = "rivals")]
use rapier3d as rapier;
#[cfg(feature = "rivals")]
use salva3d as salva;
use throng::d3 as engine;
#[cfg(feature = "rivals")]
use throng_files::scene::d3::Joint;
use throng_scenes::d3 as scenes;

#[cfg(feature = "rivals")]
use self::box3d as boxnd;
pub use self::per_dimension::*;

const N: usize = 3;

type Rotation = [f32; 4];
type Spin = [f32; 3];

/// Returns one of a sequence of unit vectors that spread evenly over the sphere. Spreading z evenly is
/// enough, because equal bands of z have equal areas.
fn direction(number: usize) -> [f32; N] {
    let z = (number as f64 * SQRT_2).fract() as f32 * 2.0 - 1.0;
    let (sin, cos) = libm::sincosf(number as f32);
    let radius = (1.0 - z * z).sqrt();
    [radius * cos, radius * sin, z]
}
