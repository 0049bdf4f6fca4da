//! The caller's floating-point mode does not affect the results. The `walk` test checks this for all other
//! calls.

use throng_exec::FloatMode;

use super::*;

#[test]
fn damping_ends_at_one_subnormal_speed_with_flush_to_zero_and_without() {
    let fade = |count: usize, steps: usize, speed: f32| {
        let mut world = World::new();
        // New threads inherit the floating-point mode of the thread that starts them.
        #[cfg(feature = "parallel")]
        world.set_threads(throng::Threads::new(2).unwrap());
        let body = Body::dynamic().velocity(xy(speed, 0.0)).linear_damping(5.0);
        let bodies = world.spawn_many(&vec![(body, [Collider::ball(0.5).mask(0)]); count]).unwrap();
        world.set_sleep_allowed(false);
        let mode = FloatMode::current();
        (0..steps).for_each(|_| world.step(DT).unwrap());
        assert_eq!(FloatMode::current(), mode);
        (world.state_hash(), world.velocity(bodies[count - 1]).unwrap()[0])
    };
    for (count, steps, speed) in [(1, 2000, 1.0), (20_000, 60, 1e-37)] {
        let expected = fade(count, steps, speed);
        assert!(expected.1.is_subnormal());
        assert_eq!(FloatMode::FLUSH_TO_ZERO.run(|| fade(count, steps, speed)), expected);
    }
}

#[test]
fn a_subnormal_input_is_judged_alike_in_any_mode() {
    let mut world = World::new();
    let (body, collider) = spawn(&mut world, Body::fixed(), Collider::ball(1.0));
    let tiny = std::hint::black_box(-1e-45);
    let outcomes = FloatMode::FLUSH_TO_ZERO.run(|| {
        [
            world.step(tiny),
            world.set_velocity(body, xy(tiny, 0.0)),
            world.set_linear_damping(body, tiny),
            world.set_friction(collider, tiny),
            world.set_density(collider, tiny),
            world.set_particle_damping(tiny),
        ]
    });
    assert!(outcomes.iter().all(Result::is_err), "{outcomes:?}");
}

#[test]
fn a_subnormal_sleep_time_is_hashed_alike_in_any_mode() {
    let mut world = World::new();
    spawn(&mut world, Body::dynamic(), Collider::ball(1.0));
    let before = world.state_hash();
    world.step(1e-45).unwrap();
    assert_ne!(world.state_hash(), before);
    assert_eq!(FloatMode::FLUSH_TO_ZERO.run(|| world.state_hash()), world.state_hash());
}
