//! Bulk loading: the boxes are sorted along a space-filling curve, and then each level is packed in that
//! order.

use std::num::NonZeroU32;

use throng_exec::{Buckets, LANES, Scratch};

use super::{
    BoxTree, Leaf, LeafSlot,
    curve::{Curve, POSITION_BITS},
    node::{Child, NO_NODE, Node},
    validate,
};
use crate::{Aabb, Error, MAX_BOXES};

/// The radix sort has two digits.
const DIGIT_BITS: u32 = POSITION_BITS / 2;

/// Fewer boxes than this are sorted by comparison.
const FEW_BOXES: usize = 512;

#[derive(Default)]
pub(super) struct Sorter {
    /// Each key has a position on the curve in its high half, and the index of a box in its low half. The
    /// second buffer is for the radix sort.
    keys: [Scratch<u64>; 2],
    buckets: Buckets,
}

impl<const N: usize> BoxTree<N> {
    /// Replaces all the boxes, many times faster than inserting them, and returns their leaves in order.
    ///
    /// # Errors
    /// If a box is not valid, or there are too many. The tree is then unchanged.
    pub fn refill(
        &mut self,
        boxes: &[(u32, Aabb<N>)],
    ) -> Result<impl ExactSizeIterator<Item = Leaf> + use<'_, N>, Error> {
        if boxes.len() > MAX_BOXES {
            return Err(Error::TooManyBoxes);
        }
        boxes.iter().try_for_each(|(id, bounds)| validate(*id, bounds))?;
        self.renew_leaves(boxes);
        self.nodes.clear();
        self.free_nodes.clear();

        let mut sorter = std::mem::take(&mut self.sorter);
        let order = sorter.sort(boxes);
        self.pack_level(order.len(), 0, |_, position| {
            let index = order[position] as u32;
            Child { index, bounds: boxes[index as usize].1 }
        });
        self.sorter = sorter;
        let mut first = 0;
        let mut height = 1;
        while let count @ 2.. = self.nodes.len() - first {
            self.pack_level(count, height, |tree, position| Child {
                index: (first + position) as u32,
                bounds: tree.nodes[first + position].bounds(),
            });
            (first, height) = (first + count, height + 1);
        }
        self.root = first as u32;
        let slots = self.leaves[..boxes.len()].iter().enumerate();
        Ok(slots.map(|(index, slot)| Leaf { index: index as u32, generation: slot.generation }))
    }

    /// Assigns leaf slot `i` to box `i`, and invalidates every earlier [`Leaf`].
    fn renew_leaves(&mut self, boxes: &[(u32, Aabb<N>)]) {
        let unused = LeafSlot { id: 0, node: NO_NODE, generation: NonZeroU32::MAX };
        self.leaves.resize(self.leaves.len().max(boxes.len()), unused);
        for (index, slot) in self.leaves.front_mut(usize::MAX).iter_mut().enumerate() {
            let generation = slot.generation.checked_add(1).unwrap_or(NonZeroU32::MIN);
            *slot = LeafSlot { id: boxes.get(index).map_or(0, |(id, _)| *id), node: NO_NODE, generation };
        }
        self.free_leaves.clear();
        self.free_leaves.extend(boxes.len() as u32..self.leaves.len() as u32);
        self.len = boxes.len();
    }

    /// Adds a level of nodes over `count` children. The last two nodes share their children evenly, so that
    /// neither has too few.
    fn pack_level(&mut self, count: usize, height: u32, child: impl Fn(&Self, usize) -> Child<N>) {
        let mut next = 0;
        loop {
            let left = count - next;
            let len = if (LANES + 1..2 * LANES).contains(&left) { left / 2 } else { left.min(LANES) };
            let at = self.nodes.len() as u32;
            self.nodes.push(Node::new(height, NO_NODE));
            (next..next + len).for_each(|position| self.add_child(at, child(self, position)));
            next += len;
            if next == count {
                return;
            }
        }
    }
}

impl Sorter {
    fn sort<const N: usize>(&mut self, boxes: &[(u32, Aabb<N>)]) -> &[u64] {
        let [keys, spare] = self.keys.each_mut().map(|keys| keys.room(boxes.len()));
        if boxes.is_empty() {
            return keys;
        }
        let curve = Curve::covering(boxes);
        for (index, (key, (_, bounds))) in keys.iter_mut().zip(boxes).enumerate() {
            *key = u64::from(curve.position(bounds)) << 32 | index as u64;
        }
        if keys.len() < FEW_BOXES {
            keys.sort_unstable();
        } else {
            let digit = |number: u32| move |key: u64| (key >> (32 + number * DIGIT_BITS)) as usize;
            self.buckets.group_slice(1 << DIGIT_BITS, keys, digit(0), |_, key| key, spare);
            self.buckets.group_slice(1 << DIGIT_BITS, spare, digit(1), |_, key| key, keys);
        }
        keys
    }
}
