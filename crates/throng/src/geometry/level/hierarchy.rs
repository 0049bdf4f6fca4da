//! A bounding volume hierarchy that is built once, over items that never change.
//!
//! The items are ordered by splitting them again and again at the median of their longest axis. Each node is
//! then eight consecutive items or nodes, so the tree needs no pointers.

use std::array;

use throng_exec::{LANES, greater, lesser, prefetch};
use throng_pairs::Aabb;

use super::probe::{Boxes, Probe};

pub(super) struct Hierarchy<const N: usize> {
    /// The items' numbers, in the order of the leaves.
    pub items: Box<[u32]>,
    /// The nodes of each height, from the lowest. The last height has only the root.
    nodes: Vec<Box<[Boxes<N>]>>,
    pub bounds: Aabb<N>,
}

/// An item's number, and twice the centre of its box.
type Item<const N: usize> = (u32, [f32; N]);

impl<const N: usize> Hierarchy<N> {
    /// Returns `None` if there are no `items`.
    pub fn new(items: impl Iterator<Item = u32>, bounds_of: impl Fn(u32) -> Aabb<N>) -> Option<Self> {
        let center = |Aabb { min, max }: Aabb<N>| array::from_fn(|axis| min[axis] + max[axis] + 0.0);
        let mut sorted: Vec<Item<N>> = items.map(|item| (item, center(bounds_of(item)))).collect();
        let subtree_len = LANES.pow(sorted.len().checked_ilog(LANES)?);
        sort(&mut sorted, subtree_len);
        let items: Box<[u32]> = sorted.iter().map(|item| item.0).collect();
        drop(sorted);

        let mut nodes = vec![pack(&items, |&item| bounds_of(item))];
        while let [.., highest] = &nodes[..]
            && highest.len() > 1
        {
            nodes.push(pack(highest, Boxes::union));
        }
        Some(Self { bounds: nodes[nodes.len() - 1][0].union(), items, nodes })
    }

    /// Visits the place in [`Hierarchy::items`] of each whose box the `probe` reaches. `visit` returns the
    /// range from then on.
    /// `foresee` is told the first place of each leaf that is about to be searched.
    pub fn search(
        &self,
        probe: &Probe<N>,
        mut range: f32,
        foresee: impl Fn(usize),
        mut visit: impl FnMut(usize) -> f32,
    ) {
        self.descend(probe, [self.nodes.len() - 1, 0], &mut range, &foresee, &mut visit);
    }

    fn descend(
        &self,
        probe: &Probe<N>,
        [height, node]: [usize; 2],
        range: &mut f32,
        foresee: &impl Fn(usize),
        visit: &mut impl FnMut(usize) -> f32,
    ) {
        let (boxes, first) = (&self.nodes[height][node], LANES * node);
        if height == 0 {
            return probe.visit(
                boxes,
                range,
                |_| (),
                |lane, range| *range = lesser(visit(first + lane), *range),
            );
        }
        let fetch = |lane: usize| {
            self.nodes[height - 1][first + lane].prefetch();
            if height == 1 {
                prefetch(&self.items, LANES * (first + lane));
                foresee(LANES * (first + lane));
            }
        };
        probe.visit(boxes, range, fetch, |lane, range| {
            self.descend(probe, [height - 1, first + lane], range, foresee, visit)
        });
    }
}

fn pack<T, const N: usize>(children: &[T], bounds_of: impl Fn(&T) -> Aabb<N>) -> Box<[Boxes<N>]> {
    let node = |children: &[T]| {
        let mut boxes = Boxes::EMPTY;
        children.iter().enumerate().for_each(|(lane, child)| boxes.set(lane, bounds_of(child)));
        boxes
    };
    children.chunks(LANES).map(node).collect()
}

/// Orders the `items` so that each run of `subtree_len`, and so on down, is compact. Ties go by number, so
/// the order does not depend on how the standard library selects.
fn sort<const N: usize>(items: &mut [Item<N>], mut subtree_len: usize) {
    if items.len() <= LANES {
        return items.sort_unstable_by_key(|item| item.0);
    }
    while subtree_len >= items.len() {
        subtree_len /= LANES;
    }
    let (mut min, mut max) = ([f32::MAX; N], [f32::MIN; N]);
    for (_, center) in &*items {
        min = array::from_fn(|axis| lesser(center[axis], min[axis]));
        max = array::from_fn(|axis| greater(center[axis], max[axis]));
    }
    let longest =
        (1..N).fold(0, |best, axis| if max[axis] - min[axis] > max[best] - min[best] { axis } else { best });
    let middle = items.len().div_ceil(subtree_len) / 2 * subtree_len;
    items.select_nth_unstable_by_key(middle, |&(item, center)| {
        // The distance from the least centre is not negative, so its bits sort as its value does.
        u64::from((center[longest] - min[longest]).to_bits()) << 32 | u64::from(item)
    });
    let (low, high) = items.split_at_mut(middle);
    sort(low, subtree_len);
    sort(high, subtree_len);
}
