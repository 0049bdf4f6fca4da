//! The choice of method.

/// How pairs are found. Every method finds the same ones, in 2D and 3D, among any valid boxes.
///
/// All but the first two are classic indexes, with parameters in a [`Tuning`](crate::Tuning) and
/// [cells](crate::PairFinder::for_each_cell) to draw. Those that are *kept* between calls know a box by its
/// place in the slice, and are quickest if it stays there. Only `Auto` and `Rtree` use threads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Method {
    /// The tuned method, which adapts to the boxes on every call.
    #[default]
    Auto,
    /// Every box against every other: too slow to use and too simple to be wrong.
    Brute,
    /// A quadtree, or in 3D an octree, rebuilt on each call. A box that straddles children stays in their
    /// parent. Its cells are the nodes that have boxes in or below them.
    Quadtree,
    /// A full quadtree or octree whose nodes overlap, and which is kept: only a box that has left its node
    /// is placed again. Its cells are the nodes that have boxes in them, without their margins.
    Loose,
    /// Sweep and prune along the best axis, in an order that is kept. Its cells are the boxes' intervals,
    /// laid along the lowest edge of their bounds.
    Sweep,
    /// A dense grid over the boxes, rebuilt on each call, with coarser ones for larger boxes. Its cells are
    /// those in which a box has its lowest corner.
    Grid,
    /// As `Grid`, but hashed, so that empty space costs nothing.
    Hash,
    /// A kept binary tree of padded boxes, which each box queries once. Its cells are its nodes.
    Bvh,
    /// As `Bvh`, but it keeps its pairs too, and queries only for boxes that have left their padding.
    CachedBvh,
    /// A kept tree with eight children a node, tested against itself. While few boxes change, it keeps the
    /// pairs of the others. Its cells are its nodes.
    Rtree,
}

impl Method {
    /// [`Method::Quadtree`], by its name in 3D.
    #[expect(non_upper_case_globals, reason = "it reads as one more variant")]
    pub const Octree: Self = Self::Quadtree;

    /// Every method. Later versions may have more.
    pub const ALL: &[Self] = &[
        Self::Auto,
        Self::Brute,
        Self::Quadtree,
        Self::Loose,
        Self::Sweep,
        Self::Grid,
        Self::Hash,
        Self::Bvh,
        Self::CachedBvh,
        Self::Rtree,
    ];

    /// What the `throng` command calls it, such as `cached-bvh`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Brute => "brute",
            Self::Quadtree => "quadtree",
            Self::Loose => "loose",
            Self::Sweep => "sweep",
            Self::Grid => "grid",
            Self::Hash => "hash",
            Self::Bvh => "bvh",
            Self::CachedBvh => "cached-bvh",
            Self::Rtree => "rtree",
        }
    }

    /// The method of that [`name`](Self::name), or of `octree`.
    pub fn named(name: &str) -> Option<Self> {
        let listed: Option<Self> = Self::ALL.iter().copied().find(|method| method.name() == name);
        listed.or((name == "octree").then_some(Self::Octree))
    }
}
