//! Vectors and rotations for either dimension. 2D is the plane z = 0.

use super::*;

pub const fn by_dimension<T: Copy>(in_2d: T, in_3d: T) -> T {
    if N == 2 { in_2d } else { in_3d }
}

pub fn xy(x: f32, y: f32) -> [f32; N] {
    xyz(x, y, 0.0)
}

/// In 2D, `z` is ignored.
pub fn xyz(x: f32, y: f32, z: f32) -> [f32; N] {
    array::from_fn(|axis| [x, y, z][axis])
}

pub fn widen(vector: [f32; N]) -> DVec3 {
    DVec3::from_array(array::from_fn(|axis| vector.get(axis).copied().unwrap_or(0.0).into()))
}

pub fn narrow(vector: DVec3) -> [f32; N] {
    array::from_fn(|axis| vector[axis] as f32)
}

pub fn rotated(by: DQuat, vector: [f32; N]) -> [f32; N] {
    narrow(by * widen(vector))
}

pub fn about_z(angle: f32) -> Rotation {
    rotation(DQuat::from_rotation_z(angle.into()))
}

pub fn angular_about_z(rate: f32) -> Angular {
    narrow_angular(DVec3::Z * f64::from(rate))
}

/// The coordinates of item `index` in a grid that is `side` wide and fills from the bottom.
pub fn cell(index: usize, side: usize) -> [f32; N] {
    xyz((index % side) as f32, (index / side.pow(N as u32 - 1)) as f32, (index / side % side) as f32)
}

pub fn rng(seed: u64) -> Pcg32 {
    Pcg32::seed_from_u64(seed)
}

pub fn random_vector(rng: &mut Pcg32, extent: f32) -> [f32; N] {
    array::from_fn(|_| rng.random_range(-extent..extent))
}

/// A random rotation in 3D, which tilts a scene out of the xy plane. In 2D it is the identity.
pub fn random_tilt(rng: &mut Pcg32) -> DQuat {
    if N == 2 { DQuat::IDENTITY } else { quaternion(random_rotation(rng)) }
}

/// A random rotation about the vertical axis in 3D. In 2D it is the identity.
pub fn random_yaw(rng: &mut Pcg32) -> DQuat {
    if N == 2 { DQuat::IDENTITY } else { DQuat::from_rotation_y(rng.random_range(-PI..PI).into()) }
}
