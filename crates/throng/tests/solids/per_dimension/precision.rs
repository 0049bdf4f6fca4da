//! Rounding does not show far from the origin, on very large shapes, or at a high spin.

use super::*;

/// The spacing of floats near `x`, at most.
fn spacing(x: f32) -> f64 {
    f64::from(x.abs() * f32::EPSILON)
}

#[test]
fn a_body_moves_at_its_speed_at_any_distance() {
    for distance in [30.0, 400.0, -1e4, 1e6] {
        for speed in [1e-4, 0.01, 0.7, 20.0] {
            let mut world = World::new();
            world.set_sleep_allowed(false);
            let bodies = [BodyKind::Dynamic, BodyKind::Kinematic]
                .map(|kind| world.spawn(&Body::new(kind).position([distance; N]).velocity([speed; N]), &[]));
            run(&mut world, 600);
            let expected = f64::from(distance) + 10.0 * f64::from(speed);
            for body in bodies {
                let tolerance = spacing(distance) + 1e-5 * f64::from(speed);
                assert_within(height(&world, body.unwrap()), expected, tolerance);
            }
        }
    }
}

#[test]
fn a_teleport_leaves_no_trace_of_the_old_position() {
    let mut world = World::new();
    let body = spawn(&mut world, body_at(1e6, 0.0).velocity(xy(1.0, 0.0)), unit_box());
    run(&mut world, 1);
    world.set_position(body, [0.0; N]).unwrap();
    run(&mut world, 1);
    assert_within(position(&world, body).x, DT, 1e-8);
}

/// Drops a stack of five boxes and slides a sixth, on a floor whose top is at `origin`. Returns where they
/// fall asleep, from there.
fn stack_and_slide(origin: [f32; N], half: f32) -> Vec<DVec3> {
    let at = |x: f32, y: f32| narrow(widen(origin) + widen(xy(x, y)));
    let mut world = world_with_gravity();
    spawn(&mut world, Body::fixed().position(at(0.0, -1.0)), Collider::cuboid(xyz(20.0, 1.0, 20.0)));
    let block = Collider::cuboid([half; N]);
    let mut bodies = vec![spawn(&mut world, body_at_point(at(4.0, half)).velocity(xy(2.0, 0.0)), block)];
    for level in (0..5_u8).map(f32::from) {
        // The places are exact in an `f32`, and the height at rest is not.
        let body = body_at_point(at(level * half / 8.0, (2.0 * level + 1.0) * half));
        bodies.push(spawn(&mut world, body, Collider::cuboid([0.99 * half; N])));
    }
    run(&mut world, 180);
    assert_eq!(world.sleeping_body_count(), bodies.len(), "{origin:?}");
    bodies.iter().map(|&body| position(&world, body) - widen(origin)).collect()
}

#[test]
fn bodies_stack_and_slide_far_away_as_they_do_at_the_origin() {
    for half in [0.125, 0.5] {
        let near = stack_and_slide([0.0; N], half);
        for origin in [xy(1e4, 0.0), xy(0.0, 1e4), [-1e4; N], [700.0; N]] {
            for (far, &near) in stack_and_slide(origin, half).into_iter().zip(&near) {
                assert_close(far, near, 5e-4 + spacing(1e4));
            }
        }
    }
}

/// Floors whose top is at y = 0, and which reach `half` each way along x.
fn floors(half: f32) -> [Collider; 4] {
    [
        Collider::cuboid(xyz(half, 0.5, half)).offset(xy(0.0, -0.5)),
        Collider::cuboid([half; N]).offset(xy(0.0, -half)),
        Collider::capsule(xy(-half, -4.0), xy(half, -4.0), 4.0),
        thin_floor(-half, half),
    ]
}

/// Slides a `shape` along a `floor` from `x`, and returns its height and its velocity after a second.
fn slide_on(floor: &Collider, shape: &Collider, x: f32, floor_is_first: bool) -> (f32, DVec3) {
    let mut world = world_with_gravity();
    let mut parts = [(Body::fixed(), floor), (body_at(x, 0.3).velocity(xy(2.0, 0.0)), shape)];
    parts.rotate_left(usize::from(!floor_is_first));
    let bodies = parts.map(|(body, collider)| spawn(&mut world, body, collider.clone().friction(0.1)));
    let body = bodies[usize::from(floor_is_first)];
    run(&mut world, 60);
    (height(&world, body), velocity(&world, body))
}

#[test]
fn a_vast_floor_holds_every_shape_as_a_small_one_does() {
    let shapes = [
        Collider::ball(0.25),
        Collider::cuboid(xyz(0.3, 0.2, 0.1)),
        Collider::capsule(xy(-0.2, 0.0), xy(0.2, 0.0), 0.1),
    ];
    for (shape, kind) in shapes.iter().flat_map(|shape| (0..4).map(move |kind| (shape, kind))) {
        for floor_is_first in [true, false] {
            let (height, velocity) = slide_on(&floors(16.0)[kind], shape, 0.0, floor_is_first);
            for (half, x) in [(2e3, 100.0), (5e5, 0.0), (5e5, -3e5), (1e8, 7e3)] {
                let vast = slide_on(&floors(half)[kind], shape, x, floor_is_first);
                let is_same = (vast.0 - height).abs() < 1e-3 && vast.1.distance(velocity) < 0.01;
                assert!(is_same, "{shape:?} at {x} on floor {kind} of {half}: {vast:?}, {height} {velocity}");
            }
        }
    }
}

#[test]
fn a_stack_falls_asleep_anywhere_on_a_vast_slope() {
    for (half, along, angle) in [(5e3, 4e3, 0.1), (2e4, -1e4, -0.05), (5e5, 10.0, 0.001), (5e5, 4e5, 0.0)] {
        let mut world = world_with_gravity();
        let slope = quaternion(about_z(angle));
        spawn(&mut world, Body::fixed().rotation(about_z(angle)), Collider::cuboid(xyz(half, 0.5, half)));
        let stack = [1.0, 2.0, 3.0].map(|y| {
            let body = body_at_point(rotated(slope, xy(along, y))).rotation(about_z(angle));
            (y, spawn(&mut world, body, unit_box()))
        });
        run(&mut world, 120);
        for (y, body) in stack {
            assert!(world.is_sleeping(body).unwrap(), "{half} {along}");
            assert_within((slope.inverse() * position(&world, body)).y, y, 0.005);
        }
    }
}

#[test]
fn a_body_turns_as_far_as_it_should_at_any_spin() {
    // A sub-step turns by exactly half a turn at 240π rad/s.
    for rate in [1.0, 90.0, 230.0, -500.0, 240.0 * PI, 1e3, 480.0 * PI, 5e3, 1e5] {
        for shape in [Collider::ball(0.5), Collider::cuboid(xyz(0.5, 0.3, 0.1))] {
            for kind in [BodyKind::Dynamic, BodyKind::Kinematic] {
                let mut world = World::new();
                let body = Body::new(kind).angular_velocity(angular_about_z(rate));
                let body = spawn(&mut world, body, shape.clone());
                run(&mut world, 6);
                let angle = 6.0 * f64::from(rate) * f64::from(DT);
                let expected = DQuat::from_rotation_z(angle) * DVec3::X;
                assert_close(orientation(&world, body) * DVec3::X, expected, 2e-5 * angle.abs());
                assert_near(angular_velocity(&world, body).z, rate, 1e-4);
            }
        }
    }
}
