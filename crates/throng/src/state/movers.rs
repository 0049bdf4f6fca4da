//! A tree of the moving colliders, for queries. The first query after a step builds it, and edits
//! then keep it up to date, so a world that asks nothing pays nothing.

use std::mem;

use throng_exec::{List, Simd};
use throng_pairs::{Aabb, BoxTree, Leaf};

use super::{Bodies, Colliders, Filter, Probe, State, Zone, lazy::Lazy};
use crate::dimension::Dimension;

/// An edit costs about as much as building this many leaves.
const LEAVES_PER_EDIT: usize = 16;

/// What a query reads of a collider, in one place. Reading it from the world takes five cache misses in a row.
#[derive(Clone, Copy)]
pub(crate) struct Sighting<const N: usize> {
    /// Where it is now.
    pub probe: Probe<N>,
    pub filter: Filter,
    pub body: u32,
}

/// A tree of slots, and their sightings if it keeps those.
#[derive(Clone, Copy)]
pub(crate) struct Lookup<'a, const N: usize> {
    pub tree: &'a BoxTree<N>,
    sightings: &'a [Sighting<N>],
}

#[derive(Default)]
struct Index<const N: usize> {
    tree: BoxTree<N>,
    /// By slot. The tree refuses those left from an earlier build.
    leaves: Vec<Option<Leaf>>,
    /// By slot.
    sightings: Vec<Sighting<N>>,
    boxes: List<(u32, Aabb<N>)>,
    /// How many more edits are cheaper than building anew.
    edits_left: usize,
    builds: usize,
}

#[derive(Default)]
pub(crate) struct MoverIndex<const N: usize> {
    pub simd: Simd,
    lazy: Lazy<Index<N>>,
}

impl<const N: usize> MoverIndex<N> {
    #[inline]
    pub fn is_built(&self) -> bool {
        self.lazy.is_built()
    }

    /// Outdates the tree, and returns how often it was built since the last call.
    pub fn begin_step(&mut self) -> usize {
        self.lazy.outdate().map_or(0, |index| mem::take(&mut index.builds))
    }

    pub(super) fn outdate(&mut self) {
        self.lazy.outdate();
    }

    /// Follows a change to a collider, which is `None` unless it is among the movers.
    #[inline]
    pub(super) fn edit(&mut self, slot: u32, sight: impl FnOnce() -> Option<(Sighting<N>, Aabb<N>)>) {
        let Some(index) = self.lazy.built_mut() else { return };
        if index.edits_left == 0 {
            return self.outdate();
        }
        index.edits_left -= 1;
        if let Some(&Some(leaf)) = index.leaves.get(slot as usize) {
            // It is refused if the collider was not moving at the last build.
            index.tree.remove(leaf).ok();
        }
        if let Some((sighting, bounds)) = sight() {
            index.note(sighting);
            index.leaves[slot as usize] =
                Some(index.tree.insert(slot, bounds).expect("a world's boxes are valid"));
        }
    }
}

impl<const N: usize> Index<N> {
    #[inline]
    fn note(&mut self, sighting: Sighting<N>) {
        let slot: usize = sighting.probe.slot() as usize;
        if slot >= self.sightings.len() {
            self.sightings.resize(slot + 1, sighting);
            self.leaves.resize(slot + 1, None);
        }
        self.sightings[slot] = sighting;
    }
}

/// Where a moving row is now. Its own probe and box are as of some time in the last step.
#[inline]
pub(super) fn sight<const N: usize, D: Dimension<N>>(
    bodies: &Bodies<N, D>,
    colliders: &Colliders<N, D>,
    row: usize,
) -> (Sighting<N>, Aabb<N>) {
    let (mut probe, body): (Probe<N>, u32) = (colliders.probes[row], colliders.owners[row]);
    let bounds: Aabb<N> = if probe.has(Probe::<N>::PLAIN) {
        let (course, lane) = bodies.course(bodies.pool.row(body));
        probe.center = course.position.get(lane);
        Aabb::around(probe.center, [probe.radius; N])
    } else {
        colliders.parts[row].place(bodies.pose(body), &mut probe, Some(&mut D::Frame::default()))
    };
    (Sighting { probe, filter: colliders.memberships[row].filter, body }, bounds)
}

impl<const N: usize, D: Dimension<N>> State<N, D> {
    /// The colliders that move.
    pub fn moving_lookup(&self) -> Lookup<'_, N> {
        let Index { tree, sightings, .. } = self.movers.lazy.get_or_rebuild(|index| self.index_movers(index));
        Lookup { tree, sightings }
    }

    /// Those that are static or asleep.
    pub fn resting_lookup(&self) -> Lookup<'_, N> {
        Lookup { tree: &self.colliders.tree, sightings: &[] }
    }

    #[inline]
    pub fn sighting(&self, lookup: Lookup<'_, N>, slot: u32) -> Sighting<N> {
        lookup.sightings.get(slot as usize).copied().unwrap_or_else(|| {
            let (colliders, row): (&Colliders<N, D>, usize) =
                (&self.colliders, self.colliders.pool.row(slot));
            Sighting {
                probe: colliders.probes[row],
                filter: colliders.memberships[row].filter,
                body: colliders.owners[row],
            }
        })
    }

    fn index_movers(&self, index: &mut Index<N>) {
        let Self { bodies, colliders, movers, .. } = self;
        index.boxes.clear();
        for row in colliders.zones.rows(Zone::Moving) {
            let (sighting, bounds) = sight(bodies, colliders, row);
            index.note(sighting);
            index.boxes.push((sighting.probe.slot(), bounds));
        }
        let Index { tree, leaves, boxes, edits_left, builds, .. } = index;
        boxes.settle();
        tree.set_simd(movers.simd);
        for (leaf, &(slot, _)) in tree.refill(boxes).expect("a world's boxes are valid").zip(boxes.iter()) {
            leaves[slot as usize] = Some(leaf);
        }
        (*edits_left, *builds) = (boxes.len() / LEAVES_PER_EDIT + 64, *builds + 1);
    }
}
