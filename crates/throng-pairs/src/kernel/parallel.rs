//! Running a search on several threads, with the pairs in the same order as on one.

use std::ops::Range;

use throng_exec::{List, Workers, grow_to};

use super::hits::Budget;
use crate::{Pair, error::OverLimit};

/// With several jobs for each thread, the threads finish at nearly the same time.
const JOBS_PER_THREAD: usize = 8;

/// Calls `work` on ranges that cover `0..part_count`, and appends the pairs to `pairs` in order of part,
/// however many workers there are. `outputs` holds a buffer for each job.
pub(crate) fn search_in_parallel<WorkerScratch: Send>(
    workers: Workers,
    scratches: &mut [WorkerScratch],
    outputs: &mut Vec<List<Pair>>,
    part_count: usize,
    budget: &Budget,
    pairs: &mut Vec<Pair>,
    work: impl Fn(&mut WorkerScratch, Range<usize>, &mut Vec<Pair>) -> Result<(), OverLimit> + Sync,
) -> Result<(), OverLimit> {
    if workers.size() == 1 {
        return work(&mut scratches[0], 0..part_count, pairs);
    }
    let job_count = part_count.min(workers.size() * JOBS_PER_THREAD);
    let outputs = grow_to(outputs, job_count);
    workers.each_with(scratches, outputs.iter_mut().enumerate(), |scratch, (job, output)| {
        output.clear();
        let parts = part_count * job / job_count..part_count * (job + 1) / job_count;
        // A job that passes the limit has charged the budget, which is checked below.
        let _ = work(scratch, parts, output);
    });
    budget.check()?;
    // Pairs shift from job to job as boxes move. The largest output is far steadier than any one job's, so
    // every buffer is sized for it, up to twice the mean.
    let largest = outputs.iter().map(|output| output.len()).fold(0, usize::max);
    let total: usize = outputs.iter().map(|output| output.len()).sum();
    for output in outputs.iter_mut() {
        output.reserve_for(output.len().max(largest.min(2 * total / job_count)));
    }
    let start = pairs.len();
    pairs.resize(start + total, [0; 2]);
    let mut rest = &mut pairs[start..];
    let copies = outputs.iter().filter_map(|output| Some((rest.split_off_mut(..output.len())?, output)));
    workers.each(copies, |(destination, output)| destination.copy_from_slice(output));
    Ok(())
}
