//! Fetching a small world's arrays into the cache before its step.

use throng_exec::prefetch_all;

use super::{Pool, State};
use crate::geometry::Geometry;

impl<const N: usize, D: Geometry<N>> State<N, D> {
    /// Among thousands of worlds, each has left the cache by its next step, which would wait for these arrays
    /// one after another.
    pub fn prefetch(&self) {
        let Self { bodies, colliders, joints, contacts, .. } = self;
        bodies.pool.prefetch_all();
        prefetch_all(&bodies.slots[..]);
        prefetch_all(&bodies.hot_blocks[..]);
        prefetch_all(&bodies.cold_blocks[..]);
        prefetch_all(&bodies.needs_cold[..]);
        colliders.pool.prefetch_all();
        prefetch_all(&colliders.shapes[..]);
        prefetch_all(&colliders.proxies[..]);
        prefetch_all(&colliders.pair_filters[..]);
        prefetch_all(&colliders.owners[..]);
        prefetch_all(&colliders.oriented_shapes[..]);
        prefetch_all(&colliders.boxes[..]);
        joints.pool.prefetch_all();
        prefetch_all(&joints.setups[..]);
        prefetch_all(&joints.loads[..]);
        prefetch_all(&joints.freedoms[..]);
        joints.lists.prefetch_all();
        joints.steady_spins.prefetch_all();
        prefetch_all(contacts.now());
    }
}

impl<T> Pool<T> {
    fn prefetch_all(&self) {
        prefetch_all(&self.headers[..]);
        prefetch_all(&self.values[..]);
    }
}
