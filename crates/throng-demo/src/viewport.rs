//! The view of the scene.

use std::sync::Arc;

use anyhow::Result;
use eframe::{
    egui::{self, Ui, mutex::Mutex},
    egui_glow::CallbackFn,
    glow,
};
use throng_exec::Stopwatch;

use crate::{
    Overlays, Sketch,
    camera::Camera,
    captions,
    pointer::{Pointer, Tool},
    render::{Renderer, Shot},
    session::Session,
    setup::Setup,
    status,
};

/// 3D gives up its four samples a pixel when this many frames in a row have been slow for some other reason than steps.
const PATIENCE: u32 = 4;
const SLOW_FRAME_SECONDS: f32 = 0.03;

pub struct Viewport {
    pub pointer: Pointer,
    pub camera: Camera,
    shows_all: bool,
    renderer: Arc<Mutex<Renderer>>,
    /// What the sketch shows: after how many steps, and with which overlays.
    sketched: Option<(usize, Overlays)>,
    /// How many steps lie between its two poses.
    span: usize,
    /// How long it took to make.
    pub sketch_ms: f64,
    slow_frames: u32,
}

impl Viewport {
    pub fn new(gl: &glow::Context, session: &Session) -> Result<Self> {
        Ok(Self {
            pointer: Pointer::default(),
            camera: Camera::new(session.simulation.view_bounds(), session.is_flat()),
            renderer: Arc::new(Mutex::new(Renderer::new(gl)?)),
            shows_all: false,
            sketched: None,
            span: 1,
            sketch_ms: 0.0,
            slow_frames: 0,
        })
    }

    /// Forgets the last session. The camera and the tool stay.
    pub fn restart(&mut self) {
        let tool: Tool = std::mem::take(&mut self.pointer).tool;
        (self.pointer.tool, self.sketched, self.slow_frames) = (tool, None, 0);
        self.renderer.lock().sketch = Sketch::default();
    }

    pub fn fit(&mut self, session: &Session) {
        (self.camera, self.shows_all) =
            (Camera::new(session.simulation.view_bounds(), session.is_flat()), false);
    }

    /// Frames all that is still in play, or if that was the last thing done, the stage again.
    pub fn refit(&mut self, session: &Session) -> Result<()> {
        if self.shows_all && self.camera.is_fitted {
            self.fit(session);
        } else {
            (self.camera, self.shows_all) =
                (Camera::new(session.simulation.bounds_in_play()?, session.is_flat()), true);
        }
        Ok(())
    }

    /// Takes note of how long the last frame spent on all but steps.
    pub fn note_frame(&mut self, seconds: f32) {
        if self.slow_frames < PATIENCE {
            self.slow_frames = if seconds > SLOW_FRAME_SECONDS { self.slow_frames + 1 } else { 0 };
        }
    }

    pub fn cell_count(&self) -> usize {
        self.renderer.lock().sketch.lines.cell_count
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
        self.camera.place(view.rect);
        let steps: usize = session.history.steps;
        let acted: Result<bool> = self.pointer.act(
            &view,
            &mut self.camera,
            &mut *session.simulation,
            &mut setup.engine.pour_rate,
            steps,
        );
        let overlays = Overlays { cells: setup.overlays.cells && session.has_indexed(), ..setup.overlays };
        if !matches!(acted, Ok(false)) || self.sketched != Some((steps, overlays)) {
            self.sketch(session, overlays)?;
            // The counters beside the view were drawn before this.
            ui.ctx().request_repaint();
        }

        // Boxes and contacts are those of the last step, and should lie on their bodies.
        let is_exact: bool = setup.is_paused || setup.overlays.boxes || setup.overlays.contacts;
        let lag: f32 = if is_exact { 0.0 } else { session.pacer.lag(session.simulation.time_step()) };
        let shot = Shot {
            camera: self.camera,
            lag: lag / self.span as f32,
            focus: session.simulation.view_bounds().center(),
            is_fine: self.slow_frames < PATIENCE || (setup.is_paused && !view.dragged()),
        };
        let renderer: Arc<Mutex<Renderer>> = self.renderer.clone();
        let callback = CallbackFn::new(move |info, painter| renderer.lock().paint(painter, &info, &shot));
        painter.add(egui::PaintCallback { rect: view.rect, callback: Arc::new(callback) });

        let state: String = match session.brake.step_ms() {
            Some(step_ms) => status::braked(step_ms),
            _ if self.renderer.lock().sketch.lines.is_full() => {
                "the overlays have too many lines to draw".into()
            }
            _ if setup.is_paused => "paused".into(),
            _ => status::running(session.simulation.time_step(), session.pacer.speed()),
        };
        captions::marks(&painter, &self.camera, self.pointer.hand(), &mut *session.simulation);
        captions::title(&painter, heading, &state);
        captions::keys(&painter, self.pointer.tool, &mut *session.simulation);
        acted.map(drop)
    }

    fn sketch(&mut self, session: &Session, overlays: Overlays) -> Result<()> {
        let (watch, steps): (Stopwatch, usize) = (Stopwatch::start(), session.history.steps);
        let before: usize = self.sketched.replace((steps, overlays)).map_or(steps, |(steps, _)| steps);
        self.span = (steps - before).max(1);
        let renderer: &mut Renderer = &mut self.renderer.lock();
        renderer.is_uploaded = false;
        renderer.sketch.update(&*session.simulation, self.span, overlays)?;
        self.sketch_ms += 0.1 * (watch.elapsed().as_secs_f64() * 1e3 - self.sketch_ms);
        Ok(())
    }
}
