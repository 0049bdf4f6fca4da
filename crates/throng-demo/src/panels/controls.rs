//! The panel with the settings of the scene, the engine and the overlays.

use std::ops::RangeInclusive;

use eframe::egui::{Button, Grid, RichText, Slider, SliderClamping, Ui, emath::Numeric};
use throng::Method;
use throng_lab::text::grouped;

use super::style::{ACCENT, help_text, section};
use crate::{
    platform,
    session::{BRUTE_LIMIT, Session},
    setup::{COUNTS, EngineOptions, SUBSTEPS, Setup},
    source::Source,
    status,
};

pub fn show(ui: &mut Ui, setup: &mut Setup, source: &Source, session: &mut Session) {
    ui.spacing_mut().slider_width = 74.0;
    ui.spacing_mut().button_padding.x = 5.0;
    section(ui, "SETTINGS");
    Grid::new("settings").min_col_width(66.0).show(ui, |ui| {
        if matches!(source, Source::BuiltIn(_)) {
            setup.choice.count =
                slider(ui, "Count", setup.choice.count, COUNTS).unwrap_or(setup.choice.count);
        }
        sliders(ui, &mut setup.engine, session);
    });
    if session.simulation.emitter().is_some() {
        help_text(ui, "The pour rate is in particles per step.");
    }
    let mut may_sleep = session.settings.sleep_allowed;
    if ui.checkbox(&mut may_sleep, "Bodies may sleep").changed() {
        setup.engine.sleep = Some(may_sleep);
    }
    if platform::max_threads() == 1 {
        help_text(ui, "The engine has only one thread here.");
    }

    section(ui, "SPATIAL INDEX");
    ui.vertical_centered_justified(|ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        Method::ALL.iter().for_each(|&method| method_button(ui, method, &mut setup.engine.method, session));
    });
    if let Some(step_ms) = session.auto_pause.step_ms() {
        ui.label(RichText::new(status::auto_paused(step_ms)).size(11.5).color(ACCENT));
    }
    help_text(ui, "The index finds which bodies may touch. Each time is that of a whole step.");
    if session.simulation.emitter().is_some() {
        help_text(ui, "Particles use a grid of their own.");
    }

    section(ui, "OVERLAYS");
    ui.columns_const::<2, _>(|columns| {
        for (index, (name, is_on)) in setup.overlays.switches().into_iter().enumerate() {
            columns[index % 2].checkbox(is_on, name);
        }
        let joints = session.simulation.joint_count();
        let mut is_on = setup.overlays.shows_joints(joints);
        if joints > 0 && columns[0].checkbox(&mut is_on, "joints").changed() {
            setup.overlays.joints = Some(is_on);
        }
    });
    if setup.overlays.cells && matches!(setup.engine.method, Method::Auto | Method::Brute) {
        help_text(ui, &format!("{} has no cells to draw. Try another index.", setup.engine.method.name()));
    } else if setup.overlays.cells && !session.has_indexed() {
        help_text(ui, "The cells will show after a step.");
    } else if setup.overlays.cells && session.simulation.stats().sleeping_bodies > 0 {
        help_text(ui, "An index may leave out bodies that sleep.");
    }
    if setup.overlays.sleep {
        help_text(
            ui,
            if may_sleep { "Sleeping bodies are blue." } else { "Sleep is off, so no body turns blue." },
        );
    }
}

fn sliders(ui: &mut Ui, engine: &mut EngineOptions, session: &mut Session) {
    let settings = &session.settings;
    let simulation = &mut session.simulation;
    engine.substeps = slider(ui, "Sub-steps", settings.substeps, SUBSTEPS).or(engine.substeps);
    // Until the user fixes their number, the slider shows the sub-steps that the particles chose.
    let particle_substeps =
        settings.particle_substeps.unwrap_or(simulation.stats().particle_substeps.max(1) as u32);
    if let Some(emitter) = simulation.emitter() {
        engine.particle_substeps =
            slider(ui, "Particle\nsub-steps", particle_substeps, SUBSTEPS).or(engine.particle_substeps);
        let rate = engine.pour_rate.unwrap_or(emitter.per_step);
        engine.pour_rate = slider(ui, "Pour rate", rate, 1..=emitter.max_per_step).or(engine.pour_rate);
    }
    if platform::max_threads() > 1 {
        engine.threads =
            slider(ui, "Threads", settings.threads.count(), 1..=platform::max_threads()).or(engine.threads);
    }
}

/// Adds a labelled slider as a row of the grid. Returns the new value if the user changed it.
fn slider<T: Numeric>(ui: &mut Ui, name: &str, mut value: T, range: RangeInclusive<T>) -> Option<T> {
    ui.label(name);
    let has_choice = range.start() < range.end();
    let slider = Slider::new(&mut value, range)
        .logarithmic(true)
        .clamping(SliderClamping::Edits)
        .update_while_editing(false)
        .custom_formatter(|number, _| grouped(number as usize))
        .custom_parser(|text| {
            text.replace([',', ' '], "").parse().ok().filter(|number: &f64| number.is_finite())
        });
    let is_changed = ui.add_enabled(has_choice, slider).changed();
    ui.end_row();
    is_changed.then_some(value)
}

/// A button that selects `method`, and shows its step time from when it last ran. Brute force shows an
/// estimate until it has run, because it alone can be thousands of times slower than the others.
fn method_button(ui: &mut Ui, method: Method, chosen: &mut Method, session: &Session) {
    let time = match session.history.time_of(method) {
        Some(ms) => status::duration(ms),
        None if method == Method::Brute => status::rough_duration(session.brute_step_ms()),
        None => String::new(),
    };
    let button = Button::selectable(*chosen == method, session.name_of(method)).right_text(time);
    let response = ui.add_enabled(session.can_use(method), button);
    if response
        .on_disabled_hover_text(format!("Brute force stops at {} colliders.", grouped(BRUTE_LIMIT)))
        .clicked()
    {
        *chosen = method;
    }
}
