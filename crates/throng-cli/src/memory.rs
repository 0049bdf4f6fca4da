//! Ending with an error, and not an abort or a kill, when a job needs more memory than the process can get.

use std::{process, sync::Once};

use anyhow::{Result, ensure};
use throng_lab::{
    Shortage,
    text::{bytes, grouped},
};

use crate::HEAP;

/// How many things are built to learn what each takes.
const SAMPLE: usize = 10_000;

/// Smaller jobs run out of memory soon enough by themselves.
const LEAST_TO_CHECK: usize = 50 * SAMPLE;

/// What the allocator calls, so it must not allocate. Drafts have no names, so nothing is left to remove.
pub fn end(Shortage { live_bytes, wanted_bytes }: Shortage) -> ! {
    static SAID: Once = Once::new();
    SAID.call_once(|| {
        eprintln!(
            "error: out of memory: this process holds {} MB and cannot get {} MB more; \
             try a smaller count or file, or allow it more memory",
            live_bytes / 1_000_000,
            wanted_bytes.div_ceil(1_000_000)
        );
    });
    process::exit(1)
}

/// Linux grants memory that it does not have, and kills the process that uses it. Other systems refuse a
/// request or swap.
#[cfg(target_os = "linux")]
pub fn set_limit() {
    use rustix::process::{Resource, getrlimit};
    use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

    let mut system = System::new();
    let own = Pid::from_u32(process::id());
    system.refresh_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, ProcessRefreshKind::nothing());
    // Without /proc there are no figures, and without the total the cgroups cannot be asked for.
    let is_known = system.total_memory() > 0;
    let machine = is_known.then(|| system.available_memory() + system.free_swap());
    let group = is_known.then(|| system.process(own)?.cgroup_limits().or_else(|| system.cgroup_limits()));
    // A group's own figure for free memory counts its file cache as used.
    let group = group.flatten().map(|group| group.total_memory.saturating_sub(group.rss) + group.free_swap);
    let caps = [Resource::As, Resource::Data].map(|resource| getrlimit(resource).current);
    if let Some(least) = caps.into_iter().chain([machine, group]).flatten().min() {
        HEAP.set_limit(least.try_into().unwrap_or(usize::MAX));
    }
}

#[cfg(not(target_os = "linux"))]
pub fn set_limit() {}

/// Refuses at once a count that is sure not to fit, by what `build` takes for a small one.
pub fn check_count<T>(count: usize, build: impl FnOnce(usize) -> T) -> Result<()> {
    let Some(room) = HEAP.room().filter(|_| count >= LEAST_TO_CHECK) else { return Ok(()) };
    // Up to half of a growing buffer is spare.
    let least = (HEAP.measure(|| build(SAMPLE)).1.peak_bytes / 2).saturating_mul(count / SAMPLE);
    ensure!(
        least <= room,
        "out of memory: a count of {} needs more than {}, and this process can get {}",
        grouped(count),
        bytes(least),
        bytes(room)
    );
    Ok(())
}
