//! Conversions between the engine's arrays, of either dimension, and 3D vectors.

use glam::Vec3;

/// Converts a 2D or 3D array to a vector. A 2D array gets z = 0.
pub(crate) fn to_vec3<const N: usize>(array: [f32; N]) -> Vec3 {
    Vec3::new(array[0], array[1], array.get(2).copied().unwrap_or(0.0))
}

/// Returns the first `N` components of `vector`.
pub(crate) fn to_array<const N: usize>(vector: Vec3) -> [f32; N] {
    std::array::from_fn(|axis| vector[axis])
}
