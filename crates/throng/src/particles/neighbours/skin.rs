//! Choosing the skin of the neighbour lists. A thick skin needs fewer rebuilds, but makes the lists longer.

use throng_exec::lesser;

use crate::state::particles::{Grid, Particles};

/// The thickest skin, in diameters, in 2D and in 3D. Beyond it, longer lists cost more than rebuilds do.
const MAX_SKIN: [f32; 2] = [0.6, 0.25];

/// The skin is this much thicker than predicted, in diameters, because even a pile at rest sometimes slips.
const SKIN_MARGIN: f32 = 0.08;

/// The particles may speed up by this factor before the skin runs out early.
const SPEED_MARGIN: f32 = 1.1;

/// The thinnest skin that gets through `substeps` sub-steps of `h` seconds with the fewest rebuilds.
///
/// Let `a` be the predicted approach in one sub-step. Lists always serve the sub-step in which they are
/// built, so a skin lasts for `⌊skin / a⌋ + 1` sub-steps:
///
/// ```text
/// rebuilds = ⌈substeps / (⌊max_skin / a⌋ + 1)⌉
/// reuses = ⌈substeps / rebuilds⌉ − 1
/// skin = min(reuses × a + margin, max_skin), or 0 if the lists will not be reused
/// ```
pub(super) fn choose_skin<const N: usize>(
    grid: &Grid<N>,
    particles: &Particles<N>,
    substeps: u32,
    h: f32,
) -> f32 {
    let diameter = 2.0 * reference_radius(grid, particles);
    let max_skin = MAX_SKIN[N - 2] * diameter;
    let approach = SPEED_MARGIN * particles.closing_speed * h;
    let rebuilds = substeps.div_ceil(((max_skin / approach) as u32).saturating_add(1));
    match substeps.div_ceil(rebuilds) - 1 {
        0 => 0.0,
        reuses => lesser(reuses as f32 * approach + SKIN_MARGIN * diameter, max_skin),
    }
}

/// The radius that sets the scale of the skin: that of the grid's finest level. While particles are growing
/// back, the smallest tenth are ignored, since they may be small only for a moment.
fn reference_radius<const N: usize>(grid: &Grid<N>, particles: &Particles<N>) -> f32 {
    let mut to_ignore = if particles.is_growing { particles.len() / 10 } else { 0 };
    for level in grid.levels.iter().rev() {
        if level.count > to_ignore {
            return level.max_radius;
        }
        to_ignore -= level.count;
    }
    panic!("there are particles")
}
