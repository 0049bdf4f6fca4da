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
        reach: [f32; N],
    },
    /// Not at all, but two that collide take the same new colour.
    Recolour,
    /// They circle the origin.
    Swirl {
        /// In radians a second.
        rate: f32,
    },
}

impl<const N: usize> Script<N> {
    /// Sets the velocities for a step of `dt` from `positions`.
    pub fn steer(&self, positions: &[[f32; N]], velocities: &mut [[f32; N]], dt: f32) {
        match *self {
            Self::None | Self::Recolour => {}
            Self::Reflect { reach } => {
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
