//! Writes Rapier's world as bytes, and reads it, with the format that Throng uses.

use throng_lab::Contender;

use super::{
    rapier::prelude::PhysicsWorld, rapier_world::World, rivals::Tuning, scenes::SceneDef,
    throng_world::time_bytes,
};

/// The rival of [`serialising`](super::throng_world::serialising). It writes into a buffer that is large
/// enough, which is postcard's quickest way, and has no checksum and checks nothing.
pub fn serialising(scene: &SceneDef, times_reading: bool) -> Box<dyn Contender> {
    let World { mut world, .. } = World::new(scene, 1, Tuning::default());
    let mut buffer = vec![0; 256 << 20];
    Box::new(move || {
        world.step();
        let write = || postcard::to_slice(&world, &mut buffer).expect("the buffer is large enough").to_vec();
        let read = |bytes: &[u8]| postcard::from_bytes::<PhysicsWorld>(bytes).expect("it was just written");
        time_bytes(write, times_reading.then_some(read))
    })
}
