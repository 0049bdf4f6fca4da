//! The view of the scene: its camera, its input and its drawing.

use std::sync::Arc;

use anyhow::Result;
use eframe::{
    egui::{self, Ui, mutex::Mutex},
    egui_glow::CallbackFn,
    glow,
};
use glam::Vec3;
use throng_exec::Stopwatch;

use crate::{
    DrawList, Overlays,
    camera::Camera,
    captions, platform,
    player_input::PlayerInput,
    pointer::Pointer,
    render::{FrameParams, Renderer},
    session::Session,
    setup::Setup,
    status,
};

/// 3D stops supersampling after this many slow frames in a row.
const MAX_SLOW_FRAMES: u32 = 4;

/// A frame is slow if it spends longer than this on things other than steps.
const SLOW_FRAME_SECONDS: f32 = 0.03;

/// The height of a character that the camera frames as it does a car, in metres.
const PERSON_HEIGHT: f32 = 1.8;

pub struct Viewport {
    pub pointer: Pointer,
    pub camera: Camera,
    /// Whether the camera was last fitted to everything in play, rather than to the view bounds.
    shows_all: bool,
    renderer: Arc<Mutex<Renderer>>,
    /// The step count and the overlays for which the draw list was built.
    drawn: Option<(usize, Overlays)>,
    /// The number of steps between the draw list's previous and current poses.
    steps_between_poses: usize,
    /// The previous and the current position in the draw list of the car or the player, if there is one.
    subject: Option<[Vec3; 2]>,
    player_input: PlayerInput,
    /// A moving average of the time to build the draw list.
    pub draw_list_ms: f64,
    slow_frames: u32,
}

impl Viewport {
    pub fn new(gl: &glow::Context, session: &Session) -> Result<Self> {
        Ok(Self {
            pointer: Pointer::default(),
            camera: first_camera(session),
            renderer: Arc::new(Mutex::new(Renderer::new(gl)?)),
            shows_all: false,
            drawn: None,
            steps_between_poses: 1,
            subject: None,
            player_input: PlayerInput::default(),
            draw_list_ms: 0.0,
            slow_frames: 0,
        })
    }

    /// Forgets the last session. The camera and the tool stay.
    pub fn restart(&mut self) {
        let tool = std::mem::take(&mut self.pointer).tool;
        self.pointer.tool = tool;
        self.drawn = None;
        self.subject = None;
        self.slow_frames = 0;
        self.renderer.lock().draw_list = DrawList::default();
    }

    /// Frames the scene's car or its player, or else its view bounds.
    pub fn fit(&mut self, session: &Session) {
        self.camera = first_camera(session);
        self.shows_all = false;
    }

    /// Frames everything that is still in play. If the camera was last fitted that way and has not been
    /// moved, frames the view bounds again.
    pub fn refit(&mut self, session: &Session) -> Result<()> {
        if self.shows_all && self.camera.is_fitted {
            self.fit(session);
        } else {
            self.camera = Camera::new(session.simulation.bounds_in_play()?, session.is_2d());
            self.shows_all = true;
        }
        Ok(())
    }

    /// Records the time that the last frame spent on things other than steps.
    pub fn record_frame_time(&mut self, seconds: f32) {
        if self.slow_frames < MAX_SLOW_FRAMES {
            self.slow_frames = if seconds > SLOW_FRAME_SECONDS { self.slow_frames + 1 } else { 0 };
        }
    }

    /// Passes the keys, and the buttons in the `view`, on to the scene's character.
    pub fn play(&mut self, context: &egui::Context, session: &mut Session, view: egui::Rect) {
        let buttons = shows_buttons(session).then_some(view);
        session.simulation.play(self.player_input.controls(context, buttons, &self.camera));
    }

    pub fn cell_count(&self) -> usize {
        self.renderer.lock().draw_list.lines.cell_count
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        session: &mut Session,
        setup: &mut Setup,
        heading: [&str; 2],
    ) -> Result<()> {
        let (view, painter) = ui.allocate_painter(ui.available_size(), egui::Sense::click_and_drag());
        if !view.rect.is_positive() {
            return Ok(());
        }
        self.camera.set_rect(view.rect);
        let steps = session.history.steps;
        let edited = if self.player_input.has_pointer() {
            Ok(false)
        } else {
            let pour_rate = &mut setup.engine.pour_rate;
            self.pointer.handle_input(&view, &mut self.camera, &mut *session.simulation, pour_rate, steps)
        };
        let overlays = Overlays { cells: setup.overlays.cells && session.has_indexed(), ..setup.overlays };
        if !matches!(edited, Ok(false)) || self.drawn != Some((steps, overlays)) {
            self.update_draw_list(session, overlays)?;
            // The counters beside the view were drawn before this update, so they need another frame.
            ui.ctx().request_repaint();
        }

        // Boxes and contacts come from the last step. Interpolated bodies would not line up with them.
        let is_exact = setup.is_paused || setup.overlays.boxes || setup.overlays.contacts;
        let lag = if is_exact { 0.0 } else { session.clock.lag(session.simulation.time_step()) };
        let lag = lag / self.steps_between_poses as f32;
        // The camera waits while something is dragged, since the pointer's target would move with it.
        if let Some([previous, current]) = self.subject.filter(|_| self.pointer.drag_point().is_none())
            && self.camera.follow(current.lerp(previous, lag), ui.input(|input| input.stable_dt))
        {
            ui.ctx().request_repaint();
        }
        let params = FrameParams {
            camera: self.camera,
            lag,
            focus: session.simulation.view_bounds().center(),
            may_supersample: self.slow_frames < MAX_SLOW_FRAMES || (setup.is_paused && !view.dragged()),
        };
        let renderer = self.renderer.clone();
        let callback = CallbackFn::new(move |info, painter| renderer.lock().paint(painter, &info, &params));
        painter.add(egui::PaintCallback { rect: view.rect, callback: Arc::new(callback) });

        let state = match session.auto_pause.step_ms() {
            Some(step_ms) => status::auto_paused(step_ms),
            _ if self.renderer.lock().draw_list.lines.is_full() => {
                "the overlays have too many lines to draw".into()
            }
            _ if setup.is_paused => "paused".into(),
            _ => status::running(session.simulation.time_step(), session.clock.speed()),
        };
        captions::markers(&painter, &self.camera, self.pointer.drag_point(), &mut *session.simulation);
        if shows_buttons(session) {
            self.player_input.paint(&painter, view.rect);
        }
        captions::title(&painter, heading, &state);
        captions::input_hints(&painter, self.pointer.tool, &mut *session.simulation);
        edited.map(drop)
    }

    fn update_draw_list(&mut self, session: &Session, overlays: Overlays) -> Result<()> {
        let stopwatch = Stopwatch::start();
        let steps = session.history.steps;
        let before = self.drawn.replace((steps, overlays)).map_or(steps, |(steps, _)| steps);
        self.steps_between_poses = (steps - before).max(1);
        let subject = subject_of(session).map(|(position, _)| position);
        // A user has just taken over a character.
        if subject.is_some() && self.subject.is_none() && steps > 0 {
            self.fit(session);
        }
        self.subject =
            subject.map(|current| [self.subject.map_or(current, |[_, previous]| previous), current]);
        let mut renderer = self.renderer.lock();
        renderer.is_uploaded = false;
        renderer.draw_list.update(&*session.simulation, self.steps_between_poses, overlays)?;
        self.draw_list_ms += 0.1 * (stopwatch.elapsed().as_secs_f64() * 1e3 - self.draw_list_ms);
        Ok(())
    }
}

fn first_camera(session: &Session) -> Camera {
    match subject_of(session) {
        Some((position, scale)) => Camera::chasing(position, session.is_2d(), scale),
        None => Camera::new(session.simulation.view_bounds(), session.is_2d()),
    }
}

/// Where the thing is that the camera follows, and its scale.
fn subject_of(session: &Session) -> Option<(Vec3, f32)> {
    let player = session.simulation.player().filter(|player| player.is_active);
    let car = session.simulation.car_position().map(|position| (position, 1.0));
    car.or(player.map(|player| (player.position, player.height / PERSON_HEIGHT)))
}

/// Without keys, the buttons are the only way to take a character over.
fn shows_buttons(session: &Session) -> bool {
    session.simulation.player().is_some_and(|player| player.is_active || platform::is_touch_device())
}
