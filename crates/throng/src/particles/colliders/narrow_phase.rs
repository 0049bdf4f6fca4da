//! Measuring the paths of a block of particles against one collider.
//!
//! The test is made in the collider's local space, where the collider stands still and each path is taken to
//! be straight. Every collider is convex, so it lies wholly behind any of its tangent planes. A path that
//! starts and ends in front of such a plane cannot cross the collider, however long it is.

use std::array;

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};

use super::{
    Solids, Transform,
    candidate::{CandidateCollider, Mobility},
    motion::ParticleMotions,
    transform::matrix_times,
};
use crate::{
    geometry::{DistanceField, SeparatingPlane},
    math::{self, wide},
    narrow::ManifoldKernels,
    particles::coupling::SubstepMotion,
};

/// A one-way collider holds a particle whose centre starts this many radii above it. One that passes is taken
/// to be at least the second number away.
const HELD_HEIGHT: f32 = 0.75;
const PASSING_HEIGHT: f32 = 1.125;

/// The motion of a block of particles relative to one collider. The vectors are in world space.
pub(super) struct RelativeMotion<S: Simd, const N: usize> {
    /// The separating plane, with the height of each particle's centre above it before and after the move.
    pub plane: SeparatingPlane<S, N>,
    /// Each particle's displacement relative to the collider.
    pub displacement: [f32x8<S>; N],
    /// `v + ω × r`: the velocity of the collider's body at each particle's centre.
    pub collider_velocity: [f32x8<S>; N],
}

impl<const N: usize, D: ManifoldKernels<N>> Solids<'_, N, D> {
    /// The plane is valid only in the given `lanes`.
    #[inline(always)]
    pub(super) fn relative_motion<S: Simd>(
        &self,
        candidate: &CandidateCollider<N>,
        motion: &ParticleMotions<S, N>,
        lanes: mask32x8<S>,
    ) -> RelativeMotion<S, N> {
        let simd = motion.radius.simd;
        let collider = &self.colliders.shapes[candidate.row as usize];
        let mut transform = &candidate.transform;
        let mut collider_velocity = wide::splat(simd, [0.0; N]);
        let (local_start, local_displacement, end_transform);
        if candidate.mobility == Mobility::Static {
            local_start = transform.point_to_local(motion.start);
            local_displacement = transform.vector_to_local(motion.displacement);
        } else {
            let SubstepMotion { poses, center, velocity, angular_velocity } =
                self.trajectories.substep_motion(self.bodies, self.body_row(candidate));
            local_start = Transform::new(poses[0].then(collider.offset)).point_to_local(motion.start);
            end_transform = Transform::new(poses[1].then(collider.offset));
            transform = &end_transform;
            // In local space the particle moves by its own displacement, and by the collider's in reverse.
            local_displacement = math::add(
                transform.vector_to_local(motion.displacement),
                math::sub(transform.point_to_local(motion.start), local_start),
            );
            // The columns of the matrix that takes r to ω × r.
            let cross_matrix = array::from_fn(|axis| {
                D::angular_cross(angular_velocity, array::from_fn(|other| f32::from(other == axis)))
            });
            let anchor = math::sub(motion.start, wide::splat(simd, center));
            collider_velocity = math::add(wide::splat(simd, velocity), matrix_times(&cross_matrix, anchor));
        }
        let field = candidate.piece.map_or_else(|| D::distance_field(&collider.shape), DistanceField::Piece);
        let mut local_plane = field.separating_plane([local_start, local_displacement], motion.radius, lanes);
        if let Some(up) = candidate.one_way {
            // A particle that passes is told that it is just clear, and stays so.
            let stops = math::dot(local_plane.normal, wide::splat(simd, up)).simd_gt(0.0)
                & local_plane.start.simd_gt(motion.radius * HELD_HEIGHT);
            let clear = wide::max(local_plane.start, motion.radius * PASSING_HEIGHT);
            [local_plane.start, local_plane.end] =
                wide::select(stops, [local_plane.start, local_plane.end], [clear; 2]);
        }
        let mut displacement = transform.vector_to_world(local_displacement);
        if let Some(velocity) = candidate.surface_velocity {
            let velocity = wide::splat(simd, velocity);
            let along = transform.vector_to_world(math::sub(
                velocity,
                math::scale(local_plane.normal, math::dot(velocity, local_plane.normal)),
            ));
            collider_velocity = math::add(collider_velocity, along);
            displacement = math::sub(displacement, math::scale(along, self.plan.h));
        }
        RelativeMotion {
            plane: SeparatingPlane { normal: transform.vector_to_world(local_plane.normal), ..local_plane },
            displacement,
            collider_velocity,
        }
    }
}
