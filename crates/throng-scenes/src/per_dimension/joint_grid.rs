//! A net of balls that only joints hold together.

use super::{
    Body, Collider, Joint, N, SceneDef, Shape,
    joints::{BALL_JOINT, xyz},
    rigid::with_gravity,
};
use crate::Kind;

/// In 2D, the net hangs from the middle ball of its top row and from this many on each side of that.
const PEGS_EACH_SIDE: usize = 3;

/// A square net of `count` balls, 1 m apart, that collide with nothing. Each is pinned to its neighbours,
/// half way between them. If `count` is not a square, the last row is short.
///
/// The 2D net hangs from the seven balls in the middle of its first row. The 3D net starts out level, and
/// swings down from the whole of that row. Those balls are static, and are part of the count.
pub fn joint_grid(count: usize) -> SceneDef {
    let side = (1..).find(|side| side * side >= count).expect("the range is endless");
    // These lead from a ball to the next in its row, and to the next in its column.
    let along = xyz(1.0, 0.0, 0.0);
    let across = if N == 2 { xyz(0.0, -1.0, 0.0) } else { xyz(0.0, 0.0, 1.0) };
    let is_peg = |index: usize| index < side && (N == 3 || index.abs_diff(side / 2) <= PEGS_EACH_SIDE);
    let ball = |index: usize| {
        let [column, row] = [(index % side) as f32 - (side / 2) as f32, (index / side) as f32];
        let position = std::array::from_fn(|axis| column * along[axis] + row * across[axis] + 0.0);
        let collider = Collider { mask: 0, ..Collider::new(Shape::Ball { radius: 0.4 }) };
        Body::new(if is_peg(index) { Kind::Static } else { Kind::Dynamic }, position, vec![collider])
    };
    let mut scene = with_gravity((0..count).map(ball).collect());
    for b in 0..count {
        let neighbours = [(b >= side).then(|| (b - side, across)), (b % side > 0).then(|| (b - 1, along))];
        for (a, step) in neighbours.into_iter().flatten().filter(|&(a, _)| !(is_peg(a) && is_peg(b))) {
            let anchors = [0.5, -0.5].map(|half| step.map(|part| half * part + 0.0));
            scene.description.joints.push(Joint::new(BALL_JOINT, [a, b], anchors));
        }
    }
    scene
}
