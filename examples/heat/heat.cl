// One step of heat flow on a plate, whose edges are insulated: the sampler repeats the last pixel.

typedef struct {
  float2 spacing;  // between pixels, along x and y
  float rate;
} Plate;

float next_value(float here, float left, float right, float up, float down, Plate plate) {
  const float2 curvature = (float2)(left + right, up + down) - 2 * here;
  const float2 flow = curvature / (plate.spacing * plate.spacing);
  return here + plate.rate * (flow.x + flow.y);
}

void advance(read_only image2d_t now, write_only image2d_t next, sampler_t edges, Plate plate, int2 at) {
  if (any(at >= get_image_dim(now))) return;
  const float here = read_imagef(now, edges, at).x;
  const float left = read_imagef(now, edges, at - (int2)(1, 0)).x;
  const float right = read_imagef(now, edges, at + (int2)(1, 0)).x;
  const float up = read_imagef(now, edges, at - (int2)(0, 1)).x;
  const float down = read_imagef(now, edges, at + (int2)(0, 1)).x;
  write_imagef(next, at, (float4)next_value(here, left, right, up, down, plate));
}

kernel void by_rows(read_only image2d_t now, write_only image2d_t next, sampler_t edges, Plate plate) {
  advance(now, next, edges, plate, (int2)(get_global_id(0), get_global_id(1)));
}

kernel void by_columns(read_only image2d_t now, write_only image2d_t next, sampler_t edges, Plate plate) {
  advance(now, next, edges, plate, (int2)(get_global_id(1), get_global_id(0)));
}
