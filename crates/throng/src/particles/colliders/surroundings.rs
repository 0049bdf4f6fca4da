//! The solids around one particle, for the rare cases that test exact shapes one at a time. The bodies are
//! taken to be where they end the step.

use std::{array, ops::ControlFlow};

use throng_exec::{greater, lesser};
use throng_pairs::Aabb;

use crate::{
    geometry::{Convex, Placed, Sight},
    math::{self, bounds::expanded, vector64::Point},
    narrow::ManifoldKernels,
    particles::coupling::Trajectories,
    state::{Purpose, State},
};

/// A way is passable if it is this many radii wide on each side.
const PASSAGE_RADIUS: f64 = 0.5;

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

    /// Whether no solid, other than the `ignored` row, is within so many `radii` of a place.
    pub(super) fn is_clear(&self, at: Point<N>, radii: f64, ignored: Option<usize>) -> bool {
        let radius = radii * f64::from(self.state.particles.radii.get(self.particle));
        let ball = Placed::<N, D>::Convex(D::Hull::ball(at, radius));
        let mut is_clear = true;
        self.for_each_solid([at; 2], radius, |row, solid| {
            is_clear = is_clear && (Some(row) == ignored || !ball.overlaps(&solid));
        });
        is_clear
    }

    /// Visits the rows and the shapes of the solids that may be within `margin` of the box between two
    /// points.
    pub(super) fn for_each_solid(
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

    pub(super) fn placed(&self, row: usize) -> Placed<'a, N, D> {
        let State { bodies, colliders, .. } = self.state;
        Placed::new(
            &colliders.shapes[row].shape,
            bodies.pose(colliders.owners[row]).then(colliders.shapes[row].offset),
        )
    }
}
