// A `Line`, as wide as a stroke at any depth.
flat VARYING vec4 tint;
VARYING vec2 aside; // pixels from its middle, times w; and w, which undoes the correction for perspective

#ifdef VERTEX
layout(location = 0) in vec3 from;
layout(location = 1) in vec3 to;
layout(location = 2) in vec4 colour;

// Moves an end that is behind the eye up the line to the near plane.
vec4 in_front(vec3 end, vec3 other) {
    return to_clip(end.z > -NEAR && other.z < -NEAR ? mix(end, other, (end.z + NEAR) / (end.z - other.z)) : end);
}

void main() {
    tint = colour;
    vec4 a = in_front(to_view(from), to_view(to));
    vec4 b = in_front(to_view(to), to_view(from));
    vec2 along = normalize((b.xy / b.w - a.xy / a.w) * pixels + 1e-6);
    vec2 corner = quad_corner();
    float shift = corner.y * (stroke + 1.0) / 2.0;
    gl_Position = corner.x < 0.0 ? a : b;
    gl_Position.xy += vec2(-along.y, along.x) * shift * 2.0 / pixels * gl_Position.w;
    aside = vec2(shift, 1.0) * gl_Position.w;
}
#else
void main() {
    pixel = vec4(tint.rgb, 1.0) * tint.a * clamp((stroke + 1.0) / 2.0 - abs(aside.x / aside.y), 0.0, 1.0);
}
#endif
