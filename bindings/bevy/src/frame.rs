//! Composing transforms down a hierarchy, with the rigid motion kept apart from the rest.

use bevy_math::{DMat3, DQuat, DVec3, Quat, Vec3, Vec3Swizzles};
use bevy_transform::components::Transform;

/// The map `x ↦ translation + rotation · stretch · x`. A body takes the translation and the rotation, and its
/// colliders take the stretch, so a scale counts once.
///
/// The sums are in `f64` and use no fused or approximate operation, so they are the same on every machine.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub translation: DVec3,
    pub rotation: DQuat,
    /// The rotation before it is normalised. The engine gets this, and so the same bits as without Bevy.
    pub given: DQuat,
    /// All scaling, mirroring and shearing.
    pub stretch: DMat3,
    /// The product of the signs of the scales along each axis.
    signs: DVec3,
}

impl Frame {
    pub const IDENTITY: Self = Self {
        translation: DVec3::ZERO,
        rotation: DQuat::IDENTITY,
        given: DQuat::IDENTITY,
        stretch: DMat3::IDENTITY,
        signs: DVec3::ONE,
    };

    /// The frame of a child that has this `local` transform.
    pub fn then(&self, local: &Transform) -> Self {
        let own = local.rotation.as_dquat().normalize();
        let turn = self.mirrored(own);
        let unscaled = DMat3::from_quat(turn.inverse()) * self.stretch * DMat3::from_quat(own);
        Self {
            translation: self.translation + self.rotation * (self.stretch * local.translation.as_dvec3()),
            rotation: self.rotation * turn,
            given: self.given * self.mirrored(local.rotation.as_dquat()),
            stretch: without_noise(unscaled) * DMat3::from_diagonal(local.scale.as_dvec3()),
            signs: self.signs * local.scale.as_dvec3().signum(),
        }
    }

    /// The same map, with this `rotation`. What the old rotation did besides becomes part of the stretch.
    pub fn with_rotation(self, rotation: DQuat) -> Self {
        if rotation == self.rotation {
            return self;
        }
        let stretch = DMat3::from_quat(rotation.inverse() * self.rotation) * self.stretch;
        Self { rotation, given: rotation, stretch: without_noise(stretch), ..self }
    }

    /// The frame as seen from its own translation and rotation.
    pub fn without_pose(self) -> Self {
        Self { translation: DVec3::ZERO, rotation: DQuat::IDENTITY, given: DQuat::IDENTITY, ..self }
    }

    /// The local translation of a child that is at `point`. It is not finite under a scale of zero.
    pub fn local_translation(&self, point: DVec3) -> Vec3 {
        (self.stretch.inverse() * (self.rotation.inverse() * (point - self.translation))).as_vec3()
    }

    /// The local rotation of a child whose frame has this `rotation`.
    pub fn local_rotation(&self, rotation: DQuat) -> Quat {
        self.mirrored(self.rotation.inverse() * rotation).normalize().as_quat()
    }

    /// A rotation as it appears in the frame's mirror: `S R S`, where `S` is the diagonal of the signs.
    fn mirrored(&self, rotation: DQuat) -> DQuat {
        let axis = rotation.xyz() * self.signs.yzx() * self.signs.zxy();
        DQuat::from_xyzw(axis.x, axis.y, axis.z, rotation.w)
    }
}

/// Turning a matrix there and back leaves rounding errors in place of its zeros. Those would show in the bits
/// of a shape, and keep bodies from sharing it.
fn without_noise(matrix: DMat3) -> DMat3 {
    let clean = |column: DVec3| {
        DVec3::select(column.abs().cmplt(DVec3::splat(1e-12 * column.length())), DVec3::ZERO, column)
    };
    DMat3::from_cols(clean(matrix.x_axis), clean(matrix.y_axis), clean(matrix.z_axis))
}

/// Whether two unit quaternions are one rotation, as far as a `Transform` can tell.
pub fn is_same_rotation(a: DQuat, b: DQuat) -> bool {
    const TOLERANCE: f64 = 4.0 * f32::EPSILON as f64;
    a.abs_diff_eq(b, TOLERANCE) || a.abs_diff_eq(-b, TOLERANCE)
}
