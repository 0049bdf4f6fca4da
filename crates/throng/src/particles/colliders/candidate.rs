//! A solid collider that the broad phase has found near some particles.

use fearless_simd::{Simd, f32x8, prelude::*};
use throng_exec::{greater, lesser};
use throng_pairs::Aabb;

use super::{Solids, Transform, motion::ParticleMotions};
use crate::{
    base::Floats,
    geometry::{Convex, Piece, Placed},
    math::{
        bounds::expanded,
        vector64::{length, normalize, to_f32, to_f64},
        wide,
    },
    narrow::ManifoldKernels,
    state::{Filter, LocalShape, Material, Roles, SolverSet, Surface},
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
    /// If the collider is a level, the piece that is meant.
    pub piece: Option<Piece<N>>,
    /// A box that contains the collider or its piece throughout the step.
    pub swept_bounds: Aabb<N>,
    /// The collider's pose at the end of the rigid-body step.
    pub transform: Transform<N>,
    /// `None` if all particles have the same filter, which the broad phase has then tested already.
    pub filter: Option<Filter>,
    /// The collider's material, combined with that of grains. Water has no friction and no restitution.
    pub material: Material,
    /// These two are its surface's, in its own frame. The direction is of unit length.
    pub one_way: Option<[f32; N]>,
    pub surface_velocity: Option<[f32; N]>,
}

impl<const N: usize, D: ManifoldKernels<N>> Solids<'_, N, D> {
    fn candidate(&self, row: usize, swept_bounds: Aabb<N>) -> CandidateCollider<N> {
        let colliders = self.colliders;
        let filter = colliders.pair_filters[row].filter;
        let mobility = match colliders.sets.of(row) {
            _ if filter.roles.has(Roles::DYNAMIC) => Mobility::Dynamic,
            SolverSet::Moving => Mobility::Kinematic,
            _ => Mobility::Static,
        };
        let pose = self.bodies.pose(colliders.owners[row]).then(colliders.shapes[row].offset);
        let material = colliders.materials.get(colliders.proxies[row].slot());
        let surface = colliders.surfaces.get(colliders.proxies[row].slot());
        let has_mixed_filters = self.particles.layers.uniform().zip(self.particles.masks.uniform()).is_none();
        CandidateCollider {
            mobility,
            row: row as u32,
            piece: None,
            swept_bounds,
            transform: Transform::new(pose),
            filter: has_mixed_filters.then_some(filter),
            material: Material {
                friction: surface
                    .friction(&Surface::PLAIN, [material.friction, self.particles.settings.friction]),
                restitution: greater(material.restitution, self.particles.settings.restitution),
            },
            one_way: surface.one_way.and_then(|up| normalize(to_f64(up))).map(to_f32),
            surface_velocity: (surface.velocity != [0.0; N]).then_some(surface.velocity),
        }
    }

    /// Visits the candidate of the collider in a row or, for a level, that of each piece which may enter
    /// `region`. It stops once `visit` returns `false`.
    pub(super) fn for_each_candidate(
        &self,
        row: usize,
        swept_bounds: Aabb<N>,
        region: Aabb<N>,
        mut visit: impl FnMut(CandidateCollider<N>) -> bool,
    ) {
        let whole = self.candidate(row, swept_bounds);
        let LocalShape { shape, offset } = &self.colliders.shapes[row];
        if D::level(shape).is_none() {
            visit(whole);
            return;
        }
        let body = self.bodies.view(self.colliders.owners[row]);
        let Placed::Level(level) = Placed::<N, D>::new(shape, body.pose().then(*offset)) else { return };
        // A level that moves is where it ends the step, and has come this far within the region.
        let (dt, region) = (f64::from(self.plan.context.dt), D::Hull::of_box(region));
        let travel = length(to_f64(body.hot.velocity.get(body.lane()))) * dt;
        let angle = lesser(f64::from(body.cold.angular_velocity.get(body.lane()).length()) * dt, 2.0);
        let margin = travel + angle * (region.core_max_distance(to_f64(body.pose().position)) + travel);
        level.sweep(&region, margin, [0.0; N], 0.0, &mut |piece| {
            let swept_bounds = expanded(level.world_bounds(piece.bounds()), margin as f32);
            if visit(CandidateCollider { piece: Some(piece), swept_bounds, ..whole }) { 0.0 } else { -1.0 }
        });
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
