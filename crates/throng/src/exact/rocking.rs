//! The geometric stiffness of a flat side that rocks on a curve.
//!
//! When a face on a ball of radius `R` tilts by `θ`, the contact moves along it by `R θ`, so the force `F`
//! there gains the torque `-F R θ`. For a small body on a large ball that is a spring far too stiff for an
//! explicit step. Implicit Euler evaluates it at the end of the sub-step, which adds the angular impulse
//!
//! ```text
//! -h² F R ω = -(h λ / R) R² ω
//! ```
//!
//! That is a damper on the speed `R ω` at which the contact moves. It makes any such spring stable, and lets
//! rocking die down.

use super::{row::Jacobian, twist};
use crate::{
    geometry::Convex,
    math::{
        self,
        vector64::{Point, add_scaled, between},
    },
    solver::SolverKernels,
};

/// The face is probed this far from the contact, as a fraction of the contact's size.
const PROBE_DISTANCE: f64 = 0.01;

/// The Jacobian of `R ω` for each of the `tangents` along which the `flat` shape goes on from the contact. It
/// is zero beyond a corner or an edge, on which the shape pivots. `center` is the centre of the curve.
pub(super) fn jacobians<'a, const N: usize, D: SolverKernels<N>>(
    flat: D::Hull<'a>,
    center: Point<N>,
    radius: f64,
    size: f64,
    [normal, tangents @ ..]: [Point<N>; 3],
) -> impl Iterator<Item = Jacobian> {
    let distance = PROBE_DISTANCE * size;
    let (closest, _) = flat.closest_point(center);
    tangents.into_iter().take(N - 1).map(move |tangent| {
        let (probed, _) = flat.closest_point(add_scaled(center, tangent, distance));
        let slide = math::scale(twist::in_space(between(closest, probed)), radius / distance);
        let part = twist::wrench::<N>([0.0; 3], math::cross(twist::in_space(normal), slide));
        Jacobian([part.map(|entry| -entry), part])
    })
}
