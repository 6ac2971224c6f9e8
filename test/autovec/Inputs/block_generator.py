"""Writes random kernels on blocks of pixels, of the kinds that codecs have.

They have the form that nests.h describes. Their strides come from N, M and K,
and are of either sign and at times shorter than a row.
"""

import random
from dataclasses import dataclass


@dataclass(frozen=True)
class Type:
    name: str
    size: int
    kind: str


U8, I8 = Type("uint8_t", 1, "Unsigned"), Type("int8_t", 1, "Signed")
U16, I16 = Type("uint16_t", 2, "Unsigned"), Type("int16_t", 2, "Signed")
I32, F32 = Type("int32_t", 4, "Signed"), Type("float", 4, "Real")
PIXELS = [U8] * 6 + [I16, I16, U16, I8, I32]
STRIDES = """\
long S0 = N & 1 ? -(N >> 1) : N >> 1, S1 = K & 1 ? S0 : 40 - 7 * M;
int S2 = K & 2 ? S0 : 33 * K;"""
CLAMPS = ["({0} & ~255 ? -{0} >> 31 : {0})",
          "({0} & ~255 ? ~{0} >> 31 & 255 : {0})",
          "({0} < 0 ? 0 : {0} > 255 ? 255 : {0})",
          "((unsigned){0} > 255 ? ({0} < 0 ? 0 : 255) : {0})",
          "({0} < -128 ? -128 : {0} > 127 ? 127 : {0})",
          "({0} > M ? M : {0} < -M ? -M : {0})",
          "(-({0} >= 0) & {0})", "((-({0} >= 255) | {0}) & 255)"]
PAIRS = ["({0} + {1} + 1) >> 1", "({0} | {1}) - (({0} ^ {1}) >> 1)",
         "({0} & {1}) + (({0} ^ {1}) >> 1)", "({0} + {1}) / 2",
         "{0} > {1} ? {0} - {1} : {1} - {0}", "__builtin_abs({0} - {1})",
         "{0} - {1}", "{0} + {1}", "{0} ^ {1}", "{0} * {1} >> 8",
         "({0} * {1} + 0x4000) >> 15", "{0} < {1} ? {0} : {1}",
         "({0} * K + {1} * (64 - K) + 32) >> 6",
         "({0} * N + {1} + (1 << M % 8 >> 1)) >> M % 8",
         "{0} > 0 ? ({1} + {0}) * M >> 4 : -(({1} - {0}) * M >> 4)"]


@dataclass
class Array:
    name: str
    type: Type
    restrict: bool
    stride: str
    # The elements from one pixel to the next.
    step: int

    def at(self, y, x):
        return f"{self.name}[({y}) * {self.stride} + ({x}) * {self.step}]"


class Generator:
    def __init__(self, seed):
        self.seed, self.random = seed, random.Random(seed)
        self.pick = self.random.choice
        self.arrays, self.lines, self.locals = [], [], 0
        self.restrict = self.chance(0.15)

    def chance(self, share):
        return self.random.random() < share

    def array(self, types=PIXELS, row=32, steps=(1,) * 8 + (2, 3, -1)):
        step = self.pick(steps)
        self.arrays.append(Array(
            f"A{len(self.arrays)}", self.pick(types), self.restrict,
            self.pick(["S0", "S0", "S1", "S2", str(row * abs(step)), "64"]),
            step))
        return self.arrays[-1]

    def let(self, value, type="int"):
        self.locals += 1
        self.lines.append(f"{type} V{self.locals} = {value};")
        return f"V{self.locals}"

    def store(self, place, value):
        self.lines.append(f"W({place}) = {value};")

    def repeat(self, name, count, body):
        """As a loop, or at times written out with the same choices in each."""
        if isinstance(count, int) and count <= 8 and self.chance(0.2):
            choices = self.random.getstate()
            for index in range(count):
                self.random.setstate(choices)
                self.lines.append("{")
                body(index)
                self.lines.append("}")
            return
        self.lines.append(
            f"for (int {name} = 0; {name} < {count}; ++{name}) {{")
        body(name)
        self.lines.append("}")

    def block(self, body):
        width = self.pick([2, 3, 4, 4, 8, 8, 8, 12, 16, 16, 20, 32,
                           "M", "M * 4", "M * 4", "(N & 28)"])
        height = self.pick([4, 4, 8, 8, 16, "M", "(K & 7) + 2"])
        self.repeat("Y", height, lambda y: self.repeat(
            "X", width, lambda x: body(y, x)))

    def taps(self, source, y, x):
        down, across = self.pick([(0, 1), (1, 0)])
        first = self.pick([-2, -1, 0])
        terms = [f"{self.pick([1, 1, 2, 3, -1, -5, 20, 'K'])} * R("
                 + source.at(f"{y} + {down * tap}", f"{x} + {across * tap}")
                 + ")" for tap in range(first, first + self.pick([2, 3, 6]))]
        shift = self.pick([1, 2, 5])
        return f"({' + '.join(terms)} + {1 << shift - 1}) >> {shift}"

    def value(self, sources, y, x, depth=2):
        """The name of an `int`."""
        def inner():
            return self.value(sources, y, x, depth - 1)

        def load():
            return f"R({self.pick(sources).at(y, x)})"

        roll = self.random.random()
        if depth == 0 or roll < 0.2:
            return self.let(load())
        if roll < 0.35:
            return self.let(self.taps(self.pick(sources), y, x))
        if roll < 0.5:
            return self.let(self.pick(CLAMPS).format(inner()))
        if roll < 0.55:
            return self.let(f"{inner()} > M ? {load()} : {inner()}")
        if roll < 0.6:
            return self.let(f"R({self.pick(sources).name}"
                            f"[{inner()} & {self.pick([7, 15, 63, 255])}])")
        return self.let(self.pick(PAIRS).format(inner(), inner()))

    def filter(self):
        targets = [self.array() for _ in range(self.pick([1, 1, 1, 2]))]
        sources = [self.array() for _ in range(self.pick([1, 2]))]
        if self.chance(0.25):
            sources.append(targets[0])

        def body(y, x):
            for target in targets:
                value = self.value(sources, y, x)
                if self.chance(0.1):
                    test = self.value(sources, y, x, 0)
                    self.lines.append(f"if ({test} & 1)")
                self.store(target.at(y, x), value)
        self.block(body)

    def weighted(self):
        """A filter whose weights are known only at run time."""
        source = self.array([U8] * 4 + [I16, U16], steps=[1])
        target = self.array([U8, U8, I16, U16], steps=[1])
        table = self.array([I8, I8, I16], steps=[1])
        down, across = self.pick([(0, 1), (1, 0)])
        early = self.chance(0.5)
        weights = [self.pick(["R({})", "R({}) % 16", "R({}) % 64", "M", "-M",
                              "(N & 127)", "(N >> 1)", "7"])
                   .format(table.at(0, tap))
                   for tap in range(self.pick([2, 3, 4, 6, 7, 8]))]
        if early:
            weights = [self.let(weight) for weight in weights]
        shift = self.pick([0, 2, 6, 7, 10])
        clamp = self.pick(
            CLAMPS + ["{0}", "({0} < 0 ? 0 : {0} > 1023 ? 1023 : {0})"])

        def body(y, x):
            terms = " + ".join(
                f"{weight} * R("
                + source.at(f"{y} + {down * tap}", f"{x} + {across * tap}")
                + ")"
                for tap, weight in enumerate(weights))
            self.store(target.at(y, x), clamp.format(
                self.let(f"({terms} + {1 << shift >> 1}) >> {shift}")))
        if self.chance(0.4):
            self.repeat("X", "N", lambda x: body(0, x))
        else:
            self.block(body)

    def channels(self):
        """Works on the fields of pixels, at times on two pixels at once."""
        type = self.pick([U8, U8, U8, U16, I16])
        fields, pixels = self.pick([2, 3, 4, 4, 4]), self.pick([1, 1, 2])
        first, second, target = (self.array([type], steps=[1]) for _ in "abc")
        alike, last = self.pick(PAIRS), self.pick(["255", "{0}", "{1}", None])
        mixes, by_alpha = self.chance(0.3), self.chance(0.4)

        def body(x):
            for pixel in range(0, fields * pixels, fields):
                def at(array, field):
                    return array.at(
                        0, f"{x} * {fields * pixels} + {pixel + field}")

                def weight(field):
                    return at(second, fields - 1 if by_alpha else field)
                values = [self.let(
                    (last if last and field == fields - 1
                     else self.pick(PAIRS) if mixes else alike).format(
                         f"R({at(first, field)})", f"R({weight(field)})"))
                    for field in range(fields)]
                for field, value in enumerate(values):
                    self.store(at(target, field), value)
        self.repeat("X", "N", body)

    def total(self):
        result = self.array([I32])
        sources = [self.array(), self.array()]
        updates = self.random.sample([
            "{0} += {1}", "{0} += {1}", "{0} += {1} * {1}", "{0} |= {1}",
            "{0} -= {1}", "{0} = {0} < {1} ? {1} : {0}", "{0} += {1} != 0"],
            self.pick([1, 1, 2]))
        totals = [self.let(self.pick(["0", "0", "K"]), self.pick(
            ["int", "int", "unsigned", "long", "uint16_t"])) for _ in updates]

        def body(y, x):
            value = self.value(sources, y, x, self.pick([0, 1, 1, 2]))
            self.lines += [update.format(total, value) + ";"
                           for update, total in zip(updates, totals)]
        self.block(body)
        for index, total in enumerate(totals):
            self.store(f"{result.name}[{index}]",
                       self.pick(["{}", "{}", "!!{}"]).format(total))

    def butterflies(self, values, type):
        distance = self.pick([1, len(values) // 2])
        for _ in range(len(values).bit_length() - 1):
            values = list(values)
            for low in range(len(values)):
                if not low & distance:
                    a, b = values[low], values[low + distance]
                    forms = self.pick(
                        [("{0} + {1}", "{0} - {1}")] * 4
                        + [("2 * {0} + {1}", "{0} - 2 * {1}")]
                        + [("{0} + ({1} >> 1)", "({0} >> 1) - {1}"),
                           ("({0} * 17 + {1} * 22 + 4) >> 3",
                            "({0} * 22 - {1} * 17 + 4) >> 3")]
                        * (type != "float"))
                    values[low], values[low + distance] = (
                        self.let(form.format(a, b), type) for form in forms)
            distance = 2 * distance % len(values) or 1
        return values

    def transform(self):
        size = self.pick([4, 4, 8])
        type = self.pick(["int"] * 5 + ["long", "float"])
        types = [F32] if type == "float" else PIXELS
        source, other, target = (self.array(types, size, [1]) for _ in "abc")
        held = type if type == "float" else self.pick([type, "int", "int16_t"])
        self.lines.append(f"{held} T[{size}][{size}];")
        total = self.let("0", type)
        first = self.pick(["R({0})", "R({0}) - R({1})", "R({0}) * R({1})"])
        last = self.pick(["store", "store"] + ["add", "look up", "total"]
                         * (type != "float"))
        turns = [self.pick([tuple, lambda pair: pair[::-1]]) for _ in "abc"]

        def rows(i):
            places = [turns[0]((i, j)) for j in range(size)]
            cells = ["T[{}][{}]".format(*turns[1]((i, j)))
                     for j in range(size)]
            inputs = [first.format(source.at(*place), other.at(*place))
                      for place in places]
            if self.chance(0.2):
                self.lines.append("if (" + " && ".join(
                    f"!R({source.at(*place)})" for place in places[1:]) + ")")
                self.lines.append(f"{' = '.join(cells)} = {inputs[0]}; else")
            self.lines.append("{")
            values = self.butterflies(
                [self.let(value, type) for value in inputs], type)
            self.lines += [f"{cell} = {value};"
                           for cell, value in zip(cells, values)] + ["}"]

        def columns(i):
            values = self.butterflies(
                [self.let("T[{}][{}]".format(*turns[1]((j, i))), type)
                 for j in range(size)], type)
            clamp = self.pick(CLAMPS)
            for j, value in enumerate(values):
                place = target.at(*turns[2]((i, j)))
                if last == "total":
                    self.lines.append(
                        f"{total} += {value} < 0 ? -{value} : {value};")
                elif last == "add":
                    self.store(place, clamp.format(
                        self.let(f"R({place}) + (({value} + 32) >> 6)")))
                elif last == "look up":
                    self.store(place, f"R({other.name}[{value} >> 3 & 127])")
                else:
                    self.store(place, value)
        self.repeat("I", size, rows)
        self.repeat("I", size, columns)
        if last == "total":
            self.store(target.at(0, 0), total)

    def prediction(self):
        """Spreads the row above a block and the column beside it."""
        size = self.pick([4, 8, 8, 16])
        target = self.array(steps=[1])
        source = self.pick([target, self.array(steps=[1])])
        edge = [self.let(f"R({source.at(*place)})") for place in
                [(y, -1) for y in reversed(range(size))]
                + [(-1, x) for x in range(-1, size + 1)]]
        kind = self.pick(["plane", "mean", "diagonal", "scan"])
        if kind in ("plane", "mean"):
            slopes = [self.let("(" + " + ".join(
                f"{1 if kind == 'mean' else index - size // 2} * {value}"
                for index, value in enumerate(half)) + " + 8) >> 4")
                for half in (edge[:size], edge[-size:])]
            clamp = self.pick(CLAMPS)
            self.repeat("Y", size, lambda y: self.repeat("X", size, lambda x: (
                self.store(target.at(y, x), clamp.format(self.let(
                    " + ".join(slopes) if kind == "mean" else
                    f"(16 * {edge[0]} + {slopes[0]} * {y} + {slopes[1]} * {x})"
                    " >> 5"))))))
            return
        smooth = [self.let(self.pick([f"({a} + 2 * {b} + {c} + 2) >> 2"] * 4
                                     + [f"({a} + {b} + 1) >> 1"]))
                  for a, b, c in zip(edge, edge[1:], edge[2:])]
        places = [(y, x) for y in range(min(size, 8)) for x in range(size)]
        self.random.shuffle(places)
        for y, x in places:
            self.store(target.at(y, x), self.pick(smooth) if kind == "scan"
                       else smooth[size - 1 + x - y])

    def edge(self):
        """Filters across an edge, in place and under conditions."""
        pixels, limits = self.array(steps=[1]), self.array([I8, U8])
        turn = self.pick([tuple, lambda pair: pair[::-1]])

        def body(i):
            def at(across):
                return pixels.at(*turn((across, i)))
            limit = self.let(self.pick(["M", f"R({limits.name}[{i} / 4])"]))
            self.lines.append(self.pick(["{", f"if ({limit} >= 0) {{"]))
            p1, p0, q0, q1 = (self.let(f"R({at(k)})") for k in range(-2, 2))
            self.lines.append(f"if (__builtin_abs({p0} - {q0}) < N && "
                              f"__builtin_abs({p1} - {p0}) < 20 * M) {{")
            delta = self.let(self.pick(CLAMPS).format(self.let(
                f"(({q0} - {p0}) * 4 + {p1} - {q1} + 4) >> 3")))
            if self.chance(0.5):
                self.lines.append(f"if ({delta} < {limit})")
                self.store(at(-2), f"({p1} + R({at(-3)}) + 1) >> 1")
                self.lines.append("else")
                self.store(at(self.pick([1, -2, -1])), q0)
            self.store(at(-1), f"{p0} + {delta}")
            self.store(at(0), f"{q0} - {delta}")
            self.lines.append("}}")
        self.repeat("I", self.pick([8, 16, 16]), body)

    def function(self):
        self.pick([self.filter] * 4 + [self.total, self.transform] * 2
                  + [self.weighted, self.channels] * 2
                  + [self.prediction, self.edge])()
        parameters = "".join(
            f", {array.type.name} *{'restrict ' * array.restrict}{array.name}"
            for array in self.arrays)
        return "\n".join([
            f"void NAME({self.seed})(int N, int M, int K{parameters}) {{",
            STRIDES, *self.lines, "}\n"])
