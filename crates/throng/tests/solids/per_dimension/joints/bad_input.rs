//! Joints that make no sense are refused by name, and change nothing.

use super::*;

#[test]
fn each_fault_of_a_new_joint_is_named() {
    let mut world = World::new();
    let [a, b, gone] = [0.0, 1.0, 2.0].map(|x| spawn(&mut world, body_at(x, 0.0), cube(0.5)));
    world.despawn(gone).unwrap();
    let foreign = ground(&mut World::new());
    let cases = [
        (Joint::fixed(a, a), "the joint joins a body to itself"),
        (Joint::fixed(a, gone), "stale body handle"),
        (Joint::fixed(foreign, b), "belongs to another world"),
        (Joint::prismatic(a, b).axis([0.0; N]), "axis of zero length"),
        (Joint::prismatic(a, b).axis([f32::NAN; N]), "axis is NaN"),
        (Joint::revolute(a, b).anchor([f32::INFINITY; N]), "anchor is NaN or infinite"),
        (Joint::revolute(a, b).limits(1.0, -1.0), "lower limit, 1.0, above its upper one, -1.0"),
        (Joint::revolute(a, b).limits(f32::NAN, 1.0), "lower limit is NaN"),
        (Joint::distance(a, b).limits(-2.0, -1.0), "greatest length must be zero or more"),
        (Joint::revolute(a, b).motor(Motor::speed(1.0, -5.0)), "motor's greatest force must be zero or more"),
        (Joint::revolute(a, b).spring(Spring::new(-1.0, 1.0)), "spring's frequency"),
        (Joint::revolute(a, b).friction(-1.0), "joint friction"),
        (Joint::fixed(a, b).break_force(-1.0), "breaking force"),
        (Joint::fixed(a, b).limits(0.0, 1.0), "has no limits"),
        (Joint::general(a, b).friction(1.0), "name the axis"),
        (Joint::distance(a, b).freedom(JointAxis::Y, Freedom::LOCKED), "no axis but x"),
    ];
    let hash = world.state_hash();
    for (joint, expected) in cases {
        let message = world.add_joint(&joint).unwrap_err().to_string();
        assert!(message.contains(expected), "`{message}` lacks `{expected}`");
        let in_bulk = world.add_joints(&[Joint::fixed(a, b), joint]).unwrap_err().to_string();
        assert_eq!((in_bulk, world.state_hash()), (format!("joint 1: {message}"), hash));
    }
}

#[test]
fn a_refused_change_keeps_the_joint_as_it_was() {
    let mut world = World::new();
    let [a, b] = [0.0, 1.0].map(|x| spawn(&mut world, body_at(x, 0.0), cube(0.5)));
    let joints = world
        .add_joints(&[Joint::revolute(a, b).limits(-1.0, 1.0).user_data(3), Joint::ignore(a, b)])
        .unwrap();
    let hash = world.state_hash();
    assert!(
        world.set_joint_limits(joints[0], [2.0, 1.0]).is_err()
            && world.set_joint_target(joints[0], [0.0; N]).is_err()
    );
    assert!(world.set_joint_motor(joints[1], Motor::speed(1.0, 1.0)).is_err());
    assert_eq!(world.joint_axis_position(joints[0], JointAxis::SwingY).is_ok(), N == 3);
    assert_eq!(world.state_hash(), hash);
    assert_eq!(world.joint_freedom(joints[0], JointAxis::Angle), Ok(Freedom::FREE.limits(-1.0, 1.0)));
    assert_eq!((world.joint_data(joints[0]), world.joint_bodies(joints[0])), (Ok(3), Ok([a, b])));
    assert!(world.joints_of(b).unwrap().eq([joints[1], joints[0]]));

    world.despawn(a).unwrap();
    assert_eq!(
        world.joint_angle(joints[0]).unwrap_err().to_string(),
        "stale joint handle: it has been removed"
    );
    assert_eq!((world.joint_count(), world.joints_of(b).unwrap().count()), (0, 0));
}
