"""Compares random annotated loops with the same loops without annotations."""

import math
import re
from dataclasses import dataclass, replace

import core
from core import I32, I64, INTEGERS, U32, U64, Kernel, Type, braces, literal
from scalar_code import BREAK, CONTINUE, Scope, Writer, named, without

RUNS = 6


def only(annotated, plain=""):
    """Text that differs between the kernel and its reference."""
    return f"`{annotated}`{plain}`"


def version(lines, side):
    return [re.sub("`(.*?)`(.*?)`", rf"\{side}", line) for line in lines]


@dataclass
class Space:
    """Gives each iteration of a nest a position of its own."""

    position: str
    # Exceeds every position: as an expression, and in each run.
    size: str
    sizes: list[int]


class LoopWriter(Writer):
    def __init__(self, seed):
        super().__init__(Kernel(seed, RUNS))
        self.before, self.after = [], []

    def header(self, lanes, is_full, is_outermost):
        """Returns `for (...)`, the counter, and the space that it covers."""
        random, kernel = self.random, self.kernel
        type = random.choice([I32, I32, I32, U64, U64, *INTEGERS])
        strides = [random.choice([1, 1, 1, 1, 2, 3])] * RUNS
        stride = strides[0]
        if random.chance(.1):
            strides = [random.randint(1, 4) for _ in range(RUNS)]
            stride = kernel.parameter(I32, strides)
        trips = [2 * lanes + random.randrange(lanes), lanes - 1, lanes + 1,
                 lanes, random.randint(0, 1), random.randrange(4 * lanes)]
        trips = [min(count, type.max // step - 1)
                 for count, step in zip(trips, strides)]
        if is_full:
            trips = [count - count % lanes for count in trips]
        sizes = [max(0, (count - 1) * step + 1)
                 for count, step in zip(trips, strides)]
        size = kernel.parameter(random.choice([I32, I64]), sizes)

        sign = random.choice([1, 1, -1])
        relation = random.choice(["<", "<", "<=", "!="])
        from_zero = sign > 0 and relation != "<=" and random.chance(.7)
        is_pointer = not from_zero and random.chance(.15)
        starts, bounds = [], []
        for count, step in zip(trips, strides):
            # The counter ends `length` from its start, and must not overflow.
            length = max(count, 1) * step
            lows = [0, random.randint(0, 1), type.max - length, type.min]
            if relation == "!=" and (type.kind == "u" or type.bits < 32):
                lows.append(type.max - length // 2)
            if count == 0:
                lows = [1]
            low = 0 if from_zero else 1 if is_pointer else random.choice(lows)
            starts.append(low if sign > 0 else low + length)
            slack = 0 if relation == "!=" else random.randrange(step)
            reach = max(0, count * step - slack) - (relation == "<=")
            bounds.append(starts[-1] + sign * reach)
        start = "0" if from_zero else kernel.parameter(type, starts)
        bound = kernel.parameter(type, bounds)

        counter = kernel.fresh("c")
        declared = f"{type} {counter}"
        if is_pointer:
            base = kernel.array(self.type(), [size + 9 for size in sizes])
            declared = f"{base.type} *{counter}"
            start, bound = f"({base.name} + {start})", f"{base.name} + {bound}"
        position = (counter if from_zero else f"({counter} - {start})"
                    if sign > 0 else f"({start} - {counter})")
        if not (from_zero or is_pointer) and type.bits < 32:
            position = f"(u{type.bits}){position}"

        mirror = str.maketrans("<>", "><")
        relation = relation if sign > 0 else relation.translate(mirror)
        test = random.weighted(
            (4, f"{counter} {relation} {bound}"),
            (1, f"{bound} {relation.translate(mirror)} {counter}"))
        plus = "+" if sign > 0 else "-"
        steps = [f"{counter} {plus}= {stride}",
                 f"{counter} = {counter} {plus} {stride}"]
        if stride == 1:
            steps += [2 * plus + counter, counter + 2 * plus]
        value = named(position, I64) if is_pointer else named(counter, type)
        if is_outermost and random.chance(.3):
            self.before.append(f"{declared};")
            declared = counter
            self.after.append(f"result += {value()[0]};")
        return (f"for ({declared} = {start}; {test}; {random.choice(steps)})",
                value, Space(position, size, sizes))

    def place(self, space, type):
        """An element of a new array, another one in each iteration."""
        random, at = self.random, space.position
        scale, offset = random.randint(2, 5), random.randint(0, 2)

        def strided(stride):
            return (f"{stride} * {at} + {offset}",
                    [size and scale * (size - 1) + offset + 1
                     for size in space.sizes])

        def permuted():
            order = self.kernel.array(I32, space.sizes, is_permutation=True)
            return f"{order.name}[{at}]", space.sizes

        def wrapping():
            narrow = Type("u", 8 if max(space.sizes) <= 256 else 32)
            shift = literal(narrow.max - random.randrange(20))
            if narrow.bits == 8:
                return f"(u8)({at} + {shift})", [256] * RUNS
            return f"(u32)({at} + {shift}) - (u32){shift}", space.sizes

        index, counts = random.weighted(
            (10, lambda: (at, space.sizes)),
            (2, lambda: (f"{space.size} - 1 - {at}", space.sizes)),
            (2, lambda: strided(scale)),
            (.5, lambda: strided(self.kernel.parameter(I32, [scale] * RUNS))),
            (.5, permuted), (1, wrapping),
            (1, lambda: (f"({random.choice(INTEGERS[2::4])}){at}",
                         space.sizes)))()
        return f"{self.kernel.array(type, counts).name}[{index}]"

    def loader(self, space):
        """Returns a function that makes loads which stay within bounds."""
        random, known = self.random, []

        def guarded(scope, type):
            name = self.kernel.array(type, space.sizes).name
            index = random.weighted(
                (3, f"(i64){space.position} + {random.randint(-3, 3)}"),
                (1, self.value(replace(scope, load=None), I32, 0)))
            return (f"({type})((u64)({index}) < {space.size} ? {name}[{index}]"
                    f" : {self.constant(type)})")

        def uniform(type):
            return self.kernel.array(
                type, [min(size, 1) for size in space.sizes]).name + "[0]"

        def load(scope):
            if len(known) >= 3:
                return random.choice(known)
            type = self.type()
            if len(self.kernel.arrays) < 20 and random.chance(.2):
                return guarded(scope, type), type
            known.append((uniform(type) if random.chance(.1) else
                          self.place(space, type), type))
            return known[-1]
        return load

    def effects(self, space):
        def store(scope):
            type = self.type()
            operator = self.random.choice(["", "+" if type.is_float else "^"])
            return [f"{self.place(space, type)} {operator}= "
                    f"{self.value(scope, type, 1)};"]

        def call(scope):
            return [f"note({space.position} + {self.value(scope, U64, 0)});"]

        def shared_update(scope):
            name = self.kernel.fresh(self.kernel.name + "_add")
            self.kernel.definitions.append(
                f"static void {name}(u64 *to, u64 x) {{ *to += x * x; }}")
            return [f"{name}(&Notes, {space.position} + "
                    f"{self.value(scope, U64, 0)});"]

        def walk(scope):
            """Reads on from this iteration's element, at a common pace."""
            random, at = self.random, self.kernel.fresh("j")
            array = self.kernel.array(self.type(), space.sizes)
            type = random.choice([I32, U32, I64, f"{array.type} *"])
            base, element = "", f"{array.name}[{at}]"
            if isinstance(type, str):
                base, element = f"{array.name} + ", f"(*{at})"
            step = 1 if base else random.choice([1, 3, 8])
            inside = without(scope, CONTINUE).plus(
                jumps=[BREAK, CONTINUE],
                constants=[named(element, array.type)] * 4)
            return braces(
                f"for ({type} {at} = {base}{space.position}; "
                f"{at} < {base}{space.size}; {at} += {step})",
                self.statements(replace(inside, effects=())))

        return [store] * 6 + [call, shared_update, walk, walk]

    def accumulator(self, dims):
        """Returns an effect that updates a total, reduced after the loop."""
        name, type = self.kernel.fresh("total"), self.random.choice(INTEGERS)
        operation, neutral, update = self.random.choice([
            ("add", 0, f"{name} + ({type.modular})%s"),
            ("xor", 0, f"{name} ^ %s"),
            ("max", type.min,
             f"__builtin_elementwise_max({name}, ({type})%s)")])
        start = f"({type}){literal(neutral)}"
        self.before.append(f"{type} {name} = " + only(
            f"ripple_broadcast(block, {dims}, {start})", start) + ";")
        self.after.append("result += " + only(
            f"ripple_reduce{operation}({dims}, {name})", name) + ";")
        return lambda scope: [
            f"{name} = {update % self.value(scope, type, 1)};"]

    def exits(self):
        """The ways to leave the annotated loop."""
        def found(scope):
            return self.random.choice(
                [[], [f"result = {self.value(scope, U32, 1)};"]])

        return [lambda scope: found(scope) + ["goto out;"],
                lambda scope: [f"return {self.value(scope, U32, 1)};"], BREAK]

    def nest(self, levels, extents, scope, outer=None, totals=()):
        """One loop for each entry of `levels`, which lists its dimensions."""
        random, (dims, *inner) = self.random, levels
        lanes = math.prod(extents[dim] for dim in dims) if dims else 2
        suffix = random.weighted((8, ""), (1, "_full"), (1, "_peel"))
        header, counter, space = self.header(lanes, suffix == "_full",
                                             not outer)
        if outer:
            sizes = [a * b for a, b in zip(outer.sizes, space.sizes)]
            space = Space(
                f"({outer.position} * {space.size} + {space.position})",
                self.kernel.parameter(I32, sizes), sizes)

        scope = Scope(load=self.loader(space), constants=(
            *scope.constants, *scope.variables, counter))
        body, scope = self.declarations(
            scope, random.randint(1, 3 - len(inner)))
        # Later iterations have begun by the time that one leaves the loop, so
        # every way out comes before every effect.
        if not outer and not inner and random.chance(.2):
            leaving = scope.plus(jumps=self.exits())
            body += self.statements(leaving) + self.conditional_jump(leaving)
        scope = scope.plus(jumps=[CONTINUE], effects=self.effects(space))
        if inner:
            body += self.statements(scope, 1)
            loop = self.nest(inner, extents, scope, space, totals)
            body += (braces(f"if ({self.condition(scope, 0)})", loop)
                     if random.chance(.3) else loop)
        else:
            body += self.statements(scope.plus(effects=3 * totals), 3)
            body += [line for total in totals for line in total(scope)]
        for variable in random.sample(scope.variables,
                                      min(2, len(scope.variables))):
            text, type = variable()
            body.append(f"{self.place(space, type)} = {text};")

        groups = [[dim] for dim in dims] if random.chance(.2) else [dims]
        return [only(f"ripple_parallel{suffix}(block, "
                     f"{', '.join(map(str, group))});")
                for group in groups if group] + braces(header, body)

    def write(self):
        random = self.random
        levels = random.weighted(
            (24, [[0]]), (1, [[1]]), (2, [[0, 1]]), (1, [[1, 0]]),
            (2, [[1], [0]]), (1, [[0], [1]]), (1, [[], [0]]), (1, [[0], []]))
        dims = sum(1 << dim for level in levels for dim in level)
        extents = [random.choice([2, 3, 4, 4, 8]), random.choice([2, 2, 3])]
        if dims == 1:
            extents = [random.weighted(
                (6, 4), (6, 8), (3, 16), (.7, 32), (.2, 64), (.5, 1), (1, 2),
                (3, 3), (2, 5), (2, 7), (1, 12), (.2, 42), (.1, 67))]
        uniform = self.kernel.parameter(
            I32, [random.randint(0, 9) for _ in range(RUNS)])
        totals = (self.accumulator(dims),) if random.chance(.2) else ()
        loop = self.nest(levels, extents,
                         Scope(constants=(named(uniform, I32),)),
                         totals=totals)
        shape = f"ripple_set_block_shape(0, {', '.join(map(str, extents))})"
        lines = [
            only(f"ripple_block_t block = {shape};"),
            "u64 result = 0;", *self.before, *loop,
            "result += 5;", "out:", *self.after, "return result;"]
        self.kernel.define(version(lines, 1), version(lines, 2))
        return self.kernel


def generate(seed):
    return LoopWriter(seed).write()


if __name__ == "__main__":
    core.main(generate, __doc__)
