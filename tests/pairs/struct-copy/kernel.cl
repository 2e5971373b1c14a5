#include "cell.h"

kernel void sound_speed(global const struct Cell* cells, global float* speed, uint count) {
  uint id = get_global_id(0);
  if (id >= count) return;
  struct Cell c = cells[id];                   // slow
  speed[id] = GAMMA * c.pressure / c.density;  // slow
}

kernel void sound_speed_soa(global const float* density, global const float* pressure, global float* speed,
                            uint count) {
  uint id = get_global_id(0);
  if (id >= count) return;
  speed[id] = GAMMA * pressure[id] / density[id];
}
