//! The algebra of rotations, which is the first thing that differs between 2D and 3D.

use fearless_simd::{Simd, f32x8};

use super::{Lanes, Matrix};
use crate::base::{Error, Floats};

/// Implemented by the markers `D2` and `D3`, so that the engine is written once for both. Each higher layer
/// that differs between them adds a trait of its own: `Geometry`, `ManifoldKernels`, `SolverKernels` and
/// `OverlapKernels`.
pub(crate) trait Dimension<const N: usize>: Copy + Default + Send + Sync + 'static {
    /// A unit complex number in 2D, and a unit quaternion in 3D.
    type Rotation: Floats + Default;
    /// A rotation as users write it: an angle in 2D, and a quaternion in 3D.
    type Orientation: Floats;
    /// An angular velocity, a torque or an angular impulse: a scalar in 2D, and a vector in 3D.
    type Angular: Floats + Default;
    /// The inverse inertia about the centre of mass, in the body's own frame.
    type InverseInertia: Floats;
    /// The inertia as users read it.
    type Inertia;

    const IDENTITY: Self::Rotation;
    const IDENTITY_ORIENTATION: Self::Orientation;

    /// Checks and converts a rotation that a user gave.
    fn rotation(orientation: Self::Orientation) -> Result<Self::Rotation, Error>;
    fn orientation(rotation: Self::Rotation) -> Self::Orientation;
    fn rotate(rotation: Self::Rotation, vector: [f32; N]) -> [f32; N];
    /// The rotated axes, which are orthonormal to the precision of an `f64`.
    fn axes(rotation: Self::Rotation) -> Matrix<N>;
    /// [`Dimension::rotate`] in every lane.
    fn rotate_lanes<S: Simd>(
        simd: S,
        rotation: &Lanes<Self::Rotation>,
        vector: [f32x8<S>; N],
    ) -> [f32x8<S>; N];
    /// The rotation that applies `inner` first, and then `outer`.
    fn compose(outer: Self::Rotation, inner: Self::Rotation) -> Self::Rotation;
    fn inverse_rotation(rotation: Self::Rotation) -> Self::Rotation;
    /// Advances a rotation by a small `angle`, which is given in the world's frame.
    fn integrate_rotation(rotation: Self::Rotation, angle: Self::Angular) -> Self::Rotation;
    /// The small angle that takes one rotation to the other.
    fn angle_between(from: Self::Rotation, to: Self::Rotation) -> Self::Angular;
    /// The rotation by an `angle` of any size.
    fn rotation_by(angle: Self::Angular) -> Self::Rotation;
    /// The angle of up to half a turn that takes one rotation to the other, in the world's frame.
    fn turn_between(from: Self::Rotation, to: Self::Rotation) -> Self::Angular;
    /// `ω × r`: the velocity that an angular velocity gives the point at `anchor` from the centre of mass.
    fn angular_cross(angular_velocity: Self::Angular, anchor: [f32; N]) -> [f32; N];
    /// `r × F`: the torque of a force at `anchor`, or the angular impulse of an impulse.
    fn moment(anchor: [f32; N], force: [f32; N]) -> Self::Angular;

    /// The inertia of a body with these second moments of mass about its centre.
    fn inertia(second: Matrix<N>) -> Self::Inertia;
    /// The inverse of that inertia. It is zero if there is no inertia, so such a body keeps its angular
    /// velocity.
    fn inverse_inertia(second: Matrix<N>, locks: [bool; 3]) -> Self::InverseInertia;
    /// Whether a body's principal moments differ, so that its axis of rotation wanders as it turns.
    fn can_tumble(inverse: Self::InverseInertia) -> bool;
    /// `R I⁻¹ Rᵀ`: the inverse inertia in the world's frame. In 2D it is the first entry, and the rest are
    /// zero.
    fn inverse_inertia_tensor(rotation: Self::Rotation, inverse: Self::InverseInertia) -> [[f32; 3]; 3];
    /// `Δω = R I⁻¹ Rᵀ L`: the change of angular velocity that an angular impulse `L` makes.
    fn apply_inverse_inertia(
        rotation: Self::Rotation,
        inverse: Self::InverseInertia,
        impulse: Self::Angular,
    ) -> Self::Angular;
}
