//! The results do not depend on the SIMD level, the thread count or the index.

use throng::{Method, Simd, Threads};

use super::*;

/// A lattice of shapes in a pen, with some triggers and bullets among them. A row has `side` bodies, which
/// are `spacing` metres apart.
fn pile(count: usize, side: usize, spacing: f32) -> World {
    let mut world = world_with_gravity();
    let rng = &mut rng(1);
    let half_width = side as f32 * spacing / 2.0 + 0.3;
    add_pen(&mut world, half_width);
    for index in 0..count {
        let place = cell(index, side).map(|cell| cell * spacing - (half_width - 0.5));
        let collider = Collider::new(random_shape(rng, 0.35)).restitution(f32::from(index % 5 == 0) * 0.6);
        let body = body_at_point(place)
            .rotation(rotation(random_tilt(rng)))
            .velocity(random_vector(rng, if index % 97 == 0 { 90.0 } else { 2.0 }))
            .bullet(index % 97 == 0);
        spawn(&mut world, body, collider.trigger(index % 50 == 0).swept(index % 100 == 0));
    }
    world
}

/// Takes a step, and returns the state's hash and a sample of the step's events.
fn step_and_observe(world: &mut World) -> (u64, String) {
    run(world, 1);
    let collisions = world.collision_enters().chain(world.collision_exits()).step_by(16);
    let events: Vec<_> =
        collisions.map(|event| (event.first.collider.index(), event.point, event.impulse)).collect();
    let hit_times: Vec<f32> = world.trigger_hits().map(|hit| hit.time).collect();
    (world.state_hash(), format!("{events:?} {hit_times:?}"))
}

/// Eight balls in a row get their bounds from a wide kernel. Each ball here has a trigger that meets nothing,
/// and those break the rows if they are added among the balls and not after them.
#[test]
fn a_crowd_of_balls_moves_alike_with_the_wide_bounds_and_without() {
    let history = |breaks_rows: bool| {
        let (mut world, rng) = (world_without_sleep(), &mut rng(2));
        let trigger = Collider::ball(0.001).trigger(true).mask(0);
        let mut balls = Vec::new();
        for index in 0..400 {
            let radius = [0.004, 0.03, 0.1, 0.2][index / 8 % 4];
            let body = body_at_point(cell(index, by_dimension(20, 8)).map(|cell| 0.45 * cell))
                .velocity(random_vector(rng, radius * if index % 97 == 0 { 900.0 } else { 30.0 }));
            balls.push(spawn(&mut world, body, elastic(Collider::ball(radius))));
            if breaks_rows {
                world.add_collider(balls[index], &trigger).unwrap();
            }
        }
        for &ball in balls.iter().filter(|_| !breaks_rows) {
            world.add_collider(ball, &trigger).unwrap();
        }
        let observe = |_| {
            run(&mut world, 1);
            let positions: Vec<_> = balls.iter().map(|&ball| world.position(ball).unwrap()).collect();
            (world.stats().box_pairs, positions)
        };
        (0..30).map(observe).collect::<Vec<_>>()
    };
    let wide = history(false);
    assert!(wide.iter().map(|step| step.0).sum::<usize>() > 500);
    assert!(wide == history(true));
}

#[test]
fn simd_threads_and_method_change_no_bit() {
    let history = |configure: fn(&mut World)| {
        let mut world = pile(3600, by_dimension(60, 16), 0.52);
        world.set_threads(Threads::single());
        configure(&mut world);
        let steps: Vec<_> = (0..70).map(|_| step_and_observe(&mut world)).collect();
        assert!(world.stats().contacts > 4096, "{} contacts make only one tile", world.stats().contacts);
        assert_eq!(world.stats().threads, world.threads().count());
        steps
    };
    let expected = history(|_| {});
    assert!(history(|world| world.set_simd(Simd::Baseline)) == expected);
    assert!(history(|world| world.set_method(Method::Brute)) == expected);
    #[cfg(feature = "parallel")]
    assert!(history(|world| world.set_threads(Threads::new(2).unwrap())) == expected);
    #[cfg(feature = "threads")]
    assert!(
        history(|world| world
            .set_threads(Threads::from_scheduler(2, |helper| drop(std::thread::spawn(|| helper.run())))))
            == expected
    );
}

/// A step takes only as many workers as its contacts can keep busy, so five need a larger pile. That every
/// worker of a step takes jobs is tested in `throng-exec`.
#[cfg(feature = "parallel")]
#[test]
fn five_workers_share_a_large_step_and_change_no_bit() {
    /// The solver makes a tile of every 2,048 contacts, and rounds the number of tiles down to a power of
    /// two.
    const CONTACTS_FOR_EIGHT_TILES: usize = 8 * 2048;

    let (count, side) = by_dimension((14_400, 120), (8000, 20));
    let [mut alone, mut shared] = [1, 5].map(|threads| {
        let mut world = pile(count, side, 0.38);
        world.set_threads(Threads::new(threads).unwrap());
        world
    });
    for step in 0..8 {
        assert!(step_and_observe(&mut shared) == step_and_observe(&mut alone), "step {step}");
        let stats = shared.stats();
        assert!(stats.contacts >= CONTACTS_FOR_EIGHT_TILES, "step {step}: {stats:?}");
        // The number of workers follows from the contacts of the step before, and the first step has none.
        assert!(step == 0 || stats.threads == 5, "step {step}: {stats:?}");
    }
}

#[test]
fn worlds_that_step_together_end_as_they_do_alone_even_if_some_fail() {
    let mut together: Vec<World> = (0..40).map(|index| pile(4 + index, 3, 0.5)).collect();
    [7, 30].into_iter().for_each(|index| together[index].set_pair_limit(1));
    let mut alone = together.clone();
    for _ in 0..20 {
        let outcomes: Vec<_> = alone.iter_mut().map(|world| world.step(DT)).collect();
        let error = World::step_all(&mut together, DT, &Threads::all()).unwrap_err();
        assert!(matches!(error, throng::Error::InItem { index: 7, .. }), "{error}");
        assert_eq!(outcomes.iter().filter(|outcome| outcome.is_err()).count(), 2);
    }
    assert!(World::step_all(&mut together, f32::NAN, &Threads::all()).is_err());
    assert!(together.iter().map(World::state_hash).eq(alone.iter().map(World::state_hash)));
    World::step_all(&mut [], DT, &Threads::all()).unwrap();
}

#[test]
fn a_small_world_among_many_times_only_its_whole_step() {
    let mut worlds = [1, 200].map(|count| {
        let mut world = World::new();
        for index in 0..count {
            world.spawn(&Body::dynamic().position([index as f32; N]), &[Collider::ball(0.6)]).unwrap();
        }
        world
    });
    World::step_all(&mut worlds, DT, &Threads::all()).unwrap();
    let are_timed = |world: &World| world.stats().times.stages().any(|(_, time)| !time.is_zero());
    assert_eq!(worlds.each_ref().map(are_timed), [false, true]);
    assert!(!worlds[0].stats().times.total.is_zero());
    worlds[0].step(DT).unwrap();
    assert!(are_timed(&worlds[0]));
}
