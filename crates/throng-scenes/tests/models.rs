//! Opening OBJ and glTF files as levels.
#![cfg(feature = "files")]

use glam::Vec3;
use throng_scenes::{AnyScene, d3::Shape};

/// The corners of each triangle of a model, or the message of its error.
fn open(name: &str, bytes: impl Into<Vec<u8>>) -> Result<Vec<[Vec3; 3]>, String> {
    let scene = AnyScene::from_bytes(name, bytes.into()).map_err(|error| error.to_string())?;
    let AnyScene::D3(mut scene) = scene else { panic!("a model is 3D") };
    scene.build().unwrap();
    let shape = scene.description.bodies.pop().unwrap().colliders.remove(0).shape;
    let Shape::Mesh { vertices, triangles } = shape else { panic!("the last body is the level") };
    Ok(triangles.iter().map(|corners| corners.map(|index| vertices[index as usize].into())).collect())
}

/// An L of 5 m², which a fan from its first corner would not cover.
const ELL: &str = "v 3 0 0\nv 3 0 1\nv 1 0 1\nv 1 0 3\nv 0 0 3\nv 0 0 0\nf 1 2 3 4 5 6\n";

#[test]
fn an_obj_file_gives_the_same_level_however_it_was_saved() {
    let clean = open("ell.obj", ELL).unwrap();
    assert_eq!(clean.iter().map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum::<f32>(), 5.0);
    let variants = [
        ELL.replace('\n', "\r\n").into_bytes(),
        ELL.replace('\n', "\r").into_bytes(),
        ELL.replace('\n', " # a note\n").replace(' ', "\t ").into_bytes(),
        format!("\u{FEFF}{ELL}").into_bytes(),
        format!("\u{FEFF}{ELL}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        format!("mtllib lost.mtl\no L\nusemtl stone\n{}", ELL.replace("f 1 2 3", "f -6/1/1 2//1 3/7"))
            .into_bytes(),
    ];
    for variant in variants {
        assert_eq!(open("ELL.OBJ", variant).unwrap(), clean);
    }
}

#[test]
fn a_bad_obj_file_is_refused_with_its_cause() {
    let cases = [
        (ELL.replace("5 6", "5 7"), "out of range"),
        (ELL.replace("v 1 0 3", "v 1 nan 3"), "vertex 3"),
        (ELL.replace("v 1 0 3", "v 1,5 0 3"), "decimal points"),
        (ELL.replace("f ", "l "), "no triangle"),
    ];
    for (text, cause) in cases {
        let message = open("ell.obj", text).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}

/// One triangle with corners at the origin, at x = 1 and at z = 1, in a node that is under another.
const GLTF: &str = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
    "nodes": [{"translation": [0, 5, 0], "children": [1]}, {"scale": [2, 2, 2], "mesh": 0}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3",
                   "min": [0, 0, 0], "max": [1, 0, 1]}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}],
    "buffers": [{"byteLength": 36,
        "uri": "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAAAAAAIA/"}]}"#;

#[test]
fn a_gltf_file_is_placed_by_its_nodes_or_refused_with_its_cause() {
    let expected = [Vec3::ZERO, Vec3::X, Vec3::Z].map(|corner| 2.0 * corner + 5.0 * Vec3::Y);
    assert_eq!(open("a.gltf", GLTF).unwrap(), [expected]);
    let cases = [
        (GLTF.replace(r#""count": 3"#, r#""count": 6"#), "beyond their buffer"),
        (GLTF.replace("5126", "5123"), "three floats"),
        (GLTF.replace(r#""mesh": 0"#, r#""children": [0]"#), "more than one parent"),
    ];
    for (text, cause) in cases {
        let message = open("a.gltf", text).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}
