//! Swept triggers that turn, that meet what moves, and that stop at solids.

use super::{engine::Particle, *};

fn hit_bodies(world: &World) -> Vec<BodyId> {
    world.trigger_hits().map(|hit| hit.other.body).collect()
}

#[test]
fn a_blade_hits_what_it_swings_through_when_it_gets_there() {
    for turn in [2.0, -2.0, 9.0] {
        let mut world = World::new();
        let blade = Collider::cuboid(xyz(1.0, 0.01, 0.01)).offset(xy(1.0, 0.0)).trigger(true).swept(true);
        spawn(&mut world, Body::kinematic().angular_velocity(angular_about_z(turn / DT)), blade);
        let at = |angle: f32, radius: f32| xy(radius * libm::cosf(angle), radius * libm::sinf(angle));
        let angle = 1.2 * f32::signum(turn);
        let inside = spawn(&mut world, Body::fixed().position(at(angle, 1.9)), Collider::ball(0.02));
        spawn(&mut world, Body::fixed().position(at(angle, 2.05)), Collider::ball(0.02));
        for radius in [1.5, 2.05] {
            world.spawn_particle(&Particle::new(0.02).position(at(0.5 * angle, radius))).unwrap();
        }
        run(&mut world, 1);
        assert_eq!(hit_bodies(&world), [inside]);
        assert_near(world.trigger_hits().next().unwrap().time, (1.2 - 0.03 / 1.9) / turn.abs() * DT, 0.03);
        let times: Vec<f32> = world.particle_hits().map(|hit| hit.time).collect();
        assert_eq!(times.len(), 1);
        assert_near(times[0], (0.6 - 0.03 / 1.5) / turn.abs() * DT, 0.03);
    }
}

#[test]
fn a_thin_trigger_is_entered_by_a_solid_that_swings_through_it_and_by_a_particle_that_flies_through() {
    for resting in [0, 5] {
        let mut world = World::new();
        spawn(
            &mut world,
            Body::fixed().position(xy(0.0, 1.5)),
            Collider::cuboid(xyz(0.001, 0.2, 0.2)).trigger(true).swept(true),
        );
        // With more resting colliders than particles, the particles search for the triggers.
        (0..resting).for_each(|_| _ = spawn(&mut world, Body::fixed().position(xy(50.0, 0.0)), unit_box()));
        let arm = Collider::cuboid(xyz(1.0, 0.01, 0.01)).offset(xy(1.0, 0.0)).layers(2);
        let arm = spawn(&mut world, Body::kinematic().angular_velocity(angular_about_z(3.0 / DT)), arm);
        world
            .spawn_particle(&Particle::new(0.02).position(xy(-0.27, 1.5)).velocity(xy(30.0, 0.0)).mask(1))
            .unwrap();
        run(&mut world, 1);
        assert_eq!(hit_bodies(&world), [arm]);
        assert_near(world.particle_hits().next().unwrap().time, 0.5 * DT, 0.02);
    }
}

#[test]
fn a_spinning_shot_that_is_stopped_again_and_again_keeps_a_true_rotation() {
    let mut world = World::new();
    spawn(&mut world, Body::fixed().position(xy(1.0, 0.0)), Collider::cuboid(xyz(0.01, 2.0, 2.0)));
    let bolt = Collider::cuboid([0.05; N]).trigger(true).swept(true).stops_at_solids(true);
    let bolt = spawn(&mut world, Body::kinematic(), bolt);
    for _ in 0..2000 {
        world.set_position(bolt, [0.0; N]).unwrap();
        world.set_velocity(bolt, xy(100.0, 0.0)).unwrap();
        world.set_angular_velocity(bolt, angular_from_fn(|| 7.0)).unwrap();
        run(&mut world, 1);
        assert_eq!(speed(&world, bolt), 0.0);
        let length = orientation(&world, bolt).length();
        assert!((length - 1.0).abs() < 3e-7, "{length}");
    }
}

#[test]
fn a_shot_leaves_its_shooter_stops_at_the_first_solid_and_hits_nothing_beyond() {
    let wall = Collider::cuboid(xyz(0.01, 2.0, 2.0));
    for (kind, wall) in [
        (Body::fixed(), profile(&[[0.0, -2.0], [0.0, 2.0]])),
        (Body::fixed(), wall.clone()),
        (Body::dynamic(), wall),
    ] {
        let mut world = World::new();
        let shooter = spawn(&mut world, Body::character(), Collider::ball(0.4));
        let [near, _] = [2.0, 7.0].map(|x| {
            spawn(&mut world, Body::fixed().position(xy(x, 0.0)), Collider::ball(0.3).trigger(true))
        });
        let wall = spawn(&mut world, kind.position(xy(5.0, 0.0)), wall);
        spawn(&mut world, body_at(6.0, 0.0), Collider::ball(0.3));
        let [seen, _] =
            [3.0, 8.0].map(|x| world.spawn_particle(&Particle::new(0.1).position(xy(x, 0.0))).unwrap());
        let shot = spawn(&mut world, Body::kinematic().velocity(xy(600.0, 0.0)), Collider::ball(0.05).shot());
        run(&mut world, 1);
        assert_eq!(hit_bodies(&world), [shooter, near, wall]);
        assert_eq!(world.trigger_enters().count(), 3);
        assert_eq!(world.particle_enters().map(|event| event.particle).collect::<Vec<_>>(), [seen]);
        assert_close(position(&world, shot), DVec3::X * 4.945, 6e-3);
        assert_eq!(speed(&world, shot), 0.0);

        world.set_velocity(shot, xy(-60.0, 60.0)).unwrap();
        run(&mut world, 1);
        assert_close(position(&world, shot), widen(xy(3.945, 1.0)), 6e-3);
        assert_eq!(world.trigger_exits().count(), 3);
    }
}

#[test]
fn a_shot_passes_a_one_way_solid_from_behind_and_stops_on_its_face() {
    for (side, hits) in [(-1.0, 0), (1.0, 1)] {
        let mut world = World::new();
        spawn(&mut world, Body::fixed(), Collider::cuboid(xyz(2.0, 0.5, 2.0)).one_way(xy(0.0, 1.0)));
        let shot = Body::kinematic().position(xy(0.0, 2.0 * side)).velocity(xy(0.0, -20.0 * side));
        let shot = spawn(&mut world, shot, Collider::ball(0.1).shot());
        let count: usize = (0..12).map(|_| world.step(DT).map_or(0, |()| world.trigger_hits().count())).sum();
        assert_eq!(count, hits);
        assert_within(height(&world, shot), [2.0, 0.6][hits], 1e-2);
    }
}
