//! Changing joints and their bodies, asleep and awake.

use super::{super::super::engine::Snapshot, *};

/// A chain of four links that hangs from a body of this kind, after so many steps.
fn hanging(kind: BodyKind, steps: usize) -> (World, BodyId, Vec<BodyId>) {
    let mut world = world_with_gravity();
    let top = world.spawn(&Body::new(kind), &[]).unwrap();
    let links = chain(&mut world, top, [DVec3::ZERO, DVec3::NEG_Y], 4, Joint::revolute);
    run(&mut world, steps);
    assert_eq!(is_all_asleep(&world), steps > 50);
    (world, top, links)
}

#[test]
fn a_change_of_motor_wakes_a_sleeper_and_the_same_motor_does_not() {
    let (mut world, top, links) = hanging(BodyKind::Static, 60);
    let hinge = world.joints_of(top).unwrap().next().unwrap();
    world.set_joint_motor(hinge, Motor::speed(0.0, 100.0)).unwrap();
    assert!(!world.is_sleeping(links[3]).unwrap());
    for _ in 0..60 {
        world.set_joint_motor(hinge, Motor::speed(0.0, 100.0)).unwrap();
        run(&mut world, 1);
    }
    assert!(is_all_asleep(&world));
    assert_eq!(world.stats().joints, 0);
    world.set_joint_motor(hinge, Motor::speed(1.0, 100.0)).unwrap();
    run(&mut world, 30);
    assert_within(world.joint_angle(hinge).unwrap(), 0.5, 0.01);
}

#[test]
fn moving_the_body_at_the_other_end_wakes_a_sleeper() {
    type Move = fn(&mut World, BodyId) -> Result<(), Error>;
    let teleport: Move = |world, top| world.set_position(top, xy(0.0, 0.5));
    let drive: Move = |world, top| world.set_velocity(top, xy(0.0, 1.0));
    for (kind, change) in
        [(BodyKind::Static, teleport), (BodyKind::Kinematic, teleport), (BodyKind::Kinematic, drive)]
    {
        let (mut world, top, links) = hanging(kind, 60);
        change(&mut world, top).unwrap();
        run(&mut world, 30);
        assert_within(height(&world, links[3]), 0.5 - 0.875, 0.002);
    }
}

#[test]
fn a_jointed_body_may_be_removed_disabled_teleported_or_made_static() {
    for steps in [10, 60] {
        let (mut world, _, links) = hanging(BodyKind::Static, steps);
        world.despawn(links[1]).unwrap();
        assert_eq!(world.joint_count(), 2);
        run(&mut world, 30);
        assert_within(height(&world, links[0]), -0.125, 0.001);
        assert!(height(&world, links[3]) < -2.0 && total_gap(&world) < 0.001);

        let (mut world, _, links) = hanging(BodyKind::Static, steps);
        world.set_body_enabled(links[2], false).unwrap();
        run(&mut world, 15);
        assert!(world.joint_count() == 4 && height(&world, links[3]) < -1.1);
        world.set_body_enabled(links[2], true).unwrap();
        run(&mut world, 30);
        assert_below(total_gap(&world), 0.001);

        let (mut world, _, links) = hanging(BodyKind::Static, steps);
        world.set_position(links[2], xyz(2.0, 1.0, 1.0)).unwrap();
        assert_below(
            peak(&mut world, 120, |world| links.iter().map(|&link| f64::from(speed(world, link))).sum()),
            12.0,
        );
        assert_below(total_gap(&world), 0.001);

        let (mut world, top, links) = hanging(BodyKind::Static, steps);
        world.set_body_kind(links[1], BodyKind::Static).unwrap();
        world.despawn(top).unwrap();
        run(&mut world, 30);
        assert_within(height(&world, links[3]), -0.875, 0.001);
    }
}

#[test]
fn joints_that_contradict_each_other_stay_calm() {
    for kind in
        [Joint::fixed, Joint::revolute, Joint::spherical, |a, b| Joint::distance(a, b).limits(0.5, 0.5)]
    {
        let mut world = world_with_gravity();
        let walls = ground(&mut world);
        let [a, b] = [-0.5, 0.5].map(|x| spawn(&mut world, body_at(x, 0.0), cube(0.4)));
        join(&mut world, kind(a, b).local_anchors(xy(0.3, 0.0), xy(-0.3, 0.0)));
        join(&mut world, kind(walls, a).local_anchors(xy(-3.0, 0.0), xy(-0.3, 0.0)));
        join(&mut world, kind(walls, b).local_anchors(xy(3.0, 0.0), xy(0.3, 0.0)));
        assert_below(peak(&mut world, 300, |world| f64::from(speed(world, a) + speed(world, b))), 3.0);
        assert_below(position(&world, a).length(), 3.0);
    }
}

#[test]
fn a_joint_that_starts_far_from_satisfied_closes_without_throwing() {
    for kind in [Joint::fixed, Joint::revolute, Joint::spherical, Joint::prismatic] {
        in_both_solvers(|prepare| {
            let mut world = World::new();
            let [a, b] = [0.0, 6.0].map(|y| spawn(&mut world, body_at(y, y), cube(0.5)));
            let joint = join(&mut world, kind(a, b).local_anchors(xy(0.4, 0.0), xy(-0.4, 0.0)));
            prepare(&mut world, b);
            assert_below(peak(&mut world, 240, kinetic_energy), 0.01);
            assert_within(world.joint_axis_position(joint, JointAxis::Y).unwrap(), 0.0, 0.001);
        });
    }
}

#[test]
fn a_restored_world_goes_on_to_the_bit() {
    let (mut world, _) = world_with_floor();
    ragdoll(&mut world, DVec3::new(9.0, 1.0, 0.0), 0.3, 1.0);
    let top = world.spawn(&Body::fixed().position(xy(0.0, 3.0)), &[]).unwrap();
    let links = chain(&mut world, top, [DVec3::Y * 3.0, DVec3::X], 16, |a, b| {
        Joint::spherical(a, b).break_force(400.0)
    });
    world.set_mass(links[15], Some(60.0)).unwrap();
    run(&mut world, 20);
    let mut snapshot = Snapshot::new();
    world.save(&mut snapshot);
    let history = |world: &mut World| {
        (0..120)
            .map(|_| (run(world, 1), world.state_hash(), world.broken_joints().to_vec()))
            .collect::<Vec<_>>()
    };
    let first = history(&mut world);
    assert!(first.iter().any(|(_, _, broken)| !broken.is_empty()));
    world.restore(&snapshot).unwrap();
    assert!(history(&mut world) == first);
    let mut copy = World::new();
    copy.set_simd(throng::Simd::Baseline);
    copy.restore(&snapshot).unwrap();
    assert!(history(&mut copy) == first);
}

#[test]
fn joints_are_drawn_from_centres_to_anchors() {
    let (world, _, links) = hanging(BodyKind::Static, 1);
    let last = world.joints_of(links[3]).unwrap().next().unwrap();
    let mut points = Vec::new();
    world.draw_joints(|stroke| {
        points.extend(points_on(stroke.figure).into_iter().filter(|_| stroke.joint == Some(last)))
    });
    assert!(points.iter().any(|&point| widen(point).distance(DVec3::Y * -0.75) < 1e-4), "{points:?}");
    assert!(points.iter().all(|&point| widen(point).distance(DVec3::Y * -0.75) < 0.126));
}

#[test]
fn a_door_that_is_set_to_an_angle_within_its_limits_stays_there() {
    let mut world = World::new();
    let frame = ground(&mut world);
    let door = spawn(&mut world, body_at(0.0, 0.0), cube(1.0));
    let hinge = join(&mut world, Joint::revolute(frame, door).limits(-2.0, 2.0));
    for angle in [1.9, -1.9, 1.9] {
        world.set_rotation(door, about_z(angle)).unwrap();
        run(&mut world, 30);
        assert_within(f64::from(world.joint_angle(hinge).unwrap()), f64::from(angle), 1e-4);
    }
}
