//! Freeing particles that are crushed between two solids.
//!
//! A piston that closes flat on a floor leaves a particle no slope to slide down, and the
//! [projection](super::projection) can then only leave it inside the piston. So at the end of the step, such
//! a particle is moved along the floor to the nearest place beside the piston that it can reach.

use super::{Surroundings, projection::CRUSHED, surroundings::axis_directions};
use crate::{
    geometry::{Convex, Placed},
    math::{
        self,
        vector64::{Point, across, add_scaled, between, length, normalize, to_f32, to_f64},
    },
    narrow::ManifoldKernels,
    particles::coupling::Trajectories,
    state::{SolverSet, State},
};

/// A particle is inside a solid whose surface is nearer to its centre than this many radii. It rests against
/// one that is nearer than the second number.
const INSIDE_DISTANCE: f64 = 0.75;
const RESTING_DISTANCE: f64 = 1.25;

/// Moves each particle that the last sub-step left crushed, if there is a way out. The bodies must be where
/// they end the step.
pub(in crate::particles) fn free_crushed<const N: usize, D: ManifoldKernels<N>>(
    state: &mut State<N, D>,
    trajectories: &Trajectories<N, D>,
    clearances: &[f32],
) {
    for row in (0..clearances.len()).filter(|&row| clearances[row] == CRUSHED) {
        let way_out = Surroundings { state, trajectories, particle: row }.way_out();
        if let Some(position) = way_out.map(to_f32).filter(|position| position.iter().all(|x| x.is_finite()))
        {
            state.particles.set_position(row, position);
        }
    }
}

impl<const N: usize, D: ManifoldKernels<N>> Surroundings<'_, N, D> {
    fn way_out(&self) -> Option<Point<N>> {
        let center = to_f64(self.state.particles.positions()[self.particle]);
        let radius = f64::from(self.state.particles.radii.get(self.particle));
        let ball = |at: Point<N>, radii: f64| Placed::<N, D>::Convex(D::Hull::ball(at, radii * radius));

        // The particle is deepest in the crusher, and slides along the solid that it is least deep in. Rows
        // break ties, since the order of a search depends on its history.
        let mut crusher: Option<(f64, usize)> = None;
        let mut support: Option<((f64, usize), Point<N>)> = None;
        self.for_each_solid([center; 2], RESTING_DISTANCE * radius, |row, solid| {
            let Some((point, distance, _)) = solid.closest_point(center, RESTING_DISTANCE * radius) else {
                return;
            };
            let key = (distance, row);
            if self.state.colliders.sets.of(row) != SolverSet::Static && crusher.is_none_or(|best| key < best)
            {
                crusher = Some(key);
            }
            if distance <= RESTING_DISTANCE * radius
                && support.is_none_or(|(best, _)| key > best)
                && let Some(normal) = normalize(between(point, center))
            {
                support = Some((key, normal));
            }
        });
        let (_, crusher) = crusher.filter(|&(distance, _)| distance < INSIDE_DISTANCE * radius)?;
        let (_, normal) = support?;

        let mut nearest: Option<(f64, Point<N>)> = None;
        for direction in axis_directions()
            .map(|axis| across(axis, normal))
            .filter(|&along| length(along) > 0.5)
            .filter_map(normalize)
        {
            let Some(distance) = self.distance_past(crusher, center, direction) else { continue };
            let end = add_scaled(center, direction, distance);
            let mut is_free = nearest.is_none_or(|(best, _)| distance < best)
                && self.is_passable(center, math::scale(direction, distance), Some(crusher));
            self.for_each_solid([end; 2], radius, |_, solid| {
                is_free = is_free && !ball(end, INSIDE_DISTANCE).overlaps(&solid)
            });
            nearest = if is_free { Some((distance, end)) } else { nearest };
        }
        nearest.map(|(_, end)| end)
    }
}
