//! Line plots, as SVG.

use std::ops::Range;

use anyhow::Result;
use plotters::{
    coord::ranged1d::{AsRangedCoord, ValueFormatter},
    prelude::*,
};

use super::{Case, CaseResult};
use crate::{summary::milliseconds, text::grouped};

/// The size of a plot in pixels, including the legend at its right.
const SIZE: (u32, u32) = (720, 420);
const LEGEND_WIDTH: i32 = 160;

/// A plot of frame times shows at most this many frames.
const MAX_PLOTTED_FRAMES: usize = 240;

/// Black, then Paul Tol's colours for the colour-blind.
const COLOURS: [u32; 13] = [
    0x000000, 0x999999, 0xEE7733, 0xCC3311, 0xDDAA33, 0x117733, 0x44AA99, 0x332288, 0x33BBEE, 0xAA4499,
    0x882255, 0x999933, 0x0077BB,
];

struct Line<'a> {
    name: &'a str,
    /// The index of the contender's factory, which picks the colour.
    index: usize,
    /// Each y is a time in milliseconds, above zero.
    points: Vec<(f64, f64)>,
}

/// A parameter of a case that a benchmark can vary.
struct Variable {
    name: &'static str,
    value_of: fn(&Case) -> f32,
}

const VARIABLES: [Variable; 3] = [
    Variable { name: "count", value_of: |case| case.count as f32 },
    Variable { name: "speed", value_of: |case| case.speed },
    Variable { name: "size", value_of: |case| case.size },
];

/// Returns a title and a log-log plot of the median times for each group of cases that differ in only one
/// variable. Cases with a speed of zero are left out of plots by speed, as a logarithmic axis has no zero.
pub fn scaling_plots(case_results: &[CaseResult]) -> Result<Vec<(String, String)>> {
    let mut plots = Vec::new();
    for varied in &VARIABLES {
        let fixed = || VARIABLES.iter().filter(|other| other.name != varied.name);
        let mut groups: Vec<Vec<&CaseResult>> = Vec::new();
        for result in case_results.iter().filter(|result| (varied.value_of)(&result.case) > 0.0) {
            let is_alike = |other: &Case| {
                other.name == result.case.name
                    && fixed().all(|variable| (variable.value_of)(other) == (variable.value_of)(&result.case))
            };
            match groups.iter_mut().find(|group| is_alike(&group[0].case)) {
                Some(group) => group.push(result),
                None => groups.push(vec![result]),
            }
        }
        for group in groups.iter().filter(|group| group.len() > 1) {
            let case = &group[0].case;
            let notes = fixed()
                .filter(|variable| (variable.value_of)(case) != 1.0)
                .map(|variable| format!(", {} {}", variable.name, (variable.value_of)(case)));
            let title = format!("{} by {}{}", case.name, varied.name, String::from_iter(notes));
            let lines = median_lines(group, varied);
            let x_range = extent(&lines, |point| point.0);
            let svg = draw(
                &title,
                [varied.name, "median frame"],
                (x_range.start / 1.2..x_range.end * 1.2).log_scale(),
                &lines,
            )?;
            plots.push((title, svg));
        }
    }
    Ok(plots)
}

/// Returns a line for each contender: its median time against the value of `varied`.
fn median_lines<'a>(group: &[&'a CaseResult], varied: &Variable) -> Vec<Line<'a>> {
    let mut lines: Vec<Line<'_>> = Vec::new();
    for result in group {
        for entry in result.entries.iter().filter(|entry| entry.summary.median > 0.0) {
            let point = ((varied.value_of)(&result.case).into(), entry.summary.median);
            match lines.iter_mut().find(|line| line.index == entry.index) {
                Some(line) => line.points.push(point),
                None => lines.push(Line { name: &entry.name, index: entry.index, points: vec![point] }),
            }
        }
    }
    lines.iter_mut().for_each(|line| line.points.sort_by(|a, b| a.0.total_cmp(&b.0)));
    lines
}

/// Plots the time of each frame of a case, in order.
pub(super) fn frame_plot(result: &CaseResult) -> Result<String> {
    let lines = Vec::from_iter(result.entries.iter().map(|entry| {
        let times = entry.rounds.iter().flatten().take(MAX_PLOTTED_FRAMES).copied().map(milliseconds);
        Line {
            name: &entry.name,
            index: entry.index,
            points: (1..).map(f64::from).zip(times).filter(|point| point.1 > 0.0).collect(),
        }
    }));
    draw(&result.case.to_string(), ["frame", "time"], 0.0..extent(&lines, |point| point.0).end + 1.0, &lines)
}

/// Returns the range of one coordinate over all points of `lines`.
fn extent(lines: &[Line<'_>], value_of: fn(&(f64, f64)) -> f64) -> Range<f64> {
    let values = || lines.iter().flat_map(|line| &line.points).map(value_of);
    values().min_by(f64::total_cmp).unwrap_or(1.0)..values().max_by(f64::total_cmp).unwrap_or(1.0)
}

/// Formats a tick's value to five significant digits, which hides floating-point rounding error.
fn tick_label(value: f64) -> String {
    let rounded: f64 = format!("{value:.4e}").parse().unwrap_or(value);
    if rounded >= 1000.0 { grouped(rounded as usize) } else { rounded.to_string() }
}

fn time_label(milliseconds: f64) -> String {
    let (unit, name) = [(1e3, "s"), (1.0, "ms"), (1e-3, "µs")]
        .into_iter()
        .find(|unit| milliseconds >= 0.999 * unit.0)
        .unwrap_or((1e-6, "ns"));
    format!("{} {name}", tick_label(milliseconds / unit))
}

fn draw<X>(title: &str, [x_name, y_name]: [&str; 2], x_range: X, lines: &[Line<'_>]) -> Result<String>
where
    X: AsRangedCoord<Value = f64, CoordDescType: ValueFormatter<f64>>,
{
    let mut svg = String::new();
    let page = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
    page.fill(&WHITE)?;
    let times = extent(lines, |point| point.1);
    let font = ("sans-serif", 16);
    let decade = |time: f64, round: fn(f64) -> f64| libm::exp10(round(libm::log10(time)));
    let mut chart = ChartBuilder::on(&page)
        .caption(title, ("sans-serif", 22))
        .margin(8)
        .margin_right(LEGEND_WIDTH)
        .x_label_area_size(42)
        .y_label_area_size(76)
        .build_cartesian_2d(
            x_range,
            (0.98 * decade(times.start, f64::floor)..1.02 * decade(times.end, f64::ceil)).log_scale(),
        )?;
    chart
        .configure_mesh()
        .max_light_lines(0)
        .bold_line_style(BLACK.mix(0.1))
        .label_style(font)
        .x_desc(x_name)
        .y_desc(y_name)
        .x_label_formatter(&|&x| tick_label(x))
        .y_label_formatter(&|&y| time_label(y))
        .draw()?;
    // The legend lists the lines by where they end: leftmost first, and then from the top down.
    let mut lines: Vec<(&Line<'_>, (f64, f64))> =
        lines.iter().filter_map(|line| Some((line, *line.points.last()?))).collect();
    lines.sort_by(|(_, a), (_, b)| a.0.total_cmp(&b.0).then(b.1.total_cmp(&a.1)));
    for (row, (line, _)) in (0..).zip(lines) {
        let [_, red, green, blue] = COLOURS[line.index % COLOURS.len()].to_be_bytes();
        let style = RGBColor(red, green, blue).stroke_width(2);
        let dot_radius: u32 = if line.points.len() <= 12 { 3 } else { 0 };
        chart.draw_series(LineSeries::new(line.points.iter().copied(), style))?;
        chart.draw_series(
            line.points
                .iter()
                .filter(|_| dot_radius > 0)
                .map(|&point| Circle::new(point, dot_radius, style.filled())),
        )?;
        let x = SIZE.0 as i32 - LEGEND_WIDTH + 10;
        let y = 50 + 20 * row;
        page.draw(&PathElement::new([(x, y), (x + 18, y)], style.stroke_width(4)))?;
        page.draw(&Text::new(line.name, (x + 24, y - 6), font))?;
    }
    page.present()?;
    drop((chart, page));
    Ok(svg)
}
