//! The contenders for 2D worlds: `per_dimension` compiled for 2D, and what it needs to know of this
//! dimension.

#[path = "per_dimension/mod.rs"]
mod per_dimension;

#[cfg(feature = "rivals")]
mod box2d;
#[cfg(feature = "rivals")]
mod geometry;
#[cfg(feature = "rivals")]
mod values;

#[cfg(feature = "rivals")]
use rapier2d as rapier;
#[cfg(feature = "rivals")]
use salva2d as salva;
use throng::d2 as engine;
#[cfg(feature = "rivals")]
use throng_files::scene::d2::Joint;
use throng_scenes::d2 as scenes;

#[cfg(feature = "rivals")]
use self::box2d as boxnd;
pub use self::per_dimension::*;

const N: usize = 2;

type Rotation = f32;
type Spin = f32;

/// Returns one of a sequence of unit vectors that spread evenly round the circle.
fn direction(number: usize) -> [f32; N] {
    let (sin, cos) = libm::sincosf(number as f32);
    [cos, sin]
}
