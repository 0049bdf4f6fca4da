//! The queries from which a game can build a character of its own.

use throng_exec::ieee;

use super::{Dim, Hit, Hull, N, Orientation, Pose, QueryFilter, Shape, World, queries::posed};
use crate::{
    base::{Error, Participant, check},
    geometry::{CastHit, Convex, Part, Skin},
    math::{
        self, Dimension, dot,
        vector64::{self, length, normalize, to_f32, to_f64},
    },
    mover::{self, Limits, MoverBuffers, Request, Stance},
    query::{Cast, Depth, Query},
    state::Gait,
};

/// How deep a shape is in a collider.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Penetration {
    /// The collider.
    pub target: Participant,
    /// If the collider is a chain, a mesh, a height field or a tile map, its piece.
    pub part: Option<Part<N>>,
    /// How far the shape has to move along the normal to be out of it, zero or more.
    pub depth: f32,
    /// The point on the collider, in the world.
    pub point: [f32; N],
    /// The unit normal, which points out of the collider.
    pub normal: [f32; N],
}

/// A move for [`World::move_and_slide`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Slide {
    translation: [f32; N],
    gait: Gait<N>,
    skin: f32,
}

impl Slide {
    /// A move by this `translation`, with y as up, and a character's defaults for slopes and steps.
    pub fn by(translation: impl Into<[f32; N]>) -> Self {
        Self {
            translation: translation.into(),
            gait: Gait { up: Some(to_f32(vector64::up())), ..Gait::DEFAULT },
            skin: 0.0,
        }
    }

    /// Which way is up. With `None` there is no ground, and the shape slides alike along everything.
    pub fn up(self, direction: Option<[f32; N]>) -> Self {
        Self { gait: Gait { up: direction, ..self.gait }, ..self }
    }

    /// See [`Body::max_slope`](super::Body::max_slope).
    pub fn max_slope(self, angle: f32) -> Self {
        Self { gait: Gait { max_slope: angle, ..self.gait }, ..self }
    }

    /// See [`Body::step_height`](super::Body::step_height).
    pub fn step_height(self, height: f32) -> Self {
        Self { gait: Gait { step_height: Some(height), ..self.gait }, ..self }
    }

    /// How far the shape keeps from everything. The default is zero, and nothing needs more.
    pub fn skin(self, skin: f32) -> Self {
        Self { skin, ..self }
    }
}

/// Where a shape has slid to, and what it met. A hit's distance is from the start to where it met that.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Slid {
    /// The shape's new position.
    pub position: [f32; N],
    /// What it stands on there.
    pub ground: Option<Hit>,
    /// The first thing in its way that was too steep for it.
    pub wall: Option<Hit>,
    /// The first thing in its way that faced within 45° of straight down.
    pub ceiling: Option<Hit>,
}

/// # Queries for movers
impl World {
    /// Moves a shape as a [character](crate::BodyKind::Character) moves, among colliders that stand still,
    /// and changes nothing. The shape first leaves whatever it overlaps. If it then stands on ground and is
    /// not going up, it follows that over slopes and steps. One-way colliders stop it only from their side.
    pub fn move_and_slide(
        &self,
        shape: &Shape,
        position: impl Into<[f32; N]>,
        rotation: input!(Rotation),
        slide: &Slide,
        filter: QueryFilter<'_>,
    ) -> Result<Slid, Error> {
        ieee(|| self.slid(shape, position.into(), rotation.into(), slide, &filter))
    }

    /// [`cast_shape`](Self::cast_shape) for a shape that may rest on something. It stops a `skin`, zero or
    /// more, short of the first collider that it would sink into, so it passes along the ground and its
    /// seams, and out of what it starts in. A hit at a distance of zero has its true normal.
    #[allow(clippy::too_many_arguments, reason = "they are those of `cast_shape`, and the skin")]
    pub fn cast_shape_with_skin(
        &self,
        shape: &Shape,
        position: impl Into<[f32; N]>,
        rotation: input!(Rotation),
        direction: impl Into<[f32; N]>,
        max_distance: f32,
        skin: f32,
        filter: QueryFilter<'_>,
    ) -> Result<Option<Hit>, Error> {
        ieee(|| {
            let hull = posed(shape, position.into(), rotation.into())?;
            self.first_stop(
                &hull,
                checked_skin(shape, skin)?,
                Cast::new(direction.into(), max_distance)?,
                &filter,
            )
        })
    }

    /// How deep a shape is in each collider that it overlaps, the deepest first. A level is listed once for
    /// each of its sides that the shape is in, and never for an inner edge.
    pub fn penetrations(
        &self,
        shape: &Shape,
        position: impl Into<[f32; N]>,
        rotation: input!(Rotation),
        filter: QueryFilter<'_>,
        found: &mut Vec<Penetration>,
    ) -> Result<(), Error> {
        ieee(|| {
            let hull = posed(shape, position.into(), rotation.into())?;
            self.depths(&hull, checked_skin(shape, 0.0)?, &filter, found)
        })
    }

    // The methods below are not generic, so that they are compiled in this crate, at its optimisation level.

    fn slid(
        &self,
        shape: &Shape,
        position: [f32; N],
        rotation: Orientation,
        slide: &Slide,
        filter: &QueryFilter<'_>,
    ) -> Result<Slid, Error> {
        let origin = posed(shape, position, rotation)?.origin();
        let hull = Hull::new(shape, Pose { position: [0.0; N], rotation: Dim::rotation(rotation)? });
        let translation = to_f64(check::offset("translation", slide.translation)?);
        let up = slide.gait.checked()?.up.and_then(|up| normalize(to_f64(up)));
        let limits = Limits::new(&slide.gait, up, checked_skin(shape, slide.skin)?);
        let stance = match up {
            None => Stance::Weightless,
            Some(up) if dot(translation, up) > limits.skin.tolerance => Stance::Airborne,
            Some(_) => Stance::Unknown,
        };
        let request = Request { stance, carry: [0.0; N], translation, yielded: [0.0; N], drops: false };
        let mut buffers = MoverBuffers::default();
        let outcome = Query::new(&self.state, filter)?.slide((hull, origin), limits, &request, &mut buffers);
        let hit = |hit: &mover::Hit<N>| {
            let (time, point) = (length(hit.position), math::add(origin, hit.point));
            self.hit((hit.slot, hit.part), CastHit { time, point, normal: hit.normal })
        };
        Ok(Slid {
            position: to_f32(math::add(origin, outcome.translation)),
            ground: outcome.ground.as_ref().map(hit),
            wall: buffers.hits.iter().find(|hit| limits.is_wall(hit.normal)).map(hit),
            ceiling: buffers.hits.iter().find(|hit| limits.is_ceiling(hit.normal)).map(hit),
        })
    }

    fn first_stop(
        &self,
        hull: &Hull<'_>,
        skin: Skin,
        cast: Cast<N>,
        filter: &QueryFilter<'_>,
    ) -> Result<Option<Hit>, Error> {
        Ok(Query::new(&self.state, filter)?
            .first_stop(hull, skin, cast)
            .map(|(target, hit)| self.hit(target, hit)))
    }

    fn depths(
        &self,
        hull: &Hull<'_>,
        skin: Skin,
        filter: &QueryFilter<'_>,
        found: &mut Vec<Penetration>,
    ) -> Result<(), Error> {
        let query = Query::new(&self.state, filter)?;
        found.clear();
        query.penetrations(
            hull,
            Skin { width: 0.0, ..skin },
            |Depth { target: (slot, part), depth, point, normal }| {
                let (target, depth) = (self.state.participant(slot), math::saturate(depth));
                found.push(Penetration {
                    target,
                    part: part.get(),
                    depth,
                    point: to_f32(point),
                    normal: to_f32(normal),
                });
            },
        );
        let name = |found: &Penetration| (found.target.collider.index(), found.part);
        found.sort_unstable_by(|a, b| b.depth.total_cmp(&a.depth).then(name(a).cmp(&name(b))));
        Ok(())
    }
}

fn checked_skin(shape: &Shape, width: f32) -> Result<Skin, Error> {
    let width = check::within("skin", width, 0.0..=check::MAX_LENGTH, "from 0 to 1e9")?;
    Ok(Skin::of::<N, Dim>(shape, width.into()))
}
