//! Waking that spreads between bodies and particles. The two kinds of island keep no record of each other, so
//! whatever wakes also wakes the sleepers of the other kind that are near it.

use std::ops::ControlFlow;

use throng_exec::ieee;
use throng_pairs::Aabb;

use super::{ColliderProxy, Filter, SolverSet, State};
use crate::{geometry::Geometry, math::bounds::expanded};

/// What has still to be woken. It is empty between calls.
#[derive(Default)]
pub(super) struct Disturbances<const N: usize> {
    /// The slots of sleeping particles.
    particles: Vec<u32>,
    /// The boxes of islands of particles that have woken.
    islands: Vec<Aabb<N>>,
    /// The slots of sleeping bodies.
    bodies: Vec<u32>,
}

impl<const N: usize, D: Geometry<N>> State<N, D> {
    /// The box in which particles count as touching a solid that has these `bounds`.
    pub fn touching_region(&self, bounds: Aabb<N>) -> Aabb<N> {
        expanded(bounds, 2.0 * self.tolerances.speculative_distance)
    }

    /// Wakes the island of a particle, and the bodies that it touches. This moves the rows of bodies.
    pub fn wake_particle(&mut self, slot: u32) {
        if let Some(island) = self.particles.wake_island(slot) {
            self.wake_bodies_near(island);
        }
    }

    pub fn wake_all_particles(&mut self) {
        (self.particles.active_len..self.particles.len())
            .for_each(|row| self.wake_particle(self.particles.slots[row]));
        self.particles.wake_all();
    }

    /// Wakes the bodies that may touch an island of particles which has woken.
    pub fn wake_bodies_near(&mut self, island: Aabb<N>) {
        self.sleepers.disturbances.islands.push(island);
        self.spread_waking();
    }

    /// Notes the sleeping particles that touch a body which is about to wake.
    pub(super) fn disturb_particles_on(&mut self, body: u32) {
        let mut collider = self.bodies.pool[body].first_collider;
        if self.particles.sleeping_count == 0 {
            return;
        }
        for _ in 0..self.bodies.pool[body].collider_count {
            let row = self.colliders.pool.row(collider);
            self.disturb_particles_near(row, self.colliders.boxes[row]);
            collider = self.colliders.next(collider);
        }
    }

    /// Notes the sleeping particles that touch the part within `bounds` of the collider in a row, if that is
    /// a resting solid. A step sees to the moving ones.
    pub(super) fn disturb_particles_near(&mut self, row: usize, bounds: Aabb<N>) {
        if self.particles.sleeping_count == 0
            || !matches!(self.colliders.sets.of(row), SolverSet::Static | SolverSet::Sleeping)
            || !self.colliders.proxies[row].has(ColliderProxy::<N>::SOLID)
        {
            return;
        }
        let Filter { layers, mask, .. } = self.colliders.pair_filters[row].filter;
        ieee(|| {
            let region = self.touching_region(bounds);
            let (particles, found) = (&self.particles, &mut self.sleepers.disturbances.particles);
            particles.for_each_sleeper_in(region, |row| {
                found.extend(particles.passes_filter(row, layers, mask).then_some(particles.slots[row]));
            });
        });
    }

    /// Wakes all that has been disturbed, and all that this disturbs in turn.
    pub(super) fn spread_waking(&mut self) {
        loop {
            // The order of waking decides the bodies' rows, and that of a search depends on its history.
            let Disturbances { particles, islands, .. } = &mut self.sleepers.disturbances;
            particles.sort_unstable();
            islands.extend(particles.drain(..).filter_map(|slot| self.particles.wake_island(slot)));
            let Some(island) = islands.pop() else { return };

            let found = ieee(|| {
                let (region, colliders) = (self.touching_region(island), &self.colliders);
                colliders.tree.overlapping(&region, |slot| {
                    let row = colliders.pool.row(slot);
                    if colliders.sets.of(row) == SolverSet::Sleeping
                        && colliders.proxies[row].has(ColliderProxy::<N>::SOLID)
                    {
                        self.sleepers.disturbances.bodies.push(colliders.pool[slot].body);
                    }
                    ControlFlow::Continue(())
                })
            });
            found.expect("a grown box is valid");
            self.sleepers.disturbances.bodies.sort_unstable();
            while let Some(body) = self.sleepers.disturbances.bodies.pop() {
                self.wake_island(body);
            }
        }
    }
}
