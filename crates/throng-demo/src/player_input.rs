//! The keys, and the buttons on the screen, that play a scene's character.

use eframe::egui::{
    Align2, Color32, Context, Event, FontId, Key, Painter, Pos2, Rect, Shape, Stroke, TouchId, TouchPhase,
    Vec2, vec2,
};
use glam::Vec3;
use throng_scenes::PlayerControls;

use crate::{
    camera::Camera,
    panels::style::{ACCENT, TEXT},
};

/// The side of a button, in points. It is larger than a fingertip.
const BUTTON_SIZE: f32 = 52.0;

/// How far the buttons keep from the view's sides, and from its bottom, where the hints are, in points.
const MARGINS: Vec2 = vec2(16.0, 64.0);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Button {
    Left,
    Right,
    Up,
    Down,
    Jump,
    Duck,
}

impl Button {
    const ALL: [Self; 6] = [Self::Left, Self::Right, Self::Up, Self::Down, Self::Jump, Self::Duck];

    fn key(self) -> Key {
        [Key::ArrowLeft, Key::ArrowRight, Key::ArrowUp, Key::ArrowDown, Key::X, Key::Z][self as usize]
    }

    /// The arrows make a cross at the bottom left of the `view`, and the other two are at the right.
    fn rect(self, view: Rect) -> Rect {
        let [column, row] =
            [[0.0, 1.0], [2.0, 1.0], [1.0, 2.0], [1.0, 0.0], [-1.0, 1.0], [-2.0, 0.0]][self as usize];
        let left = if column < 0.0 { view.right() - MARGINS.x } else { view.left() + MARGINS.x };
        let corner =
            Pos2::new(left + column * BUTTON_SIZE, view.bottom() - MARGINS.y - (row + 1.0) * BUTTON_SIZE);
        Rect::from_min_size(corner, Vec2::splat(BUTTON_SIZE))
    }
}

#[derive(Debug, Default)]
pub struct PlayerInput {
    /// Where each finger is that came down on a button. The mouse counts as one without an id.
    fingers: Vec<(Option<TouchId>, Pos2)>,
    /// Which buttons were down in the last frame.
    held: [bool; 6],
}

impl PlayerInput {
    /// Whether the pointer is busy with the buttons.
    pub fn has_pointer(&self) -> bool {
        !self.fingers.is_empty()
    }

    /// The controls that this frame's input asks for. The buttons are in the `view`, if they are shown. A
    /// focused control keeps the keys for itself.
    pub fn controls(&mut self, context: &Context, view: Option<Rect>, camera: &Camera) -> PlayerControls {
        let has_keys = context.memory(|memory| memory.focused().is_none());
        let (mut held, mut pressed) = ([false; 6], [false; 6]);
        context.input(|input| {
            // A key or a finger may go down and up again within one slow frame.
            let tapped: Vec<Pos2> = input.events.iter().filter_map(|event| self.follow(event, view?)).collect();
            for (index, button) in Button::ALL.into_iter().enumerate() {
                let is_on = |position: &Pos2| view.is_some_and(|view| button.rect(view).contains(*position));
                let is_key = |event: &Event| matches!(*event, Event::Key { key, pressed: true, repeat: false, .. } if key == button.key());
                pressed[index] = has_keys && input.events.iter().any(is_key) || tapped.iter().any(is_on);
                held[index] = pressed[index]
                    || has_keys && input.key_down(button.key())
                    || self.fingers.iter().any(|(_, position)| is_on(position));
            }
        });
        self.held = held;
        let [left, right, up, down, _, duck] = held;
        let (across, jumps) = (f32::from(right) - f32::from(left), pressed[Button::Jump as usize]);
        if camera.is_2d {
            let jumps = jumps || pressed[Button::Up as usize];
            return PlayerControls { walk: Vec3::X * across, jumps, rises: up, ducks: down || duck };
        }
        let sideways = camera.orientation() * Vec3::X;
        let walk = sideways * across + Vec3::Y.cross(sideways) * (f32::from(up) - f32::from(down));
        PlayerControls { walk: walk.normalize_or_zero(), jumps, rises: false, ducks: duck }
    }

    /// Follows the fingers through an `event`, and returns where one has come down on a button.
    fn follow(&mut self, event: &Event, view: Rect) -> Option<Pos2> {
        let (id, phase, position) = match *event {
            Event::Touch { id, phase, pos, .. } => (Some(id), phase, pos),
            Event::PointerButton { pos, pressed, .. } => {
                (None, if pressed { TouchPhase::Start } else { TouchPhase::End }, pos)
            }
            Event::PointerMoved(pos) => (None, TouchPhase::Move, pos),
            Event::PointerGone => (None, TouchPhase::Cancel, Pos2::ZERO),
            _ => return None,
        };
        let was_down = self.fingers.iter().any(|finger| finger.0 == id);
        self.fingers.retain(|finger| finger.0 != id);
        let begins = phase == TouchPhase::Start
            && Button::ALL.iter().any(|button| button.rect(view).contains(position));
        if begins || was_down && phase == TouchPhase::Move {
            self.fingers.push((id, position));
        }
        begins.then_some(position)
    }

    pub fn paint(&self, painter: &Painter, view: Rect) {
        for (button, is_held) in Button::ALL.into_iter().zip(self.held) {
            let (center, colour) = (button.rect(view).center(), if is_held { ACCENT } else { TEXT });
            painter.circle(
                center,
                0.46 * BUTTON_SIZE,
                Color32::from_black_alpha(110),
                Stroke::new(1.0, colour.gamma_multiply(0.5)),
            );
            match [Vec2::LEFT, Vec2::RIGHT, Vec2::UP, Vec2::DOWN].get(button as usize) {
                Some(&ahead) => {
                    let corners =
                        [9.0 * ahead, 8.0 * ahead.rot90() - 6.0 * ahead, -8.0 * ahead.rot90() - 6.0 * ahead];
                    painter.add(Shape::convex_polygon(
                        corners.map(|corner| center + corner).into(),
                        colour,
                        Stroke::NONE,
                    ));
                }
                None => {
                    _ = painter.text(
                        center,
                        Align2::CENTER_CENTER,
                        format!("{button:?}"),
                        FontId::proportional(13.0),
                        colour,
                    )
                }
            }
        }
    }
}

/// Lists the keys, with what they do.
pub fn hints(is_2d: bool) -> &'static [(&'static str, &'static str)] {
    if is_2d {
        &[("Left and right arrows", "walk"), ("Up", "jumps or climbs"), ("Down", "crouches or drops")]
    } else {
        &[("Arrows", "walk"), ("X", "jumps"), ("Z", "crouches or drops")]
    }
}

#[cfg(test)]
mod tests {
    use eframe::egui::{RawInput, TouchDeviceId};

    use super::*;

    #[test]
    fn one_finger_walks_while_another_jumps_and_a_third_is_elsewhere() {
        let (context, view) = (Context::default(), Rect::from_min_size(Pos2::ZERO, vec2(400.0, 700.0)));
        let (mut input, camera) = (PlayerInput::default(), Camera::chasing(Vec3::ZERO, true, 1.0));
        let mut frame = |touches: &[(u64, TouchPhase, Pos2)]| {
            let event = |&(id, phase, pos): &(u64, TouchPhase, Pos2)| Event::Touch {
                device_id: TouchDeviceId(0),
                id: TouchId(id),
                phase,
                pos,
                force: None,
            };
            context
                .begin_pass(RawInput { events: touches.iter().map(event).collect(), ..RawInput::default() });
            let controls = input.controls(&context, Some(view), &camera);
            context.end_pass().textures_delta.clear();
            (controls.walk.x, controls.jumps)
        };
        let [left, right, jump] =
            [Button::Left, Button::Right, Button::Jump].map(|button| button.rect(view).center());
        assert_eq!(
            frame(&[(1, TouchPhase::Start, right), (3, TouchPhase::Start, view.center())]),
            (1.0, false)
        );
        assert_eq!(frame(&[(2, TouchPhase::Start, jump), (3, TouchPhase::Move, left)]), (1.0, true));
        assert_eq!(frame(&[(1, TouchPhase::Move, left)]), (-1.0, false));
        assert_eq!(frame(&[(1, TouchPhase::End, left)]), (0.0, false));
    }
}
