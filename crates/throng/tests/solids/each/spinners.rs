//! What spins strikes all that is in its circle, and nothing that is outside.

use super::*;

/// How far a blade's corner is from its hub.
const TIP: f32 = 2.0;

/// In radians a second, up to near the limit of four sub-steps.
const RATES: [f32; 6] = [3.0, 7.0, 19.0, 59.0, 130.0, 230.0];

/// One about its hub, one off it, and a ball on an arm, which has no swing of its own.
fn blades() -> [Collider; 3] {
    let long: f32 = (TIP * TIP - 0.01 * (N - 1) as f32).sqrt();
    [
        Collider::cuboid(xyz(long, 0.1, 0.1)),
        Collider::cuboid(xyz(0.5, 0.1, 0.1)).offset(xy(long - 0.5, 0.0)),
        Collider::ball(0.1).offset(xy(TIP - 0.1, 0.0)),
    ]
}

/// Whether a fan, in any plane, meets a `target` at `place` within two seconds.
fn strikes(rng: &mut Pcg32, blade: &Collider, rate: f32, target: &Collider, place: [f32; N]) -> bool {
    let (mut world, frame): (World, DQuat) = (World::new(), random_tilt(rng));
    let fan: Body = Body::kinematic()
        .rotation(rotation(frame * DQuat::from_rotation_z(rng.random_range(-1.0..1.0))))
        .angular_velocity(spin(frame * DVec3::Z * f64::from(rate)));
    spawn(&mut world, fan, blade.clone());
    let body: BodyId =
        spawn(&mut world, placed(turned(frame, place)).rotation(rotation(frame)), target.clone());
    (0..120).any(|_| step(&mut world) != [0; 3] || speed(&world, body) > 0.0)
}

#[test]
fn a_fan_strikes_only_what_is_in_its_circle() {
    let rng: &mut Pcg32 = &mut rng(1);
    for (blade, rate) in blades().iter().flat_map(|blade| RATES.map(|rate| (blade, rate))) {
        for target in [Collider::ball(0.5), unit_box()] {
            let mut strikes_at = |place: [f32; N]| -> bool { strikes(rng, blade, rate, &target, place) };
            let case: String = format!("{blade:?} at {rate}, and {target:?}");
            assert!(!strikes_at(xy(0.0, TIP + 0.51)), "{case} outside");
            assert!(strikes_at(xy(0.0, TIP + 0.4)), "{case} inside");
            if N == 3 {
                assert!(!strikes_at(xyz(0.0, TIP - 0.3, 0.61)), "{case} above");
                assert!(!strikes_at(xyz(0.0, TIP - 0.3, -0.61)), "{case} below");
            }
        }
    }
}

#[test]
fn a_box_that_spins_over_the_floor_stays_where_it_is() {
    for (rate, offset) in RATES.into_iter().flat_map(|rate| [(rate, 0.0), (rate, 1.0)]) {
        let mut world: World = with_floor().0;
        world.set_gravity([0.0; N]).unwrap();
        let body: Body = at(-offset, 0.75_f32.sqrt() + 0.01).angular_velocity(spin_about_z(rate));
        let body: BodyId = spawn(&mut world, body, unit_box().offset(xy(offset, 0.0)));
        (0..60).for_each(|_| assert_eq!(step(&mut world), [0; 3], "at {rate}"));
        assert_eq!(speed(&world, body), 0.0);
    }
}

#[test]
fn two_that_spin_side_by_side_do_not_meet() {
    for rate in RATES {
        let mut world = World::new();
        for (x, rate) in [(0.0, rate), (2.0 * TIP + 0.01, -0.9 * rate)] {
            spawn(&mut world, at(x, 0.0).angular_velocity(spin_about_z(rate)), blades()[0].clone());
        }
        (0..240).for_each(|_| assert_eq!(step(&mut world), [0; 3], "at {rate}"));
    }
}
