"""Small random kernels, for the steps of --why to refuse or to keep right.

Each work-item owns M + 2 elements of `out`, so no kernel races, whatever else it does wrong for a step.
Run as a script with a first seed and a count, it checks so many and prints what each step accepted.
"""

import random
import re
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from os import sched_getaffinity
from pathlib import Path

from stepping import check_steps, faults_in

SIDES = [1, 2, 3, 5, 7, 16, 17, 19, 33, 37]
BARRIER = "barrier(CLK_LOCAL_MEM_FENCE);\n"
LENGTHS = [1, 2, 3, 7, 8, 11, 17, 35]


class Kernel:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.type = self.pick("uint", "uint", "float")
        self.is_flat = self.chance(0.5)
        self.is_in_place = self.chance(0.2)  # `a` is `out` too
        self.width = self.pick(*SIDES) * (self.pick(1, 1, 4) if self.is_flat else 1)
        self.height = 1 if self.is_flat else self.pick(*SIDES[:-2])
        self.length = self.pick(*LENGTHS[: None if self.is_flat else -1])
        self.guard = self.pick("none", "return", "return", "if", "interior", "offset")
        self.group = self.pick(4, 8, 16) if self.guard != "none" else None
        self.own = self.pick(
            "(y * w + x) * (m + 2) + (j)", "(j) * w * h + y * w + x", "((j) * w + x) * h + y"
        )
        self.counters = 0

    def pick(self, *choices):
        return self.random.choice(choices)

    def chance(self, share):
        return self.random.random() < share

    def load(self, *counters):
        k = self.pick(*counters) if counters else "0"
        buffer = self.pick("a", "b")
        if buffer == "a" and self.is_in_place:
            return f"a[OWN({self.pick(k, k + ' + 1', 'm')})]"
        index = self.pick(
            f"y * m + {k}",
            f"x * m + {k}",
            f"{k} * w + x",
            f"{k} * h + y",
            f"x + {k}",
            f"2 * x + y + {k}",
            f"(y + {k}) * w + x",
            f"clamp(x + {k} - 2, 0, w - 1)",
            f"at[{k}] + x",
            f"at[x + {k}]",
            " * m + ".join(counters[-2:] or "x"),
            k,
        )
        return self.pick(*[f"{buffer}[{index}]"] * 4, f"*({buffer} + ({index}))", f"fetch({buffer}, {index})")

    def value(self, *counters):
        first, second = self.load(*counters), self.load(*counters)
        return self.pick(first, f"{first} * {second}", f"{first} + 2 * {second}", f"(x < y ? {first} : 1)")

    def loop(self, body_for, outer=()):
        """`body_for` takes the counters. They stay below m + 1."""
        self.counters += 1
        k = f"k{self.counters}"
        body = body_for(*outer, k)
        start = self.pick(*"000001", "x % 2")
        bound = self.pick(*"mmmmm", "min(m, 3)", "min(x, m)", *outer)
        leave = self.pick(*[""] * 12, f"if (at[{k}] == 3) break;\n", f"if ({k} == 2) continue;\n")
        if not leave and self.chance(0.15):
            return f"int {k} = {start};\nwhile ({k} < {bound}) {{\n{body}{k}++;\n}}\n"
        if self.chance(0.15):
            return self.advancing_loop(k, bound, leave + body)
        step = self.pick(*[f"++{k}"] * 5, f"{k} += 2")
        head = self.pick(
            *[f"int {k} = {start}; {k} < {bound}; {step}"] * 9, f"int {k} = m - 1; {k} >= 0; --{k}"
        )
        return f"for ({head}) {{\n{leave}{body}}}\n"

    def advancing_loop(self, k, bound, body):
        """A pointer or an index moves along with the counter, or in its place."""
        p, by = f"p{k}", self.pick("1", "2", "w")
        first, read = self.pick(
            (f"global const {self.type}* {p} = b + x", f"*{p}"), (f"int {p} = x", f"b[{p}]")
        )
        use, after = f"s += {read};\n", self.pick("", "", f"t += {read};\n")
        stepping = f"s += {read.replace(p, self.pick(f'{p}++', f'++{p}'))};\n"
        counted = f"for (int {k} = 0; {k} < {bound}; ++{k}"
        loop = self.pick(
            f"{counted}, {p} += {by}) {{\n{body}{use}}}\n",
            f"{counted}) {{\n{use}{p} += {by};\n{body}{use}}}\n",
            f"{counted}) {{\n{body}{stepping}}}\n",
            f"{counted}) {{\n{body}if (at[{k}] > 2) {stepping}}}\n",
            f"for (int {k} = {bound} - 1; {k} >= 0; --{k}) {{\n{body}{stepping}}}\n",
            f"int {k} = {bound};\nwhile ({k}-- > 0) {{\n{self.pick('', body)}{stepping}}}\n",
        )
        return f"{first};\n{loop}{after}"

    def update(self, *counters):
        value = self.value(*counters)
        extreme = self.pick("min", "max")
        return self.pick(
            *[f"s += {value};\n"] * 5,
            f"t = {'f' if self.type == 'float' else ''}{extreme}(t, ({self.type})({value}));\n",
            f"const {self.type} v = {value};\nif (v > t) t = v;\ns = s + v;\n",
            f"if (at[{counters[-1]}] > 2) s += {value};\n",
            f"s = s / 2 + {value};\n",
            f"s += {value};\nt += s;\n",
            f"t = {value};\n",
        )

    def store(self, *counters):
        k, value = counters[-1], self.value(*counters)
        return self.pick(
            *[f"out[OWN({k})] = {value};\n"] * 3,
            *[f"out[OWN({counters[0]})] += {value};\n"] * 3,
            f"out[OWN(0)] += {value};\n",
            f"out[OWN({k} + 1)] = out[OWN({k})] / 2 + {value};\n",
            f"out[OWN({k})] = out[OWN({k} + 1)] + s;\n",
            f"out[OWN(({' + '.join(counters)}) % m)] = {value};\n",
            f"out[OWN(at[{k}] % m)] += {value};\n",
            f"s += {value};\nout[OWN({k})] = s;\n",
            f"s = s / 2 + {value};\nif (x != {k}) out[OWN({k})] -= s;\n",
            f"out[OWN({k})] = s;\ns += {value} + out[OWN({k})];\n",
        )

    def atomic(self, *counters):
        k = counters[-1] if counters else "y"
        return self.pick(
            f"atomic_inc(&bins[at[x + {k}]]);\n",
            f"atomic_add(bins + (x + {k}) % 8, at[{k}]);\n",
            f"if (at[x] > 1) atomic_sub(&bins[at[{k}]], x);\n",
        )

    def nest(self, inner):
        return self.loop(lambda *outer: self.loop(inner, outer))

    def sums_to_store(self, k):
        return (
            f"{self.type} s_{k} = 0;\n"
            + self.loop(lambda *counters: f"s_{k} += {self.value(*counters)};\n", (k,))
            + f"out[OWN({k})] = s_{k};\n"
        )

    def stencil(self):
        """It reads the neighbours of x and y, and keeps within bounds in one of the usual ways."""
        self.counters += 1
        k, radius = f"k{self.counters}", self.pick("1", "1", "2", "m / 4")
        own, end = self.pick(("x", "w"), ("x", "w"), ("y", "h"))
        at = self.pick(*[f"{own} + {k}"] * 3, f"{own} - {k}", f"2 * {own} + {k}", f"{own} + {k} * (m % 3)")
        head = f"int {k} = -{radius}; {k} {self.pick('<', '<=')} {radius}; ++{k}"
        if self.chance(0.2):
            at, head = k, f"int {k} = {own} - {radius}; {k} <= {own} + {radius}; ++{k}"
        elif self.chance(0.25):
            low, high = f"{own} - {radius}", f"{own} + {radius}"
            start = self.pick(
                f"max({low}, 0)", f"{own} < {radius} ? 0 : {low}", f"{own} < 2 ? 0 : {low}", low
            )
            bound = self.pick(f"min({end} - 1, {high})", f"({high} >= {end} ? {end} - 1 : {high})", high)
            at, head = k, f"int {k} = {start}; {k} {self.pick('<', '<=')} {bound}; ++{k}"
        add = f"s += b[{self.pick('p', 'p + x', 'p * 2 + y')}];\n"
        body = self.pick(
            f"const int p = clamp({at}, 0, {end} - 1);\n{add}",
            f"const int p = max(min({at}, {end} - 1), 0);\n{add}",
            f"const int p = bounded({at}, {end});\n{add}",
            f"int p = {at};\nif (p < 0) p = 0;\nif (p >= {end}) p = {end} - 1;\n{add}",
            f"int p = {at};\nif (p < 0) p = 0;\nif (p > {end} || at[x] == 2) p = 1;\n{add}",
            f"const int p = {at};\nif (p >= 0 && p < {end} && at[x] != 3) {add}",
            f"const int p = {at};\nif (p < 0 || p >= {end}) continue;\n{add}",
            f"const int p = {at};\nif (p == {end}) break;\nif (p > 0) {add}else t += 1;\n",
            f"const uint p = {at};\nif (p < {end}) {add}if (p >= 1) t += 2;\n",
            f"const int p = {at};\nconst bool is_in = !(p < 0) && p <= {end};\ns += is_in ? b[p] : 3;\n",
        )
        border = self.pick(
            *[""] * 4,
            "if (x == 0 || x == w - 1) {\nout[OWN(0)] = 7;\nreturn;\n}\n",
            "if (x > 0 && y < h - 1) {\nconst int p = x - 1;\nout[OWN(0)] = b[p];\n} else t = 5;\n",
        )
        return f"{border}for ({head}) {{\n{body}}}\n"

    def statement(self):
        return self.pick(
            *[self.stencil] * 4,
            *[lambda: self.loop(self.update)] * 6,
            *[lambda: self.loop(self.store)] * 3,
            lambda: self.nest(self.update),
            lambda: self.nest(self.store),
            lambda: self.nest(self.store),
            lambda: self.loop(self.sums_to_store),
            lambda: self.loop(self.atomic),
            self.atomic,
            lambda: f"{self.pick('s +=', 'out[OWN(1)] =')} total(b + x, {self.pick('m', 'x % 3')}, s);\n",
            lambda: f"s += {self.value()};\n",
            lambda: f"out[OWN(0)] = {self.value()};\n",
            lambda: f"if ({self.pick('at[x] == 1', 'x == y', 'm == 3')}) return;\n",
            lambda: f"if ({self.pick('x % 3 == 0', 'm > 2', 'y > 0')}) {{\n{self.loop(self.update)}}}\n",
        )()

    def id(self, side):
        of_groups = f"get_group_id({side}) * get_local_size({side}) + get_local_id({side})"
        return self.pick(f"get_global_id({side})", f"get_global_id({side})", of_groups)

    def guarded_body(self):
        body = "".join(self.statement() for _ in range(self.pick(1, 1, 1, 2, 2, 3)))
        if "out[" not in body or self.chance(0.3):
            body += f"out[OWN(m + 1)] {self.pick('=', '=', '+=')} s + t;\n"
        body = f"{self.type} s = {self.pick(0, 0, 1)}, t = 1;\n{body}"
        return {
            "none": body,
            "return": f"if (x >= w || y >= h) return;\n{body}",
            "if": f"if (x < w && y < h) {{\n{body}}}\n",
            "offset": f"const int past = x + m % 3;\nif (past >= w || past < 2 || y >= h) return;\n{body}",
            "interior": f"if (x < 1 || x >= w - 1 || y >= h) return;\n{body}",
        }[self.guard]

    def group_sum(self):
        """The first work-item of each group joins a local array."""
        count = self.pick("get_local_size(0)", "get_local_size(0)", "3")
        join = self.pick("s += parts[k];", "s = max(s, parts[k]);", "s = s / 2 + parts[k];")
        after = self.pick("", "", "s += parts[1];\n")
        return f"""local {self.type} parts[2048];
const int lane = get_local_id(0);
parts[lane] = x < w ? {self.value()} : 0;
barrier(CLK_LOCAL_MEM_FENCE);
if (lane == 0) {{
{self.type} s = 1;
for (int k = {self.pick(0, 1)}; k < {count}; ++k) {join}
{after}out[OWN(0)] = s;
}}
"""

    def cooperation(self):
        """Work-items pass values through two tiles, which may or may not differ between groups."""

        def exchange(*counters):
            tile = self.pick("one", "two")
            k = counters[-1] if counters else "1"
            value = self.pick(f"b[x + {k}]", f"b[y + {k}]", f"b[lane + {k}]", "s", "t", "at[get_group_id(0)]")
            lead = self.pick(
                "", "", f"if (x % 3 == 0) {tile}[lane] += 1;\n", f"if (lane == 1) {tile}[1] = x;\n"
            )
            read = self.pick(
                f"s += {tile}[lanes - 1 - lane];\n",
                f"for (int j = 0; j < lanes; ++j) s += {tile}[j] * one[lane];\n",
                f"if (lane % 2 == 0) t += {tile}[lane + 1];\n",
                f"{{\nlocal {self.type}* row = {tile} + lane / 2;\nt = *row;\n}}\n",
            )
            return f"{tile}[lane] = {value};\n{lead}{BARRIER}{read}{BARRIER}"

        def alone():
            test = self.pick("lane == 0", "get_local_id(0) == 0 && get_local_id(1) == 0")
            value = self.pick("b[j]", "b[j]", "one[j] + 1", "two[j / 2]", "s", "b[x + j]")
            return (
                f"two[lane] = 3;\none[lane] = t;\n{BARRIER}if (lane == 0) two[2] = 5;\n"
                f"if ({test}) for (int j = {self.pick(0, 1)}; j < lanes; ++j) two[j] = {value};\n"
                f"{BARRIER}s += two[lanes - 1 - lane];\n{BARRIER}"
            )

        def phase():
            bound = self.pick("min(m, 3)", "min(m, 3)", "(int)get_group_id(0) % 3")
            test = self.pick("m > 2", "get_group_id(0) % 2 == 0", "get_group_id(1) > 0")
            return self.pick(
                exchange(),
                alone(),
                f"for (int k = 0; k < {bound}; ++k) {{\n{exchange('k')}}}\n",
                f"if ({test}) {{\n{exchange()}}}\n",
                f"if (x < w && y < h) {{\n{self.statement().replace('return', 's = 2')}}}\n",
            )

        store = "out[OWN(m + 1)] = s + t + get_num_groups(0);\n"
        return (
            f"local {self.type} one[32], two[32];\n"
            "const int lanes = get_local_size(0) * get_local_size(1);\n"
            "const int lane = get_local_id(1) * get_local_size(0) + get_local_id(0);\n"
            f"{self.type} s = 0, t = 1;\none[lane] = 1;\n"
            + "".join(phase() for _ in range(self.pick(1, 2, 3)))
            + self.pick(f"if (x < w && y < h) {store}", f"if (x >= w || y >= h) return;\n{store}")
        )

    def body(self):
        if self.group and len(self.sizes) + self.is_flat > 1 and self.chance(0.2):
            return self.cooperation()
        return self.group_sum() if self.is_flat and self.group and self.chance(0.12) else self.guarded_body()

    def source(self):
        sides = self.random.sample([0, 1], 2)
        self.sizes = [self.width] if self.is_flat else [[self.width, self.height][side] for side in sides]
        x, y = (self.id(0), "0") if self.is_flat else (self.id(sides[0]), self.id(sides[1]))
        if not self.is_flat and self.chance(0.2):
            self.sizes = [self.width * self.height - self.pick(0, 0, self.width // 2)]
            x, y = self.pick("id % w", "id - id / w * w"), "id / w"
        first = (
            f"const int id = {self.id(0)};\n{self.pick('', 'if (id >= w * h) return;')}\n"
            if "id" in y.split()
            else ""
        )
        body = self.body()
        element = self.type
        return f"""#define OWN(j) ({self.own})
{element} fetch(global const {element}* from, int index) {{ return from[index]; }}
int bounded(int p, int end) {{ return p < 0 ? 0 : p >= end ? end - 1 : p; }}
{element} total(global const {element}* from, int m, {element} s) {{
  for (int x = 0; x < m; ++x) s += from[x];
  return s;
}}
kernel void k(global const {element}* a, global const {element}* b, global const int* at,
              global {element}* out, global int* bins, int w, int h, int m) {{
{first}const int x = {x};
const int y = {y};
{body}}}
"""

    def write(self, folder):
        (folder / "k.cl").write_text(self.source())
        owned = self.width * self.height * (self.length + 2)
        count = (self.width + self.height + self.length + 8) * (max(self.width, self.height, self.length) + 8)
        fill = "{ random = [0, 9] }"
        local = f"local = {[self.group, 2][: len(self.sizes)]}" if self.group else ""
        (folder / "e.toml").write_text(f"""name = "Random"
source = "k.cl"
[buffers]
{"" if self.is_in_place else f'a = {{ type = "{self.type}", count = {count}, fill = {fill} }}'}
b = {{ type = "{self.type}", count = {count}, fill = {fill} }}
at = {{ type = "int", count = {count}, fill = {{ random = [0, 8] }} }}
out = {{ type = "{self.type}", count = {owned}, fill = {fill}, output = true }}
bins = {{ type = "int", count = 9, fill = 0, output = true }}
[[variant]]
kernel = "k"
args = ["{"out" if self.is_in_place else "a"}", "b", "at", "out", "bins",
  {self.width}, {self.height}, {self.length}]
global = {self.sizes}
{local}
""")


def check(seed):
    """What check_steps prints of one kernel."""
    with tempfile.TemporaryDirectory() as folder:
        Kernel(seed).write(Path(folder))
        return check_steps("sample", Path(folder) / "e.toml", kind="cpu" if seed % 5 == 0 else "gpu")


def steps_in(output, verdict):
    lines = re.findall(rf"^{verdict} ([^:\n]*)", output, flags=re.MULTILINE)
    return {re.findall(r"(\w+)\(", line)[-1] for line in lines}


def main(first, count):
    accepted, refused, faulty, unrun = Counter(), Counter(), 0, 0
    with ThreadPoolExecutor(len(sched_getaffinity(0))) as pool:
        for seed, output in enumerate(pool.map(check, range(first, first + count)), first):
            accepted.update(steps_in(output, "passed"))
            refused.update(steps_in(output, "refused") - steps_in(output, "passed"))
            if "ran the original" not in output and "OCLGRIND FATAL ERROR" in output:
                unrun += 1
            elif faults := faults_in(output):
                faulty += 1
                print(f"seed {seed}: {faults[0]}", flush=True)
    for step in sorted(accepted | refused):
        print(f"{step:20} accepted {accepted[step]:5}  refused {refused[step]:5}")
    print(f"{count} kernels, {faulty} with a fault, and {unrun} that Oclgrind cannot run as they are")
    return faulty


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), int(sys.argv[2])) > 0)
