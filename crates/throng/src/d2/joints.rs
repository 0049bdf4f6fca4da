//! What is particular to joints in 2D.

use crate::{base::Error, math::spatial::Rotation, state::JointKind};

/// The rotation of a joint's frame on A, given its unit `axis` in A's frame.
pub(super) fn joint_frame(
    kind: JointKind,
    axis: Option<[f64; 2]>,
    _axle: Option<[f64; 2]>,
) -> Result<Rotation<f64>, Error> {
    let [cos, sin] =
        axis.map_or([1.0, 0.0], |[x, y]| if kind == JointKind::Wheel { [y, -x] } else { [x, y] });
    Ok([cos, sin, 0.0, 0.0])
}
