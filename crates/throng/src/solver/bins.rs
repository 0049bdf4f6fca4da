//! Sorting constraints by their node of the k-d tree, in parallel.
//!
//! Each job sorts its own run of the constraints. A node's constraints are then one piece of each run.

use throng_exec::{Buckets, Scratch, Workers, grow_to};

const CONSTRAINTS_PER_JOB: usize = 512;

/// A constraint on its way to a node.
pub(super) trait Binned: Copy + Default + Send + Sync {
    fn node(&self) -> usize;
    /// Until the constraint has been given its place, these are the bits of two `BodyRef`s.
    fn bodies_mut(&mut self) -> &mut [u32; 2];
}

#[derive(Default)]
pub(super) struct Bins<T> {
    items: Scratch<T>,
    /// Where each node's piece is in each job's run. Only the first `job_count` are in use.
    pieces: Vec<Buckets>,
    job_count: usize,
    /// For each worker, room for a run before it is sorted.
    scratches: Vec<Scratch<T>>,
}

impl<T: Binned> Bins<T> {
    /// `make` is given each of the `sources` and its index, and returns its item and whether to keep that. In
    /// a crowd that is as good as random, so this does not branch on it. Without a `node_count`, all items
    /// are the root's.
    #[inline(always)]
    pub fn fill<C: Sync>(
        &mut self,
        workers: Workers,
        sources: &[C],
        node_count: Option<usize>,
        make: impl Fn(u32, &C) -> (T, bool) + Sync,
    ) {
        self.job_count = sources.len().div_ceil(CONSTRAINTS_PER_JOB);
        if self.job_count == 0 {
            return;
        }
        let scratches = grow_to(&mut self.scratches, workers.size());
        scratches.iter_mut().for_each(|scratch| _ = scratch.room(sources.len().min(CONSTRAINTS_PER_JOB)));
        self.items.room(sources.len());
        let runs = self.items.chunks_mut(CONSTRAINTS_PER_JOB);
        let pieces = grow_to(&mut self.pieces, runs.len());
        pieces.iter_mut().for_each(|pieces| pieces.reserve(node_count.unwrap_or(2)));
        let jobs = sources.chunks(CONSTRAINTS_PER_JOB).zip(runs).zip(pieces).enumerate();
        workers.each_with(scratches, jobs, |made, (job, ((sources, run), pieces))| {
            let (items, mut len) = (if node_count.is_some() { &mut made[..] } else { &mut *run }, 0);
            for (index, source) in ((job * CONSTRAINTS_PER_JOB) as u32..).zip(sources) {
                let is_kept: bool;
                (items[len], is_kept) = make(index, source);
                len += usize::from(is_kept);
            }
            match node_count {
                Some(count) => {
                    pieces.group_slice(count, &made[..len], |item| item.node(), |_, item| item, run)
                }
                None => pieces.all_in(1, len),
            }
        });
    }

    /// The pieces of a node, in the order of the sources.
    #[inline]
    pub fn of(&self, node: usize) -> impl Iterator<Item = &[T]> + Clone {
        let runs = self.items.chunks(CONSTRAINTS_PER_JOB).zip(&self.pieces[..self.job_count]);
        runs.map(move |(run, pieces)| &run[pieces.range(node)])
    }
}
