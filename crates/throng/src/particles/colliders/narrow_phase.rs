//! Measuring the paths of a block of particles against one collider.
//!
//! The test is made in the collider's local space, where the collider stands still and each path is taken to
//! be straight. Every collider is convex, so it lies wholly behind any of its tangent planes. A path that
//! starts and ends in front of such a plane cannot cross the collider, however long it is.

use std::array;

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};

use throng_exec::LANES;

use super::{
    Solids, Transform,
    candidate::{CandidateCollider, Mobility},
    motion::ParticleMotions,
    transform::matrix_times,
};
use crate::{
    geometry::{DistanceField, Piece, SeparatingPlane, Tiles},
    math::{self, vector64::to_f64, wide},
    narrow::ManifoldKernels,
    particles::coupling::SubstepMotion,
};

/// A one-way collider holds a particle whose centre starts this many radii above it. One that passes is taken
/// to be at least the second number away.
pub(super) const HELD_HEIGHT: f32 = 0.75;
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
        if let Some(Piece::Cell { cell, .. }) = candidate.piece
            && candidate.one_way.is_none()
            && let Some(tiles) = D::level(&collider.shape).and_then(|level| level.as_tiles())
        {
            ignore_inner_faces(
                &mut local_plane,
                tiles,
                cell,
                [local_start, local_displacement],
                motion.radius,
            );
        }
        if let Some(up) = candidate.one_way {
            let stops = math::dot(local_plane.normal, wide::splat(simd, up)).simd_gt(0.0)
                & local_plane.start.simd_gt(motion.radius * HELD_HEIGHT);
            let_pass(&mut local_plane, !stops, motion.radius);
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

/// Tells the particles of some `lanes` that they are just clear of a `plane`, and stay so.
#[inline(always)]
fn let_pass<S: Simd, const N: usize>(
    plane: &mut SeparatingPlane<S, N>,
    lanes: mask32x8<S>,
    radius: f32x8<S>,
) {
    let clear = wide::max(plane.start, radius * PASSING_HEIGHT);
    [plane.start, plane.end] = wide::select(lanes, [clear; 2], [plane.start, plane.end]);
}

/// Leaves a particle that is beyond a covered face of a `cell` to the cell that covers it. One that is buried
/// in the map gets the plane of its way out.
#[inline(never)]
fn ignore_inner_faces<S: Simd, const N: usize>(
    plane: &mut SeparatingPlane<S, N>,
    tiles: &Tiles<N>,
    cell: [i32; N],
    [start, displacement]: [[f32x8<S>; N]; 2],
    radius: f32x8<S>,
) {
    let mut is_beyond = mask32x8::splat(radius.simd, false);
    let is_near = wide::min(plane.start, plane.end).simd_lt(radius * PASSING_HEIGHT);
    for (axis, step) in (0..N).flat_map(|axis| [(axis, -1), (axis, 1)]) {
        let looks_out = is_near & (plane.normal[axis] * step as f32).simd_gt(0.0);
        if looks_out.any_true() && tiles.is_covered(cell, axis, step) {
            is_beyond |= looks_out;
        }
    }
    let buried = plane.start.simd_le(0.0).to_bitmask();
    let_pass(plane, is_beyond, radius);
    for lane in (0..LANES).filter(|lane| buried >> lane & 1 != 0) {
        if let Some(way) = tiles.way_out(to_f64(wide::lane(start, lane)), |_, _| 0.0) {
            (0..N)
                .for_each(|axis| plane.normal[axis][lane] = (way.step * i32::from(axis == way.axis)) as f32);
            plane.start[lane] = -way.depth as f32;
            plane.end[lane] = plane.start[lane] + way.step as f32 * displacement[way.axis][lane];
        }
    }
}
