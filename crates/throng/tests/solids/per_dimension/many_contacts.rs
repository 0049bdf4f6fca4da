//! Bodies that have, or whose boxes suggest, very many contacts.

use super::*;

/// A barge of 2 t under a single layer of 400 crates of 1 kg.
fn loaded_barge(world: &mut World) -> (BodyId, Vec<BodyId>) {
    let side = by_dimension(400, 20);
    let half = 0.15 * side as f32;
    let barge = spawn(world, body_at(0.0, 0.25), Collider::cuboid(xyz(half, 0.25, half)));
    world.set_mass(barge, Some(2000.0)).unwrap();
    let crates = (0..400).map(|index| {
        let [x, z] = [index % side, index / side].map(|place| 0.3 * (place as f32 + 0.5) - half);
        let cargo = spawn(world, body_at_point(xyz(x, 0.6, z)), cube(0.2));
        world.set_mass(cargo, Some(1.0)).unwrap();
        cargo
    });
    (barge, crates.collect())
}

#[test]
fn a_barge_bears_its_cargo_and_the_floor_bears_both() {
    let (mut world, floor) = world_with_floor();
    world.set_sleep_allowed(false);
    let (barge, crates) = loaded_barge(&mut world);
    run(&mut world, 90);
    assert_within(height(&world, barge), 0.25, 2e-3);
    for cargo in crates {
        assert_within(height(&world, cargo), 0.6, 3e-3);
        assert!(speed(&world, cargo) < 1e-3);
    }
    let on_floor = world.collision_stays().filter(|hit| hit.first.body == floor || hit.second.body == floor);
    assert_near(on_floor.map(|hit| hit.impulse).sum::<f32>(), 2400.0 * GRAVITY * DT, 0.01);
}

#[test]
fn cargo_that_lands_on_a_free_barge_shares_its_momentum() {
    let mut world = World::new();
    let (barge, crates) = loaded_barge(&mut world);
    crates.iter().for_each(|&cargo| world.set_velocity(cargo, xy(0.0, -0.6)).unwrap());
    run(&mut world, 10);
    let of_cargo: f64 = crates.iter().map(|&cargo| velocity(&world, cargo).y).sum();
    assert_near(2000.0 * velocity(&world, barge).y + of_cargo, -400.0 * 0.6, 1e-4);
    assert_within(velocity(&world, barge).y, -0.1, 0.01);
}

#[test]
fn tilted_rods_are_tested_only_against_those_that_they_can_reach() {
    let tilt = about_z(PI / 4.0);
    let across = |distance: f32| xy(-distance, distance).map(|x| x * 0.5_f32.sqrt());
    for rod in [Collider::capsule(xy(-20.0, 0.0), xy(20.0, 0.0), 0.1), Collider::cuboid(xyz(20.0, 0.1, 0.1))]
    {
        let bundle = |count: u8| {
            let mut world = World::new();
            for index in 0..count {
                spawn(&mut world, body_at_point(across(index.into())).rotation(tilt), rod.clone());
            }
            world
        };
        let mut world = bundle(60);
        run(&mut world, 1);
        assert!(world.stats().box_pairs > 1000 && world.stats().shape_tests == 0);

        // The first strikes the second in the third step, just as it does where the rods are too few to be
        // sifted.
        let [in_bundle, alone] = [world, bundle(2)].map(|mut world| {
            let rods: Vec<BodyId> = world.bodies().collect();
            world.set_velocity(rods[0], across(20.0)).unwrap();
            run(&mut world, 3);
            velocity(&world, rods[1])
        });
        assert!(in_bundle.length() > 9.0);
        assert_close(in_bundle, alone, 1e-3);
    }
}
