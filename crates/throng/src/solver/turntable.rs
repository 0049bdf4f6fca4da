//! A contact's arms stay fixed through a step, so a body that rides on a turning kinematic one would go off
//! along the tangent to its circle in each, and creep outward.

use super::{
    SolverKernels, Tile,
    bodies::{Bodies, parts},
};
use crate::{base::Floats, math, narrow::Manifold};

/// Makes each contact's copy of a kinematic body accelerate as its surface does under the moving rider.
/// Only the part along the surface counts, as a roller's top does not sink when it turns.
pub(super) fn lead_riders<const N: usize, D: SolverKernels<N>>(
    tile: &Tile,
    manifolds: &[D::Manifold],
    h: f32,
    bodies: &mut Bodies<'_, N, D>,
) {
    // In a plane, nothing turns about a normal.
    if N == 2 || !tile.bodies.iter().any(|side| side.is_kinematic()) {
        return;
    }
    for member in tile.members.iter() {
        let [a, b]: [usize; 2] = member.bodies.map(|body| body as usize);
        let (table, rider): (usize, usize) = if tile.bodies[a].is_kinematic() { (a, b) } else { (b, a) };
        if !tile.bodies[table].is_kinematic() {
            continue;
        }
        let normal: [f32; N] = manifolds[member.contact as usize].normal();
        let flat = |way: [f32; N]| -> [f32; N] { way.plus_scaled(normal, -math::dot(way, normal)) };
        let [(own, angular_velocity), (riding, _)] =
            [table, rider].map(|body| parts::<N, D>(bodies.velocities[body]));
        let kick: [f32; N] =
            flat(D::angular_cross(angular_velocity, math::scale(flat(math::sub(riding, own)), h)));
        bodies.kicks[table].floats_mut()[..N].copy_from_slice(&kick);
        // A sub-step moves at the velocity of its middle.
        bodies.velocities[table].floats_mut()[..N].copy_from_slice(&own.plus_scaled(kick, -0.5));
        bodies.unpushed[table] = bodies.velocities[table];
    }
}
