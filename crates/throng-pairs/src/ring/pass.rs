//! One pass over one size class: placing, sorting and sweeping, shared among the workers.

use throng_exec::{List, Scratch, Workers, grow_to, vectorized};

use super::{
    all_pairs,
    band::Band,
    layout::Ring,
    place::{Chunk, UnsortedEntries},
    sweep,
};
use crate::{
    Pair,
    error::OverLimit,
    kernel::{
        BOXES_PER_WORKER, Context,
        hits::{Budget, Hits, Output, Recorder},
        parallel::search_in_parallel,
        set::{Ids, Set},
    },
};

/// The smallest size of a chunk, which is the job of placing a run of boxes.
const CHUNK_BOXES: usize = 4096;
/// A chunk also has at least this many boxes for each band of the ring.
const CHUNK_BOXES_PER_BAND: usize = 64;

/// An all-pairs pass is shared among the workers in blocks of this many boxes of the larger set.
const ALL_PAIRS_BLOCK: usize = 512;

/// The memory of a pass.
#[derive(Default)]
pub(super) struct Pass<const N: usize> {
    /// For each set, a pool of chunks and how many are in use.
    chunks: [(Vec<Chunk>, usize); 2],
    scratches: Vec<WorkerScratch<N>>,
    /// The pairs of each job, if there are several.
    outputs: Vec<List<Pair>>,
    /// The tags of the smaller set in an all-pairs pass.
    pub tags: Scratch<u32>,
}

/// One worker's memory. Any worker may get any job, so each worker's buffers are sized for the largest job.
#[derive(Default)]
#[repr(align(128))]
struct WorkerScratch<const N: usize> {
    unsorted: UnsortedEntries,
    bands: [Band<N>; 2],
    hits: Hits,
}

impl<const N: usize> Pass<N> {
    /// The indexes of the boxes that did not fit the ring in the last pass, in rising order. `side` is 0 for
    /// the first set and 1 for the second.
    pub fn oversize(&self, side: usize) -> impl Iterator<Item = usize> {
        let (pool, used) = &self.chunks[side];
        pool[..*used].iter().flat_map(|chunk| chunk.oversize.iter().map(|&index| index as usize))
    }

    /// Appends the pairs within one set or between two, among the boxes that fit `ring`.
    pub fn on_ring(
        &mut self,
        context: &Context,
        ring: &Ring<N>,
        sets: &[Set<'_, N>],
        pairs: &mut Vec<Pair>,
    ) -> Result<(), OverLimit> {
        let workers = context.workers.for_items(sets.iter().map(Set::len).sum(), BOXES_PER_WORKER);
        for (side, set) in sets.iter().enumerate() {
            self.place(context, workers, ring, side, *set);
        }
        let chunks = self.chunks.each_ref().map(|(pool, used)| &pool[..*used]);
        let max_duplicates = chunks[0].iter().map(|chunk| chunk.max_entries_per_box).max().unwrap_or(1);
        let budget = Budget::new(context.limit - pairs.len(), max_duplicates);
        let scratches = grow_to(&mut self.scratches, workers.size());
        for side in 0..sets.len() {
            let entries =
                |band: usize| -> usize { chunks[side].iter().map(|chunk| chunk.band(band).len()).sum() };
            let fullest = (0..ring.band_count()).map(entries).fold(0, usize::max);
            scratches.iter_mut().for_each(|scratch| scratch.bands[side].reserve(fullest));
        }
        search_in_parallel(
            workers,
            scratches,
            &mut self.outputs,
            ring.band_count(),
            &budget,
            pairs,
            |scratch, bands, pairs| {
                let [first_band, second_band] = &mut scratch.bands;
                vectorized!(context.simd, simd => {
                    let mut output = Output { hits: &mut scratch.hits, pairs, budget: &budget };
                    for band in bands {
                        let is_empty = |set: &&[Chunk]| set.iter().all(|chunk| chunk.band(band).is_empty());
                        if chunks[..sets.len()].iter().any(is_empty) {
                            continue;
                        }
                        let first = first_band.load(simd, ring, sets[0], chunks[0], band);
                        match sets.get(1) {
                            None => sweep::within(simd, &first, &mut output)?,
                            Some(&set) => {
                                let second = second_band.load(simd, ring, set, chunks[1], band);
                                sweep::between(simd, [&first, &second], &mut output)?;
                            }
                        }
                    }
                    Ok(())
                })
            },
        )
    }

    fn place(&mut self, context: &Context, workers: Workers, ring: &Ring<N>, side: usize, set: Set<'_, N>) {
        // The order of the pairs depends on this size, so the size must not depend on the threads.
        let size = CHUNK_BOXES.max(CHUNK_BOXES_PER_BAND * ring.band_count());
        let (pool, used) = &mut self.chunks[side];
        *used = set.len().div_ceil(size);
        let chunks = grow_to(pool, *used);
        let scratches = grow_to(&mut self.scratches, workers.size());
        let jobs = chunks.iter_mut().zip(set.boxes.chunks(size)).enumerate();
        workers.each_with(scratches, jobs, |scratch, (chunk_index, (chunk, boxes))| {
            let base = (chunk_index * size) as u32;
            vectorized!(context.simd, simd => chunk.place(simd, ring, boxes, base, &mut scratch.unsorted));
        });
        let boxes = size.min(set.len());
        let entries = chunks.iter().map(|chunk| chunk.entry_count).fold(boxes << (N - 1), usize::max);
        scratches.iter_mut().for_each(|scratch| scratch.unsorted.reserve(boxes, entries));
    }

    /// Appends the pairs within `few`, or between it and `many`, by testing them all.
    pub fn all_pairs(
        &mut self,
        context: &Context,
        few: Set<'_, N>,
        many: Option<Set<'_, N>>,
        pairs: &mut Vec<Pair>,
    ) -> Result<(), OverLimit> {
        let is_same_set = many.is_none();
        let many = many.unwrap_or(few);
        let workers = context.workers.for_items(many.len(), BOXES_PER_WORKER);
        let budget = Budget::new(context.limit - pairs.len(), 1);
        let tags = match few.ids {
            Ids::Listed(ids) => ids,
            Ids::From(first) => {
                let tags = self.tags.room(few.len());
                tags.iter_mut().enumerate().for_each(|(index, tag)| *tag = first + index as u32);
                tags
            }
        };
        let scratches = grow_to(&mut self.scratches, workers.size());
        let blocks = many.len().div_ceil(ALL_PAIRS_BLOCK);
        search_in_parallel(
            workers,
            scratches,
            &mut self.outputs,
            blocks,
            &budget,
            pairs,
            |scratch, blocks, pairs| {
                vectorized!(context.simd, simd => {
                    let mut output = Output { hits: &mut scratch.hits, pairs, budget: &budget };
                    let mut recorder = Recorder::new(&mut output, tags);
                    for block in blocks {
                        let part = block * ALL_PAIRS_BLOCK..many.len().min((block + 1) * ALL_PAIRS_BLOCK);
                        all_pairs::test_all(simd, (many, part), (few.boxes, is_same_set), &mut recorder)?;
                    }
                    Ok(())
                })
            },
        )
    }
}
