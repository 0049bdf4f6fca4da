//! The plot of step time by stage.

use eframe::egui::{Color32, FontId, Sense, Ui, Vec2, vec2};
use egui_plot::{FilledArea, GridMark, Plot, PlotTransform, PlotUi, VLine};
use throng::StepTimes;
use throng_scenes::palette::Colour;

use super::{
    counters,
    plot_layout::{self, Shelf, Stretch},
    style::{self, DIM, TEXT},
};
use crate::{
    history::{self, Sample},
    session::Session,
    status,
    viewport::Viewport,
};

/// The least width, in points, at which the counters fit beside the plot.
pub const SIDE_BY_SIDE: f32 = 560.0;

const LABEL_MARGIN: Vec2 = vec2(3.0, 1.0);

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

/// That of the plot and its counters, in points.
pub fn height(is_stacked: bool) -> f32 {
    if is_stacked { 290.0 } else { 184.0 }
}

pub fn show(ui: &mut Ui, session: &Session, viewport: &Viewport, is_stacked: bool) {
    ui.add_space(6.0);
    if is_stacked {
        plot(ui, session, vec2(ui.available_width(), 100.0));
        counters::show(ui, session, viewport);
    } else {
        ui.horizontal_top(|ui| {
            let width = ui.available_width() - counters::WIDTH - ui.spacing().item_spacing.x;
            plot(ui, session, vec2(width, 166.0));
            counters::show(ui, session, viewport);
        });
    }
}

pub fn stage_ms(sample: &Sample, stage: usize) -> f64 {
    sample.stats.times.stages().nth(stage).map_or(0.0, |(_, time)| time.as_secs_f64() * 1e3)
}

/// The number, name and colour of each.
pub fn stages() -> impl Iterator<Item = (usize, &'static str, Color32)> {
    let colours = STAGE_COLOURS.into_iter().cycle().map(style::colour);
    StepTimes::default()
        .stages()
        .zip(colours)
        .enumerate()
        .map(|(stage, ((name, _), colour))| (stage, name, colour))
}

fn plot(ui: &mut Ui, session: &Session, size: Vec2) {
    let history = &session.history;
    let first: usize = history.steps - history.samples.len();
    let stretches = plot_layout::stretches(history);
    let top = plot_layout::top(history);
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
    let shown = plot.show(ui, |plot: &mut PlotUi<'_>| {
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
        for stretch in stretches.iter().skip(1) {
            plot.vline(VLine::new("", stretch.first_step as f64).color(DIM));
        }
    });
    if stretches.len() > 1 {
        label(ui, &shown.transform, session, &stretches);
    }
}

/// Names each stretch of one index, with its mean time, which may be off the top.
fn label(ui: &Ui, transform: &PlotTransform, session: &Session, stretches: &[Stretch]) {
    let frame = transform.frame().shrink(2.0);
    let mut shelf = Shelf::new(frame);
    // The latest come first, as there may not be room for all.
    for stretch in stretches.iter().rev() {
        let text = format!("{} {}", session.name_of(stretch.method), status::duration(stretch.mean_ms));
        let galley = ui.painter().layout_no_wrap(text, FontId::proportional(11.0), TEXT);
        let left = transform.position_from_point_x(stretch.first_step as f64) + 1.0;
        if let Some(place) = shelf.place(left, galley.size() + 2.0 * LABEL_MARGIN) {
            ui.painter().rect_filled(place, 3.0, style::BACKING);
            ui.painter().galley(place.min + LABEL_MARGIN, galley, TEXT);
        }
    }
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
