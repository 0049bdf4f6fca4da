// What the shaders of 2D shapes share. Lengths are in pixels.

#ifdef VERTEX
// Smaller shapes are drawn with this radius, so that none vanishes.
const float MIN_RADIUS = 0.6;

float pixels_per_metre() {
    return scale * projection_scale.y * viewport_size.y / 2.0;
}

// The clip-space position that is `offset` pixels from the instance's centre.
vec4 offset_to_clip(vec2 offset) {
    return to_clip(to_view(center())) + vec4(2.0 * offset / viewport_size, 0.0, 0.0);
}
#else
// The colour of a fragment at the signed distance `outside` from the outline. `mark` adds the edge's colour
// to a fragment inside the shape.
// A translucent shape has a bright edge. An opaque shape has an edge that is darker by the fraction `rim`,
// which sets it apart from its neighbours.
vec4 shade_shape(float outside, float mark, float rim) {
    float edge = max(clamp(outside + line_width + 0.5, 0.0, 1.0), mark);
    vec4 inside = tint.a < 1.0
        ? vec4(tint.rgb, 1.0) * mix(tint.a, 1.0, edge)
        : vec4(tint.rgb * (1.0 - rim * edge), 1.0);
    return inside * clamp(0.5 - outside, 0.0, 1.0);
}
#endif
