//! Bulk loading: the boxes are sorted along a space-filling curve, and then each level is packed in that
//! order.

use std::num::NonZeroU32;

use throng_exec::{Buckets, LANES, Scratch};

use super::{
    BoxTree, Leaf, LeafSlot,
    node::{Child, NO_NODE, Node},
    validate,
};
use crate::{
    Aabb, Error, MAX_BOXES,
    kernel::extent::{central_bounds, longest_side},
};

/// The radix sort has two digits of this many bits, so the curve has 16 million cells.
const DIGIT_BITS: u32 = 12;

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
            self.buckets.group(1 << DIGIT_BITS, keys.iter().copied(), digit(0), spare);
            self.buckets.group(1 << DIGIT_BITS, spare.iter().copied(), digit(1), keys);
        }
        keys
    }
}

/// A space-filling curve: Hilbert's in 2D, and the Z-order (Morton) curve in 3D.
struct Curve<const N: usize> {
    origin: [f32; N],
    cells_per_length: f32,
}

impl<const N: usize> Curve<N> {
    const CELLS: u32 = 1 << (2 * DIGIT_BITS / N as u32);

    /// A curve that spans twice the [`central_bounds`] of the boxes, so that a few distant boxes do not make
    /// its cells coarser.
    fn covering(boxes: &[(u32, Aabb<N>)]) -> Self {
        let bounds = central_bounds(boxes.len(), |index| &boxes[index].1);
        let span = longest_side(&bounds) as f32;
        Self {
            origin: bounds.min.map(|low| low - span / 2.0),
            cells_per_length: Self::CELLS as f32 / (2.0 * span),
        }
    }

    fn position(&self, bounds: &Aabb<N>) -> u32 {
        let z_order = (0..N).fold(0, |position: u32, axis| {
            let cell = ((bounds.center()[axis] - self.origin[axis]) * self.cells_per_length) as u32;
            position | spread_bits::<N>(cell.min(Self::CELLS - 1)) << axis
        });
        if N == 2 { hilbert(z_order) } else { z_order }
    }
}

/// Inserts `N - 1` zeros between the bits of a cell's coordinate, for a Morton code.
fn spread_bits<const N: usize>(cell: u32) -> u32 {
    let steps: &[(u32, u32)] = match N {
        2 => &[(8, 0x00FF_00FF), (4, 0x0F0F_0F0F), (2, 0x3333_3333), (1, 0x5555_5555)],
        _ => &[(8, 0x0000_F00F), (4, 0x000C_30C3), (2, 0x0024_9249)],
    };
    steps.iter().fold(cell, |bits, (shift, mask)| (bits | bits << shift) & mask)
}

/// Converts a position on the Z-order curve to one on the Hilbert curve, which never jumps and so gives
/// tighter nodes.
fn hilbert(z_order: u32) -> u32 {
    let mut position = 0;
    let mut orientation = 0;
    for byte in &z_order.to_be_bytes()[1..] {
        let (digits, next) = HILBERT[orientation][usize::from(*byte)];
        (position, orientation) = (position << 8 | u32::from(digits), next.into());
    }
    position
}

/// A table that converts four levels of the curve at once. It maps an orientation and a byte of the Morton
/// code to the Hilbert digits and the next orientation. An orientation's low bit swaps the axes, and its high
/// bit reverses both.
static HILBERT: [[(u8, u8); 256]; 4] = {
    let mut table = [[(0, 0); 256]; 4];
    let mut entry = 0;
    while entry < 4 * 256 {
        let mut digits = 0;
        let mut orientation = (entry / 256) as u8;
        let mut level = 4_u32;
        while level > 0 {
            level -= 1;
            let cell = (entry as u8 >> (2 * level) & 3) ^ (3 * (orientation >> 1));
            let (x, y) = if orientation & 1 == 0 { (cell & 1, cell >> 1) } else { (cell >> 1, cell & 1) };
            digits = digits << 2 | ((3 * x) ^ y);
            orientation ^= if y == 0 { 1 + 2 * x } else { 0 };
        }
        table[entry / 256][entry % 256] = (digits, orientation);
        entry += 1;
    }
    table
};

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_cell_of_the_curve_is_beside_the_last() {
        let mut cells: Vec<[u32; 2]> = (0..64 * 64).map(|index| [index % 64, index / 64]).collect();
        cells.sort_by_key(|&[x, y]| hilbert(spread_bits::<2>(x) | spread_bits::<2>(y) << 1));
        assert!(
            cells.windows(2).all(|two| two[0][0].abs_diff(two[1][0]) + two[0][1].abs_diff(two[1][1]) == 1)
        );
    }
}
