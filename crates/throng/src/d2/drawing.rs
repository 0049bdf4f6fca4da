//! The world as circles and lines, for any renderer.

use super::World;
use crate::{
    BodyKind, ColliderId, math,
    plane::hull::{self, Hull, Point, narrow, toward},
    state::{BodyRecord, Part, Roles, Zone, overlaps},
};

/// The length at which a contact's normal is drawn, in metres.
const NORMAL_LENGTH: f32 = 0.2;

/// Something to draw, in the world's coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stroke {
    /// Its geometry.
    pub figure: Figure,
    /// What it shows, to choose a colour by.
    pub subject: Subject,
    /// The collider that it belongs to: for a contact, the first.
    pub collider: ColliderId,
}

/// All that a renderer has to be able to draw. There will be no more kinds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Figure {
    /// The outline of a circle.
    Circle {
        /// Its centre.
        center: [f32; 2],
        /// Its radius.
        radius: f32,
    },
    /// A straight line.
    Line {
        /// One end.
        from: [f32; 2],
        /// The other.
        to: [f32; 2],
    },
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
    /// Outlines every enabled collider. A ball has a spoke, to show it turn.
    pub fn draw_colliders(&self, mut draw: impl FnMut(Stroke)) {
        self.for_each_hull(|row, collider, hull| {
            let body: &BodyRecord = &self.state.bodies.pool[self.state.colliders.owners[row]];
            let subject: Subject = match self.state.colliders.memberships[row].filter.roles {
                roles if roles.has(Roles::TRIGGER) => Subject::Trigger,
                _ if body.asleep => Subject::Sleeping,
                _ => Subject::Solid(body.kind),
            };
            let is_segment: bool = hull.vertices().len() == 2 && hull.radius == 0.0;
            for [from, to] in hull.edges().skip(is_segment.into()) {
                if hull.radius > 0.0 {
                    draw(Stroke {
                        figure: Figure::Circle { center: narrow(to), radius: hull.radius as f32 },
                        subject,
                        collider,
                    });
                }
                let ends: [Point; 2] = match hull::direction(hull::between(from, to)) {
                    Some([x, y]) => [from, to].map(|end| toward(end, [y, -x], hull.radius)),
                    None => [to, toward(to, hull.turn, hull.radius)],
                };
                let [from, to]: [[f32; 2]; 2] = ends.map(narrow);
                draw(Stroke { figure: Figure::Line { from, to }, subject, collider });
            }
        });
    }

    /// Outlines the bounding box of every enabled collider.
    pub fn draw_bounds(&self, mut draw: impl FnMut(Stroke)) {
        self.for_each_hull(|_, collider, hull| {
            for [from, to] in Hull::of_box(hull.bounds()).edges().map(|edge| edge.map(narrow)) {
                draw(Stroke { figure: Figure::Line { from, to }, subject: Subject::Bounds, collider });
            }
        });
    }

    /// Draws the normal of each pair of solids that touched in the last step.
    pub fn draw_contacts(&self, mut draw: impl FnMut(Stroke)) {
        let (awake, asleep) = (&self.state.contacts, &self.state.sleepers);
        for contact in awake.entered().chain(awake.stayed()).chain(asleep.contacts()) {
            let to: [f32; 2] =
                math::add(contact.point, math::scale(contact.normal, NORMAL_LENGTH * self.length_unit()));
            let collider = ColliderId(self.state.colliders.pool.handle(overlaps::slots(contact.key)[0]));
            draw(Stroke {
                figure: Figure::Line { from: contact.point, to },
                subject: Subject::Contact,
                collider,
            });
        }
    }

    fn for_each_hull(&self, mut visit: impl FnMut(usize, ColliderId, Hull<'_>)) {
        let colliders = &self.state.colliders;
        for row in 0..colliders.zones.rows(Zone::Disabled).start {
            let Part { shape, offset } = &colliders.parts[row];
            let hull: Hull<'_> =
                Hull::new(shape, self.state.bodies.pose(colliders.owners[row]).then(*offset));
            visit(row, ColliderId(colliders.pool.handle(colliders.probes[row].slot())), hull);
        }
    }
}
