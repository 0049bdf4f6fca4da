//! Debug drawing: the world as circles and lines, for any renderer.

use super::{Figure, Hull, World, trace};
use crate::{
    base::ColliderId,
    geometry::Convex,
    math,
    state::{BodyKind, LocalShape, Roles, SolverSet, pair_key},
};

/// The length at which a contact's normal is drawn, in metres.
const NORMAL_LENGTH: f32 = 0.2;

/// Something to draw, in the world's coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stroke {
    /// The circle or line.
    pub figure: Figure,
    /// What the stroke shows, from which to choose a colour.
    pub subject: Subject,
    /// The collider that the stroke belongs to, which for a contact is the first. Later versions may draw
    /// things that have none.
    pub collider: Option<ColliderId>,
}

/// What a [`Stroke`] shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Subject {
    /// A solid on a body of this kind that is awake.
    Solid(BodyKind),
    /// A solid on a sleeping body.
    Sleeping,
    /// A trigger.
    Trigger,
    /// A collider's bounding box.
    Bounds,
    /// A contact's normal, from its point.
    Contact,
}

/// # Debug drawing
impl World {
    /// Outlines every enabled collider. A ball has a spoke in 2D and three circles in 3D, so that its
    /// rotation shows.
    pub fn draw_colliders(&self, mut draw: impl FnMut(Stroke)) {
        self.for_each_hull(|row, collider, hull| {
            let body = &self.state.bodies.pool[self.state.colliders.owners[row]];
            let subject = match self.state.colliders.pair_filters[row].filter.roles {
                roles if roles.has(Roles::TRIGGER) => Subject::Trigger,
                _ if body.asleep => Subject::Sleeping,
                _ => Subject::Solid(body.kind),
            };
            trace(&hull, |figure| draw(Stroke { figure, subject, collider: Some(collider) }));
        });
    }

    /// Outlines the bounding box of every enabled collider.
    pub fn draw_bounds(&self, mut draw: impl FnMut(Stroke)) {
        self.for_each_hull(|_, collider, hull| {
            trace(&Hull::of_box(hull.bounds()), |figure| {
                draw(Stroke { figure, subject: Subject::Bounds, collider: Some(collider) })
            });
        });
    }

    /// Draws the normal of each pair of solids that touched in the last step.
    pub fn draw_contacts(&self, mut draw: impl FnMut(Stroke)) {
        let awake = &self.state.contacts;
        let asleep = &self.state.sleepers;
        for contact in awake.entered().chain(awake.stayed()).chain(asleep.contacts()) {
            let to =
                math::add(contact.point, math::scale(contact.normal, NORMAL_LENGTH * self.length_unit()));
            let collider = ColliderId(self.state.colliders.pool.handle(pair_key::slots(contact.key)[0]));
            draw(Stroke {
                figure: Figure::Line { from: contact.point, to },
                subject: Subject::Contact,
                collider: Some(collider),
            });
        }
    }

    fn for_each_hull(&self, mut visit: impl FnMut(usize, ColliderId, Hull<'_>)) {
        let colliders = &self.state.colliders;
        for row in 0..colliders.sets.rows(SolverSet::Disabled).start {
            let LocalShape { shape, offset } = &colliders.shapes[row];
            let hull = Hull::new(shape, self.state.bodies.pose(colliders.owners[row]).then(*offset));
            visit(row, ColliderId(colliders.pool.handle(colliders.proxies[row].slot())), hull);
        }
    }
}
