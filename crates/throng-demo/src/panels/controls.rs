//! The settings of the scene, the engine and the overlays.

use std::ops::RangeInclusive;

use eframe::egui::{Button, Grid, Slider, SliderClamping, Ui, emath::Numeric};
use throng::Method;
use throng_lab::text::{figure, grouped};

use super::style::{aside, section};
use crate::{
    platform,
    session::{BRUTE_LIMIT, Session},
    setup::{COUNTS, Engine, SUBSTEPS, Setup},
    source::Source,
};

pub fn show(ui: &mut Ui, setup: &mut Setup, source: &Source, session: &mut Session) {
    ui.spacing_mut().slider_width = 74.0;
    ui.spacing_mut().button_padding.x = 5.0;
    section(ui, "SETTINGS");
    Grid::new("settings").min_col_width(66.0).show(ui, |ui| {
        if matches!(source, Source::BuiltIn(_)) {
            setup.recipe.count =
                slider(ui, "Count", setup.recipe.count, COUNTS).unwrap_or(setup.recipe.count);
        }
        sliders(ui, &mut setup.engine, session);
    });
    let mut may_sleep: bool = session.dials.sleep_allowed;
    if ui.checkbox(&mut may_sleep, "Bodies may sleep").changed() {
        setup.engine.sleep = Some(may_sleep);
    }
    if platform::max_threads() == 1 {
        aside(ui, "There is only one thread here.");
    }

    section(ui, "SPATIAL INDEX");
    ui.vertical_centered_justified(|ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        Method::ALL.iter().for_each(|&method| method_button(ui, method, &mut setup.engine.method, session));
    });
    if session.simulation.tap().is_some() {
        aside(ui, "It serves bodies. Particles have a grid of their own.");
    }

    section(ui, "OVERLAYS");
    ui.columns_const::<2, _>(|columns| {
        for (index, (name, is_on)) in setup.overlays.switches().into_iter().enumerate() {
            columns[index % 2].checkbox(is_on, name);
        }
    });
    if setup.overlays.cells && matches!(setup.engine.method, Method::Auto | Method::Brute) {
        aside(ui, &format!("{} has no cells to draw. Try another index.", setup.engine.method.name()));
    } else if setup.overlays.cells && !session.has_indexed() {
        aside(ui, "The cells will show after a step.");
    } else if setup.overlays.cells && session.simulation.stats().sleeping_bodies > 0 {
        aside(ui, "An index may leave out bodies that sleep.");
    }
    if setup.overlays.sleep {
        aside(ui, if may_sleep { "Sleeping bodies are blue." } else { "Bodies may not sleep now." });
    }
}

fn sliders(ui: &mut Ui, engine: &mut Engine, session: &mut Session) {
    let (dials, simulation) = (&session.dials, &mut session.simulation);
    engine.substeps = slider(ui, "Sub-steps", dials.substeps, SUBSTEPS).or(engine.substeps);
    if let Some(tap) = simulation.tap() {
        engine.particle_substeps =
            slider(ui, "of particles", dials.particle_substeps, SUBSTEPS).or(engine.particle_substeps);
        tap.each_step =
            slider(ui, "Pour a step", tap.each_step, 1..=tap.most_each_step).unwrap_or(tap.each_step);
    }
    if platform::max_threads() > 1 {
        engine.threads =
            slider(ui, "Threads", dials.threads.count(), 1..=platform::max_threads()).or(engine.threads);
    }
}

/// A row of the grid. Tells the new value, if the user has changed it.
fn slider<T: Numeric>(ui: &mut Ui, name: &str, mut value: T, range: RangeInclusive<T>) -> Option<T> {
    ui.label(name);
    let slider = (Slider::new(&mut value, range).logarithmic(true).clamping(SliderClamping::Edits))
        .update_while_editing(false)
        .custom_formatter(|number, _| grouped(number as usize))
        .custom_parser(|text| {
            text.replace([',', ' '], "").parse().ok().filter(|number: &f64| number.is_finite())
        });
    let is_changed: bool = ui.add(slider).changed();
    ui.end_row();
    is_changed.then_some(value)
}

/// Beside each method is the step time that it had when it last ran.
fn method_button(ui: &mut Ui, method: Method, chosen: &mut Method, session: &Session) {
    let name: &str = if method == Method::Octree && !session.is_flat() { "octree" } else { method.name() };
    let time: String =
        session.history.time_of(method).map(|time| format!("{} ms", figure(time))).unwrap_or_default();
    let button = Button::selectable(*chosen == method, name).right_text(time);
    let response = ui.add_enabled(session.can_use(method), button);
    if response
        .on_disabled_hover_text(format!("Brute force stops at {} colliders.", grouped(BRUTE_LIMIT)))
        .clicked()
    {
        *chosen = method;
    }
}
