//! Finding the pairs of neighbours that are in different levels of the grid.
//!
//! The smaller particle searches the larger one's level, because the larger would have to search a great many
//! small cells. Each pair is then recorded for both particles.

use std::ops::Range;

use fearless_simd::{Simd, mask32x8, prelude::*, u32x8};
use throng_exec::{Buckets, LANES, List, Scratch, grow_to, set_lanes, vectorized};

use super::particle_search::{LevelSearch, MAX_BUFFER_LEN, SortedParticles, max_rank_difference};
use crate::{
    base::StepContext,
    math,
    particles::jobs::Partition,
    state::particles::{Level, MAX_RUNS, Particles},
};

/// Particles that search together lie in at most this many cells.
const MAX_SPAN: u32 = 8;

/// Testing one candidate against eight particles is quicker than testing one particle against a run, by this
/// factor.
const CANDIDATES_PER_RUN: usize = 3;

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
        let positions = search.sorted.positions(search.simd, first);
        let keys = search.level.keys(positions);
        let mut alone = search_together(&search, first..rows.end.min(first + LANES), keys, buffer, pairs);
        while alone != 0 {
            let lane = alone.trailing_zeros() as usize;
            let (row, key) = (first + lane, keys[lane]);
            alone &= alone - 1;
            // Only where two crowds meet on one spot does the limit on ranks apply, to keep the work linear.
            if is_crowded {
                let own_key = own_level.keys(positions)[lane];
                let company = search.sorted.grid.rows_of_cells(own_level, own_key..own_key + 1).len();
                if company <= max_rank_difference(own_level) {
                    search.for_each_neighbour(row, key, |other| pairs.push([row as u32, other]));
                    continue;
                }
            }
            let count = search.find_neighbours(row, key, buffer).count;
            pairs.extend(buffer[..count].iter().map(|&other| [row as u32, other]));
        }
    }
}

/// Does the same for up to eight `rows`, whose cells in that level are `keys`. Consecutive small particles
/// often lie in a few large cells along x, and can then be tested together against each candidate.
///
/// Returns a bit for each of the rows that is left to search alone.
#[inline(always)]
fn search_together<S: Simd, const N: usize>(
    search: &LevelSearch<'_, S, N, false>,
    rows: Range<usize>,
    keys: u32x8<S>,
    buffer: &mut [u32],
    pairs: &mut Vec<[u32; 2]>,
) -> u8 {
    let (simd, level) = (search.simd, &search.level);
    let span = MAX_SPAN.min(level.max_run_width - 2);
    let (mut left, mut alone) = (u8::MAX >> (LANES - rows.len()), 0);
    'groups: while left != 0 {
        let first_key = keys[left.trailing_zeros() as usize];
        let group = left & (keys - first_key).simd_lt(span).to_bitmask() as u8;
        let in_group = mask32x8::from_bitmask(simd, group.into()).select(keys, u32x8::splat(simd, first_key));
        let width = (in_group.to_array().into_iter().fold(0, u32::max) - first_key) as usize + 3;
        left &= !group;

        let mut runs = [[0_u32; 2]; MAX_RUNS];
        let mut candidates = 0;
        for run in 0..Level::<N>::RUNS {
            let cell = (first_key.wrapping_add(search.run_offsets[run]) & level.key_mask) as usize;
            let Some(&end) = search.cell_starts.get(cell + width) else {
                alone |= group;
                continue 'groups;
            };
            runs[run] = [search.cell_starts[cell], end];
            candidates += (end - runs[run][0]) as usize;
        }
        if candidates > CANDIDATES_PER_RUN * Level::<N>::RUNS * group.count_ones() as usize {
            alone |= group;
        } else if candidates > 0 {
            test_runs(search, (rows.start, group), &runs[..Level::<N>::RUNS], buffer, pairs);
        }
    }
    alone
}

/// Tests some `lanes` of the eight rows from `first` against each row in the `runs`.
#[inline(always)]
fn test_runs<S: Simd, const N: usize>(
    &LevelSearch { simd, ref sorted, .. }: &LevelSearch<'_, S, N, false>,
    (first, lanes): (usize, u8),
    runs: &[[u32; 2]],
    buffer: &mut [u32],
    pairs: &mut Vec<[u32; 2]>,
) {
    let Particles { contact_radii, layers, masks, .. } = sorted.particles;
    let (positions, reach) = (sorted.positions(simd, first), contact_radii.load(simd, first) + sorted.skin);
    let (own_layers, own_masks) = (layers.load(simd, first), masks.load(simd, first));
    // The levels may collide, so one filter for all lets every pair through.
    let has_filters = layers.uniform().is_none() || masks.uniform().is_none();
    const { assert!((CANDIDATES_PER_RUN * MAX_RUNS * LANES + 1) * LANES <= MAX_BUFFER_LEN / 2) };
    let (smaller, larger) = buffer.split_at_mut(buffer.len() / 2);
    let mut count = 0;
    for &[start, end] in runs {
        for other in start as usize..end as usize {
            let mut offset = positions;
            for axis in 0..N {
                offset[axis] -= sorted.coordinates[axis][other];
            }
            let cutoff = reach + contact_radii.get(other);
            let mut is_neighbour = math::dot(offset, offset).simd_lt(cutoff * cutoff);
            if has_filters {
                is_neighbour &= !((own_masks & layers.get(other)).simd_eq(0)
                    | (own_layers & masks.get(other)).simd_eq(0));
            }
            let hits = is_neighbour.to_bitmask() as u8 & lanes;
            (set_lanes(simd, hits) + first as u32).store_slice(&mut smaller[count..count + LANES]);
            u32x8::splat(simd, other as u32).store_slice(&mut larger[count..count + LANES]);
            count += hits.count_ones() as usize;
        }
    }
    pairs.extend(smaller[..count].iter().zip(&larger[..count]).map(|(&row, &other)| [row, other]));
}
