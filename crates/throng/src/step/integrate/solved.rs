//! The solver's results, on their way back into the bodies' lanes.

use std::ops::Range;

use throng_exec::LANES;

use crate::{dimension::Dimension, lanes::Lanes};

/// What the solver made of a body's step.
pub(crate) struct Solved<const N: usize, D: Dimension<N>> {
    /// Of the centre of mass.
    pub travel: [f32; N],
    pub mean_spin: D::Spin,
    /// At the end.
    pub velocity: [f32; N],
    pub spin: D::Spin,
    /// Whether contacts are pushing on it.
    pub is_held: bool,
}

/// The same for the lanes of a pack that have a bit in `lanes`.
pub(super) struct SolvedPack<const N: usize, D: Dimension<N>> {
    pub lanes: u64,
    pub held: u64,
    pub travel: Lanes<[f32; N]>,
    pub mean_spin: Lanes<D::Spin>,
    pub velocity: Lanes<[f32; N]>,
    pub spin: Lanes<D::Spin>,
}

impl<const N: usize, D: Dimension<N>> SolvedPack<N, D> {
    pub const NONE: Self = Self {
        lanes: 0,
        held: 0,
        travel: Lanes::ZERO,
        mean_spin: Lanes::ZERO,
        velocity: Lanes::ZERO,
        spin: Lanes::ZERO,
    };

    #[inline(always)]
    pub fn fill(&mut self, rows: Range<usize>, solved: impl Fn(usize) -> Option<Solved<N, D>>) {
        (self.lanes, self.held) = (0, 0);
        for row in rows {
            let (Some(body), lane) = (solved(row), row % LANES) else { continue };
            self.lanes |= 1 << lane;
            self.held |= u64::from(body.is_held) << lane;
            self.travel.set(lane, body.travel);
            self.mean_spin.set(lane, body.mean_spin);
            self.velocity.set(lane, body.velocity);
            self.spin.set(lane, body.spin);
        }
    }
}
