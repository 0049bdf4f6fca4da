//! The same bits, however the work is done.

use throng::{Method, Simd, Threads};

use super::*;

/// A fingerprint of each of a pile's first steps, with its events, and the most threads that shared one.
fn history(configure: impl Fn(&mut World)) -> (Vec<(u64, String)>, usize) {
    let (mut world, rng) = (falling(), &mut rng(1));
    configure(&mut world);
    let (half, side): (f32, usize) = per_dimension((16.0, 60), (4.4, 16));
    pen(&mut world, half);
    for index in 0..3600 {
        let place: [f32; N] = cell(index, side).map(|cell| cell * 0.52 - (half - 0.5));
        let collider: Collider =
            Collider::new(random_shape(rng, 0.35)).restitution(f32::from(index % 5 == 0) * 0.6);
        let body: Body = placed(place)
            .rotation(rotation(random_tilt(rng)))
            .velocity(random_vector(rng, if index % 97 == 0 { 90.0 } else { 2.0 }))
            .bullet(index % 97 == 0);
        spawn(&mut world, body, collider.trigger(index % 50 == 0).swept(index % 100 == 0));
    }
    let mut threads: usize = 0;
    let record = |_| -> (u64, String) {
        run(&mut world, 1);
        threads = threads.max(world.stats().threads);
        let collisions = world.collision_enters().chain(world.collision_exits()).step_by(16);
        let events: Vec<_> =
            collisions.map(|event| (event.first.collider.index(), event.point, event.impulse)).collect();
        (
            world.state_hash(),
            format!("{events:?} {:?}", world.trigger_hits().map(|hit| hit.time).collect::<Vec<f32>>()),
        )
    };
    let steps: Vec<(u64, String)> = (0..70).map(record).collect();
    assert!(world.stats().contacts > 4096, "{} contacts make only one tile", world.stats().contacts);
    (steps, threads)
}

#[test]
fn simd_threads_and_method_change_no_bit() {
    let (expected, _) = history(|world| world.set_threads(Threads::single()));
    assert!(history(|world| world.set_simd(Simd::Baseline)).0 == expected);
    assert!(history(|world| world.set_method(Method::Brute)).0 == expected);
    #[cfg(feature = "parallel")]
    for count in [2, 5] {
        let (steps, threads) = history(|world| world.set_threads(Threads::new(count).unwrap()));
        assert!(steps == expected && threads > 1);
    }
}
