//! Stacks stand, and heavy things rest on light ones.

use super::*;

#[test]
fn a_tower_stands_even_if_it_is_uneven_or_bouncy() {
    for (levels, stagger, restitution) in [(20, 0.0, 0.0), (12, 0.05, 0.0), (10, 0.0, 0.5)] {
        let mut world = world_without_sleep();
        let rng = &mut rng(1);
        let storey = |storey: u8| {
            let place: [f32; N] = array::from_fn(|axis| {
                if axis == 1 { f32::from(storey) + 0.5 } else { stagger * rng.random_range(-1.0..1.0) }
            });
            spawn(&mut world, body_at_point(place), unit_box().restitution(restitution))
        };
        let top = (0..levels).map(storey).collect::<Vec<BodyId>>()[usize::from(levels) - 1];
        let start = position(&world, top);
        run(&mut world, 1800);
        assert_close(horizontal(position(&world, top)), horizontal(start), 0.03);
        assert_within(height(&world, top), start.y, 0.06);
        assert!(speed(&world, top) < 0.01, "{levels}: {}", speed(&world, top));
    }
}

#[test]
fn a_pyramid_stands_still() {
    let mut world = world_without_sleep();
    let rows: u16 = by_dimension(30, 10);
    let places = (0..rows).flat_map(|row| {
        let side = rows - row;
        let inset = f32::from(row) / 2.0;
        (0..side.pow(N as u32 - 1)).map(move |index| {
            xyz(f32::from(index % side) + inset, f32::from(row) + 0.5, f32::from(index / side) + inset)
        })
    });
    let boxes: Vec<(BodyId, DVec3)> =
        places.map(|place| (spawn(&mut world, body_at_point(place), unit_box()), widen(place))).collect();
    run(&mut world, 900);
    for (body, start) in boxes {
        assert_close(horizontal(position(&world, body)), horizontal(start), 0.02);
        assert_within(height(&world, body), start.y, 0.03);
        assert!(speed(&world, body) < 1e-3);
    }
}

#[test]
fn a_box_a_hundred_times_heavier_rests_on_a_light_one() {
    let mut world = world_without_sleep();
    let light = spawn(&mut world, body_at(0.0, 0.5), unit_box());
    let heavy = spawn(&mut world, body_at(0.0, 1.5), unit_box().density(100.0));
    run(&mut world, 600);
    assert_within(height(&world, heavy), 1.5, 0.02);
    assert_close(horizontal(position(&world, light)), DVec3::ZERO, 0.01);
    assert!(speed(&world, heavy) < 0.01);
}

/// Drops 36 shapes into a pen, half of them of one kind, and gives them 20 s to settle.
fn settled_heap(kind: u8, angular_damping: f32) -> World {
    let mut world = world_with_gravity();
    let rng = &mut rng(kind.into());
    let (half, side, spacing, first) = by_dimension((4.0, 6, 1.3, -3.2), (2.3, 4, 1.1, -1.65));
    add_pen(&mut world, half);
    for index in 0..36_u8 {
        let shape = shape_of_kind(rng, if index % 2 == 0 { kind } else { index / 2 % KINDS }, 0.5);
        let body = body_at_point(cell(index.into(), side).map(|cell| cell * spacing + first));
        let body = body.rotation(random_rotation(rng)).mass(1.0).angular_damping(angular_damping);
        spawn(&mut world, body, Collider::new(shape));
    }
    run(&mut world, 1200);
    assert!(world.collision_stays().count() > 36);
    world
}

/// Whether every body is at rest, or else `may_move`, and every contact is within a centimetre of touching.
fn is_at_rest(world: &World, may_move: impl Fn(BodyId) -> bool) -> bool {
    let just_touches = |Collision { first, second, .. }| {
        Hull::of(world, first.collider).separation(&Hull::of(world, second.collider)).abs() < 0.01
    };
    world.bodies().all(|body| speed(world, body) < 0.05 || may_move(body))
        && world.collision_stays().all(just_touches)
}

/// Whether a body rolls or rocks slowly on its only contact, of which one side is round. There is no rolling
/// resistance, so without damping such motion rightly goes on.
fn rolls_freely(world: &World, body: BodyId) -> bool {
    let contacts: Vec<_> = (world.collision_stays().map(|contact| [contact.first, contact.second]))
        .filter(|sides| sides.iter().any(|side| side.body == body))
        .collect();
    let is_round = |collider| matches!(world.shape(collider), Ok(Shape::Ball { .. } | Shape::Capsule { .. }));
    contacts.len() == 1 && contacts[0].iter().any(|side| is_round(side.collider)) && speed(world, body) < 0.15
}

#[test]
fn every_shape_comes_to_rest_on_every_other_without_damping() {
    for kind in 0..KINDS {
        let world = settled_heap(kind, 0.0);
        assert!(is_at_rest(&world, |body| rolls_freely(&world, body)), "{kind}");
    }
}

#[test]
fn with_angular_damping_the_round_shapes_come_to_rest_too() {
    for kind in 0..KINDS {
        assert!(is_at_rest(&settled_heap(kind, 1.0), |_| false), "{kind}");
    }
}

#[test]
fn a_plank_with_more_contacts_than_colours_carries_them_all() {
    let mut world = world_without_sleep();
    let plank = spawn(&mut world, body_at(0.0, 0.5), Collider::cuboid(xyz(60.0, 0.5, 1.0)));
    let balls: Vec<BodyId> = (-50..50_i8)
        .map(|x| {
            spawn(
                &mut world,
                body_at_point(xyz(f32::from(x) + 0.5, 1.3, f32::from(x % 2) / 2.0)),
                Collider::ball(0.25),
            )
        })
        .collect();
    run(&mut world, 120);
    balls.iter().for_each(|&ball| assert_within(height(&world, ball), 1.25, 0.002));
    let weight = (world.mass(plank).unwrap() + 100.0 * world.mass(balls[0]).unwrap()) * GRAVITY;
    assert_near(world.collision_stays().next().unwrap().impulse / DT, weight, 0.01);
}

#[test]
fn steps_of_very_different_lengths_leave_a_tower_standing() {
    let mut world = world_without_sleep();
    let tower: Vec<BodyId> =
        (0..10_u8).map(|level| spawn(&mut world, body_at(0.0, f32::from(level) + 0.5), unit_box())).collect();
    run(&mut world, 120);
    for dt in [1e-4, DT, 1e-3, DT].into_iter().cycle().take(400) {
        world.step(dt).unwrap();
        assert!(speed(&world, tower[9]) < 0.5);
    }
    assert_within(height(&world, tower[9]), 9.5, 0.03);
}

#[test]
fn a_shape_with_no_thickness_comes_to_rest_on_the_floor() {
    for half in [0.02, 0.3, 1.0, 5.0] {
        let foil = Collider::cuboid(xyz(half, 1e-5, half));
        for (shape, tilt) in
            [thin_floor(-half, half), foil].iter().flat_map(|shape| [(shape, 0.0), (shape, 0.3)])
        {
            let (mut world, _) = world_with_floor();
            let body = spawn(&mut world, body_at(0.0, half).rotation(about_z(tilt)), shape.clone());
            run(&mut world, 240);
            assert!(world.is_sleeping(body).unwrap(), "{shape:?} at {tilt}");
            assert_within(height(&world, body), 0.0, 0.005);
        }
    }
}

#[test]
fn tall_towers_stand_in_an_island_that_is_too_large_for_the_exact_solver() {
    let mut world = world_without_sleep();
    spawn(&mut world, body_at(0.0, 0.5), Collider::cuboid(xyz(20.0, 0.5, 2.0)));
    let rng = &mut rng(3);
    let mut tops = Vec::new();
    for x in -4..=4_i8 {
        let mut storey = |level: u8| {
            let [dx, dz] = [0; 2].map(|_| rng.random_range(-0.002..0.002));
            let place = xyz(4.0 * f32::from(x) + dx, f32::from(level) + 1.5, dz);
            spawn(&mut world, body_at_point(place), unit_box())
        };
        tops.push(((0..30).map(&mut storey).collect::<Vec<_>>()[29], DVec3::X * 4.0 * f64::from(x)));
    }
    run(&mut world, 1200);
    assert_eq!(world.stats().exact_islands, 0);
    tops.into_iter().for_each(|(top, base)| assert_close(horizontal(position(&world, top)), base, 0.2));
}

#[test]
fn a_pole_that_is_short_of_its_balance_rights_itself() {
    let mut faults = Vec::new();
    for (half_height, slenderness) in [(0.03, 0.1), (0.2, 0.03), (1.0, 0.01), (1.0, 0.1), (5.0, 0.02)] {
        for fraction in [0.1, 0.5, 0.8] {
            let (mut world, _) = world_with_floor();
            let half_width = slenderness * half_height;
            let tilt = fraction * libm::atanf(slenderness);
            let center = rotated(quaternion(about_z(tilt)), xy(half_width, half_height));
            let shape = Collider::cuboid(xyz(half_width, half_height, 0.5 * half_height));
            let pole = spawn(&mut world, body_at_point(center).rotation(about_z(tilt)), shape);
            run(&mut world, 1200);
            // A slender pole loses so little in each landing that it may rightly still be rocking.
            let lean = angle_about_z(&world, pole).abs() as f32;
            if lean > if is_all_asleep(&world) { 0.005 } else { 1.01 * tilt } {
                faults.push(format!("{half_height} m, {slenderness} wide, from {fraction}: {lean}"));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
