//! Telling when a contact is *strained*: when soft contacts, at the standard effort, get it visibly wrong.
//!
//! Both solvers judge each contact after they have solved it. `effort/` then decides what its island gets.

use std::f32::consts::TAU;

use throng_exec::{greater, lesser};

use super::{SolverKernels, substep::STATIC_HERTZ_FACTOR};
use crate::{
    base::{Floats, SPECULATIVE_DISTANCE_PER_SIZE},
    geometry::Geometry,
    narrow::Constraint,
    state::{Contact, DEFAULT_SUBSTEPS, State, Strain},
};

/// The overlaps that strain and crush a contact, as fractions of its size. The lowest of ten 1 m cubes sinks
/// by the first.
const STRAINING_OVERLAP: f32 = 0.004;
const CRUSHING_OVERLAP: f32 = 0.03;

/// However small a contact is, it may have an overlap of this many length units.
const INVISIBLE_OVERLAP: f32 = 1e-4;

/// A shape is *small* if `g h²` is more than this fraction of its size. At 60 Hz on Earth, that is a shape
/// under 10 cm thick.
const SMALL_SAG: f32 = 0.0035;

/// A contact or an island is *lopsided* if one of its bodies is this many times as heavy as another.
pub(crate) const LOPSIDED_MASS_RATIO: f32 = 4.0;

/// What a step has asked of a contact.
#[derive(Clone, Copy)]
pub(crate) struct Load {
    /// The overlap that the contact has, or would have, at the standard effort.
    pub overlap: f32,
    /// By how much its impulse over the step was more than its last load accounts for.
    pub added_impulse: f32,
    /// The inverse masses of A and of B.
    pub inverse_masses: [f32; 2],
}

/// The limits that contacts are held to in one step. They are those of the default number of sub-steps, so
/// that asking for more never takes a better solver away.
#[derive(Clone, Copy)]
pub(crate) struct StrainGauge {
    invisible_overlap: f32,
    /// A blow that changes a velocity by more than this is a *jolt*, which springs would pass on wrongly.
    jolt_speed: f32,
    /// The size below which the speculative distance is a large part of a shape.
    fine_size: f32,
    /// The size below which a shape is small.
    pub small_size: f32,
    /// `1 / Ω²` for the spring between two dynamic bodies.
    compliance: f32,
}

impl StrainGauge {
    pub fn new<const N: usize, D: SolverKernels<N>>(state: &State<N, D>) -> Self {
        // The springs follow the mean sub-step, so steps of varying length do not make efforts flicker.
        let h = state.contacts.mean_substep * state.substeps as f32 / DEFAULT_SUBSTEPS as f32;
        let inverse_frequency = h / (TAU * D::SPRING_CYCLES);
        Self {
            invisible_overlap: INVISIBLE_OVERLAP * state.tolerances.unit,
            jolt_speed: state.tolerances.restitution_threshold,
            fine_size: state.tolerances.speculative_distance / SPECULATIVE_DISTANCE_PER_SIZE,
            small_size: state.gravity.length() * h * h / SMALL_SAG,
            compliance: inverse_frequency * inverse_frequency,
        }
    }

    /// How far a soft contact would sink under a force that, on its own, would give it this `acceleration`.
    pub fn sag(&self, acceleration: f32, is_on_ground: bool) -> f32 {
        let stiffening = if is_on_ground { STATIC_HERTZ_FACTOR * STATIC_HERTZ_FACTOR } else { 1.0 };
        acceleration * self.compliance / stiffening
    }

    /// The strain of a contact that pushed in this step.
    ///
    /// Bodies of like mass that have only just met may overlap for a moment, as they do all through a crowd
    /// or a falling heap.
    #[inline(always)]
    pub fn strain<const N: usize, D: Geometry<N>>(
        &self,
        constraint: &Constraint,
        contact: &Contact<N, D>,
        load: Load,
    ) -> Strain {
        let (history, size) = (contact.history, constraint.size());
        let [a, b] = load.inverse_masses;
        let is_on_ground = lesser(a, b) == 0.0;
        let is_lopsided = !is_on_ground & (greater(a, b) >= LOPSIDED_MASS_RATIO * lesser(a, b));
        let is_bearing = history.is_settled() & !constraint.bounces();
        let is_fine = size < self.fine_size;
        let counts = is_bearing | is_lopsided | (size < self.small_size);
        let may_be_flat = constraint.has_many_points() & !constraint.bounces();
        if !(counts | is_fine | may_be_flat | constraint.may_rock() | constraint.is_fast()) {
            return Strain::None;
        }

        // A strained contact is held to half the limit, so that its island's effort does not flicker.
        let margin = if history.is_strained() { 2.0 } else { 1.0 };
        let exceeds =
            |fraction: f32| load.overlap * margin > greater(fraction * size, self.invisible_overlap);
        let blow = load.added_impulse * (a + b);
        // A blow of a pair's own changes its velocity by at most twice its approach speed.
        let is_passed_on = blow > 4.0 * contact.approach_speed + 0.25 * self.jolt_speed;
        // Such a bounce has the normal of the start of the step, which is far off for a small shape.
        let is_deflected = is_passed_on & !is_on_ground & is_fine;
        let is_flat = || {
            let points = &contact.impulses.floats()[..Contact::<N, D>::MAX_POINTS];
            points.iter().filter(|&&impulse| impulse > 0.0).count() >= N
        };
        let is_strained = counts & exceeds(STRAINING_OVERLAP)
            | (blow > self.jolt_speed) & (is_bearing | is_passed_on & is_lopsided & !constraint.bounces())
            | constraint.may_rock() & (is_bearing | is_on_ground & !constraint.bounces())
            | constraint.is_fast() & (constraint.bounces() | !is_on_ground)
            | is_deflected & constraint.bounces()
            | (is_passed_on & may_be_flat && is_flat());
        if !(counts & exceeds(CRUSHING_OVERLAP)) {
            return if is_strained { Strain::Strained } else { Strain::None };
        }
        if is_flat() { Strain::CrushedFlat } else { Strain::Crushed }
    }
}
