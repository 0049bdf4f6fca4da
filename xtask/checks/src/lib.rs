//! Runs the Rust examples in the repository's Markdown pages as doc tests. A published crate cannot do that,
//! because the pages are outside its package.

/// Declares an empty module for each page, with the page as its documentation.
macro_rules! pages {
    ($($name:ident: $path:literal,)*) => {
        $(
            #[cfg(doctest)]
            #[doc = include_str!(concat!("../../../", $path))]
            mod $name {}
        )*

        /// The pages whose examples are run, as paths from the root of the repository.
        pub const TESTED_PAGES: &[&str] = &[$($path),*];
    };
}

pages! {
    readme: "README.md",
    indexes: "docs/indexes.md",
    guide: "docs/guide/README.md",
    getting_started: "docs/guide/getting-started.md",
    bodies: "docs/guide/bodies.md",
    colliders: "docs/guide/colliders.md",
    forces: "docs/guide/forces.md",
    collision_filtering: "docs/guide/collision-filtering.md",
    triggers: "docs/guide/triggers.md",
    collision_events: "docs/guide/collision-events.md",
    joints: "docs/guide/joints.md",
    levels: "docs/guide/levels.md",
    characters: "docs/guide/characters.md",
    fast_bodies: "docs/guide/fast-bodies.md",
    queries: "docs/guide/queries.md",
    sleep: "docs/guide/sleep.md",
    bulk_and_threads: "docs/guide/bulk-and-threads.md",
    drawing: "docs/guide/drawing.md",
    determinism: "docs/guide/determinism.md",
    networking: "docs/guide/networking.md",
    saving: "docs/guide/saving.md",
    three_dimensions: "docs/guide/3d.md",
    particles: "docs/guide/particles.md",
    water: "docs/guide/water.md",
    common_mistakes: "docs/guide/common-mistakes.md",
    limits: "docs/guide/limits.md",
}
