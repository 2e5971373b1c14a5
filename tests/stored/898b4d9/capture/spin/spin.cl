kernel void spin(global uint* out, int turns) {
    uint value = get_global_id(0);
    for (int turn = 0; turn < turns; ++turn) value = value * value + turn;
    out[get_global_id(0)] = value;
  }
