// The attributes of a `ShapeInstance`.
flat VARYING vec4 tint;

#ifdef VERTEX
layout(location = 0) in vec3 position;
layout(location = 1) in vec4 rotation;
layout(location = 2) in vec3 previous;
layout(location = 3) in vec4 previous_rotation;
layout(location = 4) in vec4 size;
layout(location = 5) in vec4 colour;

vec3 center() {
    return position + (previous - position) * lag;
}

// The interpolated rotation from the shape's frame to view space.
mat3 axes() {
    // A quaternion and its negation are the same rotation. The nearer one interpolates the short way round.
    vec4 nearer = dot(rotation, previous_rotation) < 0.0 ? -previous_rotation : previous_rotation;
    vec4 q = normalize(mix(rotation, nearer, lag));
    mat3 skew = mat3(0.0, q.z, -q.y, -q.z, 0.0, q.x, q.y, -q.x, 0.0);
    return view_rotation * (mat3(1.0) + 2.0 * (q.w * skew + skew * skew));
}

// This vertex's corner on one of the three faces of a box that can face the eye, and that face's normal. A
// face that is turned away collapses to a point.
vec3 box_corner(vec3 half_extents, vec3 local_eye, out vec3 normal) {
    int axis = gl_VertexID / 6;
    vec2 across = quad_corner();
    vec3 along = vec3(equal(ivec3(axis), ivec3(0, 1, 2)));
    normal = along * sign(local_eye);
    bool is_visible = dot(local_eye, normal) > dot(half_extents, along);
    return is_visible ? (normal + along.zxy * across.x + along.yzx * across.y) * half_extents : vec3(0.0);
}
#endif
