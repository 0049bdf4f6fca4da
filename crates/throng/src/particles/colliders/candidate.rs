//! A solid collider that the broad phase has found near some particles.

use fearless_simd::{Simd, f32x8, prelude::*};
use throng_pairs::Aabb;

use super::{Solids, Transform, motion::ParticleMotions};
use crate::{
    math::wide,
    narrow::ManifoldKernels,
    state::{Filter, Material, Roles, SolverSet},
};

/// How a collider can move. Colliders are resolved in this order, so that static ones take precedence.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mobility {
    /// Particles can push the collider's body, which may be asleep.
    Dynamic,
    Kinematic,
    /// The collider stays where it is for the whole step.
    Static,
}

#[derive(Clone, Copy)]
pub(super) struct CandidateCollider<const N: usize> {
    pub mobility: Mobility,
    /// The collider's row.
    pub row: u32,
    /// A box that contains the collider throughout the step.
    pub swept_bounds: Aabb<N>,
    /// The collider's pose at the end of the rigid-body step.
    pub transform: Transform<N>,
    /// `None` if all particles have the same filter, which the broad phase has then tested already.
    pub filter: Option<Filter>,
    /// The collider's restitution, and the geometric mean of its friction and the particles'.
    pub material: Material,
}

impl<const N: usize, D: ManifoldKernels<N>> Solids<'_, N, D> {
    pub(super) fn candidate(&self, row: usize, swept_bounds: Aabb<N>) -> CandidateCollider<N> {
        let colliders = self.colliders;
        let filter = colliders.pair_filters[row].filter;
        let mobility = match colliders.sets.of(row) {
            _ if filter.roles.has(Roles::DYNAMIC) => Mobility::Dynamic,
            SolverSet::Moving => Mobility::Kinematic,
            _ => Mobility::Static,
        };
        let pose = self.bodies.pose(colliders.owners[row]).then(colliders.shapes[row].offset);
        let material = colliders.materials.get(colliders.proxies[row].slot());
        let has_mixed_filters = self.particles.layers.uniform().zip(self.particles.masks.uniform()).is_none();
        CandidateCollider {
            mobility,
            row: row as u32,
            swept_bounds,
            transform: Transform::new(pose),
            filter: has_mixed_filters.then_some(filter),
            material: Material { friction: (material.friction * self.particles.friction).sqrt(), ..material },
        }
    }

    /// The row of the body that owns a candidate.
    pub(super) fn body_row(&self, candidate: &CandidateCollider<N>) -> usize {
        self.bodies.pool.row(self.colliders.owners[candidate.row as usize])
    }
}

impl<const N: usize> CandidateCollider<N> {
    /// A lower bound on the distance from each particle's centre to the collider. It is infinite for a
    /// particle that the filters let pass through.
    #[inline(always)]
    pub fn distance_bound<S: Simd>(&self, motion: &ParticleMotions<S, N>) -> f32x8<S> {
        let distance = box_distance(self.swept_bounds, motion.start);
        let Some(Filter { layers, mask, .. }) = self.filter else { return distance };
        let passes_through = (motion.layers & mask).simd_eq(0) | (motion.masks & layers).simd_eq(0);
        passes_through.select(f32x8::splat(distance.simd, f32::INFINITY), distance)
    }
}

/// The signed distance from a box to each point, along the axis on which it is greatest. It is negative
/// inside.
#[inline(always)]
pub(super) fn box_distance<S: Simd, const N: usize>(bounds: Aabb<N>, point: [f32x8<S>; N]) -> f32x8<S> {
    let mut distance = f32x8::splat(point[0].simd, f32::MIN);
    for axis in 0..N {
        let below = f32x8::splat(distance.simd, bounds.min[axis]) - point[axis];
        distance = wide::max(distance, wide::max(below, point[axis] - bounds.max[axis]));
    }
    distance
}
