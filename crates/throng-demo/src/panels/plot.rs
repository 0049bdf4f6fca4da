//! The plot of step time by stage, and the counters beside it.

use eframe::egui::{Align, Align2, Color32, Layout, RichText, Sense, Ui, Vec2, vec2};
use egui_plot::{FilledArea, GridMark, Plot, PlotPoint, PlotUi, Text, VLine};
use throng::{StepStats, StepTimes};
use throng_exec::greater;
use throng_lab::text::{figure, grouped};
use throng_scenes::palette::Colour;

use super::style::{self, DIM, TEXT};
use crate::{
    history::{self, History, Sample},
    session::Session,
    viewport::Viewport,
};

/// The least width, in points, at which the counters fit beside the plot.
pub const SIDE_BY_SIDE: f32 = 600.0;

const COLUMN: f32 = 150.0;

/// In the order of [`StepTimes::stages`].
const STAGE_COLOURS: [Colour; 9] = [
    [150, 160, 186],
    [236, 96, 96],
    [244, 160, 72],
    [232, 216, 104],
    [88, 206, 140],
    [72, 208, 220],
    [232, 124, 200],
    [76, 140, 244],
    [160, 128, 244],
];

pub fn show(ui: &mut Ui, session: &Session, viewport: &Viewport, is_stacked: bool) {
    ui.add_space(6.0);
    let tables = |ui: &mut Ui| {
        ui.horizontal_top(|ui| {
            column(ui, |ui| stage_times(ui, &session.history));
            ui.add_space(12.0);
            column(ui, |ui| counters(ui, session, viewport));
        });
    };
    if is_stacked {
        plot(ui, &session.history, vec2(ui.available_width(), 100.0));
        tables(ui);
    } else {
        ui.horizontal_top(|ui| {
            plot(ui, &session.history, ui.available_size() - vec2(2.0 * COLUMN + 40.0, 6.0));
            tables(ui);
        });
    }
}

fn stage_ms(sample: &Sample, stage: usize) -> f64 {
    sample.stats.times.stages().nth(stage).map_or(0.0, |(_, time)| time.as_secs_f64() * 1e3)
}

fn stages() -> impl Iterator<Item = (usize, &'static str, Color32)> {
    let colours = STAGE_COLOURS.into_iter().cycle().map(style::colour);
    StepTimes::default()
        .stages()
        .zip(colours)
        .enumerate()
        .map(|(stage, ((name, _), colour))| (stage, name, colour))
}

fn plot(ui: &mut Ui, history: &History, size: Vec2) {
    let first: usize = history.steps - history.samples.len();
    let mut totals: Vec<f64> =
        history.samples.iter().map(|sample| sample.stats.times.total.as_secs_f64() * 1e3).collect();
    totals.sort_by(|a, b| b.total_cmp(a));
    // A few slow steps, such as a scene's first, may run off the top.
    let top: f64 =
        1.25 * f64::from(greater(totals.get(totals.len() / 60).map_or(1.0, |&time| time as f32), 0.01));
    let plot = (Plot::new("steps").width(size.x).height(size.y).sense(Sense::empty()))
        .show_axes([false, true])
        .show_grid([false, true])
        .grid_color(style::colour([70, 78, 100]))
        .grid_fade(0.0)
        .y_grid_spacer(move |_| marks(top))
        .show_x(false)
        .show_y(false)
        .allow_scroll(false)
        .allow_zoom(false)
        .y_axis_min_width(44.0)
        .y_axis_formatter(|mark, _| format!("{} ms", mark.value as f32));
    plot.show(ui, |plot: &mut PlotUi<'_>| {
        plot.set_plot_bounds_x(first as f64..=(first + history::LENGTH) as f64);
        plot.set_plot_bounds_y(0.0..=top);
        // Each step is a level stretch, so that a single one shows.
        let steps: Vec<f64> =
            (first..history.steps).flat_map(|step| [step as f64, step as f64 + 1.0]).collect();
        let mut below: Vec<f64> = vec![0.0; steps.len()];
        for (stage, name, colour) in stages().filter(|_| !steps.is_empty()) {
            let times = history.samples.iter().flat_map(|sample| [stage_ms(sample, stage); 2]);
            let above: Vec<f64> = below.iter().zip(times).map(|(below, time)| below + time).collect();
            plot.add(FilledArea::new(name, &steps, &below, &above).fill_color(colour));
            below = above;
        }
        for (step, (before, after)) in
            (first + 1..).zip(history.samples.iter().zip(history.samples.iter().skip(1)))
        {
            if before.method != after.method {
                let name: &str = after.method.name();
                plot.vline(VLine::new(name, step as f64).color(DIM));
                let label = Text::new(name, PlotPoint::new(step as f64 + 2.0, top), format!("{name} "));
                plot.text(label.anchor(Align2::LEFT_TOP).color(TEXT));
            }
        }
    });
}

/// Up to five round numbers above zero and below `top`.
fn marks(top: f64) -> Vec<GridMark> {
    let power: f64 = libm::exp10(libm::log10(top / 5.0).floor());
    let fitting = [1.0, 2.0, 5.0].map(|digit| digit * power).into_iter().find(|step| 5.0 * step >= top);
    let step_size: f64 = fitting.unwrap_or(10.0 * power);
    (1..=5)
        .map(|count| GridMark { value: f64::from(count) * step_size, step_size: top })
        .filter(|mark| mark.value < 0.94 * top)
        .collect()
}

fn stage_times(ui: &mut Ui, history: &History) {
    let total: f64 = history.recent(|sample| sample.stats.times.total.as_secs_f64() * 1e3);
    row(ui, None, "step, ms", &figure(total));
    for (stage, name, colour) in stages() {
        row(ui, Some(colour), name, &format!("{:.2}", history.recent(|sample| stage_ms(sample, stage))));
    }
}

fn counters(ui: &mut Ui, session: &Session, viewport: &Viewport) {
    let last: Option<&Sample> = session.history.samples.back();
    let stats: StepStats = last.map(|sample| sample.stats).unwrap_or_default();
    row(ui, None, "drawing prep, ms", &format!("{:.2}", viewport.sketch_ms));
    for (name, count) in [
        ("steps", session.history.steps),
        ("bodies", session.simulation.body_count()),
        ("asleep", stats.sleeping_bodies),
        ("particles", session.simulation.particle_count()),
        ("box pairs", stats.box_pairs),
        ("overlaps", stats.overlaps),
        ("solid contacts", stats.contacts),
        ("cells drawn", viewport.cell_count()),
        ("allocations", last.map_or(0, |sample| sample.allocations)),
    ] {
        row(ui, None, name, &grouped(count));
    }
}

fn column(ui: &mut Ui, add: impl FnOnce(&mut Ui)) {
    ui.allocate_ui_with_layout(vec2(COLUMN, ui.available_height()), Layout::top_down(Align::LEFT), |ui| {
        ui.spacing_mut().item_spacing = vec2(5.0, 1.0);
        ui.spacing_mut().interact_size.y = 15.5;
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
