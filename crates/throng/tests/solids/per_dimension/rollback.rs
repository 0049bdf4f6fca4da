//! Worlds that roll back to a snapshot, compared with worlds that never did.

use std::fmt::Write;

use throng::Threads;

use super::{
    super::engine::{Attractor, Particle, Snapshot},
    *,
};

/// A pile in a pen on static tiles, with zones, particles and, far below, a tower that soon sleeps.
fn arena(count: usize) -> World {
    let mut world = world_with_gravity();
    let rng = &mut rng(1);
    let (half, side): (f32, usize) = by_dimension((9.0, 32), (3.0, 10));
    add_pen(&mut world, half);
    for index in 0..400 {
        let tile = Body::fixed().position(xy(index as f32 - 200.0, -50.0));
        spawn(&mut world, tile, unit_box().trigger(index % 7 == 0).friction(0.1 * (index % 5) as f32));
    }
    for index in 0..12 {
        spawn(&mut world, body_at((index / 3) as f32 * 7.0 + 1.0, (index % 3) as f32 - 49.0), unit_box());
    }
    spawn(&mut world, Body::fixed(), Collider::ball(half / 2.0).trigger(true));
    for index in 0..count {
        let place = cell(index, side).map(|cell| cell * 0.52 - (half - 0.5));
        spawn(
            &mut world,
            body_at_point(place).velocity(random_vector(rng, 2.0)),
            Collider::new(random_shape(rng, 0.3)),
        );
    }
    world
}

/// Makes one frame's random edits, as a game would. They depend only on the frame number and on the world's
/// state.
fn play(world: &mut World, frame: u64, salt: u64) {
    let rng = &mut rng(frame);
    for _ in 0..3 {
        let bodies: Vec<BodyId> = world.bodies().collect();
        // The pen is never edited, and the resting bodies only seldom.
        let first: usize = if rng.random_ratio(1, 4) { 1 } else { 414.min(bodies.len() - 1) };
        let body = bodies[rng.random_range(first..bodies.len())];
        let collider = collider_of(world, body);
        let point = random_vector(rng, 2.5);
        let particle = world.particles().nth(rng.random_range(0..40));
        let shape = Collider::new(random_shape(rng, 0.3)).user_data(frame ^ salt);
        match rng.random_range(0..20) {
            0..3 => world.spawn(&body_at_point(point).user_data(salt), &[shape]).map(drop),
            3..6 => world.despawn(body),
            6 => world
                .spawn(
                    &body_at_point(point).velocity(random_vector(rng, 200.0)),
                    &[shape.trigger(true).swept(true)],
                )
                .map(drop),
            7 => world
                .spawn(
                    &body_at_point(point).velocity(random_vector(rng, 90.0)).bullet(true).mass(2.0),
                    &[shape],
                )
                .map(drop),
            8 => world.add_collider(body, &shape.offset(xy(0.2, 0.0)).density(3.0)).map(drop),
            9 => world.set_position(body, point),
            10 => world.set_body_enabled(body, rng.random()),
            11 => world.set_body_kind(body, if rng.random() { BodyKind::Dynamic } else { BodyKind::Static }),
            12 => {
                world.set_layers(collider, rng.random_range(0..4)).and(world.set_restitution(collider, 0.5))
            }
            13 => world.set_shape(collider, random_shape(rng, 0.4)),
            14 => world.apply_force(body, random_vector(rng, 50.0)),
            15 => particle.map_or(Ok(()), |particle| world.despawn_particle(particle)),
            16 if frame % 50 > 45 => world.add_attractor(&Attractor::fading(point, 1.0, 2.0)).map(drop),
            17 => world.set_particle_friction(0.3 * rng.random_range(0..2) as f32),
            _ => world
                .spawn_particle(&Particle::new(rng.random_range(0.1..0.2)).position(point).user_data(salt))
                .map(drop),
        }
        .unwrap();
    }
}

/// Everything that a game could read from the world, except user data.
fn observe(world: &World) -> String {
    let mut text = format!("{:x} {:?}", world.state_hash(), world.halted_bodies());
    let mut note = |value: &dyn std::fmt::Debug| write!(text, "{value:?}").unwrap();
    for event in world.trigger_enters().chain(world.trigger_stays()).chain(world.trigger_exits()) {
        note(&[event.trigger, event.other].map(|side| (side.collider, side.body, side.removed)));
    }
    for event in
        world.collision_enters().chain(world.collision_exits()).chain(world.collision_stays().step_by(9))
    {
        note(&(
            event.first.collider,
            event.second.collider,
            event.second.removed,
            event.point,
            event.impulse,
        ));
    }
    world.trigger_hits().for_each(|hit| note(&(hit.other.collider, hit.time)));
    world.particle_enters().chain(world.particle_exits()).for_each(|event| note(&event.particle));
    for body in world.bodies().step_by(5) {
        let collider = collider_of(world, body);
        note(&(
            body,
            world.mass(body),
            world.layers(collider),
            world.restitution(collider),
            world.shape(collider),
        ));
        note(&world.overlapping(collider).unwrap().map(|other| other.collider).collect::<Vec<ColliderId>>());
    }
    let mut hits = Vec::new();
    let mut particles = Vec::new();
    for origin in [xy(-300.0, -50.0), xy(-300.0, -49.0), xy(-300.0, -2.0)] {
        world
            .cast_ray_all(origin, xy(1.0, 0.0), 600.0, QueryFilter::new().triggers(true), &mut hits)
            .unwrap();
        hits.iter().for_each(|hit| note(&(hit.target.collider, hit.distance)));
    }
    world.particles_in_radius([0.0; N], 3.0, u32::MAX, &mut particles).unwrap();
    note(&particles);
    text
}

/// Plays these frames, and returns the observation after each.
fn history(world: &mut World, frames: std::ops::Range<u64>, salt: u64) -> Vec<String> {
    let frame = |frame: u64| {
        play(world, frame, salt);
        run(world, 1);
        observe(world)
    };
    frames.map(frame).collect()
}

#[test]
#[ignore = "slow"]
fn a_pile_in_mid_impact_repeats_itself_to_the_bit() {
    let mut world = arena(by_dimension(1000, 400));
    let mut snapshot = Snapshot::new();
    world.set_threads(Threads::single());
    let at_90 = history(&mut world, 0..90, 0).pop().unwrap();
    world.save(&mut snapshot);
    let expected = history(&mut world, 90..360, 0);
    world.restore(&snapshot).unwrap();
    assert!(observe(&world) == at_90 && history(&mut world, 90..360, 0) == expected);

    #[cfg(feature = "parallel")]
    for count in [2, 8] {
        world.set_threads(Threads::new(count).unwrap());
        world.restore(&snapshot).unwrap();
        assert!(history(&mut world, 90..360, count as u64) == expected, "{count} threads");
    }
}

/// Like a networked game, this mispredicts, rolls back and plays on, with a ring of snapshots.
#[test]
#[ignore = "slow"]
fn mispredicted_frames_leave_no_trace() {
    let expected = history(&mut arena(60), 0..500, 0);
    let mut world = arena(60);
    let mut ring: [Snapshot; 6] = Default::default();
    let rng = &mut rng(2);
    let mut frame: u64 = 0;
    let mut most_asleep = 0;
    while frame < 490 {
        let confirmed: u64 = rng.random_range(1..4);
        for now in frame..frame + confirmed {
            assert!(history(&mut world, now..now + 1, 0)[0] == expected[now as usize], "frame {now}");
        }
        frame += confirmed;
        most_asleep = most_asleep.max(world.stats().sleeping_bodies);
        for predicted in frame..frame + rng.random_range(1..6) {
            world.save(&mut ring[predicted as usize % 6]);
            history(&mut world, predicted + 1000..predicted + 1001, 0);
        }
        // Edits made since the last step are undone too.
        play(&mut world, frame + 2000, 0);
        world.restore(&ring[frame as usize % 6]).unwrap();
        assert!(observe(&world) == expected[frame as usize - 1], "back at frame {frame}");
    }
    assert!(most_asleep >= 3);
}

#[test]
fn restoring_into_another_world_makes_an_exact_copy() {
    let mut world = arena(60);
    let mut twin = arena(200);
    let mut snapshot = Snapshot::new();
    history(&mut twin, 500..560, 0);
    history(&mut world, 0..80, 0);
    // Edits made since the last step are saved too.
    play(&mut world, 900, 0);
    world.save(&mut snapshot);
    let own = twin.bodies().next().unwrap();
    twin.restore(&snapshot.clone()).unwrap();
    assert!(matches!(twin.position(own), Err(Error::ForeignHandle { .. })));
    assert!(world.bodies().eq(twin.bodies()));
    assert!(history(&mut twin, 80..160, 0) == history(&mut world, 80..160, 0));

    World::new().save(&mut snapshot);
    twin.restore(&snapshot).unwrap();
    run(&mut twin, 1);
    assert_eq!((twin.body_count(), twin.particle_count(), twin.gravity()), (0, 0, [0.0; N]));
}

#[test]
fn a_snapshot_that_nothing_was_saved_to_is_refused() {
    let mut world = arena(60);
    history(&mut world, 0..10, 0);
    let before = observe(&world);
    let mut overwritten = Snapshot::new();
    world.save(&mut overwritten);
    overwritten.clone_from(&Snapshot::new());
    for snapshot in [Snapshot::new(), Snapshot::default().clone(), overwritten] {
        assert_eq!(world.restore(&snapshot), Err(Error::EmptySnapshot));
        assert!(observe(&world) == before);
    }
}

#[test]
fn user_data_and_halted_bodies_come_back() {
    let mut world = World::new();
    let mut snapshot = Snapshot::new();
    let runaway = body_at(f32::MAX, 0.0).velocity(xy(f32::MAX, 0.0)).user_data(7);
    let body = spawn(&mut world, runaway, Collider::ball(1.0));
    run(&mut world, 1);
    world.save(&mut snapshot);
    world.set_body_data(body, 8).unwrap();
    world.despawn(body).unwrap();
    run(&mut world, 3);
    world.restore(&snapshot).unwrap();
    assert_eq!((world.body_data(body), world.halted_bodies()), (Ok(7), &[body][..]));
}
