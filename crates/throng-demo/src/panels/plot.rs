//! The plot of step time by stage.

use eframe::egui::{Color32, FontId, Sense, Ui, Vec2, vec2};
use egui_plot::{FilledArea, GridMark, Plot, PlotTransform, VLine};
use throng::StepTimes;
use throng_scenes::palette::Colour;

use super::{
    counters,
    plot_layout::{self, LabelRows, MethodRun},
    style::{self, DIM, TEXT},
};
use crate::{
    history::{self, Sample},
    session::Session,
    status,
    viewport::Viewport,
};

/// The smallest width, in points, at which the counters fit beside the plot.
pub const SIDE_BY_SIDE: f32 = 560.0;

const LABEL_MARGIN: Vec2 = vec2(3.0, 1.0);

/// The colour of each stage, in the order of [`StepTimes::stages`].
const STAGE_COLOURS: [Colour; 10] = [
    [150, 160, 186],
    [236, 96, 96],
    [244, 160, 72],
    [232, 216, 104],
    [88, 206, 140],
    [72, 208, 220],
    [232, 124, 200],
    [236, 226, 208],
    [76, 140, 244],
    [160, 128, 244],
];

/// The height of the plot and its counters, in points.
pub fn height(session: &Session, is_stacked: bool) -> f32 {
    counters::extra_height(session) + if is_stacked { 323.0 } else { 217.0 }
}

pub fn show(ui: &mut Ui, session: &Session, viewport: &Viewport, is_stacked: bool) {
    ui.add_space(6.0);
    if is_stacked {
        plot(ui, session, vec2(ui.available_width(), 100.0));
        counters::show(ui, session, viewport);
    } else {
        ui.horizontal_top(|ui| {
            let width = ui.available_width() - counters::WIDTH - ui.spacing().item_spacing.x;
            plot(ui, session, vec2(width, 199.0 + counters::extra_height(session)));
            counters::show(ui, session, viewport);
        });
    }
}

pub fn stage_ms(sample: &Sample, stage: usize) -> f64 {
    sample.stats.times.stages().nth(stage).map_or(0.0, |(_, time)| time.as_secs_f64() * 1e3)
}

/// The index, name and colour of each stage.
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
    let first = history.steps - history.samples.len();
    let method_runs = plot_layout::method_runs(history);
    let top = plot_layout::top(history);
    let plot = Plot::new("steps")
        .width(size.x)
        .height(size.y)
        .sense(Sense::empty())
        .show_axes([false, true])
        .show_grid([false, true])
        .grid_color(style::colour([70, 78, 100]))
        .grid_fade(0.0)
        .y_grid_spacer(move |_| grid_marks(top))
        .show_x(false)
        .show_y(false)
        .allow_scroll(false)
        .allow_zoom(false)
        .y_axis_min_width(44.0)
        .y_axis_formatter(|mark, _| format!("{} ms", mark.value as f32));
    let shown = plot.show(ui, |plot| {
        plot.set_plot_bounds_x(first as f64..=(first + history::LENGTH) as f64);
        plot.set_plot_bounds_y(0.0..=top);
        // Each step is drawn as a horizontal segment, so that even a single step is visible.
        let steps: Vec<f64> =
            (first..history.steps).flat_map(|step| [step as f64, step as f64 + 1.0]).collect();
        let mut below = vec![0.0; steps.len()];
        for (stage, name, colour) in stages().filter(|_| !steps.is_empty()) {
            let times = history.samples.iter().flat_map(|sample| [stage_ms(sample, stage); 2]);
            let above: Vec<f64> = below.iter().zip(times).map(|(below, time)| below + time).collect();
            plot.add(FilledArea::new(name, &steps, &below, &above).fill_color(colour));
            below = above;
        }
        for run in method_runs.iter().skip(1) {
            plot.vline(VLine::new("", run.first_step as f64).color(DIM));
        }
    });
    if method_runs.len() > 1 {
        label_runs(ui, &shown.transform, session, &method_runs);
    }
}

/// Labels each run with its index and its mean time, since the run itself may be above the top of the plot.
fn label_runs(ui: &Ui, transform: &PlotTransform, session: &Session, method_runs: &[MethodRun]) {
    let frame = transform.frame().shrink(2.0);
    let mut rows = LabelRows::new(frame);
    // The latest runs are placed first, as there may not be room for every label.
    for run in method_runs.iter().rev() {
        let text = format!("{} {}", session.name_of(run.method), status::duration(run.mean_ms));
        let galley = ui.painter().layout_no_wrap(text, FontId::proportional(11.0), TEXT);
        let left = transform.position_from_point_x(run.first_step as f64) + 1.0;
        if let Some(rect) = rows.place(left, galley.size() + 2.0 * LABEL_MARGIN) {
            ui.painter().rect_filled(rect, 3.0, style::TEXT_BACKGROUND);
            ui.painter().galley(rect.min + LABEL_MARGIN, galley, TEXT);
        }
    }
}

/// The marks of the y axis: up to five round numbers between zero and `top`.
fn grid_marks(top: f64) -> Vec<GridMark> {
    let power = libm::exp10(libm::log10(top / 5.0).floor());
    let fitting = [1.0, 2.0, 5.0].map(|digit| digit * power).into_iter().find(|step| 5.0 * step >= top);
    let step_size = fitting.unwrap_or(10.0 * power);
    (1..=5)
        .map(|count| GridMark { value: f64::from(count) * step_size, step_size: top })
        .filter(|mark| mark.value < 0.94 * top)
        .collect()
}
