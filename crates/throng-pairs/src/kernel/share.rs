//! Sharing a search among threads, so that its pairs keep one order.

use std::ops::Range;

use throng_exec::{List, Workers, at_least};

use super::hits::Budget;
use crate::{Pair, error::OverLimit};

/// More jobs than threads even out their finishing times.
const JOBS_PER_THREAD: usize = 8;

/// Has `work` append the pairs of the parts `0..part_count`, in that order however many threads there
/// are. A job that stops at the limit leaves that on record in its budget.
pub(crate) fn share<WorkerScratch: Send>(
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
    let outputs = at_least(outputs, job_count);
    workers.each_with(scratches, outputs.iter_mut().enumerate(), |scratch, (job, output)| {
        output.clear();
        let parts = part_count * job / job_count..part_count * (job + 1) / job_count;
        let _ = work(scratch, parts, output);
    });
    budget.check()?;
    // As boxes move, pairs shift from job to job; the largest share is far steadier than any one's.
    let largest = outputs.iter().map(|output| output.len()).fold(0, usize::max);
    let total: usize = outputs.iter().map(|output| output.len()).sum();
    for output in outputs.iter_mut() {
        output.plan_for(output.len().max(largest.min(2 * total / job_count)));
    }
    let known = pairs.len();
    pairs.resize(known + total, [0; 2]);
    let mut rest = &mut pairs[known..];
    let copies = outputs.iter().filter_map(|output| Some((rest.split_off_mut(..output.len())?, output)));
    workers.each(copies, |(place, output)| place.copy_from_slice(output));
    Ok(())
}
