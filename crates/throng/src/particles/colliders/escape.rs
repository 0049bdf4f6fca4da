//! Freeing particles that are crushed between two solids.
//!
//! A piston that closes flat on a floor leaves a particle no slope to slide down, and the
//! [projection](super::projection) can then only leave it inside the piston. So at the end of the step, such a
//! particle is moved along the floor to the nearest place beside the piston that it can reach.

use std::ops::ControlFlow;

use throng_exec::{greater, lesser};
use throng_pairs::Aabb;

use super::projection::CRUSHED;
use crate::{
    geometry::{Convex, Placed, Sight},
    math::{
        self,
        bounds::expanded,
        vector64::{Point, across, add_scaled, between, length, negate, normalize, to_f32, to_f64},
    },
    narrow::ManifoldKernels,
    particles::coupling::Trajectories,
    state::{Purpose, SolverSet, State},
};

/// A particle is inside a solid whose surface is nearer to its centre than this many radii. It rests against
/// one that is nearer than the second number.
const INSIDE_DISTANCE: f64 = 0.75;
const RESTING_DISTANCE: f64 = 1.25;

/// The way out must be this many radii wide on each side.
const PASSAGE_RADIUS: f64 = 0.5;

/// Moves each particle that the last sub-step left crushed, if there is a way out. The bodies must be where
/// they end the step.
pub(in crate::particles) fn free_crushed<const N: usize, D: ManifoldKernels<N>>(
    state: &mut State<N, D>,
    trajectories: &Trajectories<N, D>,
    clearances: &[f32],
) {
    for row in (0..clearances.len()).filter(|&row| clearances[row] == CRUSHED) {
        let way_out = Surroundings { state, trajectories, particle: row }.way_out();
        if let Some(position) = way_out.map(to_f32).filter(|position| position.iter().all(|x| x.is_finite())) {
            state.particles.set_position(row, position);
        }
    }
}

/// The solids that one particle collides with.
struct Surroundings<'a, const N: usize, D: ManifoldKernels<N>> {
    state: &'a State<N, D>,
    trajectories: &'a Trajectories<N, D>,
    particle: usize,
}

impl<'a, const N: usize, D: ManifoldKernels<N>> Surroundings<'a, N, D> {
    fn way_out(&self) -> Option<Point<N>> {
        let center = to_f64(self.state.particles.positions()[self.particle]);
        let radius = f64::from(self.state.particles.radii.get(self.particle));
        let ball = |at: Point<N>, radii: f64| Placed::<N, D>::Convex(D::Hull::ball(at, radii * radius));

        // The particle is deepest in the crusher, and slides along the solid that it is least deep in. Rows
        // break ties, since the order of a search depends on its history.
        let mut crusher: Option<(f64, usize)> = None;
        let mut support: Option<((f64, usize), Point<N>)> = None;
        self.for_each_solid([center; 2], RESTING_DISTANCE * radius, |row, solid| {
            let Some((point, distance, _)) = solid.closest_point(center, RESTING_DISTANCE * radius) else { return };
            let key = (distance, row);
            if self.state.colliders.sets.of(row) != SolverSet::Static && crusher.is_none_or(|best| key < best) {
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

        let bounds = self.state.placed_bounds(crusher);
        let beyond = length(between(to_f64(bounds.min), to_f64(bounds.max))) + 4.0 * radius;
        let axes = (0..2 * N).map(|side| std::array::from_fn(|axis| [1.0, -1.0][side % 2] * f64::from(axis == side / 2)));
        let mut nearest: Option<(f64, Point<N>)> = None;
        for direction in axes.map(|axis| across(axis, normal)).filter(|&along| length(along) > 0.5).filter_map(normalize) {
            // A ball that comes from outside stops at the nearest free place.
            let outside = ball(add_scaled(center, direction, beyond), 1.0);
            let Some((hit, _)) = outside.cast(negate(direction), beyond, &self.placed(crusher), Sight::ALL) else {
                continue;
            };
            let distance = beyond - hit.time;
            let end = add_scaled(center, direction, distance);
            let mut is_free = nearest.is_none_or(|(best, _)| distance < best);
            self.for_each_solid([center, end], radius, |row, solid| {
                is_free = is_free
                    && (row == crusher
                        || ball(center, PASSAGE_RADIUS).cast(direction, distance, &solid, Sight::ALL).is_none()
                            && !ball(end, INSIDE_DISTANCE).overlaps(&solid));
            });
            nearest = if is_free { Some((distance, end)) } else { nearest };
        }
        nearest.map(|(_, end)| end)
    }

    /// Visits the rows and the shapes of the solids that may be within `margin` of the box between two points.
    fn for_each_solid(&self, ends: [Point<N>; 2], margin: f64, mut visit: impl FnMut(usize, Placed<'a, N, D>)) {
        let State { colliders, particles, .. } = self.state;
        let [a, b] = ends.map(|end| end.map(math::saturate));
        let region = Aabb {
            min: std::array::from_fn(|axis| lesser(a[axis], b[axis])),
            max: std::array::from_fn(|axis| greater(a[axis], b[axis])),
        };
        let mut visit_row = |row: usize| {
            let filter = colliders.pair_filters[row].filter;
            if filter.can_pair(self.trajectories.particle_filter, Purpose::Contacts)
                && particles.passes_filter(self.particle, filter.layers, filter.mask)
                && colliders.surfaces.get(colliders.proxies[row].slot()).one_way.is_none()
            {
                visit(row, self.placed(row));
            }
            ControlFlow::Continue(())
        };
        let region = expanded(region, margin as f32 + self.trajectories.sleeping_margin);
        self.trajectories.query_moving_solids(region, |row, _| visit_row(row));
        let query = colliders.tree.overlapping(&region, |slot| visit_row(colliders.pool.row(slot)));
        query.expect("a grown box is valid");
    }

    fn placed(&self, row: usize) -> Placed<'a, N, D> {
        let State { bodies, colliders, .. } = self.state;
        Placed::new(&colliders.shapes[row].shape, bodies.pose(colliders.owners[row]).then(colliders.shapes[row].offset))
    }
}
