// The triangle between a polygon's centre and one of its edges.
VARYING float outside;

#ifdef VERTEX
void main() {
    tint = colour;
    vec4 ends = size * pixels_per_metre();
    vec2 along = normalize(size.zw - size.xy);
    float height = abs(ends.x * along.y - ends.y * along.x);
    // The wedge grows by half a pixel to leave room for antialiasing. Its sides stay on the same lines, so
    // neighbouring wedges still meet.
    float growth = 1.0 + min(0.5 / height, 1.0);
    vec2 offset = (gl_VertexID == 0 ? vec2(0.0) : gl_VertexID == 1 ? ends.xy : ends.zw) * growth;
    outside = gl_VertexID == 0 ? -height : height * (growth - 1.0);
    gl_Position = offset_to_clip(mat2(axes()) * offset);
}
#else
void main() {
    out_colour = shade_shape(outside, 0.0, 0.35);
}
#endif
