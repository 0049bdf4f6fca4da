//! Makes a job that needs too much memory end with an error message, rather than abort or be killed.

use std::{process, sync::Once};

use anyhow::{Result, ensure};
use throng_lab::{
    AllocationFailure,
    text::{bytes, grouped},
};

use crate::HEAP;

/// How many bodies or boxes are built to estimate the memory that each takes.
const SAMPLE_COUNT: usize = 10_000;

/// Smaller counts are not checked in advance: if they do not fit, they soon run out of memory anyway.
const MIN_CHECKED_COUNT: usize = 50 * SAMPLE_COUNT;

/// The allocator's failure handler, which must not allocate. Drafts of output files have no names in the file
/// system, so nothing needs cleaning up.
pub fn exit_out_of_memory(AllocationFailure { live_bytes, wanted_bytes }: AllocationFailure) -> ! {
    static REPORTED: Once = Once::new();
    REPORTED.call_once(|| {
        eprintln!(
            "error: out of memory: this process holds {} MB and cannot get {} MB more; \
             try a smaller count or file, or allow it more memory",
            live_bytes / 1_000_000,
            wanted_bytes.div_ceil(1_000_000)
        );
    });
    process::exit(1)
}

/// Limits the heap to the least of the machine's available memory, the cgroup's, and the process's resource
/// limits.
///
/// Linux overcommits: it grants memory that it does not have, and kills the process that uses it. Other
/// systems refuse the request or swap, so they need no limit.
#[cfg(target_os = "linux")]
pub fn set_limit() {
    use rustix::process::{Resource, getrlimit};
    use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

    let mut system = System::new();
    let pid = Pid::from_u32(process::id());
    system.refresh_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, ProcessRefreshKind::nothing());
    // Without /proc there are no figures, and the cgroup limits cannot be queried unless the total is known.
    let is_known = system.total_memory() > 0;
    let machine = is_known.then(|| system.available_memory() + system.free_swap());
    let cgroup = is_known.then(|| system.process(pid)?.cgroup_limits().or_else(|| system.cgroup_limits()));
    // A cgroup's own figure for free memory counts its file cache as used, so subtract only its resident set.
    let cgroup =
        cgroup.flatten().map(|cgroup| cgroup.total_memory.saturating_sub(cgroup.rss) + cgroup.free_swap);
    let caps = [Resource::As, Resource::Data].map(|resource| getrlimit(resource).current);
    if let Some(min_bytes) = caps.into_iter().chain([machine, cgroup]).flatten().min() {
        HEAP.set_limit(min_bytes.try_into().unwrap_or(usize::MAX));
    }
}

#[cfg(not(target_os = "linux"))]
pub fn set_limit() {}

/// Fails at once if `count` bodies or boxes are sure not to fit in memory. The estimate is scaled up from
/// what `build` allocates for a small count.
pub fn check_count<T>(count: usize, build: impl FnOnce(usize) -> T) -> Result<()> {
    let Some(available_bytes) = HEAP.available_bytes().filter(|_| count >= MIN_CHECKED_COUNT) else {
        return Ok(());
    };
    // Up to half of a growing buffer is spare capacity, so half of the peak is a lower bound.
    let min_bytes =
        (HEAP.measure(|| build(SAMPLE_COUNT)).1.peak_bytes / 2).saturating_mul(count / SAMPLE_COUNT);
    ensure!(
        min_bytes <= available_bytes,
        "out of memory: a count of {} needs more than {}, and this process can get {}",
        grouped(count),
        bytes(min_bytes),
        bytes(available_bytes)
    );
    Ok(())
}
