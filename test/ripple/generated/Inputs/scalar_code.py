"""Random statements and expressions of plain C, with no undefined behaviour.

An expression has no side effect, and every loop ends within a few iterations.
"""

from dataclasses import dataclass, replace

from core import F16, F32, F64, I32, INTEGERS, U32, Type, braces, literal


@dataclass(frozen=True)
class Scope:
    """What a statement may name and do."""

    # Functions that each return a place and its type. Every place can be read.
    variables: tuple = ()
    constants: tuple = ()
    # Each record is a name and its fields.
    records: tuple = ()
    # Functions that each return the lines of one statement, given a scope.
    jumps: tuple = ()
    effects: tuple = ()
    # A function that returns a load and its type, given a scope.
    load: object = None

    def plus(self, **more):
        return replace(self, **{name: getattr(self, name) + tuple(items)
                                for name, items in more.items()})


def named(name, type):
    return lambda: (name, type)


def jump(text):
    return lambda scope: [text]


BREAK, CONTINUE = jump("break;"), jump("continue;")


def without(scope, *jumps):
    return replace(scope, jumps=tuple(
        other for other in scope.jumps if other not in jumps))


class Writer:
    def __init__(self, kernel):
        self.kernel = kernel
        self.random = random = kernel.random
        self.types = random.sample(INTEGERS, random.randint(1, 3))
        self.types += [type for type, odds in
                       ((F32, .4), (F64, .2), (F16, .03))
                       if random.chance(odds)]
        # How many more compound statements there may be.
        self.fuel = random.randint(1, 5)

    def type(self):
        return self.random.choice(self.types)

    def constant(self, type):
        if type.is_float:
            return f"({type}){self.random.randint(-9, 20) / 4}"
        value = self.random.weighted(
            (8, self.random.randint(0, 9)), (1, -1), (1, type.min),
            (1, type.max))
        return f"({type}){literal(value)}"

    def atom(self, scope):
        """Something short enough to be written twice, and its type."""
        if scope.load and self.random.chance(.25):
            return scope.load(scope)
        return self.random.choice(2 * scope.variables + scope.constants)()

    def convert(self, text, source, type):
        if source == type:
            return text
        if not source.is_float or type.is_float:
            return f"({type}){text}"
        low, high = type.min // 2 - .5, type.max // 2
        return f"({text} > {low} && {text} < {high} ? ({type}){text} : 1)"

    def value(self, scope, type, depth=2):
        if depth <= 0 or self.random.chance(.2):
            if self.random.chance(.15):
                return self.constant(type)
            return self.convert(*self.atom(scope), type)

        def operand():
            return self.value(scope, type, depth - 1)

        arithmetic = self.floating if type.is_float else self.integer
        return f"({type})" + self.random.weighted(
            (12, lambda: f"({arithmetic(scope, type, operand)})"),
            (2, lambda: f"({self.condition(scope, depth - 1)} ? "
                        f"{operand()} : {operand()})"),
            (1, lambda: f"({self.condition(scope, depth)})"),
            (.3, lambda: f"(u8)scramble({self.value(scope, U32, 0)})"))()

    def floating(self, scope, type, operand):
        choice = self.random.choice
        return self.random.weighted(
            (8, lambda: f"{operand()} {choice('+-*/')} {operand()}"),
            (1, lambda: f"-{operand()}"),
            (2, lambda: "__builtin_%s%s(%s)" % (
                choice(["fabs", "sqrt", "floor"]), "f" * (type != F64),
                operand())),
            (.3, lambda: f"halve({operand()})"))()

    def integer(self, scope, type, operand):
        choice, wide = self.random.choice, type.modular

        def division():
            divisor = self.convert(*self.atom(scope), type)
            return (f"{divisor} > 0 ? {operand()} {choice('/%')} {divisor} : "
                    f"{self.constant(type)}")

        return self.random.weighted(
            (6, lambda: f"({wide}){operand()} {choice('+-*')} {operand()}"),
            (1, lambda: f"(i8){operand()} {choice('+-*')} (i16){operand()}"),
            (3, lambda: f"{operand()} {choice('&|^')} {operand()}"),
            (1, lambda: f"({wide}){operand()} << ({operand()} & 7)"),
            (1, lambda: f"{operand()} >> ({operand()} & {type.bits - 1})"),
            (1, lambda: f"{operand()} {choice('/%')} {choice([2, 3, 7])}"),
            (1, division),
            (1, lambda: "__builtin_elementwise_%s((%s)%s, (%s)%s)" % (
                choice(["min", "max", "add_sat", "sub_sat"]),
                type, operand(), type, operand())))()

    def condition(self, scope, depth=1):
        random = self.random
        if depth > 0 and random.chance(.3):
            return "%s(%s %s %s)" % (
                random.choice(["", "", "!"]), self.condition(scope, depth - 1),
                random.choice(["&&", "||"]), self.condition(scope, depth - 1))
        text, type = self.atom(scope)
        if not type.is_float and random.chance(.3):
            return f"({text} & {random.randint(1, 3)})"
        relation = random.choice(["<", "<", "<=", ">", ">=", "==", "!="])
        other = (random.randint(1, 9) if random.chance(.5) else
                 self.value(scope, type, depth - 1))
        return f"{text} {relation} {other}"

    def small(self, scope, limit):
        """An int below `limit`."""
        return f"(int)({self.value(scope, U32, 0)} % {limit}u)"

    def declare(self, scope):
        """Returns a declaration, and the scope after it."""
        return self.random.weighted(
            (8, self.scalar), (1, self.array), (1, self.record))(scope)

    def scalar(self, scope):
        name, type = self.kernel.fresh("x"), self.type()
        return (f"{type} {name} = {self.value(scope, type, 1)};",
                scope.plus(variables=[named(name, type)]))

    def element(self, scope, name, type, length):
        def place():
            index = (self.small(scope, length) if self.random.chance(.6) else
                     self.random.randrange(length))
            return f"{name}[{index}]", type
        return place

    def array(self, scope):
        name, type = self.kernel.fresh("t"), self.type()
        length = self.random.choice([2, 3, 4, 9])
        items = ", ".join(self.value(scope, type, 0)
                          for _ in range(self.random.randint(1, 2)))
        return (f"{type} {name}[{length}] = {{{items}}};", scope.plus(
            variables=[self.element(scope, name, type, length)]))

    def record(self, scope):
        name = self.kernel.fresh("s")
        tag = f"struct {self.kernel.name}_{name}"
        fields = tuple((self.type(), self.random.choice([1, 1, 1, 3]))
                       for _ in range(self.random.randint(1, 3)))
        self.kernel.definitions += braces(tag, [
            f"{type} f{number}[{length}];"
            for number, (type, length) in enumerate(fields)], ";")
        items = ", ".join(f"{{{self.value(scope, type, 0)}}}"
                          for type, _ in fields)
        return (f"{tag} {name} = {{{items}}};",
                self.with_record(scope, name, tag, fields))

    def with_record(self, scope, name, tag, fields):
        return scope.plus(records=[(name, tag, fields)], variables=[
            self.element(scope, f"{name}.f{number}", type, length)
            if length > 1 else named(f"{name}.f{number}[0]", type)
            for number, (type, length) in enumerate(fields)])

    def declarations(self, scope, count):
        lines = []
        for _ in range(count):
            line, scope = self.declare(scope)
            lines.append(line)
        return lines, scope

    def statements(self, scope, most=2):
        return [line for _ in range(self.random.randint(1, most))
                for line in self.statement(scope)]

    def block(self, scope):
        lines, scope = self.declarations(scope, self.random.chance(.15))
        return lines + self.statements(scope)

    def statement(self, scope):
        simple = [(5, self.assignment), (.3, self.out_pointer),
                  (3 * bool(scope.jumps), self.conditional_jump),
                  *((1.5 / len(scope.effects), effect)
                    for effect in scope.effects)]
        if self.fuel > 0 and self.random.chance(.6):
            self.fuel -= 1
            return self.random.weighted(
                (5, self.branch), (2, self.switch), (4, self.loop),
                (1, self.forward_goto), (1, self.irreducible), (2, self.call),
            )(scope)
        return self.random.weighted(*simple)(scope)

    def assignment(self, scope):
        place, type = self.random.choice(scope.variables)()
        if self.random.chance(.4):
            operator = "+" if type.is_float else self.random.choice("+-^")
            wide = type if type.is_float else type.modular
            return [f"{place} {operator}= ({wide})"
                    f"{self.value(scope, type, 1)};"]
        return [f"{place} = {self.value(scope, type)};"]

    def out_pointer(self, scope):
        place, type = self.random.choice(scope.variables)()
        other, other_type = self.random.choice(scope.variables)()
        if type == other_type:
            return [f"*({self.condition(scope, 0)} ? &{place} : &{other}) = "
                    f"{self.value(scope, type, 1)};"]
        return braces("", ["u32 rest;",
                           f"divide({self.value(scope, U32, 0)}, &rest);",
                           f"{place} = (u8)rest;"])

    def conditional_jump(self, scope):
        before = self.assignment(scope) if self.random.chance(.3) else []
        return braces(f"if ({self.condition(scope)})",
                      before + self.random.choice(scope.jumps)(scope))

    def branch(self, scope):
        lines = braces(f"if ({self.condition(scope)})", self.block(scope))
        if self.random.chance(.5):
            lines += braces("else", self.block(scope))
        return lines

    def switch(self, scope):
        inside = without(scope, BREAK).plus(jumps=[BREAK])
        labels = [f"case {value}:" for value in range(4)] + ["default:"]
        lines = []
        for label in self.random.sample(labels, self.random.randint(2, 4)):
            lines.append(label + ";")
            if self.random.chance(.8):
                lines += self.statements(inside, 1)
            if self.random.chance(.6):
                lines.append("break;")
        return braces(f"switch ({self.small(scope, 5)})", lines)

    def loop(self, scope):
        counter = self.kernel.fresh("j")
        limit = self.random.choice([self.small(scope, 5), 3])
        inside = without(scope, BREAK, CONTINUE).plus(
            jumps=[BREAK, CONTINUE], constants=[named(counter, I32)])
        body = self.block(inside)
        test = self.condition(inside, 0)
        return braces("", [f"int {counter} = 0;", *self.random.choice([
            braces(f"for (; {counter} < {limit}; ++{counter})", body),
            braces(f"for ({counter} = {limit}; {counter} > 0; --{counter})",
                   body),
            braces(f"while ({test} && {counter}++ < 4)", body),
            braces("do", body, f" while (++{counter} < 4 && {test});")])])

    def forward_goto(self, scope):
        label = self.kernel.fresh("L")
        return braces("", [*braces("", self.block(
            scope.plus(jumps=[jump(f"goto {label};")]))), f"{label}:;"])

    def irreducible(self, scope):
        top, middle, rounds = map(self.kernel.fresh, "LLj")
        return braces("", [
            f"int {rounds} = {self.small(scope, 4)};",
            f"if ({self.condition(scope, 0)}) goto {middle};",
            f"{top}:;", *self.statements(scope, 1),
            f"{middle}:;", *self.statements(scope, 1),
            f"if ({rounds}-- > 0) goto {top};"])

    def call(self, scope):
        """Defines a helper, and calls it."""
        name = self.kernel.fresh(self.kernel.name + "_f")
        given = self.type()
        place, type = self.random.choice(scope.variables)()
        parameters, arguments = [f"{given} x"], [self.value(scope, given, 1)]
        inside = Scope(variables=(named("x", given),))
        if self.random.chance(.5):
            other, other_type = self.random.choice(scope.variables)()
            parameters.append(f"{other_type} *out")
            arguments.append(f"&{other}")
            inside = inside.plus(variables=[named("(*out)", other_type)])
        record = scope.records and self.random.choice(scope.records)
        if record:
            parameters.append(f"{record[1]} s")
            arguments.append(record[0])
            inside = self.with_record(inside, "s", *record[1:])
        if record and self.random.chance(.6):
            place, type = record[:2]

        def leave(scope):
            result = self.value(scope, type) if isinstance(type, Type) else "s"
            return [f"return {result};"]

        lines, inside = self.declarations(inside, self.random.randint(0, 1))
        lines += self.statements(inside.plus(jumps=[leave]), 3) + leave(inside)
        self.kernel.definitions += braces(
            f"static {type} {name}({', '.join(parameters)})", lines)
        # The call may change the index in `place`.
        return braces("", [f"{type} r = {name}({', '.join(arguments)});",
                           f"{place} = r;"])
