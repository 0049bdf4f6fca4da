//! Box2D's dynamic tree, used as its engine uses it. Each proxy has a padded box, which is replaced when the
//! true box leaves it. The tree is then partly rebuilt, and queried for each such proxy.

use std::ffi::c_void;

use boxdd_sys::ffi::*;
use throng_lab::Finder;
use throng_pairs::Aabb;

use super::KeptPairs;

pub struct Tree {
    tree: b2DynamicTree,
    /// Each box's proxy and padded box.
    proxies: Vec<(i32, Aabb<2>)>,
    kept: KeptPairs,
}

impl Tree {
    pub fn new() -> Self {
        // SAFETY: any capacity is valid.
        Self { tree: unsafe { b2DynamicTree_Create(16) }, proxies: Vec::new(), kept: KeptPairs::default() }
    }
}

/// Adds Box2D's margin, which is an eighth of the box's mean half extent, and at most 5 cm.
fn padded(Aabb { min, max }: &Aabb<2>) -> Aabb<2> {
    let margin = ((max[0] - min[0] + max[1] - min[1]) / 32.0).clamp(0.0, 0.05);
    Aabb { min: min.map(|x| x - margin), max: max.map(|x| x + margin) }
}

fn convert(Aabb { min, max }: Aabb<2>) -> b2AABB {
    b2AABB { lowerBound: b2Vec2 { x: min[0], y: min[1] }, upperBound: b2Vec2 { x: max[0], y: max[1] } }
}

/// The query's callback. A pair of two moved proxies is found twice, and is kept once.
unsafe extern "C" fn on_overlap(_: i32, other: u64, context: *mut c_void) -> bool {
    // SAFETY: `find` passes a pointer to such a tuple, which nothing else uses during the query.
    let (kept, own): &mut (&mut KeptPairs, u32) = unsafe { &mut *context.cast() };
    if !kept.moved[other as usize] || *own < other as u32 {
        kept.padded.push([*own, other as u32]);
    }
    true
}

impl Finder<2> for Tree {
    fn find(&mut self, boxes: &[Aabb<2>]) -> &[[u32; 2]] {
        let is_first = self.proxies.is_empty();
        self.kept.moved.resize(boxes.len(), true);
        // SAFETY: the tree is live, each proxy belongs to it, and the context is what `on_overlap` expects.
        unsafe {
            for (index, aabb) in boxes.iter().enumerate() {
                if is_first {
                    self.proxies.push((
                        b2DynamicTree_CreateProxy(&mut self.tree, convert(padded(aabb)), 1, index as u64),
                        padded(aabb),
                    ));
                    continue;
                }
                let (proxy, padded_box) = &mut self.proxies[index];
                self.kept.moved[index] = (0..2).any(|axis| {
                    aabb.min[axis] < padded_box.min[axis] || aabb.max[axis] > padded_box.max[axis]
                });
                if self.kept.moved[index] {
                    *padded_box = padded(aabb);
                    b2DynamicTree_EnlargeProxy(&mut self.tree, *proxy, convert(*padded_box));
                }
            }
            b2DynamicTree_Rebuild(&mut self.tree, is_first);
            self.kept.forget_moved();
            for (index, &(_, padded_box)) in self.proxies.iter().enumerate() {
                if self.kept.moved[index] {
                    let mut context: (&mut KeptPairs, u32) = (&mut self.kept, index as u32);
                    b2DynamicTree_Query(
                        &self.tree,
                        convert(padded_box),
                        u64::MAX,
                        Some(on_overlap),
                        (&raw mut context).cast(),
                    );
                }
            }
        }
        self.kept.exact(boxes)
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        // SAFETY: the tree is live, and is not used again.
        unsafe { b2DynamicTree_Destroy(&mut self.tree) }
    }
}
