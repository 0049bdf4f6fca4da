//! One run of one scene.

use anyhow::{Context, Result};
use throng::{Method, Threads};
use throng_exec::Stopwatch;
use throng_scenes::{AnyScene, LiveSettings, Settings, Simulation, d2, d3};

use crate::{
    HEAP,
    brake::Brake,
    brute_cost::BruteCost,
    history::{History, Sample},
    pacer::Pacer,
    platform,
    setup::Engine,
};

/// About 400 MB of pairs, which a browser can still give.
const PAIR_LIMIT: usize = 8_000_000;

/// Above this many colliders a step by brute force takes seconds.
pub const BRUTE_LIMIT: usize = 50_000;

pub struct Session {
    pub simulation: Box<dyn Simulation>,
    pub history: History,
    pub pacer: Pacer,
    pub brake: Brake,
    brute_cost: BruteCost,
    /// What the scene asks for, and what is in force.
    own: LiveSettings,
    pub dials: LiveSettings,
    own_pour_rate: Option<usize>,
    applied: Engine,
}

impl Session {
    pub fn start(scene: &AnyScene) -> Result<Self> {
        let (substeps, particle_substeps, sleep_allowed): (u32, u32, bool) = match scene {
            AnyScene::D2(d2::SceneDef { description, .. }) => {
                (description.substeps, description.particle_substeps, description.sleep)
            }
            AnyScene::D3(d3::SceneDef { description, .. }) => {
                (description.substeps, description.particle_substeps, description.sleep)
            }
        };
        let own = LiveSettings {
            method: Method::Auto,
            threads: Threads::all(),
            substeps,
            particle_substeps,
            sleep_allowed,
        };
        let settings = Settings { threads: Threads::all(), pair_limit: PAIR_LIMIT, ..Settings::default() };
        let mut simulation = scene.start(&settings)?;
        Ok(Self {
            own_pour_rate: simulation.emitter().map(|tap| tap.per_step),
            simulation,
            brake: Brake::default(),
            brute_cost: BruteCost::default(),
            history: History::default(),
            pacer: Pacer::default(),
            dials: own.clone(),
            own,
            applied: Engine::default(),
        })
    }

    pub fn is_flat(&self) -> bool {
        self.simulation.dimensions() == 2
    }

    pub fn can_use(&self, method: Method) -> bool {
        method != Method::Brute || self.simulation.collider_count() <= BRUTE_LIMIT
    }

    /// What an index is called in this scene's dimension.
    pub fn name_of(&self, method: Method) -> &'static str {
        if method == Method::Octree && !self.is_flat() { "octree" } else { method.name() }
    }

    /// About what a step by brute force would take: the last step, with its search replaced.
    pub fn brute_step_ms(&self) -> f64 {
        let colliders = self.simulation.collider_count();
        let Some(Sample { stats, .. }) = self.history.samples.back() else {
            return self.brute_cost.search_ms(colliders);
        };
        let rest = stats.times.total.saturating_sub(stats.times.pairs);
        rest.as_secs_f64() * 1e3 + self.brute_cost.search_ms(stats.boxes_searched.min(colliders))
    }

    /// Pauses if the next step would freeze the playground, and resumes once it would not.
    pub fn work_brake(&mut self, is_paused: &mut bool) -> Result<()> {
        self.brute_cost.refine(self.is_flat())?;
        let method = self.dials.method;
        let step_ms = match method {
            Method::Brute => {
                self.history.time_of(method).into_iter().chain([self.brute_step_ms()]).max_by(f64::total_cmp)
            }
            _ => self.history.sustained_ms(method),
        };
        self.brake.update(method, step_ms.unwrap_or(0.0), is_paused);
        Ok(())
    }

    /// Whether the chosen index has taken a step. Until then the cells are those of the last.
    pub fn has_indexed(&self) -> bool {
        self.history.samples.back().is_some_and(|sample| sample.method == self.dials.method)
    }

    /// Puts the user's choices in force, if they have changed.
    pub fn apply(&mut self, engine: Engine) -> Result<()> {
        let old: Engine = std::mem::replace(&mut self.applied, engine);
        if old == engine {
            return Ok(());
        }
        if let (Some(tap), Some(rate)) = (self.simulation.emitter(), engine.pour_rate.or(self.own_pour_rate))
        {
            tap.per_step = rate;
        }
        self.dials = LiveSettings {
            method: engine.method,
            threads: match engine.threads {
                threads if threads == old.threads => self.dials.threads.clone(),
                threads => threads.map_or(Ok(Threads::all()), platform::threads)?,
            },
            substeps: engine.substeps.unwrap_or(self.own.substeps),
            particle_substeps: engine.particle_substeps.unwrap_or(self.own.particle_substeps),
            sleep_allowed: engine.sleep.unwrap_or(self.own.sleep_allowed),
        };
        Ok(self.simulation.apply_settings(&self.dials)?)
    }

    /// Takes the steps that are due in a frame that comes `elapsed` seconds after the last.
    pub fn advance(&mut self, elapsed: f32, user_is_busy: bool) -> Result<()> {
        let (mut pacer, time_step): (Pacer, f32) =
            (std::mem::take(&mut self.pacer), self.simulation.time_step());
        let outcome: Result<()> = pacer.frame(elapsed, time_step, user_is_busy, || self.step());
        self.pacer = pacer;
        outcome
    }

    /// Takes one step, and tells how many seconds that took.
    pub fn step(&mut self) -> Result<f32> {
        let (watch, number): (Stopwatch, usize) = (Stopwatch::start(), self.history.steps + 1);
        self.simulation.steer().with_context(|| format!("step {number}"))?;
        let (outcome, usage) = HEAP.measure(|| self.simulation.step());
        outcome.with_context(|| format!("step {number}"))?;
        let stats = *self.simulation.stats();
        self.history.record(Sample { stats, allocations: usage.allocations, method: self.dials.method });
        Ok(watch.elapsed().as_secs_f32())
    }
}
