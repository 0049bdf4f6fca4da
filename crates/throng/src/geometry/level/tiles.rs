//! Tile maps, which in 3D are voxels.
//!
//! The solid cells are kept in a quadtree or an octree whose nodes are shared. An edit copies only the nodes
//! above its cell, and only if a snapshot or another collider still has them.

#[cfg(feature = "snapshot-bytes")]
mod changes;

use std::{array, fmt, sync::Arc};

use throng_exec::{LANES, ieee, lesser};
use throng_pairs::Aabb;

#[cfg(feature = "snapshot-bytes")]
pub(crate) use self::changes::TileChanges;
use super::{Level, Part, PartId, Piece, Probe, Visit, probe::Boxes};
use crate::base::{Error, StateHasher, check, mix};

/// No coordinate of a cell is farther than this from zero.
const MAX_COORDINATE: i32 = 500_000;

/// The tree's coordinates are the cells' plus this. Its bits alternate, so that the cells round the origin
/// share a node that is not much larger than they are.
const BIAS: i32 = 0xA_AAA8;

/// A grid of boxes that can be set and cleared while the world runs: tiles in 2D, and voxels in 3D. Clones
/// share their memory until they differ.
///
/// The cell `[i, j]` spans from `[i, j]` to `[i + 1, j + 1]` times the size. Coordinates are within ±500,000.
#[derive(Clone)]
pub struct Tiles<const N: usize>(Arc<Map<N>>);

#[derive(Clone)]
struct Map<const N: usize> {
    size: [f32; N],
    root: Node,
    region: Region<N>,
    len: usize,
    /// The sum of a hash of each solid cell.
    checksum: u64,
}

#[derive(Clone, Default)]
enum Node {
    #[default]
    Empty,
    /// A bit for each of up to 64 cells. Each child's bits are consecutive.
    Block(u64),
    /// 2D uses the first four.
    Branch(Arc<[Node; LANES]>),
}

/// The square or cube of a node, which is `2^level` cells wide, in the tree's coordinates.
#[derive(Clone, Copy)]
struct Region<const N: usize> {
    corner: [i32; N],
    level: u32,
}

impl<const N: usize> Region<N> {
    /// The level of a block of 64 cells.
    const BLOCK_LEVEL: u32 = 6 / N as u32;

    fn around(at: [i32; N], level: u32) -> Self {
        Self { corner: at.map(|x| x >> level << level), level }
    }

    fn contains(self, at: [i32; N]) -> bool {
        Self::around(at, self.level).corner == self.corner
    }

    fn index_of_child(self, at: [i32; N]) -> usize {
        (0..N).map(|axis| (at[axis] as usize >> (self.level - 1) & 1) << axis).sum()
    }

    fn child(self, index: usize) -> Self {
        let level = self.level - 1;
        Self {
            corner: array::from_fn(|axis| self.corner[axis] + ((index as i32 >> axis & 1) << level)),
            level,
        }
    }

    fn bounds(self, size: [f32; N]) -> Aabb<N> {
        let end = |width: i32| array::from_fn(|axis| (self.corner[axis] + width - BIAS) as f32 * size[axis]);
        Aabb { min: end(0), max: end(1 << self.level) }
    }

    /// The bit of a cell in its block.
    fn bit(at: [i32; N]) -> u64 {
        let place = |level: u32| Self::around(at, level + 1).index_of_child(at) << (N as u32 * level);
        1 << (0..Self::BLOCK_LEVEL).map(place).sum::<usize>()
    }
}

impl Node {
    fn is_empty(&self) -> bool {
        matches!(self, Self::Empty | Self::Block(0))
    }

    /// Runs `read` on a child of the node that covers `region`.
    #[inline]
    fn with_child<const N: usize, R>(
        &self,
        region: Region<N>,
        index: usize,
        read: impl FnOnce(&Self) -> R,
    ) -> R {
        match self {
            Self::Empty => read(self),
            Self::Block(bits) => {
                let width = 1 << (N as u32 * (region.level - 1));
                read(&Self::Block(bits >> (index * width) & ((1 << width) - 1)))
            }
            Self::Branch(children) => read(&children[index]),
        }
    }

    fn flip<const N: usize>(&mut self, region: Region<N>, at: [i32; N]) {
        match self {
            Self::Empty if region.level == Region::<N>::BLOCK_LEVEL => *self = Self::Block(Region::bit(at)),
            Self::Empty => {
                *self = Self::Branch(Arc::default());
                self.flip(region, at);
            }
            Self::Block(bits) => *bits ^= Region::bit(at),
            Self::Branch(children) => {
                let index = region.index_of_child(at);
                Arc::make_mut(children)[index].flip(region.child(index), at);
                if children.iter().all(Self::is_empty) {
                    *self = Self::Empty;
                }
            }
        }
    }
}

impl<const N: usize> Map<N> {
    /// Doubles the width of the root.
    fn grow(&mut self) {
        let region = Region::around(self.region.corner, self.region.level + 1);
        let mut children: [Node; LANES] = Default::default();
        children[region.index_of_child(self.region.corner)] = std::mem::take(&mut self.root);
        (self.root, self.region) = (Node::Branch(Arc::new(children)), region);
    }

    /// Notes that a cell has become solid, or free.
    fn count(&mut self, cell: [i32; N], solid: bool) {
        let hash = mix(PartId::new(Part::Cell(cell)).bits());
        (self.len, self.checksum) = match solid {
            true => (self.len + 1, self.checksum.wrapping_add(hash)),
            false => (self.len - 1, self.checksum.wrapping_sub(hash)),
        };
    }
}

impl<const N: usize> Tiles<N> {
    /// Creates a map whose cells have this `size`, and in which these `cells` are solid. There may be none
    /// yet.
    ///
    /// # Errors
    /// If the size is not from 1e-9 to 1,000, or a cell is out of range.
    pub fn new(
        size: impl Into<[f32; N]>,
        cells: impl IntoIterator<Item = impl Into<[i32; N]>>,
    ) -> Result<Self, Error> {
        let size = ieee(|| {
            check::within("cell's size", size.into(), check::MIN_LENGTH..=1e3, "from 1e-9 to 1,000")
        })?;
        let region = Region::around([BIAS; N], Region::<N>::BLOCK_LEVEL);
        let mut tiles = Self(Arc::new(Map { size, root: Node::Empty, region, len: 0, checksum: 0 }));
        for (index, cell) in cells.into_iter().enumerate() {
            tiles.set(cell, true).map_err(Error::in_item("cell", index))?;
        }
        Ok(tiles)
    }

    /// The size of a cell.
    pub fn size(&self) -> [f32; N] {
        self.0.size
    }

    /// The number of solid cells.
    pub fn len(&self) -> usize {
        self.0.len
    }

    /// Whether no cell is solid.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether a cell is solid.
    pub fn contains(&self, cell: impl Into<[i32; N]>) -> bool {
        let at = cell.into().map(|x| x.wrapping_add(BIAS));
        let (mut node, mut region) = (&self.0.root, self.0.region);
        if !region.contains(at) {
            return false;
        }
        while let Node::Branch(children) = node {
            node = &children[region.index_of_child(at)];
            region.level -= 1;
        }
        matches!(node, Node::Block(bits) if bits & Region::bit(at) != 0)
    }

    /// The solid cells, in an order that depends only on which they are.
    pub fn cells(&self) -> Vec<[i32; N]> {
        let mut cells = Vec::with_capacity(self.len());
        list(&self.0.root, self.0.region, &mut cells);
        cells
    }

    /// Makes a cell solid or free. To change a map that is in a world, call the world's `set_tile`.
    ///
    /// # Errors
    /// If the cell is out of range.
    pub fn set(&mut self, cell: impl Into<[i32; N]>, solid: bool) -> Result<(), Error> {
        let cell = Self::checked(cell.into())?;
        if self.contains(cell) == solid {
            return Ok(());
        }
        let (map, at) = (Arc::make_mut(&mut self.0), cell.map(|x| x + BIAS));
        while !map.region.contains(at) {
            map.grow();
        }
        map.root.flip(map.region, at);
        map.count(cell, solid);
        Ok(())
    }

    pub(crate) fn checked(cell: [i32; N]) -> Result<[i32; N], Error> {
        match cell.into_iter().find(|x| !(-MAX_COORDINATE..=MAX_COORDINATE).contains(x)) {
            Some(x) => Err(Error::OutOfRange {
                what: "cell's coordinate",
                value: x as f32,
                expected: "from -500,000 to 500,000",
            }),
            None => Ok(cell),
        }
    }

    /// The same cells at another size.
    pub(crate) fn resized(&self, size: [f32; N]) -> Result<Self, Error> {
        Ok(Self(Arc::new(Map { size: Self::new(size, [[0; N]; 0])?.size(), ..Map::clone(&self.0) })))
    }

    fn descend(
        &self,
        node: &Node,
        region: Region<N>,
        probe: &Probe<N>,
        range: &mut f32,
        visit: Visit<'_, N>,
    ) {
        let size = self.0.size;
        if region.level == 0 {
            *range = lesser(visit(Piece::Cell { cell: region.corner.map(|x| x - BIAS), size }), *range);
            return;
        }
        let mut boxes = Boxes::EMPTY;
        for index in (0..1 << N).filter(|&index| !node.with_child(region, index, Node::is_empty)) {
            boxes.set(index, region.child(index).bounds(size));
        }
        probe.visit(
            &boxes,
            range,
            |_| (),
            |index, range| {
                node.with_child(region, index, |child| {
                    self.descend(child, region.child(index), probe, range, visit)
                });
            },
        );
    }
}

fn list<const N: usize>(node: &Node, region: Region<N>, cells: &mut Vec<[i32; N]>) {
    if node.is_empty() {
        return;
    }
    if region.level == 0 {
        return cells.push(region.corner.map(|x| x - BIAS));
    }
    (0..1 << N)
        .for_each(|index| node.with_child(region, index, |child| list(child, region.child(index), cells)));
}

impl<const N: usize> Level<N> for Tiles<N> {
    /// The box is the root's, so it seldom changes as cells do.
    fn bounds(&self) -> Aabb<N> {
        self.0.region.bounds(self.0.size)
    }

    fn search(&self, probe: &Probe<N>, mut range: f32, visit: Visit<'_, N>) {
        self.descend(&self.0.root, self.0.region, probe, &mut range, visit);
    }

    fn piece(&self, part: Part<N>) -> Piece<N> {
        let Part::Cell(cell) = part else { unreachable!("a tile map's pieces are cells") };
        Piece::Cell { cell, size: self.0.size }
    }

    fn checksum(&self) -> u64 {
        let mut hash = StateHasher::new(self.0.checksum);
        hash.floats(self.0.size);
        hash.word(self.0.region.level);
        hash.finish()
    }

    fn as_tiles(&self) -> Option<&Self> {
        Some(self)
    }
}

impl<const N: usize> PartialEq for Tiles<N> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
            || (self.0.checksum, self.0.size) == (other.0.checksum, other.0.size)
                && self.cells() == other.cells()
    }
}

impl<const N: usize> fmt::Debug for Tiles<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Tiles of {} cells of {:?}", self.len(), self.size())
    }
}
