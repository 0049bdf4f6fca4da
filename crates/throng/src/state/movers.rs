//! A tree of the moving colliders, for queries. The first query after a step builds it, and edits
//! then keep it up to date, so a world that asks nothing pays nothing.

use std::{
    mem,
    sync::{Mutex, OnceLock, PoisonError},
};

use throng_exec::{List, Simd};
use throng_pairs::{Aabb, BoxTree, Leaf};

use super::{Probe, State, Zone};
use crate::dimension::Dimension;

/// An edit costs about as much as building this many leaves.
const LEAVES_PER_EDIT: usize = 16;

#[derive(Default)]
struct Index<const N: usize> {
    tree: BoxTree<N>,
    /// By slot. The tree refuses those left from an earlier build.
    leaves: Vec<Option<Leaf>>,
    boxes: List<(u32, Aabb<N>)>,
    /// How many more edits are cheaper than building anew.
    edits_left: usize,
    builds: usize,
}

#[derive(Default)]
pub(crate) struct MoverIndex<const N: usize> {
    pub simd: Simd,
    built: OnceLock<Index<N>>,
    /// Where the memory waits between uses.
    spare: Mutex<Option<Index<N>>>,
}

impl<const N: usize> MoverIndex<N> {
    #[inline]
    pub fn is_built(&self) -> bool {
        self.built.get().is_some()
    }

    /// Outdates the tree, and returns how often it was built since the last call.
    pub fn begin_step(&mut self) -> usize {
        self.outdate();
        let spare: &mut Option<Index<N>> = self.spare.get_mut().unwrap_or_else(PoisonError::into_inner);
        spare.as_mut().map_or(0, |index| mem::take(&mut index.builds))
    }

    fn outdate(&mut self) {
        if let Some(index) = self.built.take() {
            self.spare = Mutex::new(Some(index));
        }
    }

    /// Follows a change to a collider. `bounds` gives its box if it is among the movers.
    #[inline]
    pub(super) fn edit(&mut self, slot: u32, bounds: impl FnOnce() -> Option<Aabb<N>>) {
        let Some(Index { tree, leaves, edits_left, .. }) = self.built.get_mut() else { return };
        if *edits_left == 0 {
            return self.outdate();
        }
        *edits_left -= 1;
        leaves.resize(leaves.len().max(slot as usize + 1), None);
        if let Some(leaf) = leaves[slot as usize] {
            // It is refused if the collider was not moving at the last build.
            tree.remove(leaf).ok();
        }
        leaves[slot as usize] =
            bounds().map(|bounds| tree.insert(slot, bounds).expect("a world's boxes are valid"));
    }
}

impl<const N: usize, D: Dimension<N>> State<N, D> {
    /// The slots of all enabled colliders: the resting ones, and the moving.
    pub fn trees(&self) -> [&BoxTree<N>; 2] {
        [&self.colliders.tree, &self.movers.built.get_or_init(|| self.index_movers()).tree]
    }

    fn index_movers(&self) -> Index<N> {
        let Self { bodies, colliders, movers, .. } = self;
        let mut index: Index<N> =
            movers.spare.lock().unwrap_or_else(PoisonError::into_inner).take().unwrap_or_default();
        let Index { tree, leaves, boxes, edits_left, builds } = &mut index;
        boxes.clear();
        boxes.extend(colliders.zones.rows(Zone::Moving).map(|row| {
            let (probe, body): (&Probe<N>, u32) = (&colliders.probes[row], colliders.owners[row]);
            if !probe.has(Probe::<N>::PLAIN) {
                return (probe.slot(), colliders.fresh_box(row, bodies.pose(body)));
            }
            let (course, lane) = bodies.course(bodies.pool.row(body));
            (probe.slot(), Aabb::around(course.position.get(lane), [probe.radius; N]))
        }));
        boxes.settle();
        tree.set_simd(movers.simd);
        leaves.resize(colliders.pool.slot_count(), None);
        for (leaf, &(slot, _)) in tree.refill(boxes).expect("a world's boxes are valid").zip(boxes.iter()) {
            leaves[slot as usize] = Some(leaf);
        }
        (*edits_left, *builds) = (boxes.len() / LEAVES_PER_EDIT + 64, *builds + 1);
        index
    }
}
