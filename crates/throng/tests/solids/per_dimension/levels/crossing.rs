//! Sliding and rolling over the inner edges of levels.

use super::*;

/// Slides a shape without friction from x = -6 to 6, and asserts that nothing disturbs it.
#[track_caller]
fn assert_glides(levels: &[Collider], shape: &Collider, pace: f32) {
    let (mut world, _) = world_on(levels);
    let body = spawn(&mut world, body_at_point(xyz(-6.1, 0.3, -0.7)), shape.clone().friction(0.0));
    // An upright capsule would topple on any ground, from rounding alone.
    if matches!(world.shape(collider_of(&world, body)), Ok(Shape::Capsule { a, .. }) if a[1] != 0.0) {
        world.set_rotation_locked(body, true).unwrap();
    }
    run(&mut world, 20);
    let (level, launch) = (height(&world, body), xyz(pace, 0.0, 0.11 * pace));
    assert_within(level, 0.3, 2e-3);
    world.set_velocity(body, launch).unwrap();
    while position(&world, body).x < 6.0 {
        world.step(DT).unwrap();
        let error = velocity(&world, body).distance(widen(launch));
        let rise = (height(&world, body) - level).abs();
        assert!(error < 0.01 && rise < 1e-3, "{error} m/s, {rise} m at {pace} m/s: {shape:?} on {levels:?}");
    }
}

#[test]
fn a_shape_glides_over_any_flat_level_and_over_the_join_of_any_two() {
    for left in flat_levels(-8.0, 0.0) {
        for right in flat_levels(0.0, 8.0) {
            for shape in convex_shapes(0.3) {
                for pace in [2.0, 30.0] {
                    assert_glides(&[left.clone(), right.clone()], &shape, pace);
                }
            }
        }
    }
}

#[test]
fn a_shape_glides_between_a_level_and_a_cuboid() {
    let slab = |x: f32| Collider::cuboid(xyz(4.0, 0.5, 4.0)).offset(xy(x, -0.5));
    for shape in convex_shapes(0.3) {
        for (left, right) in flat_levels(-8.0, 0.0).into_iter().zip(flat_levels(0.0, 8.0)) {
            assert_glides(&[left, slab(4.0)], &shape, 5.0);
            assert_glides(&[slab(-4.0), right], &shape, 5.0);
        }
    }
}

#[test]
fn a_dirty_level_is_as_smooth_as_a_clean_one() {
    for seed in 0..4 {
        for shape in convex_shapes(0.3) {
            assert_glides(&[dirty_floor(&mut rng(seed))], &shape, 4.0);
        }
    }
}

#[test]
fn a_ball_rolls_straight_down_a_ramp_at_the_rate_of_mechanics() {
    let angle = 0.3;
    for level in terrains(-2.0, 20.0, 0.5, |x, _| -x * libm::tanf(angle)) {
        let (mut world, _) = world_on(&[level]);
        let ball =
            spawn(&mut world, body_at_point(xyz(0.0, 0.25 / libm::cosf(angle), 0.1)), Collider::ball(0.25));
        run(&mut world, 180);
        let share = by_dimension(2.0 / 3.0, 5.0 / 7.0);
        assert_near(speed(&world, ball), share * GRAVITY * libm::sinf(angle) * 3.0, 0.005);
        assert_within(position(&world, ball).z, by_dimension(0.0, 0.1), 1e-3);
    }
}

#[test]
fn a_ball_in_a_half_pipe_gains_no_energy_and_keeps_most_of_it() {
    let arc = (0..=64_u8).map(|step| libm::sincosf(PI * (f32::from(step) / 64.0 - 0.5)));
    let pipe = profile(&arc.map(|(sin, cos)| [4.0 * sin, 4.0 - 4.0 * cos]).collect::<Vec<_>>());
    for friction in [0.0, 0.6] {
        let (mut world, _) = world_on(std::slice::from_ref(&pipe));
        let ball = spawn(&mut world, body_at(-3.55, 3.0), Collider::ball(0.3).friction(friction));
        let mass = f64::from(world.mass(ball).unwrap());
        let head =
            |world: &World| position(world, ball).y + kinetic_energy(world) / mass / f64::from(GRAVITY);
        let mut least = head(&world);
        for step in 0..600 {
            run(&mut world, 1);
            assert!(head(&world) < least + 0.03 && head(&world) < 3.001, "step {step}: {}", head(&world));
            least = [least, head(&world)][usize::from(head(&world) < least)];
        }
        assert!(least > 1.2, "{least}");
    }
}

#[test]
fn a_box_slides_down_a_wall_of_tiles_that_it_is_pressed_to() {
    let (mut world, _) =
        world_on(&[Collider::tiles(Tiles::new([1.0; N], cells_in([0..2, -30..2, -2..2])).unwrap())]);
    world.set_gravity(xy(20.0, -GRAVITY)).unwrap();
    let body = spawn(&mut world, body_at(-0.4, 1.0).rotation_locked(true), cube(0.8).friction(0.0));
    run(&mut world, 120);
    assert_close(velocity(&world, body), DVec3::Y * -20.0, 0.01);
}

#[test]
fn a_moving_level_carries_what_is_on_it() {
    for level in flat_levels(-4.0, 4.0) {
        let mut world = world_with_gravity();
        let lift = xy(1.0, 0.5);
        spawn(&mut world, Body::kinematic().velocity(lift), level);
        let body = spawn(&mut world, body_at(0.2, 0.5), unit_box());
        run(&mut world, 120);
        assert_close(velocity(&world, body), widen(lift), 1e-3);
        assert_within(height(&world, body), 1.5, 3e-3);
    }
}
