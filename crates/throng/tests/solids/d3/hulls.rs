//! Hulls, cylinders and cones.

use throng::d3::ConvexHull;

use super::*;

fn hull_of_cuboid(half: [f32; 3]) -> ConvexHull {
    let corner =
        |index: usize| -> [f32; 3] { array::from_fn(|axis| half[axis] * [-1.0, 1.0][index >> axis & 1]) };
    ConvexHull::new((0..8).map(corner)).unwrap()
}

#[test]
fn the_hull_of_a_lattice_is_a_cube_and_stacks_as_one() {
    let tilt = random_tilt(&mut rng(1));
    let lattice = (0..125).map(|index| cell(index, 5).map(|x| x / 4.0 - 0.5));
    let tilted = ConvexHull::new(lattice.clone().map(|point| rotated(tilt, point))).unwrap();
    let hull = ConvexHull::new(lattice).unwrap();
    for hull in [&hull, &tilted] {
        assert_eq!((hull.vertices().len(), hull.faces().len()), (8, 6));
    }
    let mut world = world_without_sleep();
    let place = |level: u8| body_at(0.0, f32::from(level) + 0.5).rotation(about_y(level.into()));
    let tower: Vec<_> =
        (0..20).map(|at| spawn(&mut world, place(at), Collider::hull(hull.clone()))).collect();
    run(&mut world, 600);
    assert_close(position(&world, tower[19]), DVec3::Y * 19.5, 0.01);
    assert!(speed(&world, tower[19]) < 1e-3);
}

#[test]
fn a_hull_contains_its_points_and_is_closed() {
    let mut rng = rng(2);
    for count in [4, 5, 30, 300, 3000] {
        let points: Vec<_> = (0..count).map(|_| random_vector(&mut rng, 2.0)).collect();
        let hull = ConvexHull::new(points.iter().copied()).unwrap();
        let edges = hull.faces().map(<[u16]>::len).sum::<usize>() / 2;
        assert_eq!(hull.vertices().len() + hull.faces().len(), edges + 2);
        for face in hull.faces() {
            let [a, b, c] = [0, 1, 2].map(|corner| widen(hull.vertices()[usize::from(face[corner])]));
            let normal = (b - a).cross(c - a).normalize();
            assert!(points.iter().all(|&point| (widen(point) - a).dot(normal) < 3e-4));
        }
    }
    assert_eq!(
        ConvexHull::new((0..5000).map(|_| random_direction(&mut rng))).unwrap().vertices().len(),
        1024
    );
}

#[test]
fn points_without_a_volume_have_no_hull() {
    let line = (0..9_u8).map(|step| [1.0, 2.0, 3.0].map(|x| x * f32::from(step) / 7.0)).collect();
    let plane = (0..9).map(|index| rotated(random_tilt(&mut rng(1)), cell(index, 3))).collect();
    for points in [line, plane, vec![[1.0; 3]; 5]] {
        assert!(ConvexHull::new(points).unwrap_err().to_string().contains("collinear"));
    }
}

#[test]
fn masses_are_those_of_mechanics() {
    let properties = |collider: Collider| {
        let mut world = World::new();
        let body = spawn(&mut world, Body::dynamic(), collider.density(1.0));
        let (mass, tensor) = (f64::from(world.mass(body).unwrap()), inertia(&world, body));
        (mass, DVec3::new(tensor.x_axis.x, tensor.y_axis.y, tensor.z_axis.z) / mass)
    };
    let cases = [
        (Collider::cylinder(1.5, 2.0), 6.0 * TAU, DVec3::new(1.75, 2.0, 1.75)),
        (Collider::cone(1.5, 2.0), 2.0 * TAU, DVec3::new(0.9375, 1.2, 0.9375)),
        (Collider::hull(hull_of_cuboid([1.0, 2.0, 3.0])), 48.0, DVec3::new(13.0, 10.0, 5.0) / 3.0),
    ];
    for (collider, mass, moments) in cases {
        let actual = properties(collider);
        assert_near(actual.0, mass, 1e-6);
        assert_close(actual.1, moments, 1e-5);
    }
}

#[test]
fn the_general_path_agrees_with_the_kernels() {
    let mut rng = rng(3);
    for case in 0..600 {
        let (half, other) = ([0; 3].map(|_| rng.random_range(0.2..1.0)), random_shape(&mut rng, 0.7));
        let (from, turns) = (random_direction(&mut rng), [0; 2].map(|_| random_rotation(&mut rng)));
        let shapes = [Collider::cuboid(half), Collider::hull(hull_of_cuboid(half))];
        let [by_kernel, in_general] = shapes.map(|shape| {
            let mut world = World::new();
            spawn(&mut world, Body::fixed().rotation(turns[0]), shape);
            let (start, aim) = (3.0 * widen(from), -widen(from));
            let hit =
                world.cast_shape(&other, narrow(start), turns[1], narrow(aim), 9.0, QueryFilter::default());
            let distance = hit.unwrap().unwrap().distance;
            let touching = body_at_point(narrow(start + aim * f64::from(distance))).rotation(turns[1]);
            let body = spawn(&mut world, touching.velocity(narrow(aim * 0.1)), Collider::new(other.clone()));
            run(&mut world, 1);
            (distance, widen(world.collision_enters().next().unwrap().normal), velocity(&world, body))
        });
        assert_within(in_general.0, by_kernel.0, 1e-4);
        assert!(in_general.1.distance(by_kernel.1) < 0.1, "case {case}: {in_general:?} and {by_kernel:?}");
        assert!(in_general.2.distance(by_kernel.2) < 0.03, "case {case}: {in_general:?} and {by_kernel:?}");
    }
}

#[test]
fn a_cylinder_that_skids_rolls_at_two_thirds_of_its_speed() {
    let lying = rotation(DQuat::from_rotation_x(TAU / 4.0));
    for floor in [profile(&[[-2.0, 0.0], [5.0, 0.0], [40.0, 0.0]]), thin_floor(-2.0, 40.0)] {
        let mut world = world_with_gravity();
        spawn(&mut world, Body::fixed(), floor);
        let start = body_at(0.0, 0.4).rotation(lying).velocity(xy(6.0, 0.0));
        let barrel = spawn(&mut world, start, Collider::cylinder(0.5, 0.4));
        run(&mut world, 60);
        for _ in 0..240 {
            run(&mut world, 1);
            assert_close(velocity(&world, barrel), DVec3::X * 4.0, 0.02);
            assert_within(height(&world, barrel), 0.4, 1e-3);
        }
    }
}

#[test]
fn ten_coins_stand_as_high_as_they_are_thick() {
    let mut rng = rng(4);
    let (mut world, _) = world_with_floor();
    let mut drop = |level: u8| {
        let place = widen(random_vector(&mut rng, 0.001)).with_y(0.002 + 0.003 * f64::from(level));
        spawn(&mut world, body_at_point(narrow(place)), Collider::cylinder(0.001, 0.012).density(8000.0))
    };
    let coins: Vec<_> = (0..10).map(&mut drop).collect();
    run(&mut world, 180);
    assert_within(height(&world, coins[9]) + 0.001, 0.02, 1e-4);
    assert!(is_all_asleep(&world));
}

#[test]
fn a_cone_on_its_side_rolls_round_its_tip() {
    let (mut world, _) = world_with_floor();
    let half_angle = libm::atan2(0.3, 1.0);
    let lying = DQuat::from_rotation_z(TAU / 4.0 + half_angle);
    let start = body_at_point(narrow(lying * DVec3::Y * -0.5)).rotation(rotation(lying));
    let cone = spawn(&mut world, start, Collider::cone(0.5, 0.3).friction(1.0));
    let center = lying * DVec3::Y * -0.75;
    world.set_angular_velocity(cone, [3.0, 0.0, 0.0]).unwrap();
    world.set_velocity(cone, narrow((3.0 * DVec3::X).cross(center))).unwrap();
    run(&mut world, 180);
    assert_close(position(&world, cone) + orientation(&world, cone) * DVec3::Y * 0.5, DVec3::ZERO, 0.03);
    assert_near(angular_velocity(&world, cone).length(), 3.0, 0.1);
}

#[test]
fn a_small_shape_rests_on_a_planet_and_on_a_vast_floor() {
    for ground in [Collider::ball(5000.0), Collider::cuboid([5000.0; 3]), Collider::cylinder(5000.0, 5000.0)]
    {
        for shape in other_convex_shapes(0.1).into_iter().take(3) {
            let mut world = world_with_gravity();
            spawn(&mut world, Body::fixed().position(xy(0.0, -5000.0)), ground.clone());
            let body = spawn(&mut world, body_at(0.3, 0.2), shape.clone());
            run(&mut world, 180);
            assert_close(position(&world, body), DVec3::new(0.3, 0.1, 0.0), 3e-3);
            assert!(is_all_asleep(&world), "{shape:?} on {ground:?}");
        }
    }
}

#[test]
fn a_scaled_shape_is_the_shape_of_that_size() {
    let scaled = Shape::Hull(hull_of_cuboid([1.0; 3])).scaled([2.0, 3.0, 0.5]);
    assert_eq!(scaled, Ok(Shape::Hull(hull_of_cuboid([2.0, 3.0, 0.5]))));
    let cylinder = Shape::Cylinder { half_height: 1.0, radius: 1.0 };
    assert_eq!(cylinder.scaled([2.0, 3.0, 2.0]), Ok(Shape::Cylinder { half_height: 3.0, radius: 2.0 }));
    assert!(cylinder.scaled([2.0, 3.0, 1.0]).unwrap_err().to_string().contains("round"));
}

#[cfg(feature = "decomposition")]
#[test]
fn a_channel_that_is_decomposed_has_its_volume_and_holds_a_box() {
    let section = [[0, 0], [4, 0], [4, 3], [3, 3], [3, 1], [1, 1], [1, 3], [0, 3]];
    let vertices = [-1.0, 1.0].into_iter().flat_map(|z| section.map(|[x, y]| [x as f32 - 2.0, y as f32, z]));
    let sides = (0..8).flat_map(|a| [[a, (a + 1) % 8, a + 8], [(a + 1) % 8, (a + 1) % 8 + 8, a + 8]]);
    let cap = [[0, 1, 4], [0, 4, 5], [1, 2, 3], [1, 3, 4], [0, 5, 6], [0, 6, 7]];
    let triangles = sides.chain(cap.map(|[a, b, c]| [c, b, a])).chain(cap.map(|it| it.map(|a| a + 8)));
    let hulls = throng::d3::Mesh::new(vertices, triangles).unwrap().decompose().unwrap();
    let colliders: Vec<_> = hulls.into_iter().map(|hull| Collider::hull(hull).density(1.0)).collect();

    let (mut world, _) = world_with_floor();
    let channel = world.spawn(&Body::dynamic(), &colliders).unwrap();
    let load = spawn(&mut world, body_at(0.0, 4.0), cube(1.0));
    run(&mut world, 120);
    assert_near(world.mass(channel).unwrap(), 16.0, 0.08);
    assert_within(height(&world, load), 1.5, 0.1);
}

#[test]
fn a_coin_that_a_blow_sets_spinning_skids_on() {
    let mut rng = rng(5);
    for throw in 0..100 {
        let (mut world, _) = world_with_floor();
        let aim = (widen(random_vector(&mut rng, 1.0)) - 1.1 * DVec3::Y).normalize();
        let thrown =
            body_at(0.0, 1.0).velocity(narrow(30.0 * aim)).angular_velocity(random_vector(&mut rng, 15.0));
        let (coin, mut held) = (spawn(&mut world, thrown, Collider::cylinder(0.002, 0.02)), 0);
        for _ in 0..90 {
            let before = position(&world, coin);
            world.step(DT).unwrap();
            let pace = horizontal(velocity(&world, coin)).length();
            let is_held = pace > 3.0 && position(&world, coin).distance(before) < 0.1 * pace * f64::from(DT);
            held = if is_held { held + 1 } else { 0 };
            assert!(held < 8 && height(&world, coin) > 0.0, "throw {throw}");
        }
    }
}
