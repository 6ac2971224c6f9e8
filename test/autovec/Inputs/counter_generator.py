"""Writes a random loop nest whose loops end in unusual ways.

Each has a second counter, of any width and sign, which steps up or down and
may wrap round. Its bound may be in memory that the loop writes.
"""

import idiom_generator
from idiom_generator import BYTE, SHORT
from nest_generator import INT, LONG, SIZE, UNSIGNED


class Generator(idiom_generator.Generator):
    def counted_header(self, loop):
        i, c = loop.counter, self.fresh("C")
        type = self.pick(INT, UNSIGNED, UNSIGNED, LONG, LONG, SIZE, SHORT,
                         BYTE)
        step = self.pick(1, 1, 1, 2, 2, 3, -1, -1, -2)
        first = self.pick("0", "0", "K", "-M", "N", "-N")
        bound = f"({type.name})({first} + {loop.extent} * {step})"
        moves = ""
        if self.chance(0.5):
            table = self.table(type)
            bound = self.pick(f"{bound} + R({table}[0])", f"R({table}[0])")
            if self.chance(0.3):
                moves = f"W({table}[{self.pick(i, f'M - {i}')}]) = K, "
        order = "<" if step > 0 else ">"
        test = f"{c} {self.pick('!=', order, order + '=')} {bound}"
        test += self.pick("", "", f" && {i} < {loop.extent}", f" && {i} != 70")
        loop.before += [f"{type.name} {c} = {first};",
                        f"{self.pick(INT, LONG, UNSIGNED).name} {i} = 0;"]
        onward = f"{moves}{c} += {step}, ++{i}"
        if self.chance(0.2):
            return "do", f"}} while ({onward}, {test});"
        return f"for (; {test}; {onward})", "}"
