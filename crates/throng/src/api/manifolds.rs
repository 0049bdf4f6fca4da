//! One body's contacts, with their points.

use throng_exec::ieee;

use super::{Collision, N, World};
use crate::{
    base::{BodyId, Error},
    math::{self, vector64::to_f32},
    query::{MAX_POINTS, PointFinder, for_each_contact, merge_alike},
};

/// Where two solids touch along one normal. Two convex solids have one manifold. A solid that lies in a
/// corner of a level has one for each side.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Manifold {
    /// The two solids, with the body that was asked about as the first, and this manifold's own normal, point
    /// and impulse.
    pub collision: Collision,
    points: [ManifoldPoint; MAX_POINTS],
    count: usize,
}

/// A corner of a [`Manifold`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ManifoldPoint {
    /// The point midway between the two solids, in the world.
    pub point: [f32; N],
    /// How far apart they are there. It is negative where they overlap.
    pub separation: f32,
}

impl Manifold {
    /// The corners of the contact, as the solids now lie: one or two in 2D, and up to four in 3D.
    pub fn points(&self) -> &[ManifoldPoint] {
        &self.points[..self.count]
    }
}

/// # One body's contacts
impl World {
    /// Clears a vector, and fills it with the manifolds in which a body touched other solids in the last
    /// step, or sleeps against them. They are in order of the body's colliders, and then of the others'
    /// [indexes](crate::ColliderId::index). Solids that have been removed since are left out.
    ///
    /// The time follows the number of the body's own contacts. The first call after a step also passes over
    /// all that are awake, at a few nanoseconds each.
    pub fn contacts_of(&self, body: BodyId, manifolds: &mut Vec<Manifold>) -> Result<(), Error> {
        ieee(|| {
            let colliders = &self.state.colliders;
            let owner = self.body_record(body)?;
            let (mut finder, mut contacts) = (PointFinder::default(), Vec::new());
            manifolds.clear();
            for collider in colliders.of(owner) {
                for_each_contact(&self.state, collider, |contact| contacts.push(*contact));
                contacts
                    .retain(|contact| contact.key.slots().iter().all(|&slot| colliders.pool.is_live(slot)));
                contacts.sort_unstable_by_key(|contact| contact.key);
                merge_alike(&mut contacts);
                for contact in contacts.drain(..) {
                    let corners = finder.points_of(&self.state, &contact);
                    let points = std::array::from_fn(|index| {
                        let (point, separation) = corners[index.min(corners.len() - 1)];
                        ManifoldPoint { point: to_f32(point), separation: math::saturate(separation) }
                    });
                    let collision = self.collision(&contact).seen_from(body).expect("it is this body's");
                    manifolds.push(Manifold { collision, points, count: corners.len() });
                }
            }
            Ok(())
        })
    }
}
