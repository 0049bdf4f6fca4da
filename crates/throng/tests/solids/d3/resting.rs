//! Resting bodies in 3D stay in place, even with sleep turned off.

use super::*;

/// Checks that, after `steps` steps, every body is at rest within `tolerance` of its starting pose, in metres
/// and radians.
#[track_caller]
fn check_stays_put(world: &mut World, steps: usize, tolerance: f64) {
    let poses: Vec<(BodyId, DVec3, DQuat)> =
        world.bodies().map(|body| (body, position(world, body), orientation(world, body))).collect();
    run(world, steps);
    for (body, start, turn) in poses {
        assert_close(position(world, body), start, tolerance);
        assert_within(orientation(world, body).angle_between(turn), 0.0, tolerance);
        assert_close(velocity(world, body), DVec3::ZERO, 0.01);
        assert_close(angular_velocity(world, body), DVec3::ZERO, 0.01);
    }
}

#[test]
fn a_box_dropped_flat_neither_yaws_nor_wanders() {
    for half_extents in [[0.5; 3], [0.8, 0.1, 0.3], [0.2, 0.6, 0.2]] {
        for (yaw, restitution) in
            [0.0, 0.3, TAU / 8.0, 2.0].into_iter().flat_map(|yaw| [(yaw, 0.0), (yaw, 0.5)])
        {
            let mut world = world_without_sleep();
            let body = body_at_point([3.0, 2.0, -7.0]).rotation(about_y(yaw));
            let body = spawn(&mut world, body, Collider::cuboid(half_extents).restitution(restitution));
            run(&mut world, 600);
            assert_close(position(&world, body), DVec3::new(3.0, half_extents[1].into(), -7.0), 0.005);
            assert_within(orientation(&world, body).angle_between(quaternion(about_y(yaw))), 0.0, 0.005);
        }
    }
}

#[test]
fn a_tower_of_yawed_boxes_stands() {
    for twist in [1e-4, 0.01, 0.2, TAU / 8.0, 1.0] {
        let mut world = world_without_sleep();
        for storey in 0..10_u8 {
            spawn(
                &mut world,
                body_at(0.0, f32::from(storey) + 0.5).rotation(about_y(twist * f64::from(storey))),
                unit_box(),
            );
        }
        check_stays_put(&mut world, 1800, 0.03);
    }
}

#[test]
fn a_tower_of_planks_laid_crosswise_stands() {
    let mut world = world_without_sleep();
    for (storey, side) in (0..12_u8).flat_map(|storey| [(storey, -0.7), (storey, 0.7)]) {
        let turn = DQuat::from_rotation_y(0.3 + f64::from(storey % 2) * TAU / 4.0);
        let body =
            body_at_point(rotated(turn, [0.0, 0.1 + 0.2 * f32::from(storey), side])).rotation(rotation(turn));
        spawn(&mut world, body, Collider::cuboid([1.0, 0.1, 0.15]));
    }
    check_stays_put(&mut world, 1200, 0.02);
}

#[test]
fn a_plank_rests_across_two_edges() {
    for yaw in [0.0, 1e-3, 0.3] {
        let mut world = world_without_sleep();
        for x in [-1.0, 1.0] {
            spawn(&mut world, Body::fixed().position([x, 0.0, 0.0]), fulcrum());
        }
        spawn(&mut world, body_at(0.2, 1.05).rotation(about_y(yaw)), Collider::cuboid([2.0, 0.05, 0.3]));
        check_stays_put(&mut world, 600, 0.005);
    }
}

#[test]
fn an_edge_rests_across_an_edge_if_its_weight_hangs_below() {
    for yaw in [0.0, 0.3, 0.8] {
        let mut world = world_without_sleep();
        spawn(&mut world, Body::fixed().position([0.0, 2.0, 0.0]), fulcrum());
        let beam = Collider::cuboid([2.0, 0.1, 0.1]).rotation(rotation(DQuat::from_rotation_x(TAU / 8.0)));
        let [left, right] = [-2.0, 2.0].map(|x| Collider::ball(0.3).offset([x, -1.0, 0.0]).density(3.0));
        world
            .spawn(&body_at(0.0, 3.0 + 0.02_f32.sqrt()).rotation(about_y(yaw)), &[beam, left, right])
            .unwrap();
        check_stays_put(&mut world, 600, 0.005);
        let touches: Vec<Collision> = world.collision_stays().collect();
        assert_eq!(touches.len(), 1);
        assert_close(widen(touches[0].point), 3.0 * DVec3::Y, 0.005);
        assert_close(widen(touches[0].normal), DVec3::Y, 0.005);
    }
}

#[test]
fn a_pile_of_logs_rests_between_two_chocks() {
    for yaw in [0.0, 0.5] {
        let mut world = world_without_sleep();
        let turn = DQuat::from_rotation_y(yaw);
        let chocks = [-1.5, 1.5].map(|x| Collider::cuboid([0.25, 0.4, 2.0]).offset([x, 0.4, 0.0]));
        world.spawn(&Body::fixed().rotation(about_y(yaw)), &chocks).unwrap();
        for (row, column) in
            (0..5_u8).flat_map(|row| (0..5 - row).map(move |column| (f32::from(row), f32::from(column))))
        {
            let place: [f32; 3] =
                [0.5 * column + 0.25 * row - 1.0, 0.25 + 0.25 * 3.0_f32.sqrt() * row, 0.1 * (column % 2.0)];
            let log = Collider::capsule([0.0, 0.0, -1.0], [0.0, 0.0, 1.0], 0.25);
            spawn(&mut world, body_at_point(rotated(turn, place)).rotation(about_y(yaw)), log);
        }
        check_stays_put(&mut world, 1200, 0.02);
    }
}

#[test]
fn a_laden_table_rests_on_its_four_legs() {
    let legs =
        [Collider::cuboid([0.05, 0.35, 0.05]), Collider::capsule([0.0, -0.3, 0.0], [0.0, 0.3, 0.0], 0.05)];
    for leg in legs {
        let mut world = world_without_sleep();
        let mut parts = vec![Collider::cuboid([1.0, 0.05, 0.6]).offset([0.0, 0.75, 0.0])];
        parts.extend(
            [[-0.9, -0.5], [-0.9, 0.5], [0.9, -0.5], [0.9, 0.5]]
                .map(|[x, z]| leg.clone().offset([x, 0.35, z])),
        );
        let table = world.spawn(&body_at(0.0, 0.0).rotation(about_y(0.4)), &parts).unwrap();
        let load =
            spawn(&mut world, body_at_point([0.3, 1.0, 0.1]), Collider::cuboid([0.2; 3]).density(10.0));
        check_stays_put(&mut world, 600, 0.005);
        let feet: Vec<f32> = world
            .collision_stays()
            .filter(|touch| touch.point[1] < 0.1)
            .map(|touch| touch.impulse / DT)
            .collect();
        assert_eq!(feet.len(), 4);
        assert_near(
            feet.iter().sum::<f32>(),
            (world.mass(table).unwrap() + world.mass(load).unwrap()) * GRAVITY,
            0.01,
        );
    }
}

#[test]
fn a_needle_that_lands_stays_near_the_floor() {
    let rng = &mut rng(7);
    for thickness in [3e-3, 1e-3, 1e-4, 1e-6] {
        let needles = [
            Collider::cuboid([thickness, 1.0, thickness]),
            Collider::capsule([0.0, -1.0, 0.0], [0.0, 1.0, 0.0], thickness),
        ];
        for needle in needles.iter().cycle().take(20) {
            let (mut world, _) = world_with_floor();
            let body = spawn(&mut world, body_at(0.0, 1.5).rotation(random_rotation(rng)), needle.clone());
            run(&mut world, 300);
            assert!(
                (-0.01..=1.01).contains(&height(&world, body)),
                "{thickness}: {}",
                position(&world, body)
            );
        }
    }
}
