//! Verlet neighbour lists (Verlet, 1967), built from a grid of cells.
//!
//! A particle's list holds every neighbour whose surface is less than a *skin* away from its own:
//! `|xᵢ − xⱼ| < rᵢ + rⱼ + skin`. So the lists hold every contact until some pair has approached by more than
//! the skin, and they are rebuilt only then.
//!
//! [`Workspace::rebuild_neighbours`] takes these steps:
//!
//! 1. [`skin`] chooses the skin.
//! 2. [`sort`] sorts the particles by their cell in the [`Grid`](crate::state::particles::Grid).
//! 3. [`cross_level`] finds the pairs whose particles are in different levels of the grid.
//! 4. [`lists`] fills the lists. It finds the pairs within a level by [`block_search`] where it can, and
//!    otherwise by [`particle_search`].

mod block_search;
mod cross_level;
mod lists;
mod particle_search;
mod skin;
mod sort;

use throng_exec::vectorized;
use throng_pairs::Aabb;

pub(super) use self::lists::{JobLists, NeighbourLists};
use self::{particle_search::SortedParticles, skin::choose_skin, sort::position_columns};
use super::{Workspace, jobs::Partition, records};
use crate::{base::StepContext, math::bounds::WideBounds, state::Particles};

/// The most rounds of shrinking overlapping particles in one step. Each round makes the cells smaller, so
/// that the next lists hold many times more of the pairs in a dense cluster.
const MAX_SHRINK_ROUNDS: usize = 4;

impl<const N: usize> Workspace<N> {
    /// Rebuilds the lists for the rest of the step, which is `substeps_left` sub-steps of `h` seconds, and
    /// returns their skin. The first rebuild of a step also shrinks particles that were placed inside others.
    pub fn rebuild_neighbours(
        &mut self,
        context: StepContext,
        particles: &mut Particles<N>,
        substeps_left: u32,
        h: f32,
        is_first_substep: bool,
    ) -> f32 {
        let mut skin = self.sort_and_list(context, particles, substeps_left, h, is_first_substep);
        if !is_first_substep {
            return skin;
        }
        for round in 1..=MAX_SHRINK_ROUNDS {
            let may_have_missed_pairs = self.shrink_overlapping(particles);
            if !may_have_missed_pairs || round == MAX_SHRINK_ROUNDS {
                break;
            }
            skin = self.sort_and_list(context, particles, substeps_left, h, true);
        }
        if particles.history.is_growing {
            self.write_records(context, particles);
        }
        skin
    }

    /// Sorts the particles and builds the lists once. Returns the skin.
    fn sort_and_list(
        &mut self,
        context: StepContext,
        particles: &mut Particles<N>,
        substeps_left: u32,
        h: f32,
        may_have_resized: bool,
    ) -> f32 {
        if may_have_resized || particles.history.is_growing {
            self.grid.assign_levels(particles, &particles.contact_radii, 0..particles.active_len);
        }
        let skin = choose_skin(&self.grid, particles, substeps_left, h);
        self.grid.lay_out(self.position_bounds(context, Partition::new(particles.active_len)), skin);
        self.sort_by_cell(context, particles);
        self.write_records(context, particles);
        let coordinates = position_columns(&self.displacements, particles.active_len);
        self.neighbours.rebuild(context, &SortedParticles { particles, grid: &self.grid, coordinates, skin });
        self.strays.reset(particles.active_len);
        if self.neighbours.may_collide { skin } else { f32::INFINITY }
    }

    /// The bounding box of the particles' centres.
    fn position_bounds(&self, context: StepContext, partition: Partition) -> Aabb<N> {
        vectorized!(context.simd, simd => {
            let mut bounds = WideBounds::empty(simd);
            for job in partition.jobs() {
                for (block, records) in job.blocks().zip(self.records[job.start..].as_chunks().0) {
                    bounds.add_points(job.live_lanes(simd, block), records::positions(simd, records));
                }
            }
            bounds.to_aabb()
        })
    }
}
