//! What a built-in scene does between steps, in terms that any engine can follow.

use crate::scatter::turned;

/// How a scene steers its bodies.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Script<const N: usize> {
    /// Not at all.
    #[default]
    None,
    /// They turn back on leaving a box about the origin.
    Reflect {
        /// Half the box's size.
        half_extents: [f32; N],
    },
    /// Not at all, but two that collide take the same new colour.
    Recolour,
    /// They circle the origin.
    Swirl {
        /// In radians a second.
        rate: f32,
    },
    /// The first attractor moves.
    Stir {
        /// Its path.
        orbit: Orbit<N>,
        /// Particles that are poured in meanwhile.
        stream: Option<ParticleStream<N>>,
    },
}

/// A level circle, which in 2D is seen from the side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orbit<const N: usize> {
    /// Its centre.
    pub center: [f32; N],
    /// Its radius.
    pub radius: f32,
    /// In radians a second.
    pub rate: f32,
}

/// A stream of particles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ParticleStream<const N: usize> {
    /// Where it starts.
    pub nozzle: [f32; N],
    /// What it is aimed to pass through.
    pub target: [f32; N],
    /// Along the line to the target, in metres a second.
    pub speed: f32,
    /// The most that are out at once.
    pub count: usize,
    /// How many come in a step.
    pub per_step: usize,
    /// The least and the greatest.
    pub radii: [f32; 2],
    /// For their radii and their scatter.
    pub seed: u64,
}

impl<const N: usize> Orbit<N> {
    /// The point on it after so many seconds.
    pub fn at(&self, time: f32) -> [f32; N] {
        let [z, x]: [f32; 2] = turned([self.radius, 0.0], self.rate * time);
        std::array::from_fn(|axis| self.center[axis] + [x, 0.0, z][axis])
    }
}

impl<const N: usize> Script<N> {
    /// Sets the velocities for a step of `dt` from `positions`.
    pub fn steer(&self, positions: &[[f32; N]], velocities: &mut [[f32; N]], dt: f32) {
        match *self {
            Self::None | Self::Recolour | Self::Stir { .. } => {}
            Self::Reflect { half_extents: reach } => {
                for (position, velocity) in positions.iter().zip(velocities) {
                    for axis in 0..N {
                        let leaving: bool =
                            (position[axis].abs() > reach[axis]) & (position[axis] * velocity[axis] > 0.0);
                        velocity[axis] *= if leaving { -1.0 } else { 1.0 };
                    }
                }
            }
            Self::Swirl { rate } => {
                // Along the chord, as the tangent would spiral out.
                let [cos, sin] = turned([0.0, 2.0 * libm::sinf(rate * dt / 2.0) / dt], rate * dt / 2.0);
                for (position, velocity) in positions.iter().zip(velocities) {
                    (velocity[0], velocity[1]) =
                        (cos * position[0] - sin * position[1], sin * position[0] + cos * position[1]);
                }
            }
        }
    }
}
