"""Compares random sums of products with scalar code.

A kernel is a tile of sums, each over some steps and a depth. Its factors are
bytes, shorts or parts of bytes, and it is spelled in one of several ways,
or left to the automatic vectorizer.
Floats hold only integers that are small enough to add exactly in any order.
"""

import math
from dataclasses import dataclass

import core
from core import Type, braces

RUNS = 8
MOST_STEPS = 37
EXACT_IN_FLOAT = 1 << 24
I8, U8, I16, U16 = (Type(kind, bits) for bits in (8, 16) for kind in "iu")
TABLE = "-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89"

# How a factor is made of an element, and its greatest magnitude.
OF_BYTES = [("({} & 15)", 15), ("({} >> 4)", 15), ("(({} & 15) - 8)", 8),
            ("(({} & 63) - 32)", 32), ("(i8)({} << 4)", 128),
            ("(i8)({} & 0xf0)", 128), ("((i8)({} << 4) >> 4)", 8),
            ("table[{} & 15]", 128), ("({} & 127)", 127), ("({} | 1)", 255),
            ("({} - 128)", 256), ("-{}", 255), ("({} & 1)", 1),
            ("(({} & 127) - 128)", 128)]
OF_NIBBLES = [("({0} >> {1} % 2 * 4 & 15)", 15),
              ("(({0} >> {1} % 2 * 4 & 15) - 8)", 8),
              ("table[{1} % 2 ? {0} >> 4 & 15 : {0} & 15]", 128),
              ("((i8)({0} << (4 - {1} % 2 * 4)) >> 4)", 8)]


@dataclass
class Factor:
    text: str
    magnitude: int


class ContractionWriter(core.Kernel):
    contraction = "on"

    def __init__(self, seed):
        super().__init__(seed, RUNS)
        random = self.random
        if random.chance(0.5):
            self.attributes = "OWNS_ZA KERNEL"
        self.columns = random.weighted((5, 1), (1, 2), (1, 3), (3, 4), (3, 8),
                                       (2, 16), (1, 32), (1, 64))
        self.rows = random.weighted((4, 1), (1, 2), (1, 3), (3, 4))
        # Few kernels would suit the matrix unit by chance.
        self.is_tile = self.attributes != "KERNEL" and seed % 4 == 0
        if self.is_tile:
            self.columns = random.choice([3, 8, 16, 20])
            self.rows = random.choice([2, 5, 6])
        self.depth = random.weighted((1, 2), (1, 3), (6, 4), (1, 6), (4, 8),
                                     (1, 12), (3, 16), (3, 32), (2, 64))
        self.depth = min(self.depth, 512 // (self.columns * self.rows))
        self.step_counts = [random.choice([0, 1, 2, 3, 5, 8, MOST_STEPS])
                            for _ in range(RUNS)]
        self.steps = self.parameter("int", self.step_counts)
        self.prologue.append(
            f"static const i8 table[] = {{{TABLE}, "
            f"{random.choice([113, -128])}}};")

    def filled(self, type, per_step):
        """An array that some runs fill with one extreme value."""
        array = self.array(type, [n * per_step for n in self.step_counts])
        which = self.parameter("int", [self.random.randrange(4) * (run % 2)
                                       for run in range(RUNS)])
        self.prologue.append(f"saturate({array.name}, {self.steps} * "
                             f"{per_step}, {type.bits // 8}, {which});")
        return array.name

    def factors(self, lane, lanes, terms):
        """For each term, a factor that varies along `lane` and the depth."""
        random = self.random
        type = random.weighted((6, I8), (4, U8), (1, I16), (0.3, U16))
        if self.is_tile:
            type = random.choice([I8, U8])
        size = lanes * self.depth
        index = random.weighted((6, f"({lane} * {self.depth} + k)"),
                                (1, f"(k * {lanes} + {lane})"))
        if type.bits == 8 and self.depth % 2 == 0 and random.chance(0.15):
            name = self.filled(type, terms * size // 2)
            form, magnitude = random.choice(OF_NIBBLES)
            return [Factor(form.format(
                f"{name}[(s * {terms} + {term}) * {size // 2} + {index} / 2]",
                index), magnitude) for term in range(terms)]
        is_shared = terms > 1 and random.chance(0.3)
        name = self.filled(type, size * (1 if is_shared else terms))
        is_plain = type.bits > 8 or random.chance(0.5)
        found = []
        for term in range(terms):
            step = "s" if is_shared else f"(s * {terms} + {term})"
            form, magnitude = (("{}", max(type.max, -type.min)) if is_plain
                               else random.choice(OF_BYTES))
            found.append(Factor(
                form.format(f"{name}[{step} * {size} + {index}]"), magnitude))
        return found

    def scale(self, along):
        """An integer for each step, and for each lane of some dimension."""
        lane, lanes = self.random.choice(along)
        form, magnitude = self.random.choice([("{}", 128), ("({} & 3)", 3)])
        return Factor(
            form.format(f"{self.filled(I8, lanes)}[s * {lanes} + {lane}]"),
            magnitude)

    def term(self):
        """What a lane adds in a step, before any scale for all its depth."""
        random = self.random
        count = random.weighted((4, 1), (3, 2), (1, 3), (1, 4))
        products = [
            Factor(f"{x.text} * (wide){y.text}", x.magnitude * y.magnitude)
            for x, y in zip(self.factors("x", self.columns, count),
                            self.factors("y", self.rows, count))]
        if not self.is_tile and random.chance(0.25):
            run = max(1, self.depth // random.choice([1, 2, 4]))
            for product in products:
                scale = self.scale([(f"k / {run}", self.depth // run + 1)])
                product.text = f"{scale.text} * ({product.text})"
                product.magnitude *= scale.magnitude
        text = products[0].text
        for product in products[1:]:
            text += random.weighted((5, " + "), (1, " - ")) + product.text
        magnitude = sum(product.magnitude for product in products)
        if magnitude < 1 << 31 and random.chance(0.1):
            text = f"({text}) >> {random.choice([1, 4])}"
        if random.chance(0.1):
            limit = self.parameter("size_t", [
                random.randrange(self.depth + 1) for _ in range(RUNS)])
            text = f"k < {limit} ? {text} : 0"
        return Factor(f"({text})", magnitude)

    def write(self):
        random = self.random
        term = self.term()
        along = [("0", 1), ("x", self.columns), ("y", self.rows)]
        count = 0 if self.is_tile else random.weighted((3, 0), (3, 1), (1, 2))
        scales = [self.scale(along) for _ in range(count)]
        bound = term.magnitude * self.depth * MOST_STEPS * math.prod(
            scale.magnitude for scale in scales)
        total = random.weighted(
            (4, "i32" if bound < 1 << 31 else "u32"), (1, "i64"),
            (8 * (bound < EXACT_IN_FLOAT), "f32"))
        if self.is_tile:
            total = "u32"
        self.prologue.append("typedef {} wide;".format(
            "i32" if term.magnitude * self.depth < 1 << 31 else
            "i64" if total == "i64" else "u32"))
        scaling = "".join(f" * ({total}){scale.text}" for scale in scales)
        out = self.array(core.I64, [self.columns * self.rows] * RUNS).name
        result = f"{out}[y * {self.columns} + x]"

        each_step = f"for (int s = 0; s < {self.steps}; ++s)"
        each_k = f"for (size_t k = 0; k < {self.depth}; ++k)"
        in_loops = [
            f"{total} sum = 0;",
            *braces(each_step, ["wide part = 0;",
                                f"{each_k} part += {term.text};",
                                f"sum += part{scaling};"]),
            f"{result} = sum;"]
        order = random.weighted((4, "kxy"), (1, "xyk"), (1, "xky"), (3, "xy"))
        sizes = {"k": self.depth, "x": self.columns, "y": self.rows}
        body = ["ripple_block_t block = ripple_set_block_shape(0, {});".format(
                    ", ".join(str(sizes[name]) for name in order)),
                *(f"size_t {name} = ripple_id(block, {dim});"
                  for dim, name in enumerate(order))]
        if "k" not in order:
            body += in_loops
        else:
            def reduced(value):
                return f"ripple_reduceadd({1 << order.index('k')}, {value})"
            is_late = random.chance(0.5)
            part = term.text if is_late else reduced(term.text)
            body += [f"{total} sum = 0;",
                     f"{each_step} sum += {part}{scaling};",
                     f"{result} = {reduced('sum') if is_late else 'sum'};"]
        plain = [f"for (size_t y = 0; y < {self.rows}; ++y)",
                 *braces(f"for (size_t x = 0; x < {self.columns}; ++x)",
                         in_loops)]
        if random.chance(0.2):
            body = plain
        self.define([*body, "return 0;"], [*plain, "return 0;"])
        return self


def generate(seed):
    return ContractionWriter(seed).write()


if __name__ == "__main__":
    core.main(generate, __doc__)
