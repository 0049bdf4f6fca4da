//! Sorting the particles and listing their neighbours anew, with a skin that suits how fast they move.

use throng_exec::{lesser, vectorized};
use throng_pairs::Aabb;

use super::{Workspace, extent::Extent, jobs::Cut, records, scan::Crowd};
use crate::{base::StepContext, state::Particles};

/// The thickest skin, as a share of a diameter, in 2D and in 3D. Beyond it longer lists cost more than sorts.
const THICKEST: [f32; 2] = [0.6, 0.25];

/// A skin is this much thicker than it seems to need, in diameters: a pile at rest still has its slips.
const SPARE: f32 = 0.08;

/// Particles may speed up by this factor before a skin runs out early.
const CAUTION: f32 = 1.1;

/// Each round of shrinking newcomers lets the grid see many times more of a dense heap of them.
const SHRINKING_ROUNDS: usize = 4;

impl<const N: usize> Workspace<N> {
    /// The lists are wanted for so many `substeps` of `h` seconds. Returns their skin.
    pub fn regroup(
        &mut self,
        context: StepContext,
        particles: &mut Particles<N>,
        (substeps, h): (u32, f32),
        is_first: bool,
    ) -> f32 {
        let mut skin: f32 = self.list(context, particles, (substeps, h), is_first);
        for round in (1..=SHRINKING_ROUNDS).filter(|_| is_first) {
            let is_drastic: bool = self.shrink_newcomers(particles);
            if !is_drastic || round == SHRINKING_ROUNDS {
                break;
            }
            skin = self.list(context, particles, (substeps, h), true);
        }
        if is_first && particles.is_growing {
            self.publish(context, particles);
        }
        skin
    }

    fn list(
        &mut self,
        context: StepContext,
        particles: &mut Particles<N>,
        (substeps, h): (u32, f32),
        may_have_resized: bool,
    ) -> f32 {
        if may_have_resized || particles.is_growing {
            self.grid.classify(particles, &particles.sizes);
        }
        let skin: f32 = self.skin(particles, substeps, h);
        self.grid.lay_out(self.bounds(context, Cut::new(particles.len())), skin);
        self.sort(context, particles);
        self.publish(context, particles);
        self.neighbours
            .find(context, &Crowd { particles, grid: &self.grid, columns: Self::columns(&self.ways), skin });
        skin
    }

    /// A skin that takes the fewest sorts to last for `substeps`, and is no thicker than that needs.
    fn skin(&self, particles: &Particles<N>, substeps: u32, h: f32) -> f32 {
        // The smallest set the scale, but for a few that are only shrunk for now.
        let mut ignored: usize = if particles.is_growing { particles.len() / 10 } else { 0 };
        let mut levels = self.grid.levels.iter().rev();
        let smallest =
            levels.find(|level| ignored.checked_sub(level.count).map(|rest| ignored = rest).is_none());
        let diameter: f32 = 2.0 * smallest.expect("there are particles").largest;
        let thickest: f32 = THICKEST[N - 2] * diameter;
        let closing: f32 = CAUTION * particles.closing_speed * h;
        // Lists always serve the sub-step that they are made in.
        let sorts: u32 = substeps.div_ceil(((thickest / closing) as u32).saturating_add(1));
        match substeps.div_ceil(sorts) - 1 {
            0 => 0.0,
            later => lesser(later as f32 * closing + SPARE * diameter, thickest),
        }
    }

    fn bounds(&self, context: StepContext, cut: Cut) -> Aabb<N> {
        vectorized!(context.simd, simd => {
            let mut extent: Extent<_, N> = Extent::new(simd);
            for job in cut.jobs() {
                for (block, records) in job.blocks().zip(self.records[job.first..].as_chunks().0) {
                    extent.take(job.live(simd, block), records::positions(simd, records));
                }
            }
            extent.bounds()
        })
    }
}
