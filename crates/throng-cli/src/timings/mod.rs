//! Reads timings from a file, and detects the file's format from its content.

mod column_profile;
mod table;
mod throng_output;
mod tracy;

use anyhow::Result;

use self::table::Table;
use crate::first_row::FirstRow;

/// Which of a file's timings are wanted.
pub struct Selection<'a> {
    pub column: Option<&'a str>,
    pub zone: Option<&'a str>,
    /// The wanted value for each of [`throng_output::KEYS`].
    pub series: [Option<&'a str>; 5],
    pub first_row: FirstRow,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unit {
    pub name: &'static str,
    nanoseconds: f64,
}

impl Unit {
    const NS: Self = Self { name: "ns", nanoseconds: 1.0 };
    const US: Self = Self { name: "us", nanoseconds: 1e3 };
    const MS: Self = Self { name: "ms", nanoseconds: 1e6 };
    const S: Self = Self { name: "s", nanoseconds: 1e9 };

    fn named(word: &str) -> Option<Self> {
        match word.to_lowercase().replace(['µ', 'μ'], "u").as_str() {
            "ns" | "nsec" | "nanos" | "nanoseconds" => Some(Self::NS),
            "us" | "usec" | "micros" | "microseconds" => Some(Self::US),
            "ms" | "msec" | "millis" | "milliseconds" => Some(Self::MS),
            "s" | "sec" | "secs" | "seconds" => Some(Self::S),
            _ => None,
        }
    }

    /// Returns the unit that a column's name ends in, as in `time_ms` or `Time (ms)`, unless the name is that
    /// of a rate.
    fn of_column(name: &str) -> Option<Self> {
        let words = || name.rsplit(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty());
        Self::named(words().next()?).filter(|_| !name.contains('/') && words().all(|word| word != "per"))
    }
}

/// The formats of a file of timings. Each takes different options.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Table,
    Tracy,
    /// The output of `throng bench`. A scene changes as it runs, so its rounds are comparable only with the
    /// same rounds of another run.
    Bench {
        is_scene: bool,
    },
    /// The output of `throng run --json`.
    Run,
}

#[derive(Debug)]
pub struct Timings {
    pub values: Vec<f64>,
    pub unit: Option<Unit>,
    /// Describes which part of the file the values come from. It is empty if they are the whole file.
    pub part: String,
    pub format: Format,
}

impl Timings {
    /// Whether each value is the mean of a round of frames.
    pub fn are_rounds(&self) -> bool {
        matches!(self.format, Format::Bench { .. } | Format::Run)
    }

    pub fn noun(&self) -> &'static str {
        if self.are_rounds() { "rounds" } else { "samples" }
    }

    /// Converts the values to the `wanted` unit, if both units are known.
    pub fn converted(mut self, wanted: Option<Unit>) -> Self {
        if let Some((own, wanted)) = self.unit.zip(wanted).filter(|(own, wanted)| own != wanted) {
            self.values.iter_mut().for_each(|value| *value *= own.nanoseconds / wanted.nanoseconds);
            self.unit = Some(wanted);
        }
        self
    }
}

pub fn parse(text: &str, selection: &Selection<'_>) -> Result<Timings> {
    if text.trim_start().starts_with('{') {
        return throng_output::from_json(text, selection);
    }
    let table = Table::of(text, selection.column, selection.first_row)?;
    if tracy::recognises(&table) {
        tracy::zone(&table, selection.zone)
    } else if throng_output::recognises(&table) {
        throng_output::from_csv(&table, selection)
    } else {
        table.column(selection.column)
    }
}

/// Lists up to twelve distinct names, for an error message.
fn list_names<T: AsRef<str>>(names: impl Iterator<Item = T>) -> String {
    let mut shown: Vec<String> = Vec::new();
    for name in names.map(|name| name.as_ref().chars().take(60).collect::<String>()) {
        if !shown.contains(&name) {
            if shown.len() == 12 {
                return shown.join(", ") + " and more";
            }
            shown.push(name);
        }
    }
    shown.join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    const ANY: Selection<'static> = Selection {
        column: None,
        zone: None,
        series: [None; 5],
        first_row: FirstRow { header: false, no_header: false },
    };

    #[test]
    fn the_ways_that_people_save_timings_read_alike() {
        for (text, column) in [
            ("1.5\n2\n3.25", None),
            ("Run 3, as measured\r\n# by hand\r\ntime\r\n 1.5 \r\n\r\n2e0 # second\r\n\"3.25\"\r\n", None),
            ("1,5\r2\r3,25\r", None),
            ("time\n1,5\n2,0\n3,25\n", None),
            ("1.5,\n2,\n,\n3.25,\n", None),
            ("frame,time\n0,1.5\n1,2\n2,3.25\n", None),
            ("Timings, 2026\nscene,old,new\n\"a, b\",9,1.5\nc,9,2\n,,\nd,8,3.25\ne,7,\n", Some("New")),
            ("sep=;\nold;new\n9,5;1,5\n9;2\n8;3,25\n", Some("new")),
            ("1.5\t7\n2\t8\n3.25\t1\n", Some("1")),
            ("old new\n7 1.5\n8  2\n1 3.25\n", Some("new")),
            ("time\n1,5\n2,0\n3,25\n", Some("time")),
            ("run,ms\na,1.5\nb,2\nc,3.25\nTotal,6.75\nAverage:,2.25\n", None),
            ("mean,median,p95\n1,1,1.5\n1,1,2\n1,1,3.25\n", Some("p95")),
            ("mean,95th,99%\n1.5,7,9\n2,7,9\n3.25,7,9\n", Some("mean")),
            ("run;ms\na;1,5\nb;2\nc;3,25\nStd dev;0,9\n", None),
            ("frame time_ms\n1 1,5\n2 2\n3 3,25\n", None),
            ("1 1,5\n2 2\n3 3,25\n", Some("2")),
            ("run ms\na 1,5\nb 2\nc 3,25\n", None),
            ("ms,run\n1.5,a\n2,b\n3.25,the last\n", None),
            ("frame,2025,2026\n1,1.5,9\n2,2,9\n3,3.25,8\n", Some("2025")),
            ("frame,time\n0,1.5\n10,2\n30,3.25\n", None),
            ("```csv\nframe,time\n0,1.5\n1,2\n2,3.25\n```\n", None),
            ("run,ms\n#1,1.5\n# a comment\nrun #2,2 # slow, again\n\"#3\",3.25\n", None),
            ("run #;ms\n#1;1,5\n#2;2\n#3;3,25\n", Some("ms")),
            ("run,ms\n\"a\n1,9\",1.5\n\"b \"\"c\"\", d\",2\n\"e;\nf\",3.25\n", None),
            ("run,ms\na,1.5\nb,2\nc;d|e,3.25\n", None),
            ("frame,ms\n0,1.5\n#1,9\n2,2\n3,3.25\n", Some("ms")),
            ("# old new\n7 1.5\n8 2\n1 3.25\n", Some("new")),
            (",0\n0,1.5\n1,2\n2,3.25\n", None),
            ("run,ms\nz,\na,1.5\nb,2\nc,3.25\n", Some("ms")),
            ("Throng 0.1\n1.5\n2\n3.25\n", None),
        ] {
            let values = parse(text, &Selection { column, ..ANY }).map(|timings| timings.values);
            assert_eq!(values.map_err(|error| format!("{error:#}")), Ok(vec![1.5, 2.0, 3.25]), "{text}");
        }
    }

    #[test]
    fn an_error_names_the_line_and_the_cause() {
        for (text, column, expected) in [
            ("1\n2\nslow\n3", None, "line 3: \"slow\" is not a number"),
            ("1.5ms\n2\n3", None, "line 1: \"1.5ms\" is not a number"),
            ("1\nNaN\n3", None, "line 2: \"NaN\" is not a finite"),
            ("1\n#DIV/0!\n3", None, "line 2: \"#DIV/0!\" is not"),
            ("a,b\n1.5,2\n3,4", None, "choose one with --column: a, b"),
            ("a,b\n1.5,2\n3,4", Some("c"), "no column \"c\""),
            ("a,b\n1,2\n3,4,5\n6,7", Some("b"), "line 3: it has 3 fields"),
            ("0,15\n1,17\n2,16", None, "decimal commas or two columns"),
            ("0,15\n2,17\n4,16", None, "decimal commas or two columns"),
            ("a,b\nx,\"1,234\"\ny,987", None, "decimal marks or"),
            ("n,time\n0,NA\n10,2.5\n20,2", None, "line 2: \"NA\" is not a number"),
            ("time\nn/a\n1.5\n2", None, "line 2: \"n/a\" is not a number"),
            ("time\n#DIV/0!\n1.5\n2", None, "line 2: \"#DIV/0!\" is not a number"),
            ("time\nabout 1.5\n1.5\n2", None, "line 2: \"about 1.5\" is not a number"),
            ("time\n１．５\n1.5\n2", None, "line 2: \"１．５\" is not a number"),
            ("frame\n0\n1\n2", None, "none of its columns holds timings"),
            ("a;b\nx;1.234\ny;987,5", None, "line 2: in numbers such as 1.234, the marks may be"),
            ("0\n1.5\n2", None, "line 1: 0 may be data, or a header"),
            ("0,1\n1.5,7\n2,9", Some("2"), "line 1: 0,1 may be data, or a header"),
            ("ms,run\n1.5,\"a\n2,b\n3,c\n", None, "line 2: a quote opens"),
            ("run,ms\na,n/a\nb,2\nc,1.5", None, "line 2: \"n/a\" is not a number"),
            ("run,ms\na,#DIV/0!\nb,2\nc,1.5", None, "line 2: \"#DIV/0!\" is not a number"),
            ("run,ms\na,about 1.5\nb,2\nc,1.5", None, "line 2: \"about 1.5\" is not a number"),
            ("run,ms\na,1.5 ms\nb,2 ms", None, "line 2: \"1.5 ms\" is not a number"),
            ("1.5 ms\n900 us", None, "line 1: give the unit once"),
            ("1,234\n987\n1,050", None, "decimal marks or"),
            ("name,src_file,src_line,total_ns,total_perc,counts,mean_ns\na,b,1,2,3,4,5", None, "-u"),
            ("{\"version\": 2, \"results\": 0}", None, "version 2"),
        ] {
            let message = format!("{:#}", parse(text, &Selection { column, ..ANY }).expect_err(text));
            assert!(message.contains(expected), "{message}");
        }
    }

    #[test]
    fn a_first_row_of_numbers_is_what_it_is_declared_to_be() {
        for (header, expected) in [(true, &[1.5, 2.0][..]), (false, &[0.0, 1.5, 2.0])] {
            let first_row = FirstRow { header, no_header: !header };
            assert_eq!(parse("0\n1.5\n2\n", &Selection { first_row, ..ANY }).unwrap().values, expected);
        }
    }

    #[test]
    fn a_unit_in_a_commented_header_counts() {
        assert_eq!(parse("# time_us\n1.5\n2\n", &ANY).unwrap().unit, Some(Unit::US));
    }

    #[test]
    fn a_unit_comes_from_a_columns_name() {
        let units =
            ["time_ms", "Time (seconds)", "µs", "frames/s", "frames per sec", "items"].map(Unit::of_column);
        assert_eq!(units, [Some(Unit::MS), Some(Unit::S), Some(Unit::US), None, None, None]);
    }

    #[test]
    fn a_zone_of_tracys_export() {
        let text = "name,src_file,src_line,ns_since_start,exec_time_ns,thread,value\n\
            step,a.rs,7,100,50,1,\nsort<a, b>,b.cpp,9,110,5,1,x, y\nstep,a.rs,7,200,70,1,3\nstep,a.rs,7,300,-1,1,\n";
        let zone =
            |zone: Option<&str>| parse(text, &Selection { zone, ..ANY }).map_err(|error| error.to_string());
        assert_eq!(zone(Some("step")).unwrap().converted(Some(Unit::US)).values, [0.05, 0.07]);
        assert_eq!(zone(Some("sort<a, b>")).unwrap().values, [5.0]);
        assert!(
            [None, Some("draw")].iter().all(|&name| zone(name).unwrap_err().ends_with("step, sort<a, b>"))
        );
    }
}
