//! What particles report of solids and triggers that they meet at speed.

use super::*;

#[test]
fn an_impact_is_reported_once_with_its_time_point_and_speed() {
    for (body, speed) in [(Body::fixed(), 3.0), (Body::kinematic(), 80.0), (Body::dynamic().mass(1e4), 900.0)]
    {
        let mut world = World::new();
        let wall = spawn(&mut world, body.position(xy(0.5, 0.0)), unit_box());
        let start = xy(-RADIUS - 2.4 * speed * DT, 0.2);
        let id = add_particle(&mut world, particle_at(start).velocity(xy(speed, 0.0)).user_data(7));
        world.set_particle_impact_speed(Some(2.0)).unwrap();
        let impacts: Vec<_> = (0..10)
            .flat_map(|step| {
                (run(&mut world, 1), world.particle_impacts().map(|it| (step, it)).collect::<Vec<_>>()).1
            })
            .collect();
        let &[(2, impact)] = &impacts[..] else { panic!("{impacts:?}") };
        assert_eq!((impact.particle, impact.particle_data, impact.solid.body), (id, 7, wall));
        assert_near(impact.time, 0.4 * DT, 0.01);
        assert_near(impact.speed, speed, 1e-4);
        assert_close(widen(impact.point), widen(xy(0.0, 0.2)), 2e-3);
        assert_close(widen(impact.normal), -DVec3::X, 1e-4);
    }
}

#[test]
fn a_resting_pile_reports_no_impacts() {
    let mut world = pit(10);
    world.set_sleep_allowed(false);
    world.set_particle_friction(0.5).unwrap();
    world.set_particle_impact_speed(Some(0.1)).unwrap();
    let mut count = |steps: usize| {
        (0..steps).map(|_| (run(&mut world, 1), world.particle_impacts().len()).1).sum::<usize>()
    };
    assert!(count(300) > 10);
    assert_eq!(count(30), 0);
}

#[test]
fn no_fast_particle_skips_a_thin_trigger() {
    // With many other colliders, each particle searches for the triggers instead.
    for (speed, others) in [(10.0, 0), (60.0, 0), (5000.0, 0), (60.0, 100)] {
        let mut world = World::new();
        spawn(&mut world, Body::fixed(), thin_floor(-50.0, 50.0).trigger(true));
        (0..others).for_each(|index| {
            _ = spawn(&mut world, Body::fixed().position(xy(index as f32, 900.0)), cube(0.5))
        });
        for index in 0..20_u8 {
            let place = xy(f32::from(index) * 0.2, 0.1 + speed * DT * (1.0 + f32::from(index) / 20.0));
            add_particle(&mut world, Particle::new(0.01).position(place).velocity(xy(0.0, -speed)));
            add_particle(&mut world, Particle::new(0.01).position(xy(f32::from(index) * 0.2, -500.0)));
        }
        let events = (0..6)
            .map(|_| (run(&mut world, 1), [world.particle_enters().len(), world.particle_exits().len()]).1);
        assert_eq!(events.fold([0, 0], |sum, it| [sum[0] + it[0], sum[1] + it[1]]), [20, 20], "{speed}");
    }
}

#[test]
fn a_trigger_sees_the_path_of_a_particle_that_bounces_within_a_step() {
    let mut world = World::new();
    spawn(&mut world, Body::fixed(), thin_floor(-5.0, 5.0).restitution(1.0));
    let [on_path, on_chord] =
        [0.2, 1.0].map(|y| spawn(&mut world, Body::fixed().position(xy(0.0, y)), cube(0.3).trigger(true)));
    add_particle(&mut world, particle_at(xy(-1.0, 1.05)).velocity(xy(120.0, -120.0)));
    run(&mut world, 1);
    assert_eq!(
        world.particle_enters().map(|event| event.trigger.body).collect::<Vec<_>>(),
        [on_path],
        "not {on_chord:?}"
    );
}

#[test]
fn a_trigger_sees_the_last_of_many_bounces_in_a_step() {
    let mut world = World::new();
    for side in [-1.0, 1.0] {
        let wall = cube(40.0).restitution(1.0).friction(0.0);
        spawn(&mut world, Body::fixed().position(xy(side * (21.0 + RADIUS), 0.0)), wall);
    }
    // The 35th of 40 bounces is at this trigger.
    spawn(&mut world, Body::fixed().position(xy(1.0, 8.6)), cube(0.8).trigger(true));
    add_particle(&mut world, particle_at(xy(0.0, 0.0)).velocity(xy(80.0 / DT, 10.0 / DT)));
    world.set_particle_substeps(1000).unwrap();
    run(&mut world, 1);
    assert_eq!(world.particle_enters().len(), 1);
}

#[test]
fn a_trigger_that_flies_behind_a_particle_never_meets_it() {
    let mut world = World::new();
    spawn(&mut world, Body::kinematic().velocity(xy(60.0, 0.0)), unit_box().trigger(true));
    add_particle(&mut world, particle_at(xy(0.7, 0.0)).velocity(xy(60.0, 0.0)));
    assert!((0..5).all(|_| (run(&mut world, 1), world.particle_enters().len() == 0).1));
}

#[test]
fn a_path_keeps_every_bounce_on_one_collider() {
    let mut world = World::new();
    let cells = (0..5_usize.pow(N as u32))
        .map(|index| array::from_fn(|axis| (index / 5_usize.pow(axis as u32) % 5) as i32));
    let walls: Vec<[i32; N]> = cells.filter(|cell| cell.iter().any(|&part| part == 0 || part == 4)).collect();
    let tiles = Collider::new(Shape::Tiles(throng::Tiles::new([1.0; N], walls).unwrap()));
    spawn(&mut world, Body::fixed().position([-2.5; N]), tiles.restitution(1.0));
    spawn(&mut world, Body::fixed(), Collider::ball(0.4).trigger(true));
    add_particle(&mut world, particle_at(xy(0.725, 0.725)).velocity(xy(-150.0, 150.0)));
    assert!((0..3).all(|_| (run(&mut world, 1), world.particle_enters().len() == 0).1));
}
