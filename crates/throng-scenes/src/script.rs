//! What a built-in scene does between steps. A script is plain data, so that the shootout's other engines can
//! follow it too.

use serde::{Deserialize, Serialize};

use crate::sampling::rotated;

/// What a scene does to its world before each step. Snapshots hold it, so add new variants at the end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(bound = "[f32; N]: Serialize + serde::de::DeserializeOwned")]
pub enum Script<const N: usize> {
    /// Nothing.
    #[default]
    None,
    /// Bodies turn back when they leave a box centred on the origin.
    Reflect {
        /// The half extents of the box.
        half_extents: [f32; N],
    },
    /// Nothing is steered, but two bodies that collide take the same new colour.
    Recolour,
    /// Bodies circle the origin.
    Swirl {
        /// The angular speed, in radians per second.
        rate: f32,
    },
    /// The scene's first attractor moves along an orbit.
    Stir {
        /// The attractor's path.
        orbit: Orbit<N>,
        /// The particles that are poured in meanwhile, if any.
        stream: Option<ParticleStream<N>>,
    },
    /// The scene's first body is a car on wheel joints, which drives to and fro until a user takes over.
    Drive {
        /// The least and the greatest x to which the car drives itself.
        turns: [f32; 2],
    },
    /// The scene's first body is a character, which plays by itself until a user takes over. Triggers are
    /// ladders.
    Play {
        /// The kinematic bodies turn back after this many steps.
        leg_steps: u32,
    },
    /// Characters and kinematic bodies go to and fro.
    Pace {
        /// They turn back after this many steps.
        leg_steps: u32,
    },
    /// Particles are poured in.
    Pour(ParticleStream<N>),
}

/// A horizontal circular path. A 2D scene sees it from the side, as a movement to and fro along x.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(bound = "[f32; N]: Serialize + serde::de::DeserializeOwned")]
pub struct Orbit<const N: usize> {
    /// The centre of the circle.
    pub center: [f32; N],
    /// The radius of the circle.
    pub radius: f32,
    /// The angular speed, in radians per second.
    pub rate: f32,
}

/// A stream of particles.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(bound = "[f32; N]: Serialize + serde::de::DeserializeOwned")]
pub struct ParticleStream<const N: usize> {
    /// The point at which particles are emitted.
    pub nozzle: [f32; N],
    /// The point that the particles are aimed to pass through.
    pub target: [f32; N],
    /// The mean speed along the straight line to the target, in metres per second.
    pub speed: f32,
    /// The largest number of particles that exist at once.
    pub count: usize,
    /// The number of particles emitted in each step.
    pub per_step: usize,
    /// The smallest and the largest radius of a particle.
    pub radii: [f32; 2],
    /// The seed for the particles' radii and for the spread of their velocities.
    pub seed: u64,
}

impl<const N: usize> Orbit<N> {
    /// The position after `time` seconds.
    pub fn at(&self, time: f32) -> [f32; N] {
        let [z, x] = rotated([self.radius, 0.0], self.rate * time);
        std::array::from_fn(|axis| self.center[axis] + [x, 0.0, z][axis])
    }
}

impl<const N: usize> Script<N> {
    /// Pacing, whose first leg is as long as a race in the shootout.
    pub(crate) const PACE: Self = Self::Pace { leg_steps: 240 };

    /// The particles that are poured in, if any.
    pub fn stream(&self) -> Option<ParticleStream<N>> {
        match *self {
            Self::Stir { stream, .. } => stream,
            Self::Pour(stream) => Some(stream),
            _ => None,
        }
    }

    /// Updates the `velocities` of bodies at `positions`, for a step of length `dt`.
    pub fn steer(&self, positions: &[[f32; N]], velocities: &mut [[f32; N]], dt: f32) {
        match *self {
            Self::None
            | Self::Recolour
            | Self::Stir { .. }
            | Self::Drive { .. }
            | Self::Play { .. }
            | Self::Pace { .. }
            | Self::Pour(_) => {}
            Self::Reflect { half_extents } => {
                for (position, velocity) in positions.iter().zip(velocities) {
                    for axis in 0..N {
                        let is_leaving = (position[axis].abs() > half_extents[axis])
                            & (position[axis] * velocity[axis] > 0.0);
                        velocity[axis] *= if is_leaving { -1.0 } else { 1.0 };
                    }
                }
            }
            Self::Swirl { rate } => {
                // Each body moves along the chord of its arc. Along the tangent it would spiral outwards.
                let [cos, sin] = rotated([0.0, 2.0 * libm::sinf(rate * dt / 2.0) / dt], rate * dt / 2.0);
                for (position, velocity) in positions.iter().zip(velocities) {
                    velocity[0] = cos * position[0] - sin * position[1];
                    velocity[1] = sin * position[0] + cos * position[1];
                }
            }
        }
    }
}
