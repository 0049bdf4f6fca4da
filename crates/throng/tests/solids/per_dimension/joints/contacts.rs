//! Contacts, particles and continuous collision act on a linkage as a whole.

use super::{super::super::engine::Particle, *};

type Kind = fn(BodyId, BodyId) -> Joint;

#[test]
fn joined_bodies_collide_only_if_asked() {
    let ask = |a, b| Joint::distance(a, b).limits(0.0, 50.0).collide(true);
    let kinds: [(Kind, bool); 3] =
        [(Joint::ignore, false), (|a, b| Joint::distance(a, b).limits(0.0, 50.0), false), (ask, true)];
    for ((kind, collides), fall) in kinds.into_iter().flat_map(|kind| [0.0, 200.0].map(|fall| (kind, fall))) {
        let (mut world, floor) = world_with_floor();
        let ball = spawn(&mut world, body_at(0.0, 1.0).velocity(xy(0.0, -fall)), Collider::ball(0.2));
        join(&mut world, kind(floor, ball));
        run(&mut world, 60);
        assert_eq!(height(&world, ball) > 0.0, collides);
    }
    let (mut world, floor) = world_with_floor();
    let ball = spawn(&mut world, body_at(0.0, 0.2), Collider::ball(0.2));
    run(&mut world, 60);
    let joint = join(&mut world, Joint::ignore(ball, floor));
    assert_eq!(step(&mut world), [0, 0, 1]);
    world.remove_joint(joint).unwrap();
    assert_eq!(step(&mut world), [1, 0, 0]);
}

/// A slack bridge of 1 kg planks from x = -5 to 5, whose ends are at y = 0.
fn bridge(world: &mut World) -> Vec<BodyId> {
    let banks = ground(world);
    let at = |index: u8| {
        let x = f32::from(index) * 0.5 - 5.0;
        xy(x, 0.4 * (x * x / 25.0 - 1.0))
    };
    let mut planks = vec![banks];
    for index in 0..20 {
        let [from, to] = [at(index), at(index + 1)].map(widen);
        let body = body_at_point(narrow(from.midpoint(to)))
            .rotation(about_z(libm::atan2((to - from).y, (to - from).x) as f32));
        let plank = spawn(world, body.mass(1.0), Collider::cuboid(xyz(0.24, 0.04, 0.6)));
        join(world, Joint::revolute(planks[usize::from(index)], plank).anchor(at(index)));
        planks.push(plank);
    }
    join(world, Joint::revolute(planks[20], banks).anchor(at(20)));
    planks.split_off(1)
}

#[test]
fn a_person_walks_over_a_bridge_of_light_planks_and_jumps_on_it() {
    let mut world = world_with_gravity();
    bridge(&mut world);
    let capsule = Collider::capsule(xy(0.0, -0.5), xy(0.0, 0.5), 0.35).friction(0.1);
    let person = spawn(&mut world, body_at(-4.5, 0.85).mass(70.0).rotation_locked(true), capsule);
    for step in 0..270 {
        let rise = if step == 120 { 5.0 } else { world.velocity(person).unwrap()[1] };
        world.set_velocity(person, xy(2.0, rise)).unwrap();
        run(&mut world, 1);
        assert_below(widest_gap(&world), 0.002);
        assert_below(-position(&world, person).y, -0.35);
    }
    assert!(position(&world, person).x > 4.0, "{}", position(&world, person));
}

#[test]
fn a_heavy_crate_comes_to_rest_on_that_bridge() {
    for mass in [2.0, 200.0] {
        let mut world = world_with_gravity();
        let planks = bridge(&mut world);
        planks.into_iter().for_each(|plank| world.set_linear_damping(plank, 1.0).unwrap());
        let crate_ = spawn(&mut world, body_at(0.0, 1.0).mass(mass).linear_damping(1.0), cube(0.8));
        assert_below(peak(&mut world, 720, widest_gap), 0.002);
        assert_within(height(&world, crate_), 0.0, 0.08);
        assert!(is_all_asleep(&world), "{mass} kg, {} J", kinetic_energy(&world));
    }
}

/// The wider wall is too large an island for the exact solver.
#[test]
fn a_wrecking_ball_knocks_a_wall_down() {
    for columns in [1_u8, 30] {
        let mut world = world_with_gravity();
        spawn(&mut world, Body::fixed().position(xy(0.0, -7.0)), Collider::cuboid(xyz(100.0, 1.0, 100.0)));
        let ball = loaded_chain(&mut world, DVec3::NEG_X, 20, 1000.0, Joint::spherical);
        let brick = |index: u16| {
            let body = body_at(0.8 + 0.4 * f32::from(index / 10), -5.8 + 0.4 * f32::from(index % 10));
            spawn(&mut world, body.mass(5.0), cube(0.4))
        };
        let bricks: Vec<BodyId> = (0..10 * u16::from(columns)).map(brick).collect();
        let start = energy(&world);
        let stretch = peak(&mut world, 150, |world| {
            assert_below(energy(world) - start, 500.0);
            total_gap(world)
        });
        assert_below(stretch, 0.01);
        assert!(
            position(&world, bricks[1]).distance(widen(xy(0.8, -5.4))) > 1.0
                && position(&world, ball).length() < 5.26
        );
    }
}

#[test]
fn a_cradle_passes_a_blow_to_its_last_ball() {
    let mut world = world_with_gravity();
    let frame = ground(&mut world);
    let hang = |index: u8| {
        let x = 0.1 * f32::from(index);
        let place = if index == 0 { xy(-0.6, -0.8) } else { xy(x, -1.0) };
        let ball = spawn(&mut world, body_at_point(place), elastic(Collider::ball(0.05)));
        join(&mut world, Joint::distance(frame, ball).anchors(xy(x, 0.0), place));
        ball
    };
    let balls: Vec<BodyId> = (0..5).map(hang).collect();
    assert_within(peak(&mut world, 75, |world| position(world, balls[4]).y), -0.8, 0.01);
    assert!(balls[..4].iter().all(|&ball| speed(&world, ball) < 0.05));
}

#[test]
fn a_ragdoll_gains_no_energy_comes_to_rest_and_sleeps() {
    for (seed, friction) in [(1, 0.0), (2, 0.5), (3, 0.5), (4, 2.0)] {
        let rng = &mut rng(seed);
        let (mut world, _) = world_with_floor();
        let bones = ragdoll(&mut world, DVec3::Y * 2.5, rng.random_range(-1.5..1.5), friction);
        world.set_velocity(bones[1], random_vector(rng, 3.0)).unwrap();
        let start = energy(&world);
        let widest = peak(&mut world, 600, |world| {
            assert_below(energy(world), 1.001 * start);
            widest_gap(world)
        });
        // A joint is mended once it is out by the slop, 5 mm, along any of its axes.
        assert_below(widest, 0.012);
        assert!(friction == 0.0 || is_all_asleep(&world), "seed {seed}: {} J", kinetic_energy(&world));
        assert_below(kinetic_energy(&world), 1e-3 * start);
    }
}

#[test]
fn a_ragdoll_that_is_shot_at_a_wall_stays_whole_and_before_it() {
    for throw in [15.0, 80.0] {
        let (mut world, _) = world_with_floor();
        spawn(&mut world, Body::fixed().position(xy(5.0, 0.0)), Collider::cuboid(xyz(0.05, 50.0, 50.0)));
        let bones = ragdoll(&mut world, DVec3::Y, 0.7, 0.5);
        bones.iter().for_each(|&bone| world.set_velocity(bone, xy(throw, 0.0)).unwrap());
        assert_below(peak(&mut world, 120, widest_gap), 0.02);
        assert!(bones.iter().all(|&bone| position(&world, bone).x < 5.0));
    }
}

#[test]
fn particles_push_jointed_bodies_without_tearing_them() {
    let mut world = world_with_gravity();
    let planks = bridge(&mut world);
    for side in [-1.0, 1.0].into_iter().take(2 * (N - 2)) {
        spawn(
            &mut world,
            Body::fixed().position(xyz(0.0, 0.0, side * 0.8)),
            Collider::cuboid(xyz(9.0, 9.0, 0.18)),
        );
    }
    // Grains without friction would slide off the ends.
    for side in [-1.0, 1.0] {
        spawn(&mut world, Body::fixed().position(xy(side * 5.2, 0.0)), Collider::cuboid(xyz(0.18, 9.0, 9.0)));
    }
    let grain = |index: usize| {
        let [x, y, z] = widen(cell(index, by_dimension(12, 5))).to_array().map(|cell| cell as f32 * 0.21);
        Particle::new(0.1).position(xyz(x - 2.0 + 0.01 * y, y + 0.5, z - 0.42)).mass(1.0)
    };
    let grains = world.spawn_particles(&(0..100).map(grain).collect::<Vec<_>>()).unwrap();
    let before = height(&world, planks[6]);
    let mut lowest = before;
    let widest = peak(&mut world, 180, |world| {
        lowest = if height(world, planks[6]) < lowest { height(world, planks[6]) } else { lowest };
        widest_gap(world)
    });
    assert_below(widest, 0.006);
    assert!(lowest < before - 0.02);
    let held = grains.iter().filter(|&&grain| world.particle_position(grain).unwrap()[1] > -0.6).count();
    assert_eq!(held, 100);
}

#[test]
fn a_joint_bears_the_weight_of_particles() {
    let mut world = world_with_gravity();
    let wall = ground(&mut world);
    let shelf = spawn(&mut world, body_at(0.0, 0.0).mass(5.0), Collider::cuboid(xyz(2.0, 0.1, 1.0)));
    let joint = join(&mut world, Joint::fixed(wall, shelf).anchor(xy(-2.0, 0.0)));
    for x in [-1.0, -0.5, 0.0, 0.5, 1.0] {
        world.spawn_particle(&Particle::new(0.1).position(xy(x, 0.2)).mass(1.0)).unwrap();
    }
    run(&mut world, 60);
    assert_within(f64::from(world.joint_force(joint).unwrap()[1]), 100.0, 10.0);
    world.set_joint_strength(joint, 80.0, f32::MAX).unwrap();
    run(&mut world, 2);
    assert!(!world.contains_joint(joint));
}

/// A crate lies behind a wall, and the rope or the chain of rods that leads to it is shortened.
#[test]
fn no_joint_drags_a_body_through_a_wall() {
    for (beads, pace, strength) in [
        (0_u8, 0.2, f32::MAX),
        (0, 100.0, f32::MAX),
        (2, 0.2, f32::MAX),
        (2, 100.0, f32::MAX),
        (0, 0.2, 5000.0),
    ] {
        let (mut world, _) = world_with_floor();
        let post = ground(&mut world);
        spawn(&mut world, Body::fixed().position(xy(2.0, 2.0)), Collider::cuboid(xyz(0.05, 2.0, 2.0)));
        let crate_ = spawn(&mut world, body_at(3.0, 0.2).mass(5.0), cube(0.4));
        let (mut last, mut x) = (crate_, 3.0);
        for _ in 0..beads {
            let bead = world.spawn(&body_at(x - 0.1, 0.2).mass(1.0).gravity_scale(0.0), &[]).unwrap();
            join(&mut world, Joint::distance(last, bead));
            (last, x) = (bead, x - 0.1);
        }
        let rope = Joint::distance(post, last).anchors(xy(0.0, 0.2), xy(x, 0.2)).limits(0.0, x);
        let rope = join(&mut world, rope.break_force(strength));
        let mut length = x;
        for _ in 0..600 {
            length = if length - pace * DT > 1.0 { length - pace * DT } else { 1.0 };
            if world.contains_joint(rope) {
                world.set_joint_limits(rope, [0.0, length]).unwrap();
            }
            run(&mut world, 1);
            assert!(
                position(&world, crate_).x > 2.18,
                "{beads} beads at {pace}: {}",
                position(&world, crate_)
            );
        }
        assert_eq!(world.contains_joint(rope), strength == f32::MAX);
    }
}
