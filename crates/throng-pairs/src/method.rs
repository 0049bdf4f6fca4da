//! The choice of search method.

/// Declares [`Method`] and its names. The variants under `classic` need the `classic-indexes` feature.
macro_rules! methods {
    (
        always { $($(#[$meta:meta])* $method:ident = $name:literal,)* }
        classic { $($(#[$classic_meta:meta])* $classic:ident = $classic_name:literal,)* }
    ) => {
        /// How pairs are found. Every method finds the same pairs, in 2D and 3D, among any valid boxes.
        ///
        /// All methods but `Auto` and `Brute` are classic indexes, which need the `classic-indexes` feature.
        /// They take their parameters from a [`Tuning`](crate::Tuning), and have
        /// [cells](crate::PairFinder::for_each_cell) that you can draw. An index that is *kept* between calls
        /// identifies a box by its position in the slice, and is fastest if each box keeps its position.
        /// Only `Auto` and `Rtree` use threads.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Method {
            $($(#[$meta])* $method,)*
            $(#[cfg(feature = "classic-indexes")] $(#[$classic_meta])* $classic,)*
        }

        impl Method {
            /// Every method that is compiled in. Later versions may have more.
            pub const ALL: &[Self] = &[
                $(Self::$method,)*
                $(#[cfg(feature = "classic-indexes")] Self::$classic,)*
            ];

            /// The method's name in the `throng` command, such as `cached-bvh`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$method => $name,)*
                    $(#[cfg(feature = "classic-indexes")] Self::$classic => $classic_name,)*
                }
            }
        }
    };
}

methods! {
    always {
        /// The default method, which adapts to the boxes on every call and has no parameters.
        #[default]
        Auto = "auto",
        /// Brute force, which tests every box against every other. It is a reference for testing, and too
        /// slow for other uses.
        Brute = "brute",
    }
    classic {
        /// A quadtree, or in 3D an octree, rebuilt on each call. A box that straddles several children stays
        /// in their parent. Its cells are the nodes that have boxes in or below them.
        Quadtree = "quadtree",
        /// A loose quadtree or octree: a full tree whose nodes overlap. It is kept, and only a box that has
        /// left its node is placed again. Its cells are the nodes that hold boxes, without their margins.
        Loose = "loose",
        /// Sweep and prune along the best axis. The sorted order is kept. Its cells are the boxes' intervals
        /// on that axis, laid along the lowest edge of the bounds of all the boxes.
        Sweep = "sweep",
        /// A dense uniform grid, rebuilt on each call, with coarser grids for larger boxes. Its cells are the
        /// grid cells that contain the lowest corner of a box.
        Grid = "grid",
        /// A spatial hash. It works as `Grid` does, but empty space costs nothing.
        Hash = "hash",
        /// A dynamic bounding volume hierarchy: a kept binary tree of padded boxes, which each box queries
        /// once. Its cells are its nodes.
        Bvh = "bvh",
        /// As `Bvh`, but it keeps its pairs too, and queries only for boxes that have left their padding.
        CachedBvh = "cached-bvh",
        /// A kept R-tree with eight children a node, which is tested against itself. While few boxes change,
        /// it keeps the pairs among the unchanged boxes. Its cells are its nodes.
        Rtree = "rtree",
    }
}

impl Method {
    /// [`Method::Quadtree`], by its name in 3D.
    #[cfg(feature = "classic-indexes")]
    #[expect(non_upper_case_globals, reason = "it reads as one more variant")]
    pub const Octree: Self = Self::Quadtree;

    /// Looks up a method of [`Method::ALL`] by its [`name`](Self::name). `octree` is another name for
    /// `quadtree`.
    pub fn named(name: &str) -> Option<Self> {
        let name = if name == "octree" { "quadtree" } else { name };
        Self::ALL.iter().copied().find(|method| method.name() == name)
    }
}
