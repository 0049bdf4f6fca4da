//! The playground as a whole: what happens in a frame.

use std::{path::PathBuf, rc::Rc, sync::mpsc::Receiver};

use anyhow::{Context as _, Result};
use eframe::egui::{self, Ui};
use throng::Method;
use throng_lab::text::grouped;
use throng_scenes::{SpawnKind, palette::BACKGROUND};

use crate::{
    notice::Notice,
    panels::{Command, Panels, style},
    platform::{self, Host},
    pointer::Tool,
    scene_file::{Inbox, SceneFile},
    session::{BRUTE_LIMIT, Session},
    setup::{Engine, Recipe, Setup},
    source::Source,
    transcript,
    viewport::Viewport,
};

/// For how many seconds after the pointer has moved over the controls the user counts as busy with them.
const BUSY_SECONDS: f32 = 0.5;

/// How the playground begins.
pub struct Launch {
    pub setup: Setup,
    pub file: Option<PathBuf>,
    /// What was wrong with the settings.
    pub faults: Vec<anyhow::Error>,
    pub host: Host,
}

pub struct Playground {
    setup: Setup,
    source: Source,
    session: Session,
    viewport: Viewport,
    panels: Panels,
    notice: Notice,
    inbox: Inbox,
    arrivals: Receiver<Result<SceneFile>>,
    host: Host,
    /// A file from the command line that has yet to open. Reset tries it again.
    awaited: Option<PathBuf>,
    /// When the last frame was, if the scene ran in it.
    last_frame: Option<f64>,
}

impl Playground {
    pub fn new(creation: &eframe::CreationContext<'_>, launch: Launch) -> Result<Self> {
        let Launch { setup, file, faults, host } = launch;
        style::apply(&creation.egui_ctx);
        let (source, (inbox, arrivals)) =
            (Source::BuiltIn(setup.recipe), Inbox::new(creation.egui_ctx.clone()));
        let session: Session = source.start()?;
        let viewport = Viewport::new(creation.gl.as_deref().context("there is no OpenGL")?, &session)?;
        let (panels, notice, last_frame) = Default::default();
        let mut this = Self {
            setup,
            source,
            session,
            viewport,
            panels,
            notice,
            inbox,
            arrivals,
            host,
            awaited: file,
            last_frame,
        };
        this.choose_first_tool();
        if let Some(path) = this.awaited.clone() {
            this.open(SceneFile::read(path));
        }
        // A file that opened has taken the settings back to its own.
        this.setup = setup;
        if !faults.is_empty() {
            this.notice
                .set(&faults.iter().map(|fault| format!("{fault:#}")).collect::<Vec<String>>().join("\n"));
        }
        Ok(this)
    }

    /// Starts a scene, and tells whether that worked. If not, the running one goes on.
    fn restart(&mut self, source: Source) -> bool {
        let Some(mut session) = self.notice.check(source.start()) else { return false };
        session.brake = self.session.brake;
        session.brake.restart();
        let is_same_stage: bool = session.simulation.view_bounds() == self.session.simulation.view_bounds();
        (self.session, self.source, self.last_frame) = (session, source, None);
        self.awaited = None;
        self.notice.clear();
        self.viewport.restart();
        if !(is_same_stage && self.viewport.camera.is_worth_keeping(self.session.simulation.view_bounds())) {
            self.viewport.fit(&self.session);
        }
        // A file may have lost its sun or its particles since it was last read.
        if !self.viewport.pointer.tool.suits(&mut *self.session.simulation) {
            self.choose_first_tool();
        }
        true
    }

    /// Starts another scene, with its own settings.
    fn switch(&mut self, source: Source) {
        if self.restart(source) {
            let Engine { method, threads, .. } = self.setup.engine;
            self.setup.engine = Engine { method, threads, ..Engine::default() };
            self.viewport.fit(&self.session);
            self.choose_first_tool();
        }
    }

    fn open(&mut self, file: Result<SceneFile>) {
        if let Some(file) = self.notice.check(file) {
            self.switch(Source::File(Rc::new(file)));
        }
    }

    fn choose_first_tool(&mut self) {
        let has_sun: bool = self.session.simulation.has_sun();
        self.viewport.pointer.tool = if has_sun { Tool::Add(SpawnKind::Planet) } else { Tool::Hand };
    }

    fn obey(&mut self, command: Command) -> Result<()> {
        match command {
            Command::Pick(scene) => {
                self.setup.recipe = Recipe::of(scene);
                self.switch(Source::BuiltIn(self.setup.recipe));
            }
            Command::OpenFile => platform::ask_for_file(self.inbox.clone()),
            Command::Reset if let Some(path) = self.awaited.clone() => self.open(SceneFile::read(path)),
            Command::Reset => _ = self.restart(self.source.refreshed()?),
            Command::Step => {
                self.setup.is_paused = true;
                self.session.brake.stay_paused();
                self.session.step()?;
            }
            Command::Toss => self.session.simulation.toss()?,
            Command::Fit => self.viewport.refit(&self.session)?,
        }
        Ok(())
    }

    /// Makes the session what the settings ask for. A slider that is being dragged has not made up its mind.
    fn reconcile(&mut self, is_dragging: bool) -> Result<()> {
        if let Source::BuiltIn(recipe) = self.source
            && recipe != self.setup.recipe
            && !is_dragging
            && !self.restart(Source::BuiltIn(self.setup.recipe))
        {
            self.setup.recipe = recipe;
        }
        if !self.session.can_use(self.setup.engine.method) {
            self.setup.engine.method = Method::Auto;
            self.notice.set(&format!(
                "Brute force stops at {} colliders, so the index is now auto.",
                grouped(BRUTE_LIMIT)
            ));
        }
        if let (Some(rate), Some(tap)) = (&mut self.setup.engine.pour_rate, self.session.simulation.emitter())
            && *rate > tap.max_per_step
        {
            *rate = tap.max_per_step;
            self.notice
                .set(&format!("The pour rate is now {}, the most that this scene takes.", grouped(*rate)));
        }
        if !is_dragging {
            self.host.share(self.setup, matches!(self.source, Source::File(_)));
        }
        self.session.apply(self.setup.engine)
    }

    fn advance(&mut self, context: &egui::Context, view: egui::Rect) -> Result<()> {
        let (now, user_is_busy): (f64, bool) = context.input(|input| {
            let is_on_controls: bool = input.pointer.latest_pos().is_some_and(|spot| !view.contains(spot));
            (input.time, is_on_controls && input.pointer.time_since_last_movement() < BUSY_SECONDS)
        });
        let last_frame: Option<f64> =
            std::mem::replace(&mut self.last_frame, (!self.setup.is_paused).then_some(now));
        if self.setup.is_paused {
            return Ok(());
        }
        context.request_repaint();
        let elapsed: f32 = last_frame.map_or(0.0, |last| (now - last) as f32);
        self.viewport.note_frame(elapsed - self.session.pacer.spent());
        self.session.advance(elapsed, user_is_busy).inspect_err(|_| self.setup.is_paused = true)
    }
}

impl eframe::App for Playground {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let context: egui::Context = ui.ctx().clone();
        if let Some(file) = context.input(|input| input.raw.dropped_files.last().cloned()) {
            platform::read_dropped_file(&*file, self.inbox.clone());
        }
        while let Ok(file) = self.arrivals.try_recv() {
            self.open(file);
        }

        let before: Setup = self.setup;
        let commands: Vec<Command> =
            self.panels.show(ui, &mut self.setup, &self.source, &mut self.session, &mut self.viewport);
        if !commands.is_empty() {
            context.request_repaint();
        }
        let view: egui::Rect = ui.available_rect_before_wrap();
        let is_dragging: bool = context.input(|input| input.pointer.any_down());
        // A step should have the settings of this frame, and so should a scene that a command starts.
        let outcome: Result<()> = (self.reconcile(is_dragging))
            .and_then(|()| commands.into_iter().try_for_each(|command| self.obey(command)))
            .and_then(|()| self.reconcile(is_dragging))
            .and_then(|()| self.session.work_brake(&mut self.setup.is_paused))
            .and_then(|()| self.advance(&context, view));
        self.notice.check(outcome);

        let shown: Result<()> =
            self.viewport.show(ui, &mut self.session, &mut self.setup, self.source.heading());
        self.notice.check(shown);
        self.notice.show(&context, view);
        // The controls were drawn before these changes.
        if before != self.setup {
            context.request_repaint();
        }
    }

    fn clear_color(&self, _: &egui::Visuals) -> [f32; 4] {
        style::colour(BACKGROUND).to_normalized_gamma_f32()
    }

    fn output_hook(&mut self, _: &egui::Context, output: &mut egui::FullOutput) {
        if self.host.wants_transcript {
            self.host.publish(&transcript::of(output));
        }
    }
}
