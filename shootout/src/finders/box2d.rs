//! Box2D's dynamic tree, driven as its engine drives it: padded boxes that are enlarged when escaped, a
//! query for each of those, and a partial rebuild.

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

/// Box2D's margin: an eighth of the shape's reach, and at most 5 cm.
fn padded(Aabb { min, max }: &Aabb<2>) -> Aabb<2> {
    let margin: f32 = ((max[0] - min[0] + max[1] - min[1]) / 32.0).clamp(0.0, 0.05);
    Aabb { min: min.map(|x| x - margin), max: max.map(|x| x + margin) }
}

fn convert(Aabb { min, max }: Aabb<2>) -> b2AABB {
    b2AABB { lowerBound: b2Vec2 { x: min[0], y: min[1] }, upperBound: b2Vec2 { x: max[0], y: max[1] } }
}

unsafe extern "C" fn found(_: i32, other: u64, context: *mut c_void) -> bool {
    // SAFETY: `find` passes its own two fields, which nothing else uses during the query.
    let (kept, own): &mut (&mut KeptPairs, u32) = unsafe { &mut *context.cast() };
    if !kept.moved[other as usize] || *own < other as u32 {
        kept.padded.push([*own, other as u32]);
    }
    true
}

impl Finder<2> for Tree {
    fn find(&mut self, boxes: &[Aabb<2>]) -> &[[u32; 2]] {
        let is_first: bool = self.proxies.is_empty();
        self.kept.moved.resize(boxes.len(), true);
        // SAFETY: the tree is live, each proxy is its own, and the context is what `found` expects.
        unsafe {
            for (index, aabb) in boxes.iter().enumerate() {
                if is_first {
                    self.proxies.push((
                        b2DynamicTree_CreateProxy(&mut self.tree, convert(padded(aabb)), 1, index as u64),
                        padded(aabb),
                    ));
                    continue;
                }
                let (proxy, around) = &mut self.proxies[index];
                self.kept.moved[index] =
                    (0..2).any(|axis| aabb.min[axis] < around.min[axis] || aabb.max[axis] > around.max[axis]);
                if self.kept.moved[index] {
                    *around = padded(aabb);
                    b2DynamicTree_EnlargeProxy(&mut self.tree, *proxy, convert(*around));
                }
            }
            b2DynamicTree_Rebuild(&mut self.tree, is_first);
            self.kept.forget_moved();
            for (index, &(_, around)) in self.proxies.iter().enumerate() {
                if self.kept.moved[index] {
                    let mut context: (&mut KeptPairs, u32) = (&mut self.kept, index as u32);
                    b2DynamicTree_Query(
                        &self.tree,
                        convert(around),
                        u64::MAX,
                        Some(found),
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
