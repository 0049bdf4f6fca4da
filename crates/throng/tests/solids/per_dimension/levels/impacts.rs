//! Landing on levels, and being thrown at them.

use super::*;

#[test]
fn every_shape_comes_to_rest_on_every_level() {
    let mut rng = rng(1);
    for level in flat_levels(-8.0, 8.0) {
        for shape in convex_shapes(0.3).into_iter().cycle().take(24) {
            let (mut world, _) = world_on(std::slice::from_ref(&level));
            let start = body_at(rng.random_range(-1.0..1.0), 1.0).rotation(random_rotation(&mut rng));
            let body = spawn(&mut world, start.angular_damping(1.0), shape.clone());
            run(&mut world, 900);
            assert!(is_all_asleep(&world), "{shape:?} on {level:?}: {}", angular_velocity(&world, body));
            assert_within(gap_to_floor(&world, body), 0.0, 2e-3);
        }
    }
}

/// The height of a body's lowest point, by casting a slab up at it.
fn gap_to_floor(world: &World, body: BodyId) -> f32 {
    let (collider, mut alone) = (collider_of(world, body), World::new());
    let (position, rotation) = world.collider_pose(collider).unwrap();
    let shape = Collider::new(world.shape(collider).unwrap().clone());
    spawn(&mut alone, Body::fixed().position(position).rotation(rotation), shape);
    let slab = Shape::Cuboid { half_extents: xyz(20.0, 0.5, 20.0) };
    let hit = alone.cast_shape(&slab, xy(0.0, -1.5), about_z(0.0), xy(0.0, 1.0), 9.0, QueryFilter::default());
    hit.unwrap().unwrap().distance - 1.0
}

#[test]
fn a_thin_slab_rests_on_the_fewest_facets() {
    for drop in [0.01, 1.0, 20.0] {
        let (mut world, _) = world_on(&[profile(&[[-5.0, 0.0], [5.0, 0.0]])]);
        let slab = Collider::cuboid(xyz(1.0, 0.005, 0.7));
        let body = spawn(&mut world, body_at(0.1, drop + 0.1).rotation(about_z(0.05)), slab);
        run(&mut world, 300);
        assert_within(height(&world, body), 0.005, 1e-3);
        assert!(is_all_asleep(&world));
    }
}

#[test]
fn nothing_passes_hills_at_any_speed() {
    let mut rng = rng(2);
    for level in terrains(-8.0, 8.0, 0.25, hills) {
        for pace in [10.0, 30.0, 300.0, 3000.0] {
            for shape in [0.02, 0.3].into_iter().flat_map(convex_shapes).cycle().take(48) {
                let (mut world, _) = world_on(std::slice::from_ref(&level));
                let aim = (widen(random_vector(&mut rng, 0.6)) - DVec3::Y).normalize();
                let start = Body::dynamic().position(narrow(-2.0 * aim)).velocity(narrow(aim * pace));
                let spin = angular_from_fn(|| rng.random_range(-20.0..20.0));
                let start = start.rotation(random_rotation(&mut rng)).angular_velocity(spin);
                let body = spawn(&mut world, start, shape.clone());
                for step in 0..40 {
                    world.step(DT).unwrap();
                    let at = position(&world, body);
                    if at.x.abs() > 7.5 || at.z.abs() > 3.5 {
                        break;
                    }
                    let (below, up) = (narrow(at), xy(0.0, 1.0));
                    let filter = QueryFilter::default().from_inside(false);
                    let overhead = world.cast_ray(below, up, 1e9, filter).unwrap();
                    let is_through = overhead.is_some_and(|hit| hit.part.is_some() && hit.distance > 0.01);
                    assert!(!is_through, "{shape:?} at {pace} m/s, step {step}");
                }
            }
        }
    }
}

#[test]
fn nothing_passes_the_foot_of_a_ramp() {
    for rise in [0.3, 2.0, 4.0, 12.0, 400.0] {
        let ramp = profile(&[[-9.0, 0.0], [0.0, 0.0], [400.0 / rise, 100.0], [400.0 / rise, 101.0]]);
        for (shape, pace) in
            convex_shapes(0.2).iter().flat_map(|shape| [3.0, 30.0, 200.0].map(|v| (shape, v)))
        {
            let (mut world, _) = world_on(std::slice::from_ref(&ramp));
            let body =
                spawn(&mut world, body_at(-1.3, 0.2).velocity(xy(pace, 0.0)), shape.clone().friction(0.0));
            for step in 0..25 {
                world.step(DT).unwrap();
                let at = position(&world, body);
                if at.y > 90.0 || at.x < -8.0 || at.z.abs() > 3.5 {
                    break;
                }
                let is_above = at.y > 0.0 && at.y > at.x * f64::from(rise) / 4.0;
                let is_no_faster = speed(&world, body) < 1.02 * pace + 0.5;
                assert!(is_above && is_no_faster, "{shape:?} at {pace} m/s up {rise}, step {step}: {at}");
            }
        }
    }
}

/// A bowl with a heap of every shape in it.
fn heap_in_bowl(count: usize) -> World {
    let bowl = terrains(-4.0, 4.0, 0.5, |x, z| 0.3 * (x * x + z * z)).remove(0);
    let (mut world, _) = world_on(&[bowl]);
    let mut rng = rng(3);
    for (index, shape) in convex_shapes(0.2).into_iter().cycle().take(count).enumerate() {
        let place = widen(cell(index, 5)) * 0.9 + widen(xyz(-1.8, 3.0, -1.8));
        let body = body_at_point(narrow(place)).rotation(random_rotation(&mut rng));
        spawn(&mut world, body.angular_damping(0.5), shape);
    }
    world
}

#[test]
fn a_heap_in_a_bowl_falls_asleep() {
    // The larger heap is too large for the exact solver.
    for count in [40, by_dimension(60, 300)] {
        let mut world = heap_in_bowl(count);
        run(&mut world, 1500);
        assert!(is_all_asleep(&world), "{count}: {}", kinetic_energy(&world));
        assert!(world.bodies().all(|body| height(&world, body) >= 0.0));
    }
}

#[test]
fn a_heap_on_a_level_rolls_back_to_the_bit_with_any_threads() {
    let mut world = heap_in_bowl(by_dimension(60, 200));
    run(&mut world, 70);
    let mut snapshot = engine::Snapshot::new();
    world.save(&mut snapshot);
    run(&mut world, 40);
    let hash = world.state_hash();
    world.restore(&snapshot).unwrap();
    #[cfg(feature = "parallel")]
    world.set_threads(throng::Threads::new(2).unwrap());
    run(&mut world, 40);
    assert_eq!(world.state_hash(), hash);
}

#[test]
fn particles_stay_on_every_level_and_off_every_shape() {
    let blocks = other_convex_shapes(3.0).into_iter().take(2).map(|shape| shape.offset(xy(0.0, -3.0)));
    for level in flat_levels(-4.0, 4.0).into_iter().chain(blocks) {
        let (mut world, _) = world_on(std::slice::from_ref(&level));
        let drop = |index: usize| {
            let place = widen(cell(index, 5)) * 0.25 + widen(xyz(-0.5, 1.0, -0.5));
            Particle::new(0.05).position(narrow(place)).velocity(xy(0.0, -30.0))
        };
        world.spawn_particles(&(0..by_dimension(5, 25)).map(drop).collect::<Vec<_>>()).unwrap();
        run(&mut world, 900);
        for at in world.particle_positions() {
            assert!((at[1] - 0.05).abs() < 5e-3 && at[0].abs() < 0.6, "{at:?} on {level:?}");
        }
    }
}
