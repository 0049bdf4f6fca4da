//! The view of the scene, and what is written and marked on it.

use std::sync::Arc;

use anyhow::Result;
use eframe::{
    egui::{
        self, Align2, Color32, FontId, Painter, Pos2, Rect, Stroke, TextFormat, Ui, mutex::Mutex,
        text::LayoutJob, vec2,
    },
    egui_glow::CallbackFn,
    glow,
};
use throng_exec::Stopwatch;
use throng_scenes::Toy;

use crate::{
    Overlays, Sketch,
    camera::Camera,
    panels::style::{ACCENT, DIM, TEXT},
    pointer::{Pointer, Tool},
    render::{Renderer, Shot},
    session::Session,
    setup::Setup,
    sketch::MAX_LINES,
};

/// 3D gives up its four samples a pixel when this many frames in a row have been slow for some other reason than steps.
const PATIENCE: u32 = 4;
const SLOW_FRAME_SECONDS: f32 = 0.03;

pub struct Viewport {
    pub pointer: Pointer,
    pub camera: Camera,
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
            camera: Camera::new(session.simulation.stage(), session.is_flat()),
            renderer: Arc::new(Mutex::new(Renderer::new(gl)?)),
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
        self.camera = Camera::new(session.simulation.stage(), session.is_flat());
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
        setup: &Setup,
        heading: [&str; 2],
    ) -> Result<()> {
        let (view, painter) = ui.allocate_painter(ui.available_size(), egui::Sense::click_and_drag());
        if !view.rect.is_positive() {
            return Ok(());
        }
        self.camera.place(view.rect);
        let steps: usize = session.history.steps;
        let acted: Result<bool> = self.pointer.act(&view, &mut self.camera, &mut *session.simulation, steps);
        if !matches!(acted, Ok(false)) || self.sketched != Some((steps, setup.overlays)) {
            self.sketch(session, setup.overlays)?;
            // The counters beside the view were drawn before this.
            ui.ctx().request_repaint();
        }

        // Boxes and contacts are those of the last step, and should lie on their bodies.
        let is_exact: bool = setup.is_paused || setup.overlays.boxes || setup.overlays.contacts;
        let lag: f32 = if is_exact { 0.0 } else { session.pacer.lag(session.simulation.time_step()) };
        let shot = Shot {
            camera: self.camera,
            lag: lag / self.span as f32,
            focus: session.simulation.stage().center(),
            is_fine: self.slow_frames < PATIENCE || (setup.is_paused && !view.dragged()),
        };
        let renderer: Arc<Mutex<Renderer>> = self.renderer.clone();
        let callback = CallbackFn::new(move |info, painter| renderer.lock().paint(painter, &info, &shot));
        painter.add(egui::PaintCallback { rect: view.rect, callback: Arc::new(callback) });

        self.mark(&painter, session);
        self.caption(&painter, view.rect, session, heading, setup.is_paused);
        acted.map(drop)
    }

    fn sketch(&mut self, session: &Session, overlays: Overlays) -> Result<()> {
        let (watch, steps): (Stopwatch, usize) = (Stopwatch::start(), session.history.steps);
        let before: usize = self.sketched.replace((steps, overlays)).map_or(steps, |(steps, _)| steps);
        self.span = (steps - before).max(1);
        let renderer: &mut Renderer = &mut self.renderer.lock();
        renderer.is_uploaded = false;
        renderer.sketch.update(&*session.simulation, overlays)?;
        self.sketch_ms += 0.1 * (watch.elapsed().as_secs_f64() * 1e3 - self.sketch_ms);
        Ok(())
    }

    /// The hand, and the emitter with its aim.
    fn mark(&self, painter: &Painter, session: &mut Session) {
        let bright = Stroke::new(1.5, Color32::WHITE);
        if let Some(hand) = self.pointer.hand() {
            let held: Option<Pos2> =
                session.simulation.held_point().and_then(|point| self.camera.project(point));
            held.into_iter().for_each(|held| _ = painter.line_segment([held, hand], bright));
            painter.circle_stroke(hand, if held.is_some() { 4.0 } else { 14.0 }, bright);
        }
        let Some(&mut tap) = session.simulation.tap() else { return };
        if let [Some(nozzle), Some(target)] = [tap.nozzle, tap.target].map(|point| self.camera.project(point))
        {
            let stroke = Stroke::new(1.5, if tap.is_open { ACCENT } else { DIM });
            painter.circle_stroke(nozzle, 7.0, stroke);
            for arm in [vec2(6.0, 0.0), vec2(0.0, 6.0)] {
                painter.line_segment([target - arm, target + arm], stroke);
            }
        }
    }

    /// The scene's name at the top, and the keys at the bottom.
    fn caption(
        &self,
        painter: &Painter,
        rect: Rect,
        session: &mut Session,
        [name, about]: [&str; 2],
        is_paused: bool,
    ) {
        let write = |runs: &[(&str, f32, Color32)], corner: Align2| {
            let mut job = LayoutJob::default();
            job.wrap.max_width = rect.width() - 32.0;
            for &(text, size, colour) in runs {
                job.append(text, 0.0, TextFormat::simple(FontId::proportional(size), colour));
            }
            let galley = painter.layout_job(job);
            let place: Rect = corner.align_size_within_rect(galley.size(), rect.shrink2(vec2(14.0, 10.0)));
            painter.rect_filled(place.expand(4.0), 5.0, Color32::from_rgba_unmultiplied(15, 17, 24, 200));
            painter.galley(place.min, galley, TEXT);
        };
        let state: String = match session.pacer.speed() {
            _ if self.renderer.lock().sketch.lines.edges.len() >= MAX_LINES => {
                "   too many lines to draw them all".into()
            }
            _ if is_paused => "   paused".into(),
            speed @ ..0.9 => format!("   slowed to {:.0}% of real time", 100.0 * speed),
            _ => String::new(),
        };
        write(
            &[(name, 18.0, TEXT), (&state, 13.0, ACCENT), ("\n", 13.0, DIM), (about, 13.0, DIM)],
            Align2::LEFT_TOP,
        );

        let is_touch: bool = painter.ctx().input(|input| input.has_touch_screen());
        let hints = hints(self.pointer.tool, session.is_flat(), session.simulation.tap().is_some(), is_touch);
        // No-break spaces keep a hint on one line.
        let words = hints.iter().flat_map(|(key, does)| [format!("{key} "), does.to_string()]);
        let words: Vec<String> = words.map(|words| words.replace(' ', "\u{a0}")).collect();
        let runs = words
            .chunks(2)
            .flat_map(|hint| [(&*hint[0], 12.5, TEXT), (&*hint[1], 12.5, DIM), ("     ", 12.5, DIM)]);
        write(&runs.collect::<Vec<_>>(), Align2::LEFT_BOTTOM);
    }
}

/// Each gesture or key that has no button, and what it does.
fn hints(tool: Tool, is_flat: bool, has_tap: bool, is_touch: bool) -> Vec<(&'static str, &'static str)> {
    let (click, look): (&str, &str) =
        (if is_touch { "Tap" } else { "Click" }, if is_flat { "pans" } else { "orbits" });
    let mut hints: Vec<(&str, &str)> = match tool {
        Tool::Hand if has_tap => vec![(click, "pulls balls in"), ("Drag", "moves a body")],
        Tool::Hand => {
            vec![("Drag", if is_flat { "moves a body, or pans" } else { "moves a body, or orbits" })]
        }
        Tool::Add(Toy::Ball) => vec![(click, "adds a ball"), ("Drag", look)],
        Tool::Add(Toy::Box) => vec![(click, "adds a box"), ("Drag", look)],
        Tool::Add(Toy::Planet) => vec![(click, "adds a planet"), ("Drag", look)],
        Tool::Remove => vec![(click, "removes"), ("Drag", look)],
        Tool::Aim => vec![(click, "aims the emitter")],
    };
    if is_touch {
        hints.push(("Two fingers", if is_flat { "pan and zoom" } else { "orbit and zoom" }));
        return hints;
    }
    hints.extend([("Right click", "removes"), ("Right drag", look)]);
    hints.extend((!is_flat).then_some(("Shift drag", "pans")));
    match has_tap {
        true => hints.extend([
            ("P", "aims"),
            ("Enter", "pours"),
            ("Wheel", "sets the rate"),
            ("Ctrl wheel", "zooms"),
        ]),
        false => hints.push(("Wheel", "zooms")),
    }
    hints
}
