//! Characters with dynamic bodies and joints.

use super::*;

fn hinge_at(a: BodyId, b: BodyId, anchor: [f32; N]) -> Joint {
    Joint::revolute(a, b).anchor(anchor)
}

#[test]
fn it_pushes_a_crate_that_is_light_for_it_and_not_one_that_is_heavy() {
    // Against a friction of 0.6, it can push a little over three times its own mass.
    for (own, mass, least, most) in
        [(70.0, 1.0, 8.3, 8.9), (70.0, 70.0, 7.8, 8.9), (70.0, 500.0, 0.0, 0.08), (700.0, 500.0, 7.8, 8.9)]
    {
        for figure in figures() {
            let (mut world, _) = world_with_floor();
            let load = spawn(&mut world, body_at(1.5, 0.5).mass(mass), Collider::cuboid(xyz(1.0, 0.5, 1.0)));
            let body = spawn(&mut world, standing_at(0.0, 0.0).mass(own), figure);
            run(&mut world, 60);
            assert!(is_all_asleep(&world));
            world.set_walk(body, xy(3.0, 0.0)).unwrap();
            for _ in 0..180 {
                run(&mut world, 1);
                assert!(
                    position(&world, load).x - position(&world, body).x > 1.39
                        && sole(&world, body).abs() < 1e-3
                );
            }
            let pushed = position(&world, load).x - 1.5;
            assert!((least..most + 0.02).contains(&pushed), "{own} kg pushed {mass} kg by {pushed} m");
        }
    }
}

#[test]
fn it_stays_outside_a_crate_that_it_pushes_into_a_wall() {
    for_each_figure_on(
        &[vec![block([-8.0, 8.0], [-1.0, 0.0]), block([3.0, 4.0], [0.0, 4.0])]],
        |mut world, figure| {
            let load = spawn(&mut world, body_at(1.5, 0.5).mass(1.0), unit_box());
            let body = spawn(&mut world, standing_at(0.0, 0.0).walk(xy(5.0, 0.0)), figure);
            run(&mut world, 180);
            assert_close(position(&world, load), widen(xy(2.5, 0.5)), 0.01);
            assert_close(position(&world, body), widen(xy(1.6, HALF_HEIGHT)), 0.01);
        },
    );
}

#[test]
fn its_weight_balances_an_equal_one_on_a_see_saw_and_tips_a_lighter_one() {
    for (other, tilt) in [(70.0, -0.01..0.01), (35.0, -0.41..-0.39), (140.0, 0.39..0.41)] {
        for figure in figures() {
            let mut world = world_with_gravity();
            let pivot = world.spawn(&Body::fixed(), &[]).unwrap();
            let plank =
                spawn(&mut world, body_at(0.0, 0.0).mass(10.0), Collider::cuboid(xyz(3.0, 0.05, 1.0)));
            world.add_joint(&hinge_at(pivot, plank, [0.0; N]).limits(-0.4, 0.4)).unwrap();
            spawn(&mut world, body_at(-2.0, 0.3).mass(other), cube(0.5).friction(1.0));
            let body = spawn(&mut world, standing_at(2.0, 0.05), figure);
            run(&mut world, if other == 70.0 { 60 } else { 240 });
            assert!(
                tilt.contains(&angle_about_z(&world, plank)),
                "{other} kg: {}",
                angle_about_z(&world, plank)
            );
            assert_eq!(world.ground(body).unwrap().unwrap().target.body, plank);
        }
    }
}

#[test]
fn it_crosses_a_bridge_of_light_planks_which_bears_its_weight() {
    // It stops on one plank, or across two.
    for (figure, steps) in
        figures().into_iter().flat_map(|figure| [140, 143, 150].map(|steps| (figure.clone(), steps)))
    {
        let (mut world, banks) =
            world_on(&[block([-4.0, 0.0], [-1.0, 0.0]), block([8.0, 12.0], [-1.0, 0.0])]);
        let hinge = |index: u8| {
            widen(xy(0.5 * f32::from(index), -0.05 - 0.01 * f32::from(index) * f32::from(16 - index)))
        };
        let mut last = banks;
        let mut hinges = Vec::new();
        for index in 0..=16 {
            let span = hinge(index.min(15) + 1) - hinge(index.min(15));
            let plank = body_at_point(narrow(hinge(index) + span / 2.0)).mass(2.0).linear_damping(1.0);
            let plank = plank.rotation(about_z(libm::atan2(span.y, span.x) as f32));
            let next = if index < 16 {
                spawn(&mut world, plank, Collider::cuboid(xyz(0.22, 0.05, 1.0)))
            } else {
                banks
            };
            hinges.push(world.add_joint(&hinge_at(last, next, narrow(hinge(index)))).unwrap());
            last = next;
        }
        let body = spawn(&mut world, standing_at(-1.0, 0.0).walk(xy(2.0, 0.0)), figure);
        let cross = |world: &mut World, steps| {
            (0..steps).filter(|_| world.step(DT).is_ok() && !is_grounded(world, body)).count()
        };
        assert_eq!(cross(&mut world, steps), 0);
        world.set_walk(body, [0.0; N]).unwrap();
        run(&mut world, 600);
        let borne =
            widen(world.joint_force(hinges[0]).unwrap()).y - widen(world.joint_force(hinges[16]).unwrap()).y;
        assert_near(borne, (70.0 + 32.0) * GRAVITY, 0.03);
        assert!(speed(&world, body) < 0.02);
        world.set_walk(body, xy(2.0, 0.0)).unwrap();
        assert_eq!(cross(&mut world, 300 - steps), 0);
        assert_close(position(&world, body), widen(xy(9.0, HALF_HEIGHT)), 0.6);
    }
}

#[test]
fn it_stands_and_walks_on_a_light_crate_without_moving_that_and_both_sleep() {
    for figure in figures() {
        let (mut world, _) = world_with_floor();
        let pallet = spawn(&mut world, body_at(0.0, 0.25).mass(3.0), Collider::cuboid(xyz(2.0, 0.25, 2.0)));
        let body = spawn(&mut world, standing_at(-1.5, 1.0).walk(xy(2.0, 0.0)), figure);
        run(&mut world, 90);
        world.set_walk(body, [0.0; N]).unwrap();
        run(&mut world, 120);
        assert_close(position(&world, pallet), widen(xy(0.0, 0.25)), 0.01);
        assert_close(position(&world, body), widen(xy(1.5, 0.5 + HALF_HEIGHT)), 0.02);
        assert!(is_all_asleep(&world));
        world.despawn(pallet).unwrap();
        run(&mut world, 30);
        assert_within(sole(&world, body), 0.0, 1e-3);
    }
}

#[test]
fn a_boulder_shoves_it_and_a_pebble_does_not_and_it_bears_a_load_on_its_head() {
    for (mass, least, most) in [(0.2, 0.0, 0.02), (5000.0, 3.0, 9.0)] {
        let (mut world, _) = world_with_floor();
        let thrown = body_at(-2.0, 1.0).velocity(xy(8.0, 0.0)).mass(mass).gravity_scale(0.0);
        let thrown = spawn(&mut world, thrown, Collider::ball(0.5));
        let body = spawn(&mut world, standing_at(0.0, 0.0), capsule());
        run(&mut world, 60);
        let x = position(&world, body).x;
        assert!((least..most).contains(&x) && x - position(&world, thrown).x > 0.89, "{mass} kg: {x}");
    }
    let (mut world, _) = world_with_floor();
    let load = spawn(&mut world, body_at(0.0, 3.0).mass(200.0), unit_box());
    let body = spawn(&mut world, standing_at(0.0, 0.0), figures()[1].clone());
    run(&mut world, 180);
    assert_close(position(&world, load), widen(xy(0.0, 2.3)), 0.01);
    assert_close(position(&world, body), widen(xy(0.0, HALF_HEIGHT)), 1e-3);
    assert!(is_all_asleep(&world));
}

#[test]
fn it_swings_on_a_rope_and_is_held_by_a_leash() {
    let mut world = world_with_gravity();
    let hook = world.spawn(&Body::fixed().position(xy(0.0, HALF_HEIGHT)), &[]).unwrap();
    let body = spawn(&mut world, standing_at(-4.0, 0.0), capsule());
    world.add_joint(&Joint::distance(hook, body).limits(0.0, 4.0)).unwrap();
    let mut farthest = 0.0;
    for _ in 0..150 {
        run(&mut world, 1);
        assert!(position(&world, body).distance(position(&world, hook)) < 4.02);
        farthest = [farthest, position(&world, body).x][usize::from(position(&world, body).x > farthest)];
    }
    assert!(farthest > 3.9, "{farthest}");

    spawn(&mut world, Body::fixed(), block([-8.0, 8.0], [-1.0, 0.0]));
    world.set_position(body, xy(1.0, HALF_HEIGHT)).unwrap();
    world.set_velocity(body, [0.0; N]).unwrap();
    world.set_walk(body, xy(3.0, 0.0)).unwrap();
    run(&mut world, 180);
    assert_close(position(&world, body), widen(xy(4.0, HALF_HEIGHT)), 0.02);
}
