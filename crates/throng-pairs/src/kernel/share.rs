//! Sharing a search among threads, so that its pairs keep one order.

use std::ops::Range;

use throng_exec::{Crew, List, at_least};

use super::hits::Budget;
use crate::{Pair, error::OverLimit};

/// More jobs than threads even out their finishing times.
const JOBS_PER_THREAD: usize = 8;

/// Has `work` append the pairs of the parts `0..part_count`, in that order however many threads there
/// are. A job that stops at the limit leaves that on record in its budget.
pub(crate) fn share<Desk: Send>(
    crew: Crew,
    desks: &mut [Desk],
    outputs: &mut Vec<List<Pair>>,
    part_count: usize,
    budget: &Budget,
    pairs: &mut Vec<Pair>,
    work: impl Fn(&mut Desk, Range<usize>, &mut Vec<Pair>) -> Result<(), OverLimit> + Sync,
) -> Result<(), OverLimit> {
    if crew.size() == 1 {
        return work(&mut desks[0], 0..part_count, pairs);
    }
    let job_count: usize = part_count.min(crew.size() * JOBS_PER_THREAD);
    let outputs: &mut [List<Pair>] = at_least(outputs, job_count);
    crew.each_with(desks, outputs.iter_mut().enumerate(), |desk, (job, output)| {
        output.clear();
        let parts: Range<usize> = part_count * job / job_count..part_count * (job + 1) / job_count;
        let _: Result<(), OverLimit> = work(desk, parts, output);
    });
    budget.check()?;
    // As boxes move, pairs shift from job to job; the largest share is far steadier than any one's.
    let largest: usize = outputs.iter().map(|output| output.len()).fold(0, usize::max);
    let total: usize = outputs.iter().map(|output| output.len()).sum();
    for output in outputs.iter_mut() {
        output.plan_for(output.len().max(largest.min(2 * total / job_count)));
    }
    let known: usize = pairs.len();
    pairs.resize(known + total, [0; 2]);
    let mut rest: &mut [Pair] = &mut pairs[known..];
    let copies = outputs.iter().filter_map(|output| Some((rest.split_off_mut(..output.len())?, output)));
    crew.each(copies, |(place, output)| place.copy_from_slice(output));
    Ok(())
}
