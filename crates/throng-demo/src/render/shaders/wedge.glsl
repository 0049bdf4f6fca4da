// The part of a polygon between its middle and one edge.
VARYING float outside;

#ifdef VERTEX
void main() {
    tint = colour;
    vec4 ends = size * pixels_a_metre();
    vec2 along = normalize(size.zw - size.xy);
    float height = abs(ends.x * along.y - ends.y * along.x);
    // Room to fade the edge. All wedges of a polygon share their sides, however far each reaches along them.
    float growth = 1.0 + min(0.5 / height, 1.0);
    vec2 offset = (gl_VertexID == 0 ? vec2(0.0) : gl_VertexID == 1 ? ends.xy : ends.zw) * growth;
    outside = gl_VertexID == 0 ? -height : height * (growth - 1.0);
    gl_Position = place(mat2(axes()) * offset);
}
#else
void main() {
    pixel = paint(outside, 0.0, 0.35);
}
#endif
