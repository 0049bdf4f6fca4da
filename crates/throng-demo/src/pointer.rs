//! What the mouse and fingers do in the view.

use anyhow::Result;
use eframe::egui::{self, InputState, Key, PointerButton, Pos2, Response};
use glam::Vec3;
use throng_scenes::{EmitterControls, Simulation, SpawnKind};

use crate::camera::Camera;

/// A click pulls for this many steps, as a shorter pull would not show.
const SHORTEST_PULL: usize = 24;

/// How far one notch of a wheel scrolls, in points.
const NOTCH: f32 = 40.0;

/// What a click or a touch does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tool {
    /// It drags a body, or else pulls particles, or else moves the camera.
    #[default]
    Hand,
    Add(SpawnKind),
    Remove,
    Aim,
}

impl Tool {
    /// Each tool, its name and its key.
    pub const ALL: [(Self, &str, Key); 6] = [
        (Self::Hand, "Hand", Key::Num1),
        (Self::Add(SpawnKind::Ball), "Ball", Key::Num2),
        (Self::Add(SpawnKind::Box), "Box", Key::Num3),
        (Self::Remove, "Remove", Key::Num4),
        (Self::Add(SpawnKind::Planet), "Planet", Key::Num5),
        (Self::Aim, "Aim", Key::Num6),
    ];

    pub fn suits(self, simulation: &mut dyn Simulation) -> bool {
        match self {
            Self::Add(SpawnKind::Planet) => simulation.has_sun(),
            Self::Aim => simulation.emitter().is_some(),
            _ => true,
        }
    }
}

/// What a press that has not ended is doing.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Gesture {
    Holding,
    Pulling { until_step: usize },
    Aiming,
    Looking,
}

#[derive(Debug, Default)]
pub struct Pointer {
    pub tool: Tool,
    gesture: Option<Gesture>,
    /// Where the gesture is, on the screen.
    spot: Pos2,
    /// Scrolling that has not yet made a notch.
    scrolled: f32,
}

impl Pointer {
    /// Where something is being held or pulled to.
    pub fn hand(&self) -> Option<Pos2> {
        matches!(self.gesture, Some(Gesture::Holding | Gesture::Pulling { .. })).then_some(self.spot)
    }

    /// Acts on a frame's input, after `steps` steps. Tells whether a body or particles came or went.
    pub fn act(
        &mut self,
        view: &Response,
        camera: &mut Camera,
        simulation: &mut dyn Simulation,
        pour_rate: &mut Option<usize>,
        steps: usize,
    ) -> Result<bool> {
        let input: InputState = view.ctx.input(InputState::clone);
        if let Some(fingers) = input.multi_touch() {
            camera.swing(fingers.translation_delta);
            camera.zoom(fingers.zoom_delta, fingers.center_pos);
            self.gesture = None;
            simulation.release()?;
            return Ok(false);
        }
        if let Some(spot) = view.hover_pos() {
            self.scroll(&input, spot, camera, simulation, pour_rate);
            if input.key_pressed(Key::P) || input.key_down(Key::P) {
                aim(simulation, camera, spot);
            }
        }
        if let Some(spot) =
            primary(&input, true).filter(|_| view.hovered() || view.clicked() || view.dragged())
        {
            self.spot = spot;
            self.gesture = Some(self.begin(camera, simulation, steps, input.modifiers.shift)?);
        } else if view.dragged_by(PointerButton::Secondary) {
            look(&input, camera, view.drag_delta());
        } else if view.dragged_by(PointerButton::Middle) {
            camera.pan(view.drag_delta());
        }
        self.follow(&input, camera, simulation, steps)?;

        let Some(ray) = view.interact_pointer_pos().map(|spot| camera.ray(spot)) else { return Ok(false) };
        match self.tool {
            _ if view.clicked_by(PointerButton::Secondary) => simulation.remove(ray)?,
            Tool::Remove if view.clicked_by(PointerButton::Primary) => simulation.remove(ray)?,
            Tool::Add(toy) if view.clicked_by(PointerButton::Primary) => simulation.add(toy, ray)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn begin(
        &self,
        camera: &Camera,
        simulation: &mut dyn Simulation,
        steps: usize,
        is_shifted: bool,
    ) -> Result<Gesture> {
        simulation.release()?;
        Ok(match self.tool {
            _ if is_shifted => Gesture::Looking,
            Tool::Hand if simulation.grab(camera.ray(self.spot))? => Gesture::Holding,
            Tool::Hand if simulation.emitter().is_some() => {
                Gesture::Pulling { until_step: steps + SHORTEST_PULL }
            }
            Tool::Aim => Gesture::Aiming,
            _ => Gesture::Looking,
        })
    }

    fn follow(
        &mut self,
        input: &InputState,
        camera: &mut Camera,
        simulation: &mut dyn Simulation,
        steps: usize,
    ) -> Result<()> {
        let Some(gesture) = self.gesture else { return Ok(()) };
        let is_down: bool = input.pointer.primary_down();
        // A slow frame may hold all of a drag, of which egui then reports nothing.
        let reached: Option<Pos2> = if is_down { input.pointer.latest_pos() } else { primary(input, false) };
        let may_be_click: bool = gesture == Gesture::Looking && input.pointer.could_any_button_be_click();
        let before: Pos2 = self.spot;
        self.spot = reached.filter(|_| !may_be_click).unwrap_or(before);
        match gesture {
            Gesture::Holding | Gesture::Pulling { .. } => simulation.pull(camera.ray(self.spot))?,
            Gesture::Aiming => aim(simulation, camera, self.spot),
            Gesture::Looking => look(input, camera, self.spot - before),
        }
        if !is_down && !matches!(gesture, Gesture::Pulling { until_step } if steps < until_step) {
            self.gesture = None;
            simulation.release()?;
        }
        Ok(())
    }

    /// The wheel zooms, but where there is an emitter it sets the pour rate, and zooms only with Ctrl.
    fn scroll(
        &mut self,
        input: &InputState,
        spot: Pos2,
        camera: &mut Camera,
        simulation: &mut dyn Simulation,
        pour_rate: &mut Option<usize>,
    ) {
        camera.zoom(input.zoom_delta(), spot);
        let scrolled: f32 = input.smooth_scroll_delta.y;
        let Some(&mut EmitterControls { per_step, max_per_step, .. }) = simulation.emitter() else {
            return camera.zoom(libm::expf(0.15 * scrolled / NOTCH), spot);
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

/// Where the main button last went down in this frame, or else up.
fn primary(input: &InputState, is_press: bool) -> Option<Pos2> {
    input.events.iter().rev().find_map(|event| match *event {
        egui::Event::PointerButton { pos, button: PointerButton::Primary, pressed, .. } => {
            (pressed == is_press).then_some(pos)
        }
        _ => None,
    })
}

fn look(input: &InputState, camera: &mut Camera, drag: egui::Vec2) {
    if input.modifiers.shift { camera.pan(drag) } else { camera.swing(drag) }
}

fn aim(simulation: &mut dyn Simulation, camera: &Camera, spot: Pos2) {
    let target: Vec3 = camera.ray(spot).closest_point(simulation.view_bounds().center());
    if let Some(tap) = simulation.emitter() {
        tap.target = target;
    }
}
