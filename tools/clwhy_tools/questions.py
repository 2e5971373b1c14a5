"""The five questions, and the cases that answer each. Only data: the answers come from a run."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Point:
    """One comparison that bears on a question."""

    topic: str
    pattern: str  # matched at the start of a case's name, after the fixture's
    sentence: str = ""  # for the short answer; {} becomes, say, "twice as slow as"
    asker: float | None = None  # the asker's time for the treatment over the control's
    smallest: bool = False  # of several sizes, speak of the smallest, not the largest


@dataclass(frozen=True)
class Figure:
    """A time of the asker's, and the plain case that is nearest to it."""

    what: str
    asker: str
    pattern: str
    smallest: bool = False
    same_problem_as: str = ""  # a variant whose keys the case must share


@dataclass(frozen=True)
class Question:
    title: str
    story: str
    asker_kind: str
    fixture: str
    points: tuple[Point, ...]
    figures: tuple[Figure, ...]
    plots: tuple[str, ...]  # each is matched against the plots' file names, and the fullest match is shown
    caveat: str = ""


BLUR = Question(
    "Why is my 3\N{MULTIPLICATION SIGN}3 blur barely faster on a GPU, and the naive kernel the fastest?",
    "The asker blurred 256x256 floats on a GeForce 960M and gained less than tenfold over a Core i7-6700HQ. "
    "Local tiles, asynchronous copies and scanlines all made it worse.",
    "GPU",
    "Convolution",
    (
        Point("Launch overhead", "compare/launch/", "The naive kernel is {} a kernel that does nothing"),
        Point("Gain without transfers", "compare/gain/"),
        Point("Gain with transfers, one launch", "compare/transfers/.*launches:1$"),
        Point(
            "Gain with transfers, 64 launches",
            "compare/transfers/.*launches:64$",
            "With transfers shared among 64 launches, the naive kernel is {} a plain CPU loop",
            1.64 / 9.5,
        ),
        Point("Gain of a matrix product", "compare/product_gain", asker=1 / 100),
        Point(
            "Double literals as weights",
            "compare/double_literals/",
            "Weights written as doubles are {} floats",
            4.9 / 1.64,
            smallest=True,
        ),
        Point("Memory or arithmetic", "compare/weights/"),
        Point("Local tile", "compare/local_tile/", "A local tile is {} none", 2.56 / 1.64, smallest=True),
        Point("Local memory and occupancy", "compare/occupancy/"),
        Point("Asynchronous strips", "compare/async_strips/", asker=15.10 / 1.64, smallest=True),
        Point("Pipelining", "compare/pipeline/"),
        Point(
            "Scanline", "compare/scanline/", "A scanline is {} the naive kernel", 7.35 / 1.64, smallest=True
        ),
        Point("Scanline with a local ring", "compare/scanline_ring/", asker=15.37 / 7.35, smallest=True),
        Point("More work-items", "compare/more_items/"),
        Point("Register blocking", "compare/blocking/"),
        Point("Separable filter", "compare/separable/"),
        Point("Fusing the next step", "compare/fusion/"),
        Point("A large filter and a matrix product", "compare/against_product/"),
        Point("Tuned kernel", "compare/tuned_vs_naive/.*filter:3$", "The tuned kernel is {} the naive one"),
    ),
    tuple(
        Figure(what, f"{ticks} CPU ticks a pixel", f"{variant}/.*filter:3$", True, "plain_loop")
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
    (
        "Convolution-ladder-size_256x256-filter_3$",
        "Convolution-ladder-.*filter_3$",
        "Convolution-sweep-size-filter_3$",
    ),
    "The asker's times include transfers; ours do so only where a row says it. The asker's Gaussian "
    "changed the weights and their type at once; ours changes the type alone.",
)

LOCAL_ON_CPU = Question(
    "Why is local memory faster on a CPU, which has none?",
    "On a Xeon E5-1620 v2, a box blur of 8192x8192 floats took 8% less time with local memory. "
    "But that kernel was also separable and read in another order, so each change is measured alone.",
    "CPU",
    "BoxBlur",
    (
        Point(
            "The two kernels as asked",
            "compare/as_asked/type:f32",
            "The separable, staged kernel is {} the direct one",
            112 / 122,
        ),
        Point("Local memory alone", "compare/staging/type:f32", "Staging alone is {} reading in place"),
        Point("Separability alone", "compare/separability/type:f32", "Two passes are {} one"),
        Point(
            "Access order alone", "compare/access_order/type:f32", "Interleaved columns are {} adjacent ones"
        ),
        Point("Running sums", "compare/running_sums/type:f32"),
        Point("A scanline for each group", "compare/scanline/type:f32"),
    ),
    (
        Figure("Direct, interleaved", "122 ms", "best_interleaved/type:f32"),
        Figure("Separable, staged", "112 ms", "best_staged/type:f32"),
    ),
    ("BoxBlur-ladder-type_f32-.*radius_3$",),
)

LOCAL_BOX = Question(
    "Why is my 7\N{MULTIPLICATION SIGN}7 box filter slower with local memory?",
    "An 8-bit filter took 19 ms without a local tile and 30 ms with one, whose halo a few work-items at the "
    "edge loaded in loops. Bank conflicts and divergence were blamed, and neither was measured.",
    "",
    "BoxBlur",
    (
        Point("The tile as asked", "compare/as_asked/type:u8", "The asker's tile is {} no tile", 30 / 19),
        Point(
            "Divergence", "compare/divergence/type:u8", "Loading the halo at the edge is {} sharing the work"
        ),
        Point("A well-loaded tile", "compare/staging/type:u8", "A tile loaded by all is {} no tile"),
        Point("Bank conflicts: padding", "compare/padding/type:u8", "A padded tile is {} an unpadded one"),
        Point("Bank conflicts: wider cells", "compare/widening/type:u8"),
        Point("Division", "compare/division/type:u8", "Dividing at every tap is {} dividing once"),
        Point("Distance from the limit", "compare/tuned_vs_copy/type:u8"),
    ),
    (
        Figure("No tile", "19 ms", "naive/type:u8"),
        Figure("Tile, halo loaded at the edge", "30 ms", "edge_loops/type:u8"),
    ),
    ("BoxBlur-ladder-type_u8-",),
)

TENSOR = Question(
    "Why is my tensor error function far slower on a GPU than on the CPU?",
    "A search for fast matrix-multiplication schemes scored candidates on a GTX 570, with one work-item "
    "running seven loops for each. The asker suspected the line that adds up the error.",
    "GPU",
    "TensorError",
    (
        Point(
            "Naive against the host", "compare/naive_vs_eigen/", "The naive kernel is {} Eigen on the host"
        ),
        Point(
            "The suspected line",
            "compare/accumulation/",
            "A plain sum in place of the suspected line is {} the real thing",
        ),
        Point("The line removed", "compare/line_removed/", "Removing the line is {} keeping it"),
        Point(
            "Sizes compiled in", "compare/fixed_sizes/", "Sizes compiled in are {} sizes given at run time"
        ),
        Point("float4 dot products", "compare/dot_products/", asker=1 / 4),
        Point("Coalescing", "compare/interleaving/", "Interleaved candidates are {} consecutive ones"),
        Point("Repacking on the device", "compare/repacking/"),
        Point("Hoisting", "compare/hoisting/"),
        Point("A group for each candidate", "compare/group_each/"),
        Point("Register tiles", "compare/register_tiles/"),
        Point("Gram form", "compare/gram/"),
        Point("Tuned kernel", "compare/tuned_vs_naive/n:[23]/", "The tuned kernel is {} the naive one"),
        Point(
            "Against the host",
            "compare/tuned_vs_eigen/",
            "Without transfers, the tuned kernel is {} Eigen on the host",
        ),
    ),
    (
        Figure("CPU (ours: Eigen on all cores)", "no figure", "eigen/n:3/", same_problem_as="naive"),
        Figure("Naive kernel", "far slower than the CPU", "naive/n:3/"),
    ),
    ("TensorError-ladder-n_3-", "TensorError-sweep-batch-n_3-"),
    "The asker's fourfold gain was over the naive kernel; ours is over the same with its sizes compiled in.",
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

TRANSPOSE = Question(
    "Why does work-group shape change my transpose 27-fold, and why is 6401 faster than 6400?",
    "On an Adreno 630, a naive transpose of 6400x6400 floats took from 24 to 657 ms, by the shape of its "
    "groups alone. With one more row and column, the slow shapes sped up.",
    "GPU",
    "Transpose",
    (
        Point(
            "Groups of 256x1 against 8x32", "compare/group_shape/", "Groups of 256x1 are {} 8x32", 654 / 27
        ),
        Point(
            "One more row and column, groups 256x1",
            "compare/pitch/.*group:256x1$",
            "One more row and column is {} the even size",
            359 / 654,
        ),
        Point("One more row and column, groups 1x1024", "compare/pitch/.*group:1x1024$", asker=99 / 375),
        Point("Which dimension coalesces", "compare/dimension/", "Rows along dimension 1 are {} along 0"),
        Point("Reads or writes", "compare/scattered_reads/", "Scattered reads are {} scattered writes"),
        Point("1-D indexing", "compare/flat_indexing/"),
        Point("Local tile", "compare/local_tile/"),
        Point("Padding the tile", "compare/padding/"),
        Point("Several elements a work-item", "compare/several/"),
        Point(
            "Distance from the limit",
            "compare/tuned_vs_copy/",
            "The tuned kernel is {} a plain copy",
            smallest=True,
        ),
    ),
    # These sizes are the question itself, so a run at any other has nothing to put beside them.
    tuple(
        Figure(f"Naive, {side}², groups {group}", f"{time} ms", f"naive/size:{side}x{side}/group:{group}$")
        for group, times in ADRENO_MILLISECONDS.items()
        for side, time in zip((6400, 6401), times, strict=True)
    ),
    ("Transpose-groups-naive", "Transpose-ladder-"),
)

QUESTIONS = (BLUR, LOCAL_ON_CPU, LOCAL_BOX, TENSOR, TRANSPOSE)
