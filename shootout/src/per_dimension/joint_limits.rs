//! Checks that every engine stops a joint at the same angles.
//!
//! Each engine has its own convention for a joint's frames. The limits here are lopsided, and both bodies
//! start turned, so a wrong axis, sign or zero stops the joint elsewhere.

use std::f32::consts::TAU;

use anyhow::{Context, Result, ensure};
use throng_files::scene::JointKind;
use throng_scenes::Kind;

use super::{
    Joint, N, geometry,
    motion::Motion,
    parts::{dynamic, vector},
    rivals, rotation_about, rotation_about_z,
    scenes::{Body, Collider, Description, SceneDef, Shape},
    spin, throng_world,
    trials::greatest,
};

/// These three are in radians.
const LIMITS: [f32; 2] = [-0.3, 0.8];
const SWING: f32 = 0.5;
const TOLERANCE: f32 = 0.03;

/// The length of a run. At 1 rad/s, a joint that nothing stops turns by 1.5 rad in it.
const STEPS: usize = 90;

pub fn check() -> Result<()> {
    let hinge = Joint { limits: Some(LIMITS), ..Joint::new(JointKind::Revolute, [0, 1], [[0.0; N]; 2]) };
    let socket = (N == 3).then(|| Joint { kind: JointKind::Spherical, swing: Some(SWING), ..hinge.clone() });
    for joint in [&hinge].into_iter().chain(&socket) {
        for limit in LIMITS {
            let about_the_axis = if N == 2 { [0.0, 0.0, limit.signum()] } else { [limit.signum(), 0.0, 0.0] };
            expect_turn(&spun(joint, about_the_axis), limit.abs())
                .with_context(|| format!("the limit of a {:?} joint", joint.kind))?;
        }
    }
    socket.iter().try_for_each(|socket| expect_turn(&spun(socket, [0.0, 0.6, 0.8]), SWING)).context("a cone")
}

/// Returns a scene of a fixed body, and of a ball that spins on `joint`. The joint's axis is the world's x.
fn spun(joint: &Joint, angular_velocity: [f32; 3]) -> SceneDef {
    const TILT: f32 = 0.7;
    let (sin, cos) = libm::sincosf(TILT);
    let bodies = vec![
        Body { rotation: rotation_about_z(TILT), ..Body::new(Kind::Static, [0.0; N], Vec::new()) },
        Body {
            rotation: rotation_about(vector([0.6, 0.8, 0.0]), -1.1),
            angular_velocity: spin(angular_velocity),
            ..dynamic([0.0; 3], Collider::new(Shape::Ball { radius: 0.5 }))
        },
    ];
    let joints = vec![Joint { axis: Some(vector([cos, -sin, 0.0])), ..joint.clone() }];
    let description = Description { gravity: [0.0; N], bodies, joints, ..Description::default() };
    description.into()
}

/// Fails unless the furthest that the ball turns from its start is `expected` radians, in every engine.
fn expect_turn(scene: &SceneDef, expected: f32) -> Result<()> {
    let mut world = scene.build()?;
    let step = |_| {
        world.step(scene.description.time_step)?;
        Ok(throng_world::motions(&world)?[1])
    };
    let ours: Vec<Motion> = (0..STEPS).map(step).collect::<Result<_>>()?;
    let theirs = rivals::engines(scene, 1).map(|(name, mut engine)| {
        let step = |_| {
            engine.step();
            engine.motion(1)
        };
        (name, (0..STEPS).map(step).collect())
    });
    let rotation = |rotation| geometry::pose([0.0; N], rotation).rotation;
    let undo_start = rotation(scene.description.bodies[1].rotation).inverse();
    for (name, motions) in [("Throng", ours)].into_iter().chain(theirs) {
        let angles = |motion: &Motion| geometry::twist_and_swing(rotation(motion.rotation) * undo_start);
        let turn = greatest(motions.iter().flat_map(angles).map(|angle| libm::remainderf(angle, TAU).abs()));
        ensure!((turn - expected).abs() < TOLERANCE, "{name} in {N}D turns by {turn} rad, not by {expected}");
    }
    Ok(())
}

#[test]
fn every_engine_stops_a_joint_at_the_same_angles() {
    check().unwrap();
}
