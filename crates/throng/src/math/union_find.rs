//! Union-find, for islands. A forest is a slice of parents, in which each root is the lowest item of its
//! tree.

/// Finds the root of an item's tree, and halves the path to it on the way.
#[inline]
pub(crate) fn find_root(parents: &mut [u32], mut item: usize) -> usize {
    while parents[item] as usize != item {
        parents[item] = parents[parents[item] as usize];
        item = parents[item] as usize;
    }
    item
}

/// Joins the trees of two items.
#[inline]
pub(crate) fn unite(parents: &mut [u32], a: usize, b: usize) {
    let a = find_root(parents, a);
    let b = find_root(parents, b);
    parents[a.max(b)] = a.min(b) as u32;
}
