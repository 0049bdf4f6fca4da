//! The colours of a scene, for pictures and the playground alike.

use crate::{ColliderView, ParticleView};

/// Red, green and blue.
pub type Colour = [u8; 3];

/// Behind everything.
pub const BACKGROUND: Colour = [15, 17, 24];

/// Of a sleeping body, where sleep is shown.
pub const ASLEEP: Colour = [112, 136, 200];

const UNYIELDING: Colour = [128, 138, 160];
const IDLE: Colour = [236, 84, 84];
const TRIGGERED: Colour = [72, 214, 136];
const SUN: Colour = [255, 224, 130];

/// Solids differ a little, so that a pile shows its parts.
const SOLIDS: [Colour; 4] = [[246, 200, 92], [244, 172, 78], [250, 220, 116], [236, 142, 72]];

/// Particles, from still to fast.
const HEAT: [Colour; 256] =
    gradient(&[[56, 132, 244], [64, 208, 236], [214, 246, 236], [255, 206, 110], [255, 110, 104]]);

/// Speeds in radii a second: that at the hot end, and that beyond which colours change less and less.
const HOTTEST: f32 = 480.0;
const KNEE: f32 = 240.0;

/// Once round the hues.
const WHEEL: [Colour; 256] = gradient(&[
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
    /// One that takes its colour from the number of its last collision.
    Collided(u32),
    /// A solid on any other body.
    Obstacle,
    /// One of those that others orbit.
    Sun,
    /// A trigger.
    Trigger {
        /// Whether anything is in it.
        is_overlapping: bool,
    },
}

impl ColliderView<'_> {
    /// Its colour while it is awake.
    #[inline]
    pub fn colour(&self) -> Colour {
        match self.appearance {
            Appearance::Solid => {
                // Squaring breaks up the stripes that a lattice would show.
                let mixed: u32 = (self.id.index() as u32).wrapping_mul(0x2545_F491) >> 12;
                SOLIDS[scattered(mixed.wrapping_mul(mixed)) * SOLIDS.len() / 256]
            }
            Appearance::Collided(number) => hue(number),
            Appearance::Obstacle => UNYIELDING,
            Appearance::Sun => SUN,
            Appearance::Trigger { is_overlapping } => [IDLE, TRIGGERED][usize::from(is_overlapping)],
        }
    }
}

impl ParticleView {
    /// Its colour, which tells its speed.
    #[inline]
    pub fn colour(&self) -> Colour {
        let speed: f32 = self.velocity.length();
        let heat: f32 = speed / (speed + KNEE * self.radius);
        HEAT[usize::from((heat * (255.0 * (HOTTEST + KNEE) / HOTTEST)) as u8)]
    }
}

/// A bright colour, far from those of the numbers near it.
pub fn hue(number: u32) -> Colour {
    WHEEL[scattered(number)]
}

/// Every fixed colour, and some of each gradient: what a picture with a palette needs.
pub fn swatches() -> impl Iterator<Item = Colour> {
    let gradients = HEAT.into_iter().step_by(17).chain(WHEEL.into_iter().step_by(22));
    [ASLEEP, UNYIELDING, IDLE, TRIGGERED].into_iter().chain(SOLIDS).chain(gradients)
}

/// Below 256, in steps of the golden ratio.
fn scattered(number: u32) -> usize {
    (number.wrapping_mul(0x9E37_79B9) >> 24) as usize
}

const fn gradient(stops: &[Colour]) -> [Colour; 256] {
    let (mut colours, mut entry): ([Colour; 256], usize) = ([[0; 3]; 256], 0);
    while entry < 3 * 256 {
        let (along, channel): (usize, usize) = (entry / 3 * (stops.len() - 1), entry % 3);
        let (from, to) = (stops[along / 256][channel] as usize, stops[along / 256 + 1][channel] as usize);
        colours[entry / 3][channel] = ((from * (256 - along % 256) + to * (along % 256)) / 256) as u8;
        entry += 1;
    }
    colours
}
