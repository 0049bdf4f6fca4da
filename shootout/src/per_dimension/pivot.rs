//! A scene's joints in the one form from which every rival's are made, and in which every engine's are
//! measured.

use std::{
    array,
    f32::consts::{PI, TAU},
};

use throng_files::scene::JointKind;

use super::{Joint, N, geometry, motion::Motion, rapier::math::Pose, scenes::Description, trials::greatest};

/// Box2D and Box3D take no limit further from zero than this, in radians.
const MAX_LIMIT: f32 = 0.99 * PI;

/// Box3D narrows any cone that is wider than this, in radians.
const MAX_SWING: f32 = PI / 2.0;

/// A revolute or a spherical joint.
pub struct Pivot {
    /// The indices of A and B in the scene.
    pub bodies: [usize; 2],
    /// The joint's anchor and frame in each body's own frame. In 3D, x is the hinge or the cone's middle.
    pub frames: [Pose; 2],
    /// Whether it turns about one axis only, as every joint does in 2D.
    pub is_hinge: bool,
    /// The least and the greatest angle of a hinge, or of the twist, in radians.
    pub limits: Option<[f32; 2]>,
    /// The half-angle of the cone, in radians.
    pub swing: Option<f32>,
    pub collides: bool,
}

impl Pivot {
    /// Returns all the joints of a scene.
    ///
    /// # Panics
    /// If a rival cannot be given one of them exactly, since it would then run another scene than Throng.
    pub fn all(scene: &Description) -> Vec<Self> {
        let pivot = |(index, joint)| {
            Self::new(joint, scene)
                .unwrap_or_else(|lack| panic!("the rivals cannot take joints[{index}], {joint:?}: {lack}"))
        };
        scene.joints.iter().enumerate().map(pivot).collect()
    }

    fn new(joint: &Joint, scene: &Description) -> Result<Self, &'static str> {
        let Joint { kind, axis, frames, limits, swing, collide, user_data, .. } = *joint;
        if !matches!(kind, JointKind::Revolute | JointKind::Spherical) {
            return Err("it is neither revolute nor spherical");
        }
        let bodies = [joint.a.ok_or("it has no body `a`")?, joint.b];
        let anchors = [joint.anchor_a, joint.anchor_b];
        let bare = Joint::new(kind, bodies, anchors);
        if *joint != (Joint { axis, frames, limits, swing, collide, user_data, ..bare }) {
            return Err("they take only anchors, `axis`, `frames`, `limits`, `swing` and `collide`");
        }
        if limits.into_iter().flatten().any(|limit| limit.abs() > MAX_LIMIT) {
            return Err("a limit is more than 0.99 π from zero");
        }
        let is_hinge = N == 2 || kind == JointKind::Revolute;
        if swing.is_some_and(|swing| is_hinge || swing > MAX_SWING) {
            return Err("only a spherical joint in 3D has a `swing`, of at most π / 2");
        }

        let rotation = |rotation| geometry::pose([0.0; N], rotation).rotation;
        let rotations = frames.map(|frames| frames.map(rotation)).unwrap_or_else(|| {
            // The frames line up as the bodies lie in the scene.
            let [a, b] = bodies.map(|body| rotation(scene.bodies[body].rotation));
            let on_a = geometry::joint_frame(axis, is_hinge);
            [on_a, b.inverse() * a * on_a]
        });
        let frames = [0, 1].map(|side| Pose::from_parts(anchors[side].into(), rotations[side]));
        Ok(Self { bodies, frames, is_hinge, limits, swing, collides: collide })
    }

    /// Returns the distance between the two anchors, in metres.
    pub fn gap(&self, motions: &[Motion]) -> f32 {
        let [a, b] = self.place(motions);
        (b.translation - a.translation).length()
    }

    /// Returns how far the joint is beyond its limits or its cone, in radians, if it has either.
    pub fn excess_angle(&self, motions: &[Motion]) -> Option<f32> {
        if self.limits.is_none() && self.swing.is_none() {
            return None;
        }
        let [a, b] = self.place(motions);
        let [twist, swing] = geometry::twist_and_swing(a.rotation.inverse() * b.rotation);
        let beyond_limits = self.limits.map(|[min, max]| {
            // A pose does not tell whole turns, so this goes the shorter way round to the limits.
            libm::remainderf(twist - (min + max) / 2.0, TAU).abs() - (max - min) / 2.0
        });
        let beyond_cone = self.swing.map(|cone| swing - cone);
        Some(greatest([0.0].into_iter().chain(beyond_limits).chain(beyond_cone)))
    }

    /// Returns both frames along the world's axes. They are measured from A's origin, so that a joint far
    /// from the world's gains no rounding error here.
    fn place(&self, motions: &[Motion]) -> [Pose; 2] {
        let origin = motions[self.bodies[0]].position;
        [0, 1].map(|side| {
            let Motion { position, rotation, .. } = motions[self.bodies[side]];
            geometry::pose(array::from_fn(|axis| position[axis] - origin[axis]), rotation) * self.frames[side]
        })
    }
}
