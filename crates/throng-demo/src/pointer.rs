//! Mouse and touch input in the view.

use anyhow::Result;
use eframe::egui::{self, InputState, Key, PointerButton, Pos2, Response};
use throng_scenes::{EmitterControls, Simulation, SpawnKind};

use crate::camera::Camera;

/// A click attracts particles for at least this many steps, because a shorter pull would have no visible
/// effect.
const MIN_PULL_STEPS: usize = 24;

/// How far one notch of a wheel scrolls, in points.
const NOTCH: f32 = 40.0;

/// What a click or a touch does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tool {
    /// Drags the body under the pointer. If there is none, attracts particles, or in a scene without
    /// particles moves the camera.
    #[default]
    Hand,
    Add(SpawnKind),
    Remove,
    Aim,
}

impl Tool {
    /// Each tool, with its label and its key.
    pub const ALL: [(Self, &str, Key); 6] = [
        (Self::Hand, "Hand", Key::Num1),
        (Self::Add(SpawnKind::Ball), "Ball", Key::Num2),
        (Self::Add(SpawnKind::Box), "Box", Key::Num3),
        (Self::Remove, "Remove", Key::Num4),
        (Self::Add(SpawnKind::Planet), "Planet", Key::Num5),
        (Self::Aim, "Aim", Key::Num6),
    ];

    /// Whether the scene has what the tool needs.
    pub fn is_available(self, simulation: &mut dyn Simulation) -> bool {
        match self {
            Self::Add(SpawnKind::Planet) => simulation.has_sun(),
            Self::Aim => simulation.emitter().is_some(),
            _ => true,
        }
    }
}

/// What the pointer is doing while its primary button is down.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Gesture {
    Holding,
    Pulling { until_step: usize },
    Aiming,
    MovingCamera,
}

#[derive(Debug, Default)]
pub struct Pointer {
    pub tool: Tool,
    gesture: Option<Gesture>,
    /// The position of the gesture on the screen.
    position: Pos2,
    /// Scrolling that has not yet added up to a notch, in points.
    scrolled: f32,
}

impl Pointer {
    /// The screen position that a body or the particles are being dragged to, if any.
    pub fn drag_point(&self) -> Option<Pos2> {
        matches!(self.gesture, Some(Gesture::Holding | Gesture::Pulling { .. })).then_some(self.position)
    }

    /// Handles a frame's input. `steps` is the number of steps taken so far. Returns whether the user may
    /// have added or removed something.
    pub fn handle_input(
        &mut self,
        view: &Response,
        camera: &mut Camera,
        simulation: &mut dyn Simulation,
        pour_rate: &mut Option<usize>,
        steps: usize,
    ) -> Result<bool> {
        let input = view.ctx.input(InputState::clone);
        if let Some(touch) = input.multi_touch() {
            camera.drag(touch.translation_delta);
            camera.zoom(touch.zoom_delta, touch.center_pos);
            self.gesture = None;
            simulation.release()?;
            return Ok(false);
        }
        if let Some(position) = view.hover_pos() {
            self.scroll(&input, position, camera, simulation, pour_rate);
            if input.key_pressed(Key::P) || input.key_down(Key::P) {
                aim(simulation, camera, position);
            }
        }
        if let Some(position) =
            primary_button_event(&input, true).filter(|_| view.hovered() || view.clicked() || view.dragged())
        {
            self.position = position;
            self.gesture = Some(self.begin_gesture(camera, simulation, steps, input.modifiers.shift)?);
        } else if view.dragged_by(PointerButton::Secondary) {
            move_camera(&input, camera, view.drag_delta());
        } else if view.dragged_by(PointerButton::Middle) {
            camera.pan(view.drag_delta());
        }
        self.continue_gesture(&input, camera, simulation, steps)?;

        let Some(ray) = view.interact_pointer_pos().map(|position| camera.ray(position)) else {
            return Ok(false);
        };
        match self.tool {
            _ if view.clicked_by(PointerButton::Secondary) => simulation.remove(ray)?,
            Tool::Remove if view.clicked_by(PointerButton::Primary) => simulation.remove(ray)?,
            Tool::Add(kind) if view.clicked_by(PointerButton::Primary) => simulation.add(kind, ray)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Decides which gesture a press of the primary button starts.
    fn begin_gesture(
        &self,
        camera: &Camera,
        simulation: &mut dyn Simulation,
        steps: usize,
        is_shifted: bool,
    ) -> Result<Gesture> {
        simulation.release()?;
        Ok(match self.tool {
            _ if is_shifted => Gesture::MovingCamera,
            Tool::Hand if simulation.grab(camera.ray(self.position))? => Gesture::Holding,
            Tool::Hand if simulation.emitter().is_some() => {
                Gesture::Pulling { until_step: steps + MIN_PULL_STEPS }
            }
            Tool::Aim => Gesture::Aiming,
            _ => Gesture::MovingCamera,
        })
    }

    /// Continues the current gesture, and ends it if the button is up.
    fn continue_gesture(
        &mut self,
        input: &InputState,
        camera: &mut Camera,
        simulation: &mut dyn Simulation,
        steps: usize,
    ) -> Result<()> {
        let Some(gesture) = self.gesture else { return Ok(()) };
        let is_down = input.pointer.primary_down();
        // A whole drag can happen within one slow frame. egui then reports no drag, so the position of the
        // release is used.
        let reached = if is_down { input.pointer.latest_pos() } else { primary_button_event(input, false) };
        let may_be_click = gesture == Gesture::MovingCamera && input.pointer.could_any_button_be_click();
        let before = self.position;
        self.position = reached.filter(|_| !may_be_click).unwrap_or(before);
        match gesture {
            Gesture::Holding | Gesture::Pulling { .. } => simulation.pull(camera.ray(self.position))?,
            Gesture::Aiming => aim(simulation, camera, self.position),
            Gesture::MovingCamera => move_camera(input, camera, self.position - before),
        }
        if !is_down && !matches!(gesture, Gesture::Pulling { until_step } if steps < until_step) {
            self.gesture = None;
            simulation.release()?;
        }
        Ok(())
    }

    /// The wheel zooms. In a scene with an emitter it sets the pour rate instead, and zooms only with Ctrl.
    fn scroll(
        &mut self,
        input: &InputState,
        position: Pos2,
        camera: &mut Camera,
        simulation: &mut dyn Simulation,
        pour_rate: &mut Option<usize>,
    ) {
        camera.zoom(input.zoom_delta(), position);
        let scrolled = input.smooth_scroll_delta.y;
        let Some(&mut EmitterControls { per_step, max_per_step, .. }) = simulation.emitter() else {
            return camera.zoom(libm::expf(0.15 * scrolled / NOTCH), position);
        };
        self.scrolled += scrolled;
        while self.scrolled.abs() > NOTCH / 2.0 {
            let rate = pour_rate.unwrap_or(per_step);
            let changed = if self.scrolled > 0.0 { rate * 5 / 4 + 1 } else { (rate - 1) * 4 / 5 };
            *pour_rate = Some(changed.clamp(1, max_per_step));
            self.scrolled -= NOTCH.copysign(self.scrolled);
        }
    }
}

/// The position of this frame's last press of the primary button, or of its last release if `is_press` is
/// false.
fn primary_button_event(input: &InputState, is_press: bool) -> Option<Pos2> {
    input.events.iter().rev().find_map(|event| match *event {
        egui::Event::PointerButton { pos, button: PointerButton::Primary, pressed, .. } => {
            (pressed == is_press).then_some(pos)
        }
        _ => None,
    })
}

fn move_camera(input: &InputState, camera: &mut Camera, drag: egui::Vec2) {
    if input.modifiers.shift { camera.pan(drag) } else { camera.drag(drag) }
}

fn aim(simulation: &mut dyn Simulation, camera: &Camera, position: Pos2) {
    let target = camera.ray(position).closest_point(simulation.view_bounds().center());
    if let Some(emitter) = simulation.emitter() {
        emitter.target = target;
    }
}
