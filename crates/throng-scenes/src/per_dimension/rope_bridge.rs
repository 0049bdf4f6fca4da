//! A slack bridge of hinged planks, with a load on it.

use rand::RngExt;
use throng_files::scene::JointKind;

use super::{
    Body, Joint, N, SceneDef, Shape,
    joints::{cell, xy, xyz},
    rigid::{WALL_HALF_THICKNESS, cube, jittered, slab, solid, with_gravity},
    tilt,
};
use crate::{Kind, sampling};

/// The level distance from one hinge to the next, and half the width of the deck, in metres.
const PITCH: f32 = 0.6;
const HALF_WIDTH: f32 = 1.3;

/// How far the middle of the bridge hangs below its ends, as a fraction of its span.
const SAG: f32 = 0.07;

/// The number of things that fall side by side across the deck.
const LANES: usize = if N == 2 { 1 } else { 3 };

/// `count` balls and boxes of 20 kg fall on a bridge of 2 kg planks, which grows with the count. The planks
/// come first, then the load, and the banks with the ground are last.
pub fn rope_bridge(count: usize, seed: u64) -> SceneDef {
    let rng = &mut sampling::rng(seed);
    let columns = ((2.0 * (count as f32 / LANES as f32).sqrt()) as usize).max(12);
    let planks = 2 * columns;
    let span = planks as f32 * PITCH;
    // The hinges lie on a parabola, which is how an evenly loaded rope hangs.
    let hinge = |index: usize| {
        let along = index as f32 / columns as f32 - 1.0;
        [along * span / 2.0, SAG * span * (along * along - 1.0)]
    };
    let load = |index: usize| {
        let [lane, column, layer] = cell(index, [LANES, columns]);
        let x = 0.8 * (column as f32 + 0.5 - columns as f32 / 2.0);
        let point = xyz(x, 0.5 + 0.8 * layer as f32, 0.75 * (lane as f32 - (LANES / 2) as f32));
        let shape = if rng.random_ratio(1, 3) { Shape::Ball { radius: 0.28 } } else { cube(0.5) };
        Body { mass: Some(20.0), ..solid(jittered(rng, point, 0.08), shape) }
    };

    let mut scene = with_gravity(Vec::new());
    // This is the body that the next plank hangs from, and the anchor on it.
    let mut last = (planks + count, xy(hinge(0)));
    let pin = |(a, on_a), (b, on_b)| Joint::new(JointKind::Revolute, [a, b], [on_a, on_b]);
    for index in 0..planks {
        let (body, half_length) = plank(hinge(index), hinge(index + 1));
        scene.description.bodies.push(body);
        scene.description.joints.push(pin(last, (index, xy([-half_length, 0.0]))));
        last = (index, xy([half_length, 0.0]));
    }
    scene.description.joints.push(pin(last, (planks + count, xy(hinge(planks)))));
    scene.description.bodies.extend((0..count).map(load).chain([gorge(span)]));
    scene
}

/// The plank between two hinges, and half the distance between those. In 3D it has a kerb at each side.
pub fn plank(from: [f32; 2], to: [f32; 2]) -> (Body, f32) {
    let [x, y] = [0, 1].map(|axis| (to[axis] - from[axis]) / 2.0);
    let half_length = (x * x + y * y).sqrt();
    let mut colliders = vec![slab([0.0; N], xyz(half_length - 0.03, 0.06, HALF_WIDTH))];
    if N == 3 {
        let kerb = |z: f32| slab(xyz(0.0, 0.18, z), xyz(half_length - 0.1, 0.12, 0.04));
        colliders.extend([-1.0, 1.0].map(|side| kerb(side * (HALF_WIDTH - 0.04))));
    }
    let body = Body {
        rotation: tilt(libm::atan2f(y, x)),
        mass: Some(2.0),
        // Hinges lose no energy, so without damping the bridge would never stop swaying.
        linear_damping: 1.0,
        ..Body::new(Kind::Dynamic, xy([from[0] + x, from[1] + y]), colliders)
    };
    (body, half_length)
}

/// Two banks, `span` apart, whose tops are at y = 0, and the ground between them.
fn gorge(span: f32) -> Body {
    let depth = SAG * span + 2.5;
    let bank = |side: f32| slab(xy([side * (span / 2.0 + 1.5), -depth / 2.0]), xyz(1.5, depth / 2.0, 2.0));
    let ground =
        slab(xy([0.0, -depth - WALL_HALF_THICKNESS]), xyz(span / 2.0 + 3.0, WALL_HALF_THICKNESS, 6.0));
    Body::new(Kind::Static, [0.0; N], vec![ground, bank(-1.0), bank(1.0)])
}
