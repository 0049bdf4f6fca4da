//! [Throng](throng), the physics engine for crowds, as a Bevy plugin.
//!
//! Import all of [`d2`] or all of [`d3`], and add its `PhysicsPlugins`. The two modules have the same names,
//! except for the shapes, and one app can use both. The crate's `README.md` and `GUIDE.md` are the manual.
//!
//! | Feature | Adds |
//! |---|---|
//! | `d2`, `d3` (default) | the modules of those names |
//! | `debug-plugin` (default) | `PhysicsDebugPlugin`, which draws with gizmos |
//! | `mesh` (default) | colliders from meshes and scenes, and `ParticleMesh` |
//! | `decomposition` | concave 3D meshes as sets of hulls |
//! | `snapshot-bytes` | the engine's snapshots as bytes |

#[cfg(not(any(feature = "d2", feature = "d3")))]
compile_error!("bevy_throng needs its feature `d2`, its feature `d3`, or both");

mod changes;
mod frame;
mod report;
mod threads;
mod user_data;

// Each of these two modules compiles `api/` for its own dimension.
#[cfg(feature = "d2")]
pub mod d2;
#[cfg(feature = "d3")]
pub mod d3;

#[cfg(feature = "mesh")]
mod mesh_data;

#[cfg(feature = "mesh")]
pub use mesh_data::MeshError;
pub use throng;
pub use user_data::entity_of;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../GUIDE.md")]
struct Guide;
