//! Choosing the stiffness of the contacts, and with it the number of sub-steps.
//!
//! The stiffness is given as `hₛ`, the longest sub-step that it is stable with. In a pile `n` particles deep,
//! under the acceleration `a`, the overlaps are proportional to `n a hₛ²`. Before there is a pile, that
//! formula gives a guess. Afterwards the measured overlap corrects `hₛ`, a little in each step: stiffer
//! springs push a pile's overlaps apart, and a sudden change would make it erupt.

use throng_exec::{greater, lesser};

use super::{census::Census, water};
use crate::{
    base::{Floats, check::MAX_SUBSTEPS},
    state::particles::{History, Particles},
};

/// The lasting overlap to aim for, in radii.
const MAX_OVERLAP: f32 = 0.03;

/// The same if the user has fixed the number of sub-steps. Beyond it, a pile collapses into itself.
const COLLAPSING_OVERLAP: f32 = 0.35;

/// The lasting overlap of a pile, divided by `n a hₛ² / r`, for grains and for water.
const SOFTNESS: [f32; 2] = [5.0, 1.5];

/// The contacts are always stiff enough for a pile of this depth, which may land at any moment.
const NOMINAL_DEPTH: f32 = 24.0;

/// No pile is taken to be deeper than this many times the side of a cube of all the particles. An overlap
/// that such a depth cannot explain comes from a lack of room, and stiffening would only raise the forces.
const MAX_ASPECT: f32 = 8.0;

/// The range of `hₛ` that the solver chooses from, in seconds: from 256 to 4 sub-steps at 60 Hz.
const MIN_SUBSTEP: f32 = 1.0 / 15_360.0;
const MAX_SUBSTEP: f32 = 1.0 / 240.0;

/// Below this `hₛ`, the overlap that is allowed grows with the number of sub-steps. The work then grows only
/// with the cube root of the load.
const COSTLY_SUBSTEP: f32 = 1.0 / 1920.0;

/// All but a few particles should move less than this many contact radii in `hₛ`, relative to the rest.
const MAX_TRAVEL: f32 = 0.4;

/// Speed alone shortens `hₛ` by at most this factor. Faster particles may be falling out of the world, and
/// count only once more than [`MAX_STRAY_HITS`] of them strike others in a step.
const MAX_SPEED_FACTOR: f32 = 3.0;
const MAX_STRAY_HITS: u32 = 32;

/// The speed that all particles share matters only against solids, and shortens `hₛ` to no less than this.
const STREAM_SUBSTEP: f32 = 1.0 / 900.0;

/// A crowd that changes its course takes about this long to do so, in seconds.
const TURNING_TIME: f32 = 0.25;

/// Velocities are *overwritten* if the user has set one in this many since the last step.
const OVERWRITTEN_SHARE: usize = 8;

/// The rates, per second, at which `hₛ` falls: to follow the time step, and to bear a load. It falls faster
/// where that pushes apart no more than `RELEASE_RATE` radii of overlap a second.
const FOLLOWING_RATE: f32 = 0.5;
const STIFFENING_RATE: f32 = 2.0;
const RELEASE_RATE: f32 = 0.06;

/// Stiffening a compressed spring gives it energy, with which a pile would throw back what has fallen on it.
/// So under a load, it waits until the overlap changes by less than this fraction in a step.
const STEADY_CHANGE: f32 = 0.08;

/// Meanwhile, the `hₛ` that is wanted runs ahead by at most this factor.
const MAX_LEAD: f32 = 2.0;

/// The rates, per second, at which `hₛ` rises: towards the solver's own choice, and towards the user's.
const SOFTENING_RATE: f32 = 0.25;
const RETURNING_RATE: f32 = 6.0;

/// A long frame changes `hₛ` no more than a step of this many seconds does.
const MAX_RETUNING_TIME: f32 = 1.0 / 30.0;

/// A fixed number of sub-steps may make them this much longer than `hₛ`. A long frame takes more instead,
/// since softer contacts would let a pile collapse into itself and then erupt.
const MAX_SUBSTEP_GROWTH: f32 = 1.1;

/// Retunes the stiffness for a step of `dt` seconds, and chooses its number of sub-steps. `unit` is the
/// length of a metre.
pub(super) fn retune<const N: usize>(particles: &mut Particles<N>, census: &Census<N>, dt: f32, unit: f32) {
    let History { stiff_substep: current, wanted_substep, overlap, earlier_overlap, overwrites, .. } =
        particles.history;
    let fixed = particles.settings.substeps;
    let is_overwritten = overwrites as usize >= particles.active_len.div_ceil(OVERWRITTEN_SHARE);
    let is_lenient = fixed.is_some() && !is_overwritten;
    // A bounce keeps its energy only if it lasts for several sub-steps.
    let fineness = 1.0 + particles.settings.restitution;
    let side = libm::powf(particles.active_len as f32, 1.0 / N as f32);

    let softest = match fixed {
        Some(count) => fineness * dt / count as f32,
        None => unloaded_substep(particles, census, unit),
    };
    let speed = match (is_overwritten, census.is_shrunken) {
        (true, _) => census.top_speed + census.velocity.length(),
        // A cloud that grows back flies apart, and its speed presses on nothing.
        (false, true) => 0.0,
        (false, false) => census.top_speed,
    };
    let acceleration = census.acceleration + speed / if is_overwritten { dt } else { TURNING_TIME };
    let depth = lesser(MAX_ASPECT * side, particles.active_len as f32) * census.heaviness
        + particles.history.pushed_mass / census.mass;
    let stiffest = lesser(substep_for_pile(census, depth * acceleration), softest);
    let limit =
        if is_lenient { COLLAPSING_OVERLAP } else { MAX_OVERLAP * greater(COSTLY_SUBSTEP / current, 1.0) };

    let time = lesser(dt, MAX_RETUNING_TIME);
    let quick_rate = greater(RELEASE_RATE / overlap, STIFFENING_RATE);
    let wanted = if current == 0.0 {
        if fixed.is_some() {
            softest
        } else {
            lesser(substep_for_pile(census, side * census.acceleration), softest)
        }
    } else if overlap > limit && wanted_substep > stiffest {
        greater(wanted_substep / (1.0 + STIFFENING_RATE * time), greater(stiffest, current / MAX_LEAD))
    } else if wanted_substep > softest {
        greater(
            wanted_substep / (1.0 + if fixed.is_some() { FOLLOWING_RATE } else { quick_rate } * time),
            softest,
        )
    } else if overlap < 0.5 * limit || wanted_substep < stiffest {
        // A pile that sleeps must find its contacts as stiff as it left them.
        let sleeping =
            if particles.sleeping_count > 0 { particles.history.sleeping_substep } else { f32::MAX };
        let rate = if is_lenient || current < MIN_SUBSTEP { RETURNING_RATE } else { SOFTENING_RATE };
        lesser(wanted_substep * (1.0 + rate * time), lesser(greater(sleeping, wanted_substep), softest))
    } else {
        wanted_substep
    };
    let is_safe = overlap < limit || (overlap - earlier_overlap).abs() < STEADY_CHANGE * overlap;
    let retuned = greater(if is_safe { current / (1.0 + quick_rate * time) } else { current }, wanted);

    let needed = (fineness * dt / retuned - 1e-3).ceil() as u32;
    let substeps = match fixed {
        Some(count) if softest <= MAX_SUBSTEP_GROWTH * retuned && overlap < limit => count,
        _ => needed.clamp(fixed.unwrap_or(1), MAX_SUBSTEPS),
    };
    let stiff_substep = greater(retuned, dt / substeps as f32);
    let wanted_substep = if stiff_substep > retuned { stiff_substep } else { wanted };
    particles.history = History {
        substeps,
        stiff_substep,
        wanted_substep,
        earlier_overlap: overlap,
        overwrites: 0,
        ..particles.history
    };
}

/// The longest `hₛ` that the solver chooses, whatever the overlaps are.
fn unloaded_substep<const N: usize>(particles: &Particles<N>, census: &Census<N>, unit: f32) -> f32 {
    let depth = greater(NOMINAL_DEPTH, census.heaviness);
    let mut substep = lesser(substep_for_pile(census, depth * census.acceleration), MAX_SUBSTEP);
    if census.is_water {
        substep = lesser(substep, water::max_substep(&particles.settings, census.radius, unit));
    }

    substep = lesser(
        substep,
        greater(MAX_TRAVEL * census.contact_radius / census.velocity.length(), STREAM_SUBSTEP),
    );

    // Particles that are crushed are fast because they are stiff, so their speed is no reason to stiffen.
    let History { overlap, stray_hits, .. } = particles.history;
    let for_speed = MAX_TRAVEL * census.contact_radius / census.top_speed;
    if overlap < COLLAPSING_OVERLAP && (MAX_SPEED_FACTOR * for_speed > substep || stray_hits > MAX_STRAY_HITS)
    {
        substep = lesser(substep, for_speed);
    }
    greater(substep, MIN_SUBSTEP)
}

/// The `hₛ` at which a pile of typical particles has the overlap that is allowed. `load` is `n a`.
fn substep_for_pile<const N: usize>(census: &Census<N>, load: f32) -> f32 {
    let squared = MAX_OVERLAP * census.radius / (SOFTNESS[usize::from(census.is_water)] * load);
    let is_costly = squared < COSTLY_SUBSTEP * COSTLY_SUBSTEP;
    greater(if is_costly { libm::cbrtf(squared * COSTLY_SUBSTEP) } else { squared.sqrt() }, MIN_SUBSTEP)
}

/// The overlap, in radii, at the bottom of a pile of typical particles that is tuned for the `stiff_substep`.
pub(super) fn pile_overlap<const N: usize>(census: &Census<N>, load: f32, stiff_substep: f32) -> f32 {
    SOFTNESS[usize::from(census.is_water)] * load * stiff_substep * stiff_substep / census.radius
}
