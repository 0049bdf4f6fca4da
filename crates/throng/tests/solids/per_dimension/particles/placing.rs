//! Solids that are placed among particles, and particles that are placed inside solids.

use super::*;

fn grains_and_water() -> [(Particle, f32); 3] {
    [(Particle::new(RADIUS), 0.0), (Particle::new(RADIUS), 0.6), (Particle::water(RADIUS), 0.0)]
}

/// The greatest height that any particle reaches in so many steps.
fn highest_flight(world: &mut World, steps: usize) -> f32 {
    let heights = (0..steps).map(|_| {
        run(world, 1);
        pile_height(world)
    });
    heights.max_by(f32::total_cmp).unwrap()
}

#[test]
fn a_solid_that_is_placed_in_a_heap_or_a_pool_flings_nothing() {
    let bodies = [Body::fixed(), Body::kinematic(), Body::dynamic()];
    for ((particle, friction), body) in grains_and_water().into_iter().zip(bodies.into_iter().cycle().skip(N))
    {
        let mut world = filled_tank(xyz(2.0, 1.2, 1.0), particle);
        world.set_particle_friction(friction).unwrap();
        run(&mut world, 90);
        let before = pile_height(&world);
        let solid =
            spawn(&mut world, body.position(xyz(1.0, 0.5, 0.5)), Collider::cuboid([0.3; N]).density(2.0));
        let rise = highest_flight(&mut world, 150) - before;
        assert!(rise < 0.7, "{particle:?} rose by {rise}");
        let center = widen(world.position(solid).unwrap());
        assert!(world.particle_positions().iter().all(|&at| widen(at).distance(center) > 0.3));
    }
}

#[test]
fn particles_that_are_placed_in_a_rock_on_a_thin_floor_come_out_above_the_floor() {
    for (particle, _) in grains_and_water() {
        let mut world = world_with_gravity();
        world.spawn(&Body::fixed(), &thin_walls(1.0)).unwrap();
        spawn(&mut world, Body::fixed().position(xy(0.0, -0.8)), Collider::cuboid([0.4; N]));
        world.fill_with_particles([-1.0; N], xyz(1.0, -0.5, 1.0), &particle).unwrap();
        // The half metre of them that is in the rock may all go on top of it, which is at -0.4 m.
        let highest = highest_flight(&mut world, 150);
        assert!(highest < 0.5, "{particle:?}: {highest}");
        for &at in world.particle_positions() {
            let is_in_rock = (widen(at) - DVec3::Y * -0.8).abs().max_element() < 0.4;
            assert!(widen(at).abs().max_element() < 1.0 && !is_in_rock, "{particle:?} at {at:?}");
        }
    }
}

#[test]
fn a_dense_line_of_water_that_is_placed_in_a_pool_only_raises_its_level() {
    let mut world = filled_tank(xyz(2.0, 1.2, 1.0), Particle::water(RADIUS));
    run(&mut world, 90);
    let drop = |index: u16| Particle::water(RADIUS).position(xyz(0.5 + f32::from(index) / 60.0, 0.5, 0.5));
    world.spawn_particles(&(0..60).map(drop).collect::<Vec<_>>()).unwrap();
    let highest = highest_flight(&mut world, 150);
    assert!(highest < 1.7, "{highest}");
}

#[test]
fn solids_that_overlap_or_abut_give_up_their_particles_gently() {
    let rocks = [0.8, 1.2].map(|x| Collider::ball(0.3).offset(xyz(x, 0.5, 0.5))).to_vec();
    let brick =
        |index: usize| Collider::cuboid([0.11; N]).offset(cell(index, 3).map(|cell| 0.3 + 0.22 * cell));
    let bricks: Vec<Collider> = (0..3_usize.pow(N as u32)).map(brick).collect();
    for (pieces, (particle, friction)) in
        [rocks, bricks].iter().flat_map(|it| grains_and_water().map(|kind| (it, kind)))
    {
        let mut world = filled_tank(xyz(2.0, 1.0, 1.0), particle);
        world.set_particle_friction(friction).unwrap();
        world.spawn(&Body::fixed(), pieces).unwrap();
        let highest = highest_flight(&mut world, 150);
        assert!(highest < 2.0, "{particle:?}, {}: {highest}", pieces.len());
        let mut found = Vec::new();
        for &at in world.particle_positions() {
            world.overlap_point(at, QueryFilter::new(), &mut found).unwrap();
            assert!(found.is_empty(), "{particle:?}, {}: {at:?}", pieces.len());
        }
    }
}

#[test]
fn a_crate_that_is_placed_on_a_one_way_floor_sends_no_particle_through() {
    let mut world = world_with_gravity();
    add_tank(&mut world, xyz(1.0, 4.0, 1.0));
    let floor = Collider::cuboid(xyz(1.0, 0.05, 1.0)).one_way(xy(0.0, 1.0));
    spawn(&mut world, Body::fixed().position(xyz(0.5, 0.95, 0.5)), floor);
    world.fill_with_particles(xy(0.0, 1.0), xyz(1.0, 1.6, 1.0), &Particle::new(RADIUS)).unwrap();
    run(&mut world, 30);
    spawn(&mut world, Body::fixed().position(xyz(0.5, 1.3, 0.5)), Collider::cuboid([0.3; N]));
    run(&mut world, 60);
    assert!(world.particle_positions().iter().all(|at| at[1] > 1.0));
}

#[test]
fn water_of_two_sizes_keeps_its_volume() {
    let mut world = filled_tank(xyz(1.6, 0.8, 0.8), Particle::water(0.1));
    world.fill_with_particles(xy(0.0, 0.8), xyz(1.6, 1.6, 0.8), &Particle::water(RADIUS)).unwrap();
    run(&mut world, 400);
    let masses: Vec<f32> = world.particles().map(|id| world.particle_mass(id).unwrap()).collect();
    let moment: f32 = world.particle_positions().iter().zip(&masses).map(|(at, mass)| at[1] * mass).sum();
    let level = 2.0 * moment / masses.iter().sum::<f32>();
    assert!((level / 1.6 - 1.0).abs() < 0.03, "{level}");
}

#[test]
fn a_crowd_on_one_spot_regains_its_size_in_three_seconds_however_large_it_is() {
    for count in [100, 1000, 10_000] {
        let mut world = World::new();
        world.spawn_particles(&vec![particle_at([0.0; N]); count]).unwrap();
        run(&mut world, 180);
        let (mut near, mut crowded) = (Vec::new(), 0);
        for &at in world.particle_positions() {
            world.particles_in_radius(at, 0.9 * RADIUS, u32::MAX, &mut near).unwrap();
            crowded += usize::from(near.len() > 1);
        }
        assert_eq!(crowded, 0, "{count}");
        let width = 2.0 * RADIUS * libm::powf(count as f32, 1.0 / N as f32);
        assert!(max_speed(&world) < f64::from(width), "{count}: {}", max_speed(&world));
    }
}

#[test]
fn a_crowd_on_one_spot_fills_the_corner_of_a_room_however_that_moves() {
    for speed in [0.0, -20.0, 20.0] {
        let mut world = World::new();
        let room = world.spawn(&Body::kinematic().velocity(xy(speed, 0.0)), &thin_walls(1.0)).unwrap();
        let particle = Particle::new(0.02).position(xy(0.9, -0.9)).velocity(xy(speed, 0.0));
        world.spawn_particles(&vec![particle; by_dimension(2000, 5000)]).unwrap();
        run(&mut world, 1);
        let depths = |world: &World| -> Vec<f64> {
            let depth = |&at: &[f32; N]| 1.0 - (widen(at) - position(world, room)).abs().max_element();
            world.particle_positions().iter().map(depth).collect()
        };
        let on_walls = depths(&world).iter().filter(|&&depth| depth < 0.022).count();
        assert!(on_walls < world.particle_count() / 20, "{speed}: {on_walls}");
        assert!(depths(&world).iter().any(|&depth| depth > 0.15), "{speed}");
        run(&mut world, 30);
        assert!(depths(&world).iter().all(|&depth| depth > 0.0), "{speed}");
    }
}

#[test]
fn a_crowd_on_one_spot_flings_no_neighbour() {
    for distance in [0.5, 1.1, 1.4, 3.0] {
        let mut world = World::new();
        let neighbour = add_particle(&mut world, particle_at(xy(distance * RADIUS, 0.0)));
        world.spawn_particles(&vec![particle_at([0.0; N]); 2000]).unwrap();
        run(&mut world, 1);
        let speed = particle_velocity(&world, neighbour).length();
        assert!(speed < 1.0, "{distance}: {speed}");
    }
}

#[test]
fn a_crowd_on_one_spot_stops_short_of_particles_that_sleep() {
    let mut world = World::new();
    world.fill_with_particles(xyz(0.2, -0.3, -0.3), xyz(0.4, 0.3, 0.3), &Particle::new(0.02)).unwrap();
    run(&mut world, 90);
    assert_eq!(world.sleeping_particle_count(), world.particle_count());
    let crowd = world.spawn_particles(&vec![particle_at([0.0; N]); 5000]).unwrap();
    run(&mut world, 1);
    let farthest = crowd.iter().map(|&id| particle_position(&world, id).x).max_by(f64::total_cmp).unwrap();
    assert!((0.15..0.21).contains(&farthest), "{farthest}");
}
