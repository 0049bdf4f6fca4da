//! Tests that parse the text of box files into coordinates.

use super::*;

fn parse(text: &str) -> Result<Vec<f64>, String> {
    parse_with(text, FirstRow::default())
}

fn parse_with(text: &str, first_row: FirstRow) -> Result<Vec<f64>, String> {
    BoxTable::parse(text, first_row).map(|table| table.coordinates).map_err(|error| format!("{error:#}"))
}

#[test]
fn the_ways_that_people_save_a_table_read_alike() {
    let expected = vec![0.0, -1.5, 2.25, 3.0, 1.0, 1.0, 1000.0, 1000.0];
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
        assert_eq!(parse(text).as_ref(), Ok(&expected), "{text}");
    }
}

#[test]
fn an_error_names_the_line_and_the_cause() {
    for (text, expected) in [
        ("0,0,1,1\n\n0,nan,1,1", "line 3: box 1: its y coordinate is NaN or infinite"),
        ("0,0,1e309,1", "line 1: box 0: its x coordinate is NaN or infinite"),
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
        ("x y width height\n0 1 2 3", "line 1: the columns must be"),
        ("x,y,dx,dy\n0,1,2,3", "line 1: the columns must be"),
        ("x,y,z,l,w,h\n0,1,2,3,4,5", "line 1: the columns must be"),
        ("\tmin_x\tmin_y\tmax_x\tmax_y\n0\t0\t1\t1\t", "line 2: the header has 5 columns"),
        ("cx,cy,hx,hy\n0,1,2,3", "line 1: the columns must be"),
        ("a,b,c,d\nNA,-,NA,-\n0,0,1,1", "line 2: \"NA\" is not a number"),
        ("NA,NA,NA,NA\n0,0,1,1", "line 1: \"NA\" is not a number"),
        ("0f,0f,1f,1f\n0,0,1,1", "line 1: \"0f\" is not a number"),
        ("0,0,1,1\n#DIV/0!,0,1,1", "line 2: \"#DIV/0!\" is not a number"),
        ("# x y w h\n0 1 2 3", "line 1: the columns must be"),
        ("x,y,breite,hoehe\n0,1,2,3", "line 1: the columns must be"),
        ("id,x,y,r\n0,1,2,3", "line 1: the columns must be"),
        (",x,y,w,h\n0,0,1,2,3", "line 1: the columns must be"),
        ("center_x,center_y,extent_x,extent_y\n0,1,2,3", "line 1: the columns must be"),
        ("links,rechts,unten,oben\n0,1,5,6\n2,3,5,6", "line 1: these names do not tell"),
        ("l r b t\n0 1 5 6\n2 3 5 6", "line 1: these names do not tell"),
        ("left,top,right,bottom\n0,0,1,1\n0,1,1,0", "line 3: box 1: it is inverted"),
        ("1.00000000001,0,1,1", "line 1: box 0: it is inverted"),
        ("name,x0,y0,x1,y1\n#1,0,0,1,wide", "line 2: \"wide\" is not a number"),
        ("name,x0,y0,x1,y1\n\"a\nb\",0,0,1,1\nc,0,0,1", "line 4: the header has 5 columns"),
        ("name,x0,y0,x1,y1\n\"big,0,0,1,1\n\"small,0,0,1,1\n", "line 2: a quote opens"),
        ("x0,y0,x1,y1,name\n0,0,1,1,\"big\n0,0,1,1,small\n", "line 2: a quote opens"),
        ("0.5\t0\t1\t1\n900\t0\t1,300\t1", "line 2: in numbers such as 1,300"),
        ("# l r b t\n0 1 5 6\n2 3 5 6", "line 1: these names do not tell"),
        ("# left top width height (pixels)\n0 1 5 6", "line 1: the columns must be"),
        (
            "name,x0,y0,x1,y1,note\na, 0, 0, 1, 1, \"x, y\"",
            "line 2: the header has 6 columns, but this line has 7; a name",
        ),
        ("hello\nworld", "line 1: found text"),
    ] {
        let message = parse(text).expect_err(text);
        assert!(message.starts_with(expected), "{text}: {message}");
    }
}

const CORNERS: [f64; 8] = [0.0, 5.0, 1.0, 6.0, 2.0, 7.0, 3.0, 9.0];

#[test]
fn a_header_gives_the_order_in_any_usual_words_and_behind_any_comment_mark() {
    let headers = [
        "min_x,max_x,min_y,max_y",
        "west,east,south,north",
        "left,right,bottom,top",
        "Left,Right,Top,Bottom",
        "x0,x1,y0,y1",
        "X1,X2,Y1,Y2",
        "xlo,xhi,ylo,yhi",
        "minLon,maxLon,minLat,maxLat",
        "bbox.min.x,bbox.max.x,bbox.min.y,bbox.max.y",
        "x_start[m],x_end[m],y_start[m],y_end[m]",
        "x0,x1,top,bottom",
        "top_left_x,bottom_right_x,top_left_y,bottom_right_y",
        "X Min,X Max,Y Min,Y Max",
    ];
    for header in headers {
        for mark in ["", "#", "# ", "% ", "// ", "# columns: ", "Level 3\n# by hand\n## "] {
            for [above, below] in [[",", ","], [" ", " "], [" ", ","], [", ", " "], ["\t", "\t"], [";", ";"]]
            {
                let rows = "0,1,5,6\n# 4,4,4,4\n2,3,7,9 # last\n".replace(',', below);
                let text = format!("{mark}{}\n{rows}", header.replace(',', above));
                assert_eq!(parse(&text), Ok(CORNERS.into()), "{text}");
            }
        }
    }
    let in_3d = parse("west,east,south,north,top,bottom\n0,1,2,3,5,4");
    assert_eq!(in_3d, Ok(vec![0.0, 2.0, 4.0, 1.0, 3.0, 5.0]));
}

#[test]
fn columns_of_labels_are_no_coordinates() {
    for text in [
        ",0,1,2,3\n0,0,5,1,6\n1,2,7,3,9",
        ",,a,b,c,d\n0,0,0,5,1,6\n1,1,2,7,3,9",
        "Unnamed: 0,id,V1,V2,V3,V4\n0,0,0,5,1,6\n1,1,2,7,3,9",
        "\"\",\"xmin\",\"ymin\",\"xmax\",\"ymax\"\n\"1\",0,5,1,6\n\"2\",2,7,3,9",
        "#,x0,y0,x1,y1\n1,0,5,1,6\n2,2,7,3,9",
        "item #,x0,y0,x1,y1,\"a\nnote\"\n#1,0,5,1,6,a\n#2,2,7,3,9,b",
        "# The boxes, as xmin xmax ymin ymax\nx0,y0,x1,y1 # corners\n0,5,1,6\n2,7,3,9",
        "# boxes as xmin xmax ymin ymax\n0 1 5 6\n2 3 7 9",
        "# name min_x min_y max_x max_y\ncrate #1,0,5,1,6\n#2,2,7,3,9",
        "name,x0,y0,x1,y1\na,0,5,1,6\nb,2,7,3,9\nTotal,2,12,4,15\nAverage:,1,6,2,7.5",
        "# xmin xmax ymin ymax: metres\n0 1 5 6\n2 3 7 9",
        "# xmin xmax ymin ymax (metres)\n0 1 5 6\n2 3 7 9",
        "name,x0,y0,x1,y1\na,0,5,1,6\nb,2,7,3,9\nGrand Total,2,12,4,15",
        "min_x,min_y,max_x,max_y,min_price,max_price\n0,5,1,6,1,2\n2,7,3,9,3,4",
        "min_x,min_y,max_x,max_y,left,top,right,bottom\n0,5,1,6,0,0,1,1\n2,7,3,9,0,0,1,1",
        "ax,ay,bx,by\n0,5,1,6\n2,7,3,9",
    ] {
        assert_eq!(parse(text), Ok(CORNERS.into()), "{text}");
    }
}

#[test]
fn under_a_header_a_name_may_hold_any_character() {
    let names = [
        "#1",
        "# one",
        "crate #1",
        "a;b;c;d",
        "a|b",
        "a, b",
        "a\tb\tc\td",
        "6\" pipe",
        "\"",
        "two\nlines",
        "a\r\n#b",
        "\n0,0,1,1\n",
        "```",
        "// x",
        "%",
        "1 2 3 4",
        "min_x",
        "#N/A",
        "é🦀",
    ];
    for name in names {
        for separator in *b",;\t| " {
            for column in [0, 2, 4] {
                let mut file = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
                let rows = [["min_x", "min_y", "max_x", "max_y"], ["0", "5", "1", "6"], ["2", "7", "3", "9"]];
                for (row, name) in rows.into_iter().zip(["name", name, name]) {
                    file.write_record([&row[..column], &[name], &row[column..]].concat()).unwrap();
                }
                let text = String::from_utf8(file.into_inner().unwrap()).unwrap() + "# the end\n";
                // A tab counts as a space too, so in a file that spaces separate it needs quotes, which this
                // writer does not add.
                if !(separator == b' ' && name.contains('\t')) {
                    assert_eq!(parse(&text), Ok(CORNERS.into()), "{text}");
                }
            }
        }
    }
}

#[test]
fn a_first_row_that_may_number_the_columns_must_be_declared() {
    let [header, no_header] = [true, false].map(|header| FirstRow { header, no_header: !header });
    for first in ["0,1,2,3", "1,2,3,4", "0\t1\t2\t3", "# from pandas\n\"0\";\"1\";\"2\";\"3\""] {
        let text = format!("{first}\n0,5,1,6\n2,7,3,9\n");
        assert!(parse(&text).unwrap_err().contains("--no-header or --header"), "{text}");
        assert_eq!(parse_with(&text, header), Ok(CORNERS.into()));
        assert_eq!(parse_with(&text, no_header).unwrap()[4..], CORNERS);
    }
    assert_eq!(parse("0.0,1.0,2.0,3.0"), parse("a,b,c,d\n0,1,2,3"));
    assert_eq!(parse_with("10,20,30,40\n0,5,1,6\n2,7,3,9", header), Ok(CORNERS.into()));
    let unknown = "links,unten,rechts,oben\n0,5,6,6\n2,7,8,9";
    assert!(parse(unknown).is_err() && parse_with(unknown, header).is_ok());
}

#[test]
fn a_title_of_four_words_is_no_header() {
    assert_eq!(
        parse("My little test boxes\n0 0 1 1\n1 1 2 2"),
        Ok(vec![0.0, 0.0, 1.0, 1.0, 1.0, 1.0, 2.0, 2.0])
    );
}

#[test]
fn a_box_that_is_only_called_a_total_stays() {
    let boxes = parse("word,x0,y0,x1,y1\nTea,0,5,1,6\nMilk,2,7,3,9\nTotal,0,10,2,11").unwrap();
    assert_eq!(boxes[8..], [0.0, 10.0, 2.0, 11.0]);
}

#[test]
fn a_mean_is_known_however_it_was_rounded() {
    for mean in ["0.67,0.67,2,2", "0.7,0.7,2.3,2.3", "0.6666667,0.6666667,2.333333,2.333333"] {
        let text = format!("name,x0,y0,x1,y1\na,0,0,1,1\nb,0,0,2,2\nc,2,2,4,4\nAverage,{mean}");
        assert_eq!(parse(&text).map(|numbers| numbers.len()), Ok(12), "{mean}");
    }
}

#[test]
fn a_third_axis_may_be_named_otherwise_than_the_first_two() {
    for text in [
        "min_lon,min_lat,min_depth,max_lon,max_lat,max_depth\n0,1,2,3,4,5",
        "min_lon,min_lat,min_t,max_lon,max_lat,max_t\n0,1,2,3,4,5",
        "min_x,min_y,max_x,max_y,min_height,max_height\n0,1,3,4,2,5",
        "x_min,x_max,y_min,y_max,top,bottom\n0,3,1,4,5,2",
        "x_min,x_max,y_min,y_max,z_min_m,z_max_m,min_price,max_price\n0,3,1,4,2,5,8,9",
    ] {
        assert_eq!(parse(text), Ok(vec![0.0, 1.0, 2.0, 3.0, 4.0, 5.0]), "{text}");
    }
}
