//! Runs the Rust examples in the repository's pages. A published crate cannot, as the pages are outside its package.

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/guide.md")]
struct Guide;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/indexes.md")]
struct Indexes;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/particles.md")]
struct Particles;
