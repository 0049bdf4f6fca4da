//! Chipmunk's tree and spatial hash, used through the one call that its engine makes in each step.

use std::{ffi::c_void, ptr::null_mut};

use throng_lab::Finder;
use throng_pairs::Aabb;

#[repr(C)]
struct Bounds([f64; 4]);

#[repr(C)]
struct Velocity([f64; 2]);

/// The table of functions of a Chipmunk index. Only the slots that are used here have types.
#[repr(C)]
struct Class {
    _before: [usize; 4],
    insert: unsafe extern "C" fn(*mut RawIndex, *const Item, usize),
    _between: [usize; 3],
    reindex_query: unsafe extern "C" fn(*mut RawIndex, QueryCallback, *mut Vec<[u32; 2]>),
}

#[repr(C)]
struct RawIndex {
    class: &'static Class,
}

type QueryCallback = extern "C" fn(&Item, &Item, u32, &mut Vec<[u32; 2]>) -> u32;

#[link(name = "chipmunk")]
unsafe extern "C" {
    fn cpBBTreeNew(bounds: extern "C" fn(&Item) -> Bounds, statics: *mut c_void) -> *mut RawIndex;
    fn cpBBTreeSetVelocityFunc(index: *mut RawIndex, velocity: extern "C" fn(&Item) -> Velocity);
    fn cpSpaceHashNew(
        cell: f64,
        cells: i32,
        bounds: extern "C" fn(&Item) -> Bounds,
        statics: *mut c_void,
    ) -> *mut RawIndex;
    fn cpSpatialIndexFree(index: *mut RawIndex);
}

#[repr(C)]
struct Item {
    aabb: Aabb<2>,
    /// The distance moved in a second, at 60 frames a second.
    velocity: [f32; 2],
    index: u32,
}

extern "C" fn bounds(Item { aabb: Aabb { min, max }, .. }: &Item) -> Bounds {
    Bounds([min[0], min[1], max[0], max[1]].map(f64::from))
}

extern "C" fn velocity(item: &Item) -> Velocity {
    Velocity(item.velocity.map(f64::from))
}

extern "C" fn on_candidate(a: &Item, b: &Item, id: u32, pairs: &mut Vec<[u32; 2]>) -> u32 {
    if a.aabb.overlaps(&b.aabb) {
        pairs.push([a.index, b.index]);
    }
    id
}

pub struct Index {
    raw: *mut RawIndex,
    /// This is never resized, because Chipmunk holds pointers into it.
    items: Vec<Item>,
    pairs: Vec<[u32; 2]>,
}

impl Index {
    pub fn tree(boxes: &[Aabb<2>]) -> Self {
        // SAFETY: the callbacks match Chipmunk's types, and a static index is optional.
        unsafe {
            let raw = cpBBTreeNew(bounds, null_mut());
            cpBBTreeSetVelocityFunc(raw, velocity);
            Self::filled(raw, boxes)
        }
    }

    /// Makes a spatial hash whose cells are twice the mean width of a box, with ten cells for each box.
    pub fn hash(boxes: &[Aabb<2>]) -> Self {
        let size =
            boxes.iter().map(|aabb| f64::from(aabb.max[0] - aabb.min[0])).sum::<f64>() / boxes.len() as f64;
        // SAFETY: the callback matches Chipmunk's type, and a static index is optional.
        unsafe {
            Self::filled(cpSpaceHashNew(2.0 * size, 10 * boxes.len() as i32, bounds, null_mut()), boxes)
        }
    }

    /// Inserts `boxes` into an index, and takes ownership of it.
    ///
    /// # Safety
    /// `raw` must be a new, empty index.
    unsafe fn filled(raw: *mut RawIndex, boxes: &[Aabb<2>]) -> Self {
        let items: Vec<Item> =
            (0..).zip(boxes).map(|(index, &aabb)| Item { aabb, velocity: [0.0; 2], index }).collect();
        for item in &items {
            // SAFETY: the index is live, and the item outlives it.
            unsafe { ((*raw).class.insert)(raw, item, item.index as usize) };
        }
        Self { raw, items, pairs: Vec::new() }
    }
}

impl Finder<2> for Index {
    fn find(&mut self, boxes: &[Aabb<2>]) -> &[[u32; 2]] {
        for (item, aabb) in self.items.iter_mut().zip(boxes) {
            item.velocity = [0, 1].map(|axis| (aabb.min[axis] - item.aabb.min[axis]) * 60.0);
            item.aabb = *aabb;
        }
        self.pairs.clear();
        // SAFETY: the index and its items are live, and `on_candidate` expects the list that is passed here.
        unsafe { ((*self.raw).class.reindex_query)(self.raw, on_candidate, &mut self.pairs) };
        &self.pairs
    }
}

impl Drop for Index {
    fn drop(&mut self) {
        // SAFETY: the index is live, and is not used again.
        unsafe { cpSpatialIndexFree(self.raw) }
    }
}
