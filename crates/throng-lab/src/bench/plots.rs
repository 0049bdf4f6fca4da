//! Line plots, as SVG.

use std::ops::Range;

use anyhow::Result;
use plotters::{
    coord::ranged1d::{AsRangedCoord, ValueFormatter},
    prelude::*,
};

use super::{Case, Heat};
use crate::{summary::milliseconds, text::grouped};

/// In pixels, with the legend at its right.
const SIZE: (u32, u32) = (720, 420);
const LEGEND_WIDTH: i32 = 160;

/// A trace shows no more frames than this.
const TRACED_FRAMES: usize = 240;

/// Black, then Paul Tol's colours for the colour-blind.
const COLOURS: [u32; 13] = [
    0x000000, 0x999999, 0xEE7733, 0xCC3311, 0xDDAA33, 0x117733, 0x44AA99, 0x332288, 0x33BBEE, 0xAA4499,
    0x882255, 0x999933, 0x0077BB,
];

struct Line<'a> {
    name: &'a str,
    /// The entrant's.
    number: usize,
    /// Each y is a time in milliseconds, above zero.
    points: Vec<(f64, f64)>,
}

/// Something that a bench can vary.
struct Variable {
    name: &'static str,
    of: fn(&Case) -> f32,
}

const VARIABLES: [Variable; 3] = [
    Variable { name: "count", of: |case| case.count as f32 },
    Variable { name: "speed", of: |case| case.speed },
    Variable { name: "size", of: |case| case.size },
];

/// A title and a log-log plot of the median times for each run of heats that differ in one variable alone.
/// A speed of zero has no place on one.
pub fn scaling_plots(heats: &[Heat]) -> Result<Vec<(String, String)>> {
    let mut plots: Vec<(String, String)> = Vec::new();
    for varied in &VARIABLES {
        let fixed = || VARIABLES.iter().filter(|other| other.name != varied.name);
        let mut runs: Vec<Vec<&Heat>> = Vec::new();
        for heat in heats.iter().filter(|heat| (varied.of)(&heat.case) > 0.0) {
            let is_alike = |other: &Case| {
                other.name == heat.case.name
                    && fixed().all(|variable| (variable.of)(other) == (variable.of)(&heat.case))
            };
            match runs.iter_mut().find(|run| is_alike(&run[0].case)) {
                Some(run) => run.push(heat),
                None => runs.push(vec![heat]),
            }
        }
        for run in runs.iter().filter(|run| run.len() > 1) {
            let case: &Case = &run[0].case;
            let notes = fixed()
                .filter(|variable| (variable.of)(case) != 1.0)
                .map(|variable| format!(", {} {}", variable.name, (variable.of)(case)));
            let title: String = format!("{} by {}{}", case.name, varied.name, String::from_iter(notes));
            let lines: Vec<Line<'_>> = medians(run, varied);
            let across: Range<f64> = extent(&lines, |point| point.0);
            let svg: String = draw(
                &title,
                [varied.name, "median frame"],
                (across.start / 1.2..across.end * 1.2).log_scale(),
                &lines,
            )?;
            plots.push((title, svg));
        }
    }
    Ok(plots)
}

fn medians<'a>(run: &[&'a Heat], varied: &Variable) -> Vec<Line<'a>> {
    let mut lines: Vec<Line<'_>> = Vec::new();
    for heat in run {
        for entry in heat.entries.iter().filter(|entry| entry.summary.median > 0.0) {
            let point: (f64, f64) = ((varied.of)(&heat.case).into(), entry.summary.median);
            match lines.iter_mut().find(|line| line.number == entry.number) {
                Some(line) => line.points.push(point),
                None => lines.push(Line { name: &entry.name, number: entry.number, points: vec![point] }),
            }
        }
    }
    lines.iter_mut().for_each(|line| line.points.sort_by(|a, b| a.0.total_cmp(&b.0)));
    lines
}

/// The time of each frame of a heat, in order.
pub(super) fn trace(heat: &Heat) -> Result<String> {
    let lines = Vec::from_iter(heat.entries.iter().map(|entry| {
        let times = entry.rounds.iter().flatten().take(TRACED_FRAMES).copied().map(milliseconds);
        Line {
            name: &entry.name,
            number: entry.number,
            points: (1..).map(f64::from).zip(times).filter(|point| point.1 > 0.0).collect(),
        }
    }));
    draw(&heat.case.to_string(), ["frame", "time"], 0.0..extent(&lines, |point| point.0).end + 1.0, &lines)
}

fn extent(lines: &[Line<'_>], of: fn(&(f64, f64)) -> f64) -> Range<f64> {
    let values = || lines.iter().flat_map(|line| &line.points).map(of);
    values().min_by(f64::total_cmp).unwrap_or(1.0)..values().max_by(f64::total_cmp).unwrap_or(1.0)
}

/// A tick's value, without the noise of its rounding.
fn tick(value: f64) -> String {
    let rounded: f64 = format!("{value:.4e}").parse().unwrap_or(value);
    if rounded >= 1000.0 { grouped(rounded as usize) } else { rounded.to_string() }
}

fn time_tick(milliseconds: f64) -> String {
    let (unit, name): (f64, &str) = [(1e3, "s"), (1.0, "ms"), (1e-3, "µs")]
        .into_iter()
        .find(|unit| milliseconds >= 0.999 * unit.0)
        .unwrap_or((1e-6, "ns"));
    format!("{} {name}", tick(milliseconds / unit))
}

fn draw<X>(title: &str, [x_name, y_name]: [&str; 2], across: X, lines: &[Line<'_>]) -> Result<String>
where
    X: AsRangedCoord<Value = f64, CoordDescType: ValueFormatter<f64>>,
{
    let mut svg = String::new();
    let page = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
    page.fill(&WHITE)?;
    let (times, font): (Range<f64>, (&str, i32)) = (extent(lines, |point| point.1), ("sans-serif", 16));
    let decade = |time: f64, round: fn(f64) -> f64| libm::exp10(round(libm::log10(time)));
    let mut chart = ChartBuilder::on(&page)
        .caption(title, ("sans-serif", 22))
        .margin(8)
        .margin_right(LEGEND_WIDTH)
        .x_label_area_size(42)
        .y_label_area_size(76)
        .build_cartesian_2d(
            across,
            (0.98 * decade(times.start, f64::floor)..1.02 * decade(times.end, f64::ceil)).log_scale(),
        )?;
    chart
        .configure_mesh()
        .max_light_lines(0)
        .bold_line_style(BLACK.mix(0.1))
        .label_style(font)
        .x_desc(x_name)
        .y_desc(y_name)
        .x_label_formatter(&|&x| tick(x))
        .y_label_formatter(&|&y| time_tick(y))
        .draw()?;
    // The legend is in the order in which the lines end, from the top.
    let mut lines: Vec<(&Line<'_>, (f64, f64))> =
        lines.iter().filter_map(|line| Some((line, *line.points.last()?))).collect();
    lines.sort_by(|(_, a), (_, b)| a.0.total_cmp(&b.0).then(b.1.total_cmp(&a.1)));
    for (row, (line, _)) in (0..).zip(lines) {
        let [_, red, green, blue] = COLOURS[line.number % COLOURS.len()].to_be_bytes();
        let style: ShapeStyle = RGBColor(red, green, blue).stroke_width(2);
        let dots: u32 = if line.points.len() <= 12 { 3 } else { 0 };
        chart.draw_series(LineSeries::new(line.points.iter().copied(), style))?;
        chart.draw_series(
            line.points.iter().filter(|_| dots > 0).map(|&point| Circle::new(point, dots, style.filled())),
        )?;
        let (x, y): (i32, i32) = (SIZE.0 as i32 - LEGEND_WIDTH + 10, 50 + 20 * row);
        page.draw(&PathElement::new([(x, y), (x + 18, y)], style.stroke_width(4)))?;
        page.draw(&Text::new(line.name, (x + 24, y - 6), font))?;
    }
    page.present()?;
    drop((chart, page));
    Ok(svg)
}
