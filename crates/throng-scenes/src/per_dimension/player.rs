//! Moves a scene's first character, by a user's controls or by itself.

use glam::Vec3;
use serde::{Deserialize, Serialize};
use throng::{BodyId, BodyKind, ColliderId, Error};
use throng_exec::greater;

use super::{
    N,
    engine::{Shape, World},
    shape_view,
};
use crate::{
    PlayerControls, Script, ShapeView,
    vector::{to_array, to_vec3},
};

/// These are in the player's heights, or those per second.
const WALK_SPEED: f32 = 2.8;
const CLIMB_SPEED: f32 = 1.6;
const JUMP_HEIGHT: f32 = 1.2;

/// A crouching player has this fraction of the height, and of the speed.
const CROUCH: f32 = 0.5;

/// A jump still works this many seconds after the ground has gone, or before it has come.
const GRACE_TIME: f32 = 0.1;

/// The player walks by itself at this fraction of its speed, and turns back after standing for this many
/// seconds.
const STROLL: f32 = 0.7;
const STALL_TIME: f32 = 2.0;

/// A player that has fallen this many of its heights below where it began starts again.
const MAX_FALL: f32 = 60.0;

pub struct Player {
    body: BodyId,
    solid: ColliderId,
    /// The solid's shape, upright and crouching.
    shapes: [Shape; 2],
    height: f32,
    /// The user's controls, once they have been touched.
    controls: Option<PlayerControls>,
    pub stroll: Stroll,
}

/// How the player is getting on.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Stroll {
    start: [f32; N],
    /// The direction along x in which it walks by itself, if it does.
    direction: Option<f32>,
    /// How long ago it last stood, a jump was last asked for, and it last made headway, in seconds.
    since_ground: f32,
    since_jump: f32,
    since_headway: f32,
}

impl Player {
    /// The player of a world that has just been built, if that has a character with a solid.
    pub fn for_scene(script: Script<N>, world: &World) -> Option<Self> {
        let body = world.bodies().find(|&body| world.body_kind(body) == Ok(BodyKind::Character))?;
        let solid =
            world.colliders_of(body).ok()?.find(|&collider| world.is_trigger(collider) == Ok(false))?;
        let upright = world.shape(solid).ok()?.clone();
        let (height, crouching) = match upright {
            Shape::Capsule { a, b, radius } => {
                (to_vec3(a).y.abs() + to_vec3(b).y.abs() + 2.0 * radius, Some(Shape::Ball { radius }))
            }
            _ => {
                let half = if let ShapeView::Cuboid { half_extents } = shape_view(&upright) {
                    half_extents.y
                } else {
                    0.0
                };
                let lower = upright.scaled(to_array::<N>(Vec3::new(1.0, CROUCH, 1.0))).ok();
                (greater(2.0 * half, 3.0 * world.step_height(body).ok()?), lower)
            }
        };
        Some(Self {
            body,
            solid,
            shapes: [upright.clone(), crouching.unwrap_or(upright)],
            height,
            controls: None,
            stroll: Stroll {
                start: world.position(body).ok()?,
                direction: matches!(script, Script::Play { .. }).then_some(1.0),
                since_ground: f32::INFINITY,
                since_jump: f32::INFINITY,
                since_headway: 0.0,
            },
        })
    }

    pub fn body(&self) -> BodyId {
        self.body
    }

    /// Whether a user or the script moves it.
    pub fn is_active(&self) -> bool {
        self.controls.is_some() || self.stroll.direction.is_some()
    }

    /// Where it is and how tall, unless it has been removed.
    pub fn place(&self, world: &World) -> Option<(Vec3, f32)> {
        world.position(self.body).ok().map(|position| (to_vec3(position), self.height))
    }

    /// A jump is remembered, as a frame may have no step.
    pub fn set_controls(&mut self, controls: PlayerControls) {
        if self.controls.is_some() || controls != PlayerControls::default() {
            self.controls = Some(controls);
        }
        if controls.jumps {
            self.stroll.since_jump = 0.0;
        }
    }

    pub fn steer(&mut self, world: &mut World, dt: f32) -> Result<(), Error> {
        if !(self.is_active() && world.contains_body(self.body)) {
            return Ok(());
        }
        let body = self.body;
        let up = world.up(body)?.map_or(Vec3::ZERO, to_vec3);
        if (to_vec3(self.stroll.start) - to_vec3(world.position(body)?)).dot(up) > MAX_FALL * self.height {
            world.set_position(body, self.stroll.start)?;
            world.set_velocity(body, [0.0; N])?;
        }
        let PlayerControls { walk, rises, ducks, .. } = match self.controls {
            Some(controls) => controls,
            None => self.own_controls(world, dt)?,
        };
        let ground = world.ground(body)?;
        self.stroll.since_ground = if ground.is_some() { 0.0 } else { self.stroll.since_ground + dt };

        // Walking into a ladder climbs it too. Once on it, the player hangs until it jumps or leaves.
        let was_climbing = world.gravity_scale(body)? == 0.0;
        let climb = f32::from(rises || world.wall(body)?.is_some() && walk != Vec3::ZERO) - f32::from(ducks);
        let is_at_ladder = self.stroll.direction.is_some() && world.overlapping(self.solid)?.next().is_some();
        let wants_jump = self.stroll.since_jump <= GRACE_TIME && !(is_at_ladder && rises);
        let climbs = is_at_ladder && !wants_jump && (climb > 0.0 || was_climbing && ground.is_none());
        if climbs != was_climbing && self.stroll.direction.is_some() {
            world.set_gravity_scale(body, f32::from(!climbs))?;
            world.set_velocity(body, to_array::<N>(to_vec3(world.velocity(body)?).with_y(0.0)))?;
        }
        if wants_jump && (self.stroll.since_ground <= GRACE_TIME || was_climbing) {
            let gravity = to_vec3(world.gravity()).length();
            world.jump(body, (2.0 * gravity * JUMP_HEIGHT * self.height).sqrt())?;
            (self.stroll.since_jump, self.stroll.since_ground) = (f32::INFINITY, f32::INFINITY);
        }
        self.stroll.since_jump += dt;

        if ducks {
            world.drop_through(body)?;
        }
        world.try_set_shape(self.solid, self.shapes[usize::from(ducks && !climbs)].clone())?;
        let pace = WALK_SPEED * if *world.shape(self.solid)? == self.shapes[0] { 1.0 } else { CROUCH };
        // Without gravity, up and down walk too.
        let vertical = match (climbs, up == Vec3::ZERO) {
            (true, _) => up * (climb * CLIMB_SPEED),
            (_, true) => Vec3::Y * (pace * (f32::from(rises) - f32::from(ducks))),
            _ => Vec3::ZERO,
        };
        world.set_walk(body, to_array::<N>((walk * pace + vertical) * self.height))
    }

    /// The controls that take it along the level, over whatever holds it up, and back from the end.
    fn own_controls(&mut self, world: &World, dt: f32) -> Result<PlayerControls, Error> {
        let mut direction = self.stroll.direction.unwrap_or(0.0);
        let velocity = to_vec3(world.velocity(self.body)?);
        let is_climbing = world.gravity_scale(self.body)? == 0.0;
        let has_headway = velocity.x * direction > 0.5 * self.height || is_climbing && velocity.y > 0.0;
        self.stroll.since_headway = if has_headway { 0.0 } else { self.stroll.since_headway + dt };
        if self.stroll.since_headway > STALL_TIME {
            (direction, self.stroll.since_headway) = (-direction, 0.0);
            self.stroll.direction = Some(direction);
        }
        if self.stroll.since_headway > GRACE_TIME && world.ground(self.body)?.is_some() {
            self.stroll.since_jump = 0.0;
        }
        // In 3D it keeps to the middle.
        let stray = to_vec3(world.position(self.body)?).z.clamp(-0.5, 0.5);
        Ok(PlayerControls { walk: Vec3::new(STROLL * direction, 0.0, -stray), ..PlayerControls::default() })
    }
}
