//! The box file: a box a line, its lowest corner and then its highest.

use anyhow::{Context, Result, bail, ensure};
use throng_pairs::Aabb;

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
    for (number, line) in fields::lines(text)? {
        let is_tabbed: bool = split(line, &mut fields);
        // Tabs may only be lining the columns up, unless a header gives the empty cells a place.
        if is_tabbed
            && match &columns {
                Some(columns) => fields.len() > columns.width,
                None => boxes.is_some() || Columns::named(&fields).is_none(),
            }
        {
            fields.retain(|field| !field.is_empty());
        }
        let mut take_line = || -> Result<()> {
            if fields.is_empty() {
                return Ok(());
            }
            // A second line in the header's own form is a box gone wrong.
            let form: (usize, bool) = (fields.len(), line.contains([',', ';', '|', '\t']));
            if boxes.is_none() && is_heading(&fields) && header != Some(form) {
                title = title.or(Some(number));
                columns = Columns::named(&fields).or(columns.take());
                header = (columns.is_some() || matches!(fields.len(), 4 | 6)).then_some(form).or(header);
                return if columns.is_some() { Ok(()) } else { check_column_order(&fields) };
            }
            if let Some(columns) = &columns {
                columns.pick(&mut fields)?;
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
/// spaces. Drops comments, quotes and empty fields at the end. Returns whether it split at tabs.
fn split<'a>(line: &'a str, fields: &mut Vec<&'a str>) -> bool {
    let whole: &str = fields::uncommented(line);
    let (line, is_tabbed): (&str, bool) = (whole.trim(), is_tabbed(whole));
    let is_decimal =
        |word: &str| word.trim_matches(',').matches(',').count() == 1 && numbers::starts_like_one(word);
    let spaced_decimals: bool = line.split_whitespace().count() >= 4
        && line.split_whitespace().all(|word| is_decimal(word) || !word.contains(','));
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
    is_tabbed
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

/// Where a header such as `id,x_min,x_max,y_min,y_max` has each coordinate.
struct Columns {
    /// In a box's order.
    places: Vec<usize>,
    width: usize,
}

impl Columns {
    fn named(header: &[&str]) -> Option<Self> {
        let letters = |name: &&str| name.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "");
        let names: Vec<String> = header.iter().map(letters).collect();
        let place = |end: &str, axis: &str| -> Option<usize> {
            let spellings: [String; 2] = [format!("{end}{axis}"), format!("{axis}{end}")];
            let mut places = (0..names.len()).filter(|&place| spellings.contains(&names[place]));
            places.next().filter(|_| places.next().is_none())
        };
        let has_z: bool = place("min", "z").or(place("max", "z")).is_some();
        let axes: &[&str] = &["x", "y", "z"][..2 + usize::from(has_z)];
        let places = ["min", "max"].into_iter().flat_map(|end| axes.iter().map(move |axis| place(end, axis)));
        Some(Self { places: places.collect::<Option<Vec<usize>>>()?, width: header.len() })
    }

    /// Leaves a row's coordinates, in a box's order.
    fn pick(&self, fields: &mut Vec<&str>) -> Result<()> {
        let (count, width): (usize, usize) = (fields.len(), self.width);
        let is_whole: bool = count <= width && self.places.iter().all(|&place| place < count);
        ensure!(is_whole, "the header has {width} columns, but this line has {count}");
        self.places.iter().for_each(|&place| fields.push(fields[place]));
        fields.drain(..count);
        Ok(())
    }
}

/// For a header whose names do not tell each coordinate. Columns in another order would often still make valid boxes, and wrong ones.
fn check_column_order(names: &[&str]) -> Result<()> {
    if let 4 | 6 = names.len() {
        let names: Vec<String> = names.iter().map(|name| name.to_lowercase()).collect();
        let (lowest, highest): (&[String], &[String]) = names.split_at(names.len() / 2);
        let has = |names: &[String], word: &str| names.iter().any(|name| name.contains(word));
        let is_x = |name: &String| name.replace("max", "").replace("box", "").contains('x');
        let swapped: bool = (has(lowest, "max") && has(highest, "min"))
            || (is_x(&names[0]) && is_x(&names[1]))
            || has(lowest, "right");
        let sized: bool = ["width", "height", "size", "half", "extent"].iter().any(|word| has(highest, word))
            || highest[..2] == ["w", "h"]
            || highest[..2] == ["hx", "hy"];
        ensure!(
            !swapped && !sized,
            "the columns must be the minimum corner, then the maximum, as in min_x,min_y,max_x,max_y"
        );
    }
    Ok(())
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
