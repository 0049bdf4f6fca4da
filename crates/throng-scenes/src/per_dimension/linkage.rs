//! The groups of dynamic bodies that joints hold together.

use std::collections::HashSet;

use glam::Vec3;
use throng::{BodyId, BodyKind, Error, JointKind};

use super::engine::World;
use crate::{Bounds, vector::to_vec3};

pub struct Linkage {
    pub bodies: Vec<BodyId>,
    /// The box round the points at which the linkage is joined to bodies that are not dynamic.
    pivots: Bounds,
}

impl Linkage {
    /// The linkage of a dynamic body.
    pub fn of(world: &World, body: BodyId) -> Result<Self, Error> {
        let mut linkage = Self { bodies: vec![body], pivots: Bounds::EMPTY };
        let mut found = HashSet::from([body]);
        let mut visited = 0;
        while let Some(&body) = linkage.bodies.get(visited) {
            visited += 1;
            let holds = |&joint: &_| world.joint_kind(joint) != Ok(JointKind::Ignore);
            for joint in world.joints_of(body)?.filter(holds) {
                for (end, anchor) in world.joint_bodies(joint)?.into_iter().zip(world.joint_anchors(joint)?) {
                    if world.body_kind(end)? != BodyKind::Dynamic {
                        linkage.pivots = linkage.pivots.union(Bounds::point(to_vec3(anchor)));
                    } else if found.insert(end) {
                        linkage.bodies.push(end);
                    }
                }
            }
        }
        Ok(linkage)
    }

    pub fn mass(&self, world: &World) -> Result<f32, Error> {
        self.bodies.iter().map(|&body| world.mass(body)).sum()
    }
}

/// The box through which the linkages that hang from something may swing, if gravity is along -y. A body can
/// come to hang straight down, and can rise again on the far side.
pub fn swing_bounds(world: &World) -> Result<Bounds, Error> {
    let mut bounds = Bounds::EMPTY;
    let mut found = HashSet::new();
    for joint in world.joints() {
        for body in world.joint_bodies(joint)? {
            if world.body_kind(body)? != BodyKind::Dynamic || found.contains(&body) {
                continue;
            }
            let Linkage { bodies, pivots } = Linkage::of(world, body)?;
            found.extend(bodies.iter().copied());
            let Some(pivots) = pivots.non_empty() else { continue };
            for body in bodies {
                let position = to_vec3(world.position(body)?);
                let pivot = position.clamp(pivots.min, pivots.max);
                let arm = position - pivot;
                for reach in [Vec3::NEG_Y * arm.length(), Vec3::new(-arm.x, arm.y, -arm.z)] {
                    bounds = bounds.union(Bounds::point(pivot + reach));
                }
            }
        }
    }
    Ok(bounds)
}
