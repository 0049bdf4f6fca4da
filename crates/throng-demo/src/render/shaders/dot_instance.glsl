// The attributes of a `Dot`.
flat VARYING vec4 tint;

#ifdef VERTEX
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 previous;
layout(location = 2) in float radius;
layout(location = 3) in vec4 colour;

vec3 center() {
    return position + (previous - position) * lag;
}
#endif
