//! Motion and mass, against closed forms.

use std::f32::consts::{PI, TAU};

use throng::BodyKind;

use super::*;

fn run(world: &mut World, steps: u32) {
    (0..steps).for_each(|_| world.step(DT).unwrap());
}

/// The angle between `rotation` and a rotation of `angle` about z, for small differences.
fn angle_error(rotation: Rotation, angle: f32) -> f64 {
    let difference = quaternion(rotation) * quaternion(about_z(angle)).inverse();
    2.0 * difference.xyz().length()
}

#[test]
fn gravity_and_attractors_move_only_dynamic_bodies() {
    let mut world = World::new();
    world.set_gravity(xy(0.0, -10.0)).unwrap();
    let bodies = [Body::dynamic(), Body::kinematic(), Body::dynamic().enabled(false)];
    let [thrown, kinematic, disabled] =
        bodies.map(|body| world.spawn(&body.velocity(xy(3.0, 0.0)), &[]).unwrap());
    let fixed = world.spawn(&Body::fixed(), &[]).unwrap();
    run(&mut world, 120);
    assert_near(world.position(thrown).unwrap()[0], 6.0, 1e-5);
    assert_near(world.position(thrown).unwrap()[1], -20.0, 0.003);
    assert_near(world.velocity(thrown).unwrap()[1], -20.0, 1e-4);

    world.add_attractor(&Attractor::inverse_square(xy(1.0, 1.0), 100.0, 0.1)).unwrap();
    world.apply_impulse(kinematic, xy(0.0, 5.0)).unwrap();
    world.apply_force(disabled, xy(0.0, 5.0)).unwrap();
    run(&mut world, 1);
    assert_eq!([kinematic, disabled].map(|body| world.velocity(body).unwrap()), [xy(3.0, 0.0); 2]);
    assert_eq!([fixed, disabled].map(|body| world.position(body).unwrap()), [[0.0; N]; 2]);

    world.set_body_kind(thrown, BodyKind::Static).unwrap();
    assert_eq!(world.velocity(thrown), Ok([0.0; N]));
}

#[test]
fn gravity_rounds_away_no_force_on_a_body_that_ignores_it() {
    let mut world = World::new();
    world.set_gravity(xy(0.0, -1000.0)).unwrap();
    let body = world.spawn(&Body::dynamic().gravity_scale(0.0).mass(2.0), &[]).unwrap();
    world.apply_force(body, xy(0.0, 2e-5)).unwrap();
    run(&mut world, 1);
    assert_near(world.velocity(body).unwrap()[1], 1e-5 * DT, 1e-5);
}

#[test]
fn mass_and_inertia_are_the_textbook_ones() {
    let mut world = World::new();
    let (ball, _) = spawn(&mut world, Body::dynamic(), Collider::ball(2.0).density(3.0));
    let (volume, inertia_factor): (f32, f32) = if N == 2 { (PI * 4.0, 0.5) } else { (PI * 32.0 / 3.0, 0.4) };
    assert_near(world.mass(ball).unwrap(), 3.0 * volume, 1e-6);
    assert_near(inertia_about_z(world.inertia(ball).unwrap()), inertia_factor * 3.0 * volume * 4.0, 1e-6);

    // Two unit cubes, of 1 and 3 kg, 4 m apart.
    let cubes = [(0.0, 1.0), (4.0, 3.0)]
        .map(|(x, density)| Collider::cuboid([0.5; N]).offset(xy(x, 0.0)).density(density));
    let dumbbell = world.spawn(&Body::dynamic().position(xy(1.0, 1.0)), &cubes).unwrap();
    assert_eq!((world.mass(dumbbell), world.center_of_mass(dumbbell)), (Ok(4.0), Ok(xy(4.0, 1.0))));
    assert_near(inertia_about_z(world.inertia(dumbbell).unwrap()), 4.0 / 6.0 + 9.0 + 3.0, 1e-6);

    let heavy = world.colliders_of(dumbbell).unwrap().last().unwrap();
    world.remove_collider(heavy).unwrap();
    world.apply_impulse(dumbbell, xy(2.0, 0.0)).unwrap();
    assert_eq!(
        (world.velocity(dumbbell), world.center_of_mass(dumbbell)),
        (Ok(xy(2.0, 0.0)), Ok(xy(1.0, 1.0)))
    );
}

#[test]
fn a_body_built_collider_by_collider_weighs_them_all() {
    let mut world = World::new();
    let bodies = [0; 2].map(|_| world.spawn(&Body::dynamic(), &[]).unwrap());
    for (body, i) in bodies.into_iter().flat_map(|body| (0..20).map(move |i| (body, i))) {
        world.add_collider(body, &Collider::cuboid([0.5; N]).offset(xy(i as f32, 0.0)).mask(0)).unwrap();
    }
    assert_eq!(world.center_of_mass(bodies[0]), Ok(xy(9.5, 0.0)));
    world.apply_impulse(bodies[0], xy(0.0, 20.0)).unwrap();
    world.set_gravity(xy(0.0, 60.0)).unwrap();
    run(&mut world, 1);
    assert_eq!(bodies.map(|body| world.velocity(body).unwrap()[1].round()), [2.0, 1.0]);
}

#[test]
fn a_force_lasts_one_step_and_matches_its_impulse() {
    let mut world = World::new();
    let [pushed, struck, twisted] =
        [0; 3].map(|_| spawn(&mut world, Body::dynamic(), Collider::cuboid([0.5; N]).density(2.0).mask(0)).0);
    world.apply_force_at(pushed, xy(0.0, 60.0), xy(0.5, 0.0)).unwrap();
    world.apply_impulse_at(struck, xy(0.0, 1.0), xy(0.5, 0.0)).unwrap();
    world.apply_torque(twisted, angular_about_z(30.0)).unwrap();
    world.apply_force(twisted, xy(0.0, 60.0)).unwrap();
    let hash = world.state_hash();
    world.step(0.0).unwrap();
    assert_eq!(world.state_hash(), hash);
    run(&mut world, 60);
    for body in [pushed, struck, twisted] {
        assert_near(world.velocity(body).unwrap()[1], 0.5, 1e-5);
        // An angular impulse of 0.5 on an inertia of 1/3 gives 1.5 rad/s. The body turns for a second, less
        // at most half a step.
        assert!(angle_error(world.rotation(body).unwrap(), 1.5) < 0.013);
    }
}

#[test]
fn a_free_body_turns_about_its_centre_of_mass_and_a_kinematic_one_about_its_origin() {
    let mut world = World::new();
    let [(free, _), (driven, tip)] = [Body::dynamic(), Body::kinematic()].map(|body| {
        spawn(
            &mut world,
            body.angular_velocity(angular_about_z(PI)),
            trigger(1.0).density(1.0).offset(xy(2.0, 0.0)),
        )
    });
    run(&mut world, 60);
    assert!(widen(world.center_of_mass(free).unwrap()).distance(widen(xy(2.0, 0.0))) < 1e-4);
    assert!(widen(world.position(free).unwrap()).distance(widen(xy(4.0, 0.0))) < 1e-4);
    assert_eq!(world.position(driven), Ok([0.0; N]));
    assert!(widen(world.collider_pose(tip).unwrap().0).distance(widen(xy(-2.0, 0.0))) < 1e-4);
}

#[test]
fn a_fast_rotation_accumulates_the_right_angle() {
    let mut world = World::new();
    let body = world.spawn(&Body::kinematic().angular_velocity(angular_about_z(60.0)), &[]).unwrap();
    run(&mut world, 600);
    assert!(angle_error(world.rotation(body).unwrap(), 600.0) < 0.005);
}

#[test]
fn damping_decays_exponentially() {
    let mut world = World::new();
    let moving = |body: Body| {
        body.velocity(xy(4.0, 0.0))
            .angular_velocity(angular_about_z(2.0))
            .linear_damping(1.0)
            .angular_damping(2.0)
    };
    let [body, kinematic] =
        [Body::dynamic(), Body::kinematic()].map(|body| world.spawn(&moving(body), &[]).unwrap());
    run(&mut world, 60);
    assert_near(world.velocity(body).unwrap()[0], 4.0 * libm::expf(-1.0), 0.005);
    assert!(angle_error(world.rotation(body).unwrap(), 1.0 - libm::expf(-2.0)) < 0.005);
    assert_eq!(
        (world.velocity(kinematic), world.angular_velocity(kinematic)),
        (Ok(xy(4.0, 0.0)), Ok(angular_about_z(2.0)))
    );
}

#[test]
fn an_orbit_keeps_its_radius_for_a_hundred_turns() {
    let radius: f32 = 5.0;
    let period: f32 = 2.0;
    let speed = TAU * radius / period;
    let mut world = World::new();
    world.add_attractor(&Attractor::inverse_square([0.0; N], speed * speed * radius, 1.0)).unwrap();
    let planet =
        world.spawn(&Body::dynamic().position(xy(radius, 0.0)).velocity(xy(0.0, speed)), &[]).unwrap();
    let mut turns: u32 = 0;
    let mut was_below = false;
    for _ in 0..(100.5 * period / DT) as u32 {
        run(&mut world, 1);
        let position = world.position(planet).unwrap();
        assert_near(widen(position).length(), radius, 0.01);
        turns += u32::from(std::mem::replace(&mut was_below, position[1] < 0.0) && !was_below);
    }
    assert_eq!(turns, 100);
}

#[test]
fn attractors_pull_as_documented() {
    let sun = Attractor::inverse_square([0.0; N], 8.0, 1.0);
    let magnet = Attractor::fading([0.0; N], 8.0, 4.0);
    let cases = [
        (&sun, 2.0, 2.0),
        (&sun, 0.5, 4.0),
        (&sun, 0.0, 0.0),
        (&magnet, 1.0, 6.0),
        (&magnet, 5.0, 0.0),
        (&magnet, 0.0, 0.0),
    ];
    for (attractor, distance, acceleration) in cases {
        let mut world = World::new();
        let id = world.add_attractor(&Attractor::fading(xy(7.0, 7.0), 1.0, 99.0)).unwrap();
        world.set_attractor(id, attractor).unwrap();
        let (body, _) = spawn(&mut world, Body::dynamic().position(xy(distance, 0.0)), Collider::ball(3.0));
        world.step(1e-3).unwrap();
        world.remove_attractor(id).unwrap();
        world.step(1.0).unwrap();
        assert_near(world.velocity(body).unwrap()[0], -acceleration * 1e-3, 1e-4);
    }
}

#[test]
fn hundreds_of_attractors_of_all_sizes_add_up() {
    let (mut world, rng) = (World::new(), &mut rng(8));
    let mut attractors = Vec::new();
    for index in 0..300 {
        let radius = if index % 40 == 0 { 30.0 } else { rng.random_range(0.5..4.0) };
        let (position, strength) = (random_vector(rng, 12.0), rng.random_range(-5.0..5.0));
        world.add_attractor(&Attractor::fading(position, strength, radius)).unwrap();
        attractors.push((position, strength, radius));
    }
    world.add_attractor(&Attractor::fading(xy(1e7, 0.0), 1.0, 1.0)).unwrap();
    let places: Vec<[f32; N]> = (0..500).map(|_| random_vector(rng, 18.0)).collect();
    let bodies: Vec<BodyId> =
        places.iter().map(|&at| world.spawn(&Body::dynamic().position(at), &[]).unwrap()).collect();
    world.step(1e-3).unwrap();
    for (body, at) in bodies.into_iter().zip(places) {
        for axis in 0..N {
            let pull = |&(position, strength, radius): &([f32; N], f32, f32)| {
                let distance =
                    (0..N).map(|k| (position[k] - at[k]) * (position[k] - at[k])).sum::<f32>().sqrt();
                strength * (1.0 - distance / radius).clamp(0.0, 1.0) * (position[axis] - at[axis]) / distance
            };
            let error = world.velocity(body).unwrap()[axis] * 1e3 - attractors.iter().map(pull).sum::<f32>();
            assert!(error.abs() < 1e-2, "{at:?}: {error}");
        }
    }
}

#[test]
fn bulk_calls_do_what_single_ones_do() {
    let rng = &mut rng(3);
    let mut world = World::new();
    let shared: &[Collider] = &[trigger(0.5)];
    let described = (0..100).map(|i| {
        (if i % 3 == 0 { Body::fixed() } else { Body::dynamic() }.rotation(random_rotation(rng)), shared)
    });
    let bodies: Vec<BodyId> =
        world.spawn_many(&described.collect::<Vec<_>>()).unwrap().into_iter().rev().collect();
    let positions: Vec<[f32; N]> = bodies.iter().map(|_| random_vector(rng, 9.0)).collect();
    let velocities: Vec<[f32; N]> =
        (0..100).map(|i| if i % 3 == 0 { [0.0; N] } else { random_vector(rng, 9.0) }).collect();
    world.write_positions(&bodies, &positions).unwrap();
    world.write_velocities(&bodies, &velocities).unwrap();

    let angular_velocities: Vec<_> = (0..100)
        .map(|i| if i % 3 == 0 { angular_about_z(0.0) } else { random_angular_velocity(rng) })
        .collect();
    let mut read_back = vec![angular_about_z(1.0); 100];
    world.write_angular_velocities(&bodies, &angular_velocities).unwrap();
    world.read_angular_velocities(&bodies, &mut read_back).unwrap();
    assert_eq!(
        (&read_back, world.angular_velocity(bodies[1])),
        (&angular_velocities, Ok(angular_velocities[1]))
    );
    world.write_rotations(&bodies[..2], &[about_z(0.5), about_z(1.5)]).unwrap();
    assert!(angle_error(world.rotation(bodies[1]).unwrap(), 1.5) < 1e-6);

    let mut read = (vec![[0.0; N]; 100], vec![[0.0; N]; 100], vec![about_z(0.0); 100]);
    world.read_positions(&bodies, &mut read.0).unwrap();
    world.read_velocities(&bodies, &mut read.1).unwrap();
    world.read_rotations(&bodies, &mut read.2).unwrap();
    assert_eq!((&read.0, &read.1), (&positions, &velocities));
    for (i, &body) in bodies.iter().enumerate() {
        assert_eq!(
            (world.position(body), world.velocity(body), world.rotation(body)),
            (Ok(read.0[i]), Ok(read.1[i]), Ok(read.2[i]))
        );
    }
}

/// Neighbouring bodies share a SIMD block, and a block skips work that none of its lanes needs.
#[test]
fn a_body_moves_the_same_whichever_bodies_share_its_block() {
    let bits = |neighbour: Body| -> Vec<u32> {
        let mut world = World::new();
        world.set_gravity(xy(-0.0, -10.0)).unwrap();
        let body = Body::dynamic().position(xy(-0.0, 1.0)).velocity(xy(-0.0, 2.0)).rotation(about_z(0.7));
        let (body, _) = spawn(&mut world, body, Collider::ball(1.0));
        spawn(&mut world, neighbour, Collider::ball(1.0).offset(xy(0.0, 1.0)).mask(0));
        run(&mut world, 20);
        let turn = angle_error(world.rotation(body).unwrap(), 0.0) as f32;
        world
            .position(body)
            .unwrap()
            .into_iter()
            .chain(world.velocity(body).unwrap())
            .chain([turn])
            .map(f32::to_bits)
            .collect()
    };
    assert_eq!(
        bits(Body::fixed()),
        bits(Body::dynamic().angular_velocity(angular_about_z(3.0)).linear_damping(1.0))
    );
}

#[test]
fn a_trigger_weighs_nothing_unless_it_is_given_a_density() {
    let mut world = World::new();
    let properties =
        |world: &World, body| (world.mass(body), world.inertia(body), world.center_of_mass(body));
    let sensor = trigger(5.0).offset(xy(2.0, 0.0));
    for (body, solid) in [
        (Body::dynamic(), Collider::ball(0.5)),
        (Body::dynamic().mass(3.0), Collider::ball(0.5)),
        (Body::dynamic().mass(3.0), Collider::ball(0.5).density(0.0)),
    ] {
        let bare = world.spawn(&body, std::slice::from_ref(&solid)).unwrap();
        let sensing = world.spawn(&body, &[solid, sensor.clone()]).unwrap();
        assert_eq!(properties(&world, sensing), properties(&world, bare));
    }

    let (ball, collider) = spawn(&mut world, Body::dynamic(), Collider::ball(0.5));
    let solid_mass = world.mass(ball).unwrap();
    for given in [Collider::ball(0.5).density(2.0).trigger(true), trigger(0.5).density(2.0)] {
        let (body, _) = spawn(&mut world, Body::dynamic(), given);
        assert_eq!(world.mass(body), Ok(2.0 * solid_mass));
    }

    // Without an explicit density, a collider's density depends on whether it is a trigger. The inverse mass
    // that impulses use must follow.
    let weigh = |world: &mut World, is_trigger: bool| {
        world.set_trigger(collider, is_trigger).unwrap();
        world.set_velocity(ball, [0.0; N]).unwrap();
        world.apply_impulse(ball, xy(solid_mass, 0.0)).unwrap();
        (world.density(collider).unwrap(), world.velocity(ball).unwrap()[0])
    };
    assert_eq!(weigh(&mut world, true), (0.0, solid_mass));
    assert_near(weigh(&mut world, false).1, 1.0, 1e-6);
    world.set_density(collider, 1.0).unwrap();
    assert_eq!(weigh(&mut world, true), weigh(&mut world, false));
}
