//! Trigger balls that fly about a pen.

use rand::RngExt;
use rand_pcg::Pcg32;

use super::{Body, N, PEN_SIZE, SceneDef, Shape};
use crate::{
    Kind, Script,
    sampling::{self, uniform},
};

/// Dynamic trigger balls. The pen grows with the count, so that a ball always overlaps about three others.
pub(crate) fn triggers(count: usize, seed: u64) -> SceneDef {
    let growth = sampling::side::<N>(count as f32 / 1000.0);
    flying_triggers(Kind::Dynamic, count, seed, PEN_SIZE.map(|size| size * growth), 2.0, |rng| {
        rng.random_range(0.10..0.15)
    })
}

/// Kinematic trigger balls, one per square or cubic metre.
pub(crate) fn sparse_triggers(count: usize, seed: u64) -> SceneDef {
    flying_triggers(Kind::Kinematic, count, seed, [sampling::side::<N>(count as f32); N], 3.0, |_| 0.25)
}

/// Trigger balls at random positions in a pen of size `pen`. Each component of a velocity is at most `speed`.
fn flying_triggers(
    kind: Kind,
    count: usize,
    seed: u64,
    pen: [f32; N],
    speed: f32,
    radius: fn(&mut Pcg32) -> f32,
) -> SceneDef {
    let rng = &mut sampling::rng(seed);
    let half_extents = pen.map(|size| size / 2.0);
    let ball = |_| {
        Body::trigger(
            kind,
            uniform(rng, half_extents),
            uniform(rng, [speed; N]),
            Shape::Ball { radius: radius(rng) },
        )
    };
    SceneDef::new((0..count).map(ball).collect(), Script::Reflect { half_extents })
}
