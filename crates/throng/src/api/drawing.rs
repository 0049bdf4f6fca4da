//! Debug drawing: the world as circles and lines, for any renderer.

use super::{Figure, Hull, N, World, trace};
use crate::{
    base::{ColliderId, JointId, ParticleId},
    geometry::{Convex, Piece, Placed},
    math::{self, vector64::to_f64},
    state::{BodyKind, JointKind, JointRecord, LocalShape, NONE, Roles, SolverSet, State},
};

/// The length at which a contact's normal is drawn, in metres.
const NORMAL_LENGTH: f32 = 0.2;

/// Half the width of the cross at a joint's anchor, in metres.
const CROSS_RADIUS: f32 = 0.04;

/// Something to draw, in the world's coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stroke {
    /// The circle or line.
    pub figure: Figure,
    /// What the stroke shows, from which to choose a colour.
    pub subject: Subject,
    /// The collider that the stroke belongs to, which for a contact is the first. Those of joints and
    /// particles have none.
    pub collider: Option<ColliderId>,
    /// The joint that the stroke belongs to, if any.
    pub joint: Option<JointId>,
    /// The particle that the stroke belongs to, if any.
    pub particle: Option<ParticleId>,
}

/// What a [`Stroke`] shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Subject {
    /// A solid on a body of this kind that is awake.
    Solid(BodyKind),
    /// A solid on a sleeping body, or a sleeping particle.
    Sleeping,
    /// A trigger.
    Trigger,
    /// A collider's bounding box.
    Bounds,
    /// A contact's normal, from its point.
    Contact,
    /// A joint.
    Joint,
    /// A particle that is awake, and not water.
    Particle,
    /// A particle of water that is awake.
    Water,
}

/// # Debug drawing
impl World {
    /// Outlines every enabled collider. A ball has a spoke in 2D and three circles in 3D, so that its
    /// rotation shows. A tile map shows the cells at its surface.
    pub fn draw_colliders(&self, mut draw: impl FnMut(Stroke)) {
        self.for_each_hull(|row, collider, hull| {
            let body = &self.state.bodies.pool[self.state.colliders.owners[row]];
            let subject = match self.state.colliders.pair_filters[row].filter.roles {
                roles if roles.has(Roles::TRIGGER) => Subject::Trigger,
                _ if body.asleep => Subject::Sleeping,
                _ => Subject::Solid(body.kind),
            };
            let mut outline = |hull: &Hull<'_>| {
                trace(hull, |figure| {
                    draw(Stroke { figure, subject, collider: Some(collider), joint: None, particle: None })
                });
            };
            let LocalShape { shape, offset } = &self.state.colliders.shapes[row];
            match Placed::new(shape, self.state.bodies.pose(self.state.colliders.owners[row]).then(*offset)) {
                Placed::Convex(_) => outline(&hull),
                Placed::Level(level) => level.for_each_piece(|piece| match (piece, level.level.as_tiles()) {
                    (Piece::Cell { cell, .. }, Some(tiles)) if tiles.is_enclosed(cell) => {}
                    _ => outline(&level.hull(&piece)),
                }),
            }
        });
    }

    /// Outlines every particle, with a circle in 2D and three in 3D.
    pub fn draw_particles(&self, mut draw: impl FnMut(Stroke)) {
        let particles = &self.state.particles;
        for (row, &slot) in particles.slots.iter().enumerate() {
            let awake = if particles.is_water(row) { Subject::Water } else { Subject::Particle };
            let subject = if particles.is_asleep(slot) { Subject::Sleeping } else { awake };
            let particle = Some(ParticleId(particles.pool.handle(slot)));
            let ball = Hull::ball(to_f64(particles.positions()[row]), particles.radii.get(row).into());
            trace(&ball, |figure| {
                // A particle does not rotate, so it needs no spoke.
                if matches!(figure, Figure::Circle { .. }) {
                    draw(Stroke { figure, subject, collider: None, joint: None, particle });
                }
            });
        }
    }

    /// Outlines the bounding box of every enabled collider.
    pub fn draw_bounds(&self, mut draw: impl FnMut(Stroke)) {
        self.for_each_hull(|_, collider, hull| {
            trace(&Hull::of_box(hull.bounds()), |figure| {
                draw(Stroke {
                    figure,
                    subject: Subject::Bounds,
                    collider: Some(collider),
                    joint: None,
                    particle: None,
                })
            });
        });
    }

    /// Draws each normal of each pair of solids that touched in the last step.
    pub fn draw_contacts(&self, mut draw: impl FnMut(Stroke)) {
        let awake = &self.state.contacts;
        let asleep = &self.state.sleepers;
        for contact in awake
            .now()
            .iter()
            .filter(|contact| contact.touches() && !contact.history.is_asleep())
            .chain(asleep.contacts())
        {
            let from = contact.finite_point();
            let to = math::add(from, math::scale(contact.normal, NORMAL_LENGTH * self.length_unit()));
            let collider = ColliderId(self.state.colliders.pool.handle(contact.key.slots()[0]));
            draw(Stroke {
                figure: Figure::Line { from, to },
                subject: Subject::Contact,
                collider: Some(collider),
                joint: None,
                particle: None,
            });
        }
    }

    /// Draws each joint that holds something: a line from each dynamic body's centre of mass to its anchor,
    /// one between the anchors if they are apart, and a small cross at B's.
    pub fn draw_joints(&self, mut draw: impl FnMut(Stroke)) {
        let State { bodies, joints, .. } = &self.state;
        let is_drawn =
            |record: &JointRecord| record.kind != JointKind::Ignore && !record.is_translation_lock();
        for setup in joints.setups.iter().filter(|setup| is_drawn(&joints.pool[setup.slot])) {
            let joint = Some(self.joint_id(setup.slot));
            let mut line = |from: [f32; N], to: [f32; N]| {
                if from != to {
                    draw(Stroke {
                        figure: Figure::Line { from, to },
                        subject: Subject::Joint,
                        collider: None,
                        joint,
                        particle: None,
                    });
                }
            };
            let anchors = self.anchors_in_world(setup);
            for (body, anchor) in setup.bodies.into_iter().zip(anchors) {
                if body != NONE && bodies.pool[body].kind.has_mass() {
                    line(self.state.center_of_mass(body), anchor);
                }
            }
            line(anchors[0], anchors[1]);
            for axis in 0..N {
                let mut ends = [anchors[1]; 2];
                ends[0][axis] -= CROSS_RADIUS * self.length_unit();
                ends[1][axis] += CROSS_RADIUS * self.length_unit();
                line(ends[0], ends[1]);
            }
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
