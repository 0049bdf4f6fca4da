//! Water by itself, against hydrostatics and published measurements.

use super::*;

fn water() -> Particle {
    Particle::water(RADIUS)
}

/// The level of the water that is between two values of x: twice its mean height.
fn level_between(world: &World, from: f32, to: f32) -> f32 {
    let heights: Vec<f32> =
        world.particle_positions().iter().filter(|at| (from..to).contains(&at[0])).map(|at| at[1]).collect();
    2.0 * heights.iter().sum::<f32>() / heights.len() as f32
}

#[test]
#[ignore = "slow"]
fn a_tank_settles_level_keeps_its_volume_and_stays_calm() {
    for (radius, depth) in [(0.004, 12.0), (0.05, by_dimension(60.0, 16.0)), (0.3, 8.0)] {
        let size = xyz(by_dimension(24.0, 12.0), depth, 8.0).map(|count| count * 2.0 * radius);
        let mut world = world_with_gravity();
        world.set_sleep_allowed(false);
        add_tank(&mut world, array::from_fn(|axis| size[axis] * if axis == 1 { 4.0 } else { 1.0 }));
        spawn(&mut world, Body::fixed().position(xy(0.0, 3.0 * size[1] + 10.0)), cube(20.0));
        // The water starts in one half of the tank.
        world
            .fill_with_particles(
                [0.0; N],
                xyz(0.5 * size[0], 2.0 * size[1], size[N - 1]),
                &Particle::water(radius),
            )
            .unwrap();
        run(&mut world, (by_dimension(4000.0, 3000.0) * radius.sqrt() + 180.0) as usize);
        let halves = [0.0, 0.5].map(|from| level_between(&world, from * size[0], (from + 0.5) * size[0]));
        assert!(
            halves.iter().all(|level| (level / size[1] - 1.0).abs() < 0.03),
            "{radius}: {halves:?} for {}",
            size[1]
        );
        for _ in 0..30 {
            run(&mut world, 1);
            assert!(
                max_speed(&world) < 0.03 * f64::from(GRAVITY * size[1]).sqrt(),
                "{radius}: {}",
                max_speed(&world)
            );
        }
        assert!(
            world
                .particle_positions()
                .iter()
                .all(|at| (0..N).all(|axis| (0.0..size[axis] + 2.0 * radius).contains(&at[axis])))
        );
    }
}

#[test]
fn levels_in_joined_vessels_meet() {
    let mut world = world_with_gravity();
    add_tank(&mut world, xyz(2.0, 4.0, 0.5));
    spawn(&mut world, Body::fixed().position(xy(0.8, 2.4)), Collider::cuboid(xyz(0.005, 2.0, 2.0)));
    world.fill_with_particles([0.0; N], xyz(0.8, 2.5, 0.5), &water()).unwrap();
    run(&mut world, 900);
    let levels = [level_between(&world, 0.0, 0.8), level_between(&world, 0.8, 2.0)];
    assert!(
        (levels[0] - levels[1]).abs() < RADIUS && max_speed(&world) < 0.1,
        "{levels:?}, {}",
        max_speed(&world)
    );
}

#[test]
fn no_water_leaks_from_a_shaken_box_of_thin_walls() {
    let mut world = world_with_gravity();
    let shaker =
        world.spawn(&Body::kinematic().angular_velocity(angular_about_z(3.0)), &thin_walls(0.5)).unwrap();
    world.fill_with_particles([-0.5; N], xyz(0.5, 0.1, 0.5), &water()).unwrap();
    for step in 0..120 {
        world.set_velocity(shaker, xy(if step / 10 % 2 == 0 { 4.0 } else { -4.0 }, 0.0)).unwrap();
        run(&mut world, 1);
        let local =
            |at: &[f32; N]| orientation(&world, shaker).inverse() * (widen(*at) - position(&world, shaker));
        assert!(
            world.particle_positions().iter().all(|at| local(at).abs().max_element() < 0.5),
            "step {step}"
        );
    }
}

/// Martin and Moyce (1952, Phil. Trans. R. Soc. A 244, figure 3) let go a column `a` wide and `2 a` high, and
/// measured the distance `Z a` of its front from the back wall at the times `T √(a / 2 g)`. Their gate took a
/// moment to open, so simulations run about a tenth ahead.
#[test]
fn a_dam_break_keeps_pace_with_the_measured_one() {
    let a: f32 = by_dimension(2.0, 1.2);
    let mut world = world_with_gravity();
    add_tank(&mut world, xyz(12.0 * a, 3.0 * a, 0.6));
    world.fill_with_particles([0.0; N], xyz(a, 2.0 * a, 0.6), &water()).unwrap();
    let mut now = 0.0;
    for (time, measured) in [(1.219, 1.474), (1.997, 2.292), (3.345, 4.134), (4.418, 5.881), (5.685, 7.945)] {
        while now < time {
            world.step(DT).unwrap();
            now += DT * (2.0 * GRAVITY / a).sqrt();
        }
        let front =
            world.particle_positions().iter().map(|at| at[0] + RADIUS).max_by(f32::total_cmp).unwrap() / a;
        assert!((0.95..1.25).contains(&(front / measured)), "at {time}: {front} for {measured}");
    }
}

#[test]
fn tension_holds_a_drop_together_and_keeps_its_momentum() {
    let sizes = [0.0, 1.0].map(|tension| {
        let mut world = World::new();
        world.set_water_tension(tension).unwrap();
        for id in world.fill_with_particles([-0.3; N], [0.3; N], &water()).unwrap() {
            world.set_particle_velocity(id, narrow(particle_position(&world, id) * 0.7 + DVec3::Y)).unwrap();
        }
        let before = momentum(&world);
        run(&mut world, 300);
        assert_close(momentum(&world), before, 1e-4 * before.length());
        world.particle_positions().iter().map(|at| at[0]).max_by(f32::total_cmp).unwrap()
    });
    assert!(sizes[0] > 0.5 && sizes[1] < 0.35, "{sizes:?}");
}

#[test]
fn viscosity_evens_out_a_shear() {
    let left = [0.0, 1.0, 100.0].map(|viscosity| {
        let mut world = World::new();
        world.set_water_viscosity(viscosity).unwrap();
        world.set_water_tension(0.0).unwrap();
        for id in world.fill_with_particles([-0.4; N], [0.4; N], &water()).unwrap() {
            let layer = (particle_position(&world, id).y * 10.0).floor() as i32;
            world.set_particle_velocity(id, xy(if layer % 2 == 0 { 0.01 } else { -0.01 }, 0.0)).unwrap();
        }
        let flow = |world: &World| {
            world
                .particles()
                .map(|id| {
                    particle_velocity(world, id).x
                        * if (particle_position(world, id).y * 10.0).floor() as i32 % 2 == 0 {
                            1.0
                        } else {
                            -1.0
                        }
                })
                .sum::<f64>()
        };
        let before = flow(&world);
        run(&mut world, 12);
        flow(&world) / before
    });
    assert!(left[0] > left[1] + 0.1 && left[1] > 0.3 && left[2].abs() < 0.05, "{left:?}");
}

#[test]
fn oil_and_cork_rise_through_water_and_sand_sinks() {
    for (other, rises) in [
        (water().density(0.4), true),
        (Particle::new(2.0 * RADIUS).density(0.3), true),
        (Particle::new(RADIUS).density(6.0), false),
    ] {
        let mut world = filled_tank(xyz(1.2, 1.2, 0.8), water());
        world.set_particle_friction(0.4).unwrap();
        let mut displaced = Vec::new();
        let [min, max] = [xyz(0.4, 0.4, 0.2), xyz(0.8, 0.8, 0.6)];
        world
            .particles_in_box(min.map(|x| x + 0.01), max.map(|x| x - 0.01), u32::MAX, &mut displaced)
            .unwrap();
        world.despawn_particles(&displaced).unwrap();
        let others = world.fill_with_particles(min, max, &other).unwrap();
        run(&mut world, 360);
        let y = others.iter().map(|&id| particle_position(&world, id).y).sum::<f64>() / others.len() as f64;
        assert!(
            if rises { y > 0.9 } else { y < 0.3 } && max_speed(&world) < 1.0,
            "{other:?}: {y}, {}",
            max_speed(&world)
        );
    }
}

#[test]
fn water_that_is_poured_from_one_point_does_not_spray() {
    let mut world = filled_tank(xyz(1.0, 0.2, 1.0), water());
    for _ in 0..120 {
        world
            .spawn_particles(
                &[water().position(xyz(0.5, 0.7, 0.5)).velocity(xy(0.0, -1.0)); by_dimension(1, 4)],
            )
            .unwrap();
        run(&mut world, 1);
        assert!(max_speed(&world) < 8.0, "{}", max_speed(&world));
    }
}
