//! What the GPU is given for each thing that it draws. Each knows where it was, so shaders can interpolate.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

/// Red, green, blue, and in 2D how opaque the inside is.
pub type Rgba = [u8; 4];

/// A layout that a vertex shader reads, field by field from location 0.
pub trait Instance: Pod {
    /// The number of floats in each field but the last, which is a colour.
    const FLOATS: &[i32];
}

/// A ball whose turning does not show.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Dot {
    pub position: Vec3,
    pub previous: Vec3,
    pub radius: f32,
    pub colour: Rgba,
}

/// Any other shape.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Solid {
    pub pose: Pose,
    pub previous: Pose,
    /// Half extents and a radius that rounds them; for a wedge, its two outer corners.
    pub size: [f32; 4],
    pub colour: Rgba,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Pose {
    pub position: Vec3,
    pub rotation: [f32; 4],
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Line {
    pub ends: [Vec3; 2],
    pub colour: Rgba,
}

impl Instance for Dot {
    const FLOATS: &[i32] = &[3, 3, 1];
}

impl Instance for Solid {
    const FLOATS: &[i32] = &[3, 4, 3, 4, 4];
}

impl Instance for Line {
    const FLOATS: &[i32] = &[3, 3];
}

#[inline]
pub fn rgba([red, green, blue]: [u8; 3], alpha: u8) -> Rgba {
    [red, green, blue, alpha]
}
