//! Restitution gives the right energy, and a near miss causes no ghost collision.

use super::*;

/// The heights of the first `count` bounces of a shape that is dropped from 2 m.
fn apexes(collider: Collider, half_height: f32, count: usize) -> Vec<f32> {
    let (mut world, _) = world_with_floor();
    let body = spawn(&mut world, body_at(0.0, 2.0 + half_height), collider);
    let heights: Vec<f32> =
        (0..90 * count).map(|_| (run(&mut world, 1), height(&world, body) - half_height).1).collect();
    heights
        .windows(3)
        .filter(|three| three[0] < three[1] && three[1] >= three[2])
        .map(|three| three[1])
        .take(count)
        .collect()
}

#[test]
fn a_dropped_shape_rises_by_the_square_of_its_restitution() {
    for (collider, half) in [(Collider::ball(0.5), 0.5), (Collider::ball(0.05), 0.05), (unit_box(), 0.5)] {
        assert_near(apexes(collider.clone().restitution(0.5), half, 1)[0], 0.5, 0.01);
        assert_near(apexes(collider.clone().restitution(0.8), half, 1)[0], 1.28, 0.01);
        assert_near(apexes(collider.restitution(1.0), half, 20)[19], 2.0, 0.01);
    }
}

#[test]
fn bouncy_things_come_to_rest_and_pile_up() {
    let mut world = world_with_gravity();
    let (half, side, first): (f32, usize, f32) = by_dimension((3.0, 10, -2.5), (1.5, 5, -1.1));
    add_pen(&mut world, half);
    let rng = &mut rng(1);
    for index in 0..100 {
        let place = cell(index, side).map(|cell| cell * 0.55 + first + rng.random_range(0.0..0.04));
        let collider = if index % 3 == 0 { Collider::cuboid([0.2; N]) } else { Collider::ball(0.25) };
        spawn(&mut world, body_at_point(place), collider.restitution(0.7));
    }
    run(&mut world, 1200);
    assert_eq!(world.stats().sleeping_bodies, 100, "{}", kinetic_energy(&world));
}

fn gas(
    half: f32,
    shape: impl Fn(usize) -> Collider,
    speed: impl Fn(&mut Pcg32) -> f32,
) -> (World, Vec<BodyId>) {
    let mut world = World::new();
    let rng = &mut rng(2);
    add_pen(&mut world, half);
    let fly = |index: usize| {
        let side = by_dimension(32, 10);
        let place = cell(index, side).map(|cell| ((cell + 0.5) / (side / 2) as f32 - 1.0) * half);
        let direction = random_direction(rng);
        let speed = speed(rng);
        spawn(
            &mut world,
            body_at_point(place).velocity(direction.map(|part| speed * part)),
            elastic(shape(index)),
        )
    };
    let bodies: Vec<BodyId> = (0..1000).map(fly).collect();
    (world, bodies)
}

#[test]
#[ignore = "slow"]
fn an_elastic_gas_keeps_its_energy_at_any_speed() {
    let speeds: [fn(&mut Pcg32) -> f32; 3] = [|rng| rng.random_range(0.1..10.0), |_| 0.1, |_| 10.0];
    for (half, speed) in
        by_dimension([16.0, 11.0], [5.0, 3.3]).into_iter().flat_map(|half| speeds.map(|speed| (half, speed)))
    {
        let (mut world, balls) = gas(half, |_| Collider::ball(0.25), speed);
        let energy = kinetic_energy(&world);
        let mut on_a_wall = vec![0; balls.len()];
        for _ in 0..60 {
            run(&mut world, 60);
            assert_near(kinetic_energy(&world), energy, 0.01);
            for (seconds, &ball) in on_a_wall.iter_mut().zip(&balls) {
                let position = world.position(ball).unwrap();
                let velocity = world.velocity(ball).unwrap();
                assert!(position.iter().all(|part| part.abs() < half));
                let is_stuck =
                    (0..N).any(|axis| position[axis].abs() > half - 0.255 && velocity[axis].abs() < 1e-4);
                *seconds = if is_stuck { *seconds + 1 } else { 0 };
                assert!(*seconds < 3);
            }
        }
    }
}

#[test]
fn an_elastic_gas_of_boxes_and_capsules_keeps_its_energy() {
    let shapes = [
        Collider::ball(0.25),
        Collider::cuboid(xyz(0.25, 0.15, 0.2)),
        Collider::capsule(xy(-0.15, 0.0), xy(0.15, 0.0), 0.15),
    ];
    let (mut world, _) =
        gas(by_dimension(16.0, 5.0), |index| shapes[index % 3].clone(), |rng| rng.random_range(0.1..5.0));
    let energy = kinetic_energy(&world);
    run(&mut world, 1800);
    assert_near(kinetic_energy(&world), energy, 0.01);
}

#[test]
fn a_row_of_touching_balls_passes_an_impact_to_the_last_one() {
    let mut world = World::new();
    let row: Vec<BodyId> =
        (0..4_u8).map(|x| spawn(&mut world, body_at(x.into(), 0.0), elastic(Collider::ball(0.5)))).collect();
    run(&mut world, 60);
    spawn(&mut world, body_at(-2.0, 0.0).velocity(xy(2.0, 0.0)), elastic(Collider::ball(0.5)));
    run(&mut world, 60);
    row.iter()
        .zip([0.0, 0.0, 0.0, 2.0])
        .for_each(|(&ball, expected)| assert_within(speed(&world, ball), expected, 1e-4));
}

#[test]
fn a_near_miss_goes_straight_on_without_an_event() {
    let diamond = Collider::cuboid([0.5_f32.sqrt() / 2.0; N]).rotation(about_z(PI / 4.0));
    let shapes =
        [Collider::ball(0.5), unit_box(), diamond, Collider::capsule(xy(0.0, -0.3), xy(0.0, 0.3), 0.2)];
    let rng = &mut rng(3);
    for (passing, passed) in shapes.iter().flat_map(|a| shapes.iter().map(move |b| (a, b))) {
        for round in 0..40_u8 {
            let mut world = World::new();
            let speed = libm::powf(1.2, round.into()) * 0.2;
            let kind = [BodyKind::Static, BodyKind::Dynamic][usize::from(round % 2)];
            // Every other pair of rounds leaves the faces and edges parallel.
            let frame = random_tilt(rng);
            let [first, second] =
                [0; 2].map(|_| rotation(if round % 4 < 2 { frame } else { frame * random_yaw(rng) }));
            spawn(
                &mut world,
                Body::new(kind).rotation(first),
                passed.clone().restitution(f32::from(round % 3) / 2.0),
            );
            let clear: f32 = by_dimension(1.1, 1.5);
            let start = xy(-clear - rng.random_range(0.0..speed * DT), 1.0 + rng.random_range(0.001..0.004));
            let velocity = rotated(frame, xy(speed, 0.0));
            let body = body_at_point(rotated(frame, start)).rotation(second).velocity(velocity);
            let body = spawn(&mut world, body, passing.clone());
            while position(&world, body).dot(frame * DVec3::X) < clear.into() {
                assert_eq!(step(&mut world), [0; 3], "{passing:?} past {passed:?} at {speed}");
                assert_eq!(world.velocity(body).unwrap(), velocity);
            }
        }
    }
}
