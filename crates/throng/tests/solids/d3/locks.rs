//! Locks on rotation about the world's axes.

use super::*;

fn every_lock() -> impl Iterator<Item = [bool; 3]> {
    (0..8).map(|bits: u8| array::from_fn(|axis| bits >> axis & 1 == 1))
}

/// Spawns a tilted cuboid, whose inertia tensor couples all three axes.
fn spawn_tilted_cuboid(world: &mut World, rng: &mut Pcg32, locks: [bool; 3]) -> BodyId {
    spawn(
        world,
        body_at(0.0, 1.0).rotation(random_rotation(rng)).locked_axes(locks),
        Collider::cuboid([0.2, 0.4, 0.6]),
    )
}

/// Runs the world, calling `push` before each step. The body must rotate about each free axis, and about no
/// other.
#[track_caller]
fn check_turning(world: &mut World, body: BodyId, mut push: impl FnMut(&mut World)) {
    let locks = world.locked_axes(body).unwrap();
    let mut fastest = DVec3::ZERO;
    let start = orientation(world, body);
    for _ in 0..180 {
        push(world);
        run(world, 1);
        fastest = fastest.max(angular_velocity(world, body).abs());
    }
    for axis in 0..3 {
        assert!(
            if locks[axis] { fastest[axis] < 1e-6 } else { fastest[axis] > 0.05 },
            "{locks:?}: {fastest}"
        );
        if locks[(axis + 1) % 3] && locks[(axis + 2) % 3] {
            assert_close(
                orientation(world, body) * start.inverse() * DVec3::AXES[axis],
                DVec3::AXES[axis],
                1e-4,
            );
        }
    }
}

#[test]
fn each_lock_holds_against_contacts() {
    let rng = &mut rng(1);
    for locks in every_lock().flat_map(|locks| [locks; 4]) {
        let mut world = world_with_gravity();
        add_pen(&mut world, 2.0);
        let body = spawn_tilted_cuboid(&mut world, rng, locks);
        world.set_velocity(body, [6.0, 0.0, -4.0]).unwrap();
        for x in [-1.3, 1.3] {
            let ball = body_at(x, 1.0).velocity(random_vector(rng, 8.0));
            spawn(&mut world, ball, Collider::ball(0.4).restitution(0.8));
        }
        check_turning(&mut world, body, |_| ());
    }
}

#[test]
fn each_lock_holds_against_torques_and_impulses() {
    let rng = &mut rng(2);
    for locks in every_lock() {
        let mut world = World::new();
        let body = spawn_tilted_cuboid(&mut world, rng, locks);
        check_turning(&mut world, body, |world| {
            let point = narrow(position(world, body) + widen(random_vector(rng, 0.5)));
            match rng.random_range(0..4) {
                0 => world.apply_torque(body, random_vector(rng, 0.5)),
                1 => world.apply_force_at(body, random_vector(rng, 1.0), point),
                2 => world.apply_angular_impulse(body, random_vector(rng, 0.01)),
                _ => world.apply_impulse_at(body, random_vector(rng, 0.02), point),
            }
            .unwrap();
        });
    }
}

/// A lock acts like a bearing: it exerts torque only about the locked axis.
#[test]
fn an_angular_impulse_gives_its_whole_momentum_about_the_free_axes() {
    let rng = &mut rng(3);
    let impulse: [f32; 3] = [0.3, -0.2, 0.1];
    for locks in every_lock() {
        let mut world = World::new();
        let body = spawn_tilted_cuboid(&mut world, rng, locks);
        world.apply_angular_impulse(body, impulse).unwrap();
        for axis in (0..3).filter(|&axis| !locks[axis]) {
            assert_near(angular_momentum(&world, body)[axis], impulse[axis], 1e-4);
        }
    }
}

#[test]
fn a_wheel_on_one_free_axis_keeps_its_spin() {
    let mut world = World::new();
    let wheel = spawn_tilted_cuboid(&mut world, &mut rng(4), [true, false, true]);
    world.set_angular_velocity(wheel, [0.0, 5.0, 0.0]).unwrap();
    run(&mut world, 600);
    assert_close(angular_velocity(&world, wheel), 5.0 * DVec3::Y, 1e-4);
}

#[test]
fn locking_an_axis_stops_the_turn_about_it_and_reads_back() {
    for locks in every_lock() {
        let mut world = World::new();
        let ball = spawn(&mut world, body_at(0.0, 0.0).angular_velocity([1.0; 3]), Collider::ball(0.5));
        world.set_locked_axes(ball, locks).unwrap();
        assert_eq!(
            (world.locked_axes(ball), world.is_rotation_locked(ball)),
            (Ok(locks), Ok(locks == [true; 3]))
        );
        assert_close(angular_velocity(&world, ball), widen(locks.map(|locked| f32::from(!locked))), 1e-6);
        for locked in [true, false] {
            world.set_rotation_locked(ball, locked).unwrap();
            assert_eq!(world.locked_axes(ball), Ok([locked; 3]));
        }
        world.despawn(ball).unwrap();
        assert!(world.locked_axes(ball).is_err() && world.set_locked_axes(ball, locks).is_err());
    }
}

#[test]
fn locking_the_rest_of_the_axes_stops_all_turning() {
    let mut world = World::new();
    let body = body_at(0.0, 0.0).locked_axes([true, false, true]);
    let ball = spawn(&mut world, body.angular_velocity([1.0; 3]), Collider::ball(0.5));
    world.set_rotation_locked(ball, true).unwrap();
    assert_eq!(world.angular_velocity(ball), Ok([0.0; 3]));
}

#[test]
fn freeing_an_axis_wakes_a_leaning_box_and_lets_it_fall() {
    let (mut world, _) = world_with_floor();
    let body = spawn(
        &mut world,
        body_at(0.0, 0.7).rotation(about_z(0.3)).locked_axes([false, false, true]),
        unit_box(),
    );
    run(&mut world, 120);
    assert!(world.is_sleeping(body).unwrap());
    assert_within(angle_about_z(&world, body), 0.3, 1e-3);
    world.set_locked_axes(body, [true, true, false]).unwrap();
    run(&mut world, 120);
    assert_within(angle_about_z(&world, body), 0.0, 0.01);
}
