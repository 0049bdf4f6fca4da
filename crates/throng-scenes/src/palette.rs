//! The colours of a scene, which the command's pictures and the playground share.

use crate::{ColliderView, ParticleView};

/// Red, green and blue.
pub type Colour = [u8; 3];

/// The colour behind everything else.
pub const BACKGROUND: Colour = [15, 17, 24];

/// The colour of a sleeping body, where sleep is shown.
pub const ASLEEP: Colour = [112, 136, 200];

/// The colour of a joint. It is that of a still particle, since a GIF's palette has no room for another.
pub const JOINT: Colour = SPEED_COLOURS[0];

/// The colours of a trigger that is empty, and of one that is not.
pub const TRIGGERS: [Colour; 2] = [[236, 84, 84], [72, 214, 136]];

/// A GIF's palette has this one as a particle's too.
const CHARACTER: Colour = SPEED_COLOURS[68];

const OBSTACLE: Colour = [128, 138, 160];
const SUN: Colour = [255, 224, 130];

/// The colours of dynamic solids. They differ a little, so that the bodies in a pile can be told apart.
const SOLIDS: [Colour; 4] = [[246, 200, 92], [244, 172, 78], [250, 220, 116], [236, 142, 72]];

/// The colours of particles, from still to fast.
const SPEED_COLOURS: [Colour; 256] =
    gradient(&[[56, 132, 244], [64, 208, 236], [214, 246, 236], [255, 206, 110], [255, 110, 104]]);

/// The colours of water, from still to foaming.
const WATER_COLOURS: [Colour; 256] =
    gradient(&[[28, 96, 200], [36, 120, 224], [72, 168, 240], [176, 224, 250], [246, 252, 255]]);

/// Water is drawn at this many times its radius.
const WATER_SWELLING: f32 = 1.6;

/// The speed that has the last of [`SPEED_COLOURS`], in particle radii per second.
const TOP_SPEED: f32 = 480.0;

/// The speed above which the colour changes more and more slowly, in particle radii per second.
const KNEE_SPEED: f32 = 240.0;

/// One turn of the colour wheel.
const HUES: [Colour; 256] = gradient(&[
    [250, 104, 104],
    [250, 208, 88],
    [104, 226, 120],
    [72, 214, 232],
    [116, 132, 255],
    [232, 112, 240],
    [250, 104, 104],
]);

/// What decides a collider's colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Appearance {
    /// A solid on a dynamic body.
    Solid,
    /// A solid on a dynamic body that is coloured by the serial number of its last collision.
    Collided(u32),
    /// A character's solid.
    Character,
    /// A solid on a static or kinematic body.
    Obstacle,
    /// A static or kinematic ball at the position of the scene's inverse-square attractor.
    Sun,
    /// A trigger.
    Trigger {
        /// Whether anything overlaps the trigger.
        is_overlapping: bool,
    },
}

impl ColliderView<'_> {
    /// The colour of the collider while its body is awake.
    #[inline]
    pub fn colour(&self) -> Colour {
        match self.appearance {
            Appearance::Solid => {
                // Squaring the hash breaks up the stripes that bodies on a lattice would otherwise show.
                let mixed = (self.id.index() as u32).wrapping_mul(0x2545_F491) >> 12;
                SOLIDS[hash_to_byte(mixed.wrapping_mul(mixed)) * SOLIDS.len() / 256]
            }
            Appearance::Collided(number) => hue(number),
            Appearance::Character => CHARACTER,
            Appearance::Obstacle => OBSTACLE,
            Appearance::Sun => SUN,
            Appearance::Trigger { is_overlapping } => TRIGGERS[usize::from(is_overlapping)],
        }
    }
}

impl ParticleView {
    /// The colour of the particle, which shows its speed.
    #[inline]
    pub fn colour(&self) -> Colour {
        let speed = self.velocity.length();
        let fraction = speed / (speed + KNEE_SPEED * self.radius);
        let colours = if self.is_water { &WATER_COLOURS } else { &SPEED_COLOURS };
        colours[usize::from((fraction * (255.0 * (TOP_SPEED + KNEE_SPEED) / TOP_SPEED)) as u8)]
    }

    /// The radius at which the particle is drawn. Water is drawn larger, so that it closes up into one body.
    #[inline]
    pub fn drawn_radius(&self) -> f32 {
        if self.is_water { WATER_SWELLING * self.radius } else { self.radius }
    }
}

/// A bright colour for `number`. Numbers that are close together get very different hues.
pub fn hue(number: u32) -> Colour {
    HUES[hash_to_byte(number)]
}

/// The fixed colours of bodies and a sample of each gradient, from which an indexed image can build its
/// palette.
pub fn swatches() -> impl Iterator<Item = Colour> {
    let gradients = SPEED_COLOURS.into_iter().step_by(17).chain(HUES.into_iter().step_by(22));
    [ASLEEP, OBSTACLE].into_iter().chain(TRIGGERS).chain(SOLIDS).chain(gradients)
}

/// Fibonacci hashing: maps consecutive numbers to values below 256 that are far apart.
fn hash_to_byte(number: u32) -> usize {
    (number.wrapping_mul(0x9E37_79B9) >> 24) as usize
}

/// Interpolates linearly between evenly spaced `stops`.
const fn gradient(stops: &[Colour]) -> [Colour; 256] {
    let mut colours = [[0; 3]; 256];
    let mut entry = 0;
    while entry < 3 * 256 {
        let along = entry / 3 * (stops.len() - 1);
        let channel = entry % 3;
        let from = stops[along / 256][channel] as usize;
        let to = stops[along / 256 + 1][channel] as usize;
        colours[entry / 3][channel] = ((from * (256 - along % 256) + to * (along % 256)) / 256) as u8;
        entry += 1;
    }
    colours
}
