//! Bringing a scene of an older version up to the newest. Each dimension compiles this file.

use super::{Body, Description};
use crate::scene::VERSION;

/// Converts `scene` to the newest version, so that it builds the same world as it did in the release that
/// wrote it.
pub fn migrated(mut scene: Description) -> Description {
    if scene.version == 1 {
        scene.bodies.iter_mut().for_each(keep_mass_of_triggers);
    }
    Description { version: VERSION, ..scene }
}

/// In version 1, a trigger counts towards its body's mass just as a solid does.
fn keep_mass_of_triggers(body: &mut Body) {
    // Where every density is zero, version 1 spreads a given mass evenly over solids and triggers alike.
    let is_spread_evenly = body.mass.is_some()
        && body.colliders.iter().all(|collider| collider.density == Some(0.0))
        && body.colliders.windows(2).any(|two| two[0].trigger != two[1].trigger);
    for collider in &mut body.colliders {
        if is_spread_evenly || collider.trigger && collider.density.is_none() {
            collider.density = Some(1.0);
        }
    }
}
