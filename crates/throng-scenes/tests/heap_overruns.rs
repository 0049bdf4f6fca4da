//! Runs every scene and index under an allocator that detects writes outside a block, by guard bytes round
//! it.

use throng::{Method, Simd, Threads};
use throng_lab::TrackingAllocator;
use throng_scenes::{BUILT_IN, BuiltIn, Settings};

#[global_allocator]
static HEAP: TrackingAllocator = TrackingAllocator::guarded();

fn run(scene: &BuiltIn, count: usize, steps: usize, settings: &Settings) {
    let mut simulation = scene.make(count, 1).start(settings).unwrap();
    for step in 0..steps {
        simulation.steer().and_then(|()| simulation.step()).unwrap();
        let blocks = HEAP.check().unwrap_or_else(|damage| panic!("{}, step {step}: {damage}", scene.name));
        assert!(blocks > 20);
    }
    drop(simulation);
    HEAP.check().unwrap();
}

/// No count is a multiple of the SIMD width, so the last block of lanes is only partly filled.
#[test]
fn no_scene_writes_outside_its_blocks() {
    let threaded = Settings { threads: Threads::new(2).unwrap(), ..Settings::default() };
    for scene in BUILT_IN {
        run(scene, 17_003, 12, &threaded);
        run(scene, 501, 150, &Settings { simd: Simd::Baseline, ..Settings::default() });
        for &method in Method::ALL {
            run(scene, 203, 60, &Settings { method, ..Settings::default() });
        }
    }
}
