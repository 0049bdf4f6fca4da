//! Choosing the skin of the neighbour lists. A thick skin needs fewer rebuilds, but makes the lists longer.

use throng_exec::lesser;

use crate::state::particles::{Grid, Level, Particles, WATER_REACH};

/// The thickest skin, in diameters, in 2D and in 3D. Beyond it, longer lists cost more than rebuilds do.
const MAX_SKIN: [f32; 2] = [0.6, 0.25];
const MAX_WATER_SKIN: [f32; 2] = [0.6, 0.4];

/// This many particles may be smaller than those that set the scale of the skin.
const MAX_IGNORED: usize = 16;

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
    let level = reference_level(grid, particles);
    let diameter = 2.0 * level.max_radius / if level.is_water() { WATER_REACH } else { 1.0 };
    let max_skin = if level.is_water() { MAX_WATER_SKIN } else { MAX_SKIN }[N - 2] * diameter;
    let approach = SPEED_MARGIN * particles.history.closing_speed * h;
    let rebuilds = substeps.div_ceil(((max_skin / approach) as u32).saturating_add(1));
    match substeps.div_ceil(rebuilds) - 1 {
        0 => 0.0,
        reuses => lesser(reuses as f32 * approach + SKIN_MARGIN * diameter, max_skin),
    }
}

/// The level that sets the scale of the skin: the finest, but for a few odd particles. While particles are
/// growing back, the smallest tenth are ignored, since they may be small only for a moment.
fn reference_level<'a, const N: usize>(grid: &'a Grid<N>, particles: &Particles<N>) -> &'a Level<N> {
    let tenth = particles.active_len / 10;
    let mut to_ignore = if particles.history.is_growing { tenth } else { tenth.min(MAX_IGNORED) };
    for level in grid.levels.iter().rev() {
        if level.count > to_ignore {
            return level;
        }
        to_ignore -= level.count;
    }
    panic!("there are particles")
}
