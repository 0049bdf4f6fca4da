//! Particles that sleep, and what wakes them.

use super::{super::engine::Snapshot, *};

#[track_caller]
fn run_until_asleep(world: &mut World) {
    let is_asleep = |world: &World| {
        world.sleeping_particle_count() == world.particle_count() && world.stats().moving_bodies == 0
    };
    assert!(
        (0..240).any(|_| (run(world, 10), is_asleep(world)).1),
        "{} are asleep",
        world.sleeping_particle_count()
    );
}

/// A heap of sand that sleeps on a slab, whose top is at zero.
fn sleeping_heap(slab: Body) -> (World, BodyId) {
    let mut world = world_with_gravity();
    world.set_particle_friction(0.7).unwrap();
    spawn(&mut world, Body::fixed().position(xy(0.0, -1.5)), Collider::cuboid(xyz(50.0, 0.5, 50.0)));
    let slab = spawn(&mut world, slab.position(xy(0.0, -0.5)), Collider::cuboid(xyz(3.0, 0.5, 3.0)));
    world.spawn_particles(&lattice(&mut rng(1), by_dimension(60, 150), by_dimension(10, 6), 0.0)).unwrap();
    run_until_asleep(&mut world);
    (world, slab)
}

#[test]
fn a_grain_lets_a_wall_of_boxes_sleep() {
    let (mut world, _) = world_with_floor();
    (0..8_u8).for_each(|column| drop(tower(&mut world, xy(f32::from(column), 0.0), [1.0; N], 5)));
    run_until_asleep(&mut world);
    let grain = add_particle(&mut world, particle_at(xy(3.0, 5.5)));
    run(&mut world, 120);
    let stats = world.stats();
    assert_eq!((stats.moving_bodies, stats.moving_particles, stats.particle_sorts), (0, 0, 0));
    assert_within(particle_position(&world, grain).y, 5.0 + RADIUS, 0.02);
}

#[test]
fn a_heap_falls_when_its_support_goes() {
    let changes: [fn(&mut World, BodyId); 5] = [
        |world, slab| world.despawn(slab).unwrap(),
        |world, slab| world.set_position(slab, xy(20.0, -0.5)).unwrap(),
        |world, slab| world.set_body_enabled(slab, false).unwrap(),
        |world, slab| world.set_layers(collider_of(world, slab), 0).unwrap(),
        |world, slab| (world.wake(slab).unwrap(), world.set_position(slab, xy(20.0, -0.5)).unwrap()).1,
    ];
    for slab in [Body::fixed(), Body::kinematic(), Body::dynamic()] {
        let (mut world, slab) = sleeping_heap(slab);
        let asleep = Snapshot::of(&world);
        for (index, change) in changes.iter().enumerate() {
            world.restore(&asleep).unwrap();
            change(&mut world, slab);
            run(&mut world, 40);
            assert!(mean_height(&world) < -0.3, "change {index}: {}", mean_height(&world));
        }
    }
}

#[test]
fn a_heap_wakes_for_whatever_reaches_it_and_sleeps_again() {
    let (mut world, _) = sleeping_heap(Body::fixed());
    let asleep = Snapshot::of(&world);
    let changes: [fn(&mut World); 5] = [
        |world| _ = add_particle(world, particle_at(xy(0.0, 3.0)).velocity(xy(0.0, -20.0)).mass(1e-4)),
        |world| _ = spawn(world, body_at(0.0, 1.0), cube(0.2)),
        |world| _ = spawn(world, Body::fixed().position(xy(0.0, -0.14)), cube(0.3)),
        |world| world.set_gravity(xy(0.0, -9.0)).unwrap(),
        |world| world.despawn_particles(&world.particles().step_by(3).collect::<Vec<_>>()).unwrap(),
    ];
    for (index, change) in changes.iter().enumerate() {
        world.restore(&asleep).unwrap();
        change(&mut world);
        let most = (0..30).map(|_| (run(&mut world, 1), world.stats().moving_particles).1).max().unwrap();
        assert!(most > 10, "change {index}: {most}");
        run_until_asleep(&mut world);
        assert!(deepest_overlap(&world) < 0.1, "change {index}: {}", deepest_overlap(&world));
    }
}

#[test]
fn a_heap_sleeps_on_beside_what_moves_and_stays_in_its_trigger() {
    let (mut world, _) = sleeping_heap(Body::fixed());
    let zone = spawn(&mut world, Body::fixed(), cube(8.0).trigger(true));
    let heap: Vec<_> = world.particles().map(|id| (id, particle_position(&world, id))).collect();
    for step in 0..60 {
        let drop = add_particle(&mut world, particle_at(xy(100.0, 0.0)).velocity(xy(20.0, 0.0)));
        run(&mut world, 1);
        if step % 3 == 0 {
            world.despawn_particle(drop).unwrap();
        }
        assert_eq!(world.sleeping_particle_count(), heap.len());
        assert_eq!(world.particles_in_trigger(collider_of(&world, zone)).unwrap().count(), heap.len());
        assert!(
            heap.iter().all(|&(id, at)| particle_position(&world, id) == at
                && particle_velocity(&world, id) == DVec3::ZERO)
        );
    }
}

#[test]
fn waking_and_spawning_keep_the_order_of_the_particles() {
    let (mut world, _) = sleeping_heap(Body::fixed());
    add_particle(&mut world, particle_at(xy(100.0, 0.0)));
    run(&mut world, 1);
    let mut order: Vec<ParticleId> = world.particles().collect();
    order.push(add_particle(&mut world, particle_at(xy(200.0, 0.0))));
    world.write_particle_velocities(&vec![[0.0; N]; order.len()]).unwrap();
    assert_eq!(world.sleeping_particle_count(), order.len() - 2);
    world.write_particle_velocities(&vec![xy(0.0, 3.0); order.len()]).unwrap();
    assert_eq!((world.sleeping_particle_count(), world.particles().collect::<Vec<_>>()), (0, order));
}

#[test]
fn what_moves_slowly_does_not_sleep() {
    let mut on_slope = world_with_gravity();
    spawn(&mut on_slope, Body::fixed().rotation(about_z(-0.002)), thin_floor(-5.0, 5.0));
    let mut on_belt = world_with_gravity();
    on_belt.set_particle_friction(0.5).unwrap();
    spawn(&mut on_belt, Body::fixed(), thin_floor(-5.0, 5.0).surface_velocity(xy(0.004, 0.0)));
    for (mut world, expected) in [(on_slope, 0.25), (on_belt, 0.02)] {
        let id = add_particle(&mut world, particle_at(xy(0.0, RADIUS)));
        run(&mut world, 300);
        assert_near(particle_position(&world, id).x, expected, 0.05);
    }
}

#[test]
fn a_floating_box_sleeps_with_the_water_and_falls_when_that_is_drained() {
    let mut world = filled_tank(xyz(1.2, 0.6, 0.7), Particle::water(RADIUS));
    world.set_water_viscosity(by_dimension(1.0, 20.0)).unwrap();
    let body = spawn(
        &mut world,
        body_at_point(xyz(0.6, 0.75, 0.35)),
        Collider::cuboid(xyz(0.3, 0.1, 0.2)).density(0.5),
    );
    run_until_asleep(&mut world);
    assert!(height(&world, body) > 0.55);
    world.despawn_particles(&world.particles().collect::<Vec<_>>()).unwrap();
    run(&mut world, 40);
    assert_within(height(&world, body), 0.1, 0.01);
}

#[test]
fn a_blow_is_passed_on_to_sleepers_within_a_step() {
    for (speed, phase) in
        [5.0, 20.0, 100.0].into_iter().flat_map(|speed| [0.1, 0.5, 0.9].map(|phase| (speed, phase)))
    {
        let mut world = World::new();
        world.set_particle_restitution(1.0).unwrap();
        let [_, target] = [0.0, 0.225].map(|x| add_particle(&mut world, particle_at(xy(x, 0.0))));
        run_until_asleep(&mut world);
        add_particle(
            &mut world,
            particle_at(xy(-0.1 - speed * DT * (2.0 + phase), 0.0)).velocity(xy(speed, 0.0)),
        );
        run(&mut world, 10);
        assert_near(particle_velocity(&world, target).x, speed, 0.1);
    }
}

#[test]
fn a_particle_falls_however_weak_gravity_is() {
    let mut world = World::new();
    world.set_gravity(xy(0.0, -1e-3)).unwrap();
    let id = add_particle(&mut world, particle_at([0.0; N]));
    run(&mut world, 300);
    assert_near(particle_position(&world, id).y, -0.0125, 0.01);
}

#[test]
fn sand_that_has_tumbled_into_a_pit_falls_asleep() {
    let mut world = world_with_gravity();
    add_pen(&mut world, 1.0);
    world.set_particle_friction(0.5).unwrap();
    let layer = 17_usize.pow(N as u32 - 1);
    // Every other layer is shifted, so that no column stands.
    for (index, particle) in lattice(&mut rng(4), 10 * layer, 17, -1.0).into_iter().enumerate() {
        let id = add_particle(&mut world, particle);
        let shifted = particle_position(&world, id) + DVec3::X * 0.06 * (index / layer % 2) as f64;
        world.set_particle_position(id, narrow(shifted)).unwrap();
    }
    assert!((0..40).any(|_| (run(&mut world, 30), world.stats().moving_particles == 0).1));
}
