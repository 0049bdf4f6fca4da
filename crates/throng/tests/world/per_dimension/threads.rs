//! A step finishes on the calling thread, whatever the pool is doing.

use std::{
    ops::ControlFlow,
    sync::{Arc, Barrier, Mutex, mpsc},
    thread,
    time::Duration,
};

use rayon_core::{ThreadPool, ThreadPoolBuilder};
use throng::{Aabb, Candidates, SpatialIndex, Threads};

use super::{engine::QueryFilter, *};

/// A world with enough moving bodies for a step to use two threads.
fn crowd(threads: Threads) -> World {
    let mut world = World::new();
    world.set_threads(threads);
    let rng = &mut rng(1);
    for index in 0..20_000 {
        let body = Body::dynamic().position(random_vector(rng, 100.0)).velocity(random_vector(rng, 5.0));
        spawn(&mut world, body, Collider::ball(0.5).trigger(index % 2 == 0));
    }
    world
}

fn pool() -> Arc<ThreadPool> {
    Arc::new(ThreadPoolBuilder::new().num_threads(2).build().unwrap())
}

fn hash_after_steps(mut world: World) -> u64 {
    (0..5).for_each(|_| _ = step(&mut world));
    world.state_hash()
}

/// Runs `work` with a timeout, so that a deadlock fails the test.
fn with_timeout<R: Send + 'static>(work: impl FnOnce() -> R + Send + 'static) -> R {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(work()));
    receiver.recv_timeout(Duration::from_secs(120)).expect("it deadlocked or panicked")
}

#[test]
fn a_pool_that_is_always_busy_gives_the_same_hash() {
    let pool = pool();
    let gate = Arc::new(Barrier::new(3));
    for gate in [gate.clone(), gate.clone()] {
        pool.spawn(move || (0..2).for_each(|_| _ = gate.wait()));
    }
    gate.wait();
    let hash = with_timeout(|| hash_after_steps(crowd(Threads::from_pool(pool))));
    gate.wait();
    assert_eq!(hash, hash_after_steps(crowd(Threads::single())));
}

/// Steps the world under a lock, while the pool is given queries that wait for the same lock.
fn step_beside_queries(threads: Threads, spawn: impl Fn(Box<dyn FnOnce() + Send>)) -> mpsc::Receiver<bool> {
    let world = Arc::new(Mutex::new(crowd(threads)));
    let (answers, receiver) = mpsc::channel();
    for _ in 0..10 {
        let mut locked = world.lock().unwrap();
        for _ in 0..100 {
            let world = world.clone();
            let answers = answers.clone();
            spawn(Box::new(move || {
                let hit = world.lock().unwrap().cast_ray([0.0; N], xy(1.0, 0.0), 1.0, QueryFilter::new());
                answers.send(hit.is_ok()).unwrap();
            }));
        }
        step(&mut locked);
        assert_eq!(locked.stats().threads, locked.threads().count().min(2));
    }
    receiver
}

#[test]
fn a_world_behind_a_lock_steps_while_the_pool_waits_for_that_lock() {
    let setups: [fn(Arc<ThreadPool>) -> mpsc::Receiver<bool>; 4] = [
        |_| step_beside_queries(Threads::all(), rayon_core::spawn),
        |pool| step_beside_queries(Threads::from_pool(pool.clone()), |job| pool.spawn(job)),
        |pool| pool.install(|| step_beside_queries(Threads::all(), rayon_core::spawn)),
        |pool| pool.install(|| step_beside_queries(Threads::from_pool(pool.clone()), rayon_core::spawn)),
    ];
    for setup in setups {
        assert_eq!(with_timeout(move || setup(pool()).into_iter().filter(|&is_ok| is_ok).count()), 1000);
    }
}

/// An index that finds no pairs, but first waits for every thread of the pool to run a job.
struct WaitsForPool(Arc<ThreadPool>);

impl SpatialIndex<N> for WaitsForPool {
    fn find(&mut self, _: &[Aabb<N>], _: &mut Candidates<'_, N>) -> ControlFlow<()> {
        self.0.broadcast(|_| ());
        ControlFlow::Continue(())
    }
}

#[test]
fn a_custom_index_may_wait_for_the_same_pool() {
    let pool = pool();
    let mut world = crowd(Threads::from_pool(pool.clone()));
    world.set_index(move || WaitsForPool(pool.clone()));
    assert_eq!(with_timeout(move || (0..20).map(|_| step(&mut world)).last()), Some([0; 3]));
}
