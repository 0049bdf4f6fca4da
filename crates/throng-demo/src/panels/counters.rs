//! The two tables beside the plot: the time of each stage, and the counts.

use eframe::egui::{Align, Color32, Layout, RichText, Ui, Vec2, vec2};
use throng_exec::lesser;
use throng_lab::text::{figure, grouped};

use super::{
    plot::{stage_ms, stages},
    style::DIM,
};
use crate::{
    history::{History, Sample},
    session::Session,
    viewport::Viewport,
};

/// The width of the two tables together, in points, if there is room for it.
pub const WIDTH: f32 = 320.0;

const GAP: f32 = 20.0;
const ROW_HEIGHT: f32 = 15.5;
const ROW_GAP: f32 = 1.0;

pub fn show(ui: &mut Ui, session: &Session, viewport: &Viewport) {
    let width = (lesser(WIDTH, ui.available_width()) - GAP) / 2.0;
    ui.horizontal_top(|ui| {
        ui.spacing_mut().item_spacing.x = GAP;
        column(ui, width, |ui| times(ui, &session.history, viewport));
        column(ui, width, |ui| counters(ui, session, viewport));
    });
}

fn times(ui: &mut Ui, history: &History, viewport: &Viewport) {
    let total = history.recent_mean(Sample::total_ms);
    row(ui, None, "step, ms", &figure(total));
    for (stage, name, colour) in stages() {
        row(ui, Some(colour), name, &format!("{:.2}", history.recent_mean(|sample| stage_ms(sample, stage))));
    }
    row(ui, None, "drawing prep, ms", &format!("{:.2}", viewport.draw_list_ms));
}

fn counters(ui: &mut Ui, session: &Session, viewport: &Viewport) {
    let last = session.history.samples.back();
    let stats = last.map(|sample| sample.stats).unwrap_or_default();
    for (name, count) in [
        ("steps", session.history.steps),
        ("bodies", session.simulation.body_count()),
        ("asleep", stats.sleeping_bodies),
        ("particles", session.simulation.particle_count()),
        ("box pairs", stats.box_pairs),
        ("overlaps", stats.overlaps),
        ("solid contacts", stats.contacts),
        ("exact islands", stats.exact_islands),
        ("exact contacts", stats.exact_contacts),
        ("exact iterations", stats.exact_iterations),
        ("cells drawn", viewport.cell_count()),
        ("allocations", last.map_or(0, |sample| sample.allocations)),
    ] {
        row(ui, None, name, &grouped(count));
    }
    if has_joints(session) {
        row(ui, None, "joints", &grouped(session.simulation.joint_count()));
        row(ui, None, "direct joints", &grouped(stats.direct_joints));
        row(ui, None, "mended linkages", &grouped(stats.mended_linkages));
    }
}

/// The height of the rows that only a scene with joints has, in points.
pub fn extra_height(session: &Session) -> f32 {
    if has_joints(session) { 3.0 * (ROW_HEIGHT + ROW_GAP) } else { 0.0 }
}

fn has_joints(session: &Session) -> bool {
    session.simulation.joint_count() > 0
}

fn column(ui: &mut Ui, width: f32, add: impl FnOnce(&mut Ui)) {
    ui.allocate_ui_with_layout(vec2(width, 0.0), Layout::top_down(Align::LEFT), |ui| {
        ui.spacing_mut().item_spacing = vec2(5.0, ROW_GAP);
        ui.spacing_mut().interact_size.y = ROW_HEIGHT;
        add(ui);
    });
}

fn row(ui: &mut Ui, swatch: Option<Color32>, name: &str, value: &str) {
    ui.horizontal(|ui| {
        if let Some(colour) = swatch {
            let (_, rect) = ui.allocate_space(Vec2::splat(8.0));
            ui.painter().rect_filled(rect, 2.0, colour);
        }
        ui.label(RichText::new(name).size(12.0).color(DIM));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.label(RichText::new(value).size(12.0)));
    });
}
