//! Finding the pairs of neighbours that are in different levels of the grid.
//!
//! The smaller particle searches the larger one's level, because the larger would have to search a great many
//! small cells. Each pair is then recorded for both particles.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*};
use throng_exec::{Buckets, LANES, List, Scratch, grow_to, vectorized};

use super::particle_search::{LevelSearch, MAX_BUFFER_LEN, SortedParticles, max_rank_difference};
use crate::{base::StepContext, particles::jobs::Partition, state::particles::Level};

#[derive(Default)]
pub(super) struct CrossLevelPairs {
    /// The pairs that each job found: the smaller particle's row, and then the larger's.
    job_pairs: Vec<List<[u32; 2]>>,
    /// Every pair in both orders, grouped by its first row.
    grouped: Scratch<[u32; 2]>,
    /// The range of `grouped` for each row.
    ranges: Buckets,
    /// Whether there can be no such pairs. The other fields are then stale.
    is_empty: bool,
}

impl CrossLevelPairs {
    pub fn find<const N: usize>(
        &mut self,
        StepContext { workers, simd, .. }: StepContext,
        sorted: &SortedParticles<'_, N>,
    ) {
        let levels = sorted.grid.levels.as_slice();
        self.is_empty = levels.len() == 1 || !sorted.may_collide();
        if self.is_empty {
            return;
        }
        let partition = Partition::new(sorted.particles.active_len);
        let job_pairs = grow_to(&mut self.job_pairs, partition.jobs().len());
        workers.each(partition.jobs().zip(job_pairs.iter_mut()), |(job, pairs)| {
            pairs.clear();
            let mut buffer = [0; MAX_BUFFER_LEN];
            let mut level_start = 0_usize;
            for (index, level) in levels.iter().enumerate() {
                let rows = level_start.max(job.start)..job.end.min(level_start + level.count);
                level_start += level.count;
                if rows.is_empty() {
                    continue;
                }
                for coarser in levels[..index].iter().filter(|coarser| coarser.may_collide(level)) {
                    vectorized!(simd, simd => {
                        let search = LevelSearch::new(simd, sorted, coarser);
                        search_level(search, (level, rows.clone()), &mut buffer, pairs);
                    });
                }
            }
        });
        let total: usize = job_pairs.iter().map(|pairs| pairs.len()).sum();
        // Pairs pass from job to job as the particles move, so every job keeps capacity for the average.
        let average = total / job_pairs.len();
        job_pairs.iter_mut().for_each(|pairs| pairs.reserve_for(average.max(pairs.len())));

        let both_orders =
            job_pairs.iter().flat_map(|pairs| pairs.iter()).flat_map(|&[a, b]| [[a, b], [b, a]]);
        let grouped = self.grouped.room(2 * total);
        self.ranges.group(partition.len.next_power_of_two(), both_orders, |[row, _]| row as usize, grouped);
    }

    /// Whether any of the `rows` is in a pair.
    #[inline(always)]
    pub fn involves(&self, rows: Range<usize>) -> bool {
        !self.is_empty && !self.ranges.span(rows.start, rows.end - 1).is_empty()
    }

    /// The pairs whose first row is `row`.
    #[inline(always)]
    pub fn of(&self, row: usize) -> &[[u32; 2]] {
        if self.is_empty { &[] } else { &self.grouped[self.ranges.range(row)] }
    }
}

/// Adds a pair for each neighbour that the `rows` have in the level of `search`, which is not their own.
#[inline(always)]
fn search_level<S: Simd, const N: usize>(
    search: LevelSearch<'_, S, N, false>,
    (own_level, rows): (&Level<N>, Range<usize>),
    buffer: &mut [u32],
    pairs: &mut Vec<[u32; 2]>,
) {
    let is_crowded = search.level.max_occupancy as usize > max_rank_difference(&search.level);
    for first in rows.clone().step_by(LANES) {
        let own_keys = own_level.keys(search.sorted.positions(search.simd, first)).to_array();
        for ((row, key), own_key) in (first..rows.end).zip(search.keys(first)).zip(own_keys) {
            // Only where two crowds meet on one spot does the limit on ranks apply, to keep the work linear.
            let company = search.sorted.grid.rows_of_cells(own_level, own_key..own_key + 1).len();
            if is_crowded && company <= max_rank_difference(own_level) {
                search.for_each_neighbour(row, key, |other| pairs.push([row as u32, other]));
                continue;
            }
            let count = search.find_neighbours(row, key, buffer).count;
            pairs.extend(buffer[..count].iter().map(|&other| [row as u32, other]));
        }
    }
}
