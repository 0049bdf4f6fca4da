//! The cells in which two tile maps differ, as a tree. A whole map is its difference from an empty one.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{BIAS, MAX_COORDINATE, Map, Node, Region, Tiles, list};

/// The root of this level holds every cell that is in range.
const MAX_LEVEL: u32 = (BIAS + MAX_COORDINATE).ilog2() + 1;

/// The nodes that have a changed cell, depth first. It is part of the snapshot format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct TileChanges {
    /// The level of the root.
    level: u32,
    /// For each branch, a bit for each child that follows.
    branches: Vec<u8>,
    /// For each block, a bit for each cell that has changed, in little-endian order.
    blocks: Vec<[u8; 8]>,
}

impl<const N: usize> Tiles<N> {
    /// The same number for maps that share all their memory.
    pub(crate) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    /// Whether edits can have made this map out of `base`.
    pub(crate) fn may_stem_from(&self, base: &Self) -> bool {
        self.0.size == base.0.size && self.0.region.level >= base.0.region.level
    }

    /// The changes from a `base` that this map [may stem from](Self::may_stem_from). The nodes that the two
    /// share take no time.
    pub(crate) fn changes_from(&self, base: &Self) -> TileChanges {
        let mut changes = TileChanges { level: self.0.region.level, ..TileChanges::default() };
        changes.add([&base.grown_to(changes.level).root, &self.0.root], self.0.region);
        changes
    }

    /// A copy with the `changes`, or `None` if those are no tree or name a cell that is out of range.
    pub(crate) fn changed(&self, changes: &TileChanges) -> Option<Self> {
        (self.0.region.level..=MAX_LEVEL).contains(&changes.level).then_some(())?;
        let mut map = self.grown_to(changes.level);
        let mut rest = Rest { branches: &changes.branches, blocks: &changes.blocks, cells: Vec::new() };
        if !changes.blocks.is_empty() {
            let (mut root, region) = (std::mem::take(&mut map.root), map.region);
            rest.apply(&mut root, region, &mut map)?;
            map.root = root;
        }
        (rest.branches.is_empty() && rest.blocks.is_empty()).then(|| Self(Arc::new(map)))
    }

    fn grown_to(&self, level: u32) -> Map<N> {
        let mut map = Map::clone(&self.0);
        while map.region.level < level {
            let was_empty = map.root.is_empty();
            map.grow();
            if was_empty {
                map.root = Node::Empty;
            }
        }
        map
    }
}

impl Node {
    fn block_bits(&self) -> u64 {
        if let Self::Block(bits) = *self { bits } else { 0 }
    }

    fn branch_child(&self, index: usize) -> &Self {
        if let Self::Branch(children) = self { &children[index] } else { self }
    }
}

impl TileChanges {
    /// Adds the changes between two nodes of one `region`, and returns whether there were any.
    fn add<const N: usize>(&mut self, nodes: [&Node; 2], region: Region<N>) -> bool {
        match nodes {
            [Node::Empty, Node::Empty] => false,
            [Node::Branch(old), Node::Branch(new)] if Arc::ptr_eq(old, new) => false,
            [old, new] if region.level == Region::<N>::BLOCK_LEVEL => {
                let flipped = old.block_bits() ^ new.block_bits();
                self.blocks.extend((flipped != 0).then(|| flipped.to_le_bytes()));
                flipped != 0
            }
            _ => {
                let branch = self.branches.len();
                self.branches.push(0);
                for index in 0..1 << N {
                    let has_changed =
                        self.add(nodes.map(|node| node.branch_child(index)), region.child(index));
                    self.branches[branch] |= u8::from(has_changed) << index;
                }
                self.branches.pop_if(|children| *children == 0).is_none()
            }
        }
    }
}

/// The changes that are still to be made.
struct Rest<'a, const N: usize> {
    branches: &'a [u8],
    blocks: &'a [[u8; 8]],
    cells: Vec<[i32; N]>,
}

impl<const N: usize> Rest<'_, N> {
    fn apply(&mut self, node: &mut Node, region: Region<N>, map: &mut Map<N>) -> Option<()> {
        if region.level == Region::<N>::BLOCK_LEVEL {
            let flipped = u64::from_le_bytes(*self.blocks.split_off_first()?);
            let bits = node.block_bits() ^ flipped;
            for (cells, solid) in [(flipped & bits, true), (flipped & !bits, false)] {
                list(&Node::Block(cells), region, &mut self.cells);
                self.cells
                    .drain(..)
                    .try_for_each(|cell| Tiles::checked(cell).map(|cell| map.count(cell, solid)))
                    .ok()?;
            }
            *node = Node::Block(bits);
            return Some(());
        }
        let changed = *self.branches.split_off_first()?;
        let mut children =
            if let Node::Branch(children) = std::mem::take(node) { children } else { Arc::default() };
        for index in (0..1 << N).filter(|&index| changed >> index & 1 != 0) {
            self.apply(&mut Arc::make_mut(&mut children)[index], region.child(index), map)?;
        }
        if !children.iter().all(Node::is_empty) {
            *node = Node::Branch(children);
        }
        Some(())
    }
}
