//! The application: what happens in each frame.

use std::{path::PathBuf, rc::Rc, sync::mpsc::Receiver};

use anyhow::{Context as _, Result};
use eframe::egui::{self, Ui};
use throng::Method;
use throng_lab::text::grouped;
use throng_scenes::{SpawnKind, palette::BACKGROUND};

use crate::{
    car_keys,
    notice::Notice,
    panels::{Command, Panels, style},
    platform::{self, Host},
    pointer::Tool,
    scene_file::{FileSender, SceneFile},
    screen_text,
    session::{BRUTE_LIMIT, Session},
    setup::{EngineOptions, SceneChoice, Setup},
    source::Source,
    viewport::Viewport,
};

/// The user counts as busy with the controls for this many seconds after moving the pointer over them.
const BUSY_SECONDS: f32 = 0.5;

/// What the playground starts with, from the command line or the URL.
pub struct Launch {
    pub setup: Setup,
    pub file: Option<PathBuf>,
    /// The errors in the settings, which are shown once the playground has started.
    pub errors: Vec<anyhow::Error>,
    pub host: Host,
}

pub struct Playground {
    setup: Setup,
    source: Source,
    session: Session,
    viewport: Viewport,
    panels: Panels,
    notice: Notice,
    file_sender: FileSender,
    opened_files: Receiver<Result<SceneFile>>,
    host: Host,
    /// The file named on the command line, until it has opened. If it failed to open, Reset tries again.
    pending_file: Option<PathBuf>,
    /// The time of the previous frame in seconds, if the scene was running then.
    last_frame: Option<f64>,
}

impl Playground {
    pub fn new(creation: &eframe::CreationContext<'_>, launch: Launch) -> Result<Self> {
        let Launch { setup, file, errors, host } = launch;
        style::apply(&creation.egui_ctx);
        let source = Source::BuiltIn(setup.choice);
        let (file_sender, opened_files) = FileSender::new(creation.egui_ctx.clone());
        let session = source.start()?;
        let viewport = Viewport::new(creation.gl.as_deref().context("there is no OpenGL")?, &session)?;

        let mut playground = Self {
            setup,
            source,
            session,
            viewport,
            panels: Panels::default(),
            notice: Notice::default(),
            file_sender,
            opened_files,
            host,
            pending_file: file,
            last_frame: None,
        };
        playground.select_default_tool();
        if let Some(path) = playground.pending_file.clone() {
            playground.open(SceneFile::read(path));
        }
        // Opening a file resets the engine's options, but those that were given at launch must win.
        playground.setup = setup;
        if !errors.is_empty() {
            let messages: Vec<String> = errors.iter().map(|error| format!("{error:#}")).collect();
            playground.notice.set(&messages.join("\n"));
        }
        Ok(playground)
    }

    /// Starts a scene and returns whether that worked. If it did not, the current scene keeps running.
    fn restart(&mut self, source: Source) -> bool {
        let Some(mut session) = self.notice.check(source.start()) else { return false };
        session.auto_pause = self.session.auto_pause;
        session.auto_pause.restart();
        let has_same_bounds = session.simulation.view_bounds() == self.session.simulation.view_bounds();
        self.session = session;
        self.source = source;
        self.last_frame = None;
        self.pending_file = None;
        self.notice.clear();
        self.viewport.restart();
        if !(has_same_bounds && self.viewport.camera.is_worth_keeping(self.session.simulation.view_bounds()))
        {
            self.viewport.fit(&self.session);
        }
        // The file may have been edited, and lost the sun or the particles that the tool needs.
        if !self.viewport.pointer.tool.is_available(&mut *self.session.simulation) {
            self.select_default_tool();
        }
        true
    }

    /// Starts a different scene. The engine's options return to the scene's own, except for the index and the
    /// threads.
    fn switch(&mut self, source: Source) {
        if self.restart(source) {
            let EngineOptions { method, threads, .. } = self.setup.engine;
            self.setup.engine = EngineOptions { method, threads, ..EngineOptions::default() };
            self.viewport.fit(&self.session);
            self.select_default_tool();
        }
    }

    fn open(&mut self, file: Result<SceneFile>) {
        if let Some(file) = self.notice.check(file) {
            self.switch(Source::File(Rc::new(file)));
        }
    }

    fn select_default_tool(&mut self) {
        let has_sun = self.session.simulation.has_sun();
        self.viewport.pointer.tool = if has_sun { Tool::Add(SpawnKind::Planet) } else { Tool::Hand };
    }

    fn execute(&mut self, command: Command) -> Result<()> {
        match command {
            Command::Pick(scene) => {
                self.setup.choice = SceneChoice::of(scene);
                self.switch(Source::BuiltIn(self.setup.choice));
            }
            Command::OpenFile => platform::ask_for_file(self.file_sender.clone()),
            Command::Reset if let Some(path) = self.pending_file.clone() => self.open(SceneFile::read(path)),
            Command::Reset => _ = self.restart(self.source.refreshed()?),
            Command::Step => {
                self.setup.is_paused = true;
                self.session.auto_pause.stay_paused();
                self.session.step()?;
            }
            Command::Toss => self.session.simulation.toss()?,
            Command::Fit => self.viewport.refit(&self.session)?,
        }
        Ok(())
    }

    /// Brings the session into line with the settings. The scene is not restarted, nor the URL updated, while
    /// a slider is being dragged.
    fn apply_setup(&mut self, is_dragging: bool) -> Result<()> {
        if let Source::BuiltIn(choice) = self.source
            && choice != self.setup.choice
            && !is_dragging
            && !self.restart(Source::BuiltIn(self.setup.choice))
        {
            self.setup.choice = choice;
        }
        if !self.session.can_use(self.setup.engine.method) {
            self.setup.engine.method = Method::Auto;
            self.notice.set(&format!(
                "Brute force stops at {} colliders, so the index is now auto.",
                grouped(BRUTE_LIMIT)
            ));
        }
        if let (Some(rate), Some(emitter)) =
            (&mut self.setup.engine.pour_rate, self.session.simulation.emitter())
            && *rate > emitter.max_per_step
        {
            *rate = emitter.max_per_step;
            self.notice
                .set(&format!("The pour rate is now {}, the most that this scene takes.", grouped(*rate)));
        }
        if !is_dragging {
            self.host.share(self.setup, matches!(self.source, Source::File(_)));
        }
        self.session.apply(self.setup.engine)
    }

    /// Takes the steps that are due in this frame. A step that fails pauses the scene.
    fn advance(&mut self, context: &egui::Context, view: egui::Rect) -> Result<()> {
        let (now, user_is_busy) = context.input(|input| {
            let is_on_controls = input.pointer.latest_pos().is_some_and(|position| !view.contains(position));
            (input.time, is_on_controls && input.pointer.time_since_last_movement() < BUSY_SECONDS)
        });
        let last_frame = std::mem::replace(&mut self.last_frame, (!self.setup.is_paused).then_some(now));
        if self.setup.is_paused {
            return Ok(());
        }
        context.request_repaint();
        let elapsed = last_frame.map_or(0.0, |last| (now - last) as f32);
        self.viewport.record_frame_time(elapsed - self.session.clock.spent());
        self.session.advance(elapsed, user_is_busy).inspect_err(|_| self.setup.is_paused = true)
    }
}

impl eframe::App for Playground {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let context = ui.ctx().clone();
        if let Some(file) = context.input(|input| input.raw.dropped_files.last().cloned()) {
            platform::read_dropped_file(&*file, self.file_sender.clone());
        }
        while let Ok(file) = self.opened_files.try_recv() {
            self.open(file);
        }

        let before = self.setup;
        let commands =
            self.panels.show(ui, &mut self.setup, &self.source, &mut self.session, &mut self.viewport);
        if !commands.is_empty() {
            context.request_repaint();
        }
        self.session.simulation.drive(car_keys::controls(&context, self.session.is_2d()));
        let view = ui.available_rect_before_wrap();
        self.viewport.play(&context, &mut self.session, view);
        let is_dragging = context.input(|input| input.pointer.any_down());
        // The settings are applied before the commands, so that Step uses this frame's settings, and again
        // afterwards, so that a scene that a command has started gets them too.
        let outcome = self
            .apply_setup(is_dragging)
            .and_then(|()| commands.into_iter().try_for_each(|command| self.execute(command)))
            .and_then(|()| self.apply_setup(is_dragging))
            .and_then(|()| self.session.update_auto_pause(&mut self.setup.is_paused))
            .and_then(|()| self.advance(&context, view));
        self.notice.check(outcome);

        let outcome = self.viewport.show(ui, &mut self.session, &mut self.setup, self.source.heading());
        self.notice.check(outcome);
        self.notice.show(&context, view);
        // The controls were drawn before the settings changed, so they need another frame.
        if before != self.setup {
            context.request_repaint();
        }
    }

    fn clear_color(&self, _: &egui::Visuals) -> [f32; 4] {
        style::colour(BACKGROUND).to_normalized_gamma_f32()
    }

    fn output_hook(&mut self, _: &egui::Context, output: &mut egui::FullOutput) {
        if self.host.wants_screen_text {
            self.host.publish(&screen_text::to_json(output));
        }
    }
}
