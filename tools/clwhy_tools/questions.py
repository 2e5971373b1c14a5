"""The five questions, and the cases that answer each. Only data: the answers come from a run."""

from .charts import Kind
from .question_parts import (
    Conclusion,
    Figure,
    Plot,
    Point,
    Question,
    compared,
    faster,
    launch_bound,
    much_faster,
    nearly_same,
    no_faster,
    no_slower,
    slower,
    timed,
)


def small_blur() -> Question:
    launch = Point(
        "Launch overhead",
        compared("launch"),
        "the naive kernel is {} a kernel that does nothing",
        smallest=True,
    )
    tile = Point("Local tile", compared("local_tile"), "a local tile is {} none", 2.56 / 1.64, smallest=True)
    return Question(
        short_title="Blur",
        title="Why is my 3\N{MULTIPLICATION SIGN}3 blur barely faster on a GPU, and the naive kernel the "
        "fastest?",
        story="The asker blurred 256x256 floats on a GeForce 960M and gained less than tenfold over a Core "
        "i7-6700HQ. Local tiles, asynchronous copies and scanlines all made it worse.",
        asker_kind="gpu",
        fixture="Convolution",
        conclusions=(
            Conclusion(
                "The image is so small that the launch takes much of the time, and a tile only adds work",
                {launch: launch_bound, tile: slower},
            ),
            Conclusion(
                "The image is so small that the launch takes much of the time", {launch: launch_bound}
            ),
            Conclusion("Staging the image in local memory saves less than it costs", {tile: no_faster}),
            Conclusion("Here the naive kernel is not the fastest", {tile: faster}),
        ),
        points=(
            launch,
            Point("Gain without transfers", compared("gain")),
            Point("Gain with transfers, one launch", compared("transfers", launches="1")),
            Point(
                "Gain with transfers, 64 launches",
                compared("transfers", launches="64"),
                "with transfers shared among 64 launches, the naive kernel is {} a plain CPU loop",
                1.64 / 9.5,
            ),
            Point("Gain of a matrix product", compared("product_gain"), asker=1 / 100),
            Point(
                "Double literals as weights",
                compared("double_literals"),
                "weights written as doubles are {} floats",
                4.9 / 1.64,
                smallest=True,
            ),
            Point("Memory-bound or compute-bound", compared("weights")),
            tile,
            Point("Local memory and occupancy", compared("occupancy")),
            Point("Asynchronous strips", compared("async_strips"), asker=15.10 / 1.64, smallest=True),
            Point("Pipelining", compared("pipeline")),
            Point(
                "Scanline",
                compared("scanline"),
                "a scanline is {} the naive kernel",
                7.35 / 1.64,
                smallest=True,
            ),
            Point("Scanline with a local ring", compared("scanline_ring"), asker=15.37 / 7.35, smallest=True),
            Point("More work-items", compared("more_items")),
            Point("Register blocking", compared("blocking")),
            Point("Separable filter", compared("separable")),
            Point("Fusing the next step", compared("fusion")),
            Point("A large filter and a matrix product", compared("against_product")),
            Point(
                "Tuned kernel", compared("tuned_vs_naive", filter="3"), "the tuned kernel is {} the naive one"
            ),
        ),
        figures=tuple(
            Figure(
                what,
                f"{ticks} CPU ticks per pixel",
                timed(variant, filter="3"),
                smallest=True,
                same_problem_as="plain_loop",
            )
            for what, ticks, variant in (
                ("Plain CPU loop", "9.5", "plain_loop"),
                ("Naive", "1.64", "naive"),
                ("Gaussian weights as doubles", "4.9", "double_literals"),
                ("Local tile", "2.56", "tile_switch"),
                ("Asynchronous strips", "15.10", "async_strips"),
                ("Scanline", "7.35", "scanline"),
                ("Scanline with a local ring", "15.37", "scanline_ring"),
            )
        ),
        plots=(
            Plot(Kind.LADDER, fixed={"size": "256x256", "filter": "3"}),
            Plot(Kind.LADDER, fixed={"filter": "3"}),
            Plot(Kind.SWEEP, "size", fixed={"filter": "3"}),
        ),
        caveat="The asker's times include transfers; ours do so only where a row says it. The asker's "
        "Gaussian changed the weights and their type at once; ours changes the type alone.",
    )


def local_memory_on_a_cpu() -> Question:
    as_asked = Point(
        "The two kernels as asked",
        compared("as_asked", type="f32"),
        "the separable, staged kernel is {} the direct one",
        112 / 122,
    )
    staging = Point(
        "Local memory alone", compared("staging", type="f32"), "staging alone is {} reading in place"
    )
    passes = Point("Separability alone", compared("separability", type="f32"), "two passes are {} one")
    return Question(
        short_title="Local memory on a CPU",
        title="Why is local memory faster on a CPU, which has none?",
        story="On a Xeon E5-1620 v2, a box blur of 8192x8192 floats took 8% less time with local memory. "
        "But that kernel was also separable and read in another order, so each change is measured alone.",
        asker_kind="cpu",
        fixture="BoxBlur",
        conclusions=(
            Conclusion("The gain is separability, not local memory", {passes: faster, staging: no_faster}),
            Conclusion("Separability and local memory both help here", {passes: faster, staging: faster}),
            Conclusion("Local memory gains nothing here", {staging: no_faster}),
            Conclusion("Local memory helps by itself here", {staging: faster}),
            Conclusion("Separability helps, with or without local memory", {passes: faster}),
        ),
        points=(
            as_asked,
            staging,
            passes,
            Point(
                "Access order alone",
                compared("access_order", type="f32"),
                "interleaved columns are {} adjacent ones",
            ),
            Point("Running sums", compared("running_sums", type="f32")),
            Point("A scanline per work-group", compared("scanline", type="f32")),
        ),
        figures=(
            Figure("Direct, interleaved", "122 ms", timed("best_interleaved", type="f32")),
            Figure("Separable, staged", "112 ms", timed("best_staged", type="f32")),
        ),
        plots=(Plot(Kind.LADDER, fixed={"type": "f32", "radius": "3"}),),
    )


def box_filter() -> Question:
    as_asked = Point(
        "The tile as asked", compared("as_asked", type="u8"), "the asker's tile is {} no tile", 30 / 19
    )
    staging = Point(
        "A well-loaded tile", compared("staging", type="u8"), "a tile loaded by all work-items is {} no tile"
    )
    return Question(
        short_title="Box filter",
        title="Why is my 7\N{MULTIPLICATION SIGN}7 box filter slower with local memory?",
        story="An 8-bit filter took 19 ms without a local tile and 30 ms with one, whose halo a few "
        "work-items at the edge loaded in loops. Bank conflicts and divergence were blamed, and neither was "
        "measured.",
        asker_kind="",
        fixture="BoxBlur",
        conclusions=(
            Conclusion(
                "The cost is how the halo is loaded, not local memory", {as_asked: slower, staging: no_slower}
            ),
            Conclusion("Here the tile is a cost however it is loaded", {as_asked: slower, staging: slower}),
            Conclusion("The slowdown does not appear in this run", {as_asked: no_slower}),
        ),
        points=(
            as_asked,
            Point(
                "Divergence",
                compared("divergence", type="u8"),
                "loading the halo at the edge is {} sharing the work",
            ),
            staging,
            Point(
                "Bank conflicts: padding",
                compared("padding", type="u8"),
                "a padded tile is {} an unpadded one",
            ),
            Point("Bank conflicts: wider cells", compared("widening", type="u8")),
            Point("Division", compared("division", type="u8"), "dividing at every tap is {} dividing once"),
            Point("Distance from the limit", compared("tuned_vs_copy", type="u8")),
        ),
        figures=(
            Figure("No tile", "19 ms", timed("naive", type="u8")),
            Figure("Tile, halo loaded at the edge", "30 ms", timed("edge_loops", type="u8")),
        ),
        plots=(Plot(Kind.LADDER, fixed={"type": "u8"}),),
    )


def tensor_error() -> Question:
    line = Point(
        "The suspected line", compared("accumulation"), "a plain sum in place of that line is {} the original"
    )
    tuned = Point(
        "Tuned kernel", compared("tuned_vs_naive", n=("2", "3")), "the tuned kernel is {} the naive one"
    )
    return Question(
        short_title="Tensor error",
        title="Why is my tensor error function far slower on a GPU than on the CPU?",
        story="A search for fast matrix-multiplication schemes scored candidates on a GTX 570, with one "
        "work-item running seven loops for each. The asker suspected the line that adds up the error.",
        asker_kind="gpu",
        fixture="TensorError",
        conclusions=(
            Conclusion(
                "The cost is the kernel's structure, not the line that adds up the error",
                {line: nearly_same, tuned: much_faster},
            ),
            Conclusion("The kernel is slow, not the device", {tuned: much_faster}),
            Conclusion("The line that adds up the error is not the cost", {line: nearly_same}),
        ),
        points=(
            Point(
                "Naive vs the host", compared("naive_vs_eigen"), "the naive kernel is {} Eigen on the host"
            ),
            line,
            Point("The line removed", compared("line_removed"), "removing the line is {} keeping it"),
            Point(
                "Sizes compiled in",
                compared("fixed_sizes"),
                "sizes compiled in are {} sizes given at run time",
            ),
            Point("float4 dot products", compared("dot_products"), asker=1 / 4),
            Point(
                "Coalescing", compared("interleaving"), "a structure of arrays is {} consecutive candidates"
            ),
            Point("Repacking on the device", compared("repacking")),
            Point("Hoisting", compared("hoisting")),
            Point("A work-group per candidate", compared("group_each")),
            Point("Register tiles", compared("register_tiles")),
            Point("Gram form", compared("gram")),
            tuned,
            Point(
                "Tuned vs the host",
                compared("tuned_vs_eigen"),
                "without transfers, the tuned kernel is {} Eigen on the host",
            ),
        ),
        figures=(
            Figure(
                "CPU (ours: Eigen on all cores)", "no figure", timed("eigen", n="3"), same_problem_as="naive"
            ),
            Figure("Naive kernel", "far slower than the CPU", timed("naive", n="3")),
        ),
        plots=(Plot(Kind.LADDER, fixed={"n": "3"}), Plot(Kind.SWEEP, "batch", fixed={"n": "3"})),
        caveat="The asker's fourfold gain was over the naive kernel; ours is over the same with its sizes "
        "compiled in.",
    )


ADRENO_MILLISECONDS = {
    "4x64": (24, 28),
    "64x4": (169, 105),
    "256x1": (654, 359),
    "1x256": (34, 31),
    "8x32": (27, 32),
    "1x1024": (375, 99),
    "1024x1": (657, 358),
    "32x32": (26, 32),
}


def transpose() -> Question:
    shape = Point("Groups of 256x1 vs 8x32", compared("group_shape"), "groups of 256x1 are {} 8x32", 654 / 27)
    pitch = Point(
        "One more row and column, groups 256x1",
        compared("pitch", group="256x1"),
        "one more row and column is {} the even size",
        359 / 654,
    )
    return Question(
        short_title="Transpose",
        title="Why does work-group shape change my transpose 27-fold, and why is 6401 faster than 6400?",
        story="On an Adreno 630, a naive transpose of 6400x6400 floats took from 24 to 657 ms, by the shape "
        "of its groups alone. With one more row and column, the slow shapes sped up.",
        asker_kind="gpu",
        fixture="Transpose",
        conclusions=(
            Conclusion(
                "A flat work-group scatters its writes, and the odd size does not help here",
                {shape: slower, pitch: no_faster},
            ),
            Conclusion(
                "A flat work-group scatters its writes, which costs less at the odd size",
                {shape: slower, pitch: faster},
            ),
            Conclusion("A flat work-group scatters its writes", {shape: slower}),
            Conclusion("A flat work-group costs nothing in this run", {shape: no_slower}),
        ),
        points=(
            shape,
            pitch,
            Point(
                "One more row and column, groups 1x1024", compared("pitch", group="1x1024"), asker=99 / 375
            ),
            Point(
                "Which dimension coalesces", compared("dimension"), "rows along dimension 1 are {} along 0"
            ),
            Point("Reads or writes", compared("scattered_reads"), "scattered reads are {} scattered writes"),
            Point("1-D indexing", compared("flat_indexing")),
            Point("Local tile", compared("local_tile")),
            Point("Padding the tile", compared("padding")),
            Point("Several elements per work-item", compared("several")),
            Point(
                "Distance from the limit",
                compared("tuned_vs_copy"),
                "the tuned kernel is {} a plain copy",
                smallest=True,
            ),
        ),
        # These sizes are the question itself, so a run at any other has nothing to put beside them.
        figures=tuple(
            Figure(
                f"Naive, {side}², groups {group}",
                f"{time} ms",
                timed("naive", size=f"{side}x{side}", group=group),
            )
            for group, times in ADRENO_MILLISECONDS.items()
            for side, time in zip((6400, 6401), times, strict=True)
        ),
        plots=(Plot(Kind.GROUPS, "naive"), Plot(Kind.LADDER)),
    )


QUESTIONS = (small_blur(), local_memory_on_a_cpu(), box_filter(), tensor_error(), transpose())
