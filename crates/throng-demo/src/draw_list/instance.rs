//! The per-instance data that the GPU is given. Shapes carry their previous pose, so that shaders can
//! interpolate.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

/// Red, green, blue and alpha. For a 2D shape, alpha is the opacity of its inside.
pub type Rgba = [u8; 4];

/// A struct whose fields a vertex shader reads as attributes, in order from location 0.
pub trait Instance: Pod {
    /// The number of floats in each attribute before the one that is an [`Rgba`], and in each after it.
    const FLOATS: &[i32];
    const LATER_FLOATS: &[i32] = &[];
}

/// A particle, or a ball whose rotation is not drawn.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Dot {
    pub position: Vec3,
    pub previous: Vec3,
    pub radius: f32,
    pub colour: Rgba,
}

/// The part of a [`Dot`] that changes from frame to frame.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Spot {
    pub position: Vec3,
    pub colour: Rgba,
}

/// Any shape that is not a [`Dot`].
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct ShapeInstance {
    pub pose: Pose,
    pub previous: Pose,
    /// The half extents, and the radius that rounds them. For a wedge, the x and y of its two outer corners.
    pub size: [f32; 4],
    pub colour: Rgba,
}

/// A 3D triangle. The shape's size is its first corner, and a bit for each edge that is outlined.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Triangle {
    pub shape: ShapeInstance,
    pub other_corners: [Vec3; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Pose {
    pub position: Vec3,
    pub rotation: [f32; 4],
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Line {
    pub ends: [Vec3; 2],
    /// How far the line has moved since the previous poses.
    pub motion: Vec3,
    pub colour: Rgba,
}

impl Instance for Dot {
    const FLOATS: &[i32] = &[3, 3, 1];
}

impl Instance for ShapeInstance {
    const FLOATS: &[i32] = &[3, 4, 3, 4, 4];
}

impl Instance for Triangle {
    const FLOATS: &[i32] = ShapeInstance::FLOATS;
    const LATER_FLOATS: &[i32] = &[3, 3];
}

impl Instance for Line {
    const FLOATS: &[i32] = &[3, 3, 3];
}

#[inline]
pub fn rgba([red, green, blue]: [u8; 3], alpha: u8) -> Rgba {
    [red, green, blue, alpha]
}
