//! One run of one scene, with its timing and its settings.

use anyhow::{Context, Result};
use throng::{Method, Threads};
use throng_exec::Stopwatch;
use throng_scenes::{AnyScene, LiveSettings, Settings, Simulation, d2, d3};

use crate::{
    HEAP,
    auto_pause::AutoPause,
    brute_cost::BruteCost,
    history::{History, Sample},
    platform,
    setup::EngineOptions,
    timestep::FixedTimestep,
};

/// This many pairs take about 400 MB, which a browser can still allocate.
const PAIR_LIMIT: usize = 8_000_000;

/// Above this many colliders a step by brute force takes seconds.
pub const BRUTE_LIMIT: usize = 50_000;

pub struct Session {
    pub simulation: Box<dyn Simulation>,
    pub history: History,
    pub clock: FixedTimestep,
    pub auto_pause: AutoPause,
    brute_cost: BruteCost,
    /// The settings that the scene itself asks for.
    scene_settings: LiveSettings,
    /// The settings that are in force.
    pub settings: LiveSettings,
    /// The rate that the scene's emitter starts with.
    scene_pour_rate: Option<usize>,
    /// The options that were last passed to [`apply`](Self::apply).
    applied: EngineOptions,
}

impl Session {
    pub fn start(scene: &AnyScene) -> Result<Self> {
        let (substeps, particle_substeps, sleep_allowed) = match scene {
            AnyScene::D2(d2::SceneDef { description, .. }) => {
                (description.substeps, description.particle_substeps, description.sleep)
            }
            AnyScene::D3(d3::SceneDef { description, .. }) => {
                (description.substeps, description.particle_substeps, description.sleep)
            }
        };
        let scene_settings = LiveSettings {
            method: Method::Auto,
            threads: Threads::all(),
            substeps,
            particle_substeps,
            sleep_allowed,
        };
        let settings = Settings { threads: Threads::all(), pair_limit: PAIR_LIMIT, ..Settings::default() };
        let mut simulation = scene.start(&settings)?;
        Ok(Self {
            scene_pour_rate: simulation.emitter().map(|emitter| emitter.per_step),
            simulation,
            auto_pause: AutoPause::default(),
            brute_cost: BruteCost::default(),
            history: History::default(),
            clock: FixedTimestep::default(),
            settings: scene_settings.clone(),
            scene_settings,
            applied: EngineOptions::default(),
        })
    }

    pub fn is_2d(&self) -> bool {
        self.simulation.dimensions() == 2
    }

    pub fn can_use(&self, method: Method) -> bool {
        method != Method::Brute || self.simulation.collider_count() <= BRUTE_LIMIT
    }

    /// The name of an index in this scene's dimension: the quadtree is an octree in 3D.
    pub fn name_of(&self, method: Method) -> &'static str {
        if method == Method::Octree && !self.is_2d() { "octree" } else { method.name() }
    }

    /// Estimates the time of a step with brute force: the time of the last step, with the estimate in place
    /// of its broad phase.
    pub fn brute_step_ms(&self) -> f64 {
        let colliders = self.simulation.collider_count();
        let Some(Sample { stats, .. }) = self.history.samples.back() else {
            return self.brute_cost.search_ms(colliders);
        };
        let other_stages = stats.times.total.saturating_sub(stats.times.pairs);
        other_stages.as_secs_f64() * 1e3 + self.brute_cost.search_ms(stats.boxes_searched.min(colliders))
    }

    /// Pauses the scene if the next step would freeze the playground, and resumes it once steps are fast
    /// enough.
    pub fn update_auto_pause(&mut self, is_paused: &mut bool) -> Result<()> {
        self.brute_cost.refine(self.is_2d())?;
        let method = self.settings.method;
        let step_ms = match method {
            Method::Brute => {
                self.history.time_of(method).into_iter().chain([self.brute_step_ms()]).max_by(f64::total_cmp)
            }
            _ => self.history.sustained_ms(method),
        };
        self.auto_pause.update(method, step_ms.unwrap_or(0.0), is_paused);
        Ok(())
    }

    /// Whether the chosen index has taken a step. Until it has, the cells are those of the previous index.
    pub fn has_indexed(&self) -> bool {
        self.history.samples.back().is_some_and(|sample| sample.method == self.settings.method)
    }

    /// Applies the user's options, if they have changed.
    pub fn apply(&mut self, engine: EngineOptions) -> Result<()> {
        let old = std::mem::replace(&mut self.applied, engine);
        if old == engine {
            return Ok(());
        }
        if let (Some(emitter), Some(rate)) =
            (self.simulation.emitter(), engine.pour_rate.or(self.scene_pour_rate))
        {
            emitter.per_step = rate;
        }
        self.settings = LiveSettings {
            method: engine.method,
            threads: match engine.threads {
                threads if threads == old.threads => self.settings.threads.clone(),
                threads => threads.map_or(Ok(Threads::all()), platform::threads)?,
            },
            substeps: engine.substeps.unwrap_or(self.scene_settings.substeps),
            particle_substeps: engine.particle_substeps.or(self.scene_settings.particle_substeps),
            sleep_allowed: engine.sleep.unwrap_or(self.scene_settings.sleep_allowed),
        };
        Ok(self.simulation.apply_settings(&self.settings)?)
    }

    /// Takes the steps that are due in a frame that comes `elapsed` seconds after the last.
    pub fn advance(&mut self, elapsed: f32, user_is_busy: bool) -> Result<()> {
        let mut clock = std::mem::take(&mut self.clock);
        let time_step = self.simulation.time_step();
        let outcome = clock.frame(elapsed, time_step, user_is_busy, || self.step());
        self.clock = clock;
        outcome
    }

    /// Takes one step, and returns how many seconds it took.
    pub fn step(&mut self) -> Result<f32> {
        let stopwatch = Stopwatch::start();
        let number = self.history.steps + 1;
        self.simulation.steer().with_context(|| format!("step {number}"))?;
        let (outcome, usage) = HEAP.measure(|| self.simulation.step());
        outcome.with_context(|| format!("step {number}"))?;
        let stats = *self.simulation.stats();
        self.history.record(Sample { stats, allocations: usage.allocations, method: self.settings.method });
        Ok(stopwatch.elapsed().as_secs_f32())
    }
}
