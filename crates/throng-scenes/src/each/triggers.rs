//! Trigger balls that fly about a pen.

use rand::RngExt;
use rand_pcg::Pcg32;

use super::{Body, N, PEN, SceneDef, Shape};
use crate::{
    Kind, Script,
    scatter::{self, uniform},
};

/// The pen grows with the count, so that a ball always overlaps about three others.
pub(crate) fn triggers(count: usize, seed: u64) -> SceneDef {
    let growth: f32 = scatter::side::<N>(count as f32 / 1000.0);
    flying(Kind::Dynamic, count, seed, PEN.map(|size| size * growth), 2.0, |rng| rng.random_range(0.10..0.15))
}

pub(crate) fn sparse_triggers(count: usize, seed: u64) -> SceneDef {
    flying(Kind::Kinematic, count, seed, [scatter::side::<N>(count as f32); N], 3.0, |_| 0.25)
}

fn flying(
    kind: Kind,
    count: usize,
    seed: u64,
    pen: [f32; N],
    speed: f32,
    radius: fn(&mut Pcg32) -> f32,
) -> SceneDef {
    let (rng, reach): (&mut Pcg32, [f32; N]) = (&mut scatter::rng(seed), pen.map(|size| size / 2.0));
    let ball = |_| {
        Body::trigger(
            kind,
            uniform(rng, reach),
            uniform(rng, [speed; N]),
            Shape::Ball { radius: radius(rng) },
        )
    };
    SceneDef::new((0..count).map(ball).collect(), Script::Reflect { half_extents: reach })
}
