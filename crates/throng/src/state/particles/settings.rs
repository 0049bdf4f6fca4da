//! What all the particles of a world share: the user's settings, and what the solver remembers of its steps.

use crate::{
    base::{Error, check},
    state::Material,
};

/// The greatest viscosity and surface tension, as multiples of the defaults.
const MAX_VISCOSITY: f32 = 100.0;
const MAX_TENSION: f32 = 10.0;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Settings {
    /// The number of sub-steps in a step, unless the solver is to choose it.
    pub substeps: Option<u32>,
    pub friction: f32,
    pub restitution: f32,
    /// The rate of linear damping, per second.
    pub damping: f32,
    /// These two are water's, as multiples of the defaults.
    pub viscosity: f32,
    pub tension: f32,
    /// The least speed of an impact that is reported, if any are.
    pub impact_speed: Option<f32>,
}

impl Settings {
    pub const DEFAULT: Self = Self {
        substeps: None,
        friction: 0.0,
        restitution: 0.0,
        damping: 0.0,
        viscosity: 1.0,
        tension: 1.0,
        impact_speed: None,
    };

    pub fn checked(self) -> Result<Self, Error> {
        self.substeps.map(check::substeps).transpose()?;
        Material { friction: self.friction, restitution: self.restitution }.checked()?;
        check::not_negative("particle damping", self.damping)?;
        check::within("water's viscosity", self.viscosity, 0.0..=MAX_VISCOSITY, "from 0 to 100")?;
        check::within("water's surface tension", self.tension, 0.0..=MAX_TENSION, "from 0 to 10")?;
        self.impact_speed.map(|speed| check::not_negative("impact speed", speed)).transpose()?;
        // Adding zero clears the sign of a zero, which no file keeps and by which the solver must not divide.
        let [friction, restitution, damping, viscosity, tension] =
            [self.friction, self.restitution, self.damping, self.viscosity, self.tension]
                .map(|value| value + 0.0);
        let impact_speed = self.impact_speed.map(|speed| speed + 0.0);
        Ok(Self { friction, restitution, damping, viscosity, tension, impact_speed, ..self })
    }
}

/// What one step of the solver leaves for the next.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct History {
    /// The number of sub-steps in the last step.
    pub substeps: u32,
    /// `hₛ`: the length of sub-step, in seconds, for which the contact stiffness is tuned. It is zero before
    /// the first step.
    pub stiff_substep: f32,
    /// The `hₛ` that the load calls for. The contacts stiffen to it as soon as that is safe.
    pub wanted_substep: f32,
    /// The least `hₛ` at which a particle that is asleep fell asleep. It means nothing if none is.
    pub sleeping_substep: f32,
    /// The overlap that lasted through the last step where it was deepest, in radii.
    pub overlap: f32,
    /// The same, for the step before.
    pub earlier_overlap: f32,
    /// The mass of the bodies that the particles pushed in the last step.
    pub pushed_mass: f32,
    /// An upper bound on the speed at which any two particles but strays approached in the last sub-step. It
    /// predicts the skin that the next neighbour lists will need.
    pub closing_speed: f32,
    /// The energy in the springs of compressed grains: its greatest since it last fell, and its running mean.
    pub peak_energy: f32,
    pub mean_energy: f32,
    /// How many times coincident particles have been jittered. It seeds the jitter, so that each attempt
    /// takes new directions.
    pub jitter_count: u32,
    /// How many times a stray struck another particle in the last step.
    pub stray_hits: u32,
    /// How many velocities the user has overwritten since the last step.
    pub overwrites: u32,
    /// Whether any particle may be marked as [`NEWLY_PLACED`](super::NEWLY_PLACED).
    pub has_newly_placed: bool,
    /// Whether any contact radius may be less than its full size.
    pub is_growing: bool,
}

impl History {
    pub const NEW: Self = Self {
        substeps: 15,
        stiff_substep: 0.0,
        wanted_substep: 0.0,
        sleeping_substep: 0.0,
        overlap: 0.0,
        earlier_overlap: 0.0,
        pushed_mass: 0.0,
        closing_speed: 0.0,
        peak_energy: 0.0,
        mean_energy: 0.0,
        jitter_count: 0,
        stray_hits: 0,
        overwrites: 0,
        has_newly_placed: false,
        is_growing: false,
    };

    /// Every float, none of which is ever negative.
    pub fn measures(&self) -> [f32; 9] {
        [
            self.stiff_substep,
            self.wanted_substep,
            self.sleeping_substep,
            self.overlap,
            self.earlier_overlap,
            self.pushed_mass,
            self.closing_speed,
            self.peak_energy,
            self.mean_energy,
        ]
    }
}
