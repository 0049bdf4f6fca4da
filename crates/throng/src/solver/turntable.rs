//! Keeping a body on its circle while it rides on a rotating kinematic body.
//!
//! A contact's anchors are fixed through a step. Without a correction, friction would carry the rider along
//! the tangent of its circle in each step, and the rider would creep outward.

use super::{SolverBodies, SolverKernels, Tile, bodies::split_motion};
use crate::{base::Floats, math, narrow::Manifold};

/// Gives each contact's own copy of a kinematic body the acceleration of its surface under the moving rider:
///
/// ```text
/// a = ω × (v_rider - v_table)
/// ```
///
/// Both the relative velocity and `a` are projected onto the contact's plane, because the top of a roller
/// does not sink as it turns.
pub(super) fn accelerate_surfaces<const N: usize, D: SolverKernels<N>>(
    tile: &Tile,
    manifolds: &[D::Manifold],
    h: f32,
    bodies: &mut SolverBodies<'_, N, D>,
) {
    // In 2D nothing rotates about a normal, so the projection is always zero.
    if N == 2 || !tile.bodies.iter().any(|body| body.is_kinematic()) {
        return;
    }
    for constraint in tile.constraints.iter() {
        let [a, b] = constraint.bodies.map(|body| body as usize);
        let (table, rider) = if tile.bodies[a].is_kinematic() { (a, b) } else { (b, a) };
        if !tile.bodies[table].is_kinematic() {
            continue;
        }
        let normal = manifolds[constraint.contact as usize].normal();
        let project = |vector: [f32; N]| vector.plus_scaled(normal, -math::dot(vector, normal));
        let (table_velocity, angular_velocity) = split_motion::<N, D>(bodies.velocities[table]);
        let (rider_velocity, _) = split_motion::<N, D>(bodies.velocities[rider]);
        let rider_displacement = math::scale(project(math::sub(rider_velocity, table_velocity)), h);
        let increment = project(D::angular_cross(angular_velocity, rider_displacement));
        bodies.velocity_increments[table].floats_mut()[..N].copy_from_slice(&increment);

        // Starting half an increment behind makes each sub-step move at the velocity of its midpoint.
        let start_velocity = table_velocity.plus_scaled(increment, -0.5);
        bodies.velocities[table].floats_mut()[..N].copy_from_slice(&start_velocity);
        bodies.free_velocities[table] = bodies.velocities[table];
    }
}
