//! The box file: a box a line, its lowest corner and then its highest.

mod header;

use std::mem;

use anyhow::{Context, Result, bail};
use throng_pairs::Aabb;

use self::header::Columns;
use crate::{
    fields,
    numbers::{self, Marks},
};

pub enum Boxes {
    D2(Vec<Aabb<2>>),
    D3(Vec<Aabb<3>>),
}

/// The first box decides the dimension. An error names the line.
pub fn parse(text: &str) -> Result<Boxes> {
    let mut boxes: Option<Boxes> = None;
    let (mut title, mut header): (Option<usize>, Option<(usize, bool)>) = (None, None);
    let (mut fields, mut marks): (Vec<&str>, Marks) = Default::default();
    let mut columns: Option<Columns> = None;
    // It counts only if no header with names follows.
    let mut order: Result<()> = Ok(());
    for (number, line) in fields::lines(text)? {
        let tabs: Option<usize> = split(line, &mut fields);
        if fields.is_empty() {
            continue;
        }
        let named: Option<Columns> = boxes.is_none().then(|| Columns::named(&fields)).flatten();
        // Tabs only line the columns up, unless a header gives the empty cells a place.
        if tabs.is_some() && columns.is_none() {
            fields.retain(|field| !field.is_empty());
        }
        if boxes.is_none() {
            let form: (usize, bool) = (fields.len(), line.contains([',', ';', '|', '\t']));
            // Under a header, a line in its form is a box gone wrong. So is any with a digit, under names.
            let is_row: bool = header == Some(form)
                || (columns.is_some() && line.contains(|letter: char| letter.is_ascii_digit()));
            if named.is_some() || (is_heading(&fields) && !is_row) {
                title = title.or(Some(number));
                columns = named.or(columns);
                header = (columns.is_some() || matches!(fields.len(), 4 | 6)).then_some(form).or(header);
                order = order
                    .and(header::check_order(&fields, !form.1).with_context(|| format!("line {number}")));
                continue;
            }
            if columns.is_none() {
                mem::replace(&mut order, Ok(()))?;
            }
        }
        let mut take_line = || -> Result<()> {
            if let Some(columns) = &columns {
                columns.pick(&mut fields, tabs)?;
            }
            marks.has_semicolons |= line.contains(';');
            fields.iter().for_each(|field| marks.note(number, field));
            match boxes.get_or_insert(if fields.len() == 6 {
                Boxes::D3(Vec::new())
            } else {
                Boxes::D2(Vec::new())
            }) {
                Boxes::D2(boxes) => push(boxes, &fields),
                Boxes::D3(boxes) => push(boxes, &fields),
            }
        };
        take_line().with_context(|| format!("line {number}"))?;
    }
    marks.check()?;
    match (boxes, title.filter(|_| header.is_none())) {
        (None, Some(number)) => {
            bail!("line {number}: found text, but no header and no boxes; a box is 4 or 6 numbers")
        }
        (boxes, _) => Ok(boxes.unwrap_or(Boxes::D2(Vec::new()))),
    }
}

/// Splits at semicolons, bars or tabs, which frees the comma to be a decimal mark; otherwise at commas or
/// spaces. Drops comments, quotes and empty fields at the end. Returns how many tabs it split at, if it did.
fn split<'a>(line: &'a str, fields: &mut Vec<&'a str>) -> Option<usize> {
    let whole: &str = fields::uncommented(line);
    let (line, is_tabbed): (&str, bool) = (whole.trim(), is_tabbed(whole));
    let spaced_decimals: bool = line.split_whitespace().count() >= 4 && fields::has_only_decimal_commas(line);
    fields.clear();
    if is_tabbed {
        fields.extend(whole.split('\t'));
    } else if line.contains([';', '|']) {
        fields.extend(line.split([';', '|']));
    } else if line.contains(',') && !spaced_decimals {
        fields.extend(fields::split_unquoted(line, ','));
    } else {
        fields.extend(line.split_whitespace());
    }
    fields::tidy(fields);
    is_tabbed.then(|| whole.matches('\t').count())
}

/// Whether tabs alone part enough cells for a box.
fn is_tabbed(line: &str) -> bool {
    let cells = || line.split('\t').map(str::trim).filter(|cell| !cell.is_empty());
    let has_other_separator = |cell: &str| {
        cell.ends_with([',', ';', '|'])
            || cell.starts_with([',', ';', '|'])
            || (cell.contains(' ')
                && cell.split_whitespace().all(|word| numbers::parse::<f32>(word).is_some()))
    };
    cells().count() >= 4 && !cells().any(has_other_separator)
}

/// A title or a header. A line that starts like a number, is half numbers or repeats one word, such as
/// `NA`, is a box gone wrong.
fn is_heading(fields: &[&str]) -> bool {
    let numbers: usize = fields.iter().filter(|field| numbers::parse::<f32>(field).is_some()).count();
    let repeats: bool = fields.len() > 1 && fields.iter().all(|field| *field == fields[0]);
    !numbers::starts_like_one(fields[0]) && !repeats && (numbers < 2 || 2 * numbers < fields.len())
}

fn push<const N: usize>(boxes: &mut Vec<Aabb<N>>, fields: &[&str]) -> Result<()> {
    match fields.len() {
        count if count == 2 * N => {}
        count if boxes.is_empty() => bail!("a box is 4 numbers in 2D or 6 in 3D, but this line has {count}"),
        count => bail!("expected {} numbers, as in the first box, but this line has {count}", 2 * N),
    }
    let mut aabb: Aabb<N> = Aabb::default();
    for (coordinate, field) in aabb.min.iter_mut().chain(&mut aabb.max).zip(fields) {
        *coordinate = numbers::required(field)?;
    }
    aabb.validate().with_context(|| format!("box {}", boxes.len()))?;
    boxes.push(aabb);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ways_that_people_save_a_table_read_alike() {
        let expected =
            [Aabb { min: [0.0, -1.5], max: [2.25, 3.0] }, Aabb { min: [1.0; 2], max: [1000.0; 2] }];
        for text in [
            "0,-1.5,2.25,3\n1,1,1e3,1000",
            "min_x,min_y,max_x,max_y\r\n0, -1.5, 2.25, 3\r\n\r\n1,1,1e3,1000,\r\n,,,\r\n",
            "Boxes of level 3, as exported\n# by hand\nx0 y0 x1 y1\n  0   -1.5 2.25 3 # first\n1\t1\t1e3\t1000\n",
            "Name,X Min,X Max,Y Min,Y Max,note\na,0,2.25,-1.5,3,first\nb,1,\"1,000.0\",1,1000,\n",
            "X Min\tX Max\tY Min\tY Max\n0\t2,25\t-1,5\t3\n1\t\t1000\t1\t1000\n",
            "\tname\tx_min\ty_min\tx_max\ty_max\n0\t\t0\t-1.5\t2.25\t3\n1\told crate\t1\t1\t1e3\t1e3\n",
            "\t0\t\t-1.5\t2.25\t3\n1,\t1,\t1e3,\t1000\n",
            "0;-1,5;2,250;3\n1;1;1.000,0;1\u{A0}000\n",
            "a,b,c,d,e,min_x,min_y,max_x,max_y,note\nv,w,x,y,z,0,-1.5,2.25,3,\nv,w,x,y,z,1,1,1e3,1e3,last\n",
            "min_x\t\tmin_y\t\tmax_x\t\tmax_y\n0\t-1.5\t2.25\t3\n1\t\t1\t\t1e3\t\t1e3\n",
            "\tmin_x\tmin_y\tmax_x\tmax_y\n0\t-1.5\t2.25\t3\n1\t1\t1e3\t1e3\n",
            "Copyright 2026 Acme Games\n0,-1.5,2.25,3\n1,1,1e3,1000",
            "Boxes from second half\n0 -1.5 2.25 3\n1 1 1e3 1000",
            "Level 3, final, full size, by hand\nmin_x,min_y,max_x,max_y\n-----\n0,-1.5,2.25,3\n1,1,1e3,1000",
            "extent_x0,extent_y0,extent_x1,extent_y1\n0,-1.5,2.25,3\n1,1,1e3,1000",
            "sep=;\n0;-1,5;2,25;3\n1;1;1e3;1000\n",
            "0\t-1,5\t2,25\t3\r1 1 1000,0 1000\r",
            "\"0\",\"-1,5\",\"2.25\",\"3\"\n+1,1,1E3,1000.\n",
        ] {
            assert!(matches!(parse(text), Ok(Boxes::D2(boxes)) if boxes == expected), "{text}");
        }
    }

    #[test]
    fn an_error_names_the_line_and_the_cause() {
        for (text, expected) in [
            ("0,0,1,1\n\n0,nan,1,1", "line 3: box 1: its y coordinate is NaN or infinite"),
            ("0,0,1e39,1", "line 1: box 0: its x coordinate is NaN or infinite"),
            ("a,b,c,d\n0,2,1,1", "line 2: box 0: it is inverted"),
            ("x,0,1,1", "line 1: \"x\" is not a number"),
            ("0,,1,1", "line 1: \"\" is not a number"),
            ("0,0,1,1\na,b,c,d", "line 2: \"a\" is not a number"),
            ("0 0 1 1 1", "line 1: a box is 4 numbers in 2D or 6 in 3D, but this line has 5"),
            ("0 0 0 1 1 1\n0 0 1 1", "line 2: expected 6 numbers"),
            ("max_a,max_b,min_a,min_b\n0,1,2,3", "line 1: the columns must be"),
            ("x_min,x_max,y_min,y_max\n0,1,2,3,5", "line 2: the header has 4 columns, but this line has 5"),
            ("0.5\t0\t900\t1,250", "line 1: in numbers such as 1,250, the marks may be"),
            ("0;0,5;1;1\n0;0;900;1.250", "line 2: in numbers such as 1.250, the marks may be"),
            ("x,y,width,height\n0,1,2,3", "line 1: the columns must be"),
            ("x,y,w,h\n0,1,2,3", "line 1: the columns must be"),
            ("left,right,bottom,top\n0,1,2,3", "line 1: the columns must be"),
            ("x y width height\n0 1 2 3", "line 1: the columns must be"),
            ("x,y,dx,dy\n0,1,2,3", "line 1: the columns must be"),
            ("x,y,z,l,w,h\n0,1,2,3,4,5", "line 1: the columns must be"),
            ("name,min_x,min_y,max_x,max_y\ncrate #1,0,0,1,1", "line 2: the header has 5 columns"),
            ("\tmin_x\tmin_y\tmax_x\tmax_y\n0\t0\t1\t1\t", "line 2: the header has 5 columns"),
            ("cx,cy,hx,hy\n0,1,2,3", "line 1: the columns must be"),
            ("x0,x1,y0,y1\n0,1,2,3", "line 1: the columns must be"),
            ("a,b,c,d\nNA,-,NA,-\n0,0,1,1", "line 2: \"NA\" is not a number"),
            ("NA,NA,NA,NA\n0,0,1,1", "line 1: \"NA\" is not a number"),
            ("0f,0f,1f,1f\n0,0,1,1", "line 1: \"0f\" is not a number"),
            ("0,0,1,1\n#DIV/0!,0,1,1", "line 2: \"#DIV/0!\" is not a number"),
            ("hello\nworld", "line 1: found text"),
        ] {
            let message: String = format!("{:#}", parse(text).err().expect(text));
            assert!(message.starts_with(expected), "{message}");
        }
    }
}
