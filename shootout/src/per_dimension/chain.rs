//! How far a chain of light links stretches under a heavy load, in each engine.

use std::path::Path;

use anyhow::Result;
use throng_files::scene::JointKind;
use throng_scenes::Kind;

use super::{
    Joint, N,
    motion::Motion,
    parts::{cuboid, dynamic, falling, vector},
    pivot::Pivot,
    replay::Replay,
    rivals::{Rival, Tuning},
    scenes::{Body, Collider, Description},
    trials::{History, greatest},
};

const LINKS: usize = 20;

/// The length and the thickness of a link, and the side of the load, in metres. A link weighs 1 kg.
const LINK_LENGTH: f32 = 0.25;
const LINK_THICKNESS: f32 = 0.05;
const LOAD_SIDE: f32 = 0.5;

/// The length of a run, which is 10 s.
const STEPS: usize = 600;

/// Returns the stretch under `load` kilograms, as a fraction of the chain's length: Throng's, then Box2D's or
/// Box3D's, then Rapier's. The stretch is the sum of the joints' gaps.
///
/// A chain that hangs is measured in the last second, once it has taken up the load. One that `is_swung`
/// falls from the horizontal, and is measured throughout. Either way, the worst step counts.
pub fn stretches(worker: &Path, load: f32, is_swung: bool) -> Result<[f32; 3]> {
    let replay = Replay { description: scene(load, is_swung), steps: STEPS, pushes: Vec::new() };
    let pivots = Pivot::all(&replay.description);
    let total_gap = |motions: &Vec<Motion>| pivots.iter().map(|pivot| pivot.gap(motions)).sum::<f32>();
    let stretch = |history: History| {
        let worst = match is_swung {
            true => greatest(history.steps.iter().map(total_gap)),
            false => greatest(history.last(1).map(total_gap)),
        };
        worst / (LINKS as f32 * LINK_LENGTH)
    };
    let [first, second] = Rival::ALL.map(|rival| History::of_rival(&replay, rival, Tuning::default()));
    Ok([History::of_throng(&replay, worker)?, first, second].map(stretch))
}

/// A chain from a fixed point at the origin to the centre of the load. Nothing collides or sleeps.
fn scene(load: f32, is_swung: bool) -> Description {
    let direction = if is_swung { [1.0, 0.0, 0.0] } else { [0.0, -1.0, 0.0] };
    let along = |links: f32| direction.map(|part| part * links * LINK_LENGTH);
    let link_size = direction.map(|part| if part == 0.0 { LINK_THICKNESS } else { LINK_LENGTH });
    let links = (0..LINKS).map(|link| dynamic(along(link as f32 + 0.5), block(link_size, 1.0)));
    let hook = Body::new(Kind::Static, [0.0; N], Vec::new());
    let load = dynamic(along(LINKS as f32), block([LOAD_SIDE; 3], load));

    let kind = if N == 2 { JointKind::Revolute } else { JointKind::Spherical };
    let joint = |a: usize| {
        let anchors = [if a == 0 { 0.0 } else { 0.5 }, if a == LINKS { 0.0 } else { -0.5 }];
        Joint::new(kind, [a, a + 1], anchors.map(|links| vector(along(links))))
    };
    let bodies = [hook].into_iter().chain(links).chain([load]);
    Description { joints: (0..=LINKS).map(joint).collect(), sleep: false, ..falling(bodies) }
}

/// A cuboid of this full size and of `mass` kilograms, which collides with nothing.
fn block(size: [f32; 3], mass: f32) -> Collider {
    Collider { density: Some(mass / vector(size).iter().product::<f32>()), mask: 0, ..cuboid(size) }
}
