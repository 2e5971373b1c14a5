"""A small pyopencl program to try --capture on. It smooths an image, and scales each row by its norm."""

import numpy as np
import pyopencl as cl

SOURCE = """
kernel void smooth(global const float* in, global float* out, int side) {
  const int y = get_global_id(0), x = get_global_id(1);
  const int left = max(x - 1, 0), right = min(x + 1, side - 1);
  out[y * side + x] = 0.25f * (in[y * side + left] + 2 * in[y * side + x] + in[y * side + right]);
}

kernel void scale_rows(global float* image, int side) {
  global float* row = image + get_global_id(0) * side;
  float squares = 0;
  for (int x = 0; x < side; ++x) squares += row[x] * row[x];
  for (int x = 0; x < side; ++x) row[x] *= rsqrt(squares);
}
"""
SIDE = 2048


def main() -> None:
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    program = cl.Program(context, SOURCE).build()
    smooth, scale_rows = program.smooth, program.scale_rows
    image = np.random.default_rng(1).random((SIDE, SIDE), dtype=np.float32)
    now, then = (cl.Buffer(context, cl.mem_flags.READ_WRITE, image.nbytes) for _ in range(2))
    cl.enqueue_copy(queue, now, image)
    for _ in range(20):
        smooth(queue, (SIDE, SIDE), (64, 1), now, then, np.int32(SIDE))
        now, then = then, now
    scale_rows(queue, (SIDE,), None, now, np.int32(SIDE))
    cl.enqueue_copy(queue, image, now)
    print(f"mean {image.mean():.6f}")


if __name__ == "__main__":
    main()
