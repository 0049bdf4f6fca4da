//! Reads the output of `tracy-csvexport -u`, which has a row for each time that a zone ran.

use anyhow::{Context, Result, bail, ensure};

use super::{
    Format, Timings, Unit, list_names,
    table::{Table, parse_timing},
};
use crate::fields::unquoted;

/// Whether the table starts with the columns of Tracy's export.
pub fn recognises(table: &Table<'_>) -> bool {
    table.header.iter().take(3).eq(["name", "src_file", "src_line"])
}

/// Returns the times of the zone with this name. Without a name, the file must have only one zone.
pub fn zone(table: &Table<'_>, name: Option<&str>) -> Result<Timings> {
    ensure!(
        table.column_index("exec_time_ns") == Some(4),
        "this is Tracy's summary; export each time that a zone ran, with `tracy-csvexport -u`"
    );
    let mut runs: Vec<(String, f64)> = Vec::new();
    for (number, fields) in table.raw_rows() {
        // Tracy does not quote a name with commas in it. So the columns are located by the three numbers in a
        // row: the source line, the start and the duration.
        let are_numbers = |three: &[String]| three.iter().all(|field| parse_timing(unquoted(field)).is_ok());
        let extra = (fields.windows(3).skip(2).position(are_numbers))
            .with_context(|| format!("line {number}: expected a name, a file, a line, a start and a time"))?;
        runs.push((
            unquoted(&fields[..=extra].join(",")).to_owned(),
            parse_timing(unquoted(&fields[extra + 4]))?,
        ));
    }
    let names = || list_names(runs.iter().map(|run| &run.0));
    let first = runs.first().map(|run| run.0.as_str()).context("it has no zones")?;
    let name = match name {
        Some(name) if runs.iter().all(|run| run.0 != name) => {
            bail!("it has no zone {name:?}, only {}", names())
        }
        None if runs.iter().any(|run| run.0 != first) => {
            bail!("it has several zones; choose one with --zone: {}", names())
        }
        _ => name.unwrap_or(first),
    };
    // A zone that the capture cut short has a negative time.
    let values: Vec<f64> = runs.iter().filter(|run| run.0 == name && run.1 >= 0.0).map(|run| run.1).collect();
    Ok(Timings { values, unit: Some(Unit::NS), part: format!("zone {name}"), format: Format::Tracy })
}
