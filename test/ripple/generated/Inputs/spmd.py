"""Compares random multi-dimensional block code with a lane-by-lane model.

The model keeps every value in every lane of the whole block, and runs each
statement for a list of active lanes. A set of dimensions is a bit mask.
"""

import functools
import itertools
import operator
from dataclasses import dataclass

import core
from core import (I32, INTEGERS, U32, U64, Kernel, array_literal, braces,
                  literal)

ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul,
              "^": operator.xor, "|": operator.or_}
RELATIONS = {"<": operator.lt, ">=": operator.ge, "!=": operator.ne}
REDUCTIONS = {"add": operator.add, "mul": operator.mul, "min": min, "max": max,
              "and": operator.and_, "or": operator.or_, "xor": operator.xor}


def along(lane, dims):
    """The lane's coordinates, with 0 outside `dims`."""
    return tuple(at * (dims >> dim & 1) for dim, at in enumerate(lane))


def join(*dims):
    return functools.reduce(operator.or_, dims, 0)


@dataclass
class Expression:
    text: str
    # From the dimensions of each variable to its own. It is last called with
    # settled shapes, before any run.
    infer: object
    # From the active lanes to the value in each.
    run: object
    reduces: int = 0


@dataclass
class Statement:
    # A function, since an address depends on the shape of what it is given.
    lines: object
    # Updates the dimensions of each variable. Returns the names assigned.
    infer: object
    # From the lanes that start it to those that reach its end.
    run: object


class Model:
    def __init__(self, seed):
        self.kernel = Kernel(seed, runs=1)
        self.random = random = self.kernel.random
        self.extents = random.weighted(
            (1, lambda: [random.choice([3, 4, 8, 16, 21])]),
            (6, lambda: [random.choice([2, 3, 4, 5, 8]),
                         random.randint(2, 4)]),
            (.3, lambda: random.sample([16, 2], 2)),
            (3, lambda: random.sample([2, 2, 3, 4], 3)))()
        self.all = (1 << len(self.extents)) - 1
        self.type = random.choice([I32, *INTEGERS])
        self.fuel = random.randint(1, 4)
        self.values, self.memory, self.notes = {}, {}, 0
        # Those that are never assigned again can be read in inactive lanes.
        self.constants, self.variables = [], []
        self.is_masked = False

    def lanes(self, dims):
        """Those of a shape, in flat order."""
        return [lane[::-1] for lane in itertools.product(*(
            range(extent if dims >> dim & 1 else 1)
            for dim, extent in reversed(list(enumerate(self.extents)))))]

    def some_dims(self, within=-1):
        return self.random.randint(0, self.all) & within

    def layout(self, dims):
        """An index as text and as a function of the lane, and its limit."""
        order = [dim for dim in range(len(self.extents)) if dims >> dim & 1]
        if self.random.chance(.25):
            self.random.shuffle(order)
        strides, start, size = {}, 0, 1
        for dim in order:
            stride = size * self.random.choice([1, 1, 1, 1, 1, 2, -1])
            strides[dim] = stride + (stride > 1) * self.random.randint(0, 1)
            reach = abs(strides[dim]) * (self.extents[dim] - 1)
            start += reach * (stride < 0)
            size += reach
        text = "".join(f" + {step} * v{dim}" for dim, step in strides.items())
        return (f"{start}{text}", lambda lane: start + sum(
            step * lane[dim] for dim, step in strides.items()), size)

    def array(self, size):
        initial = [self.type.wrap(self.random.randint(-3, 12))
                   for _ in range(size)]
        name = self.kernel.array(self.type, [size], initial=initial).name
        return name, list(initial)

    def pointwise(self, text, function, *operands, dims=0):
        """`function` is given a lane, and the operands' values there."""
        def run(active):
            columns = [operand.run(active) for operand in operands]
            return {lane: self.type.wrap(function(
                lane, *(column[lane] for column in columns)))
                for lane in active}

        return Expression(
            f"({self.type})({text})",
            lambda shapes: join(dims, *(x.infer(shapes) for x in operands)),
            run, join(*(x.reduces for x in operands)))

    def constant(self, value):
        return self.pointwise(value, lambda lane: value)

    def variable(self, name):
        return Expression(name, lambda shapes: shapes[name], lambda active: {
            lane: self.values[name][lane] for lane in active})

    def load(self, dims):
        index, locate, size = self.layout(dims)
        if dims and self.random.chance(.3):
            size = self.random.randint(1, size)
            name, data = self.array(size)
            text = f"{index} < {size} ? {name}[{index}] : 2"
            data += [2] * locate(max(self.lanes(dims), key=locate))
        else:
            name, data = self.array(size)
            text = f"{name}[{index}]"
        return self.pointwise(text, lambda lane: data[locate(lane)], dims=dims)

    def leaf(self, dims):
        names = self.constants + 2 * self.variables
        if names and (self.random.chance(.5) or len(self.kernel.arrays) > 30):
            return self.variable(self.random.choice(names))
        dim = self.random.randrange(len(self.extents))
        if dims >> dim & 1 and self.random.chance(.5):
            return self.pointwise(f"v{dim}", lambda lane: lane[dim],
                                  dims=1 << dim)
        return self.load(dims)

    def arithmetic(self, left, right):
        sign = self.random.choice(list(ARITHMETIC))
        return self.pointwise(
            f"({self.type.modular}){left.text} {sign} {right.text}",
            lambda lane, a, b: ARITHMETIC[sign](a, b), left, right)

    def value(self, dims, depth=2):
        """Its new loads and ids keep within `dims`."""
        if depth <= 0:
            return self.leaf(dims)

        def operand():
            return self.value(self.some_dims(dims) | self.some_dims(dims),
                              depth - self.random.randint(1, 2))

        return self.random.weighted(
            (5, lambda: self.arithmetic(operand(), operand())),
            (1, lambda: self.choice(self.condition(dims, depth - 1),
                                    operand(), operand())),
            (1, lambda: self.logical(self.condition(dims, 0),
                                     self.reduction(self.leaf(self.all)))),
            (3, lambda: self.reduction(self.value(self.all, depth - 1))),
            (1, lambda: self.broadcast(operand(), self.some_dims())),
            (1, lambda: self.slice(self.whole(depth))),
            (1, lambda: self.shuffle(self.whole(depth), self.whole(0))))()

    def whole(self, depth):
        """A value that is defined in every lane."""
        if self.is_masked:
            return self.variable(self.random.choice(self.constants))
        return self.value(self.all, depth - 1)

    def condition(self, dims, depth=1):
        random = self.random
        if depth > 0 and random.chance(.25):
            return self.logical(self.condition(self.some_dims(), 0),
                                self.condition(dims, depth - 1))
        if random.chance(.3):
            return self.edge()
        sign = random.choice(list(RELATIONS))
        left = self.value(dims, depth * random.chance(.3))
        limit = random.randint(1, 3)
        if random.chance(.6):
            left = self.pointwise(f"{left.text} & 3", lambda _, x: x & 3, left)
        return self.pointwise(f"{left.text} {sign} {limit}",
                              lambda _, x: RELATIONS[sign](x, limit), left)

    def edge(self):
        """Holds in the first lanes along one dimension."""
        dim = self.random.randrange(len(self.extents))
        base = self.random.randint(0, 3)
        end = self.random.randint(0, base + self.extents[dim] + 1)
        text = "%s + v%d < %s" % (self.kernel.parameter(I32, [base]), dim,
                                  self.kernel.parameter(I32, [end]))
        return Expression(
            f"({text})", lambda shapes: 1 << dim,
            lambda active: {at: int(base + at[dim] < end) for at in active})

    def choice(self, test, then, otherwise, text=None):
        def run(active):
            holds = test.run(active)
            return (then.run([at for at in active if holds[at]]) |
                    otherwise.run([at for at in active if not holds[at]]))

        # Equal arms would not merge.
        if then.text == otherwise.text:
            return then
        parts = test, then, otherwise
        return Expression(
            text or f"({self.type})({test.text} ? {then.text} : "
                    f"{otherwise.text})",
            lambda shapes: join(*(part.infer(shapes) for part in parts)), run,
            join(*(part.reduces for part in parts)))

    def logical(self, left, right):
        right = self.pointwise(f"!!{right.text}", lambda _, x: x != 0, right)
        if self.random.chance(.5):
            return self.choice(left, right, self.constant(0),
                               f"({left.text} && {right.text})")
        return self.choice(left, self.constant(1), right,
                           f"({left.text} || {right.text})")

    def reduction(self, operand):
        name = self.random.choice(["add", *REDUCTIONS])
        dims, own = self.random.randint(1, self.all), 0
        through = self.type
        if name in ("add", "min", "max") and self.random.chance(.3):
            through = self.random.choice(["f32", "f64"])
            operand = self.pointwise(f"{operand.text} & 63",
                                     lambda _, x: x & 63, operand)
        else:
            # A bare sum is refused if it starts with fewer dimensions.
            operand = self.pointwise(f"{operand.text} | 0",
                                     lambda _, x: x, operand)

        def infer(shapes):
            nonlocal own
            own = operand.infer(shapes)
            return own & ~dims

        def run(active):
            groups = {}
            for lane, value in operand.run(active).items():
                groups.setdefault(along(lane, own & ~dims),
                                  {})[along(lane, own)] = value
            return {lane: self.type.wrap(functools.reduce(
                REDUCTIONS[name], groups[along(lane, own & ~dims)].values()))
                for lane in active}

        return Expression(
            f"({self.type})(i64)ripple_reduce{name}({dims}, "
            f"({through}){operand.text})", infer, run, dims | operand.reduces)

    def broadcast(self, operand, dims):
        return self.pointwise(
            f"ripple_broadcast(block, {dims}, {operand.text})",
            lambda _, x: x, operand, dims=dims)

    def slice(self, operand):
        indices = [self.random.choice([-1, self.random.randrange(extent)])
                   for extent in self.extents]
        dims = sum((index >= 0) << dim for dim, index in enumerate(indices))

        def run(active):
            values = operand.run(self.lanes(self.all))
            return {lane: values[tuple(at if index < 0 else index for at, index
                                       in zip(lane, indices))]
                    for lane in active}

        return Expression(
            f"ripple_slice({operand.text}, {', '.join(map(str, indices))})",
            lambda shapes: operand.infer(shapes) & ~dims, run, operand.reduces)

    def shuffle(self, *operands):
        operands = operands[:self.random.randint(1, 2)]
        scale, shift = self.random.randint(0, 5), self.random.randint(0, 9)
        name, own = self.kernel.fresh(self.kernel.name + "_index"), 0
        self.kernel.definitions.append(
            f"static size_t {name}(size_t k, size_t n) {{ "
            f"return ({scale} * k + {shift}) % ({len(operands)} * n); }}")

        def infer(shapes):
            nonlocal own
            own = join(*(operand.infer(shapes) for operand in operands))
            return own

        def run(active):
            order = self.lanes(own)
            columns = [x.run(self.lanes(self.all)) for x in operands]
            flat = [column[lane] for column in columns for lane in order]
            return {lane: flat[(scale * order.index(along(lane, own)) + shift)
                               % len(flat)] for lane in active}

        return Expression(
            f"ripple_shuffle{'_pair' * (len(operands) - 1)}("
            f"{', '.join(x.text for x in operands)}, {name})", infer, run,
            join(*(x.reduces for x in operands)))


class Program(Model):
    def assignment(self, name, value, prefix=""):
        def infer(shapes):
            shapes[name] = value.infer(shapes)
            return {name}

        def run(active):
            self.values.setdefault(name, {}).update(value.run(active))
            return active

        return Statement(lambda: [f"{prefix}{name} = {value.text};"], infer,
                         run)

    def computed(self):
        """A value that equals no other, as far as the compiler can tell."""
        return self.arithmetic(self.value(self.some_dims(), 1),
                               self.leaf(self.some_dims()))

    def declaration(self, names):
        name = self.kernel.fresh("x")
        value = (self.computed() if names is self.variables else
                 self.load(self.some_dims() | self.some_dims()))
        names.append(name)
        return self.assignment(name, value, f"{self.type} ")

    def effect(self, value, is_call=False):
        """Adds to memory, or calls out, once in each lane of its shape."""
        extra = 0 if is_call else self.some_dims(self.some_dims())
        dims, name, locate = 0, None, None

        def infer(shapes):
            nonlocal dims
            dims = value.infer(shapes) | extra
            return set()

        def lines():
            nonlocal name, locate
            if is_call:
                return [f"note({value.text});"]
            index, locate, size = self.layout(dims)
            name, data = self.array(size)
            self.memory[name] = data
            return [f"{name}[{index}] += ({self.type.modular}){value.text};"]

        def run(active):
            for lane, term in {along(lane, dims): term for lane, term
                               in value.run(active).items()}.items():
                if is_call:
                    bits = U64.wrap(term)
                    self.notes += (bits ^ bits >> 7) * 31 + 1
                else:
                    self.memory[name][locate(lane)] += term
            return active

        return Statement(lines, infer, run)

    def sequence(self, statements):
        return Statement(
            lambda: [line for part in statements for line in part.lines()],
            lambda shapes: set().union(*(part.infer(shapes)
                                         for part in statements)),
            lambda active: functools.reduce(
                lambda lanes, part: part.run(lanes), statements, active))

    def masked(self, make):
        was, self.is_masked = self.is_masked, True
        made = make()
        self.is_masked = was
        return made

    def block(self, most=2):
        return self.sequence([self.statement()
                              for _ in range(self.random.randint(1, most))])

    def statement(self):
        random = self.random
        if self.fuel > 0 and random.chance(.6):
            self.fuel -= 1
            return self.masked(random.weighted(
                (4, self.branch), (1, self.reduced_update), (3, self.loop)))
        return random.weighted(
            (5, lambda: self.assignment(random.choice(self.variables),
                                        self.computed())),
            (4, lambda: self.effect(self.value(self.some_dims(), 1))),
            (.5, lambda: self.effect(self.leaf(self.all), is_call=True)))()

    def branch(self):
        """An `if` with an `else`, or a `switch` with a `default`."""
        dims = self.some_dims()
        arms = [self.block(), self.block() if self.random.chance(.5) else
                self.sequence([])]
        if self.random.chance(.8):
            test = self.condition(dims)
            arms.reverse()

            def lines():
                return (braces(f"if ({test.text})", arms[1].lines()) +
                        braces("else", arms[0].lines()))
        else:
            number = self.leaf(dims)
            test = self.pointwise(f"(u8){number.text} % 3",
                                  lambda _, x: x % 256 % 3, number)
            arms.append(self.block(1))

            def lines():
                return braces(f"switch ({test.text})", [
                    line for label, arm in zip(["case 0", "case 1", "default"],
                                               arms)
                    for line in braces(label + ":", arm.lines(), " break;")])

        def infer(shapes):
            deciding = test.infer(shapes)
            ends = [dict(shapes) for _ in arms]
            assigned = set().union(*map(lambda arm, end: arm.infer(end),
                                        arms, ends))
            for name in assigned:
                shapes[name] = join(deciding, *(end[name] for end in ends))
            return assigned

        def run(active):
            taken = test.run(active)
            for number, arm in enumerate(arms):
                arm.run([lane for lane in active if taken[lane] == number])
            return active

        return Statement(lines, infer, run)

    def reduced_update(self):
        """The `if` that does not add back the dimensions that it reduces."""
        name = self.random.choice(self.variables)
        test = self.condition(self.all, 0)
        update = self.arithmetic(self.variable(name),
                                 self.reduction(self.leaf(self.all)))
        dims = 0

        def infer(shapes):
            nonlocal dims
            dims = update.infer(shapes) | test.infer(shapes) & ~update.reduces
            shapes[name] = dims
            return {name}

        def run(active):
            holds = test.run(active)
            new = {along(lane, dims): value for lane, value in update.run(
                [lane for lane in active if holds[lane]]).items()}
            for lane in active:
                self.values[name][lane] = new.get(along(lane, dims),
                                                  self.values[name][lane])
            return active

        return Statement(lambda: [f"if ({test.text}) {name} = {update.text};"],
                         infer, run)

    def loop(self):
        random, counter = self.random, self.kernel.fresh("j")
        limit = self.leaf(self.some_dims())
        test = self.pointwise(f"{counter} < ({limit.text} & 3)",
                              lambda _, j, n: j < n & 3,
                              self.variable(counter), limit)
        # Each step is a way to skip the rest of the body, and what follows it.
        steps = [("", None, self.sequence([
            self.effect(self.variable(counter))] * random.chance(.4)))]
        for _ in range(random.randint(1, 2)):
            kind = random.choice(["", "break", "continue"])
            steps.append((kind, kind and self.condition(
                self.some_dims()), self.block()))

        def lines():
            return braces(
                f"for ({self.type} {counter} = 0; {test.text}; ++{counter})",
                [line for kind, skip, rest in steps for line in
                 ([f"if ({skip.text}) {kind};"] if kind else []) +
                 rest.lines()])

        def infer(shapes):
            shapes[counter], top = 0, None
            while top != shapes:
                top, now, assigned = dict(shapes), dict(shapes), set()
                leaving, skipping, leavers = test.infer(now), 0, []
                has_continued, skipped = False, set()
                for kind, skip, rest in steps:
                    dims = skip.infer(now) if kind else 0
                    if kind == "break":
                        leaving |= skipping | dims
                        leavers.append(dict(now))
                    # A `break` is on one of the paths that meet at the end.
                    has_continued |= kind == "continue"
                    if has_continued:
                        skipping |= dims
                    if kind == "continue":
                        shapes.update({name: shapes[name] | now[name]
                                       for name in top})
                    for name in rest.infer(now):
                        assigned.add(name)
                        if has_continued:
                            skipped.add(name)
                for name in skipped:
                    shapes[name] |= skipping
                shapes.update({name: shapes[name] | now[name] for name in top})
            for name in assigned:
                shapes[name] |= join(leaving, *(end[name] for end in leavers))
            return assigned

        def run(entering):
            running = entering
            for count in range(4):
                self.values[counter] = dict.fromkeys(running, count)
                holds = test.run(running)
                running = active = [lane for lane in running if holds[lane]]
                for kind, skip, rest in steps:
                    skips = skip.run(active) if kind else {}
                    if kind == "break":
                        running = [x for x in running if not skips.get(x)]
                    active = rest.run([x for x in active if not skips.get(x)])
            return entering

        return Statement(lines, infer, run)

    def early_return(self):
        test = self.condition(self.some_dims(), 0)
        self.is_masked = True

        def infer(shapes):
            test.infer(shapes)
            return set()

        return Statement(
            lambda: [f"if ({test.text}) return 0;"], infer,
            lambda active: [lane for lane, holds in test.run(active).items()
                            if not holds])

    def write(self):
        parts = [self.declaration(names) for names in
                 [self.constants] * 2 + [self.variables] * 2]
        if self.random.chance(.1):
            parts.append(self.early_return())
        parts.append(self.block(3))
        parts += [self.effect(self.variable(name)) for name in self.variables]
        body = self.sequence(parts)
        body.infer({})
        lines = body.lines()
        body.run(self.lanes(self.all))

        index_type = self.random.choice([I32, I32, U32, U64, U64])
        self.kernel.define([
            "ripple_block_t block = ripple_set_block_shape(0, %s);"
            % ", ".join(map(str, self.extents)),
            *(f"{index_type} v{dim} = ripple_id(block, {dim});"
              for dim in range(len(self.extents))), *lines, "return 0;"], [
            *(f"memcpy({name}, ({array_literal(self.type, map(literal, data))}"
              f"), {len(data)} * sizeof({self.type}));"
              for name, data in self.memory.items()),
            f"Notes = {literal(self.notes)};", "return 0;"])
        return self.kernel


def generate(seed):
    return Program(seed).write()


if __name__ == "__main__":
    core.main(generate, __doc__)
