//! Flat things on curved ground gain no energy, and come to rest.

use super::*;

fn hill(radius: f32) -> World {
    let mut world = world_with_gravity();
    spawn(&mut world, Body::fixed().position(xy(0.0, -radius)), Collider::ball(radius));
    world
}

#[test]
fn a_box_comes_to_rest_on_a_ball_of_any_size() {
    for side in [0.016, 0.1, 1.0] {
        for radius in [3.0, 12.0, 60.0, 600.0, 5000.0].map(|ratio| ratio * side) {
            let mut world = hill(radius);
            let body = body_at(0.02 * side, 0.8 * side).rotation(about_z(0.02));
            let body = spawn(&mut world, body, cube(side));
            run(&mut world, 1200);
            let altitude =
                position(&world, body).distance(DVec3::NEG_Y * f64::from(radius)) - f64::from(radius);
            assert!(is_all_asleep(&world), "{side} m on {radius} m: {}", angular_velocity(&world, body));
            assert_near(altitude, 0.5 * side, 0.02);
            assert!(
                horizontal(position(&world, body)).length() < f64::from(0.3 * side),
                "{side} m on {radius} m"
            );
        }
    }
}

#[test]
fn a_plank_rocks_at_the_right_pace_and_never_harder() {
    for (radius, half_length, half_thickness) in [(0.5, 1.0, 0.05), (2.0, 1.5, 0.1), (0.03, 0.15, 0.002)] {
        let mut world = hill(radius);
        world.set_sleep_allowed(false);
        let offset = 0.02 * radius;
        let plank = Collider::cuboid(xyz(half_length, half_thickness, half_length));
        let plank = spawn(&mut world, body_at(offset, half_thickness), plank);
        let angles: Vec<f64> = (0..3600)
            .map(|_| {
                run(&mut world, 1);
                -angle_about_z(&world, plank)
            })
            .collect();
        // The plank rolls about the tilt at which its centre is over the contact.
        let balance = f64::from(offset / (radius - half_thickness));
        assert!(angles.iter().all(|&angle| (-0.02 * balance..2.02 * balance).contains(&angle)), "{radius}");
        let gyration = (half_length * half_length + 4.0 * half_thickness * half_thickness) / 3.0;
        let half_period = PI * (gyration / (GRAVITY * (radius - half_thickness))).sqrt();
        let peak = angles.windows(2).position(|two| two[1] < two[0]).unwrap() + 1;
        assert_within(peak as f32 * DT, half_period, 1.5 * f64::from(DT));
    }
}

#[test]
fn a_box_slides_over_a_planet_and_tumbles_on_it_as_on_a_floor() {
    for (friction, spin) in [(0.2, 0.0), (0.6, -20.0)] {
        let [on_planet, on_floor] = [hill(20_000.0), world_with_floor().0].map(|mut world| {
            let body = body_at(0.0, 0.3).velocity(xy(2.0, 0.0)).angular_velocity(angular_about_z(spin));
            let body = spawn(&mut world, body, cube(0.2).friction(friction));
            run(&mut world, 240);
            position(&world, body)
        });
        assert_close(on_planet, on_floor, 0.02);
    }
}
