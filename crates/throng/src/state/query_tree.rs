//! A tree of the moving colliders, for queries. The first query after a step builds it, and edits then keep
//! it up to date. A world that makes no query pays nothing for it.

use std::mem;

use throng_exec::{List, Simd, prefetch};
use throng_pairs::{Aabb, BoxTree, Leaf};

use super::{Bodies, ColliderProxy, Colliders, Filter, SolverSet, State, lazy::Lazy};
use crate::geometry::Geometry;

/// One edit of the tree costs about as much as building this many leaves.
const LEAVES_PER_EDIT: usize = 16;

/// What a query reads of a collider, in one record. Reading the same from the state takes five dependent
/// cache misses.
#[derive(Clone, Copy)]
pub(crate) struct QueryProxy<const N: usize> {
    /// The proxy at the body's present pose.
    pub proxy: ColliderProxy<N>,
    pub filter: Filter,
    pub body: u32,
}

/// A tree of collider slots, with their query proxies if it keeps any.
#[derive(Clone, Copy)]
pub(crate) struct QueryTree<'a, const N: usize> {
    pub tree: &'a BoxTree<N>,
    query_proxies: &'a [QueryProxy<N>],
}

impl<const N: usize> QueryTree<'_, N> {
    #[inline]
    pub fn prefetch(&self, slot: u32) {
        prefetch(self.query_proxies, slot as usize);
    }
}

#[derive(Default)]
struct Index<const N: usize> {
    tree: BoxTree<N>,
    /// The leaves by slot. Some are left from an earlier build, and the tree refuses those.
    leaves: Vec<Option<Leaf>>,
    /// Indexed by slot.
    query_proxies: Vec<QueryProxy<N>>,
    boxes: List<(u32, Aabb<N>)>,
    /// How many more edits the tree takes before building it anew would be cheaper.
    edits_left: usize,
    builds: usize,
}

#[derive(Default)]
pub(crate) struct LazyQueryTree<const N: usize> {
    pub simd: Simd,
    lazy: Lazy<Index<N>>,
}

impl<const N: usize> LazyQueryTree<N> {
    #[inline]
    pub fn is_built(&self) -> bool {
        self.lazy.is_built()
    }

    /// Outdates the tree, and returns how many times it was built since the last call.
    pub fn reset(&mut self) -> usize {
        self.lazy.outdate().map_or(0, |index| mem::take(&mut index.builds))
    }

    pub(super) fn outdate(&mut self) {
        self.lazy.outdate();
    }

    /// Follows a change to a collider. The closure returns its new proxy and box, or `None` if it is no
    /// longer moving.
    #[inline]
    pub(super) fn edit(
        &mut self,
        slot: u32,
        query_proxy_of: impl FnOnce() -> Option<(QueryProxy<N>, Aabb<N>)>,
    ) {
        let Some(index) = self.lazy.built_mut() else { return };
        if index.edits_left == 0 {
            return self.outdate();
        }
        index.edits_left -= 1;
        if let Some(&Some(leaf)) = index.leaves.get(slot as usize) {
            // The removal is refused, harmlessly, if the collider was not moving at the last build.
            index.tree.remove(leaf).ok();
        }
        if let Some((query_proxy, bounds)) = query_proxy_of() {
            index.note(query_proxy);
            index.leaves[slot as usize] =
                Some(index.tree.insert(slot, bounds).expect("a world's boxes are valid"));
        }
    }
}

impl<const N: usize> Index<N> {
    #[inline]
    fn note(&mut self, query_proxy: QueryProxy<N>) {
        let slot = query_proxy.proxy.slot() as usize;
        if slot >= self.query_proxies.len() {
            self.query_proxies.resize(slot + 1, query_proxy);
            self.leaves.resize(slot + 1, None);
        }
        self.query_proxies[slot] = query_proxy;
    }
}

/// Places a collider at its body's present pose, without changing the state. A moving collider's stored proxy
/// and box date from some time in the last step.
#[inline]
pub(super) fn query_proxy_of<const N: usize, D: Geometry<N>>(
    bodies: &Bodies<N, D>,
    colliders: &Colliders<N, D>,
    row: usize,
) -> (QueryProxy<N>, Aabb<N>) {
    let mut proxy = colliders.proxies[row];
    let body = colliders.owners[row];
    let bounds = colliders.shapes[row].place(bodies.view(body), &mut proxy, Some(&mut Default::default()));
    (QueryProxy { proxy, filter: colliders.pair_filters[row].filter, body }, bounds)
}

impl<const N: usize, D: Geometry<N>> State<N, D> {
    /// The tree of the moving colliders, which is built if it is outdated.
    pub fn moving_tree(&self) -> QueryTree<'_, N> {
        let Index { tree, query_proxies, .. } =
            self.query_tree.lazy.get_or_rebuild(|index| self.index_movers(index));
        QueryTree { tree, query_proxies }
    }

    /// The tree of the static and sleeping colliders.
    pub fn resting_tree(&self) -> QueryTree<'_, N> {
        QueryTree { tree: &self.colliders.tree, query_proxies: &[] }
    }

    #[inline]
    pub fn query_proxy(&self, tree: QueryTree<'_, N>, slot: u32) -> QueryProxy<N> {
        tree.query_proxies.get(slot as usize).copied().unwrap_or_else(|| {
            let colliders = &self.colliders;
            let row = self.colliders.pool.row(slot);
            QueryProxy {
                proxy: colliders.proxies[row],
                filter: colliders.pair_filters[row].filter,
                body: colliders.owners[row],
            }
        })
    }

    fn index_movers(&self, index: &mut Index<N>) {
        let Self { bodies, colliders, query_tree, .. } = self;
        index.boxes.clear();
        for row in colliders.sets.rows(SolverSet::Moving) {
            let (query_proxy, bounds) = query_proxy_of(bodies, colliders, row);
            index.note(query_proxy);
            index.boxes.push((query_proxy.proxy.slot(), bounds));
        }
        let Index { tree, leaves, boxes, edits_left, builds, .. } = index;
        boxes.fit_capacity();
        tree.set_simd(query_tree.simd);
        for (leaf, &(slot, _)) in tree.refill(boxes).expect("a world's boxes are valid").zip(boxes.iter()) {
            leaves[slot as usize] = Some(leaf);
        }
        *edits_left = boxes.len() / LEAVES_PER_EDIT + 64;
        *builds += 1;
    }
}
