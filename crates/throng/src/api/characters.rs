//! Characters: telling them what to do, and reading what they have met.

use throng_exec::{greater, ieee};
use throng_pairs::Aabb;

use super::{Body, Dim, Hull, N, Pose, QueryFilter, Shape, World, levels::check_fit};
use crate::{
    base::{BodyId, ColliderId, Error, Participant, check},
    characters::{skin_of, up_of},
    geometry::{Convex, Geometry, Part, Skin},
    math::{
        self, dot,
        vector64::{add_scaled, between, negate, to_f32, to_f64},
    },
    mover::Limits,
    query::Query,
    state::{BodyKind, CharacterRecord, Gait, Purpose, TouchRecord},
};

/// A new shape has room if it is deeper in nothing than the old one, to within this fraction of its size.
const ROOM_PER_SIZE: f64 = 1.0 / 32.0;

/// How deep a shape is in anything, and how far up it must go to be out of the ground.
struct Overlap {
    depth: f64,
    lift: f64,
    /// The height of the tallest body that would have to be pushed away, and which the others leave out.
    headroom: f64,
}

/// A solid that a character has met.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Touch {
    /// The solid.
    pub target: Participant,
    /// If the solid is a chain, a mesh, a height field or a tile map, its piece.
    pub part: Option<Part<N>>,
    /// The point on the solid, in the world.
    pub point: [f32; N],
    /// The unit normal, which points out of the solid. On the edge of a step, it is that of the step's top.
    pub normal: [f32; N],
    /// The velocity of the solid's surface at that point, with that of a conveyor.
    pub velocity: [f32; N],
}

impl Body {
    /// A [character](BodyKind::Character). Give it one solid, such as an upright capsule or a box.
    pub fn character() -> Self {
        Self::new(BodyKind::Character)
    }

    /// The velocity that a character tries to keep, relative to what it stands on. Under gravity only the
    /// level part counts, so a character covers as much ground on a slope as on the flat.
    pub fn walk(self, velocity: impl Into<[f32; N]>) -> Self {
        Self { walk: velocity.into(), ..self }
    }

    /// The steepest slope on which a character can stand, in radians from 0 to π/2. The default is 50°.
    pub fn max_slope(self, angle: f32) -> Self {
        Self { gait: Gait { max_slope: angle, ..self.gait }, ..self }
    }

    /// The highest step that a character walks up, and the least that it follows the ground down. By
    /// default that is three quarters of its radius, or of half its width.
    pub fn step_height(self, height: f32) -> Self {
        Self { gait: Gait { step_height: Some(height), ..self.gait }, ..self }
    }

    /// Which way is up for a character, such as one on a planet. By default that is against its gravity. This
    /// does not turn the body.
    pub fn up(self, direction: impl Into<[f32; N]>) -> Self {
        Self { gait: Gait { up: Some(direction.into()), ..self.gait }, ..self }
    }
}

/// # Characters
///
/// Each of these calls returns an error for a body that is not a [character](BodyKind::Character).
///
/// A character's [velocity](Self::velocity) is its walk, as far as it could make that, and its momentum.
/// Gravity, forces, impulses and [`set_velocity`](Self::set_velocity) change the momentum. In the air that
/// lasts, and on the ground it fades within a few tenths of a second. With a [gravity
/// scale](Self::set_gravity_scale) of zero, or in a world without gravity, a character walks in every
/// direction, and its momentum fades everywhere.
impl World {
    /// See [`Body::walk`].
    pub fn walk(&self, body: BodyId) -> Result<[f32; N], Error> {
        self.character(body).map(|record| record.walk)
    }

    /// Sets the velocity that the character tries to keep, from now on.
    pub fn set_walk(&mut self, body: BodyId, velocity: impl Into<[f32; N]>) -> Result<(), Error> {
        ieee(|| {
            let walk = check::offset("walk", velocity.into())?;
            if walk != self.character(body)?.walk {
                self.edit_character(body, |record| record.walk = walk);
            }
            Ok(())
        })
    }

    /// Sets the walks of many characters. An error names the item at fault, and nothing is changed.
    pub fn write_walks(&mut self, bodies: &[BodyId], velocities: &[[f32; N]]) -> Result<(), Error> {
        ieee(|| {
            let check = |body: BodyId, walk| self.character(body).and(check::offset("walk", walk)).map(drop);
            self.check_each(bodies, velocities, |_, _| false, check)?;
            bodies.iter().zip(velocities).try_for_each(|(&body, &walk)| self.set_walk(body, walk))
        })
    }

    /// Gives the character this upward `speed`, relative to what it stands on. It then rises by
    /// `speed² / 2 g`. This works in the air too, so ask for its [`ground`](Self::ground) first unless you
    /// want a double jump. Where nothing is up, it does nothing.
    pub fn jump(&mut self, body: BodyId, speed: f32) -> Result<(), Error> {
        ieee(|| {
            let record = *self.character(body)?;
            let speed = check::within("jump's speed", speed, 0.0..=check::MAX_LENGTH, "from 0 to 1e9")?;
            let Some(up) = up_of(&self.state, &record) else { return Ok(()) };
            let of_ground = record.ground.map_or(0.0, |ground| dot(to_f64(ground.velocity), up));
            let [velocity, walked] = [self.velocity(body)?, record.walked].map(to_f64);
            // What it has gained by walking uphill is no part of the jump.
            let walked = add_scaled(walked, up, -dot(walked, up));
            let velocity = add_scaled(velocity, up, of_ground + f64::from(speed) - dot(velocity, up));
            self.edit_character(body, |record| record.walked = to_f32(walked));
            self.set_velocity(body, to_f32(velocity))
        })
    }

    /// Makes the character fall through the [one-way](super::Collider::one_way) solids that it stands on, in
    /// the next step. On other ground it does nothing.
    pub fn drop_through(&mut self, body: BodyId) -> Result<(), Error> {
        let ground = self.character(body)?.ground;
        if ground
            .is_some_and(|ground| self.state.colliders.surfaces.get(ground.colliders[1]).one_way.is_some())
        {
            self.edit_character(body, |record| record.drops = true);
        }
        Ok(())
    }

    /// What the character stood on at the end of the last step. After a teleport there is nothing, until the
    /// next step.
    pub fn ground(&self, body: BodyId) -> Result<Option<Touch>, Error> {
        self.touch(body, |record| record.ground)
    }

    /// What was too steep for the character in the last step: something that it ran into or slid down, or
    /// that pushed it. Of several, this is the one that it walked into the most squarely.
    pub fn wall(&self, body: BodyId) -> Result<Option<Touch>, Error> {
        self.touch(body, |record| record.wall)
    }

    /// What the character struck its head on in the last step: something that faces within 45° of straight
    /// down.
    pub fn ceiling(&self, body: BodyId) -> Result<Option<Touch>, Error> {
        self.touch(body, |record| record.ceiling)
    }

    /// Whether the character had no room in the last step, as when a kinematic solid presses it against a
    /// wall. It then overlaps that solid, and never passes through the wall.
    pub fn is_squeezed(&self, body: BodyId) -> Result<bool, Error> {
        self.character(body).map(|record| record.is_squeezed)
    }

    /// See [`Body::max_slope`].
    pub fn max_slope(&self, body: BodyId) -> Result<f32, Error> {
        self.character(body).map(|record| record.gait.max_slope)
    }

    /// Sets the steepest slope.
    pub fn set_max_slope(&mut self, body: BodyId, angle: f32) -> Result<(), Error> {
        self.set_gait(body, Gait { max_slope: angle, ..self.character(body)?.gait })
    }

    /// See [`Body::step_height`].
    pub fn step_height(&self, body: BodyId) -> Result<f32, Error> {
        let gait = self.character(body)?.gait;
        ieee(|| Ok(Limits::new(&gait, None, skin_of(&self.state, body.0.slot)).step_height as f32))
    }

    /// Sets the step height. With `None`, it follows the character's size again.
    pub fn set_step_height(&mut self, body: BodyId, height: Option<f32>) -> Result<(), Error> {
        self.set_gait(body, Gait { step_height: height, ..self.character(body)?.gait })
    }

    /// The character's up, as a unit vector. It has none in a world without gravity, unless it was
    /// [given one](Body::up).
    pub fn up(&self, body: BodyId) -> Result<Option<[f32; N]>, Error> {
        ieee(|| Ok(up_of(&self.state, self.character(body)?).map(to_f32)))
    }

    /// Sets which way is up. With `None`, that is against the character's gravity again.
    pub fn set_up(&mut self, body: BodyId, direction: Option<[f32; N]>) -> Result<(), Error> {
        self.set_gait(body, Gait { up: direction, ..self.character(body)?.gait })
    }

    /// Changes the shape of a character's solid, to crouch or to stand up, and moves the body so that the
    /// solid's sole stays where it is. Returns false, and changes nothing, if there is no room for the new
    /// shape. A loose body that is lighter than the character is pushed away, if there is room for that too.
    ///
    /// The mass follows the shape unless the body has been [given one](Body::mass).
    pub fn try_set_shape(&mut self, collider: ColliderId, shape: Shape) -> Result<bool, Error> {
        ieee(|| {
            let body = self.body_of(collider)?;
            let record = *self.character(body)?;
            Dim::check_shape(&shape)?;
            check_fit(BodyKind::Character, &shape)?;
            let (bodies, colliders) = (&self.state.bodies, &self.state.colliders);
            let local = &colliders.shapes[colliders.pool.row(collider.0.slot)];
            if local.shape == shape {
                return Ok(true);
            }
            let start = bodies.precise_position(bodies.pool.row(body.0.slot));
            let pose = Pose { position: [0.0; N], ..bodies.pose(body.0.slot) }.then(local.offset);
            let [old, new] = [&local.shape, &shape].map(|shape| Hull::new(shape, pose));
            let up = up_of(&self.state, &record).unwrap_or([0.0; N]);
            let sole = |hull: &Hull<'_>| hull.core_support(negate(up)) + hull.radius();
            let limits = Limits::new(&record.gait, Some(up), skin_of(&self.state, body.0.slot));
            let overlaps =
                |hull: &Hull<'_>, at| self.overlaps_of(collider.0.slot, &hull.moved(at, 1.0), &limits);
            // A wider foot needs lifting out of a slope.
            let on_sole = add_scaled(start, up, sole(&new) - sole(&old));
            let end = add_scaled(on_sole, up, overlaps(&new, on_sole)?.lift);
            let (before, after) = (overlaps(&old, start)?, overlaps(&new, end)?);
            let depth = greater(after.depth, overlaps(&new, add_scaled(end, up, after.headroom))?.depth);
            if depth > before.depth + ROOM_PER_SIZE * limits.skin.size {
                return Ok(false);
            }
            self.state.keep_awake(body.0.slot);
            self.state.bodies.set_precise_position(self.state.bodies.pool.row(body.0.slot), end);
            self.set_shape(collider, shape)?;
            self.state.refresh_colliders_of(body.0.slot);
            self.edit_character(body, |record| {
                for touch in record.touches_mut().into_iter().flatten() {
                    touch.anchor = to_f32(add_scaled(to_f64(touch.anchor), between(start, end), -1.0));
                }
            });
            Ok(true)
        })
    }

    /// How deep a `hull` is in the solids that would stop a character's collider from all sides.
    fn overlaps_of(&self, collider: u32, hull: &Hull<'_>, limits: &Limits<N>) -> Result<Overlap, Error> {
        let (colliders, joints) = (&self.state.colliders, &self.state.joints);
        let (own, body) =
            (&colliders.pair_filters[colliders.pool.row(collider)], colliders.pool[collider].body);
        let stops = |other: Participant| {
            let (slot, owner) = (other.collider.0.slot, other.body.0.slot);
            owner != body
                && own
                    .filter
                    .can_pair(colliders.pair_filters[colliders.pool.row(slot)].filter, Purpose::Contacts)
                && joints.allow_contact(body, owner)
                && colliders.surfaces.get(slot).one_way.is_none()
        };
        let filter = QueryFilter::new().mask(own.filter.mask).predicate(&stops);
        let mut worst = Overlap { depth: 0.0, lift: 0.0, headroom: 0.0 };
        let inverse_mass = |body: u32| {
            let view = self.state.bodies.view(body);
            view.cold.inverse_mass.get(view.lane())
        };
        Query::new(&self.state, &filter)?.penetrations(hull, Skin { width: 0.0, ..limits.skin }, |found| {
            let rise = dot(found.normal, limits.up);
            let owner = colliders.pool[found.target.0].body;
            let is_loose = self.state.bodies.pool[owner].kind == BodyKind::Dynamic && !joints.has_any(owner);
            if is_loose && rise < limits.min_rise && inverse_mass(owner) > inverse_mass(body) {
                let Aabb { min, max } = self.state.placed_bounds(colliders.pool.row(found.target.0));
                let height = dot(between(to_f64(min), to_f64(max)), limits.up.map(f64::abs));
                return worst.headroom = greater(height, worst.headroom);
            }
            worst.depth = greater(found.depth, worst.depth);
            if rise >= limits.min_rise {
                worst.lift = greater(found.depth / rise, worst.lift);
            }
        });
        Ok(worst)
    }

    fn character(&self, body: BodyId) -> Result<&CharacterRecord<N>, Error> {
        let characters = &self.state.characters;
        let row = characters.row(self.state.bodies.pool.slot(body.0)?).ok_or(Error::NOT_A_CHARACTER)?;
        Ok(&characters.records[row])
    }

    /// Wakes a character and changes it. The caller has checked the handle.
    fn edit_character(&mut self, body: BodyId, edit: impl FnOnce(&mut CharacterRecord<N>)) {
        self.state.keep_awake(body.0.slot);
        let row = self.state.characters.row(body.0.slot).expect("it is a character");
        edit(&mut self.state.characters.records[row]);
    }

    fn set_gait(&mut self, body: BodyId, gait: Gait<N>) -> Result<(), Error> {
        ieee(|| {
            if gait.checked()? != self.character(body)?.gait {
                self.edit_character(body, |record| record.gait = gait);
            }
            Ok(())
        })
    }

    fn touch(
        &self,
        body: BodyId,
        choose: impl Fn(&CharacterRecord<N>) -> Option<TouchRecord<N>>,
    ) -> Result<Option<Touch>, Error> {
        let (touch, origin) = (choose(self.character(body)?), self.position(body)?);
        Ok(touch.map(|TouchRecord { colliders, part, anchor, normal, velocity }| Touch {
            target: self.state.participant(colliders[1]),
            part: part.get(),
            point: ieee(|| to_f32(math::add(to_f64(origin), to_f64(anchor)))),
            normal,
            velocity,
        }))
    }
}
