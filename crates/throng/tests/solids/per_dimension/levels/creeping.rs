//! Bodies that move very slowly over a level.

use super::*;

#[test]
fn a_ball_rolls_down_a_slight_slope_as_mechanics_says() {
    const SLOPE: f32 = 0.004;
    for level in terrains(-3.0, 3.0, 0.5, |x, _| -SLOPE * x) {
        let mut world = world_on(&[level]).0;
        let ball = spawn(&mut world, body_at(0.0, 0.3), Collider::ball(0.3));
        run(&mut world, 480);
        let acceleration = GRAVITY * SLOPE / by_dimension(1.5, 1.4);
        assert_near(position(&world, ball).x, 0.5 * acceleration * 64.0, 0.02);
        assert_within(height(&world, ball), 0.3 - SLOPE * position(&world, ball).x as f32, 1e-3);
    }
}

#[test]
fn a_box_that_creeps_over_a_ledge_tips_once_its_centre_is_past_it() {
    for level in flat_levels(-3.0, 0.0) {
        let mut world = world_on(&[level]).0;
        world.set_sleep_allowed(false);
        let block = spawn(&mut world, body_at(-0.1, 0.25).velocity(xy(0.01, 0.0)), cube(0.5).friction(0.0));
        let tipped = (0..1500).find(|_| {
            run(&mut world, 1);
            angle_about_z(&world, block) < -0.02
        });
        assert!(tipped.is_some());
        assert_within(position(&world, block).x, 0.015, 0.015);
    }
}

#[test]
fn a_body_at_rest_feels_a_change_of_its_shape_at_once() {
    for level in flat_levels(-3.0, 3.0) {
        let mut world = world_on(&[level]).0;
        world.set_sleep_allowed(false);
        let body = spawn(&mut world, body_at(0.1, 0.5), Collider::ball(0.5));
        run(&mut world, 30);
        world.set_shape(collider_of(&world, body), Shape::Ball { radius: 0.3 }).unwrap();
        run(&mut world, 30);
        assert_within(height(&world, body), 0.3, 2e-3);
    }
}
