//! Storing and filling the neighbour lists.
//!
//! The lists of a block's eight particles are interleaved. The block's first *entry* holds the first
//! neighbour of each particle, its second entry holds the second neighbour of each, and so on. Lists that are
//! shorter than the block's longest are padded with the [`sentinel`](records::sentinel).

use std::ops::Range;

use fearless_simd::{Simd, prelude::*, u32x8};
use throng_exec::{Gather, GatherList, LANES, Scratch, grow_to, vectorized};

use super::{
    block_search::BlockNeighbours,
    cross_level::CrossLevelPairs,
    particle_search::{LevelSearch, SearchResult, SortedParticles, buffer_len},
};
use crate::{
    base::StepContext,
    particles::{
        jobs::{Job, Partition},
        records::{self, Record},
    },
    state::particles::{WATER, padded_len},
};

/// The entries to reserve for each block, in 2D and in 3D: as many as a dense pile of equal balls needs.
const UNIFORM_ENTRIES: [usize; 2] = [10, 13];

/// The entries to reserve when the radii differ. The largest particle of a block then has more neighbours.
const MIXED_ENTRIES: [usize; 2] = [13, 17];

/// The entries to reserve for water.
const WATER_ENTRIES: [usize; 2] = [26, 72];

/// The neighbour lists of all particles.
#[derive(Default)]
pub(in crate::particles) struct NeighbourLists {
    pub job_lists: Vec<JobLists>,
    /// Whether the filters may let any two particles collide.
    pub may_collide: bool,
    cross_level: CrossLevelPairs,
    /// For each worker thread, a buffer for the lists of one block before they are interleaved.
    scratches: Vec<Scratch<u32>>,
}

/// The neighbour lists of one job's particles. The alignment prevents false sharing.
#[derive(Default)]
#[repr(align(128))]
pub(in crate::particles) struct JobLists {
    entries: GatherList,
    /// The index of each block's first entry, followed by the total number of entries.
    block_starts: Vec<u32>,
    /// Whether one of the job's particles may be at exactly the same position as another in its level.
    pub has_coincident: bool,
}

/// One job's lists, and the records that they index.
#[derive(Clone, Copy)]
pub(in crate::particles) struct NeighbourRecords<'a> {
    entries: Gather<'a>,
    block_starts: &'a [u32],
}

impl<'a> NeighbourRecords<'a> {
    /// The records of the neighbours of one of the job's blocks, one entry at a time.
    #[inline(always)]
    pub fn of(self, block: usize) -> impl Iterator<Item = [&'a Record; LANES]> {
        self.entries.follow(entry_range(self.block_starts, block))
    }
}

#[inline(always)]
fn entry_range(block_starts: &[u32], block: usize) -> Range<usize> {
    block_starts[block] as usize..block_starts[block + 1] as usize
}

impl NeighbourLists {
    pub(super) fn rebuild<const N: usize>(&mut self, context: StepContext, sorted: &SortedParticles<'_, N>) {
        self.cross_level.find(context, sorted);
        let cross_level = &self.cross_level;
        let partition = Partition::new(sorted.particles.active_len);
        let sentinel_row = padded_len(partition.len) as u32 - 1;
        let may_collide = sorted.may_collide();
        self.may_collide = may_collide;
        let entries_per_block = if sorted.particles.kinds.uniform() == Some(WATER) {
            WATER_ENTRIES
        } else if sorted.particles.contact_radii.uniform().is_some() {
            UNIFORM_ENTRIES
        } else {
            MIXED_ENTRIES
        };
        let job_lists = grow_to(&mut self.job_lists, partition.jobs().len());
        let scratches = grow_to(&mut self.scratches, context.workers.size());
        let longest = sorted.grid.levels.iter().map(buffer_len).max().unwrap_or(0);
        scratches.iter_mut().for_each(|scratch| _ = scratch.room(longest + longest / 8));
        context.workers.each_with(scratches, partition.jobs().zip(job_lists), |scratch, (job, lists)| {
            lists.block_starts.clear();
            lists.block_starts.reserve_exact(partition.blocks_per_job + 1);
            lists.block_starts.push(0);
            let capacity = if may_collide { job.blocks().len() * entries_per_block[N - 2] } else { 0 };
            lists.entries.reset(sentinel_row, capacity);
            lists.has_coincident = false;
            if !may_collide {
                lists.block_starts.resize(partition.blocks_per_job + 1, 0);
            } else if sorted.is_uniform() {
                vectorized!(context.simd, simd => {
                    lists.fill::<_, N, true>(simd, job, sorted, cross_level, scratch);
                });
            } else {
                vectorized!(context.simd, simd => {
                    lists.fill::<_, N, false>(simd, job, sorted, cross_level, scratch);
                });
            }
        });
    }
}

impl JobLists {
    /// The lists, as they lead to the neighbours' `records`.
    #[inline(always)]
    pub fn over<'a>(&'a self, records: &'a [Record]) -> NeighbourRecords<'a> {
        NeighbourRecords { entries: self.entries.over(records), block_starts: &self.block_starts }
    }

    /// The rows of one particle's neighbours, followed by any padding. `particle` counts from the job's
    /// start.
    pub fn neighbours_of(&self, particle: usize) -> impl Iterator<Item = usize> {
        self.entries.lane(entry_range(&self.block_starts, particle / LANES), particle % LANES)
    }

    /// Lists the neighbours of all the job's particles. `UNIFORM` is [`SortedParticles::is_uniform`].
    #[inline(always)]
    fn fill<S: Simd, const N: usize, const UNIFORM: bool>(
        &mut self,
        simd: S,
        job: Job,
        sorted: &SortedParticles<'_, N>,
        cross_level: &CrossLevelPairs,
        scratch: &mut Scratch<u32>,
    ) {
        // The rows are sorted by level, so the search moves on to the next level at `level_end`.
        let mut levels = sorted.grid.levels.iter();
        let mut search =
            LevelSearch::<S, N, UNIFORM>::new(simd, sorted, levels.next().expect("there are particles"));
        let mut level_end = search.level.count;
        let has_one_filter =
            sorted.particles.layers.uniform().zip(sorted.particles.masks.uniform()).is_some();
        for first in (job.start..job.end).step_by(LANES) {
            let positions = sorted.positions(simd, first);
            let keys = sorted
                .grid
                .keys(sorted.particles, &sorted.particles.contact_radii, first, positions)
                .to_array();

            // The fast path takes a full block in one level, with no filters to test and no cross-level
            // pairs.
            let is_simple = first + LANES <= job.end.min(level_end)
                && (UNIFORM
                    || has_one_filter
                        && !search.level.ignores_own_kind()
                        && !cross_level.involves(first..first + LANES));
            if is_simple && let Some(neighbours) = BlockNeighbours::find(&search, first, keys) {
                self.has_coincident |= neighbours.has_coincident;
                neighbours.append_to::<N>(&mut self.entries);
                self.block_starts.push(self.entries.count() as u32);
                continue;
            }

            // The general path writes the lists to `scratch`, one particle after another.
            let mut starts = [0_u32; LANES];
            let mut counts = [0_u32; LANES];
            let mut total = 0;
            for lane in 0..LANES.min(job.end - first) {
                let row = first + lane;
                let start = total;
                if !UNIFORM {
                    while row >= level_end {
                        search =
                            LevelSearch::new(simd, sorted, levels.next().expect("every row is in a level"));
                        level_end += search.level.count;
                    }
                    let pairs = cross_level.of(row);
                    let list = &mut scratch.room(total + pairs.len())[total..];
                    list.iter_mut().zip(pairs).for_each(|(neighbour, pair)| *neighbour = pair[1]);
                    total += pairs.len();
                }
                let buffer = &mut scratch.room(total + buffer_len(&search.level))[total..];
                let SearchResult { count, has_coincident } =
                    if UNIFORM || search.level.may_collide(&search.level) {
                        search.find_neighbours(row, keys[lane] - search.level.first_cell, buffer)
                    } else {
                        SearchResult::EMPTY
                    };
                total += count;
                self.has_coincident |= has_coincident;
                starts[lane] = start as u32;
                counts[lane] = (total - start) as u32;
            }
            self.append_interleaved(simd, starts, counts, scratch.room(2 * total + LANES));
        }
    }

    /// Interleaves the eight lists of a block, four entries at a time. The list of each lane is at
    /// `starts[lane]` in `lists`, which must be long enough to read the longest count from any start.
    #[inline(always)]
    fn append_interleaved<S: Simd>(
        &mut self,
        simd: S,
        starts: [u32; LANES],
        counts: [u32; LANES],
        lists: &[u32],
    ) {
        let longest = counts.into_iter().fold(0, u32::max) as usize;
        let counts = u32x8::load_array(simd, counts).cast_signed();
        for first_entry in (0..longest).step_by(4) {
            let lists = &lists[first_entry..];
            let mut fours = [[0.0_f32; 4]; LANES];
            for lane in 0..LANES {
                let start = starts[lane] as usize;
                fours[lane] = lists[start..start + 4].as_array().expect("there are four").map(f32::from_bits);
            }
            let neighbours = records::transposed(simd, fours.each_ref());
            let mut entries = [u32x8::splat(simd, 0); 4];
            for entry in 0..4 {
                // A lane whose list has ended gets all bits set, which `push` clamps to the sentinel's row.
                let has_ended = counts.simd_lt((first_entry + entry + 1) as i32);
                entries[entry] = neighbours[entry].to_bits() | has_ended.to_vector().cast_unsigned();
            }
            self.entries.push(entries, (longest - first_entry).min(4));
        }
        self.block_starts.push(self.entries.count() as u32);
    }
}
