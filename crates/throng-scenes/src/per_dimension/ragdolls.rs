//! Figures of capsules, whose joints have limits.

use rand::RngExt;
use throng_files::scene::JointKind;

use super::{
    Body, Description, Joint, N, SceneDef, Shape,
    joints::{sum, xy},
    rigid::{UP, WALL_HALF_THICKNESS, lattice, slab, solid, vector, with_gravity},
    tilt,
};
use crate::{
    Kind,
    sampling::{self, rotated, uniform},
};

/// The number of figures that start above each other.
const DEPTH: usize = 4;

/// The distance between two figures, in metres. A figure is 1.8 m tall.
const SPACING: f32 = 2.0;

/// How a bone may turn on its parent, in radians.
#[derive(Clone, Copy)]
enum Socket {
    /// Within a cone, and with a twist to either side. In 2D it turns as far as the cone allows.
    Ball { swing: f32, twist: f32 },
    /// About one axis, between two limits.
    Hinge([f32; 2]),
}

/// A capsule of a figure that is seen from the front, with its middle at the origin. Lengths are in metres.
#[derive(Clone, Copy)]
struct Bone {
    /// The index of the bone that this one is joined to at `from`, and how.
    parent: Option<(usize, Socket)>,
    from: [f32; 2],
    to: [f32; 2],
    radius: f32,
}

const WAIST: Socket = Socket::Ball { swing: 0.5, twist: 0.4 };
const NECK: Socket = Socket::Ball { swing: 0.6, twist: 0.8 };
const HIP: Socket = Socket::Ball { swing: 0.9, twist: 0.4 };
const SHOULDER: Socket = Socket::Ball { swing: 1.4, twist: 0.8 };
const BENDS_BACK: Socket = Socket::Hinge([-0.05, 2.2]);
const BENDS_FORTH: Socket = Socket::Hinge([-2.2, 0.05]);

/// The pelvis, the chest, the head, two legs and two arms. A parent comes before its children, so the first
/// few bones are a linkage too.
const BONES: [Bone; 11] = [
    Bone { parent: None, from: [0.0, 0.05], to: [0.0, 0.18], radius: 0.12 },
    Bone { parent: Some((0, WAIST)), from: [0.0, 0.28], to: [0.0, 0.48], radius: 0.13 },
    Bone { parent: Some((1, NECK)), from: [0.0, 0.67], to: [0.0, 0.78], radius: 0.1 },
    Bone { parent: Some((0, HIP)), from: [-0.1, -0.04], to: [-0.13, -0.43], radius: 0.075 },
    Bone { parent: Some((3, BENDS_BACK)), from: [-0.13, -0.43], to: [-0.16, -0.84], radius: 0.06 },
    Bone { parent: Some((0, HIP)), from: [0.1, -0.04], to: [0.13, -0.43], radius: 0.075 },
    Bone { parent: Some((5, BENDS_BACK)), from: [0.13, -0.43], to: [0.16, -0.84], radius: 0.06 },
    Bone { parent: Some((1, SHOULDER)), from: [-0.2, 0.52], to: [-0.36, 0.28], radius: 0.055 },
    Bone { parent: Some((7, BENDS_FORTH)), from: [-0.36, 0.28], to: [-0.52, 0.04], radius: 0.05 },
    Bone { parent: Some((1, SHOULDER)), from: [0.2, 0.52], to: [0.36, 0.28], radius: 0.055 },
    Bone { parent: Some((9, BENDS_FORTH)), from: [0.36, 0.28], to: [0.52, 0.04], radius: 0.05 },
];

impl Bone {
    /// The origin of the bone's body.
    fn middle(&self) -> [f32; 2] {
        [0, 1].map(|axis| (self.from[axis] + self.to[axis]) / 2.0)
    }

    /// A point of the figure, in the frame of the bone's body.
    fn local(&self, point: [f32; 2]) -> [f32; N] {
        xy([0, 1].map(|axis| point[axis] - self.middle()[axis]))
    }

    /// The joint to the bone's parent, in a figure whose first body has the index `first`.
    fn joint(&self, first: usize, index: usize) -> Option<Joint> {
        let (parent, socket) = self.parent?;
        let anchors = [BONES[parent].local(self.from), self.local(self.from)];
        let hinge = Joint::new(JointKind::Revolute, [first + parent, first + index], anchors);
        let [x, y] = [0, 1].map(|axis| self.to[axis] - self.from[axis]);
        let [x, y] = [x, y].map(|part| part / (x * x + y * y).sqrt());
        Some(match socket {
            Socket::Ball { swing, .. } if N == 2 => Joint { limits: Some([-swing, swing]), ..hinge },
            Socket::Ball { swing, twist } => Joint {
                kind: JointKind::Spherical,
                axis: Some(xy([x, y])),
                swing: Some(swing),
                limits: Some([-twist, twist]),
                ..hinge
            },
            Socket::Hinge(limits) => {
                Joint { axis: (N == 3).then(|| xy([-y, x])), limits: Some(limits), ..hinge }
            }
        })
    }
}

/// Adds the first `bones` bones of a figure that leans by the angle `lean`.
fn add_figure(scene: &mut Description, bones: usize, middle: [f32; N], lean: f32, velocity: [f32; N]) {
    let first = scene.bodies.len();
    for (index, bone) in BONES.iter().enumerate().take(bones) {
        let capsule =
            Shape::Capsule { a: bone.local(bone.from), b: bone.local(bone.to), radius: bone.radius };
        let position = sum(middle, xy(rotated(bone.middle(), lean)));
        scene.bodies.push(Body { rotation: tilt(lean), velocity, ..solid(position, capsule) });
        scene.joints.extend(bone.joint(first, index));
    }
}

/// Figures of 11 capsules that fall on a floor, four deep. `count` is the number of capsules, so the last
/// figure may lack limbs. The floor is the last body.
pub fn ragdolls(count: usize, seed: u64) -> SceneDef {
    let rng = &mut sampling::rng(seed);
    let figures = count.div_ceil(BONES.len());
    let holds_all = |columns: &usize| DEPTH * columns.pow(N as u32 - 1) >= figures;
    let columns = (1..).find(holds_all).expect("the range is endless");
    let (points, half_extents) = lattice(figures, columns, SPACING);
    let mut scene = with_gravity(Vec::new());
    for (figure, point) in points.into_iter().enumerate() {
        let middle = sum(point, vector(UP, half_extents[UP] + 0.2, 0.0));
        let (lean, velocity) = (rng.random_range(-0.5..0.5), uniform(rng, [0.5; N]));
        add_figure(&mut scene.description, count - figure * BONES.len(), middle, lean, velocity);
    }
    let floor = slab([0.0; N], vector(UP, WALL_HALF_THICKNESS, half_extents[0] + 10.0));
    let ground = Body::new(Kind::Static, vector(UP, -WALL_HALF_THICKNESS, 0.0), vec![floor]);
    scene.description.bodies.push(ground);
    scene
}
