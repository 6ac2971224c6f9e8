"""Writes a random loop nest with what numerical and everyday code has in it.

That is checksums, serial parts, bounds and offsets in memory, divided and
looked-up indices, complex numbers, halves, products of matrices, and loops
under `omp simd`.
"""

import nest_generator
from nest_generator import (DOUBLE, FLOAT, INT, LONG, MAX_ARRAYS, SIZE,
                            UNSIGNED, Loop, Type, Value)

BYTE, SHORT = Type("uint8_t", 1, "Unsigned"), Type("uint16_t", 2, "Unsigned")


class Generator(nest_generator.Generator):
    def __init__(self, seed):
        super().__init__(seed)
        self.depth = self.pick(1, 1, 1, 2)
        self.long_level = self.pick(0, self.depth - 1)
        self.hazard = self.pick(0, 0, 0, 0.05)
        # The clauses of the loop's directive, if it has one.
        self.clauses = None

    def table(self, type=INT):
        """An array of that type, and a new one while there is room."""
        array = self.new_array(type)
        if array.type.real and not type.real:
            return "A0"
        return array.name

    def any_index(self):
        i = self.loops[-1].counter
        if self.clauses is not None or self.chance(0.7):
            return super().any_index()
        width = self.pick("(M + 1)", "(M + 1)", "K", "16", "20")
        return self.pick(
            f"{i} / {self.pick(2, 3, 4, 8)}", f"({i} + 1) / 2", f"{i} >> 2",
            f"{i} / {width}", f"{i} % {width}",
            f"{i} / {width} * 30 + {i} % {width}",
            f"R({self.table(self.pick(INT, BYTE, LONG))}[{i}])",
            f"R({self.table(self.pick(INT, LONG))}[1]) + {i}")

    def counted_header(self, loop):
        if self.chance(0.6):
            return super().counted_header(loop)
        i, type = loop.counter, self.pick(INT, LONG)
        bound = f"R({self.table(type)}[0]) + {loop.extent}"
        return f"for ({type.name} {i} = 0; {i} < {bound}; ++{i})", "}"

    # Statements

    def checksum(self):
        type = self.pick(UNSIGNED, UNSIGNED, SIZE, SHORT, BYTE)
        s, x = self.carried(type), self.expression(self.pick(type, BYTE), 0)
        h = s.text
        factor = self.pick("31u", "0x1000193u", "(unsigned)K", "-1u", "2u")
        self.emit(self.pick(
            f"{h} = {h} * {factor} + {x};", f"{h} = ({h} + {x}) * {factor};",
            f"{h} = ({h} << 5) - {h} + {x};", f"{h} = {x} - {h} * {factor};",
            f"{h} = {h} * {factor} + {self.pick('12345u', 'M')};"))
        if self.chance(0.3):
            self.store(s)

    def sum_of_sums(self):
        type = self.pick(UNSIGNED, SIZE, SHORT)
        a, b = (self.carried(type, loop=self.loops[-1]).text for _ in "ab")
        steps = [f"{a} += {self.expression(self.pick(type, BYTE), 0)};",
                 f"{b} += {a};"]
        for step in steps[::self.pick(1, 1, 1, -1)]:
            self.emit(step)

    def saturating_sum(self):
        type = self.pick(UNSIGNED, INT, SHORT, BYTE)
        s = self.carried(type).text
        x = self.declare(BYTE, self.expression(BYTE, 0)).text
        most = self.pick("255", "3000", "65535", "-1u", "(M * 99)")
        self.emit(self.pick(
            f"{s} = {s} + {x} > {most} ? {most} : {s} + {x};",
            f"{s} += {x}; if ({s} > {most}) {s} = {most};",
            f"{s} = ({type.name})({s} + {x}) < {s} ? -1 : {s} + {x};"))

    def count(self):
        s = self.carried(self.pick(SIZE, LONG)).text
        test = self.condition()
        self.emit(self.pick(f"{s} += !!({test});", f"if ({test}) ++{s};"))

    def filter(self):
        """Each result needs the one before."""
        type = self.any_type()
        y, z = (self.carried(type, loop=self.loops[-1]) for _ in "yz")
        x = self.declare(type, self.expression(type, 3)).text
        old = self.declare(type, y.text).text
        self.emit(self.guarded(0.3) + self.pick(
            f"{y.text} = {y.text} / 2 + {x};",
            f"{y.text} = {x} + {y.text} / 3 - {z.text} / 4;",
            f"{y.text} = {y.text} > 9 ? {x} : {y.text} + {x};"))
        self.emit(f"{z.text} = {old};")
        self.store(self.pick(y, z))

    def histogram(self):
        bins = self.table(self.any_type())
        index = self.declare(INT, f"{self.expression(INT, 3)} & 15").text
        self.emit(f"{self.guarded(0.3)}W({bins}[{index}]) += 1;")
        if self.chance(0.3):
            self.store(Value(f"R({bins}[{index}])", INT))

    def extreme_in_memory(self):
        type = self.any_type()
        place = f"{self.table(type)}[{self.pick('0', 'K')}]"
        x, order = self.declare(type, self.expression(type)).text, self.pick(
            *"<>")
        self.emit(self.pick(
            f"if ({x} {order} R({place})) W({place}) = {x};",
            f"W({place}) = {x} {order} R({place}) ? {x} : R({place});"))

    def divide(self):
        type = self.integer_type()
        by = self.pick("K", "M - 9", "K * 1000003u", "(uint8_t)(M * 13)")
        self.store(Value(f"({self.expression(type)} {self.pick(*'/%')} "
                         f"({type.name})({by}))", type))

    def call_library(self):
        type = self.pick(FLOAT, DOUBLE)
        x = self.declare(type, self.expression(type, 2)).text
        rounded = type.call(self.pick("lrint", "lround"), x)
        self.store(self.pick(
            Value(type.call(self.pick("exp", "log"), x), type),
            Value(f"({x} > -1e18 && {x} < 1e18 ? {rounded} : 0)", LONG),
            Value(f"({x} >= 90 ? 90 : {x} <= -7 ? -7 : {x} == {x} ? "
                  f"(int16_t){rounded} : 0)", SHORT)))

    def complex_numbers(self):
        # An array of another type would have its NaNs compared by their bits.
        if len(self.arrays) + 3 > MAX_ARRAYS:
            self.halves()
            return
        type, i = self.pick(FLOAT, DOUBLE), self.loops[-1].counter

        def number(access, index):
            return (f"{access}(((_Complex {type.name} *)"
                    f"{self.table(type)})[{index}])")

        x, y = number("R", i), number("R", self.pick(i, i, "0"))
        # The guard may take the last of the arrays.
        result = number("W", i)
        # An infinity takes the product to the run-time library.
        scale = self.pick("", "", f" * ({type.name})1e38")
        self.emit(f"{self.guarded(0.2)}{result} {self.pick('=', '=', '+=')} "
                  f"{x}{scale} {self.pick(*'***/-')} {y};")

    def halves(self):
        x, y = (f"(_Float16)({self.expression(FLOAT, 1)})" for _ in "xy")
        self.store(Value(f"(float)(_Float16)({x} {self.pick(*'+*/')} {y})",
                         FLOAT))

    def private_array(self):
        type, name, k = self.any_type(), self.fresh("L"), self.fresh("J")
        self.emit(f"{type.name} {name}[8]{self.pick(' = {0}', ' = {1, 2}')};")
        self.emit(f"for (int {k} = 0; {k} < (M & 7); ++{k}) "
                  f"{name}[{k}] += {self.expression(type, 0)} + {k};")
        self.declare(type, f"{name}[{self.expression(INT, 0)} & 7]")

    def statements(self, count):
        if self.clauses is not None:
            self.independent_statements(count)
            return
        for _ in range(count):
            if self.chance(0.3):
                super().statements(1)
                continue
            self.pick(self.checksum, self.sum_of_sums, self.saturating_sum,
                      self.count, self.filter, self.histogram, self.divide,
                      self.extreme_in_memory, self.call_library,
                      self.complex_numbers, self.halves, self.private_array,
                      self.store, self.store)()

    # OpenMP

    def distinct_index(self):
        if self.clauses is None:
            return super().distinct_index()
        return self.pick(*["I"] * 4, "2 * I", "N - I")

    def declared_reduction(self):
        type = self.pick(UNSIGNED, SIZE, SHORT)
        s = self.carried(type, loop=self.loops[0]).text
        x = self.expression(type)
        name, step = self.pick(
            ("+", f"{s} += {x}"), ("^", f"{s} ^= {x}"),
            ("max", f"{s} = {s} > {x} ? {s} : {x}"),
            ("min", f"if ({x} < {s}) {s} = {x}"))
        self.clauses.append(f"reduction({name} : {s})")
        self.emit(f"{step};")

    def inner_loop(self):
        type, k = self.any_type(), self.fresh("J")
        total = self.declare(type, "0").text
        count = self.pick("M", f"({self.expression(INT, 0)} & 7)")
        self.emit(f"for (int {k} = 0; {k} < {count}; ++{k}) {total} = "
                  f"{total} / 2 + R({self.table(type)}[{k} * N + I]);")

    def independent_statements(self, count):
        for _ in range(count):
            self.pick(self.store, self.store, self.local, self.assign,
                      self.private_array, self.declared_reduction,
                      self.inner_loop, self.divide,
                      self.branch if self.nesting < 3 else self.store)()

    def simd_loop(self):
        self.restricted, self.hazard = 1, 0
        self.clauses = [self.pick("", "", "safelen(4)", "simdlen(8)",
                                  "if(simd : K > 1)")]
        loop = Loop("I", "N")
        self.loops.append(loop)
        with self.block("for (int I = 0; I < N; ++I)"):
            self.statements(self.pick(2, 3, 4))
            self.store()
        # An array with two uses could make the promise false.
        if not self.reuses_arrays:
            self.lines.insert(0, f"#pragma omp simd {' '.join(self.clauses)}")
        self.lines[:0] = loop.before
        for slot, value in enumerate(loop.results):
            self.emit(f"W(A0[{slot}]) = {value.text};")
        # The directive lets it leave errno alone.
        self.lines = [line.replace("sqrt", "fabs") for line in self.lines]

    # Whole kernels

    def matrices(self):
        type = self.pick(FLOAT, DOUBLE, UNSIGNED)
        a, b, c, d = (self.table(type) for _ in "abcd")
        self.emit("int D = N % 37, E = M + 1;")
        row = self.pick("D", "D", "(D + K)", "40")
        rows = self.pick(f"P * {row}", f"P * {row}",
                         f"R({self.table()}[P]) * 9L")
        out = self.pick(f"I * {row} + J", f"I * {row} + J",
                        f"R({self.table()}[I]) * 40L + J", "I + J")
        product = f"R({a}[I * E + P]) * R({b}[{rows} + J])"
        i = f"for (int I = 0; I < {self.pick('M', 'M', '9')}; ++I)"
        j = f"for (int J = 0; J < {self.pick('D', 'D', 'D', 'I')}; ++J)"
        p = "for (int P = 0; P < E; ++P)"
        across = f"R({a}[I * {row} + J])"
        total = f"W({c}[I]) += {across} * R({b}[J]);"
        self.emit(self.pick(
            f"{i} {p} {j} W({c}[{out}]) += {product};",
            f"{i} {{ {j} W({c}[{out}]) *= 3; {p} {j} "
            f"W({c}[{out}]) += {product}; }}",
            f"{i} {j} {{ {type.name} S = 0; {p} S += {product}; "
            f"W({c}[{out}]) = S; }}",
            f"{p} for (int J = 0; J < D; ++J) "
            f"W({c}[J]) += R({b}[{rows} + J]);",
            f"for (int J = 0; J < D; ++J) {p} "
            f"W({c}[{rows} + J]) += R({a}[P]) * R({b}[J]);",
            f"{i} {j} {{ W({d}[J]) += {across} * R({b}[I]); {total} }}",
            f"{i} {{ W({c}[I]) = 0; {j} {total} "
            f"{j} W({d}[J]) += {across} * "
            f"R({c}[I{self.pick('', ' + 1')}]); }}",
            f"int Q = K; {i} {{ {j} W({c}[J * 21 + I]) += R({a}[Q++]); "
            "++Q; }"))

    def packed_bits(self):
        type = self.pick(FLOAT, INT, BYTE, SHORT)
        word, bits = self.pick((BYTE, 8), (SHORT, 16), (UNSIGNED, 32),
                               (SIZE, 64), (UNSIGNED, 8))
        flag = f"(R({self.table(type)}[I * {bits} + J]) > K)"
        place = self.pick("J", "J", f"({bits - 1} - J)")
        step = self.pick(f"Bits |= ({word.name}){flag} << {place};",
                         f"if {flag} Bits |= ({word.name})1 << {place};",
                         f"Bits = Bits << 1 | {flag};")
        self.emit(f"for (int I = 0; I < N / 8; ++I) {{ {word.name} Bits = "
                  f"{self.pick('0', '0', 'M')}; for (int J = 0; J < {bits}; "
                  f"++J) {step} W({self.table(word)}[I]) = Bits; }}")

    def unrolled_search(self):
        array, copies = self.table(self.any_type()), self.pick(2, 4, 4)
        test = self.pick("{0} == 77", "{0} > 97", "{0} == 0 || {0} == 99")
        self.emit("long At = 0;")
        with self.block(f"for (long Left = N / {copies}; Left > 0; --Left)"):
            for _ in range(copies):
                self.emit(f"if ({test.format(f'R({array}[At])')}) goto Found;")
                self.emit("++At;")
        self.emit("At = -1 - At;")
        self.emit("Found: W(A0[0]) = At;")

    def nest_in_place(self):
        self.matrices()

    def nests(self):
        self.pick(*[super().nests] * 12, *[self.simd_loop] * 4, self.matrices,
                  self.matrices, self.packed_bits, self.unrolled_search)()
