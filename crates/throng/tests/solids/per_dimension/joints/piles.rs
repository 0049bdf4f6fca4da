//! Joints under heaps that are too large for the exact solver.

use super::*;

/// Fills a pen that is 3 m wide and, in 3D, 0.66 m deep with 400 balls of this `mass`.
fn fill(world: &mut World, [x, y]: [f32; 2], mass: f32) {
    let layer = by_dimension(13, 39);
    for index in 0..400_u16 {
        let [column, depth, row] = [index % 13, index % layer / 13, index / layer].map(f32::from);
        let at =
            xyz(x + 0.15 + 0.21 * column + 0.05 * (row % 2.0), y + 0.11 + 0.21 * row, 0.21 * (depth - 1.0));
        spawn(world, body_at_point(at).mass(mass), Collider::ball(0.1));
    }
}

/// The sides of that pen, from x = 0 to 3.
fn sides() -> Vec<Collider> {
    let ends = [-0.1, 3.1].map(|x| Collider::cuboid(xyz(0.1, 4.0, 0.4)).offset(xy(x, 4.0)));
    let faces = [-0.43, 0.43].map(|z| Collider::cuboid(xyz(1.5, 4.0, 0.1)).offset(xyz(1.5, 4.0, z)));
    ends.into_iter().chain(faces.into_iter().filter(|_| N == 3)).collect()
}

#[test]
fn a_pile_comes_to_rest_in_a_hopper_of_a_hundredth_of_its_weight() {
    in_both_solvers(|prepare| {
        let mut world = world_with_gravity();
        let frame = ground(&mut world);
        let mut colliders = sides();
        colliders.push(Collider::cuboid(xyz(1.5, 0.1, 0.4)).offset(xy(1.5, -0.1)));
        let hopper = world.spawn(&Body::dynamic().mass(20.0), &colliders).unwrap();
        let weld = join(&mut world, Joint::fixed(frame, hopper).anchor(xy(1.5, 0.0)));
        prepare(&mut world, hopper);
        fill(&mut world, [0.0, 0.0], 5.0);
        run(&mut world, 480);
        assert!(is_all_asleep(&world));
        assert_near(world.joint_force(weld).unwrap()[1], 20_200.0, 0.01);
    });
}

/// The rope is unbreakable and the contacts are soft, so the crate may be pressed into the wall.
#[test]
fn no_joint_drags_a_body_out_of_a_pile_through_a_wall() {
    for (pace, is_winched) in [(0.2, true), (0.5, true), (100.0, true), (1.0, false)] {
        in_both_solvers(|prepare| {
            let (mut world, _) = world_with_floor();
            world.spawn(&Body::fixed(), &sides()).unwrap();
            let tug = world.spawn(&Body::kinematic().position(xy(-3.0, 0.2)), &[]).unwrap();
            let crate_ = spawn(&mut world, body_at(0.25, 0.2).mass(5.0), cube(0.4));
            let rope = join(&mut world, Joint::distance(tug, crate_).limits(0.0, 3.25));
            prepare(&mut world, crate_);
            let mut last = crate_;
            for x in [0.65, 0.95, 1.25].into_iter().filter(|_| pace == 0.5) {
                let link = spawn(&mut world, body_at(x, 0.1).mass(2.0), cube(0.2));
                join(&mut world, Joint::spherical(std::mem::replace(&mut last, link), link));
            }
            fill(&mut world, [0.0, 0.4], 1.0);
            run(&mut world, 30);
            for step in 0..150_u8 {
                if is_winched {
                    let length = (3.25 - pace * DT * f32::from(step)).clamp(1.0, 3.25);
                    world.set_joint_limits(rope, [0.0, length]).unwrap();
                } else {
                    world.set_velocity(tug, xy(-pace, 0.0)).unwrap();
                }
                run(&mut world, 1);
                assert!(position(&world, crate_).x > 0.0, "at {pace}: {}", position(&world, crate_));
            }
        });
    }
}
