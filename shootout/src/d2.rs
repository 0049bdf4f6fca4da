//! The races of 2D worlds.

#[path = "each/mod.rs"]
mod each;

#[cfg(feature = "rivals")]
mod box2d;
#[cfg(feature = "rivals")]
mod geometry;

#[cfg(feature = "rivals")]
use rapier2d as rapier;
use throng::d2 as engine;
use throng_scenes::d2 as scenes;

#[cfg(feature = "rivals")]
use self::box2d as boxnd;
pub use self::each::*;

const N: usize = 2;

type Rotation = f32;
type Spin = f32;

/// One of a sequence of unit vectors that spread evenly.
fn direction(number: usize) -> [f32; N] {
    let (sin, cos): (f32, f32) = libm::sincosf(number as f32);
    [cos, sin]
}
