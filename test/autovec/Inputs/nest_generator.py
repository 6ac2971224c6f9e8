"""Writes a random C function that holds a loop nest. nests.h has its macros.

N is a long trip count, M a short one, and K a small offset or stride.
Undefined behaviour is rare, not impossible: run-nests.c discards such runs.
"""

import itertools
import random
from contextlib import contextmanager
from dataclasses import dataclass, field

MAX_ARRAYS = 12
IN_PLACE_EVERY = 7


@dataclass(frozen=True)
class Type:
    name: str
    size: int
    kind: str

    @property
    def real(self):
        return self.kind == "Real"

    def call(self, function, *arguments):
        return f"{function}{'f' * (self.size == 4)}({', '.join(arguments)})"


FLOAT, DOUBLE = Type("float", 4, "Real"), Type("double", 8, "Real")
INT, UNSIGNED = Type("int", 4, "Signed"), Type("unsigned", 4, "Unsigned")
LONG, SIZE = Type("long", 8, "Signed"), Type("size_t", 8, "Unsigned")
TYPES = [FLOAT] * 4 + [INT] * 4 + [DOUBLE, UNSIGNED] * 2 + [
    LONG, SIZE, Type("int8_t", 1, "Signed"), Type("uint8_t", 1, "Unsigned"),
    Type("int16_t", 2, "Signed"), Type("uint16_t", 2, "Unsigned")]


@dataclass
class Value:
    text: str
    type: Type


@dataclass
class Array:
    name: str
    type: Type
    restrict: bool
    # For one that is written: where, and the loop whose counters that needs.
    index: str = ""
    loop: "Loop | None" = None


@dataclass(eq=False)
class Loop:
    counter: str
    # An upper limit of the counter, which serves as the size of a row.
    extent: str
    # Declarations to put before the loop, and values to store after it.
    before: list = field(default_factory=list)
    results: list = field(default_factory=list)


class Generator:
    def __init__(self, seed):
        self.seed = seed
        self.random = random.Random(seed)
        self.types = self.random.choices(TYPES, k=self.pick(1, 1, 2, 2, 3))
        # How often to do what may well make a loop serial.
        self.hazard = self.pick(0, 0, 0.05, 0.15, 0.4)
        self.restricted = self.pick(0, 0.5, 1, 1)
        self.depth = self.pick(1, 1, 1, 2, 2, 2, 3)
        self.long_level = self.pick(0, self.random.randrange(self.depth))
        self.arrays = [Array("A0", LONG, True), Array("A1", DOUBLE, True)]
        self.inputs, self.outputs, self.loops = [], [], []
        self.readable, self.assignable, self.positions = [], [], []
        self.lines = []
        self.reuses_arrays = False
        # Just after the current nest.
        self.label = None
        self.names = self.nesting = 0

    def pick(self, *choices):
        return self.random.choice(choices)

    def chance(self, probability):
        return self.random.random() < probability

    def risky(self):
        return self.chance(self.hazard)

    def fresh(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def any_type(self):
        return self.pick(*self.types)

    def integer_type(self):
        return self.pick(*[t for t in self.types if not t.real] or [INT])

    # Memory

    def new_array(self, type):
        if len(self.arrays) == MAX_ARRAYS:
            self.reuses_arrays = True
            return self.pick(*self.arrays[2:])
        self.arrays.append(Array(f"A{len(self.arrays)}", type,
                                 self.chance(self.restricted)))
        return self.arrays[-1]

    def distinct_index(self):
        """One that differs in every iteration of the nest, as a rule."""
        loops = self.loops[:]
        self.random.shuffle(loops)
        if self.chance(0.6):
            loops.sort(key=lambda loop: loop.extent == "N")
        index = loops[0].counter
        for loop in loops[1:]:
            row = self.pick(loop.extent, loop.extent, f"({loop.extent} + 3)",
                            "160" if loop.extent == "N" else "24")
            index = f"({index}) * {row} + {loop.counter}"
        if self.chance(0.8):
            return index
        return self.pick(f"2 * ({index})", f"3 * ({index})", f"{index} + K",
                         f"K * (long)({index})", f"N - (long)({index})")

    def any_index(self):
        i, j = (self.pick(*self.loops).counter for _ in range(2))
        if self.chance(0.75):
            return self.pick(i, self.loops[-1].counter, self.distinct_index())
        if self.chance(0.25):
            return f"({self.expression(self.integer_type(), 0)} & 31)"
        return self.pick(f"{i} + {j}", f"(long){i} - (long){j}", f"{i} / 2",
                         f"{i} % 4", f"(uint8_t)({i} + 200)", "K", "0",
                         "N / 2", f"4 * {i}")

    def element(self, array, index, shifted):
        if shifted:
            distance = self.pick(1, 1, 1, 2, 3, 4, 7, 8, 15, 16, 17, 32, 64,
                                 self.pick("K", "N", "M"))
            index = f"(long)({index}) - {distance}" if self.chance(0.4) else (
                f"{index} + {distance}")
        return f"{array.name}[{index}]"

    def output_element(self, array):
        if self.risky() and self.chance(0.4):
            return self.element(array, self.any_index(), False)
        return self.element(array, array.index, self.chance(2 * self.hazard))

    def visible_outputs(self):
        return [array for array in self.outputs if array.loop in self.loops]

    def load(self, type):
        if (outputs := self.visible_outputs()) and self.chance(0.3):
            array = self.pick(*outputs)
            return Value(f"R({self.output_element(array)})", array.type)
        alike = [array for array in self.inputs if array.type == type]
        if not alike or len(alike) < 3 and self.chance(0.3):
            alike = [self.new_array(type)]
            self.inputs += alike
        array = self.pick(*alike)
        place = self.element(array, self.any_index(), self.chance(0.2))
        return Value(f"R({place})", array.type)

    def destination(self, type, fresh):
        outputs = [array for array in self.visible_outputs()
                   if array.loop is self.loops[-1] or self.risky()]
        if fresh or not outputs or self.chance(0.35):
            outputs = [self.new_array(type)]
            outputs[0].index = self.distinct_index()
            outputs[0].loop = self.loops[-1]
            self.outputs += outputs
        array = self.pick(*outputs)
        return Value(f"W({self.output_element(array)})", array.type)

    # Expressions

    def constant(self, type):
        if type.real:
            return self.pick("0.0", "-0.0", "1.0", "0.5", "-0.3", "2.0",
                             "7.25") + "f" * (type.size == 4)
        return str(self.pick(0, 1, 1, 2, 3, 5, 17, 100, -1))

    def convert(self, value, type):
        if value.type == type:
            return value.text
        if value.type.real and not type.real:
            return (f"({type.name})({value.text} > -1e6 && {value.text} < 1e6"
                    f" ? (int){value.text} : 1)")
        return f"({type.name}){value.text}"

    def leaf(self, type):
        if self.readable and self.chance(0.45):
            return self.pick(*self.readable[-4:])
        if self.chance(0.1):
            return Value(self.pick("K", self.pick(*self.loops).counter), LONG)
        return self.load(type if self.chance(0.8) else self.any_type())

    def expression(self, type, depth=None):
        if depth is None:
            depth = self.pick(0, 1, 1, 2)
        if not depth:
            return self.convert(self.leaf(type), type)
        a = self.expression(type, depth - 1)
        if self.chance(0.12):
            return (f"({self.condition(0)} ? {a} : "
                    f"{self.expression(type, depth - 1)})")
        b = self.constant(type) if self.chance(0.3) else self.expression(type,
                                                                         0)
        if self.chance(0.6):
            text = f"{a} {self.pick(*'++-*')} {b}"
        elif type.real:
            text = self.pick(
                f"{a} / {b}", f"-({a})", type.call("fabs", a),
                type.call("sqrt", a), type.call("floor", a),
                f"{b} >= 0 ? {type.call('sqrt', b)} : {a}",
                type.call("fmin", type.call("fabs", a), "3"),
                f"{a} < {b} ? {a} : {b}")
        else:
            divide = self.pick(*"/%")
            text = self.pick(
                f"{a} {self.pick(*'&|^')} {b}", f"{a} >> ({b} & 7)",
                f"{a} {divide} {self.pick(2, 3, 8, 10)}",
                f"{b} != 0 ? {a} {divide} {b} : 9",
                f"{b} > 0 ? {a} {divide} {b} : 9",
                f"(size_t){b} < 32 ? (unsigned){a} << {b} : 0",
                f"{a} > {b} ? {a} : {b}", f"{a} < 0 ? -({a}) : {a}")
        return f"({text})" if type.size >= 4 else f"({type.name})({text})"

    def condition(self, depth=1):
        if depth and self.chance(0.25):
            return (f"({self.condition(0)} {self.pick('&&', '||')} "
                    f"{self.condition(0)})")
        if self.chance(0.15):
            i = self.pick(*self.loops).counter
            return self.pick(f"({i} & 1)", f"{i} % 3 == 0", f"{i} < N / 2",
                             f"{i} + 1 < N", f"{i} > 0", f"{i} != K", "K > 1")
        type = self.any_type()
        right = self.pick(self.constant(type), "0", None)
        text = (f"{self.expression(type, self.pick(0, 0, depth))} "
                f"{self.pick('<', '>', '<', '>', '<=', '>=', '==', '!=')} "
                f"{right or self.expression(type, 0)}")
        return f"!({text})" if self.chance(0.1) else text

    def rare_condition(self):
        if self.chance(0.2):
            return self.condition()
        return (self.expression(self.any_type(), self.pick(0, 0, 1))
                + self.pick(" == 77", " == 0", " == -1", " == 99", " > 97"))

    # Statements

    def emit(self, line):
        self.lines.append("  " * (self.nesting + 1) + line)

    @contextmanager
    def block(self, head, tail="}"):
        self.emit(f"{head} {{")
        self.nesting += 1
        scope = self.readable[:], self.assignable[:]
        yield
        self.readable, self.assignable = scope
        self.nesting -= 1
        self.emit(tail)

    def declare(self, type, text):
        value = Value(self.fresh("T"), type)
        self.emit(f"{type.name} {value.text} = {text};")
        self.readable.append(value)
        return value

    def carrier(self):
        return self.pick(*self.loops) if self.chance(0.3) else self.loops[-1]

    def carried(self, type, start=None, loop=None):
        """A variable that lives through a loop, and is stored after it."""
        value = Value(self.fresh("S"), type)
        loop = loop or self.carrier()
        start = start or self.pick(self.constant(type), "K")
        loop.before.append(f"{type.name} {value.text} = {start};")
        loop.results.append(value)
        return value

    def store(self, value=None):
        """A given value goes where it overwrites nothing, as a rule."""
        place = self.destination(value.type if value else self.any_type(),
                                 fresh=bool(value))
        text = (self.convert(value, place.type) if value
                else self.expression(place.type))
        self.emit(f"{place.text} {self.pick('=', '=', '+=')} {text};")

    def local(self):
        type = self.any_type()
        self.assignable.append(self.declare(type, self.expression(type)))

    def assign(self):
        if not self.assignable:
            return self.local()
        value = self.pick(*self.assignable)
        self.emit(f"{value.text} {self.pick('=', '+=', '-=')} "
                  f"{self.expression(value.type)};")

    def local_array(self):
        type, name = self.any_type(), self.fresh("L")
        values = ", ".join(self.expression(type, 0) for _ in range(2))
        self.emit(f"{type.name} {name}[2] = {{{values}}};")
        self.declare(type, f"{name}[{self.expression(INT, 0)} & 1]")

    def choose_array(self):
        type, index = self.any_type(), self.distinct_index()
        one, other = self.new_array(type), self.new_array(type)
        if one.type != other.type:
            return
        place = f"({self.condition()} ? {one.name} : {other.name})[{index}]"
        if self.chance(0.5):
            self.store(Value(f"R({place})", one.type))
        else:
            self.emit(f"W({place}) = {self.expression(one.type)};")

    def branch(self):
        with self.block(f"if ({self.condition()})"):
            self.statements(self.pick(1, 1, 2))
        if self.chance(0.5):
            with self.block("else"):
                self.statements(1)

    def switch(self):
        selector = self.expression(self.integer_type(), 0)
        labels = [f"case {n}:" for n in self.random.sample(range(6), 3)]
        with self.block(f"switch ({selector}{self.pick('', ' & 3', ' % 6')})"):
            for label in labels + ["default:"] * self.chance(0.6):
                with self.block(label, self.pick("}", *["} break;"] * 4)):
                    self.pick(self.store, self.store, self.assign,
                              self.reduction)()

    def skip(self):
        self.emit(f"if ({self.condition()}) continue;")

    def leave(self):
        with self.block(f"if ({self.rare_condition()})"):
            if self.chance(0.6):
                self.remember(self.loops[-1])
            elif self.chance(0.3):
                self.store()
            self.emit(f"goto {self.label};" if self.chance(0.15) else "break;")

    def guarded(self, probability):
        return f"if ({self.condition()}) " if self.chance(probability) else ""

    def reduction(self):
        type = self.any_type()
        s, x = self.carried(type).text, self.expression(type)
        order = self.pick("<", ">", "<=", ">=")
        forms = [f"{s} += {x}", f"{s} += {x}", f"{s} -= {x}", f"++{s}",
                 f"{s} = {x} {order} {s} ? {x} : {s}",
                 f"{s} = {s} {order} {x} ? {s} : {x}"]
        if type.kind != "Signed":
            forms.append(f"{s} *= {x}")
        if not type.real:
            forms.append(f"{s} {self.pick(*'&|^')}= {x}")
        if self.risky():
            forms = [f"{s} = {x} - {s}", f"{s} = {s} / 2 + {x}"]
        self.emit(f"{self.guarded(0.5)}{self.pick(*forms)};")
        if self.chance(0.15):
            self.emit(f"{self.guarded(0.7)}{self.pick(*forms)};")
        if self.risky():
            self.readable.append(Value(s, type))

    def remember(self, loop):
        i = self.loops[-1].counter
        if self.chance(0.7):
            where = self.carried(self.pick(INT, LONG, UNSIGNED), "-1", loop)
            self.emit(f"{where.text} = "
                      f"{self.pick(i, i, i, f'4 * {i}', f'N - {i}', '1')};")
        else:
            type = self.any_type()
            what = self.carried(type, loop=loop)
            self.emit(f"{what.text} = {self.expression(type)};")

    def extremum(self):
        type, loop = self.any_type(), self.carrier()
        order = self.pick("<", ">", "<=", ">=")
        if self.chance(0.2):
            array, i = self.new_array(type).name, self.loops[-1].counter
            best = self.carried(self.pick(INT, SIZE), "0", loop).text
            self.emit(f"if (R({array}[{i}]) {order} R({array}[{best}])) "
                      f"{best} = {i};")
            return
        x = self.declare(type, self.expression(type)).text
        best = self.carried(type, self.pick(None, "100", "-100"), loop).text
        test = self.pick(*["{}"] * 4, "!({})", None) or (
            self.condition(0) + " && {}")
        with self.block(f"if ({test.format(f'{x} {order} {best}')})"):
            self.emit(f"{best} = {x};")
            for _ in range(self.pick(1, 1, 2)):
                self.remember(loop)

    def last_match(self):
        loop = self.carrier()
        condition = self.pick(self.condition, self.rare_condition)()
        with self.block(f"if ({condition})"):
            self.remember(loop)
        if self.chance(0.4):
            self.store(loop.results[-1])

    def compress_or_expand(self):
        array, loop = self.new_array(self.any_type()), self.carrier()
        if self.chance(0.3):
            cursor = self.fresh("P")
            loop.before.append(f"{array.type.name} *{cursor} = {array.name};")
            loop.results.append(Value(f"({cursor} - {array.name})", LONG))
            place = f"*{cursor}"
        else:
            cursor = self.carried(self.pick(INT, INT, UNSIGNED, SIZE),
                                  self.pick("0", "0", "M"), loop).text
            place = f"{array.name}[{cursor}]"
        if self.chance(0.25):
            self.emit(f"W({place}) = {self.expression(array.type)};")
            self.emit(f"{cursor} += !!({self.condition()});")
            return
        steps = [self.pick(*[f"++{cursor};"] * 8, f"{cursor} += 2;")]
        with self.block(f"if ({self.condition()})" if self.chance(0.85)
                        else ""):
            if self.chance(0.2):
                self.emit(steps.pop())
            if self.chance(0.6):
                self.emit(f"W({place}) = {self.expression(array.type)};")
            else:
                self.store(Value(f"R({place})", array.type))
            for step in steps:
                self.emit(step)
        if self.risky():
            self.emit(f"W({place}) = 0;")

    def prefix_sum(self):
        type = self.any_type() if self.risky() else self.integer_type()
        total, exclusive = self.carried(type), self.chance(0.3)
        if exclusive:
            self.store(total)
        operator = "+" if type.real else self.pick(*"+++-^|")
        self.emit(f"{self.guarded(0.3)}{total.text} {operator}= "
                  f"{self.expression(type)};")
        if not exclusive:
            self.store(total)

    def recurrence(self):
        type = self.any_type()
        chain = [self.carried(type) for _ in range(self.pick(1, 1, 2))]
        sources = [*(value.text for value in chain[1:]), self.expression(type)]
        self.declare(type, f"{chain[0].text} + {self.expression(type, 0)}")
        self.store(self.readable[-1])
        for value, source in zip(chain, sources):
            self.emit(f"{value.text} = {source};")

    def induction(self):
        value = self.carried(self.any_type())
        self.emit(f"{value.text} += {self.pick('1', '3', '-2', 'K')};")
        self.readable.append(value)

    def update_shared(self):
        """A histogram, or a total that is kept in memory."""
        array = self.new_array(self.any_type())
        index = self.pick("0", f"{self.expression(INT, 0)} & 15")
        self.emit(f"{self.guarded(0.3)}W({array.name}[{index}]) "
                  f"{self.pick('+=', '=')} {self.expression(array.type)};")

    def statements(self, count):
        weights = {
            self.store: 10, self.local: 4, self.assign: 3, self.reduction: 3,
            self.extremum: 1.5, self.last_match: 1, self.prefix_sum: 1,
            self.compress_or_expand: 1.2, self.recurrence: 1, self.skip: 0.7,
            self.induction: 0.7, self.leave: 1.5, self.local_array: 0.2,
            self.choose_array: 0.6, self.update_shared: 0.2 + 3 * self.hazard}
        if self.nesting < len(self.loops) + 2:
            weights |= {self.branch: 6, self.switch: 0.8}
        for statement in self.random.choices(
                list(weights), list(weights.values()), k=count):
            statement()

    # Loops

    def counted_header(self, loop):
        i, type = loop.counter, self.pick(INT, INT, INT, UNSIGNED, SIZE, LONG)
        low, high = self.pick("0", "0", "0", "1", "(K & 3)"), loop.extent
        if self.positions and self.chance(0.6):
            low = self.pick(*self.positions)
        elif not self.loops and self.chance(0.1):
            low = "M"
        if self.chance(0.12):
            high = str(self.pick(8, 16, 33, 64, 100) if high == "N"
                       else self.pick(2, 3, 8, 19))
        elif self.loops and self.chance(0.45):
            outer = self.pick(*self.loops)
            if self.chance(0.5):
                high = f"({self.expression(self.integer_type(), 0)} & 15)"
            elif self.chance(0.5):
                low, high, loop.extent = outer.counter, *[outer.extent] * 2
            else:
                high, loop.extent = outer.counter, outer.extent
        # The counter may outlive the loop, and a later one start from it.
        declared = f"{type.name} {i}"
        if self.chance(0.3):
            loop.before.append(f"{declared};")
            loop.results.append(Value(i, type))
            declared = i
        if self.chance(0.06):
            # The limit may be SIZE_MAX, as when there is none.
            limit = self.pick("", f"{i} < (size_t)K && ", f"{i} < {high} && ")
            sentinel = self.new_array(self.any_type()).name
            return (f"for ({declared} = {low}; {limit}R({sentinel}[{i}]) != 0;"
                    f" ++{i})", "}")
        step = self.pick(*["1"] * 9, "2", "3", "(K & 3) + 1")
        if self.chance(0.8):
            test = self.pick("<", "<", "<", "<=")
            if (low, step) == ("0", "1") and self.chance(0.2):
                test = "!="
            return (f"for ({declared} = {low}; {i} {test} {high}; "
                    f"{i} += {step})", "}")
        if type.kind == "Unsigned":
            return f"for ({declared} = {high}; {i}-- > {low};)", "}"
        return (f"for ({declared} = ({type.name}){high} - 1; "
                f"{i} >= ({type.name}){low}; {i} -= {step})", "}")

    def converging_header(self, loop):
        """A loop that runs until a value has shrunk, or its time is up."""
        type, i = self.any_type(), loop.counter
        x = self.declare(type, self.expression(type)).text
        self.emit(f"int {i} = 0;")
        loop.results.append(Value(i, INT))
        shrink = self.pick(f"{x} /= 2", f"{x} -= 9", f"{x} = {x} / 3 + 1")
        test = f"{x} > 2 && {i} < {self.pick('20', 'M')}"
        if self.chance(0.3):
            return "do", f"}} while ({shrink}, ++{i}, {test});"
        return f"for (; {test}; {shrink}, ++{i})", "}"

    def loop(self):
        level = len(self.loops)
        loop = Loop(self.fresh("I"), "N" if level == self.long_level else "M")
        converges = level > self.long_level and self.chance(0.3)
        header = self.converging_header if converges else self.counted_header
        head, tail = header(loop)
        start = len(self.lines)
        self.loops.append(loop)
        with self.block(head, tail):
            self.body()
        self.loops.pop()
        self.lines[start:start] = ["  " * (self.nesting + 1) + line
                                   for line in loop.before]
        if self.loops:
            for value in loop.results:
                self.store(value)
                self.readable.append(value)
        return loop

    def body(self):
        if len(self.loops) == self.depth:
            self.statements(self.pick(1, 2, 2, 3, 4) if self.depth == 1
                            else self.pick(1, 1, 2))
            self.pick(self.store, self.reduction, self.reduction)()
            return
        self.statements(self.pick(0, 0, 1, 2))
        for _ in range(self.pick(1, 1, 1, 1, 2)):
            if self.chance(0.2):
                with self.block(f"if ({self.condition()})"):
                    self.loop()
            else:
                self.loop()
        self.statements(self.pick(0, 0, 1))
        for value in self.assignable[-1:]:
            self.store(value)

    def nest_in_place(self):
        """Updates a matrix from its own rows, or from those of one that may
        overlap it. A serial loop makes the rows worth vectorizing, and the
        plain loop along a row is one that LLVM takes, behind a check."""
        self.restricted, type = 0, self.pick(FLOAT, FLOAT, DOUBLE, UNSIGNED)
        matrix, other = self.new_array(type).name, self.new_array(type).name
        counter = self.pick(INT, INT, LONG).name
        self.emit(f"{counter} D = N % {self.pick(24, 41)};")

        def source():
            row = self.pick("P", "P", "P", "I", "I - 1", "I + 1", "0")
            column = self.pick("J", "J", "J", "P", "J + 1", "J - 1", "J + K")
            return (f"R({self.pick(matrix, matrix, matrix, other)}"
                    f"[({row}) * D + {column}]) / {self.pick(2, 3, 4)}")

        rows = self.pick(*[f"for ({counter} I = 0; I < D; ++I)"] * 3,
                         f"for ({counter} I = D - 1; I >= 0; --I)",
                         "for (size_t I = 0; I < (size_t)K - 1; ++I)")
        with self.block(f"for ({counter} P = 0; P < D && P < 4; ++P)"):
            with self.block(rows):
                if "size_t" in rows:
                    self.emit(f"if (R({other}[I]) > 60 || I * I > N) break;")
                self.emit(f"{type.name} S = R({matrix}[I * D]);")
                self.emit(f"for (int J = 0; J < {self.pick(200, 'M', 'D')}; "
                          "++J) S = S / 3 + J / 8;")
                terms = " + ".join(source() for _ in range(self.pick(1, 2)))
                self.emit(f"for ({counter} J = 0; J < D; ++J) "
                          f"W({matrix}[I * D + J]) {self.pick('=', '+=')} "
                          f"S / 8 + {terms};")

    def nests(self):
        slots = itertools.count()
        for _ in range(self.pick(1, 1, 1, 2 + (self.depth == 1))):
            self.label = self.fresh("Done")
            loop = self.loop()
            self.lines.append(f"{self.label}:;")
            for value in loop.results:
                self.emit(f"W(A{value.type.real:d}[{next(slots)}]) = "
                          f"{value.text};")
                self.readable.append(value)
                if value.text == loop.counter:
                    self.positions.append(value.text)

    def function(self):
        if self.seed % IN_PLACE_EVERY == 0:
            self.nest_in_place()
        else:
            self.nests()
        parameters = "".join(
            f", {array.type.name} *{'restrict ' * array.restrict}{array.name}"
            for array in self.arrays)
        return "\n".join([
            f"void NAME({self.seed})(int N, int M, int K{parameters}) {{",
            *self.lines, "}\n"])
