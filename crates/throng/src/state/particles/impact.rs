//! The impacts of particles on solids, and keeping their number bounded.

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
    /// A step keeps this many impacts of one particle on one collider. That is more than the bounces that
    /// anybody could see, but a particle that is being crushed strikes both sides in every iteration.
    const MAX_OF_A_PAIR: usize = 16;

    /// Orders the impacts of each particle from the earliest.
    pub fn in_time(&self) -> (u32, u32, u32, u32) {
        (self.slots[0], (self.time + 0.0).to_bits(), self.slots[1], !self.speed.to_bits())
    }

    /// Keeps the earliest `impacts` of each pair, and its first that has the `reported_speed`, in order of
    /// pair and then of time. Thinning a part of a list first does not change what is left of the whole.
    pub fn thin_out(impacts: &mut Vec<Self>, reported_speed: Option<f32>) {
        impacts.retain(|impact| (impact.point.length() + impact.normal.length() + impact.speed).is_finite());
        impacts.sort_unstable_by_key(|impact| (impact.slots, impact.in_time()));
        let (mut pair, mut count, mut has_report) = ([NONE; 2], 0, false);
        impacts.retain(|impact| {
            if impact.slots != pair {
                (pair, count, has_report) = (impact.slots, 0, false);
            }
            let is_report = !has_report && reported_speed.is_some_and(|speed| impact.speed >= speed);
            (count, has_report) = (count + 1, has_report | is_report);
            count <= Self::MAX_OF_A_PAIR || is_report
        });
    }
}
