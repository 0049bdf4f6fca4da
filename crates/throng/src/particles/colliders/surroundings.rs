//! The solids around one particle, for the rare cases that test exact shapes one at a time. The bodies are
//! taken to be where they end the step, unless a method says otherwise.

use std::{array, ops::ControlFlow};

use throng_exec::{greater, lesser};
use throng_pairs::Aabb;

use crate::{
    geometry::{Convex, Placed, Sight},
    math::{
        self,
        bounds::expanded,
        vector64::{Point, add_scaled, between, length, negate, to_f64},
    },
    narrow::ManifoldKernels,
    particles::coupling::Trajectories,
    state::{Purpose, SolverSet, State},
};

/// A way is passable if it is this many radii wide on each side.
const PASSAGE_RADIUS: f64 = 0.5;

/// A particle that rests against a solid is clear of it if it is shrunk to this many radii.
const UNPRESSED_RADIUS: f64 = 0.85;

/// The solids that the particle in a row collides with.
pub(in crate::particles) struct Surroundings<'a, const N: usize, D: ManifoldKernels<N>> {
    pub state: &'a State<N, D>,
    pub trajectories: &'a Trajectories<N, D>,
    pub particle: usize,
}

impl<'a, const N: usize, D: ManifoldKernels<N>> Surroundings<'a, N, D> {
    /// Whether the particle can move by `translation` without meeting a solid, other than the `ignored` row.
    pub fn is_passable(&self, from: Point<N>, translation: Point<N>, ignored: Option<usize>) -> bool {
        let radius = PASSAGE_RADIUS * f64::from(self.state.particles.radii.get(self.particle));
        let ball = Placed::<N, D>::Convex(D::Hull::ball(from, radius));
        let mut is_free = true;
        self.for_each_solid([from, math::add(from, translation)], radius, |row, solid| {
            is_free = is_free
                && (Some(row) == ignored || ball.cast(translation, 1.0, &solid, Sight::ALL).is_none());
        });
        is_free
    }

    /// Whether the particle could be moved by `translation` before the bodies move, and meet no solid of any
    /// kind. Call this in the first sub-step.
    pub fn is_free_at_start(&self, from: Point<N>, translation: Point<N>) -> bool {
        let State { bodies, colliders, particles, .. } = self.state;
        let radius = UNPRESSED_RADIUS * f64::from(particles.radii.get(self.particle));
        let ball = Placed::<N, D>::Convex(D::Hull::ball(from, radius));
        let mut is_free = true;
        self.for_each_surface([from, math::add(from, translation)], radius, |row, mut solid| {
            if colliders.sets.of(row) == SolverSet::Moving {
                let motion = self.trajectories.substep_motion(bodies, bodies.pool.row(colliders.owners[row]));
                solid = Placed::new(
                    &colliders.shapes[row].shape,
                    motion.poses[0].then(colliders.shapes[row].offset),
                );
            }
            is_free = is_free && ball.cast(translation, 1.0, &solid, Sight::ALL).is_none();
        });
        is_free
    }

    /// Visits the rows and the shapes of the solids that may be within `margin` of the box between two
    /// points.
    pub(super) fn for_each_solid(
        &self,
        ends: [Point<N>; 2],
        margin: f64,
        mut visit: impl FnMut(usize, Placed<'a, N, D>),
    ) {
        self.for_each_surface(ends, margin, |row, solid| {
            if !self.is_one_way(row) {
                visit(row, solid);
            }
        });
    }

    pub(super) fn is_one_way(&self, row: usize) -> bool {
        let colliders = &self.state.colliders;
        colliders.surfaces.get(colliders.proxies[row].slot()).one_way.is_some()
    }

    /// The distance along a `direction` from a `center` to where the particle is just past the solid in a row,
    /// if that is in its way.
    pub(super) fn distance_past(&self, row: usize, center: Point<N>, direction: Point<N>) -> Option<f64> {
        let radius = f64::from(self.state.particles.radii.get(self.particle));
        let bounds = self.state.placed_bounds(row);
        let beyond = length(between(to_f64(bounds.min), to_f64(bounds.max)))
            + length(between(center, to_f64(bounds.min)))
            + 4.0 * radius;
        // A ball that comes from outside stops at the nearest free place.
        let outside = Placed::<N, D>::Convex(D::Hull::ball(add_scaled(center, direction, beyond), radius));
        let (hit, _) = outside.cast(negate(direction), beyond, &self.placed(row), Sight::ALL)?;
        Some(beyond - hit.time)
    }

    /// The same as [`Self::for_each_solid`], with the one-way solids too.
    pub(super) fn for_each_surface(
        &self,
        ends: [Point<N>; 2],
        margin: f64,
        mut visit: impl FnMut(usize, Placed<'a, N, D>),
    ) {
        let State { colliders, particles, .. } = self.state;
        let [a, b] = ends.map(|end| end.map(math::saturate));
        let region = Aabb {
            min: array::from_fn(|axis| lesser(a[axis], b[axis])),
            max: array::from_fn(|axis| greater(a[axis], b[axis])),
        };
        let mut visit_row = |row: usize| {
            let filter = colliders.pair_filters[row].filter;
            if filter.can_pair(self.trajectories.particle_filter, Purpose::Contacts)
                && particles.passes_filter(self.particle, filter.layers, filter.mask)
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

    pub(super) fn placed(&self, row: usize) -> Placed<'a, N, D> {
        let State { bodies, colliders, .. } = self.state;
        Placed::new(
            &colliders.shapes[row].shape,
            bodies.pose(colliders.owners[row]).then(colliders.shapes[row].offset),
        )
    }
}

/// Both directions along each axis.
pub(super) fn axis_directions<const N: usize>() -> impl Iterator<Item = Point<N>> {
    (0..2 * N).map(|side| array::from_fn(|axis| [1.0, -1.0][side % 2] * f64::from(axis == side / 2)))
}
