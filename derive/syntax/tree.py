"""Tokens into a syntax tree, through the Lark grammar."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import Any

import lark

from derive.syntax import compounds, derivatives, limits
from derive.syntax.escapes import check_escapes
from derive.syntax.lexer import Token, tokens
from derive.syntax.nodes import Node, product_of, spanning
from derive.syntax.places import Mistake
from derive.syntax.punctuation import punctuated

_OUT_OF_PLACE = {
    "EQUALS": "an equation has one `=`, with a side on each hand; separate equations with `;`",
    "COMPARE": "give the equation alone; its domain and conditions go in a problem file",
    "STOP": "write a product with `*`",
}


def statements(text: str, declared: Collection[str] = (), coords: Collection[str] = ()) -> tuple[Node, ...]:
    """The equations or expressions of `text`. `declared` names are never split, nor taken for functions."""
    if len(text) > limits.LENGTH:
        raise Mistake(f"the text has {len(text):,} characters, and the limit is {limits.LENGTH:,}; shorten it")
    check_escapes(text)
    words = list(compounds.joined(list(tokens(text, declared)), text, declared, coords))
    if not (stream := punctuated(words, text)):
        raise Mistake("the text is empty; an equation looks like `u_t = a u_xx`, and an expression like `sin(2 x)`")
    return tuple(derivatives.recognised(node, declared) for node in _parsed(stream))


def _parsed(stream: Sequence[Token]) -> list[Node]:
    parser = _grammar().parse_interactive()
    try:
        for token in stream:
            parser.feed_token(lark.Token(token.kind, token))
    except lark.UnexpectedToken:
        advice = _OUT_OF_PLACE.get(token.kind, "a number, name or bracket is missing before it")
        raise Mistake(f"did not expect `{{}}` here; {advice}", token) from None
    try:
        return parser.feed_eof()
    except lark.UnexpectedToken:
        raise Mistake("the text ends after `{}`; complete it", stream[-1]) from None


class _OwnTokens(lark.lexer.Lexer):
    """Lark asks for a lexer, though the tokens are fed to it one by one."""

    def __init__(self, _: object) -> None: ...

    def lex(self, *_: Any) -> Any:
        return iter(())


@cache
def _grammar() -> lark.Lark:
    grammar = files(__package__).joinpath("grammar.lark").read_text(encoding="utf-8")
    return lark.Lark(grammar, parser="lalr", lexer=_OwnTokens, transformer=_Builder())


def _unwrap(method: Any, _rule: str, children: list[Any], _meta: object) -> Any:
    return method(*(child.value if isinstance(child, lark.Token) else child for child in children))


@lark.v_args(wrapper=_unwrap)
class _Builder(lark.Transformer):
    """One method for each rule of the grammar."""

    def start(self, *parts: Node | Token) -> list[Node]:
        nodes = [part for part in parts if isinstance(part, Node)]
        commas = [part for part in parts if isinstance(part, Token) and part.text == ","]
        if commas and any(node.kind != "equation" for node in nodes):
            raise Mistake("did not expect `,` here; separate equations with `;`", commas[0])
        return nodes

    def equation(self, left: Node, _: Token, right: Node) -> Node:
        return spanning("equation", [left, right], [left, right])

    def comparison(self, left: Node, sign: Token, right: Node) -> Node:
        return spanning("comparison", [left, right], [left, right], sign.text)

    def repeated(self, variable: Node, _: Token, count: Node) -> Node:
        return spanning("group", [variable, count], [variable, count], "(")

    def sum(self, *parts: Node | Token) -> Node:
        terms, negative = [], False
        for part in parts:
            if isinstance(part, Token):
                negative ^= part.text == "-"
            else:
                terms.append(part.joined("-" if negative else ""))
                negative = False
        return terms[0] if len(parts) == 1 else spanning("sum", parts, terms)

    def signed(self, sign: Token, exponent: Node) -> Node:
        return self.sum(sign, exponent)

    def product(self, first: Node, *parts: Node | Token) -> Node:
        factors, joint = [first], None
        for part in parts:
            if isinstance(part, Node):
                factors.append(part.joined(joint or ("" if part.start <= factors[-1].end else " ")))
                joint = None
            elif part.kind == "TIMES":
                joint = part.text
            elif part.text == "-":
                factors.append(spanning("number", [part], text="-1").joined("*"))
        return product_of(factors)

    def power(self, base: Node, sign: Token, exponent: Node) -> Node:
        if sign.text == "**":  # never the order of a derivative
            exponent = replace(exponent, text="[") if exponent.text == "(" else exponent
        if exponent.kind == "subscripted":  # TeX allows k^2_0 for k_0^2
            subscript = Token("SUBSCRIPT", exponent.text, exponent.start, exponent.end)
            base, exponent = self.subscript(base, subscript), exponent.children[0]
        return spanning("power", [base, exponent], [base, exponent])

    def subscript(self, stem: Node, subscript: Token) -> Node:
        if stem.kind == "name":
            return replace(stem, text=f"{stem.text}_{subscript.text}", end=subscript.end)
        if stem.kind == "partial":
            return spanning("operator", [stem, subscript], text=subscript.text)
        if stem.kind in ("primes", "apply") and stem.children[-1].kind == "name":  # y'_1 is y_1'
            named = self.subscript(stem.children[-1], subscript)
            return replace(stem, children=(*stem.children[:-1], named), end=subscript.end)
        return spanning("subscripted", [stem, subscript], [stem], subscript.text)

    def primes(self, operand: Node, primes: Token) -> Node:
        if operand.kind == "primes":
            return replace(operand, text=operand.text + primes.text, end=primes.end)
        return spanning("primes", [operand, primes], [operand], primes.text)

    def dots(self, operand: Node, dots: Token) -> Node:
        return derivatives.derivative(operand, [spanning("name", [dots], text="t")] * len(dots.text), [dots])

    def dotted(self, dots: Token, operand: Node) -> Node:
        return self.dots(operand, dots)

    def applied(self, function: Node, arguments: Token) -> Node:
        if function.kind in ("primes", "apply"):
            operand = self.applied(function.children[-1], arguments)
            return replace(function, children=(*function.children[:-1], operand), end=arguments.end)
        return replace(function, arguments=tuple(arguments.text.split(",")), end=arguments.end)

    def method(self, operand: Node, name: Token, arguments: Node) -> Node:
        return spanning("call", [operand, arguments], [operand, *arguments.children], name.text)

    def leaf(self, token: Token) -> Node:
        kind = "name" if token.kind == "VECTOR" else token.kind.lower()
        return Node(kind, token.start, token.end, token.text, is_bold=token.kind == "VECTOR")

    def call(self, function: Token, group: Node) -> Node:
        arguments = group.children if group.kind == "group" and group.text != "/" else [group]
        return spanning("call", [function, group], arguments, function.text)

    def fraction(self, command: Token, top: Node, bottom: Node) -> Node:
        quotient = spanning("product", [command, bottom], [_enclosed(top), _enclosed(bottom).joined("/")])
        return spanning("group", [quotient], [quotient], "/")

    def over(self, opening: Token, top: Node, _: Token, bottom: Node, closing: Token) -> Node:
        return replace(self.fraction(opening, top, bottom), end=closing.end)

    def root(self, sign: Token, radicand: Node) -> Node:
        return spanning("call", [sign, radicand], [radicand, spanning("number", [sign], text=sign.text)], "root")

    def group(self, opening: Token, *parts: Node | Token) -> Node:
        items = [part for part in parts if isinstance(part, Node)]
        if opening.text == "|":
            return spanning("call", [opening, *parts], items, "abs")
        if opening.text == "{" and len(items) == 1 and items[0].kind not in ("sum", "product"):
            return replace(items[0], start=opening.start, end=parts[-1].end)
        return spanning("group", [opening, *parts], items, opening.text)


def _enclosed(node: Node) -> Node:
    return node if node.kind == "group" else spanning("group", [node], [node], "{")
