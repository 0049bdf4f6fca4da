//! Bodies in water, against Archimedes.

use super::*;

const TANK: [f32; 3] = by_dimension([3.0, 1.5, 1.0], [1.6, 0.8, 1.2]);

fn tank_with(half_extents: [f32; N], y: f32, density: f32) -> (World, BodyId) {
    let mut world = filled_tank(xyz(TANK[0], TANK[1], TANK[2]), Particle::water(RADIUS));
    let center = xyz(TANK[0] / 2.0, y, TANK[2] / 2.0);
    let is_displaced = |at: [f32; N]| (0..N).all(|axis| (at[axis] - center[axis]).abs() < half_extents[axis]);
    let displaced: Vec<_> =
        world.particles().filter(|&id| is_displaced(world.particle_position(id).unwrap())).collect();
    world.despawn_particles(&displaced).unwrap();
    let body = spawn(&mut world, body_at_point(center), Collider::cuboid(half_extents).density(density));
    (world, body)
}

#[test]
#[ignore = "slow"]
fn a_box_floats_as_deep_as_its_density_says() {
    let half_extents = xyz(0.5, 0.2, 0.4);
    for density in [0.02, 0.5, 0.75] {
        let (mut world, body) = tank_with(half_extents, TANK[1] + 0.21, density);
        run(&mut world, 420);
        let heights: Vec<f32> = (0..120).map(|_| (run(&mut world, 1), height(&world, body)).1).collect();
        let floor_share = half_extents[0] * 2.0 / TANK[0] * by_dimension(1.0, 0.8 / TANK[2]);
        let level = TANK[1] + density * 0.4 * floor_share;
        let submerged = (level - heights.iter().sum::<f32>() / 120.0 + 0.2) / 0.4;
        assert!(
            (submerged - density).abs() < if density == 0.5 { 0.025 } else { 0.2 },
            "{density}: {submerged}"
        );
        assert!(speed(&world, body) < 0.25, "{density}: {}", speed(&world, body));
    }
}

#[test]
fn a_denser_box_sinks_to_within_two_particles_of_the_floor() {
    for density in [1.6, 3.0, 20.0] {
        let (mut world, body) = tank_with([0.25; N], TANK[1] + 0.26, density);
        for _ in 0..360 {
            run(&mut world, 1);
            assert!(max_speed(&world) < 15.0, "{density}: {}", max_speed(&world));
        }
        assert!(height(&world, body) < 0.25 + 4.0 * RADIUS, "{density}: {}", height(&world, body));
    }
}

#[test]
fn water_seeps_under_a_slab_and_lifts_it_only_if_it_is_light() {
    for (density, rises) in [(0.2, true), (0.6, true), (1.5, false), (4.0, false)] {
        let (mut world, body) = tank_with(xyz(0.4, 0.1, 0.3), 0.1, density);
        run(&mut world, 360);
        let y = height(&world, body);
        assert!(if rises { y > TANK[1] - 0.3 } else { y < 0.12 }, "{density}: {y}");
    }
}

#[test]
fn a_flood_lifts_a_boat_that_is_denser_than_water() {
    let mut world = world_with_gravity();
    add_tank(&mut world, xyz(2.0, 3.0, 1.4));
    let half = xyz(0.5, 0.3, 0.4);
    let sides = (0..2 * N).filter(|&side| side != N + 1).map(|side| {
        let (mut half_extents, mut offset) = (half, [0.0; N]);
        half_extents[side % N] = 0.005;
        offset[side % N] = (half[side % N] - 0.005) * if side < N { -1.0 } else { 1.0 };
        Collider::cuboid(half_extents).offset(offset).density(3.0)
    });
    let boat = world.spawn(&body_at_point(xyz(1.0, 0.3, 0.7)), &sides.collect::<Vec<_>>()).unwrap();
    let ids = world.fill_with_particles([0.0; N], xyz(2.0, 0.5, 1.4), &Particle::water(RADIUS)).unwrap();
    let is_aboard = |at: DVec3| (at.x - 1.0).abs() < 0.5 && (N == 2 || (at.z - 0.7).abs() < 0.4);
    world
        .despawn_particles(
            &ids.into_iter().filter(|&id| is_aboard(particle_position(&world, id))).collect::<Vec<_>>(),
        )
        .unwrap();
    run(&mut world, 300);
    assert!(height(&world, boat) > 0.4, "{}", height(&world, boat));
}

#[test]
fn a_splash_on_a_free_body_keeps_momentum() {
    let mut world = World::new();
    let body = spawn(&mut world, body_at(1.0, 0.3), cube(0.6));
    world.fill_with_particles([-0.3; N], [0.3; N], &Particle::water(RADIUS).velocity(xy(4.0, 0.0))).unwrap();
    let before = momentum(&world);
    run(&mut world, 40);
    assert!(speed(&world, body) > 0.5);
    assert_close(momentum(&world), before, 1e-3 * before.length());
}

#[test]
fn a_body_that_weighs_next_to_nothing_surfaces_calmly() {
    for density in [0.001, 0.01] {
        let (mut world, body) = tank_with(xyz(0.3, 0.1, 0.2), 0.3, density);
        for _ in 0..240 {
            run(&mut world, 1);
            assert!(speed(&world, body) < 10.0, "{density}: {}", speed(&world, body));
        }
        assert!(height(&world, body) > TANK[1] - 0.1, "{density}: {}", height(&world, body));
    }
}
