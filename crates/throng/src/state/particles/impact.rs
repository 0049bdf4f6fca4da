//! The impacts of particles on solids, and keeping their number bounded.

use std::mem;

use crate::{base::Floats, state::NONE};

/// A particle that struck a solid.
#[derive(Clone, Copy)]
pub(crate) struct Impact<const N: usize> {
    /// The particle's slot, and the collider's.
    pub slots: [u32; 2],
    /// Seconds from the start of the step.
    pub time: f32,
    pub point: [f32; N],
    /// The normal points out of the collider.
    pub normal: [f32; N],
    /// The speed of approach along the normal.
    pub speed: f32,
}

impl<const N: usize> Impact<N> {
    /// A particle that is being crushed strikes both sides in every iteration. So beyond this many impacts on
    /// one collider, a step keeps only the first in each of its slices, which still trace the whole path.
    const ALL_KEPT: usize = 8;
    const SLICES: f32 = 32.0;

    /// Orders the impacts of each particle from the earliest.
    pub fn in_time(&self) -> (u32, u32, u32, u32) {
        (self.slots[0], (self.time + 0.0).to_bits(), self.slots[1], !self.speed.to_bits())
    }

    /// Thins out the `impacts` of a step of `dt` seconds, and leaves them in order of pair and then of time.
    /// Each pair keeps its first that has the `reported_speed`. Thinning a part of a list first does not
    /// change what is left of the whole.
    pub fn thin_out(impacts: &mut Vec<Self>, dt: f32, reported_speed: Option<f32>) {
        impacts.retain(|impact| (impact.point.length() + impact.normal.length() + impact.speed).is_finite());
        impacts.sort_unstable_by_key(|impact| (impact.slots, impact.in_time()));
        let (mut pair, mut count, mut has_report, mut last_slice) = ([NONE; 2], 0, false, 0);
        impacts.retain(|impact| {
            if impact.slots != pair {
                (pair, count, has_report) = (impact.slots, 0, false);
            }
            let is_report = !has_report && reported_speed.is_some_and(|speed| impact.speed >= speed);
            (count, has_report) = (count + 1, has_report | is_report);
            let slice = (impact.time / dt * Self::SLICES) as u32;
            mem::replace(&mut last_slice, slice) != slice || count <= Self::ALL_KEPT || is_report
        });
    }
}
