//! The loads that joints report, and breaking.

use super::*;

/// 10 kg on a joint, whose anchor is `arm` to its left.
fn hang(
    kind: impl Fn(BodyId, BodyId) -> Joint,
    arm: f32,
    prepare: &dyn Fn(&mut World, BodyId),
) -> (World, BodyId, JointId) {
    let mut world = world_with_gravity();
    let top = ground(&mut world);
    let load = spawn(&mut world, body_at(arm, -1.0).mass(10.0), cube(0.4));
    let joint = join(&mut world, kind(top, load));
    prepare(&mut world, load);
    (world, load, joint)
}

#[test]
fn a_joint_reports_its_load_at_any_number_of_substeps() {
    let kinds: [fn(BodyId, BodyId) -> Joint; 5] =
        [Joint::fixed, Joint::revolute, Joint::spherical, Joint::distance, |a, b| {
            Joint::distance(a, b).limits(0.0, 1.0)
        }];
    in_both_solvers(|prepare| {
        for (kind, substeps) in kinds.into_iter().flat_map(|kind| [1, 4, 13].map(|substeps| (kind, substeps)))
        {
            let (mut world, _, joint) = hang(kind, 0.0, prepare);
            world.set_substeps(substeps).unwrap();
            for steps in [1, 9, 60] {
                run(&mut world, steps);
                assert_below(widen(world.joint_force(joint).unwrap()).distance(DVec3::Y * 100.0), 0.6);
            }
            assert!(is_all_asleep(&world));
        }
        let (mut world, _, weld) = hang(|a, b| Joint::fixed(a, b).anchor(xy(0.0, -1.0)), 1.5, prepare);
        run(&mut world, 10);
        assert_below(widen_angular(world.joint_torque(weld).unwrap()).distance(DVec3::Z * 150.0), 0.5);
    });
}

#[test]
fn a_joint_breaks_above_its_strength_with_one_event() {
    in_both_solvers(|prepare| {
        let cases = [([110.0, 1e3], false), ([90.0, 1e3], true), ([1e3, 55.0], false), ([1e3, 45.0], true)];
        for ([force, torque], breaks) in cases {
            let weld = |a, b| {
                Joint::fixed(a, b).anchor(xy(0.0, -1.0)).break_force(force).break_torque(torque).user_data(7)
            };
            let (mut world, load, joint) = hang(weld, 0.5, prepare);
            let mut events = Vec::new();
            for _ in 0..60 {
                run(&mut world, 1);
                events.extend_from_slice(world.broken_joints());
            }
            assert_eq!(
                (events.len(), world.contains_joint(joint), height(&world, load) < -5.0),
                (breaks.into(), !breaks, breaks)
            );
            for event in events {
                assert_eq!((event.joint, event.user_data, event.bodies[1]), (joint, 7, load));
                assert_within(event.force, 100.0, 2.0);
            }
        }
    });
}

#[test]
fn each_link_of_a_chain_bears_what_hangs_below_it() {
    let mut world = world_with_gravity();
    loaded_chain(&mut world, DVec3::NEG_Y, 10, 100.0, Joint::revolute);
    run(&mut world, 1);
    let joints: Vec<JointId> = world.joints().collect();
    for (above, &joint) in (0_u8..).zip(&joints) {
        assert_within(world.joint_force(joint).unwrap()[1], GRAVITY * f32::from(110 - above), 1.0);
    }
    run(&mut world, 60);
    assert!(is_all_asleep(&world));
    world.set_joint_strength(joints[5], 1000.0, f32::INFINITY).unwrap();
    run(&mut world, 1);
    assert_eq!(world.broken_joints().iter().map(|event| event.joint).collect::<Vec<_>>(), [joints[5]]);
}
