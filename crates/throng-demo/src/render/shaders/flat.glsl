// 2D shapes. Lengths are in pixels.

#ifdef VERTEX
// Smaller shapes are drawn at this size, so that none vanishes.
const float SMALLEST = 0.6;

float pixels_a_metre() {
    return scale * lens.y * pixels.y / 2.0;
}

vec4 place(vec2 offset) {
    return to_clip(to_view(center())) + vec4(2.0 * offset / pixels, 0.0, 0.0);
}
#else
// `outside` is the distance from the outline, and `mark` how much of the edge's colour to add within.
// A sheer shape has a bright edge. An opaque one has a dark edge, by `rim`, which parts it from its neighbours.
vec4 paint(float outside, float mark, float rim) {
    float edge = max(clamp(outside + stroke + 0.5, 0.0, 1.0), mark);
    vec4 inside = tint.a < 1.0 ? vec4(tint.rgb, 1.0) * mix(tint.a, 1.0, edge) : vec4(tint.rgb * (1.0 - rim * edge), 1.0);
    return inside * clamp(0.5 - outside, 0.0, 1.0);
}
#endif
