//! A fast-rotating body hits everything inside the circle that it sweeps, and nothing outside.

use super::*;

/// How far a blade's corner is from its hub.
const TIP_RADIUS: f32 = 2.0;

/// Angular speeds in radians a second, up to near the limit for four sub-steps.
const RATES: [f32; 6] = [3.0, 7.0, 19.0, 59.0, 130.0, 230.0];

/// Three blades: one centred on the hub, one offset from it, and an offset ball, whose own rotation sweeps
/// nothing.
fn blades() -> [Collider; 3] {
    let long = (TIP_RADIUS * TIP_RADIUS - 0.01 * (N - 1) as f32).sqrt();
    [
        Collider::cuboid(xyz(long, 0.1, 0.1)),
        Collider::cuboid(xyz(0.5, 0.1, 0.1)).offset(xy(long - 0.5, 0.0)),
        Collider::ball(0.1).offset(xy(TIP_RADIUS - 0.1, 0.0)),
    ]
}

/// Whether a fan, in a random plane, hits a `target` at `place` within two seconds.
fn strikes(rng: &mut Pcg32, blade: &Collider, rate: f32, target: &Collider, place: [f32; N]) -> bool {
    let mut world = World::new();
    let frame = random_tilt(rng);
    let fan = Body::kinematic()
        .rotation(rotation(frame * DQuat::from_rotation_z(rng.random_range(-1.0..1.0))))
        .angular_velocity(narrow_angular(frame * DVec3::Z * f64::from(rate)));
    spawn(&mut world, fan, blade.clone());
    let body =
        spawn(&mut world, body_at_point(rotated(frame, place)).rotation(rotation(frame)), target.clone());
    (0..120).any(|_| step(&mut world) != [0; 3] || speed(&world, body) > 0.0)
}

#[test]
fn a_fan_strikes_only_what_is_in_its_circle() {
    let rng = &mut rng(1);
    for (blade, rate) in blades().iter().flat_map(|blade| RATES.map(|rate| (blade, rate))) {
        for target in [Collider::ball(0.5), unit_box()] {
            let mut strikes_at = |place: [f32; N]| strikes(rng, blade, rate, &target, place);
            let case = format!("{blade:?} at {rate}, and {target:?}");
            assert!(!strikes_at(xy(0.0, TIP_RADIUS + 0.51)), "{case} outside");
            assert!(strikes_at(xy(0.0, TIP_RADIUS + 0.4)), "{case} inside");
            if N == 3 {
                assert!(!strikes_at(xyz(0.0, TIP_RADIUS - 0.3, 0.61)), "{case} above");
                assert!(!strikes_at(xyz(0.0, TIP_RADIUS - 0.3, -0.61)), "{case} below");
            }
        }
    }
}

#[test]
fn a_box_that_spins_over_the_floor_stays_where_it_is() {
    for (rate, offset) in RATES.into_iter().flat_map(|rate| [(rate, 0.0), (rate, 1.0)]) {
        let mut world = world_with_floor().0;
        world.set_gravity([0.0; N]).unwrap();
        let body = body_at(-offset, 0.75_f32.sqrt() + 0.01).angular_velocity(angular_about_z(rate));
        let body = spawn(&mut world, body, unit_box().offset(xy(offset, 0.0)));
        (0..60).for_each(|_| assert_eq!(step(&mut world), [0; 3], "at {rate}"));
        assert_eq!(speed(&world, body), 0.0);
    }
}

#[test]
fn two_blades_that_spin_side_by_side_do_not_collide() {
    for rate in RATES {
        let mut world = World::new();
        for (x, rate) in [(0.0, rate), (2.0 * TIP_RADIUS + 0.01, -0.9 * rate)] {
            spawn(&mut world, body_at(x, 0.0).angular_velocity(angular_about_z(rate)), blades()[0].clone());
        }
        (0..240).for_each(|_| assert_eq!(step(&mut world), [0; 3], "at {rate}"));
    }
}
